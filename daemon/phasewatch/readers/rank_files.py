"""Per-processor LAMMPS dumps (`dump.%`), in which each MPI rank writes its own atoms to its own file."""

import functools
import itertools
import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from phasewatch.readers import lammps_dump
from phasewatch.readers.base import ALL_FRAMES, Format, SpeciesMap, TextFormat
from phasewatch.readers.cells import is_planar
from phasewatch.readers.errors import FrameError, TruncatedFrameError
from phasewatch.readers.formats import detect_format
from phasewatch.readers.lammps_binary import BinaryDumpFormat
from phasewatch.readers.table import Table
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import Frame

_NUMBER = re.compile(r"([0-9]+)")
_ACTIVE_SECONDS = 60  # a file that has not changed for this long is not being written


def split_numbers(name: str) -> list[str]:
    """Split a name so that the odd items are its integers."""
    return _NUMBER.split(name)


def _substitute_number(path: Path, field: int, value: int) -> Path:
    parts = split_numbers(path.name)
    parts[field] = str(value)
    return path.with_name("".join(parts))


def find_rank_field(path: Path, *, allow_incomplete: bool = True) -> int | None:
    """Return which item of `split_numbers(path.name)` is an MPI rank, or None if the file holds whole frames.

    Unless `allow_incomplete`, raises TruncatedFrameError while the first frame of a possible rank is being written.
    """
    parts = split_numbers(path.name)
    for field in range(1, len(parts), 2):
        pair = [_substitute_number(path, field, rank) for rank in (0, 1)]
        is_unpadded = parts[field] == "0" or not parts[field].startswith("0")
        if is_unpadded and all(map(Path.is_file, pair)):
            versions = [(status.st_size, status.st_mtime_ns) for status in map(Path.stat, pair)]
            if is_split := _are_complementary(pair[0].absolute(), pair[1].absolute(), *versions):
                return field
            is_active = time.time_ns() - min(mtime_ns for _, mtime_ns in versions) < _ACTIVE_SECONDS * 1e9
            if is_split is None and is_active and not allow_incomplete:
                raise TruncatedFrameError("the first frame of another rank is incomplete")
    return None


def list_rank_files(path: Path, field: int) -> tuple[Path, ...]:
    """Return the files of all ranks, in order. Raises InputError if a rank below that of `path` is missing."""
    candidates = (_substitute_number(path, field, rank) for rank in itertools.count())
    paths = tuple(itertools.takewhile(Path.is_file, candidates))
    if path not in paths:
        raise InputError(f"the per-processor dump lacks {_substitute_number(path, field, len(paths)).name}")
    return paths


@functools.lru_cache(maxsize=64)
def _are_complementary(first_path: Path, second_path: Path, *cache_key: object) -> bool | None:
    """Return whether two dumps start with different atoms of the same step and box; None if one is incomplete."""
    frames = []
    for path in first_path, second_path:
        try:
            dump = detect_format(path)
            if not (isinstance(dump, BinaryDumpFormat) or getattr(dump, "parser", None) is lammps_dump):
                return False
            frames += [item for item in dump.read_frames(path, ALL_FRAMES[:1], {}) if isinstance(item, Frame)]
        except InputError:  # reported when the file is read
            return False if path.stat().st_size else None
    if len(frames) < 2:
        return None
    first, second = frames
    if first.step != second.step or not np.array_equal(first.cell, second.cell):  # type: ignore[arg-type]
        return False
    if not (len(first) and len(second)):
        return True
    if first.ids is not None and second.ids is not None:
        return not np.isin(first.ids, second.ids).any()
    # Without ids, the subdomains show as ranges that barely overlap along some axis.
    low, high = np.stack([np.quantile(frame.positions, [0.05, 0.95], axis=0) for frame in frames], axis=1)
    return bool((low.max(axis=0) > high.min(axis=0)).any()) and min(len(first), len(second)) >= 8


@dataclass
class JoinedFormat(Format):
    """Reads the files of all ranks in lockstep; the `path` arguments are ignored."""

    paths: Sequence[Path]
    is_growing: bool = False

    def read_frames(self, path: Path, indices: range, species: SpeciesMap) -> Iterator[Frame | FrameError]:
        readers = [self._read_rank(rank_path, indices, species) for rank_path in self.paths]
        for index, parts in zip(indices, itertools.zip_longest(*readers), strict=False):
            yield self._join_parts(index, parts)

    def count_frames(self, path: Path) -> int:
        return max(detect_format(rank_path).count_frames(rank_path) for rank_path in self.paths)

    def _read_rank(self, path: Path, indices: range, species: SpeciesMap) -> Iterator[Frame | FrameError]:
        if not path.stat().st_size:
            return
        if isinstance(dump := detect_format(path), TextFormat):
            dump.is_growing = self.is_growing
        yield from dump.read_frames(path, indices, species)

    def _join_parts(self, index: int, parts: Sequence[Any]) -> Frame | FrameError:
        for path, part in zip(self.paths, parts, strict=True):
            if part is None:
                return TruncatedFrameError(f"frame {index} is truncated: {path.name} ends before it")
            if isinstance(part, FrameError):
                return type(part)(f"{part} (in {path.name})")
            if part.step != parts[0].step:
                return FrameError(f"frame {index}: {path.name} has step {part.step}, expected {parts[0].step}")
        parts = [part for part in parts if len(part)] or parts[:1]

        def concatenate(attribute: str) -> Any:
            arrays = [getattr(part, attribute) for part in parts]
            return None if any(array is None for array in arrays) else np.concatenate(arrays)

        first, positions = parts[0], concatenate("positions")
        names = list(dict.fromkeys(name for part in parts for name in part.species_names))
        species = None
        if names:
            tables = [np.array([*map(names.index, part.species_names)], np.uint8) for part in parts]
            species = np.concatenate([table[part.species_index] for table, part in zip(tables, parts, strict=True)])
        is_2d = all(part.dimensions == 2 for part in parts) or is_planar(positions, first.cell, first.origin)
        table = Table(positions, concatenate("ids"), concatenate("radii"), species, names, [])
        header = {name: getattr(first, name) for name in ("cell", "origin", "pbc", "step", "time")}
        return table.to_frame(**header, dimensions=2 if is_2d else 3)
