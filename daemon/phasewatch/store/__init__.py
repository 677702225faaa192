"""Write, recover and read runs. docs/runs.md describes the file format."""

from phasewatch.store import hdf5  # noqa: F401  (first, because it controls how h5py is loaded)
from phasewatch.store.directories import GRACE_SECONDS, get_run_path
from phasewatch.store.journal import RunDeletedError, find_open_runs
from phasewatch.store.overlays import OverlayDirectory, iter_overlay_names
from phasewatch.store.rows import make_failed_result
from phasewatch.store.run import Run, Track, open_run
from phasewatch.store.run_file import is_run
from phasewatch.store.writer import RunWriter

__all__ = [
    "GRACE_SECONDS",
    "OverlayDirectory",
    "Run",
    "RunDeletedError",
    "RunWriter",
    "Track",
    "find_open_runs",
    "get_run_path",
    "is_run",
    "iter_overlay_names",
    "make_failed_result",
    "open_run",
]
