"""Durable, atomic file replacement."""

import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


def fsync_path(path: Path) -> None:
    """Flush the file or directory at `path` to disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def copy_permissions(source: Path, target: Path, added_bits: int = 0) -> None:
    """Give `target` the group of `source`, and its mode plus `added_bits`. Does nothing if `source` is missing."""
    with suppress(OSError):  # some file systems have no permissions, and the user may not be in the group
        expected, actual = source.stat(), target.stat()
        if stat.S_IMODE(actual.st_mode) != (mode := stat.S_IMODE(expected.st_mode) | added_bits):
            target.chmod(mode)
        if actual.st_gid != expected.st_gid:
            os.chown(target, -1, expected.st_gid)


@contextmanager
def report_os_errors_at(path: Path, temporary_path: Path | None = None) -> Iterator[None]:
    """Name `path` in any system error that names no file, as a failed write does, or that names `temporary_path`."""
    try:
        yield
    except OSError as error:
        if error.errno and (error.filename is None or str(error.filename) == str(temporary_path)):
            error.filename = str(path)
        raise


@contextmanager
def write_atomically(path: Path, mode: int | None = None) -> Iterator[Path]:
    """Yield an empty temporary file, which durably replaces `path` if the block succeeds.

    Parameters
    ----------
    path
        The file to create or replace.
    mode
        Permission bits, to which the umask applies. By default those of the file that is replaced, or 0o666.
    """
    temporary_path = path.with_name(f".{secrets.token_hex(6)}.draft{path.suffix}")
    with report_os_errors_at(path, temporary_path):
        temporary_path.touch(0o666 if mode is None else mode, exist_ok=False)
        try:
            if mode is None:
                copy_permissions(path, temporary_path, 0o600)  # before any private data is written
            yield temporary_path
            fsync_path(temporary_path)
            if mode is None:
                copy_permissions(path, temporary_path)
            temporary_path.replace(path)
            fsync_path(path.parent)
        finally:
            temporary_path.unlink(missing_ok=True)
