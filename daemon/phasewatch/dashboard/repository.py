"""Access to the served runs, and a cache of values computed from them."""

import os
import threading
import time
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from phasewatch.dashboard import timeline
from phasewatch.store import Run, get_run_path, is_run, open_run
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.status import RunStatus

type StatusProvider = Callable[[], Sequence[RunStatus]]

SPARKLINE_BINS = 200
MAX_SUMMARIES = 100  # older runs are listed by name only


class _CacheEntry(NamedTuple):
    version: Hashable
    value: Any
    expiry_time: float


class VersionedCache:
    """An LRU cache of at most `capacity` entries, shared by all clients.

    An outdated value is reused for `stale_factor` times its CPU time, which bounds the load that one key causes.
    """

    def __init__(self, capacity: int, stale_factor: float) -> None:
        self._capacity, self._stale_factor = capacity, stale_factor
        self._entries: dict[Hashable, _CacheEntry] = {}
        self._lock = threading.RLock()

    def get[T](self, key: Hashable, version: Hashable, compute: Callable[[], T]) -> T:
        with self._lock:
            entry = self._entries.pop(key, None)
            if entry is None or (entry.version != version and time.monotonic() > entry.expiry_time):
                start_time = time.thread_time()
                value = compute()
                lifetime = self._stale_factor * (time.thread_time() - start_time)
                entry = _CacheEntry(version, value, time.monotonic() + lifetime)
            self._entries[key] = entry
            if len(self._entries) > self._capacity:
                del self._entries[next(iter(self._entries))]
            return entry.value


class RunRepository:
    """The run file or directory of runs at `path`. No run is kept open, since that would retain its data files."""

    def __init__(self, path: Path, list_statuses: StatusProvider) -> None:
        self._path, self._list_statuses = path, list_statuses
        self._single_run = {os.fsencode(path.stem).decode(errors="replace"): path} if path.is_file() else {}
        self._summaries = VersionedCache(2 * MAX_SUMMARIES, stale_factor=200)

    def get_path(self, name: str) -> Path:
        path = self._single_run.get(name) if self._single_run else get_run_path(self._path, name)
        if path is None or not path.is_file():
            raise FileNotFoundError(f"there is no run named {name}")
        return path

    def open_run(self, name: str) -> Run:
        return open_run(self.get_path(name))

    def get_version(self, name: str) -> tuple[int, ...]:
        """Return a value that changes with every commit to the run `name`."""
        stat = self.get_path(name).stat()
        return stat.st_mtime_ns, stat.st_ino, stat.st_size

    def get_statuses(self) -> dict[str, dict[str, Any]]:
        """Return the daemon's status of each run, by name."""
        return {
            run.name: {"state": run.state, "rate": round(run.rate, 3), "lag": round(run.lag, 2), "problem": run.problem}
            for run in self._list_statuses()
        }

    def list_summaries(self) -> list[dict[str, Any]]:
        """Return a summary of each run, most recently modified first."""
        versions = {}
        for name in self._single_run or [path.stem for path in self._path.glob("*.h5")]:
            with suppress(InputError, OSError):  # an invalid run name, or a file deleted since the listing
                versions[name] = self.get_version(name)
        statuses = self.get_statuses()
        summaries: dict[str, Any] = {name: {} for name in statuses if name not in versions}
        for rank, name in enumerate(sorted(versions, key=versions.__getitem__, reverse=True)):
            summaries[name] = self._get_summary(name, versions[name]) if rank < MAX_SUMMARIES else {}
        return [{"name": name} | each | statuses.get(name, {}) for name, each in summaries.items() if each is not None]

    def _get_summary(self, name: str, version: Hashable) -> dict[str, Any] | None:
        def compute_summary() -> dict[str, Any] | None:
            try:
                if not is_run(self.get_path(name)):
                    return None
                with self.open_run(name) as run:
                    series = timeline.compute_series(run, max_bins=SPARKLINE_BINS, with_curves=False)
                    return timeline.summarize_run(run, max_events=1) | {"series": series}
            except (InputError, OSError) as error:
                return {"state": "failed", "problem": str(error)}

        return self._summaries.get(name, version, compute_summary)
