"""Binds sockets: a private, locked path for ipc, and CURVE with a list of client keys for TCP."""

import errno
import logging
import os
import socket as system_socket
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import zmq

from phasewatch_client.endpoints import create_socket
from phasewatch_client.keys import get_key_directory, load_key_pair, read_key
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.locks import acquire_lock
from phasewatch_schemas.wire import MAX_MESSAGE_BYTES

if TYPE_CHECKING:
    from zmq.auth.thread import ThreadAuthenticator

DOMAIN = "phasewatch"

log = logging.getLogger(__name__)


def lock_path(path: Path, refusal: str) -> BinaryIO:
    """Lock `path` until the returned file is closed. Raises InputError(refusal) if another process holds it."""
    file = os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600), "r+b")
    acquire_lock(file, refusal)
    return file


def load_client_keys() -> set[bytes]:
    """Return the allowed public keys. This must never raise: if the authenticator dies, libzmq admits every client."""
    keys = set()
    with suppress(Exception):
        for path in get_key_directory().glob("clients/*.key"):
            try:
                keys.add(read_key(path))
            except (InputError, OSError) as error:
                log.warning("%s", error)
    return keys


@dataclass
class BoundSocket:
    socket: zmq.Socket
    path: Path | None = None
    lock: BinaryIO | None = None

    def restore_path(self) -> str:
        """Bind again if the path was deleted, as by a cleanup of /tmp. Return the error message if that fails."""
        try:
            if self.path and not os.path.lexists(self.path):
                self.path.parent.mkdir(0o700, exist_ok=True)
                self.bind_path(self.path)
        except (OSError, zmq.ZMQError) as error:
            return f"the socket {self.path} was deleted and cannot be recreated: {error.strerror}"
        return ""

    def bind_path(self, path: Path) -> None:
        self.socket.bind(f"ipc://{path}")
        self.path = path.absolute()
        path.chmod(0o600)

    def close(self, linger: int) -> None:
        self.socket.close(linger)
        if self.path and self.lock:
            self.path.unlink(missing_ok=True)
            self.lock.close()


class Binder:
    def __init__(self) -> None:
        self._context = zmq.Context()
        self._authenticator: ThreadAuthenticator | None = None
        self._own_keys: set[bytes] = set()
        self._admitted_keys: set[bytes] = set()

    def bind(self, socket_type: int, endpoint: str) -> BoundSocket:
        """Return a socket of the ZeroMQ type `socket_type` that listens on `endpoint`. Raises InputError."""
        bound = BoundSocket(create_socket(self._context, socket_type, endpoint))
        try:
            bound.socket.maxmsgsize = MAX_MESSAGE_BYTES if socket_type == zmq.ROUTER else 1024
            if socket_type == zmq.ROUTER:
                bound.socket.router_mandatory = bound.socket.router_handover = True
            if endpoint.startswith("tcp://"):
                self._bind_tcp(bound.socket, endpoint)
            else:
                self._bind_ipc(bound, endpoint)
        except BaseException as error:
            bound.close(0)
            if isinstance(error, zmq.ZMQError | OSError):
                raise InputError(f"cannot listen on {endpoint}: {os.strerror(error.errno or 0)}") from None
            raise
        return bound

    def has_revoked_keys(self) -> bool:
        """Return whether an admitted key has been removed from the list since the last call."""
        revoked = self._admitted_keys - load_client_keys() - self._own_keys
        self._admitted_keys -= revoked
        return bool(revoked)

    def callback(self, domain: str, key: bytes) -> bool:
        """Return whether to admit `key`. pyzmq calls this at each handshake, so a newly listed key works at once."""
        if key not in self._own_keys and key not in load_client_keys():
            log.warning("a client with the unlisted key %s was rejected", key.decode())
            return False
        self._admitted_keys.add(key)
        return True

    def close(self) -> None:
        if self._authenticator:
            self._authenticator.stop()
        self._context.term()

    def _bind_tcp(self, socket: zmq.Socket, endpoint: str) -> None:
        if self._authenticator is None:
            from zmq.auth.thread import ThreadAuthenticator

            self._authenticator = ThreadAuthenticator(self._context)
            self._authenticator.start()
            self._authenticator.configure_curve_callback(DOMAIN, self)
        public, socket.curve_secretkey = load_key_pair()
        self._own_keys.add(public)
        socket.curve_server = True
        socket.zap_domain = DOMAIN.encode()
        host, _, port = endpoint.removeprefix("tcp://").rpartition(":")
        with suppress(OSError, UnicodeError):  # libzmq binds to addresses and interfaces, but not to host names
            endpoint = f"tcp://{system_socket.gethostbyname(host)}:{port}" if host[0] not in "*[" else endpoint
        for attempts_left in reversed(range(10)):
            try:
                socket.bind(endpoint)
                return
            except zmq.ZMQError as error:  # libzmq frees the port of a closed socket asynchronously
                if error.errno != errno.EADDRINUSE or not attempts_left:
                    raise
                time.sleep(0.05)

    def _bind_ipc(self, bound: BoundSocket, endpoint: str) -> None:
        """Check the path first, because libzmq deletes whatever is there, even a live socket or a regular file."""
        path = Path(endpoint.removeprefix("ipc://"))
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        if os.path.lexists(path) and not path.is_socket():
            raise InputError(f"cannot listen on {endpoint}: there is a file of that name")
        refusal = f"another daemon is listening on {endpoint}"
        bound.lock = lock_path(path.with_name(f"{path.name}.lock"), refusal)
        with system_socket.socket(system_socket.AF_UNIX) as probe:
            if probe.connect_ex(str(path)) == 0:
                bound.lock.close()
                raise InputError(refusal)
        bound.bind_path(path)
