"""Finds the user's daemons on this machine, and sends them control requests."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
import zmq

from phasewatch_client.endpoints import (
    connect_socket,
    create_client_socket,
    format_unreachable_error,
    get_runtime_directory,
)
from phasewatch_schemas import wire
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.status import Status

STATUS_TIMEOUT = 10.0  # seconds

_Reply = Status | wire.Closed | wire.Refused | wire.Rejected | wire.Ping


@contextmanager
def reserve_control_endpoint() -> Iterator[str]:
    """Yield an endpoint in the runtime directory, where `find_daemons` looks."""
    directory = get_runtime_directory()
    for path in directory.glob("daemon-*"):
        if not _is_alive(path):
            path.unlink(missing_ok=True)
    path = directory / f"daemon-{os.getpid()}-{os.urandom(2).hex()}"
    try:
        yield f"ipc://{path}"
    finally:
        for lock in directory.glob(f"{path.name}*.lock"):
            lock.unlink(missing_ok=True)


def find_daemons(endpoint: str | None = None) -> dict[str, Status]:
    """Return statuses by endpoint: for `endpoint`, else for $PHASEWATCH_ENDPOINT, else for the user's local daemons."""
    if endpoint:
        return {endpoint: request_status(endpoint)}
    local_endpoints = [
        f"ipc://{path}"
        for path in sorted(get_runtime_directory().glob("daemon-*"))
        if not path.suffix and _is_alive(path)
    ]
    statuses = {}
    for each in [configured] if (configured := os.environ.get("PHASEWATCH_ENDPOINT")) else local_endpoints:
        with suppress(ConnectionError):
            statuses[each] = request_status(each)
    return statuses


def request_status(endpoint: str) -> Status:
    """Return the status of the daemon at `endpoint`. Raises ConnectionError."""
    reply = _send_request(endpoint, wire.AskStatus(), STATUS_TIMEOUT)
    assert isinstance(reply, Status)
    return reply


def request_finish(endpoint: str, run: str) -> None:
    """Ask the daemon at `endpoint` to finish `run`, and wait without a timeout until it is one file."""
    _send_request(endpoint, wire.Finish(run), float("inf"))


def _send_request(endpoint: str, request: wire.Message, timeout: float) -> _Reply:
    with zmq.Context() as context, create_client_socket(context, zmq.DEALER, endpoint) as socket:
        if connect_socket(socket, endpoint) == "down" or not socket.poll(1000, zmq.POLLOUT):
            raise ConnectionError(format_unreachable_error(endpoint))
        with socket.get_monitor_socket(zmq.EVENT_DISCONNECTED, "inproc://monitor") as monitor:
            socket.send(wire.pack(request), zmq.NOBLOCK)
            deadline = time.monotonic() + timeout
            while time.monotonic() < deadline and (socket.poll(0) or not monitor.poll(0)):
                reply = msgspec.json.decode(socket.recv(), type=_Reply) if socket.poll(200) else wire.Ping()
                if isinstance(reply, wire.Refused | wire.Rejected):
                    raise InputError(reply.reason)
                if not isinstance(reply, wire.Ping):
                    return reply
        raise ConnectionError(f"the daemon at {endpoint} did not answer")


def _is_alive(socket_path: Path) -> bool:
    try:
        os.kill(int(socket_path.name.split("-")[1]), 0)
    except OSError, ValueError:
        return False
    return True
