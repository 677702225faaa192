"""Stream a simulation's frames to the daemon without blocking or raising into the simulation."""

import os
import secrets
import selectors
import shlex
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.util import Finalize
from pathlib import Path
from typing import Self, get_args

import zmq
from msgspec.structs import replace

from phasewatch_client.endpoints import (
    connect_socket,
    create_client_socket,
    format_unreachable_error,
    get_default_endpoint,
    is_daemon_up,
)
from phasewatch_client.session import ClientSession
from phasewatch_client.spool import Backlog, SpoolHeader
from phasewatch_client.termination import sigterm_handler
from phasewatch_schemas import wire
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import Frame, Selection, SpeciesNames, expand_selection, require_frame
from phasewatch_schemas.labels import Event, EventKind

EVENT_KINDS: tuple[str, ...] = get_args(EventKind)
OPEN_TIMEOUT = 10.0  # seconds to wait for a running daemon to accept or refuse the run
STALE_SECONDS = 5.0  # without an acknowledgement before the buffer is spooled, in case the process is killed
FLUSH_SECONDS = 3.0  # for delivery on closing, before the buffer is spooled
_POLL_SECONDS = 0.05
_LINGER_MILLISECONDS = 100  # lets a final `interrupt` leave the socket


class RunRefused(InputError):
    """The daemon refused the run."""


