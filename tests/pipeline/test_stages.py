"""Ordered stages: state, restarts, events and errors."""

import msgspec
import numpy as np
import pytest

import phasewatch as pw
from phasewatch.pipeline.recorder import Placement, Recorder
from phasewatch.stages import STAGES
from phasewatch.stages.base import OrderedStage
from phasewatch_schemas.labels import Event
from tests.faults.simulation import make_frame


class CounterState(msgspec.Struct):
    totals: np.ndarray
    count: int = 0


class CounterStage(OrderedStage[CounterState]):
    columns = (pw.ColumnSpec("total", "frame", "int64"),)
    event_kinds = ("novelty",)

    def compute(self, frame, labels, neighbors):
        if frame.step == 13:
            return {"total": [1, 2]}
        return {"_size": len(frame)}

    def create_state(self):
        return CounterState(np.zeros(1, np.int64))

    def update(self, state, result, context):
        state.count += 1
        state.totals += result.columns.get("_size", 0)
        if result.frame.step == 1:
            context.events.append(Event("novelty", "a", "b", context.index, context.index))
        return {"total": state.totals[0], "particles/id": np.arange(len(result.frame)) + 1000 * state.count}


@pytest.fixture
def recorder(tmp_path, monkeypatch):
    load = STAGES.load
    monkeypatch.setattr(STAGES, "load", lambda name: CounterStage if name == "counter" else load(name))
    return Recorder.create(tmp_path / "run.h5", pw.load_model("spheres"), analyses=["counter"])


def append_steps(recorder, steps, **placement):
    for step in steps:
        recorder.append(recorder.analyzer.analyze(make_frame(0, step)), Placement(**placement))


def test_state_survives_a_restart_and_resets_with_the_series(recorder):
    append_steps(recorder, [2, 3])
    recorder.commit()
    append_steps(recorder, [4])  # not committed
    recorder.close()
    recorder = Recorder.resume(recorder.writer.path)
    append_steps(recorder, [4, 0])
    recorder.finish()
    run = pw.open_run(recorder.writer.path)
    assert run.per_frame("total").tolist() == [108, 216, 324, 108]
    assert [run.particles(index, "id")[0] for index in range(4)] == [1000, 2000, 3000, 1000]


def test_replay_keeps_the_events_of_a_stage_that_is_not_replayable(recorder):
    append_steps(recorder, [0, 1, 2])
    recorder.commit()
    append_steps(recorder, [2], supersedes=2)
    recorder.finish()
    assert [(event.kind, event.confirmed) for event in pw.open_run(recorder.writer.path).events] == [("novelty", 1)]
    assert len(recorder.checkpoint.unannounced) == 1


def test_failing_stage_keeps_the_frame_and_names_the_error(recorder):
    append_steps(recorder, [13])
    recorder.finish()
    result = pw.open_run(recorder.writer.path)[0]
    assert (len(result.frame), result.error) == (108, "")
    assert "stage 'counter' failed" in result.labels.doubt
    assert "expected shape () for frames/total, got (2,)" in result.labels.doubt


def test_unknown_stage_is_refused_before_the_run_is_created(tmp_path):
    with pytest.raises(pw.InputError, match="unknown stage 'os:system'"):
        Recorder.create(tmp_path / "run.h5", pw.load_model("spheres"), analyses=["os:system"])
    assert list(tmp_path.iterdir()) == []
