"""Run paths, and the life cycle of the data directory beside an open run.

The writer locks one empty marker file in the directory. It is named `lock` while an index may refer to the directory,
and `disposable` before and after. Only a directory's own contents decide whether it is removed: any other file that
names it may belong to a copy of the run.
"""

import atexit
import secrets
import shutil
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from phasewatch.store.data_file import open_data_file, read_commit_number
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.files import fsync_path
from phasewatch_schemas.locks import acquire_lock
from phasewatch_schemas.wire import check_run_name

MAX_STEM_BYTES = 203  # of a run file's name within a directory name; with the suffix it fits in 255
INDEX_DRAFT_NAME = "index.draft"
FINISHED_DRAFT_NAME = "finished.draft"
FINISHING_MARKER_NAME = "finishing"  # created after the finished draft, so if it is alone the draft was installed
GRACE_SECONDS = 30.0  # for readers that opened the index just before the run was finished
EMPTY_DIRECTORY_TIMEOUT_SECONDS = 10.0  # until then, a writer may be about to create its marker


def get_run_path(output_directory: Path, name: str) -> Path:
    """Return the path of the run `name`, directly in `output_directory`. Raises InputError for an invalid name."""
    check_run_name(name)
    return output_directory / f"{name}.h5"


def truncate_name(name: str, max_bytes: int) -> str:
    """Return the longest prefix of `name` that has at most `max_bytes` in the file system's encoding."""
    encoding = sys.getfilesystemencoding()
    return name.encode(encoding, "ignore")[:max_bytes].decode(encoding, "ignore")


def get_original_run_path(directory: Path) -> Path:
    """Return the path that the run had when its data directory was created."""
    return directory.with_name(directory.name.rpartition(".open-")[0] or directory.name)


def create_directory(run_path: Path) -> tuple[Path, BinaryIO]:
    """Return a new disposable data directory and its lock. Its name is unique, so no stale index can refer to it."""
    directory = run_path.with_name(f"{truncate_name(run_path.name, MAX_STEM_BYTES)}.open-{secrets.token_hex(6)}")
    directory.mkdir()
    return directory, lock_marker(directory / "disposable", run_path)


def lock_marker(marker: Path, run_path: Path) -> BinaryIO:
    file = marker.open("ab")
    acquire_lock(file, f"{run_path} is being written by another phasewatch")
    return file


def mark_in_use(directory: Path) -> None:
    (directory / "disposable").rename(directory / "lock")
    fsync_path(directory)
    fsync_path(directory.parent)


def schedule_removal(directory: Path, delay_seconds: float = 0.0) -> None:
    """Remove a data directory that no index refers to, after `delay_seconds` or at exit."""

    def remove() -> None:
        atexit.unregister(remove)
        _remove_directory(directory)

    with suppress(FileNotFoundError):
        (directory / "lock").rename(directory / "disposable")
    if delay_seconds:
        atexit.register(remove)
        timer = threading.Timer(delay_seconds, remove)
        timer.daemon = True
        timer.start()
    else:
        remove()


def remove_orphaned_directories(parent: Path) -> None:
    """Remove the data directories in `parent` that killed writers left and no index refers to."""
    for directory in parent.glob("*.open-*/"):
        with suppress(InputError, OSError):
            if (directory / "disposable").exists():
                with lock_marker(directory / "disposable", directory):
                    _remove_directory(directory)
            elif not (directory / "lock").exists():
                if time.time() - directory.stat().st_mtime > EMPTY_DIRECTORY_TIMEOUT_SECONDS:
                    directory.rmdir()
            elif _is_orphaned(directory):  # tested before locking too, so that a starting writer is not refused
                with lock_marker(directory / "lock", directory):
                    if _is_orphaned(directory):
                        schedule_removal(directory)


def _is_orphaned(directory: Path) -> bool:
    """Return whether the finished file was installed, or the first index never was."""
    if (directory / FINISHING_MARKER_NAME).exists():
        return not (directory / FINISHED_DRAFT_NAME).exists()
    with open_data_file(directory) as file:
        return read_commit_number(file) == 1 and (directory / INDEX_DRAFT_NAME).stat().st_nlink == 1


def _remove_directory(directory: Path) -> None:
    with suppress(OSError):
        for path in [] if directory.is_symlink() else list(directory.iterdir()):
            if path.name != "disposable":  # removed last, so that an interrupted removal is completed later
                path.unlink()
        shutil.rmtree(directory)
