"""A sender with a daemon that is absent, starts late or refuses the run."""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import phasewatch as pw
from phasewatch_client import RunRefused, Sender, endpoints
from phasewatch_client import sender as sender_module
from tests.clients.engines import deliver_spool, find_spools
from tests.server.daemons import load_quartz_frames, make_endpoint, start_daemon, wait_until_finished
from tests.support import run_command, wait_until

FRAME_BYTES = 15_000


def get_steps(frames):
    return [frame.step for frame in frames]


def test_overflow_is_spooled_until_the_daemon_starts(tmp_path):
    endpoint = make_endpoint()
    sender = Sender(endpoint, "late", buffer_bytes=5 * FRAME_BYTES).open()
    for frame in load_quartz_frames()[:60]:
        sender.send(frame)
    (spool,) = find_spools(tmp_path)
    assert spool.stat().st_mode & 0o077 == 0
    assert sum(path.stat().st_size for path in spool.glob("*.frames")) > 50 * 14_000
    with pytest.raises(pw.InputError, match="still running"):
        Sender.from_spool(spool)
    with start_daemon(tmp_path / "out", endpoint):
        sender.close()
    assert wait_until_finished(tmp_path / "out/late.h5").steps.tolist() == get_steps(load_quartz_frames()[:60])
    assert find_spools(tmp_path) == []


def test_spool_overflow_is_recorded_as_a_gap(tmp_path, capsys):
    endpoint = make_endpoint()
    with Sender(endpoint, "gap", buffer_bytes=2 * FRAME_BYTES, spool_bytes=4 * FRAME_BYTES, patience=0.1) as sender:
        for frame in load_quartz_frames()[:30]:
            sender.send(frame)
    (spool,) = find_spools(tmp_path)
    stderr = capsys.readouterr().err
    assert f"phasewatch send {spool}" in stderr
    assert "dropped" in stderr
    with start_daemon(tmp_path / "out", endpoint):
        deliver_spool(tmp_path)
    run, kept_count = wait_until_finished(tmp_path / "out/gap.h5"), 30 - sender.dropped
    assert 6 <= kept_count <= 9
    assert run.steps.tolist()[:-1] == get_steps(load_quartz_frames()[:kept_count])
    assert run.per_frame("lost").tolist() == [0] * kept_count + [sender.dropped]
    assert find_spools(tmp_path) == []


def test_spool_of_a_killed_process_delivers_no_duplicates(tmp_path):
    script = """if True:
        import os, sys, time, numpy
        from phasewatch_client import Frame, Sender, sender
        sender.STALE_SECONDS = 0.05
        client = Sender(sys.argv[1], "killed").open()
        for step in range(10):
            client.send(Frame(numpy.zeros((0, 3)), step=step))
            if step == 3:
                client.wait()
                input("stop the daemon\\n")
        while client._backlog.memory_bytes:
            time.sleep(0.01)
        os.kill(os.getpid(), 9)"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with start_daemon(tmp_path / "out") as daemon:
        simulation = subprocess.Popen([sys.executable, "-c", script, daemon.endpoint], **pipes)
        simulation.stdout.readline()
    simulation.communicate(b"\n", 120)
    with start_daemon(tmp_path / "out", daemon.endpoint):
        assert deliver_spool(tmp_path).stored == 10
    assert wait_until_finished(tmp_path / "out/killed.h5").steps.tolist() == list(range(10))


def test_a_damaged_spool_delivers_its_intact_frames(tmp_path):
    endpoint = make_endpoint()
    with Sender(endpoint, "cut", patience=0) as sender:
        for frame in load_quartz_frames()[:5]:
            sender.send(frame)
    (segment,) = tmp_path.glob("phasewatch-spool-*/*.frames")
    data = bytearray(segment.read_bytes())
    data[20_000] ^= 1
    segment.write_bytes(data[:-100])
    with start_daemon(tmp_path / "out", endpoint):
        deliver_spool(tmp_path)
    errors = wait_until_finished(tmp_path / "out/cut.h5").errors
    assert [index for index, error in enumerate(errors) if "damaged" in error] == [1, 4]


def test_spool_of_a_refused_run_can_be_redirected(tmp_path, capsys):
    endpoint = make_endpoint()
    (tmp_path / "out").mkdir()
    (tmp_path / "out/taken.h5").touch()
    sender = Sender(endpoint, "taken").open()
    with start_daemon(tmp_path / "out", endpoint):
        sender.send(load_quartz_frames()[0])
        wait_until(lambda: sender.refusal, "refusal")
        sender.send(load_quartz_frames()[1])
        sender.close()
        assert "--run ANOTHER_NAME" in capsys.readouterr().err
        deliver_spool(tmp_path, run="free")
    assert wait_until_finished(tmp_path / "out/free.h5").steps.tolist() == get_steps(load_quartz_frames()[:2])


def test_unwritable_working_directory_does_not_raise(tmp_path, capsys, monkeypatch):
    (tmp_path / "gone").mkdir()
    monkeypatch.chdir(tmp_path / "gone")
    with Sender(make_endpoint(), "lost", buffer_bytes=FRAME_BYTES, patience=0.05) as sender:
        (tmp_path / "gone").rmdir()
        for frame in load_quartz_frames()[:5]:
            sender.send(frame)
    assert "lost: the spool cannot be written" in capsys.readouterr().err


def test_frames_are_sent_without_the_background_thread(tmp_path, monkeypatch):
    monkeypatch.setattr(sender_module.Sender, "_run_poll_loop", lambda self: None)
    with start_daemon(tmp_path / "out") as daemon, Sender(daemon.endpoint, "held") as sender:
        sender.send(load_quartz_frames()[0])
        wait_until(lambda: daemon.get_status().runs[0].stored, "stored frame")


def test_forked_child_uses_only_its_own_sender(tmp_path):
    script = """
