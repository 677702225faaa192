"""The interface between a pipeline and the origin of its frames."""

import itertools
import time
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from phasewatch.pipeline.analysis import Item, Outcome, estimate_size
from phasewatch.pipeline.recorder import Placement, Recorder
from phasewatch_schemas.frame import Frame, Image
from phasewatch_schemas.labels import Result


@dataclass(slots=True)
class Submission:
    """One unit of work.

    Attributes
    ----------
    items
        A list, or a picklable chunk of a file that a worker decodes by iterating over it.
    size
        The approximate memory use in bytes, which backpressure limits.
    placement
        What is recorded with each result.
    restamp
        The arguments of `Recorder.restamp`, for an earlier frame whose file was touched or renamed.
    """

    items: Iterable[Item]
    size: int
    placement: Placement = field(default_factory=Placement)
    restamp: tuple[int, str, str] | None = None
    arrival_time: float = field(default_factory=time.monotonic)

    @classmethod
    def from_item(cls, item: Item, placement: Placement | None = None) -> Submission:
        return cls([item], estimate_size(item), placement or Placement())


class FrameSource:
    """Supplies the frames of one run, by implementing `poll` or by calling `enqueue`. It runs on the run's thread.

    Attributes
    ----------
    poll_interval
        Seconds to wait after `poll` is exhausted before calling it again.
    problem
        Why the source cannot supply all its frames; empty if it can.
    """

    poll_interval = 0.5
    problem = ""

    def __init__(self) -> None:
        self.queue: deque[Submission] = deque()
        self.queued_bytes = 0
        self._iterator: Iterator[Submission] | None = None
        self._is_closed = False

    def poll(self) -> Iterator[Submission]:
        """Yield what is available now, without waiting. Backpressure suspends the iterator."""
        yield from ()

    def get_heartbeat(self) -> float:
        """Return `time.monotonic()` at the last progress within a long `poll`. Any thread may call this."""
        return 0.0

    def start(self, recorder: Recorder) -> None:
        """Called once the run file is open. The resume position is `recorder.checkpoint`."""

    def prepare_outcome(self, outcome: Outcome) -> Outcome | None:
        """Return what to record for a worker's outcome, or None to drop it. Called in order."""
        return outcome

    def on_recorded(self, submission: Submission, result: Result) -> None:
        """Called for each result that was appended to the run. It is not durable yet."""

    def on_committed(self) -> None:
        """Called when all recorded results have become durable."""

    def close(self) -> None:
        """Release resources. Only what is already in `queue` may be read afterwards."""
        self._is_closed = True

    def enqueue(self, submission: Submission) -> None:
        self.queue.append(submission)
        self.queued_bytes += submission.size

    def prefetch(self) -> bool:
        """Move one submission from `poll` to `queue`, and return whether there was one."""
        if self._is_closed:
            return False
        self._iterator = self._iterator or self.poll()
        if submission := next(self._iterator, None):
            self.enqueue(submission)
        else:
            self._iterator = None
        return submission is not None

    def peek_item(self) -> Frame | Image | None:
        """Return the first readable item that is available now, without consuming it."""
        for index in itertools.count():
            if index == len(self.queue) and not self.prefetch():
                break
            self.queue[index].items = items = list(self.queue[index].items)
            if readable := [item for item in items if isinstance(item, Frame | Image)]:
                return readable[0]
        return None

    def read(self) -> Submission | None:
        """Return the next submission, or None if there is none at present."""
        if not (self.queue or self.prefetch()):
            return None
        self.queued_bytes -= self.queue[0].size
        return self.queue.popleft()
