"""Endpoint names, and the creation and connection of ZeroMQ sockets."""

import os
import re
import stat
import time
import zlib
from pathlib import Path
from typing import Literal

import zmq
from zmq.utils.monitor import recv_monitor_message

from phasewatch_client.keys import load_key_pair, load_server_key
from phasewatch_schemas.errors import InputError

HANDSHAKE_TIMEOUT = 3.0  # seconds


def get_runtime_directory() -> Path:
    """Return the private directory of the default sockets, creating it if necessary."""
    runtime = os.environ.get("XDG_RUNTIME_DIR")
    # Batch jobs often inherit the variable without the directory. TMPDIR is unsuitable: it differs between jobs.
    is_writable = runtime and os.access(runtime, os.W_OK)
    directory = Path(f"{runtime}/phasewatch" if is_writable else f"/tmp/phasewatch-{os.getuid()}")
    directory.mkdir(0o700, exist_ok=True)
    status = directory.lstat()
    if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.getuid() or status.st_mode & 0o077:
        raise InputError(f"{directory} must be a directory that you own, with mode 700")
    return directory


def get_default_endpoint() -> str:
    """Return the endpoint of a daemon with default settings."""
    return os.environ.get("PHASEWATCH_ENDPOINT") or f"ipc://{get_runtime_directory()}/frames"


def derive_feed_endpoint(endpoint: str) -> str | None:
    """Return the event feed of the daemon at `endpoint`, or None for TCP, which has no default."""
    return f"{endpoint}.events" if endpoint.startswith("ipc://") else None


def get_watch_feed_endpoint(output_directory: Path) -> str:
    """Return the event feed of the `phasewatch watch` process that writes to `output_directory`."""
    return f"ipc://{get_runtime_directory()}/watch-{zlib.crc32(bytes(output_directory.resolve())):08x}.events"


def find_watch_feeds() -> set[str]:
    """Return the event feeds of this user's `phasewatch watch` processes."""
    return {f"ipc://{path}" for path in get_runtime_directory().glob("watch-*.events")}


def check_endpoint(endpoint: str) -> None:
    """Raise InputError unless `endpoint` is a valid ipc://PATH or tcp://HOST:PORT."""
    if endpoint.startswith("ipc://@"):
        raise InputError(f"{endpoint} is an abstract socket, which every user could reach: give a path")
    if not re.fullmatch(r"ipc://[^\0]+|tcp://[^\s/\0]+:\d{1,5}", endpoint):
        raise InputError(f"an endpoint is ipc://PATH or tcp://HOST:PORT, not {endpoint!r}")
    if endpoint.startswith("tcp://") and not 0 < int(endpoint.rpartition(":")[2]) < 65536:
        raise InputError(f"the port of {endpoint} must be 1 to 65535")
    if endpoint.startswith("ipc://") and len(os.fsencode(endpoint[6:])) > zmq.IPC_PATH_MAX_LEN:
        raise InputError(f"the path of {endpoint} is over the system's limit of {zmq.IPC_PATH_MAX_LEN} bytes")


def create_socket(context: zmq.Context, socket_type: int, endpoint: str) -> zmq.Socket:
    """Return a socket of `socket_type` for `endpoint`, with the options common to clients and the daemon."""
    check_endpoint(endpoint)
    socket: zmq.Socket = context.socket(socket_type)
    socket.linger = 0
    socket.ipv6 = endpoint.startswith("tcp://[")
    if endpoint.startswith("tcp://"):
        socket.heartbeat_ivl = 10_000
        socket.heartbeat_timeout = 120_000  # on a slow network a heartbeat can queue behind a large frame
    return socket


def create_client_socket(context: zmq.Context, socket_type: int, endpoint: str) -> zmq.Socket:
    """Like `create_socket`, but with CURVE for TCP, and without queueing while disconnected."""
    socket = create_socket(context, socket_type, endpoint)
    socket.immediate = True
    socket.sndhwm = 0  # unlimited: the daemon's credit bounds the queue
    if endpoint.startswith("tcp://"):
        socket.curve_publickey, socket.curve_secretkey = load_key_pair()
        socket.curve_serverkey = load_server_key(endpoint)
    return socket


def connect_socket(socket: zmq.Socket, endpoint: str) -> Literal["up", "down"]:
    """Connect `socket` to `endpoint` and return the daemon's state. Raise InputError if authentication fails."""
    monitor = socket.get_monitor_socket()
    try:
        socket.connect(endpoint)
        deadline = time.monotonic() + HANDSHAKE_TIMEOUT
        while monitor.poll(max(0, int(1000 * (deadline - time.monotonic())))):
            event = recv_monitor_message(monitor)["event"]
            if event == zmq.EVENT_HANDSHAKE_SUCCEEDED:
                return "up"
            if event == zmq.EVENT_CONNECT_RETRIED:
                break
            if event == zmq.EVENT_HANDSHAKE_FAILED_AUTH:
                raise InputError(f"the daemon at {endpoint} does not admit your key: see `phasewatch keys --help`")
        return "down"
    except zmq.ZMQError as error:
        raise InputError(f"cannot connect to {endpoint}: {error.strerror}") from None
    finally:
        socket.disable_monitor()
        monitor.close(0)


def is_daemon_up(endpoint: str) -> bool:
    """Return whether a daemon at `endpoint` completes the handshake."""
    with zmq.Context() as context, create_client_socket(context, zmq.DEALER, endpoint) as socket:
        return connect_socket(socket, endpoint) == "up"


def format_unreachable_error(endpoint: str) -> str:
    """Return the message for an `endpoint` at which no daemon completed the handshake."""
    key_hint = ", or it has another key than expected (see `phasewatch keys --help`)"
    return f"no daemon answers at {endpoint}" + (key_hint if endpoint.startswith("tcp://") else "")
