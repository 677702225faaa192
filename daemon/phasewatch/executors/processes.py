"""Analyzes small frames, whose cost is dominated by code that holds the GIL.

Threads that share such work are slower than one, so one thread runs at a time. Worker processes take seconds to start
and much memory, so they start only under sustained load.
"""

import multiprocessing
import os
import signal
import threading
import time
from concurrent.futures import BrokenExecutor, CancelledError, Future, ProcessPoolExecutor
from contextlib import suppress
from dataclasses import replace

from phasewatch.pipeline.analysis import Analyzer, Batch, Outcome, load_analyzer
from phasewatch_schemas.frame import Frame
from phasewatch_schemas.labels import Result

SMALL_FRAME_PARTICLES = 1500
MAX_PROCESS_COUNT = 8  # more would wait for the main process; 0 disables worker processes


def has_only_small_frames(batch: Batch) -> bool:
    return all(
        isinstance(items, list) and all(isinstance(item, Frame) and len(item) < SMALL_FRAME_PARTICLES for item in items)
        for items in batch
    )


def create_process_pool(process_count: int) -> ProcessPoolExecutor:
    """Return a pool whose processes ignore termination signals and exit with this process."""
    # "spawn", because a forked child would inherit locks that other threads hold.
    return ProcessPoolExecutor(process_count, multiprocessing.get_context("spawn"), _initialize_process)


class SmallFrameExecutor:
    """Starts `process_count` processes after `load_seconds` of nearly continuous work. Any thread may use it."""

    def __init__(self, process_count: int, load_seconds: float) -> None:
        self._process_count, self._load_limit = process_count, load_seconds
        self._load_seconds = self._end_time = 0.0
        self._pool: ProcessPoolExecutor | None = None
        self._warm_up: list[Future] = []
        self._lock = threading.Lock()

    @property
    def has_processes(self) -> bool:
        return self._pool is not None and all(future.done() for future in self._warm_up)

    def analyze_batch(self, analyzer: Analyzer, batch: Batch) -> list[list[Outcome]]:
        """Return the outcomes of `batch`, for which `has_only_small_frames` must hold."""
        frames = [item for items in batch for item in items]
        if (pool := self._pool) and self.has_processes:
            try:
                results = iter(pool.submit(_analyze_frames, analyzer.model_bytes, analyzer.analyses, frames).result())
                return [[_restore_frame(next(results), frame) for frame in items] for items in batch]
            except BrokenExecutor, CancelledError, RuntimeError:  # a process was killed, or the pool is closed
                self._pool = None
        with self._lock:
            start = time.monotonic()
            outcomes = analyzer.analyze_batch(batch)
            idle_seconds, self._end_time = start - self._end_time, time.monotonic()
            busy_seconds = min(self._end_time - start, 0.1)  # capped, so that compiling kernels does not count
            self._load_seconds = max(self._load_seconds - idle_seconds / 2, 0.0) + busy_seconds
            if self._load_seconds > self._load_limit and self._process_count and not self._pool:
                self._load_seconds = 0.0
                with suppress(OSError):  # without processes, this thread continues
                    pool, arguments = (
                        create_process_pool(self._process_count),
                        (analyzer.model_bytes, analyzer.analyses),
                    )
                    self._warm_up = [
                        pool.submit(_analyze_frames, *arguments, frames[:1]) for _ in range(self._process_count)
                    ]
                    self._pool = pool
        return outcomes

    def close(self) -> None:
        with self._lock:
            self._process_count = 0
            if self._pool:
                self._pool.kill_workers()


def _analyze_frames(model_bytes: bytes, analyses: tuple[str, ...], frames: list) -> list[Result]:
    """Return the results without the frames, which the caller still has."""
    os.environ["NUMBA_NUM_THREADS"] = "1"
    analyzer = load_analyzer(model_bytes, analyses, "cpu")
    results = zip(map(analyzer.analyze, frames), frames, strict=True)
    return [replace(result, frame=None) if result.frame is frame else result for result, frame in results]  # type: ignore[arg-type]


def _restore_frame(result: Result, frame: object) -> Result:
    assert isinstance(frame, Frame)
    return result if result.frame else replace(result, frame=frame)


def _initialize_process() -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):  # the parent may need results while it stops
        signal.signal(number, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)
