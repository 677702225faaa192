"""The backpressure rule and the commit policy."""

import time

from phasewatch.pipeline.scheduler import BATCHES_PER_WORKER, Executor

MIN_CREDIT_BYTES = 32 << 20
FULL_CREDIT_RUN_COUNT = 8  # more runs than this divide the same total
COMMIT_CPU_FRACTION = 0.1  # of one core, for the commits of all runs together
MAX_COMMIT_INTERVAL = 1.0  # seconds
BACKLOG_FACTOR = 3  # lengthens the interval while frames wait for the workers anyway
RETRY_INTERVAL = 1.0  # seconds after a failed commit
_ACTIVE_SECONDS = 4.0


class SharedLoad:
    """The runs that share `executor`, and how much each may have in flight. Any thread may use it."""

    def __init__(self, executor: Executor) -> None:
        self.executor = executor
        self.policies: set[CommitPolicy] = set()  # one for each open run

    @property
    def max_credit(self) -> int:
        """Bytes for full workers plus as much again awaiting a commit."""
        return max(MIN_CREDIT_BYTES, 2 * BATCHES_PER_WORKER * self.executor.worker_count * self.executor.batch_bytes)

    @property
    def credit(self) -> int:
        """The bytes that one run may hold before they are durable. It shrinks with many runs, to bound memory."""
        return self.max_credit * FULL_CREDIT_RUN_COUNT // min(max(FULL_CREDIT_RUN_COUNT, len(self.policies)), 128)

    def has_capacity(self, pending_count: int, pending_bytes: int) -> bool:
        """Return whether a run with these submissions pending may read another. Each worker may always have one."""
        return pending_count <= self.executor.worker_count or pending_bytes < self.credit

    def count_active_runs(self) -> int:
        threshold = time.monotonic() - _ACTIVE_SECONDS
        return sum(policy.commit_time > threshold for policy in self.policies.copy())


class CommitPolicy:
    """Decides when one run commits: at most every `min_interval` seconds, unless its source would otherwise wait."""

    def __init__(self, load: SharedLoad, min_interval: float) -> None:
        self._load, self._min_interval = load, min_interval
        self.commit_time = self._due_time = self._backlog_due_time = 0.0
        self._is_retrying = False

    def get_delay(self, uncommitted_bytes: int, has_backlog: bool) -> float:
        """Return the seconds until a commit is due; 0 if it is due now."""
        if uncommitted_bytes >= self._load.credit // 2 and not self._is_retrying:
            return 0.0
        return max((self._backlog_due_time if has_backlog else self._due_time) - time.monotonic(), 0.0)

    def record_success(self, cpu_seconds: float) -> None:
        self.commit_time, self._is_retrying = time.monotonic(), False
        interval = min(cpu_seconds * self._load.count_active_runs() / COMMIT_CPU_FRACTION, MAX_COMMIT_INTERVAL)
        self._due_time = self.commit_time + max(interval, self._min_interval)
        self._backlog_due_time = self.commit_time + max(BACKLOG_FACTOR * interval, self._min_interval)

    def record_failure(self) -> None:
        self._due_time = self._backlog_due_time = time.monotonic() + RETRY_INTERVAL
        self._is_retrying = True
