"""label, send, finish, status and demo, as a user runs them."""

import gzip
import json
import signal
import subprocess

import cv2
import numpy as np
import pytest

import phasewatch as pw
from phasewatch.cli.image_options import ImageFlags
from phasewatch.cli.label import label
from phasewatch.cli.read_options import ReadFlags
from phasewatch.cli.send import send
from phasewatch.samples import BETA_TO_ALPHA, SILICA
from phasewatch.sources.follower import GlobSource
from phasewatch.sources.sending import derive_run_name
from phasewatch_client import Sender
from tests.server.daemons import (
    RawClient,
    assert_same_data,
    is_complete,
    load_quartz_frames,
    start_daemon,
    wait_until_finished,
)
from tests.support import PROGRAM, run_command, wait_until

ALPHA, LIQUID = SILICA / "train/alpha_quartz_300K.dump.gz", SILICA / "train/liquid_4000K.dump.gz"


def load_dump_frames():
    return [
        b"ITEM: TIMESTEP" + text for text in gzip.decompress(BETA_TO_ALPHA.read_bytes()).split(b"ITEM: TIMESTEP")[1:]
    ]


def test_label_prints_the_transition_and_never_overwrites(tmp_path, offline, capsys):
    label("silica", str(BETA_TO_ALPHA), out=tmp_path / "run.h5")
    assert "transition from beta_quartz to alpha_quartz" in capsys.readouterr().out
    again = run_command("label", "silica", ALPHA, "-o", tmp_path / "run.h5")
    assert (again.returncode, again.stderr.count("\n")) == (2, 1)
    assert_same_data(tmp_path / "run.h5", offline)
    assert list(tmp_path.iterdir()) == [tmp_path / "run.h5"]


def test_series_continues_across_files_only_if_steps_increase(tmp_path, offline):
    parts = [tmp_path / "first.dump", tmp_path / "second.dump"]
    parts[0].write_bytes(b"".join(load_dump_frames()[:91]))
    parts[1].write_bytes(b"".join(load_dump_frames()[91:]))
    label("silica", *map(str, parts), out=tmp_path / "joined.h5")
    assert_same_data(tmp_path / "joined.h5", offline)
    parts[0].write_bytes(b"".join(load_dump_frames()[:40]))
    parts[1].write_bytes(b"".join(load_dump_frames()[160:]))
    label("silica", *map(str, parts[::-1]), out=tmp_path / "apart.h5")
    assert pw.open_run(tmp_path / "apart.h5").events == []


def test_label_keeps_good_frames_and_reports_bad_ones(tmp_path, capsys):
    (tmp_path / "cut.dump").write_bytes(b"".join(load_dump_frames()[:3])[:-500])
    (tmp_path / "notes.dump").write_text("nothing here\n")
    label("silica", str(tmp_path / "cut.dump"), out=tmp_path / "cut.h5")
    printed = capsys.readouterr()
    assert "cut.dump: frame 2 is truncated" in printed.err
    assert "last frame with labels: beta_quartz" in printed.out
    with pytest.raises(pw.InputError, match=r"notes\.dump"):
        label(
            "silica", str(tmp_path / "notes.dump"), str(ALPHA), out=tmp_path / "mixed.h5", reading=ReadFlags(frames="0")
        )
    assert [bool(error) for error in pw.open_run(tmp_path / "mixed.h5").errors] == [True, False]
    with pytest.raises(pw.InputError, match=r"alpha_quartz_300K.*Ge"):
        label("silica", str(ALPHA), out=tmp_path / "none.h5", reading=ReadFlags(species="Si=Ge"))
    with pytest.raises(pw.InputError, match=r"typo\.dump: no such file"):
        label("typo.dump", out=tmp_path / "none.h5")
    assert not list(tmp_path.glob("none.h5*"))


def test_label_stores_overlay_and_scale_of_an_image(tmp_path):
    picture = np.full((200, 200), 30, np.uint8)
    cv2.imwrite(str(tmp_path / "blank.png"), picture)
    for center in ((50, 50), (150, 60), (100, 150)):
        cv2.circle(picture, center, 14, 220, -1)
    cv2.imwrite(str(tmp_path / "discs.png"), picture)
    files = str(tmp_path / "discs.png"), str(tmp_path / "blank.png")
    label("monolayer-threshold", *files, out=tmp_path / "run.h5", images=ImageFlags(voxel="1,2.5,2.5"))
    run = pw.open_run(tmp_path / "run.h5")
    assert (run.count_rows().tolist(), run.errors, run.per_frame("restarts").tolist()) == (
        [3, 0],
        ["", ""],
        [False, True],
    )
    assert (run[0].pixel_nm, run[0].scale_source, run[0].overlay[:4]) == (2.5, "--voxel", b"\x89PNG")


