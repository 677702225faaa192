"""Daemons for tests, in this process or in a subprocess, and frames to send them."""

import copy
import functools
import os
import signal
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path

import h5py
import numpy as np
import pytest
import zmq

import phasewatch as pw
from phasewatch.executors import start_executor
from phasewatch.offline import label_files
from phasewatch.readers import resolve_inputs
from phasewatch.samples import BETA_TO_ALPHA
from phasewatch.server.daemon import Daemon
from phasewatch_schemas import wire
from phasewatch_schemas.config import Config, ModelConfig
from phasewatch_schemas.reading import ReadOptions
from tests.support import PROGRAM, wait_until


@functools.cache
def load_quartz_frames():
    """Return 200 frames with one transition."""
    return tuple(pw.read(BETA_TO_ALPHA))


def copy_with_step(frame, step):
    result = copy.copy(frame)
    result.step = step
    return result


def make_endpoint():
    """pytest's temporary paths are too long for a socket."""
    return f"ipc://{tempfile.mkdtemp(dir=os.environ['XDG_RUNTIME_DIR'])}/frames"


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def fetch_url(port, path):
    connection = HTTPConnection("127.0.0.1", port, timeout=60)
    connection.request("GET", path)
    with connection.getresponse() as response:
        return response.status, response.read().decode()


@contextmanager
def start_daemon(out, endpoint=None, **settings):
    endpoint = endpoint or make_endpoint()
    settings = {"models": {"silica": ModelConfig("silica")}, "listen": [endpoint]} | settings
    with Daemon(Config(out=str(out), **settings)) as daemon:
        daemon.endpoint = endpoint
        yield daemon


@pytest.fixture
def daemon(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # for spools
    with start_daemon(tmp_path / "out") as running:
        yield running


@pytest.fixture(scope="session")
def offline(tmp_path_factory):
    """The quartz run as `label` stores it."""
    path = tmp_path_factory.mktemp("offline") / "quartz.h5"
    with start_executor() as executor:
        label_files(pw.load_model("silica"), resolve_inputs(BETA_TO_ALPHA, ReadOptions()), path, executor)
    return path


@pytest.fixture(autouse=True)
def restore_signal_handlers():
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    yield
    for number, handler in handlers.items():
        signal.signal(number, handler)


@pytest.fixture(autouse=True)
def extend_timeouts(monkeypatch):
    """On a loaded machine, a daemon may answer later than a user's client waits."""
    monkeypatch.setattr("phasewatch_client.sender.OPEN_TIMEOUT", 180.0)
    monkeypatch.setattr("phasewatch.server.control.STATUS_TIMEOUT", 180.0)


def is_complete(path):
    if not path.exists():
        return False
    with h5py.File(path, "r") as file:
        return bool(file.attrs["complete"])


def wait_until_finished(path):
    wait_until(lambda: is_complete(path), f"finished {path.name}")
    return pw.open_run(path)


def assert_same_data(path, other_path, ignored=("frames/source", "state")):
    with h5py.File(path, "r") as first, h5py.File(other_path, "r") as second:
        names = []
        first.visititems(lambda name, item: names.append(name) if isinstance(item, h5py.Dataset) else None)
        assert "particles/label" in names
        for name in set(names) - set(ignored):
            np.testing.assert_array_equal(first[name][()], second[name][()], name)


class DaemonProcess:
    """`phasewatch serve` in a subprocess."""

    def __init__(self, directory, *options, endpoint=None, **popen):
        self.endpoint, self.out, self.log = (
            endpoint or make_endpoint(),
            Path(directory, "out"),
            Path(directory, "serve.log"),
        )
        self._command = [PROGRAM, "serve", *options, "--listen", self.endpoint, "--out", self.out, "--dashboard", "off"]
        self._popen = popen

    def start(self):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(self._command, stdout=subprocess.PIPE, stderr=log, **self._popen)
        with self.process.stdout as output:
            assert output.readline().startswith(b"ready"), self.log.read_text()
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.terminate()
        return self.process.wait(180)

    __enter__ = start

    def __exit__(self, *_):
        self.kill()


class RawClient:
    """Uses the wire format directly, as a client in another language would."""

    def __init__(self, endpoint):
        self._context = zmq.Context()
        self.socket = self._context.socket(zmq.DEALER)
        self.socket.rcvtimeo = 180_000
        self.socket.connect(endpoint)

    def send_message(self, message):
        self.socket.send(message if isinstance(message, bytes) else wire.pack(message))

    def receive_reply(self, *reply_types):
        while not isinstance(reply := wire.read_reply(self.socket.recv()), reply_types):
            pass
        return reply

    def open(self, run, sender="0123456789", **options):
        self.send_message(wire.Open(1, run, sender, **options))
        return self.receive_reply(wire.Opened, wire.Refused, wire.Closed)

    def store_frames(self, frames, first=0):
        for seq, frame in enumerate(frames, first):
            self.send_message(wire.pack_frame(seq, frame))
        while self.receive_reply(wire.Stored).stored < first + len(frames):
            pass

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._context.destroy(0)
