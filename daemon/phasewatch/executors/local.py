"""Analyzes batches on this machine."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor

from phasewatch.compute.thread_pool import get_thread_count
from phasewatch.executors.processes import MAX_PROCESS_COUNT, SmallFrameExecutor, has_only_small_frames
from phasewatch.model import load_model
from phasewatch.pipeline.analysis import Analyzer, Batch, Outcome, load_analyzer
from phasewatch.pipeline.scheduler import BatchFuture
from phasewatch_schemas.config import Device


class LocalExecutor:
    """One thread per core. The kernels release the GIL, and spread a large frame over idle cores themselves."""

    batch_bytes = 1 << 20
    is_lost = False

    def __init__(self, device: Device, is_single_job: bool, uses_processes: bool) -> None:
        self.worker_count = get_thread_count()
        self.parses_text = self.worker_count > 2
        self._device = device
        self._cores = threading.Semaphore(self.worker_count)
        self._prefers_caller_thread = is_single_job and self.worker_count <= 2
        uses_processes = uses_processes and self.worker_count > 1 and device == "cpu"
        process_count = min(self.worker_count, MAX_PROCESS_COUNT) if uses_processes else 0
        self._threads = ThreadPoolExecutor(self.worker_count + process_count, "label")  # some wait for a process
        self._small_frames = SmallFrameExecutor(process_count, 10.0 if self._prefers_caller_thread else 2.0)
        if device != "cpu":
            load_model("spheres", device)  # report a missing device at start-up, not at the first frame

    def submit(self, analyzer: Analyzer, batch: Batch) -> BatchFuture:
        if self._device != "cpu":
            analyzer = load_analyzer(analyzer.model_bytes, analyzer.analyses, self._device)
        if self._prefers_caller_thread and not self._small_frames.has_processes and has_only_small_frames(batch):
            future: BatchFuture = Future()  # another thread would contend with reading and writing for the GIL
            future.set_result(self._analyze(analyzer, batch))
            return future
        return self._threads.submit(self._analyze, analyzer, batch)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._small_frames.close()

    def _analyze(self, analyzer: Analyzer, batch: Batch) -> list[list[Outcome]]:
        with self._cores:
            decoded: Batch = [list(items) for items in batch]
            if not has_only_small_frames(decoded):
                return analyzer.analyze_batch(decoded)
        return self._small_frames.analyze_batch(analyzer, decoded)
