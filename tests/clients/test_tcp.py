"""CURVE authentication on TCP endpoints."""

import os
from contextlib import contextmanager

import pytest
import zmq

import phasewatch as pw
from phasewatch.cli.keys import keys
from phasewatch_client import RunRefused, Sender, Subscriber
from phasewatch_client.keys import get_key_directory, load_key_pair
from phasewatch_schemas import wire
from tests.server.daemons import find_free_port, load_quartz_frames, start_daemon, wait_until_finished
from tests.support import wait_until


@pytest.fixture
def daemon(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "owner"))
    frames, feed, *_ = {f"tcp://127.0.0.1:{find_free_port()}" for _ in range(4)}  # a port may be returned twice
    with start_daemon(tmp_path / "out", frames, feed=[feed]) as running:
        running.feed = feed
        yield running


@contextmanager
def use_guest_config(tmp_path):
    """Use only to create keys and sockets: the in-process daemon reads the same variable at each handshake."""
    owner, os.environ["XDG_CONFIG_HOME"] = os.environ["XDG_CONFIG_HOME"], str(tmp_path / "guest")
    try:
        yield
    finally:
        os.environ["XDG_CONFIG_HOME"] = owner


def test_shared_home_directory_needs_no_setup(daemon):
    with Subscriber(daemon.feed) as feed, Sender(daemon.endpoint, "tcp") as sender:
        for frame in load_quartz_frames()[80:110]:
            sender.send(frame)
        assert feed.receive(120).after == "alpha_quartz"
    assert len(wait_until_finished(daemon.out / "tcp.h5")) == 30
    assert (get_key_directory() / "secret.key").stat().st_mode & 0o077 == 0


def test_client_without_curve_gets_no_reply(daemon):
    with zmq.Context() as context, context.socket(zmq.DEALER) as plain:
        plain.linger = 0
        plain.connect(daemon.endpoint)
        plain.send(wire.pack(wire.Open(1, "plain", "0123456789")))
        assert not plain.poll(500)
    assert daemon.get_status().runs == []


def test_other_user_is_admitted_until_revoked(daemon, tmp_path, monkeypatch):
    owner = load_key_pair()[0].decode()
    with use_guest_config(tmp_path):
        guest = load_key_pair()
        keys("trust", daemon.endpoint, owner)
        unlisted, listed = (Sender(daemon.endpoint, "guest", patience=0) for _ in range(2))
    with pytest.raises(RunRefused, match="does not admit"):
        unlisted.open()
    with monkeypatch.context() as patch, pytest.raises(pw.InputError, match="does not admit"):
        patch.setattr("phasewatch_client.endpoints.load_key_pair", lambda: guest)
        patch.setenv("PHASEWATCH_SERVER_KEY", owner)
        Subscriber(daemon.feed)
    keys("allow", "../guest", guest[0].decode())
    assert [path.parent.name for path in get_key_directory().rglob("*guest*")] == ["clients"]
    with listed:
        listed.send(load_quartz_frames()[0])
        wait_until(lambda: listed.stored, "acknowledgement")
        keys("revoke", "../guest")
        daemon.reload(daemon.config)
        listed.send(load_quartz_frames()[1])
        assert not listed.wait(1.5)


def test_invalid_or_world_readable_key_is_rejected(daemon):
    with pytest.raises(pw.InputError, match="40 Z85"):
        keys("allow", "guest", "too short")
    (get_key_directory() / "secret.key").chmod(0o644)
    with pytest.raises(pw.InputError, match="accessible to other users"):
        Sender(daemon.endpoint)
