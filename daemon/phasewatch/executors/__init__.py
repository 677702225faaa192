"""Where batches of frames are analyzed: threads, processes or a dask cluster."""

from contextlib import AbstractContextManager, closing

from phasewatch.executors.local import LocalExecutor
from phasewatch.extras import require_extra
from phasewatch.pipeline.scheduler import Executor
from phasewatch_schemas.config import Device


def start_executor(
    dask: str | None = None, device: Device = "cpu", *, is_single_job: bool = False, uses_processes: bool = True
) -> AbstractContextManager[Executor]:
    """Start an executor that is closed on leaving the context.

    Parameters
    ----------
    dask
        "local", a scheduler's address or a scheduler file; None for this process's threads.
    device
        Where structure models run.
    is_single_job
        Whether one thread submits all the work, as in `label`.
    uses_processes
        Whether worker processes may start. They import the main module, which a user's script may not allow.
    """
    if dask is None:
        return closing(LocalExecutor(device, is_single_job, uses_processes))
    require_extra("distributed", "cluster", "labelling with dask")
    from phasewatch.executors.dask_cluster import DaskExecutor

    return closing(DaskExecutor(dask, device))
