"""One sender's frames as a source: the daemon's side of the wire protocol."""

import time
from collections import deque
from typing import Any, Protocol

from msgspec import Struct

from phasewatch.pipeline.analysis import Item
from phasewatch.pipeline.policy import SharedLoad
from phasewatch.pipeline.recorder import Placement, Recorder
from phasewatch.pipeline.source import FrameSource, Submission
from phasewatch.readers import FrameError
from phasewatch.sources.system_check import find_system_mismatch
from phasewatch.store import open_run
from phasewatch_schemas import wire
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import Frame
from phasewatch_schemas.labels import Event, Result

MAX_BUFFER_BYTES = 512 << 20  # of frames that wait for the run's model
MAX_ERROR_COUNT = 10_000  # more than a sender can have unacknowledged, so none is lost with a connection
MAX_UNREADABLE_COUNT = 100


class Connection(Protocol):
    last_seen: float

    def send(self, message: Struct | bytes) -> None: ...

    def log_warning(self, text: str) -> None: ...

    def is_connected(self) -> bool: ...


class SocketSource(FrameSource):
    """Accepts frames strictly in `seq` order, so that each is stored exactly once.

    Attributes
    ----------
    classes
        The class names to report to the sender; provisional until the run has its model.
    """

    def __init__(self, peer: Connection, opening: wire.Open, load: SharedLoad) -> None:
        super().__init__()
        self.peer, self.sender = peer, opening.sender
        self.classes: tuple[str, ...] = ()
        self._opening, self._load = opening, load
        self._recorder: Recorder | None = None
        self._next_seq = self._stored_count = 0
        self._bookmark = ""  # of the last durable frame
        self._events: list[Event] = []
        self._errors: deque[wire.FrameError] = deque(maxlen=MAX_ERROR_COUNT)
        self._new_errors: list[wire.FrameError] = []
        self._unreadable: deque[str] = deque(maxlen=MAX_UNREADABLE_COUNT)
        self._unsent_labels: tuple[int, Result] | None = None
        self._has_sent_opened = self._needs_system_check = False

    def start(self, recorder: Recorder) -> None:
        self._recorder, checkpoint = recorder, recorder.checkpoint
        self._stored_count = checkpoint.frame_counts.get(self.sender, 0)
        self._next_seq = max(self._next_seq, self._stored_count)
        self._bookmark, self._events = checkpoint.bookmark, self._list_events(recorder)
        self._needs_system_check = checkpoint.resuming_sender == self.sender
        if checkpoint.sender == self.sender and self._opening.stored < self._stored_count and checkpoint.failed_count:
            self._load_unacknowledged_errors(recorder)
        if not (self._needs_system_check or checkpoint.timeline_length):
            checkpoint.sender_start_time = self._opening.started or time.time()
        self.classes = recorder.model.classes
        if self._has_sent_opened:  # with provisional classes, which must be replaced before any labels arrive
            self.send_opened(self.peer, self._opening)

    def send_opened(self, peer: Connection, opening: wire.Open) -> None:
        """Answer `opening`, and continue on the connection `peer`."""
        self.peer, self._opening = peer, opening
        self._unreadable.clear()
        if (lost_count := opening.stored - self._next_seq) > 0:  # they went to another file, or this one is a backup
            self._next_seq = opening.stored - 1
            self._accept(FrameError(f"gap: {lost_count} frames were delivered elsewhere"), lost_count=lost_count)
        recorder, errors = self._recorder, [error for error in self._errors if error.seq >= opening.stored]
        path, self._has_sent_opened = str(recorder.writer.path) if recorder else "", True
        counts = self._next_seq, self._stored_count, self._get_credit()
        peer.send(wire.Opened(*counts, self.classes, errors, self._events, self._bookmark, path))

    def handle_message(self, message: wire.Request | InputError, payload: memoryview) -> bool:
        """Return whether `message` closes the run. Raises InputError if the sender simulates another system."""
        match message:
            case InputError():
                self._unreadable.append(str(message))
            case wire.Close():
                return self._is_next(message.sent) or message.sent < self._next_seq
            case wire.Failure() if self._is_next(message.seq) and self._has_capacity():
                error = FrameError(message.reason, step=message.step)
                self._accept(error, bookmark=message.bookmark, lost_count=message.lost)
            case wire.FrameHeader() if self._is_next(message.seq) and self._has_capacity():
                item: Item
                try:
                    item = wire.unpack_frame(message, payload)
                except InputError as error:
                    item = FrameError(str(error), step=message.step)
                self._accept(
                    item, len(payload), restarts=message.restarts, rewinds=message.rewinds, bookmark=message.bookmark
                )
        return False

    def on_recorded(self, submission: Submission, result: Result) -> None:
        seq = submission.placement.seq
        assert seq is not None and self._recorder
        if result.error:
            self._new_errors.append(wire.FrameError(seq, result.frame.step, result.error))
        elif self._opening.labels:
            self._unsent_labels = seq, result
        if problem := f"a frame was not labelled: {result.error}" if result.error else result.labels.doubt:
            self.peer.log_warning(f"run {self._recorder.writer.path.stem}: {problem}")

    def on_committed(self) -> None:
        assert self._recorder
        checkpoint, events, known_count = (
            self._recorder.checkpoint,
            self._list_events(self._recorder),
            len(self._events),
        )
        if events[:known_count] != self._events:  # only `opened` can replace events
            self.peer.send(wire.Reopen())
        if self._unsent_labels:
            (seq, result), self._unsent_labels = self._unsent_labels, None
            self.peer.send(wire.pack_labels(seq, result.frame, result.labels.label))
        stored_count = checkpoint.frame_counts.get(self.sender, 0)
        if stored_count > self._stored_count or len(events) > known_count:
            self.peer.send(wire.Stored(stored_count, self._get_credit(), self._new_errors, events[known_count:]))
        self._errors += self._new_errors
        self._stored_count, self._bookmark, self._events, self._new_errors = (
            stored_count,
            checkpoint.bookmark,
            events,
            [],
        )

    def _accept(self, item: Item, size: int = 0, **placement: Any) -> None:
        if recorder := self._recorder:
            if self._needs_system_check and isinstance(item, Frame):
                self._check_system(recorder, item)
            if recorder.checkpoint.sender != self.sender:
                recorder.set_sender(self.sender, item.step)
                recorder.checkpoint.sender_start_time = self._opening.started or time.time()
        size = max(size, wire.MIN_MESSAGE_COST)
        self.enqueue(Submission([item], size, Placement(seq=self._next_seq, **placement)))
        self._next_seq += 1

    def _check_system(self, recorder: Recorder, frame: Frame) -> None:
        with open_run(recorder.writer.path) as run:
            if mismatch := find_system_mismatch(run, frame):
                raise InputError(f"run {run.path.stem!r} is of another system, so it cannot be resumed: {mismatch}")
        self._needs_system_check, recorder.checkpoint.resuming_sender = False, ""

    def _is_next(self, seq: int) -> bool:
        """Return whether `seq` is expected, after failing the frames that undecodable messages stood for."""
        missing_count = seq - self._next_seq
        if 0 < missing_count <= len(self._unreadable):
            for reason in list(self._unreadable)[-missing_count:]:
                self._accept(FrameError(reason))
        self._unreadable.clear()
        if seq > self._next_seq:
            self.peer.send(wire.Reopen())
        return seq == self._next_seq

    def _has_capacity(self) -> bool:
        """Return False only for a sender that exceeds its credit, which then has to resend the frame."""
        return len(self.queue) < 2 or self.queued_bytes < max(self._get_credit(), self._load.max_credit)

    def _get_credit(self) -> int:
        return self._load.credit if self._recorder else 2 * MAX_BUFFER_BYTES

    def _list_events(self, recorder: Recorder) -> list[Event]:
        return [event for event in recorder.writer.events if event.kind in self._opening.event_kinds]

    def _load_unacknowledged_errors(self, recorder: Recorder) -> None:
        """Load the errors of frames that were stored just before a crash, whose acknowledgement was never sent."""
        with open_run(recorder.writer.path) as run:
            first_row = (recorder.checkpoint.trailing_gap or recorder.writer.committed_count) - self._stored_count
            for index in run.find_flagged_frames("error")[-MAX_ERROR_COUNT:].tolist():
                if self._opening.stored <= (seq := int(run.stored[index]) - first_row) < self._stored_count:
                    self._errors.append(wire.FrameError(seq, run.read_step(index), run.read_value(index, "error")))
