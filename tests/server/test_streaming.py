"""The life cycle of a run, through real sockets."""

import errno
import itertools
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import phasewatch as pw
from phasewatch.compute.thread_pool import get_thread_count
from phasewatch.pipeline import policy
from phasewatch.server import run_manager, socket_server
from phasewatch.server.control import request_finish
from phasewatch.store import RunWriter
from phasewatch_client import RunRefused, Sender
from phasewatch_schemas import wire
from phasewatch_schemas.config import ModelConfig
from tests.faults.simulation import make_frame
from tests.server.daemons import (
    RawClient,
    assert_same_data,
    copy_with_step,
    is_complete,
    load_quartz_frames,
    make_endpoint,
    start_daemon,
    wait_until_finished,
)
from tests.support import wait_until


def stream_frames(daemon, name, frames, **options):
    with Sender(daemon.endpoint, name, **options) as sender:
        for frame in frames:
            sender.send(frame)
    return sender


def raise_disk_full(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


def test_live_matches_offline_and_the_sender_receives_labels_and_events(daemon, offline):
    sender = stream_frames(daemon, "quartz", load_quartz_frames(), labels=True)
    stored = wait_until_finished(daemon.out / "quartz.h5")
    assert_same_data(stored.path, offline)
    assert (sender.stored, sender.errors) == (200, [])
    assert [(event.before, event.after) for event in sender.events] == [("beta_quartz", "alpha_quartz")]
    assert sender.events == stored.events
    assert (sender.labels.seq, sender.labels.step, sender.classes) == (
        199,
        load_quartz_frames()[-1].step,
        stored.classes,
    )
    np.testing.assert_array_equal(sender.labels.label, stored.labels(199).label)
    np.testing.assert_array_equal(sender.labels.ids, load_quartz_frames()[-1].ids)


def test_concurrent_runs_do_not_mix(daemon):
    with ThreadPoolExecutor(8) as pool:
        list(
            pool.map(lambda number: stream_frames(daemon, f"run {number}", load_quartz_frames()[number::16]), range(8))
        )
    for number in range(8):
        assert wait_until_finished(daemon.out / f"run {number}.h5").steps.tolist() == [
            f.step for f in load_quartz_frames()[number::16]
        ]


def test_send_copies_the_frame(daemon):
    frame = pw.Frame(
        load_quartz_frames()[0].positions.copy(), load_quartz_frames()[0].cell, species=load_quartz_frames()[0].species
    )
    with Sender(daemon.endpoint, "copy") as sender:
        sender.send(frame)
        frame.positions[:] = np.nan
    assert sender.errors == []


def test_bad_frames_are_reported_at_both_ends(daemon):
    good = load_quartz_frames()[0]
    bad = {
        "NaN": pw.Frame(good.positions * np.nan, good.cell, species=good.species),
        "cell": pw.Frame(good.positions, np.ones((3, 3)), species=good.species),
        "Xe": pw.Frame(good.positions, good.cell, species=["Xe"] * len(good)),
        "takes a Frame": "no frame at all",
        "step": copy_with_step(good, 2**70),
    }
    sender = stream_frames(daemon, "bad", [good, *bad.values(), good])
    stored = wait_until_finished(daemon.out / "bad.h5")
    assert [error.seq for error in sender.errors] == [1, 2, 3, 4, 5]
    assert stored.errors == ["", *(error.reason for error in sender.errors), ""]
    for cause, error in zip(bad, sender.errors, strict=True):
        assert cause in error.reason


def test_taken_name_is_refused_unless_resumed_with_the_same_model(tmp_path):
    with start_daemon(tmp_path, models={name: ModelConfig(name) for name in ("silica", "spheres")}) as daemon:
        stream_frames(daemon, "taken", load_quartz_frames()[:3])
        before = wait_until_finished(tmp_path / "taken.h5").path.read_bytes()
        for options, cause in (
            ({}, "taken"),
            ({"resume": True, "model": "spheres"}, "another model"),
            ({"resume": True, "model": "./other.pwm"}, "silica, spheres"),
        ):
            with pytest.raises(RunRefused, match=cause):
                stream_frames(daemon, "taken", load_quartz_frames()[3:6], **options)
        assert (tmp_path / "taken.h5").read_bytes() == before
        assert stream_frames(daemon, "taken", load_quartz_frames()[3:6], resume=True).stored == 3
    assert wait_until_finished(tmp_path / "taken.h5").steps.tolist() == [
        frame.step for frame in load_quartz_frames()[:6]
    ]


def test_foreign_file_is_never_overwritten(daemon):
    (daemon.out / "thesis.h5").write_text("user data")
    for resume in (False, True):
        with pytest.raises(RunRefused, match=r"thesis\.h5"):
            stream_frames(daemon, "thesis", load_quartz_frames()[:1], resume=resume)
    assert (daemon.out / "thesis.h5").read_text() == "user data"


def test_shutdown_leaves_the_run_open_and_the_sender_continues(tmp_path, offline):
    with start_daemon(tmp_path) as daemon:
        sender = Sender(daemon.endpoint, "quartz").open()
        for frame in load_quartz_frames()[:92]:  # into the transition, which is not yet confirmed
            sender.send(frame)
        assert sender.wait()
    assert not is_complete(tmp_path / "quartz.h5")
    for frame in load_quartz_frames()[92:]:
        sender.send(frame)
    with start_daemon(tmp_path, daemon.endpoint, models={"other": ModelConfig("spheres")}):
        sender.close()
    assert_same_data(tmp_path / "quartz.h5", offline)


def test_resume_is_refused_while_another_sender_is_connected(daemon):
    with Sender(daemon.endpoint, "shared") as first:
        first.send(load_quartz_frames()[0])
        assert first.wait()
        with pytest.raises(RunRefused, match="another sender is writing"):
            Sender(daemon.endpoint, "shared", resume=True).open()
        first.send(load_quartz_frames()[1])
    assert (first.refusal, wait_until_finished(daemon.out / "shared.h5").errors) == ("", ["", ""])


def test_requeued_job_resumes_immediately_after_a_disconnect(daemon):
    with RawClient(daemon.endpoint) as killed:
        killed.open("job")
        killed.store_frames(load_quartz_frames()[:3])
    stream_frames(daemon, "job", load_quartz_frames()[2:5], resume=True)
    assert wait_until_finished(daemon.out / "job.h5").stored.tolist() == [0, 1, 3, 4, 5]


def make_cubic_frame(size=4, spacing=1.0, step=0, species="A", count=None, dimensions=3):
    positions = spacing * np.indices([size] * dimensions).reshape(dimensions, -1).T[:count]
    return pw.Frame(positions, [size * spacing] * dimensions, species=[species] * len(positions), step=step)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"size": 5, "spacing": 0.9}, "64 particles and the frame 125"),
        ({"spacing": 2.0}, "cell lengths"),
        ({"species": "B"}, "species A and the frame B"),
        ({"dimensions": 2}, "3D and the frame 2D"),
        ({"count": 60}, ""),
        ({"spacing": 1.05}, ""),
    ],
)
def test_resume_from_another_system_is_refused(tmp_path, monkeypatch, change, cause):
    monkeypatch.chdir(tmp_path)
    with start_daemon(tmp_path, models={"spheres": ModelConfig("spheres")}) as daemon:
        stream_frames(daemon, "run", [make_cubic_frame(step=step) for step in range(3)])
        sender = stream_frames(daemon, "run", [make_cubic_frame(step=2, **change)], resume=True)
    assert (cause in sender.refusal, bool(sender.refusal)) == (True, bool(cause))
    assert wait_until_finished(tmp_path / "run.h5").stored.tolist() == ([0, 1, 2] if cause else [0, 1, 3])
    assert len(list(tmp_path.glob("phasewatch-spool-*"))) == bool(cause)


