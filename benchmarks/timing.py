"""Measurements and interleaved timing."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from unittest import mock


@dataclass(frozen=True)
class Measurement:
    name: str
    value: float
    unit: str


def measure_best_seconds(*jobs: Callable[[], object], rounds: int = 3) -> list[float]:
    """Return each job's shortest time after one warm-up. Jobs are interleaved, so that they run under the same load."""
    durations: list[list[float]] = [[] for _ in jobs]
    for _ in range(rounds + 1):
        for job, job_durations in zip(jobs, durations, strict=True):
            start = time.perf_counter()
            job()
            job_durations.append(time.perf_counter() - start)
    return [min(job_durations[1:]) for job_durations in durations]


@contextmanager
def pin_to_one_core() -> Iterator[None]:
    """Restrict this thread, and the threads and processes that it starts, to one core."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        with mock.patch.dict(os.environ, NUMBA_NUM_THREADS="1"):
            yield
    finally:
        os.sched_setaffinity(0, cores)
