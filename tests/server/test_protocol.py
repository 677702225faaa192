"""The wire protocol as a client in another language uses it, including its errors."""

import json

import numpy as np
import pytest

from phasewatch.server.control import request_status
from phasewatch_schemas import wire
from tests.server.daemons import RawClient, copy_with_step, load_quartz_frames, start_daemon, wait_until_finished


@pytest.fixture
def client(daemon):
    with RawClient(daemon.endpoint) as raw:
        yield raw


def test_frame_encoded_from_the_specification(daemon, client):
    frame = load_quartz_frames()[0]
    client.send_message(b'{"type": "open", "version": 1, "run": "c", "sender": "abcdefgh", "later": 1}\n')
    header = {"type": "frame", "seq": 0, "count": len(frame), "cell": True, "positions": "f4", "species": ["Si", "O"]}
    arrays = frame.cell.astype("<f8"), frame.positions.astype("<f4"), (frame.species == "O").astype("u1")
    client.send_message(b"".join([json.dumps(header).encode(), b"\n", *(array.tobytes() for array in arrays)]))
    client.send_message(b'{"type":"close","sent":1}')
    client.receive_reply(wire.Closed)
    stored = wait_until_finished(daemon.out / "c.h5")
    assert stored.shares[0, stored.classes.index("beta_quartz")] > 0.9


def test_duplicates_are_ignored_and_a_skipped_seq_requests_reopen(daemon, client):
    client.send_message(wire.pack_frame(0, load_quartz_frames()[0]))
    client.receive_reply(wire.Reopen)
    client.open("order")
    for seq in (0, 1, 0, 1, 3):
        client.send_message(wire.pack_frame(seq, load_quartz_frames()[seq]))
    client.receive_reply(wire.Reopen)
    assert client.open("order").next == 2
    client.store_frames(load_quartz_frames()[2:4], first=2)
    client.send_message(wire.Close(4))
    client.receive_reply(wire.Closed)
    assert isinstance(client.open("order"), wire.Closed)
    assert wait_until_finished(daemon.out / "order.h5").steps.tolist() == [
        frame.step for frame in load_quartz_frames()[:4]
    ]


def test_malformed_message_fails_only_its_own_frame(daemon, client):
    client.open("broken")
    client.send_message(wire.pack_frame(0, load_quartz_frames()[0])[:-5])
    client.send_message(b"noise between frames")
    assert "malformed" in client.receive_reply(wire.Rejected).reason
    client.send_message(wire.pack_frame(1, load_quartz_frames()[1]))
    client.send_message(b'{"type":"frame","seq":2,"count":-4}\n')
    client.socket.send_multipart([wire.pack_frame(3, load_quartz_frames()[3]), b"more"])
    client.send_message(wire.pack_frame(4, load_quartz_frames()[4]))
    client.send_message(wire.Close(5))
    client.receive_reply(wire.Closed)
    errors = wait_until_finished(daemon.out / "broken.h5").errors
    assert [bool(error) for error in errors] == [True, False, True, True, False]
    assert "bytes of arrays" in errors[0]
    assert "count" in errors[2]


def test_unacknowledged_errors_are_resent_after_a_restart(tmp_path):
    with start_daemon(tmp_path) as daemon, RawClient(daemon.endpoint) as client:
        client.open("lost")
        client.send_message(wire.pack_failure(0, "acknowledged"))
        client.send_message(wire.pack_failure(1, "unacknowledged", step=7, bookmark="here"))
        client.store_frames(load_quartz_frames()[:1], first=2)
    with start_daemon(tmp_path) as daemon, RawClient(daemon.endpoint) as client:
        opened = client.open("lost", stored=1)
    assert (opened.next, opened.stored, opened.bookmark) == (3, 3, "here")
    assert opened.errors == [wire.FrameError(1, 7, "unacknowledged")]


def test_frames_delivered_elsewhere_become_a_gap(daemon, client):
    assert client.open("rest", stored=10).next == 10
    client.store_frames([copy_with_step(load_quartz_frames()[0], 5)], first=10)
    client.send_message(wire.Close(11))
    assert wait_until_finished(daemon.out / "rest.h5").per_frame("lost").tolist() == [10, 0]


@pytest.mark.parametrize(
    "name", ["../escape", "/tmp/escape", "a/b", "..", ".hidden", "", "a\nb", "a\0", "x" * 999, "-o"]
)
def test_run_name_cannot_escape_the_output_directory(daemon, client, tmp_path, name):
    assert "name" in client.open(name).reason
    assert list(tmp_path.rglob("*.h5*")) == []


def test_later_protocol_version_is_refused(client):
    client.send_message(wire.Open(2, "future", "0123456789"))
    assert "version 2" in client.receive_reply(wire.Refused).reason


def test_daemon_survives_corrupted_frames(daemon, client):
    random, valid = np.random.default_rng(0), wire.pack_frame(0, load_quartz_frames()[0])
    header_length = valid.index(b"\n")
    client.open("fuzz")
    for seq in range(150):
        message = bytearray(wire.pack_frame(seq, load_quartz_frames()[0]))
        # Past the sequence number, so that each stands for its own frame; a third hit the cell.
        limit = (header_length, header_length + 75, len(message))[seq % 3]
        for offset in random.integers(30, limit, random.integers(1, 6)):
            message[offset] = random.integers(256)
        client.send_message(bytes(message))
    client.send_message(wire.pack_frame(150, load_quartz_frames()[0]))
    client.send_message(wire.Close(151))
    errors = wait_until_finished(daemon.out / "fuzz.h5").errors
    assert (len(errors), errors[-1]) == (151, "")
    assert [error for error in errors if "bug" in error] == []
    assert request_status(daemon.endpoint).problems == []


def test_sender_receives_only_the_event_kinds_that_it_can_decode(daemon, client):
    client.open("kinds", event_kinds=("novelty",))
    client.store_frames(load_quartz_frames()[80:110])
    assert daemon.get_status().runs[0].events >= 1
    assert client.open("kinds", event_kinds=("novelty",)).events == []