@pytest.mark.parametrize("has_connected", [False, True])
def test_late_spool_of_an_older_attempt_is_refused(tmp_path, monkeypatch, has_connected):
    monkeypatch.chdir(tmp_path)
    old_attempt = Sender(endpoint := make_endpoint(), "job", resume=True, patience=0.1)
    if has_connected:
        with start_daemon(tmp_path, endpoint):
            old_attempt.send(load_quartz_frames()[0])
            assert old_attempt.wait(120)
    old_attempt.send(load_quartz_frames()[1])
    old_attempt.close()
    (spool,) = tmp_path.glob("phasewatch-spool-job-*")
    with start_daemon(tmp_path, endpoint) as daemon:
        stream_frames(daemon, "job", load_quartz_frames()[:3], resume=True)
        before = wait_until_finished(tmp_path / "job.h5").stored.tolist()
        with pytest.raises(RunRefused, match="a later attempt"):
            Sender.from_spool(spool).open()
        Sender.from_spool(spool, run="old").open().close()
    assert pw.open_run(tmp_path / "job.h5").stored.tolist() == before
    assert pw.open_run(tmp_path / "old.h5").steps[-1] == load_quartz_frames()[1].step


@pytest.mark.parametrize(("sent_count", "expected_lost"), [(2, [0, 0]), (7, [0, 0, 5])])
def test_terminated_sender_leaves_a_gap_for_its_missing_frames(daemon, sent_count, expected_lost):
    with RawClient(daemon.endpoint) as client:
        client.open("cut")
        client.send_message(wire.Interrupt(sent_count))
        client.store_frames(load_quartz_frames()[:2])
    request_finish(daemon.endpoint, "cut")
    assert pw.open_run(daemon.out / "cut.h5").per_frame("lost").tolist() == expected_lost


