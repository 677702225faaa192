"""Moves the frames of one source through the scheduler into a recorder."""

import math
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from phasewatch.pipeline.analysis import Outcome, estimate_size
from phasewatch.pipeline.policy import CommitPolicy, SharedLoad
from phasewatch.pipeline.recorder import Recorder
from phasewatch.pipeline.scheduler import OrderedBatchScheduler
from phasewatch.pipeline.source import FrameSource, Submission
from phasewatch.readers import FrameError
from phasewatch.store import make_failed_result
from phasewatch_schemas.labels import Result

_MAX_READ_SECONDS = 0.1  # before results are collected again


class ResultsLostError(OSError):
    """Analyzing or appending a batch failed. Unlike after a failed commit, the pipeline cannot continue."""


class Pipeline:
    """One run's path from its source to its file. One thread drives it by calling `advance`.

    Parameters
    ----------
    recorder
        The open run. `close` closes it.
    load
        The executor, and the limits shared with other runs.
    commit_interval
        The minimum number of seconds between commits.
    notify
        Called from a worker thread when `advance` has new work.

    Attributes
    ----------
    commit_count
        The number of successful commits.
    latest_result
        The last recorded result that has analysed particles.
    progress_time
        `time.monotonic()` when a result was last recorded, or when none was outstanding.
    """

    def __init__(
        self, recorder: Recorder, load: SharedLoad, commit_interval: float, notify: Callable[[], object] = bool
    ) -> None:
        self.recorder, self.source = recorder, FrameSource()
        self.commit_count, self.progress_time = 0, time.monotonic()
        self.latest_result: Result | None = None
        self._load, self._policy = load, CommitPolicy(load, commit_interval)
        self._scheduler = OrderedBatchScheduler(load.executor, recorder.analyzer, notify)
        self._completed: deque[tuple[Submission, list[Outcome]]] = deque()  # analyzed and not recorded
        self._arrival_times: deque[float] = deque()  # of the submissions that are read and not durable
        self._pending_bytes = self._recorded_bytes = self._recorded_count = 0
        self._has_changes = self._source_has_more = False
        self._rate_samples: deque[tuple[float, int]] = deque(maxlen=50)  # time and stored frame count
        load.policies.add(self._policy)

    @property
    def pending_count(self) -> int:
        """The number of submissions that are not durable."""
        return len(self._arrival_times) + len(self.source.queue)

    @property
    def lag(self) -> float:
        """The age in seconds of the oldest submission that is not durable. Any thread may read it."""
        with suppress(IndexError):
            return time.monotonic() - self._arrival_times[0]
        return 0.0

    @property
    def rate(self) -> float:
        """The frames stored per second over the recent commits. Any thread may read it."""
        stored_count = self.recorder.writer.committed_count
        start_time, start_count = next(iter(self._rate_samples.copy()), (0.0, stored_count))
        return (stored_count - start_count) / max(time.monotonic() - start_time, 0.1)

    @property
    def timeout(self) -> float:
        """Seconds until `advance` has work, unless a batch completes or the source receives frames."""
        if (self._source_has_more and self._has_capacity()) or (self._completed and not self._recorded_count):
            return 0.0
        return min(self._get_commit_delay(), self.source.poll_interval)

    def set_source(self, source: FrameSource) -> None:
        """Replace the source, none of whose submissions may be pending."""
        self.source.close()
        self.source = source
        source.start(self.recorder)

    def advance(self) -> bool:
        """Read, dispatch, record and commit what is ready, and return whether any submission is still unrecorded.

        Raises OSError if the commit fails; a later call retries it.
        """
        self._read_source()
        try:
            self._record_results()
        except OSError as error:
            raise ResultsLostError(str(error)) from error
        if self._scheduler.is_idle:
            self.progress_time = time.monotonic()
        if not self._get_commit_delay():
            self.commit()
        return self._source_has_more or bool(self._completed) or not self._scheduler.is_idle

    def wait(self) -> None:
        """Block until `advance` has work, for at most `timeout`."""
        if (timeout := self.timeout) and not self.wait_for_batch(timeout):
            time.sleep(timeout)

    def wait_for_batch(self, timeout: float) -> bool:
        """Wait up to `timeout` seconds for the oldest batch. Return False at once if none is running."""
        return self._scheduler.wait(timeout)

    def request_commit(self) -> None:
        """Commit a change of the checkpoint at the next opportunity."""
        self._has_changes = True

    def commit(self) -> None:
        """Make the recorded results durable now. After an OSError nothing is lost."""
        start, self._has_changes = time.thread_time(), True
        try:
            self.recorder.commit()
        except OSError:
            self._policy.record_failure()
            raise
        self._policy.record_success(time.thread_time() - start)
        for _ in range(self._recorded_count):
            self._arrival_times.popleft()
        self._pending_bytes -= self._recorded_bytes
        self._recorded_count = self._recorded_bytes = 0
        self._has_changes, self.commit_count = False, self.commit_count + 1
        self._rate_samples.append((time.monotonic(), self.recorder.writer.committed_count))
        self.source.on_committed()

    def close(self) -> None:
        """Release the source and the run. What is not durable is dropped."""
        self._load.policies.discard(self._policy)
        self.source.close()
        self.recorder.close()

    def _record_results(self) -> None:
        """Record the completed submissions. One that rewinds reads the run file, so it waits for a commit."""
        self._completed += self._scheduler.collect()
        while self._completed and not (self._completed[0][0].placement.rewinds and self._recorded_count):
            (submission, outcomes), size = self._completed.popleft(), 0
            for outcome in filter(None, map(self.source.prepare_outcome, outcomes)):
                if isinstance(outcome, FrameError):
                    outcome = make_failed_result(str(outcome), outcome.source, outcome.step)
                result = self.recorder.append(outcome, submission.placement)
                if result.summary and result.summary.analysed:
                    self.latest_result = result
                self.source.on_recorded(submission, result)
                size += estimate_size(result.frame) + len(result.overlay) + len(result.display_tiff)
            if submission.restamp:
                self.recorder.restamp(*submission.restamp)
            self._recorded_count += 1
            self._recorded_bytes += max(size, submission.size)  # the size of a file's chunk was only a guess
            self._pending_bytes += max(size - submission.size, 0)
            self._has_changes, self.progress_time = True, time.monotonic()

    def _get_commit_delay(self) -> float:
        has_backlog = not self._scheduler.is_idle
        uncommitted_bytes = self._load.credit if self._completed else self._recorded_bytes  # a rewind is waiting
        return self._policy.get_delay(uncommitted_bytes, has_backlog) if self._has_changes else math.inf

    def _has_capacity(self) -> bool:
        return self._load.has_capacity(len(self._arrival_times), self._pending_bytes)

    def _read_source(self) -> None:
        """Read up to one batch."""
        byte_limit = self._pending_bytes + self._load.executor.batch_bytes
        credit = self._load.credit
        deadline, self._source_has_more = time.monotonic() + _MAX_READ_SECONDS, True
        while self._pending_bytes < byte_limit and time.monotonic() < deadline:
            if self._pending_bytes >= credit and not self._has_capacity():
                return
            if (submission := self.source.read()) is None:
                self._source_has_more = False
                return
            if not self._arrival_times:
                self._rate_samples.append((submission.arrival_time, self.recorder.writer.committed_count))
            self._scheduler.add(submission)
            self._arrival_times.append(submission.arrival_time)
            self._pending_bytes += submission.size
