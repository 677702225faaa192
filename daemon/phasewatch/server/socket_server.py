"""The daemon's ZeroMQ sockets, and the only thread that uses them."""

import logging
import socket as system_socket
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

import zmq
from msgspec import Struct

from phasewatch.server.binding import Binder, BoundSocket
from phasewatch_schemas import wire

PING_INTERVAL = 10.0  # seconds
MAX_MESSAGES_PER_ITERATION = 256
LINGER_MILLISECONDS = 1000  # for the last acknowledgements at shutdown
_PROBE_COUNT, _PROBE_INTERVAL = 5, 0.1  # libzmq notices a closed connection with a short delay

log = logging.getLogger(__name__)


class _Send(NamedTuple):
    peer: Peer
    data: bytes
    is_delivered: Future[bool] | None = None


class _Publish(NamedTuple):
    topic: bytes
    data: bytes


class _Listen(NamedTuple):
    endpoints: Sequence[tuple[int, str]]  # socket type and address
    reply: Future[None]


class _Stop:
    pass


@dataclass(eq=False)
class Peer:
    """One connection. Any thread may call its methods."""

    server: SocketServer
    socket: zmq.Socket
    identity: bytes
    run: str | None = None  # the run that it last asked to open
    closed_sender: str = ""  # the sender identity with which it closed a run
    last_seen: float = field(default_factory=time.monotonic)
    _warning_time: float = -float("inf")

    def send(self, message: Struct | bytes) -> None:
        self.server.post(_Send(self, message if isinstance(message, bytes) else wire.pack(message)))

    def is_connected(self) -> bool:
        """Probe the connection now. This blocks briefly, so the socket thread must not call it."""
        for _ in range(_PROBE_COUNT):
            is_delivered: Future[bool] = Future()
            self.server.post(_Send(self, wire.pack(wire.Ping()), is_delivered))
            if not is_delivered.result():
                return False
            time.sleep(_PROBE_INTERVAL)
        return True

    def refuse(self, subject: str, reason: str) -> None:
        self.log_warning(f"{subject} refused: {reason}")
        self.send(wire.Refused(reason))

    def log_warning(self, text: str) -> None:
        """Log `text`, at most once a minute for each peer."""
        if time.monotonic() - self._warning_time > 60:
            self._warning_time = time.monotonic()
            log.warning("%s", text)