@pytest.mark.parametrize("request_type", ["open", "finish", "frame"])
def test_deleting_an_open_run_releases_its_name(daemon, request_type):
    with RawClient(daemon.endpoint) as client:
        client.open("run")
        client.store_frames(load_quartz_frames()[:1])
        shutil.rmtree(next(daemon.out.glob("run.h5.open-*")))
        (daemon.out / "run.h5").unlink()
        if request_type == "finish":
            with pytest.raises(pw.InputError, match="no run"):
                request_finish(daemon.endpoint, "run")
        elif request_type == "frame":
            client.send_message(wire.pack_frame(1, load_quartz_frames()[1]))
            wait_until(lambda: daemon.get_status().runs[0].state == "failed", "failure")
        stream_frames(daemon, "run", load_quartz_frames()[:2])
    assert wait_until_finished(daemon.out / "run.h5").errors == ["", ""]


def test_finish_ends_a_run_whose_sender_is_connected(daemon):
    with Sender(daemon.endpoint, "ended") as sender:
        sender.send(load_quartz_frames()[0])
        assert sender.wait()
        request_finish(daemon.endpoint, "ended")
        assert is_complete(daemon.out / "ended.h5")
        wait_until(lambda: "finish" in sender.refusal, "refusal")
    with pytest.raises(pw.InputError, match="no run"):
        request_finish(daemon.endpoint, "never")


def test_run_is_abandoned_after_a_disconnect_but_not_during_silence(tmp_path, monkeypatch):
    monkeypatch.setattr(socket_server, "PING_INTERVAL", 0.0)
    with start_daemon(tmp_path, abandon_after=0.5) as daemon, RawClient(daemon.endpoint) as silent:
        silent.open("silent")
        silent.store_frames(load_quartz_frames()[:1])
        with RawClient(daemon.endpoint) as gone:
            gone.open("gone")
            gone.store_frames(load_quartz_frames()[:2])
        assert [error[:4] for error in wait_until_finished(tmp_path / "gone.h5").errors] == ["", "", "gap:"]
        assert not is_complete(tmp_path / "silent.h5")
        with RawClient(daemon.endpoint) as back:
            assert back.open("gone").next == 2
            back.store_frames(load_quartz_frames()[2:4], first=2)
            assert pw.open_run(tmp_path / "gone.h5").errors == [""] * 4


def test_runs_in_a_moved_directory_are_recovered_and_finished(tmp_path):
    with start_daemon(tmp_path / "here") as daemon, RawClient(daemon.endpoint) as client:
        client.open("left")
        client.store_frames(load_quartz_frames()[:4])
    (tmp_path / "here").rename(tmp_path / "there")
    with start_daemon(tmp_path / "there", abandon_after=0.1):
        stored = wait_until_finished(tmp_path / "there/left.h5")
    np.testing.assert_allclose(stored[3].frame.positions, load_quartz_frames()[3].positions, atol=1e-5)


def test_full_disk_delays_acknowledgements_and_loses_nothing(daemon, offline, monkeypatch):
    monkeypatch.setattr(policy, "RETRY_INTERVAL", 0.05)
    with Sender(daemon.endpoint, "quartz") as sender:
        with monkeypatch.context() as patch:
            patch.setattr(RunWriter, "commit", raise_disk_full)
            for frame in load_quartz_frames():
                sender.send(frame)
            assert "No space" in wait_until(lambda: daemon.get_status().problems, "problem")[0]
            assert sender.stored == 0
            assert daemon.find_stalled_components() == []
        assert sender.wait()
        wait_until(lambda: not daemon.get_status().problems, "the problem to clear")
    assert_same_data(wait_until_finished(daemon.out / "quartz.h5").path, offline)


def test_os_error_outside_a_commit_loses_nothing(daemon, offline, monkeypatch):
    append, call_numbers = RunWriter.append, itertools.count()

    def fail_once(*arguments, **options):
        return raise_disk_full() if next(call_numbers) == 100 else append(*arguments, **options)

    monkeypatch.setattr(RunWriter, "append", fail_once)
    assert stream_frames(daemon, "quartz", load_quartz_frames()).stored == 200
    assert next(call_numbers) > 200
    assert_same_data(wait_until_finished(daemon.out / "quartz.h5").path, offline)