import multiprocessing, sys
from phasewatch_client import Sender
from phasewatch_schemas.frame import Frame

frame = Frame([[0, 0, 0]], species=["Si"])

def run_child():
    parent.send(frame)
    parent.wait()
    child_sender = Sender(sys.argv[1], "child")
    for _ in range(50):
        child_sender.send(frame)

with Sender(sys.argv[1], "parent") as parent:
    parent.send(frame)
    process = multiprocessing.get_context("fork").Process(target=run_child, daemon=True)
    process.start()
    process.join(120)
    parent.send(frame)
sys.exit(process.exitcode != 0)
"""
    with start_daemon(tmp_path / "out") as daemon:
        result = subprocess.run([sys.executable, "-c", script, daemon.endpoint], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert "forked process are ignored" in result.stderr
    assert [len(wait_until_finished(tmp_path / f"out/{name}.h5")) for name in ("parent", "child")] == [2, 50]


def test_bare_positions_become_a_failed_frame(tmp_path):
    with start_daemon(tmp_path / "out") as daemon, Sender(daemon.endpoint, "bare") as sender:
        sender.send(load_quartz_frames()[0].positions)
    assert [error.reason.endswith("a Frame(positions, cell, ...), not ndarray") for error in sender.errors] == [True]


def test_numeric_types_are_named_by_the_sender(tmp_path):
    frame = load_quartz_frames()[0]
    with (
        start_daemon(tmp_path / "out") as daemon,
        Sender(daemon.endpoint, "types", species={1: "Si", 2: "O"}) as sender,
    ):
        sender.send(pw.Frame(frame.positions, frame.cell, species=1 + (frame.species == "O")))
    assert (sender.stored, sender.errors) == (1, [])


@pytest.mark.parametrize("select", [1, "A", ["A"]])
def test_select_matches_types_before_or_after_renaming(tmp_path, endpoint, select):
    frame = pw.Frame([[0, 0, 0], [1, 1, 0], [1, 0, 1], [0, 1, 1], [1, 1, 1]], [2, 2, 2], species=[1, 1, 1, 1, 2])
    with Sender(endpoint, species={1: "A"}, select=select, labels=True) as sender:
        sender.send(frame)
    assert sender.labels.label.tolist() == [sender.classes.index("fcc")] * 4 + [-2]


def test_version1_spool_is_delivered(tmp_path, endpoint, monkeypatch):
    shutil.copytree(Path(__file__).parent / "data/version1_spool", tmp_path / "phasewatch-spool-released")
    monkeypatch.setenv("PHASEWATCH_ENDPOINT", endpoint)
    deliver_spool(tmp_path)
    run = wait_until_finished(tmp_path / "released.h5")
    assert (run.steps.tolist(), list(run.errors)) == ([0, 10, 20], ["", "", "diverged"])
    assert (run[1].frame.species.tolist(), run[1].frame.ids.tolist()) == (list("ABAB"), [4, 3, 2, 1])


def test_delivering_a_spool_deletes_no_other_file(tmp_path, endpoint):
    directory = shutil.copytree(Path(__file__).parent / "data/version1_spool", tmp_path / "phasewatch-spool-copy")
    others = {directory / "results.dat", directory / "0-3 (copy).frames"}
    for path in others:
        path.touch()
    assert deliver_spool(tmp_path, endpoint=endpoint).stored == 3
    assert set(directory.iterdir()) == others


def test_an_interrupted_run_is_finished_by_the_printed_command(tmp_path, capsys):
    with start_daemon(tmp_path / "out") as daemon, Sender(daemon.endpoint) as sender:
        sender.send(load_quartz_frames()[0])
        assert sender.wait(180)
        sender.close(finish=False)
    assert run_command(*shlex.split(capsys.readouterr().err.rpartition("with: phasewatch")[2])).returncode == 0
    assert pw.open_run(tmp_path / "out/run.h5").complete


def test_an_undecodable_open_request_is_a_refusal(endpoint):
    with pytest.raises(RunRefused, match="sender"):
        Sender(endpoint, identity="Not An Identity").open()


@pytest.mark.parametrize(
    "endpoint", ["localhost:5555", "tcp://host", "tcp://host:99999", "ipc://@a", "ipc://" + "x" * 200]
)
def test_invalid_endpoint_is_named_in_the_error(endpoint):
    with pytest.raises(pw.InputError, match=endpoint[:12]):
        Sender(endpoint)


def test_default_socket_directory_is_private(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path))
    assert endpoints.get_default_endpoint() == f"ipc://{tmp_path}/phasewatch/frames"
    assert (tmp_path / "phasewatch").stat().st_mode & 0o777 == 0o700
    (tmp_path / "phasewatch").chmod(0o777)
    with pytest.raises(pw.InputError, match="mode 700"):
        endpoints.get_default_endpoint()
