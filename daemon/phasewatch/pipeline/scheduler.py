"""Sends submissions to an executor in batches and returns the outcomes in order."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from typing import Protocol

from phasewatch.pipeline.analysis import Analyzer, Batch, Outcome
from phasewatch.pipeline.source import Submission

BATCHES_PER_WORKER = 3  # enough to keep the workers busy during a commit

type BatchFuture = Future[list[list[Outcome]]]


class Executor(Protocol):
    """Runs `Analyzer.analyze_batch`. Any thread may use it.

    Attributes
    ----------
    worker_count
        How many batches run concurrently.
    batch_bytes
        The batch size that amortizes the cost of dispatching one.
    parses_text
        Whether trajectories should be parsed by the workers, because one reader cannot keep up with them.
    is_lost
        Whether the workers are permanently unreachable.
    """

    worker_count: int
    batch_bytes: int
    parses_text: bool
    is_lost: bool

    def submit(self, analyzer: Analyzer, batch: Batch) -> BatchFuture: ...

    def close(self) -> None: ...


class OrderedBatchScheduler:
    """For one thread. `notify` is called from a worker thread whenever a batch completes."""

    def __init__(self, executor: Executor, analyzer: Analyzer, notify: Callable[[], object]) -> None:
        self._executor, self._analyzer, self._notify = executor, analyzer, notify
        self._waiting: deque[Submission] = deque()
        self._waiting_bytes = 0
        self._running: deque[tuple[list[Submission], BatchFuture]] = deque()

    @property
    def is_idle(self) -> bool:
        return not (self._waiting or self._running)

    def add(self, submission: Submission) -> None:
        self._waiting.append(submission)
        self._waiting_bytes += submission.size

    def collect(self) -> Iterator[tuple[Submission, list[Outcome]]]:
        """Dispatch waiting submissions, then yield the completed ones that are next in order."""
        completed = []
        while self._running and self._running[0][1].done():
            completed.append(self._running.popleft())
        self._dispatch()
        for submissions, future in completed:
            yield from zip(submissions, future.result(), strict=True)

    def wait(self, timeout: float) -> bool:
        """Wait up to `timeout` seconds for the oldest batch. Return False at once if none is running."""
        return bool(self._running and wait([self._running[0][1]], timeout))

    def _dispatch(self) -> None:
        worker_count, batch_bytes = self._executor.worker_count, self._executor.batch_bytes
        while self._waiting and len(self._running) < BATCHES_PER_WORKER * worker_count:
            if len(self._running) >= worker_count and self._waiting_bytes < batch_bytes:
                return  # all workers are busy, so a partial batch would start no sooner
            submissions, size = [], 0
            while self._waiting and size < batch_bytes:
                submissions.append(self._waiting.popleft())
                size += submissions[-1].size
            self._waiting_bytes -= size
            future = self._executor.submit(self._analyzer, [submission.items for submission in submissions])
            future.add_done_callback(lambda _: self._notify())
            self._running.append((submissions, future))
