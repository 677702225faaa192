"""Expand file names and globs."""

import functools
import glob
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from phasewatch_schemas.errors import InputError

type Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


@functools.cache
def _get_natsort_key() -> Any:
    import natsort  # slow to import, and most commands name one file

    return natsort.natsort_keygen()


def natural_sort_key(path: str | os.PathLike[str]) -> tuple[Any, str]:
    """Return a key that sorts `dump.900` before `dump.1000`."""
    return _get_natsort_key()(os.fspath(path)), os.fspath(path)


def expand_paths(paths: Paths, *, must_exist: bool = True) -> list[Path]:
    """Return the files in the order given, with each glob sorted naturally. An existing name is never a glob.

    Raises InputError for a directory and, if `must_exist`, for a name or glob without a match.
    """
    files = []
    for path in map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths):
        if path.is_dir() and not _is_input(path):
            raise InputError(f"{path}: is a directory; name its files, as in '{path / '*'}'")
        if path.exists():
            files.append(path)
            continue
        matches = map(Path, glob.glob(os.path.expanduser(path), recursive=True))  # noqa: PTH111, PTH207
        if not (matched_files := sorted(filter(_is_input, matches), key=natural_sort_key)) and must_exist:
            raise InputError(f"{path}: no such file")
        files += matched_files
    return files


def _is_input(path: Path) -> bool:
    return path.is_file() or path.suffix.lower() == ".zarr"  # an OME-Zarr image is a directory


def split_named_path(text: str, directory: Path = Path()) -> tuple[str | None, str]:
    """Split `NAME=FILE`. The name is None if all of `text` matches files in `directory`, as T=300/a.dump may."""
    name, equals, file = text.partition("=")
    is_named = equals and os.sep not in name and not expand_paths(directory / text, must_exist=False)
    return (name, file) if is_named else (None, text)