class Sender:
    """Sends one run's frames to the daemon, which need not be running yet.

    Opening raises RunRefused if a daemon refuses the run; later calls raise nothing.
    On SIGTERM all frames are delivered or spooled, and the run stays open.

    Parameters
    ----------
    endpoint
        ipc://PATH or tcp://HOST:PORT; by default that of a daemon with default settings.
    run
        The run's name.
    model
        One of the daemon's models; by default its first.
    species
        Names for numeric types, as in {1: "Si", 2: "O"}.
    select
        The species, types or atom names to analyse, as in "O" or [1, 2]. Other particles get the label -2.
    resume
        Continue the run of this name, if it exists. Repeated steps supersede the earlier frames.
    labels
        Receive labels into `labels`.
    buffer_bytes
        The limit on unacknowledged frames in memory. The excess goes to a spool in the working directory.
    spool_bytes
        The limit on the spool's size.
    patience
        Timeout in seconds without an acknowledgement, on closing or while the spool is full.
    identity
        The identity of an earlier sender, to continue from its `stored` and `bookmark`.

    Attributes
    ----------
    dropped
        The number of frames for which neither the buffer nor the spool had space.
    """

    def __init__(
        self,
        endpoint: str | None = None,
        run: str = "run",
        *,
        model: str | None = None,
        species: SpeciesNames | None = None,
        select: Selection | None = None,
        resume: bool = False,
        labels: bool = False,
        buffer_bytes: int = 256 << 20,
        spool_bytes: int = 16 << 30,
        patience: float = 60.0,
        identity: str | None = None,
    ) -> None:
        wire.check_run_name(run)
        self.endpoint, self.run = endpoint or get_default_endpoint(), run
        self.dropped = 0
        self._unreported_drops = 0
        self._species, self._selection = species, expand_selection(select, species)
        self._buffer_bytes, self._timeout = buffer_bytes, patience
        request = wire.Open(wire.VERSION, run, identity or secrets.token_hex(16), model, bool(resume), bool(labels))
        request.started, request.event_kinds = time.time(), EVENT_KINDS
        self._backlog = Backlog(SpoolHeader(self.endpoint, request), Path.cwd(), spool_bytes)
        self._session = ClientSession(create_client_socket(zmq.Context(), zmq.DEALER, self.endpoint), self._backlog)
        self._lock = threading.RLock()
        self._thread = threading.Thread(target=self._run_poll_loop, name="phasewatch-sender", daemon=True)
        self._socket_fd, self._pid = int(self._session.socket.get(zmq.FD)), os.getpid()
        self._last_progress_time = time.monotonic()
        self._timed_out = self._terminating = self._closed = False
        self._warned_topics: set[str] = set()
        self._finalizer: Finalize | None = None

    @classmethod
    def from_spool(
        cls,
        directory: Path,
        endpoint: str | None = None,
        run: str | None = None,
        model: str | None = None,
        resume: bool = False,
    ) -> Self:
        """Return a sender that delivers the spool in `directory` when it is opened and closed.

        `endpoint`, `run`, `model` and `resume` override the recorded values. If no daemon is at the recorded
        endpoint and one is at the default endpoint, that one is used.
        """
        backlog = Backlog.load(directory)
        header, request = backlog.header, backlog.header.open_request
        if not endpoint and not is_daemon_up(header.endpoint) and is_daemon_up(get_default_endpoint()):
            endpoint = get_default_endpoint()
        sender = cls(endpoint or header.endpoint, run or request.run)
        resume = resume or (request.resume and sender.run == request.run)
        request = replace(request, run=sender.run, model=model or request.model, resume=resume, labels=False, late=True)
        backlog.header = replace(header, endpoint=sender.endpoint, open_request=request)
        sender._backlog = sender._session.backlog = backlog
        return sender

    @property
    def sent(self) -> int:
        """The number of frames queued so far. A gap counts as one."""
        return self._backlog.end

    @property
    def stored(self) -> int:
        """The number of frames that the daemon has acknowledged as durable, including failed ones."""
        return self._backlog.first

    @property
    def errors(self) -> list[wire.FrameError]:
        """The frames that the daemon could not label, with the reasons."""
        return self._session.errors

    @property
    def events(self) -> list[Event]:
        """The run's events so far."""
        return self._session.events

    @property
    def labels(self) -> wire.FrameLabels | None:
        """With `labels=True`, the newest labelled frame's `seq`, `step`, `ids` and `label` (indices into `classes`)."""
        return self._session.labels

    @property
    def classes(self) -> tuple[str, ...]:
        """The model's class names."""
        return self._session.classes

    @property
    def accepted(self) -> bool:
        """Whether a daemon has accepted the run."""
        return self._session.accepted

    @property
    def refusal(self) -> str:
        """The reason for a refusal after opening, or "". Frames then go to the spool."""
        return self._session.refusal

    @property
    def bookmark(self) -> str:
        """The bookmark of the last frame that was durable when the session last opened."""
        return self._session.bookmark

    def open(self) -> Self:
        """Connect and start the background thread. Raise RunRefused if a daemon refuses the run."""
        if self._thread.ident is not None:
            return self
        if self._is_forked:
            raise RunRefused("a sender cannot be opened in a forked process; create it in that process")
        try:
            if connect_socket(self._session.socket, self.endpoint) == "up":
                self._wait_until(lambda: self.accepted, OPEN_TIMEOUT)
            else:
                self._warn_once("down", f"{format_unreachable_error(self.endpoint)}; frames will wait for one")
            if self.refusal:
                raise InputError(self.refusal)
        except InputError as error:
            self._close_socket()
            self._backlog.close()
            raise RunRefused(str(error)) from None
        self._thread.start()
        self._finalizer = Finalize(None, self.close, exitpriority=0)  # multiprocessing's children skip atexit
        sigterm_handler.register(self)
        return self

    def send(self, frame: Frame, *, bookmark: str = "", restarts: bool | None = None, rewinds: bool = False) -> None:
        """Queue a copy of `frame`. This blocks only while both the buffer and the spool are full.

        `bookmark` is stored with the frame. `restarts` says whether the frame begins a new time series;
        by default the daemon decides from its step. `rewinds` says that the simulation has returned to an earlier
        state: from this frame on, repeated steps supersede the stored frames, as after `resume`.
        """

        def pack_message(seq: int) -> bytes:
            prepared = require_frame(frame).with_selection(self._selection).with_species(self._species)
            return wire.pack_frame(seq, prepared, bookmark, restarts, rewinds)

        self._enqueue_message(pack_message, frame.step if isinstance(frame, Frame) else None)

    def send_failure(self, reason: str, step: int | None = None, bookmark: str = "") -> None:
        """Queue a failed frame with the error `reason`, at `step` and with `bookmark`."""
        step = None if step is None else int(step)
        self._enqueue_message(lambda seq: wire.pack_failure(seq, reason, step, bookmark), step)

    def poll(self) -> None:
        """Send and receive without blocking. This is needed only while an engine holds the GIL."""
        if self._is_forked:
            return
        with self._hold_lock():
            try:
                if not self._closed:
                    self._transfer_messages()
            except (OSError, zmq.ZMQError) as error:
                self._warn_once("transport", f"frames are delayed: {error}")

    def wait(self, timeout: float | None = None, *, max_pending_bytes: int = 0) -> bool:
        """Wait until all frames are durable, so that `events` and `labels` are current. Return whether they are.

        `timeout` is in seconds; by default the wait lasts while acknowledgements arrive. Fewer than `max_pending_bytes`
        may remain unacknowledged, which applies backpressure to a source that can wait, such as a file.
        """

        def is_drained() -> bool:
            return not self._backlog or self._backlog.size < max_pending_bytes

        return is_drained() or (not self._is_forked and self._wait_until(is_drained, timeout))

    def prepare_termination(self) -> None:
        """Spool the buffer now, and make `close` leave the run open. The SIGTERM handler calls this."""
        with self._hold_lock():
            if not self._closed:
                self._terminating = True
                self._request_end(finish=False)
                self._backlog.spill_all()

    def close(self, *, finish: bool = True) -> None:
        """Deliver the remaining frames, or keep them in a spool. Without `finish` the run stays open."""
        if self._closed or self._is_forked:
            return
        finish = finish and not self._terminating

        def is_done() -> bool:
            return self._session.closed if finish and not self._terminating else not self._backlog

        try:
            self._request_end(finish)
            if (self.sent or self.accepted) and not self._wait_until(is_done, min(FLUSH_SECONDS, self._timeout)):
                with self._hold_lock():
                    self._backlog.spill_all()  # the process may be killed during the rest of the wait
                if finish:
                    self._wait_until(is_done)
        finally:
            with self._hold_lock():
                if not self._closed:
                    self._close_socket()
                    self._finalize_spool(finish)
            sigterm_handler.unregister(self)

    def __enter__(self) -> Self:
        return self.open()

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def _is_forked(self) -> bool:
        """Whether this is a child process, which must not touch its parent's socket, lock or spool."""
        return os.getpid() != self._pid

    @contextmanager
    def _hold_lock(self) -> Iterator[None]:
        with sigterm_handler.defer_signal(), self._lock:
            yield

    def _enqueue_message(self, pack_message: Callable[[int], bytes], step: int | None) -> None:
        if self._closed:
            self._warn_once("closed", "frames sent after closing are ignored")
            return
        self.open()
        if self._is_forked:
            self._warn_once("forked", "frames sent from a forked process are ignored; it needs its own sender")
            return
        has_space = self._has_space() or self._wait_until(self._has_space)
        with self._hold_lock():
            if has_space:
                self._enqueue_gap()
                if not self._backlog:
                    self._last_progress_time = time.monotonic()
                try:
                    self._backlog.append(pack_message(self.sent))
                except Exception as error:  # an invalid frame must not stop the simulation
                    self._backlog.append(wire.pack_failure(self.sent, f"the frame could not be sent: {error}", step))
            else:
                self.dropped += 1
                self._unreported_drops += 1
                self._warn_once("gap", f"{self._backlog.spill_error}, so frames are dropped. {self._format_hint()}")
            if self._terminating:
                self.prepare_termination()
            self.poll()

    def _has_space(self) -> bool:
        return self._backlog.memory_bytes <= self._buffer_bytes

    def _enqueue_gap(self) -> None:
        if self._unreported_drops:
            reason = f"gap: {self._unreported_drops} frames were dropped because {self._backlog.spill_error}"
            self._backlog.append(wire.pack_failure(self.sent, reason, lost=self._unreported_drops))
            self._unreported_drops = 0

    def _request_end(self, finish: bool) -> None:
        with self._hold_lock():
            self._enqueue_gap()
            self._session.request_end(finish)
            self.poll()

    def _transfer_messages(self) -> None:
        stored = self.stored
        self._session.poll()
        if self.stored > stored:
            self._last_progress_time, self._timed_out = time.monotonic(), False
        while not self._has_space() and self._backlog.spill_segment():
            pass
        if time.monotonic() - self._last_progress_time > STALE_SECONDS and not self._backlog.spill_segment():
            self._last_progress_time = time.monotonic()
        if self.errors:
            self._warn_once("error", f"frame {self.errors[0].seq} was not labelled: {self.errors[0].reason}")
        if self.refusal and self._thread.ident:
            self._warn_once("refusal", f"{self.refusal}; frames go to the spool")

    def _wait_until(self, condition: Callable[[], bool], timeout: float | None = None) -> bool:
        """Poll until `condition` holds. Without `timeout`, each acknowledgement restarts the default timeout."""
        stored, seconds = self.stored, self._timeout if timeout is None else timeout
        deadline = time.monotonic() + seconds
        while True:
            self.poll()
            if condition() or self.refusal or self._closed or (self._timed_out and timeout is None):
                return condition()
            if timeout is None and self.stored > stored:
                stored, deadline = self.stored, time.monotonic() + seconds
            if time.monotonic() >= deadline:
                self._timed_out |= timeout is None
                return False
            self._wait_for_socket(0.005)  # the background thread may consume the wake-up

    def _run_poll_loop(self) -> None:
        while not self._closed:
            self.poll()
            self._wait_for_socket(_POLL_SECONDS)

    def _wait_for_socket(self, timeout: float) -> None:
        """Wait on libzmq's file descriptor, which needs no lock."""
        with selectors.PollSelector() as selector:
            selector.register(self._socket_fd, selectors.EVENT_READ)
            selector.select(timeout)

    def _close_socket(self) -> None:
        self._closed = True
        if self._finalizer:
            self._finalizer.cancel()
        self._session.socket.context.destroy(_LINGER_MILLISECONDS)

    def _finalize_spool(self, finish: bool) -> None:
        if self._backlog:
            lost_count = self._backlog.spill_all()
            self._backlog.close()
            spooled_count = len(self._backlog) - lost_count
            self._warn_once("spool", f"{spooled_count} frames are not stored yet. {self._format_hint()}")
            if lost_count:
                self._warn_once("lost", f"{lost_count} more are lost: {self._backlog.spill_error}")
            return
        self._backlog.remove()
        if self.accepted and not (self._session.closed or self.refusal):
            action = "Finish the run" if finish else "Resume the run, or finish it"
            path = self._backlog.header.run_path  # unlike the name, it also works after the daemon has exited
            command = shlex.join(["phasewatch", "finish", path if os.path.isfile(path) else self.run])  # noqa: PTH113
            self._warn_once("open", f"all frames are stored. {action} with: {command}")

    def _format_hint(self) -> str:
        if self._backlog.directory is None:
            return ""
        command = shlex.join(["phasewatch", "send", str(self._backlog.directory)])
        return f"Deliver the spool with: {command}" + (" --run ANOTHER_NAME" if self.refusal else "")

    def _warn_once(self, topic: str, text: str) -> None:
        if topic not in self._warned_topics:
            self._warned_topics.add(topic)
            with suppress(OSError, ValueError, RuntimeError):  # stderr is closed, or SIGTERM interrupted a write to it
                print(f"phasewatch: run {self.run}: {text}", file=sys.stderr, flush=True)