def test_send_matches_label_and_appears_in_status(daemon, tmp_path):
    sent = run_command("send", BETA_TO_ALPHA, LIQUID, "--to", daemon.endpoint)
    assert (sent.returncode, sent.stderr) == (0, "")
    assert sent.stdout.count("transition from") == 1
    label("silica", str(BETA_TO_ALPHA), str(LIQUID), out=tmp_path / "offline.h5")
    assert_same_data(wait_until_finished(daemon.out / "beta_to_alpha.h5").path, tmp_path / "offline.h5")
    again = run_command("send", BETA_TO_ALPHA, "--to", daemon.endpoint)
    assert (again.returncode, "taken" in again.stderr) == (2, True)
    wait_until(lambda: daemon.get_status().runs[0].state == "complete", "complete run")
    assert "beta_to_alpha  complete" in run_command("status", "--to", daemon.endpoint).stdout
    statuses = [json.loads(line) for line in run_command("status", "--json").stdout.splitlines()]
    assert str(daemon.out) in [status["out"] for status in statuses]


def test_follow_resumes_after_sigterm_and_restarts_the_series_on_a_rerun(daemon, tmp_path):
    dump, path, frames = tmp_path / "growing.dump", daemon.out / "growing.h5", load_dump_frames()
    command = [PROGRAM, "send", dump, "--follow", "--to", daemon.endpoint]

    def wait_for_frames(count):
        wait_until(lambda: path.exists() and len(pw.open_run(path)) >= count, f"{count} frames")

    dump.write_bytes(b"".join(frames[:4])[:-300])
    with subprocess.Popen(command) as follower:
        try:
            wait_for_frames(3)
            assert "already being followed" in run_command(*command[1:]).stderr
        finally:
            follower.terminate()
    assert (follower.returncode, is_complete(path)) == (143, False)
    dump.write_bytes(b"".join(frames[:6]))
    with subprocess.Popen(command) as follower:
        try:
            wait_for_frames(6)
            dump.write_bytes(b"".join(frames[50:52]))
            wait_for_frames(8)
        finally:
            follower.send_signal(signal.SIGINT)
    assert follower.returncode == 0
    run = wait_until_finished(path)
    assert run.stored.tolist() == list(range(8))
    assert np.flatnonzero(run.per_frame("restarts")).tolist() == [6]
    assert run.steps.tolist() == [frame.step for frame in (*load_quartz_frames()[:6], *load_quartz_frames()[50:52])]


def test_ctrl_c_on_follow_sends_the_frames_written_since_the_last_poll(daemon, tmp_path, monkeypatch):
    dump, frames, poll = tmp_path / "growing.dump", load_dump_frames(), GlobSource.poll

    def poll_then_interrupt(source):
        yield from poll(source)
        monkeypatch.setattr(GlobSource, "poll", poll)
        dump.write_bytes(b"".join(frames[:5]))
        signal.raise_signal(signal.SIGINT)

    dump.write_bytes(b"".join(frames[:2]))
    monkeypatch.setattr(GlobSource, "poll", poll_then_interrupt)
    send(str(dump), to=daemon.endpoint, follow=True)
    assert wait_until_finished(daemon.out / "growing.h5").errors == [""] * 5


def test_follow_supersedes_the_steps_that_a_continued_simulation_repeats(daemon, tmp_path):
    dump, frames = tmp_path / "run.dump", load_dump_frames()
    for count in 6, 4, 8:  # truncated to a checkpoint while no follower runs
        dump.write_bytes(b"".join(frames[:count]))
        send(str(dump), to=daemon.endpoint, follow=True, idle=0.0)
    run = wait_until_finished(daemon.out / "run.h5")
    assert run.steps.tolist() == [frame.step for frame in load_quartz_frames()[:8]]
    assert not run.per_frame("restarts").any()


