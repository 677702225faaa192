"""The sender's side of the wire protocol. It never blocks and is not thread-safe."""

import time
from collections import deque
from contextlib import suppress

import msgspec
import zmq
from msgspec.structs import replace

from phasewatch_client.spool import Backlog
from phasewatch_schemas import wire
from phasewatch_schemas.labels import Event

REPLY_TIMEOUT = 1.0  # seconds without an expected reply before `open` is resent
IDLE_TIMEOUT = 10.0  # the same while no reply is expected, so that a restarted daemon finds this sender
RECONNECT_SECONDS = 10.0  # libzmq does not reconnect after a failed handshake


class ClientSession:
    """Transmits `backlog` over `socket` within the daemon's credit, and records the replies."""

    def __init__(self, socket: zmq.Socket, backlog: Backlog) -> None:
        self.socket, self.backlog = socket, backlog
        self.accepted = self.closed = False
        self.refusal = ""
        self.classes: tuple[str, ...] = ()
        self.bookmark = ""
        self.errors: list[wire.FrameError] = []
        self.events: list[Event] = []
        self.labels: wire.FrameLabels | None = None
        self._next_seq: int | None = None  # None until `opened` arrives
        self._in_flight: deque[tuple[int, int]] = deque()  # seq and cost of each unacknowledged message
        self._credit = self._in_flight_bytes = 0
        self._end_request: wire.Close | wire.Interrupt | None = None
        self._end_request_sent = False
        self._reply_wait_start = -REPLY_TIMEOUT
        self._last_send_time = time.monotonic()

    def request_end(self, finish: bool) -> None:
        """Send `close` after the last frame if `finish` is set, otherwise `interrupt` immediately."""
        self._end_request = (wire.Close if finish else wire.Interrupt)(self.backlog.end)
        self._end_request_sent = False

    def poll(self) -> None:
        """Handle all pending replies, then send as much as the credit allows."""
        while int(self.socket.get(zmq.EVENTS)) & zmq.POLLIN.value:
            try:
                reply = wire.read_reply(self.socket.recv())
            except (ValueError, msgspec.DecodeError):  # a newer daemon may send unknown message types
                continue
            self._handle_reply(reply)
        if self.refusal or self.closed:
            return
        expects_reply = self._next_seq is None or self._in_flight or self._end_request_sent
        if time.monotonic() - self._reply_wait_start > (REPLY_TIMEOUT if expects_reply else IDLE_TIMEOUT):
            self._send_open()
        self._send_frames()
        if self._end_request and not self._end_request_sent and self._next_seq is not None:
            is_due = isinstance(self._end_request, wire.Interrupt) or self._next_seq >= self.backlog.end
            self._end_request_sent = is_due and self._send_message(wire.pack(self._end_request))

    def _send_open(self) -> None:
        self._next_seq = None
        request, endpoint = self.backlog.header.open_request, self.backlog.header.endpoint
        # An accepted sender is recognized by its identity, and must not take the run back from its successor.
        request = replace(request, resume=request.resume and not self.accepted, stored=self.backlog.first)
        if not self._send_message(wire.pack(request)) and time.monotonic() - self._last_send_time > RECONNECT_SECONDS:
            with suppress(zmq.ZMQError):
                self.socket.disconnect(endpoint)
            self.socket.connect(endpoint)
            self._last_send_time = time.monotonic()

    def _send_frames(self) -> None:
        while self._next_seq is not None and self._next_seq < self.backlog.end:
            message = self.backlog[self._next_seq]
            cost = max(len(message), wire.MIN_MESSAGE_COST)
            if len(self._in_flight) >= 2 and self._in_flight_bytes + cost > self._credit:
                return
            if self._send_message(message):
                self._in_flight.append((self._next_seq, cost))
                self._in_flight_bytes += cost
                self._next_seq += 1

    def _send_message(self, message: bytes) -> bool:
        try:
            self.socket.send(message, zmq.NOBLOCK)
        except zmq.Again:  # not connected
            self._reset_session()
            return False
        self._last_send_time = time.monotonic()
        if self._next_seq is None or not self._in_flight:
            self._reply_wait_start = self._last_send_time
        return True

    def _reset_session(self) -> None:
        self._next_seq, self._reply_wait_start = None, -REPLY_TIMEOUT

    def _handle_reply(self, reply: wire.Reply | wire.FrameLabels) -> None:
        self._reply_wait_start = time.monotonic()
        match reply:
            case wire.Opened():
                self.accepted, self.classes, self.bookmark = True, reply.classes, reply.bookmark
                self.events = reply.events
                self.backlog.set_run_path(reply.path)
                self._handle_acknowledgement(reply)
                if self._next_seq is None:
                    self._rewind_to(reply.next)
            case wire.Stored():
                self.events = self.events + reply.events
                self._handle_acknowledgement(reply)
            case wire.FrameLabels():
                self.labels = reply
            case wire.Reopen() if self._next_seq is not None:
                self._reset_session()
            case wire.Refused():
                self.refusal = reply.reason
            case wire.Rejected() if not self.accepted:  # only `open` has been sent
                self.refusal = reply.reason
            case wire.Closed():
                self.closed = True

    def _handle_acknowledgement(self, reply: wire.Opened | wire.Stored) -> None:
        self._credit = reply.credit
        self.errors.extend(error for error in reply.errors if error.seq >= self.backlog.first)
        self.backlog.release(reply.stored)
        while self._in_flight and self._in_flight[0][0] < reply.stored:
            self._in_flight_bytes -= self._in_flight.popleft()[1]

    def _rewind_to(self, seq: int) -> None:
        self._next_seq, self._end_request_sent = max(seq, self.backlog.first), False
        while self._in_flight and self._in_flight[-1][0] >= self._next_seq:
            self._in_flight_bytes -= self._in_flight.pop()[1]
