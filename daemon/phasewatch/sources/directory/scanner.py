"""Detects created, modified and removed files below a directory, within a bounded fraction of one core.

Two scans repeat, each for a few milliseconds at a time. The fast one lists the directories whose modification time
changed, which finds new files. The full one stats every file, which finds files rewritten in place.
"""

# ruff: noqa: PTH116, PTH118  # pathlib would take several times as long as the system calls

import logging
import os
import stat
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

_FAST_SCAN_FRACTION, _FULL_SCAN_FRACTION = 0.05, 0.01  # of elapsed time
_MTIME_RESOLUTION = 2.5  # seconds; FAT and some network file systems resolve only two
_TEMPORARY_SUFFIXES = (".tmp", ".part", ".partial", ".filepart", ".crdownload", "~")
# Recycle bins, a NAS's thumbnails, and the logos and color tables that Leica exports beside images.
_IGNORED_NAMES = {"$RECYCLE.BIN", "System Volume Information", "@eaDir", "#recycle", "__MACOSX", "MetaData"}

log = logging.getLogger(__name__)


class FileStat(NamedTuple):
    size: int
    mtime_ns: int
    ctime_ns: int  # changes even if a program restores the modification time


@dataclass
class _Directory:
    inode: int | None = None
    mtime_ns: int = -1
    relist_until: float = 0.0  # until then, a further change might leave `mtime_ns` the same
    names: set[str] = field(default_factory=set)
    skipped_names: set[str] = field(default_factory=set)


class _ThrottledLoop:
    """Repeats the steps of a generator within `fraction` of the elapsed time."""

    def __init__(self, create_steps: Callable[[], Iterator[None]], fraction: float) -> None:
        self._create_steps, self._fraction = create_steps, fraction
        self._steps = create_steps()
        self._budget, self._last_time = 0.0, time.monotonic()

    def advance(self) -> None:
        start = time.monotonic()
        self._budget = min(self._budget + (start - self._last_time) * self._fraction, 2 * self._fraction)
        if self._budget > 0:
            if not any(time.monotonic() - start > self._budget for _ in self._steps):
                self._steps = self._create_steps()
            self._budget -= time.monotonic() - start
        self._last_time = start


class Scanner:
    """`stats` holds the files below `root`, and `problems` the directories that cannot be listed."""

    def __init__(self, root: str) -> None:
        self.stats: dict[str, FileStat] = {}
        self.problems: dict[str, str] = {}
        self.heartbeat = time.monotonic()
        self._root = root
        self._directories: dict[str, _Directory] = {}
        self._changed: set[str] = set()
        self._removed: set[str] = set()
        self._loops = [
            _ThrottledLoop(self._scan_directories, _FAST_SCAN_FRACTION),
            _ThrottledLoop(self._scan_files, _FULL_SCAN_FRACTION),
        ]

    def scan(self, event_paths: Iterable[str] = ()) -> tuple[set[str], set[str]]:
        """Refresh `event_paths` and advance both scans; the first call lists everything.

        Returns the files that changed since the last call, and those of them that were absent at some point.
        """
        if not self._directories:
            self._list_directory(self._root)
        for path in event_paths:
            parent, _, name = path.rpartition(os.sep)
            if parent in self._directories and not _is_ignored(name):
                self.refresh_path(path)
        for loop in self._loops:
            loop.advance()
        changes = self._changed, self._removed
        self._changed, self._removed = set(), set()
        return changes

    def refresh_path(self, path: str) -> bool:
        """Update the entry for `path`, and return whether it changed."""
        try:
            status = os.stat(path)
        except FileNotFoundError, NotADirectoryError:
            return self._remove_path(path)
        except OSError:
            return False  # a transient network error does not mean that the file is gone
        is_zarr = stat.S_ISDIR(status.st_mode) and path.lower().endswith(".zarr")  # one image, so it counts as a file
        if is_zarr or stat.S_ISREG(status.st_mode):
            file_stat = (
                _stat_tree(path) if is_zarr else FileStat(status.st_size, status.st_mtime_ns, status.st_ctime_ns)
            )
            if self.stats.get(path) == file_stat:
                return False
            self.stats[path] = file_stat
            self._changed.add(path)
        elif stat.S_ISDIR(status.st_mode) and path not in self._directories and not os.path.islink(path):  # noqa: PTH114
            self._list_directory(path)
        else:
            return False
        parent, _, name = path.rpartition(os.sep)
        if parent in self._directories:
            self._directories[parent].names.add(name)
        return True

    def _scan_directories(self) -> Iterator[None]:
        for path, directory in list(self._directories.items()):
            try:
                status = os.stat(path)
                has_changed = (status.st_ino, status.st_mtime_ns) != (directory.inode, directory.mtime_ns)
            except OSError:
                has_changed = True
            if path in self._directories and (has_changed or directory.relist_until):
                self._list_directory(path)
            yield

    def _scan_files(self) -> Iterator[None]:
        for path in list(self._directories):
            if path in self._directories:
                self._list_directory(path)
            yield
        for path in list(self.stats):
            self.refresh_path(path)
            yield

    def _list_directory(self, path: str) -> None:
        directory, now = self._directories.setdefault(path, _Directory()), time.monotonic()
        try:
            status, names = os.stat(path), set(os.listdir(path))  # noqa: PTH208
        except OSError as error:
            if path != self._root and isinstance(error, FileNotFoundError | NotADirectoryError):
                self._remove_path(path)
            else:
                self.problems[path] = f"{path} cannot be listed: {error.strerror}"
                directory.mtime_ns = -1
            return
        self.problems.pop(path, None)
        if status.st_ino != directory.inode:  # another directory took this path, so equal names are other files
            for name in list(directory.names):
                self._remove_path(os.path.join(path, name))
            directory.inode = status.st_ino
        if status.st_mtime_ns != directory.mtime_ns:
            directory.mtime_ns, directory.relist_until = status.st_mtime_ns, now + _MTIME_RESOLUTION
        elif now > directory.relist_until:
            directory.relist_until = 0.0
        for name in names ^ directory.names:
            if not _is_ignored(name):
                self.refresh_path(os.path.join(path, name))
                self.heartbeat = time.monotonic()
        for name in sorted(names - directory.names - directory.skipped_names):
            reason = "a hidden, temporary or system name" if _is_ignored(name) else "no readable file or directory"
            log.info("skipping %s: %s", os.path.join(path, name), reason)
        directory.skipped_names = names - directory.names

    def _remove_path(self, path: str) -> bool:
        parent, _, name = path.rpartition(os.sep)
        if parent in self._directories:
            self._directories[parent].names.discard(name)
        self.problems.pop(path, None)
        for child in self._directories.pop(path, _Directory()).names:
            self._remove_path(os.path.join(path, child))
        if self.stats.pop(path, None) is None:
            return False
        self._changed.add(path)
        self._removed.add(path)
        return True


def _stat_tree(directory: str) -> FileStat:
    """Return the total size and the latest times of the files below `directory`."""
    size = mtime_ns = ctime_ns = 0
    for parent, _, names in os.walk(directory):
        for name in names:
            with suppress(OSError):  # writers rename temporary files
                status = os.stat(os.path.join(parent, name))
                size += status.st_size
                mtime_ns, ctime_ns = max(mtime_ns, status.st_mtime_ns), max(ctime_ns, status.st_ctime_ns)
    return FileStat(size, mtime_ns, ctime_ns)


def _is_ignored(name: str) -> bool:
    return name.startswith((".", "~")) or name.lower().endswith(_TEMPORARY_SUFFIXES) or name in _IGNORED_NAMES