def test_finish_works_with_and_without_a_daemon(tmp_path):
    with start_daemon(tmp_path) as daemon, RawClient(daemon.endpoint) as client:
        for name in ("by name", "alone"):
            client.open(name)
            client.store_frames(load_quartz_frames()[:2])
        assert run_command("finish", "by name").returncode == 0
        assert is_complete(tmp_path / "by name.h5")
    assert run_command("finish", tmp_path / "alone.h5").returncode == 0
    assert is_complete(tmp_path / "alone.h5")


def test_demo_trains_streams_and_detects_the_transition(tmp_path):
    demo = run_command("demo", "--exit", "--out", tmp_path)
    assert demo.returncode == 0, demo.stderr
    assert any(line.startswith("ready") for line in demo.stdout.splitlines())
    assert "token" not in demo.stdout + demo.stderr
    run = pw.open_run(tmp_path / "quartz.h5")
    assert (run.complete, len(run)) == (True, 200)
    assert [(event.before, event.after) for event in run.events] == [("beta_quartz", "alpha_quartz")]
    assert run.model_bytes == (tmp_path / "demo-silica.pwm").read_bytes()


@pytest.mark.parametrize(("is_series", "event_count"), [(False, 0), (True, 1)])
def test_step_reset_starts_a_series_unless_overridden(daemon, tmp_path, is_series, event_count):
    (path := tmp_path / "reset.dump").write_bytes(b"".join(load_dump_frames()[-10:] + load_dump_frames()[:10]))
    label("silica", str(path), out=tmp_path / "offline.h5", images=ImageFlags(series=is_series))
    send(str(path), to=daemon.endpoint, series=is_series)
    assert len(wait_until_finished(daemon.out / "reset.h5").events) == event_count
    assert_same_data(daemon.out / "reset.h5", tmp_path / "offline.h5")


def test_select_reaches_the_run_through_label_and_send(tmp_path):
    reading = ReadFlags(select="Si", frames="0")
    label("spheres", str(ALPHA), out=tmp_path / "offline.h5", reading=reading)
    with start_daemon(tmp_path, models={}) as daemon:
        send(str(ALPHA), to=daemon.endpoint, run="live", model="spheres", reading=reading)
    result = wait_until_finished(tmp_path / "live.h5")[0]
    np.testing.assert_array_equal(result.labels.label == -2, result.frame.species == "O")
    assert_same_data(tmp_path / "live.h5", tmp_path / "offline.h5")


@pytest.mark.parametrize("command", ["label", "send"])
def test_sigterm_exits_with_143_and_leaves_the_run_open(daemon, tmp_path, monkeypatch, command):
    def read_then_terminate(file):
        for index, frame in enumerate(load_quartz_frames() * 20):
            if index == 1000:
                signal.raise_signal(signal.SIGTERM)
            yield frame

    monkeypatch.setattr("phasewatch.readers.FileInput.read", read_then_terminate)
    with pytest.raises(SystemExit, match="143"):
        if command == "label":
            label("silica", str(BETA_TO_ALPHA), out=daemon.out / "cut.h5")
        else:
            send(str(BETA_TO_ALPHA), to=daemon.endpoint, run="cut")
    run = pw.open_run(daemon.out / "cut.h5")
    assert (run.complete, len(run) < 4000) == (False, True)


def test_spool_is_delivered_after_its_daemon_has_exited(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with start_daemon(tmp_path / "out") as daemon:
        sender = Sender(daemon.endpoint, "job", patience=0.1).open()
        sender.send(load_quartz_frames()[0])
        assert sender.wait(120)
    sender.send(load_quartz_frames()[1])
    sender.close()
    send(str(next(tmp_path.glob("phasewatch-spool-job-*"))))
    run = pw.open_run(tmp_path / "out/job.h5")
    assert (run.complete, run.errors) == (True, ["", ""])


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("a/T0.5.sph", "T0.5"),
        ("T0.7.sph.gz", "T0.7"),
        ("dump.T0.5", "dump.T0.5"),
        ("cu.hot.dump", "cu.hot"),
        ("quench.dump.gz", "quench"),
        ("dump.1000", "dump"),
        ("dump.1000.gz", "dump"),
        ("mov.100.sph", "mov"),
        ("T0.5_*.dump", "T0.5"),
        ("dump.*", "dump"),
        ("*.xyz", "run"),
    ],
)
def test_default_run_name(file, expected):
    assert derive_run_name(file) == expected
