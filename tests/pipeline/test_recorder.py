"""Superseded frames, their effect on events, and the series rule."""

import pytest

import phasewatch as pw
from phasewatch.pipeline.analysis import analyze_item
from phasewatch.pipeline.recorder import Placement, Recorder
from phasewatch.pipeline.series import SeriesRule
from tests.server.daemons import copy_with_step, load_quartz_frames

BETA, ALPHA = 0, 199


@pytest.fixture
def record(tmp_path):
    """Each call is one sender, with (phase, steps) pairs. The recorder is reopened at the step `restart_at`."""
    path, model, senders = tmp_path / "run.h5", pw.load_model("silica"), iter(range(99))
    Recorder.create(path, model).writer.close()

    def record_sender(*segments, restart_at=None):
        recorder = Recorder.resume(path)
        recorder.set_sender(str(next(senders)))
        for phase, steps in segments:
            for step in steps:
                if step == restart_at is not None:
                    recorder.commit()
                    recorder.writer.close()
                    recorder = Recorder.resume(path)
                recorder.append(analyze_item(model, copy_with_step(load_quartz_frames()[phase], step)))
        recorder.finish()
        return pw.open_run(path)

    return record_sender


def list_transitions(run):
    return [(event.after, event.midpoint) for event in run.events if event.kind == "transition"]


@pytest.mark.parametrize("restart_at", [None, 9])
def test_restart_supersedes_repeated_steps_and_their_events(record, restart_at):
    assert list_transitions(record((BETA, range(8)), (ALPHA, range(8, 14)))) == [("alpha_quartz", 8)]
    run = record((BETA, range(6, 16)), (ALPHA, range(16, 22)), restart_at=restart_at)
    assert run.steps.tolist() == list(range(22))
    assert run.stored.tolist() == [*range(6), *range(14, 30)]
    assert list_transitions(run) == [("alpha_quartz", 16)]


def test_restart_that_ends_early_keeps_later_frames_and_events(record):
    record((BETA, range(8)), (ALPHA, range(8, 14)))
    run = record((BETA, range(2, 4)))
    assert (len(run), list_transitions(run)) == (14, [("alpha_quartz", 8)])


def test_restart_between_stored_steps_is_no_transition(record):
    record((BETA, range(0, 16, 2)), (ALPHA, range(16, 28, 2)))
    run = record((BETA, range(11, 31, 2)), (ALPHA, range(31, 41, 2)))
    assert list_transitions(run) == [("alpha_quartz", 8), ("alpha_quartz", 24)]


@pytest.mark.parametrize("restart_at", [None, 48])
@pytest.mark.parametrize("steps", [range(12, 200, 12), range(12, 200, 4), range(14, 200, 17), range(12, 200, 18)])
def test_restart_with_another_interval_follows_one_history(record, steps, restart_at):
    assert list_transitions(record((BETA, range(0, 30, 6)), (ALPHA, range(30, 102, 6)))) == [("alpha_quartz", 5)]
    late = [step for step in steps if step >= 120]
    run = record((BETA, steps[: -len(late)]), (ALPHA, late), restart_at=restart_at)
    assert len(run) == len({*range(0, 102, 6), *steps})
    assert [(event.after, run.steps[event.midpoint]) for event in run.events if event.kind == "transition"] == [
        ("alpha_quartz", late[0])
    ]


def test_restart_with_a_shorter_interval_detects_its_transition_once(record):
    record((BETA, range(0, 60, 2)))
    run = record((BETA, range(10, 30)), (ALPHA, range(30, 70)))
    assert [(event.after, run.steps[event.midpoint]) for event in run.events if event.kind == "transition"] == [
        ("alpha_quartz", 30)
    ]


def test_step_reset_and_missing_steps_supersede_nothing(record):
    assert len(record((BETA, [0, 1, 2, 3, 4, 0, 1, 1]))) == 8
    assert len(record((BETA, [None, None]))) == 10
    run = record((BETA, [1, 2, 3, 0]))  # only the step 1 of the segment after the reset is repeated
    assert run.stored.tolist() == [*range(7), 10, 8, 9, 11, 12, 13]


def test_rewritten_frame_updates_the_events(tmp_path):
    model = pw.load_model("silica")
    recorder = Recorder.create(tmp_path / "run.h5", model)
    for step, phase in enumerate([BETA] * 5 + [ALPHA] * 3):
        recorder.append(analyze_item(model, copy_with_step(load_quartz_frames()[phase], step)))
    recorder.commit()
    assert len(recorder.writer.events) == 1
    recorder.append(analyze_item(model, copy_with_step(load_quartz_frames()[BETA], 6)), Placement(supersedes=6))
    recorder.finish()
    assert pw.open_run(tmp_path / "run.h5").events == []


@pytest.mark.parametrize(
    ("frames", "is_image", "restarts"),
    [
        ([("a", 0), ("a", 5), ("a", 0), ("b", 9)], False, [2]),
        ([("a", 0), ("a", 5), ("b", 5), ("c", 0)], False, [3]),
        ([("a", 0), ("b", 0), ("c", 0)], False, [1, 2]),
        ([("a", None), ("a", None), ("b", None)], False, [2]),
        ([("a", None), ("a", None)], True, [1]),
        ([("a", 0), ("a", 1), ("a", 0), ("b", 1)], True, [2]),
    ],
)
def test_series_rule(frames, is_image, restarts):
    series = SeriesRule()
    flags = [series.starts_series(pw.Frame([[0, 0, 0]], step=step, source=name), is_image) for name, step in frames]
    assert [index for index, restart in enumerate(flags) if restart] == restarts


def test_superseding_frame_inherits_the_series_boundary(record):
    record((BETA, range(10)), (ALPHA, range(6)))
    run = record((ALPHA, range(8)))
    assert (len(run), run.events, run.per_frame("restarts").nonzero()[0].tolist()) == (18, [], [10])


def test_rerun_starts_a_series_even_without_steps():
    series, frame = SeriesRule(), pw.Frame([[0, 0, 0]], source="a")
    assert [series.starts_series(frame, is_rerun=flag) for flag in (False, False, True)] == [False, False, True]
