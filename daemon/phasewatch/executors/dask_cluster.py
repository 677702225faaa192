"""Analyzes batches on a dask.distributed cluster. Tasks are self-contained, so those of a lost worker can be rerun."""

import hashlib
import logging
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import dask.config
from distributed import Client, KilledWorker, LocalCluster

from phasewatch.compute.thread_pool import get_thread_count
from phasewatch.extras import require_extra
from phasewatch.pipeline.analysis import ANALYZER_CACHE_SIZE, Analyzer, Batch, Outcome, load_analyzer
from phasewatch.pipeline.scheduler import BatchFuture
from phasewatch_schemas.config import Device
from phasewatch_schemas.errors import InputError

CONNECT_TIMEOUT = 20  # seconds
MAX_SUBMISSIONS = 10  # of one batch; by default, dask abandons each after four worker deaths

log = logging.getLogger(__name__)


class DaskExecutor:
    """`address` is "local", a scheduler's address or a scheduler file. TLS is set in dask's own configuration."""

    batch_bytes = 4 << 20  # a task costs the scheduler about a millisecond
    parses_text = True
    is_lost = False

    def __init__(self, address: str, device: Device) -> None:
        self._device = device
        with ExitStack() as stack:
            stack.enter_context(dask.config.set({"distributed.admin.large-graph-warning-threshold": "4 GB"}))
            target = stack.enter_context(_start_local_cluster()) if address == "local" else address
            self._client = stack.enter_context(_connect_client(target))
            self._executor = self._client.get_executor(pure=False)
            self._get_remote_model = lru_cache(ANALYZER_CACHE_SIZE)(self._upload_model)
            self._closed = threading.Event()
            self.worker_count = 1
            if not self._update_worker_count():
                log.warning("the dask cluster has no workers yet; frames wait for them")
            threading.Thread(target=self._monitor_cluster, name="cluster monitor", daemon=True).start()
            self._stack = stack.pop_all()

    def submit(self, analyzer: Analyzer, batch: Batch) -> BatchFuture:
        if self._client.status != "running":
            raise ConnectionError("the connection to the dask scheduler was lost")
        future: BatchFuture = Future()
        self._submit_task(analyzer, batch, future, MAX_SUBMISSIONS)
        return future

    def close(self) -> None:
        self._closed.set()
        self._stack.close()

    def _submit_task(self, analyzer: Analyzer, batch: Batch, future: BatchFuture, attempts_left: int) -> None:
        def resolve(task: BatchFuture) -> None:
            try:
                future.set_result(task.result())
            except KilledWorker as error:  # as when a batch system preempts workers
                if attempts_left > 1:  # on another thread, because this one runs the client's event loop
                    threading.Thread(
                        target=self._submit_task, args=(analyzer, batch, future, attempts_left - 1)
                    ).start()
                else:
                    future.set_exception(ConnectionError(f"every dask worker that ran one batch died: {error}"))
            except BaseException as error:
                failure = ConnectionError(f"the dask cluster failed: {error!r}")
                future.set_exception(error if isinstance(error, InputError) else failure)

        try:
            arguments = self._get_remote_model(analyzer.model_bytes), analyzer.analyses, self._device, _Opaque(batch)
            self._executor.submit(_analyze_batch, *arguments).add_done_callback(resolve)
        except Exception as error:
            future.set_exception(ConnectionError(f"the dask cluster failed: {error!r}"))

    def _upload_model(self, model_bytes: bytes) -> Any:
        key = f"phasewatch-model-{hashlib.sha256(model_bytes).hexdigest()}"
        return self._client.submit(bytes, model_bytes, key=key)

    def _update_worker_count(self) -> int:
        thread_count: int = sum(self._client.nthreads().values())
        self.worker_count = max(thread_count, 1)
        return thread_count

    def _monitor_cluster(self) -> None:
        """Poll the cluster, because a batch system adds and removes workers at any time."""
        while not self._closed.wait(2):
            self.is_lost = self._client.status == "closed"
            with suppress(Exception):
                self._update_worker_count()


class _Opaque:
    """Keeps dask from searching a batch for tasks."""

    def __init__(self, batch: Batch) -> None:
        self.batch = batch


def _analyze_batch(model_bytes: bytes, analyses: tuple[str, ...], device: Device, task: _Opaque) -> list[list[Outcome]]:
    return load_analyzer(model_bytes, analyses, device).analyze_batch(task.batch)


@contextmanager
def _start_local_cluster() -> Iterator[LocalCluster]:
    """Start one process per core, with temporary TLS keys, because any client of a scheduler can run code."""
    require_extra("cryptography", "cluster", "--dask local")
    with (
        dask.config.set({f"distributed.{part}.http.routes": () for part in ("scheduler", "worker")}),
        LocalCluster(
            n_workers=get_thread_count(),
            threads_per_worker=1,
            host="127.0.0.1",
            security=True,
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            memory_limit=0,
            silence_logs=logging.ERROR,
            env={"NUMBA_NUM_THREADS": "1"},
        ) as cluster,
    ):
        yield cluster


def _connect_client(target: LocalCluster | str) -> Client:
    is_file = isinstance(target, str) and Path(target).is_file()
    try:
        client = Client(
            None if is_file else target,
            scheduler_file=target if is_file else None,
            timeout=CONNECT_TIMEOUT,
            set_as_default=False,
        )
    except (OSError, ValueError, TypeError, RuntimeError) as error:  # dask raises TypeError for missing TLS settings
        raise InputError(f"cannot connect to a dask scheduler at {target}: {error}") from None
    if not client.scheduler.address.startswith("tls://"):
        log.warning("the dask cluster does not use TLS, so anyone who can reach it can run code as you")
    return client
