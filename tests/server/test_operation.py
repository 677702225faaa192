"""Configuration, signals, systemd, metrics, and exclusion of a second daemon."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import threading
from pathlib import Path
from queue import Empty, SimpleQueue
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

import phasewatch as pw
from phasewatch.samples import BETA_TO_ALPHA
from phasewatch.server import systemd
from phasewatch.server.config import check_config, read_config
from phasewatch.server.control import request_status
from phasewatch_client import Sender
from tests.server.daemons import (
    DaemonProcess,
    assert_same_data,
    fetch_url,
    find_free_port,
    load_quartz_frames,
    make_endpoint,
    start_daemon,
    wait_until_finished,
)
from tests.support import PROGRAM, require_dependency, run_command, wait_until

UNITS = Path(__file__).parents[2] / "systemd"


@pytest.fixture
def notify_socket():
    """A substitute for systemd's socket: its address, and a queue that it fills, since a full socket drops messages."""
    path, messages = make_endpoint().removeprefix("ipc://"), SimpleQueue()

    def receive_messages():
        while message := listener.recv(999):
            messages.put(message)

    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener:
        listener.bind(path)
        (thread := threading.Thread(target=receive_messages)).start()
        yield SimpleNamespace(path=path, messages=messages)
        listener.shutdown(socket.SHUT_RD)
        thread.join()


def wait_for_notification(notify_socket, prefix):
    while not notify_socket.messages.get(timeout=180).startswith(prefix):
        pass


@pytest.mark.parametrize(
    ("text", "expected_error"),
    [
        ("lisen = []", "lisen"),
        ("out = 3", "out: Expected `str`"),
        ("out = ", "line 1"),
        ('listen = ["localhost:1"]', "listen: an endpoint"),
        ('listen = ["ipc://a"]\nfeed = ["ipc://a"]', "twice"),
        ('metrics = "9000"', "metrics: expected HOST:PORT"),
        ('[models.a]\nfile = "missing.pwm"', r"models\.a: .*missing\.pwm"),
        ("[models.a]", r"models\.a: .*exactly one"),
        ("[models.a]\ntrain_on_first = 5\ntraining.dims = 0", r"models\.a\.training\.dims"),
        ('[models.a]\ntrain_on = ["fcc=none*.dump"]', r"models\.a: .*no such file"),
        ('[[alerts]]\ncommand = "mail me"', r"alerts\[0\]\.command"),
        ('[[alerts]]\ncommand = ["no-such-program"]', r"alerts\[0\]\.command: .*no-such-program"),
        ('[[watch]]\nfolder = "absent"\nmodel = "monolayer"', r"watch\[0\]: .*absent"),
        ('[[watch]]\nfolder = "."\nmodel = "monolayer"\nrun = "a"', r"watch\[0\]: --out must be outside"),
        ('analyse = ["absent"]', "analyse: unknown stage 'absent'"),
        ('[[watch]]\nfolder = "."\ncell = [1, -1, 1]', r"watch\[0\]: cell must"),
    ],
)
def test_invalid_configuration_names_the_key(tmp_path, text, expected_error):
    (tmp_path / "a.toml").write_text(text + "\n")
    with pytest.raises(pw.InputError, match=expected_error):
        check_config(read_config(tmp_path / "a.toml"))


def test_paths_are_relative_to_a_file_with_windows_encoding(tmp_path):
    text = 'out = "runs"\r\nlisten = ["ipc://in"]\r\n[models.a]\r\ntrain_on = ["fcc=a.dump", "T=1/b.dump"]\r\n'
    (tmp_path / "a.toml").write_text(text, "utf-8-sig", newline="")
    (tmp_path / "T=1").mkdir()
    (tmp_path / "T=1/b.dump").touch()
    config = read_config(tmp_path / "a.toml")
    assert (config.out, config.listen) == (f"{tmp_path}/runs", [f"ipc://{tmp_path}/in"])
    assert config.models["a"].train_on == [f"fcc={tmp_path}/a.dump", f"{tmp_path}/T=1/b.dump"]


def test_example_configuration_is_valid():
    assert run_command("serve", UNITS / "phasewatch.toml", "--check").returncode == 0


def test_reload_loses_no_frame_and_sigterm_stops_cleanly(tmp_path, notify_socket, offline):
    config, port = tmp_path / "phasewatch.toml", find_free_port()
    start = f'metrics = "127.0.0.1:{port}"\n[models.silica]\nfile = "silica"\n'
    config.write_text(start)
    env = os.environ | {"NOTIFY_SOCKET": notify_socket.path, "WATCHDOG_USEC": "400000"}
    with DaemonProcess(tmp_path, config, env=env) as daemon_process:
        wait_for_notification(notify_socket, b"READY=1")
        wait_for_notification(notify_socket, b"WATCHDOG=1")
        with Sender(daemon_process.endpoint, "quartz") as sender:
            for frames, text in (
                (load_quartz_frames()[:100], "no toml"),
                (load_quartz_frames()[100:], start + '[models.new]\nfile = "spheres"'),
            ):
                config.write_text(text)
                for frame in frames:
                    sender.send(frame)
                daemon_process.process.send_signal(signal.SIGHUP)
                wait_for_notification(notify_socket, b"RELOADING=1\nMONOTONIC_USEC=")
                wait_for_notification(notify_socket, b"READY=1")
            assert sender.wait()
            assert request_status(daemon_process.endpoint).models == ["silica", "new"]
            assert fetch_url(port, "/health") == (200, "ok\n")
            assert 'phasewatch_frames_stored_total{run="quartz"} 200.0' in fetch_url(port, "/metrics")[1]
        daemon_process.process.terminate()
        wait_for_notification(notify_socket, b"STOPPING=1")
        assert daemon_process.process.wait(180) == 0
    assert "not reloaded" in daemon_process.log.read_text()
    assert_same_data(daemon_process.out / "quartz.h5", offline)
    assert [path.name for path in daemon_process.out.glob("[!.]*")] == ["quartz.h5"]


