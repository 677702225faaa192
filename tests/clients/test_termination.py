"""SIGTERM to a process with an open Sender."""

import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

import phasewatch as pw
from phasewatch_client import Sender
from tests.clients.engines import deliver_spool, find_spools, read_spool, serve_models
from tests.server.daemons import make_endpoint, wait_until_finished

SCRIPT = """
import ctypes, multiprocessing, signal, sys, threading, time
from phasewatch_client import Frame, Sender, sender as sender_module

sender_module.FLUSH_SECONDS = float(sys.argv[2])

def send_frames():
    sender = Sender(sys.argv[1], patience=600).open()
    for step in range(40):
        sender.send(Frame([[0, 0, 0]], [1, 1, 1], step=step))
    return sender

def loop_in_python():
    print("ready", flush=True)
    while True:
        time.sleep(0.01)

def block_in_c():
    print("ready", flush=True)
    libc, mutex = ctypes.CDLL(None), ctypes.create_string_buffer(64)
    libc.pthread_mutex_lock(mutex)
    libc.pthread_mutex_lock(mutex)
"""


@contextmanager
def terminate_script(body, endpoint, flush_seconds=0.1):
    command = [sys.executable, "-c", SCRIPT + body, endpoint, str(flush_seconds)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline() == b"ready\n"
            process.terminate()
            process.wait(120)
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize(
    "body",
    [
        "send_frames(); block_in_c()",
        "thread = threading.Thread(target=send_frames); thread.start(); thread.join(); block_in_c()",
        "send_frames(); loop_in_python()",
    ],
    ids=["native_code", "worker_thread", "python_code"],
)
def test_buffer_is_spooled_without_a_daemon(tmp_path, body):
    with terminate_script(body, make_endpoint()) as process:
        assert process.returncode == -signal.SIGTERM
    assert [frame.step for frame in read_spool(tmp_path)] == list(range(40))


def test_buffer_is_delivered_and_the_run_stays_open(tmp_path, endpoint):
    with terminate_script("send_frames(); block_in_c()", endpoint, flush_seconds=120):
        pass
    with pw.open_run(tmp_path / "run.h5") as run:
        assert (len(run), run.complete, find_spools(tmp_path)) == (40, False, [])


def test_program_handler_runs_after_spooling(tmp_path, monkeypatch):
    body = """
signal.signal(signal.SIGTERM, lambda *_: sys.exit(7))
with send_frames():
    loop_in_python()
"""
    with terminate_script(body, make_endpoint()) as process:
        assert process.returncode == 7
    with serve_models(tmp_path) as endpoint:  # the recorded socket no longer exists
        monkeypatch.setenv("PHASEWATCH_ENDPOINT", endpoint)
        deliver_spool(tmp_path)
        assert wait_until_finished(tmp_path / "run.h5").steps.tolist() == list(range(40))


def test_terminating_a_forked_child_does_not_affect_the_parent(tmp_path, endpoint):
    body = """
with send_frames():
    for _ in range(20):
        child = multiprocessing.get_context("fork").Process(target=time.sleep, args=(600,))
        child.start()
        child.terminate()
        child.join()
        assert child.exitcode == -signal.SIGTERM
"""
    subprocess.run([sys.executable, "-c", SCRIPT + body, endpoint, "3"], check=True, timeout=300)
    assert len(wait_until_finished(tmp_path / "run.h5")) == 40


def test_closing_restores_the_signal_handler():
    handler = signal.getsignal(signal.SIGTERM)
    with Sender(make_endpoint()):
        assert signal.getsignal(signal.SIGTERM) != handler
    assert signal.getsignal(signal.SIGTERM) == handler
