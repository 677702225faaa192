"""One thread pool for all kernels.

Kernels release the GIL and are distributed from Python. numba's `parallel` is not used, because its default threading
layer aborts when two threads enter it at once.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

_CORE_COUNT = os.process_cpu_count() or 1
_pool = ThreadPoolExecutor(_CORE_COUNT, thread_name_prefix="kernel")


def get_thread_count() -> int:
    """Return NUMBA_NUM_THREADS if it is set, or else the number of cores that this process may use."""
    return int(os.environ.get("NUMBA_NUM_THREADS", _CORE_COUNT))


def parallel_for[Job, Result](
    function: Callable[[Job], Result], jobs: Iterable[Job], prerequisites: Sequence[Sequence[int]] = ()
) -> list[Result]:
    """Return `function(job)` for each of `jobs`. The calling thread runs jobs too, so a busy pool cannot block it.

    `prerequisites`, if given, lists for each job the indices of earlier jobs that must finish before it starts.
    """
    jobs = list(jobs)
    if len(jobs) < 2 or (thread_count := min(get_thread_count(), len(jobs))) == 1:
        return [function(job) for job in jobs]
    queue = deque(enumerate(jobs))
    results: list[Any] = [None] * len(queue)
    finished, aborted = [threading.Event() for _ in queue], threading.Event()

    def run_jobs() -> None:
        try:
            while (item := _pop_first(queue)) is not None:
                index, job = item
                for earlier in prerequisites[index] if prerequisites else ():
                    finished[earlier].wait()
                if aborted.is_set():
                    return
                results[index] = function(job)
                finished[index].set()
        except BaseException:
            for event in (aborted, *finished):
                event.set()
            raise

    futures = [_pool.submit(run_jobs) for _ in range(thread_count - 1)]
    try:
        run_jobs()
    finally:
        for future in futures:
            if not future.cancel():
                future.result()
    return results


def _pop_first[Item](queue: deque[Item]) -> Item | None:
    try:
        return queue.popleft()
    except IndexError:
        return None