def test_watchdog_pings_stop_while_a_run_is_stalled(tmp_path, notify_socket, monkeypatch):
    monkeypatch.setenv("NOTIFY_SOCKET", notify_socket.path)
    monkeypatch.setenv("WATCHDOG_USEC", "40000")
    is_blocked, proceed = threading.Event(), threading.Event()

    def block_worker(*_):
        is_blocked.set()
        proceed.wait(300)

    monkeypatch.setattr("phasewatch.stages.summary.summarize_labels", block_worker)
    with start_daemon(tmp_path, stuck_after=1) as daemon, Sender(daemon.endpoint, "stuck") as sender:
        sender.send(load_quartz_frames()[0])
        wait_until(is_blocked.is_set, "blocked worker")
        wait_until(lambda: "run stuck: no progress" in str(daemon.get_status().problems), "problem")
        with systemd.run_watchdog(daemon.find_stalled_components):
            with pytest.raises(Empty):
                notify_socket.messages.get(timeout=0.3)
            proceed.set()
            wait_for_notification(notify_socket, b"WATCHDOG=1")


def test_second_daemon_is_refused_without_affecting_the_first(daemon, tmp_path):
    (tmp_path / "data").write_text("user data")
    for out, endpoint, cause in (
        (daemon.out, make_endpoint(), "another daemon is writing"),
        (tmp_path / "other", daemon.endpoint, "another daemon is listening"),
        (tmp_path / "other", "ipc://data", "there is a file"),
    ):
        with pytest.raises(pw.InputError, match=cause), start_daemon(out, endpoint):
            pass
    assert (tmp_path / "data").read_text() == "user data"
    assert request_status(daemon.endpoint).out == str(daemon.out)
    assert Path(daemon.endpoint.removeprefix("ipc://")).stat().st_mode & 0o077 == 0


def test_failed_reload_changes_nothing(daemon, tmp_path):
    (tmp_path / "data").touch()
    listen = [make_endpoint(), "ipc://data"]
    with pytest.raises(pw.InputError, match="there is a file"):
        daemon.reload(replace(daemon.config, listen=listen, models={}))
    with pytest.raises(pw.InputError, match="out needs a restart"):
        daemon.reload(replace(daemon.config, out="elsewhere"))
    assert request_status(daemon.endpoint).models == ["silica"]
    assert not Path(listen[0].removeprefix("ipc://")).exists()


def test_deleted_socket_is_recreated(tmp_path, monkeypatch):
    monkeypatch.setattr("phasewatch.server.socket_server.PING_INTERVAL", 0.0)
    with start_daemon(tmp_path) as daemon:
        path = Path(daemon.endpoint.removeprefix("ipc://"))
        path.unlink()
        wait_until(path.exists, "socket")
        assert request_status(daemon.endpoint).problems == []


def test_journal_lines_have_a_priority_and_cannot_be_forged(tmp_path):
    script = "from phasewatch.server.systemd import *; start_logging(); log.warning('a\\n<2>b')"
    with (tmp_path / "journal").open("w") as journal:
        status = os.fstat(journal.fileno())
        env = os.environ | {"JOURNAL_STREAM": f"{status.st_dev}:{status.st_ino}"}
        subprocess.run([sys.executable, "-c", script], stderr=journal, env=env, check=True)
    assert (tmp_path / "journal").read_text() == "<4>a\\n<2>b\n"


@pytest.mark.parametrize("scope", ["system", "user"])
def test_systemd_accepts_the_unit(tmp_path, scope):
    require_dependency(shutil.which("systemd-analyze"), "systemd")
    unit = tmp_path / "phasewatch.service"
    unit.write_text(re.sub(r"=\S+/bin/phasewatch", f"={PROGRAM}", (UNITS / scope / unit.name).read_text()))
    command = ["systemd-analyze", f"--{scope}", "verify", "--recursive-errors=no", unit]
    verified = subprocess.run(command, capture_output=True, text=True)
    assert (verified.returncode, unit.name in verified.stderr) == (0, False), verified.stderr


def test_slurm_job_serves_a_simulation_and_ends_with_it(tmp_path):
    env = os.environ | {"PATH": f"{PROGRAM.parent}:{os.environ['PATH']}"}
    job = ["bash", UNITS / "phasewatch.sbatch", "silica", "phasewatch", "send", BETA_TO_ALPHA, "--frames", ":5"]
    subprocess.run(job, cwd=tmp_path, env=env, check=True, timeout=600)
    assert len(wait_until_finished(tmp_path / "runs/beta_to_alpha.h5")) == 5