def test_shift_reaches_the_sender(tmp_path):
    frames = [make_frame(0, 0, cells=6) for _ in range(20)]
    for frame in frames[10:]:  # a quarter melts
        is_molten = frame.positions[:, :1] < 1.4
        frame.positions += is_molten * np.random.default_rng(0).normal(0, 0.15, frame.positions.shape)
    with start_daemon(tmp_path, models={"spheres": ModelConfig("spheres")}) as daemon:
        sender = stream_frames(daemon, "run", frames)
    assert ("shift", "fcc", "fluid", 9) in [(each.kind, each.before, each.after, each.onset) for each in sender.events]
    assert sender.events == wait_until_finished(tmp_path / "run.h5").events


def test_restarted_sender_continues_after_the_frames_that_its_predecessor_had_in_flight(daemon, monkeypatch):
    monkeypatch.setattr(policy, "RETRY_INTERVAL", 0.05)
    frames = load_quartz_frames()
    with RawClient(daemon.endpoint) as killed, RawClient(daemon.endpoint) as restarted:
        killed.open("quartz")
        killed.store_frames(frames[:3])
        with monkeypatch.context() as patch:
            patch.setattr(RunWriter, "commit", raise_disk_full)
            for seq in 3, 4, 5:
                killed.send_message(wire.pack_frame(seq, frames[seq], bookmark=f"after {seq}"))
            assert killed.open("quartz", stored=3).next == 6
            restarted.send_message(wire.Open(1, "quartz", "0123456789"))
            assert not restarted.socket.poll(300)
        opened = restarted.open("quartz")
    assert (opened.next, opened.stored, opened.bookmark) == (6, 6, "after 5")


def test_run_that_cannot_be_finished_stays_readable_until_a_restart(tmp_path, monkeypatch):
    with monkeypatch.context() as patch, start_daemon(tmp_path) as daemon:
        patch.setattr(RunWriter, "finish", raise_disk_full)
        stream_frames(daemon, "tight", load_quartz_frames()[:5])
        wait_until(lambda: daemon.get_status().problems, "problem")
    assert (len(pw.open_run(tmp_path / "tight.h5")), is_complete(tmp_path / "tight.h5")) == (5, False)
    with start_daemon(tmp_path):
        assert len(wait_until_finished(tmp_path / "tight.h5")) == 5


def test_sender_that_exceeds_its_credit_is_bounded(daemon, monkeypatch):
    monkeypatch.setattr(policy.SharedLoad, "max_credit", 50_000)
    with RawClient(daemon.endpoint) as client:
        client.open("greedy")
        with monkeypatch.context() as patch:
            patch.setattr(RunWriter, "commit", raise_disk_full)
            for seq, frame in enumerate(load_quartz_frames()):
                client.send_message(wire.pack_frame(seq, frame))
            client.send_message(b"no message")  # its rejection shows that the frames have been routed
            client.receive_reply(wire.Rejected)
            wait_until(lambda: not daemon._runs.list_runs()[0].has_messages(), "empty mailbox")
            assert 0 < client.open("greedy").next <= 12 + get_thread_count()


def test_run_beyond_the_open_run_limit_is_refused(daemon, monkeypatch):
    monkeypatch.setattr(run_manager, "MAX_OPEN_RUNS", 1)
    with Sender(daemon.endpoint, "one"), pytest.raises(RunRefused, match="limit of 1 open runs"):
        Sender(daemon.endpoint, "two").open()


def test_labels_only_stores_no_positions(tmp_path, offline):
    with start_daemon(tmp_path, labels_only=True) as daemon:
        stream_frames(daemon, "small", load_quartz_frames()[:3])
    stored = wait_until_finished(tmp_path / "small.h5")
    assert stored.particles(2, "position") is None
    np.testing.assert_array_equal(stored.labels(2).label, pw.open_run(offline).labels(2).label)


@pytest.mark.parametrize(("first_index", "expected_lost"), [(1, [0, 0]), (7, [0, 0, 5, 0])])
def test_requeued_job_leaves_a_gap_unless_it_repeats_the_missing_steps(daemon, first_index, expected_lost):
    with RawClient(daemon.endpoint) as client:
        client.open("job")
        client.send_message(wire.Interrupt(7))
        client.store_frames(load_quartz_frames()[:2])
    stream_frames(daemon, "job", [load_quartz_frames()[first_index]], resume=True)
    assert wait_until_finished(daemon.out / "job.h5").per_frame("lost").tolist() == expected_lost


def test_refused_sender_that_began_with_a_failure_does_not_keep_the_run(daemon):
    with RawClient(daemon.endpoint) as client:
        client.open("job", "original")
        client.store_frames(load_quartz_frames()[:2])
    with RawClient(daemon.endpoint) as client:
        client.open("job", "intruder", resume=True)
        client.send_message(wire.pack_failure(0, "no frame"))
        client.send_message(wire.pack_frame(1, make_cubic_frame()))
        assert "another system" in client.receive_reply(wire.Refused).reason
        assert "taken" in client.open("job", "intruder").reason
        assert client.open("job", "original", late=True).next == 2