class SocketServer:
    """Calls `handle_message` on its own thread for each request, and publishes the event feed."""

    def __init__(self, handle_message: Callable[[Peer, memoryview], None]) -> None:
        self.heartbeat = self.bind_time = time.monotonic()
        self.problems: list[str] = []
        self._handle_message = handle_message
        self._binder = Binder()
        self._bound: dict[tuple[int, str], BoundSocket] = {}
        self._peers: dict[tuple[zmq.Socket, bytes], Peer] = {}
        self._commands: deque[_Send | _Publish | _Listen | _Stop] = deque()
        self._wakeup_writer, self._wakeup_reader = system_socket.socketpair()
        self._wakeup_writer.setblocking(False)
        self._poller = zmq.Poller()
        self._poller.register(self._wakeup_reader, zmq.POLLIN)
        self._is_running = self._is_accepting = True
        self._thread = threading.Thread(target=self._run_loop, name="sockets", daemon=True)
        self._thread.start()

    def post(self, command: _Send | _Publish | _Listen | _Stop) -> None:
        self._commands.append(command)
        with suppress(OSError):  # the pipe is full, so the thread will wake anyway, or it is closed
            self._wakeup_writer.send(b"\0")

    def listen(self, frame_endpoints: Iterable[str], feed_endpoints: Iterable[str]) -> None:
        """Listen on exactly these endpoints, keeping the connections of those already bound. Raises InputError."""
        endpoints = [*((zmq.ROUTER, each) for each in frame_endpoints), *((zmq.XPUB, each) for each in feed_endpoints)]
        self.post(command := _Listen(endpoints, Future()))
        command.reply.result()

    def publish(self, topic: bytes, data: bytes) -> None:
        self.post(_Publish(topic, data))

    def stop_accepting(self) -> None:
        """Discard further requests. Replies are still sent."""
        self._is_accepting = False

    def close(self) -> None:
        self.post(_Stop())
        self._thread.join()
        for bound in self._bound.values():
            bound.close(LINGER_MILLISECONDS)
        self._binder.close()
        self._wakeup_writer.close()
        self._wakeup_reader.close()

    def _run_loop(self) -> None:
        ping_time = time.monotonic() + PING_INTERVAL
        while self._is_running:
            try:
                self._run_iteration()
            except Exception:
                log.exception("handling a message failed")
            self.heartbeat = time.monotonic()
            if self.heartbeat > ping_time:
                ping_time = self.heartbeat + PING_INTERVAL
                self._ping_peers()
                self.problems = [problem for bound in self._bound.values() if (problem := bound.restore_path())]

    def _run_iteration(self) -> None:
        for socket, _ in self._poller.poll(0 if self._commands else 1000):
            if not isinstance(socket, zmq.Socket):
                self._wakeup_reader.recv(65536)
            elif socket.type == zmq.XPUB:
                socket.recv()  # a subscription, which libzmq has already applied
            else:
                self._receive_requests(socket)
        for _ in range(len(self._commands)):
            self._execute_command(self._commands.popleft())

    def _execute_command(self, command: _Send | _Publish | _Listen | _Stop) -> None:
        match command:
            case _Send(peer, data, is_delivered):
                is_connected = self._send_to_peer(peer, data)
                if is_delivered:
                    is_delivered.set_result(is_connected)
            case _Publish(topic, data):
                for (socket_type, _), bound in self._bound.items():
                    if socket_type == zmq.XPUB:
                        bound.socket.send_multipart((topic, data))
            case _Listen(endpoints, reply):
                try:
                    self._rebind(endpoints)
                    reply.set_result(None)
                except Exception as error:
                    reply.set_exception(error)
            case _Stop():
                self._is_running = False

    def _receive_requests(self, socket: zmq.Socket) -> None:
        with suppress(zmq.Again):
            for _ in range(MAX_MESSAGES_PER_ITERATION):
                identity = socket.recv(zmq.NOBLOCK)
                part = socket.recv(copy=False)
                data = part.buffer
                while part.more:
                    part, data = socket.recv(copy=False), memoryview(b"a message must have one part")
                peer = self._peers.get((socket, identity))
                if peer is None:
                    peer = self._peers[socket, identity] = Peer(self, socket, identity)
                peer.last_seen = time.monotonic()
                if self._is_accepting:
                    self._handle_message(peer, data)

    def _send_to_peer(self, peer: Peer, data: bytes) -> bool:
        """Return False if the peer has disconnected."""
        try:
            peer.socket.send_multipart((peer.identity, data), zmq.NOBLOCK)
        except zmq.Again:  # it has stopped reading and misses this reply, so it must send `open` again
            peer.run = None
        except zmq.ZMQError:
            return False
        return True

    def _ping_peers(self) -> None:
        """A sender may be silent for hours between frames, so only a closed connection means that it is gone."""
        for key, peer in list(self._peers.items()):
            if self._send_to_peer(peer, wire.pack(wire.Ping())):
                peer.last_seen = self.heartbeat
            else:
                del self._peers[key]

    def _rebind(self, endpoints: Sequence[tuple[int, str]]) -> None:
        if self._binder.has_revoked_keys():  # a key is checked only during a handshake
            self._unbind([key for key in self._bound if key[1].startswith("tcp://")])
        for key in endpoints:
            if key not in self._bound:
                self._bound[key] = self._binder.bind(*key)
                self._poller.register(self._bound[key].socket, zmq.POLLIN)
                self.bind_time = time.monotonic()
        self._unbind([key for key in self._bound if key not in endpoints])

    def _unbind(self, keys: list[tuple[int, str]]) -> None:
        for bound in map(self._bound.pop, keys):
            self._poller.unregister(bound.socket)
            bound.close(0)
