"""LAMMPS binary dumps (`*.bin`) with column names."""

import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phasewatch.readers import row_kernel
from phasewatch.readers.base import Format, SpeciesMap
from phasewatch.readers.decompression import DecompressingReader, open_decompressed
from phasewatch.readers.errors import TruncatedFrameError
from phasewatch.readers.lammps_dump import Box, build_dump_frame, convert_bounds_to_cell, get_column_layout
from phasewatch.readers.limits import MAX_LINE_BYTES, check_particle_count
from phasewatch.readers.line_reader import decode_text
from phasewatch.readers.table import Table
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import MAX_SPECIES, Frame

MAGIC = re.compile(rb"[\xe0-\xff]\xff{7}DUMP(ATOM|CUSTOM)")
_BLOCK_VALUES = 2**20


class BinaryDumpFormat(Format):
    def read_frames(self, path: Path, indices: range, species: SpeciesMap) -> Iterator[Frame | TruncatedFrameError]:
        return (item for item in _iter_frames(path, indices, indices.stop) if item is not None)

    def count_frames(self, path: Path) -> int:
        return sum(1 for _ in _iter_frames(path, range(0), None))


def _iter_frames(path: Path, indices: range, stop: int | None) -> Iterator[Frame | TruncatedFrameError | None]:
    """Yield one item per frame, None for frames outside `indices`."""
    with open_decompressed(path) as stream:
        index = 0
        while index != stop and (start := stream.read(8)):
            try:
                yield _read_frame(stream, start, parse=index in indices)
            except TruncatedFrameError as error:
                yield TruncatedFrameError(f"frame {index} is truncated: {error}") if index in indices else None
                return
            index += 1


def _unpack(stream: DecompressingReader, layout: str) -> tuple[Any, ...]:
    size = struct.calcsize("<" + layout)
    if len(data := stream.read(size)) < size:
        raise TruncatedFrameError("the file ends inside it")
    return struct.unpack("<" + layout, data)


def _read_string(stream: DecompressingReader, length: int) -> str:
    if not 0 <= length <= MAX_LINE_BYTES:
        raise InputError("a header of the binary dump is corrupt")
    return decode_text(_unpack(stream, f"{length}s")[0])


def _read_frame(stream: DecompressingReader, start: bytes, *, parse: bool) -> Frame | None:
    if len(start) < 8:
        raise TruncatedFrameError("the file ends inside it")
    _read_string(stream, -int.from_bytes(start, "little", signed=True))
    little_endian, revision, step, count, tilt, *boundaries = _unpack(stream, "iiqqi6i")
    if little_endian != 1 or revision < 2:
        raise InputError("the binary dump is too old to name its columns, or corrupt; convert it with binary2txt")
    box = _read_box(stream, tilt, [flag == 0 for flag in boundaries[::2]])
    width, units_length = _unpack(stream, "ii")
    _read_string(stream, units_length)
    time = _unpack(stream, "d")[0] if _unpack(stream, "?")[0] else None
    column_names = tuple(_read_string(stream, *_unpack(stream, "i")).split())
    if len(column_names) != width:
        raise InputError(f"the binary dump names {len(column_names)} of its {width} columns")
    columns = get_column_layout(column_names, by_type=True)  # element and typelabel columns hold numeric types here
    values = _read_columns(stream, check_particle_count(count), columns if parse else (row_kernel.IGNORED,) * width)
    return build_dump_frame(_build_table(values, count), column_names, columns, box, step, time) if parse else None


def _read_box(stream: DecompressingReader, tilt: int, pbc: list[bool]) -> Box:
    if tilt == 2:  # general triclinic
        vectors = np.reshape(_unpack(stream, "12d"), (4, 3))
        return Box(vectors[:3], vectors[3], pbc)
    bounds = _unpack(stream, "6d")
    tilts = _unpack(stream, "3d") if tilt else (0.0, 0.0, 0.0)
    return Box(*convert_bounds_to_cell([[*bounds[2 * axis : 2 * axis + 2], tilts[axis]] for axis in range(3)]), pbc)


def _read_columns(stream: DecompressingReader, count: int, columns: tuple[int, ...]) -> dict[int, NDArray[np.float64]]:
    """Return the used columns by kind. The file has one chunk per process."""
    values = {kind: np.empty(count) for kind in columns if kind != row_kernel.IGNORED}
    width, row = len(columns), 0
    for _ in range(_unpack(stream, "i")[0]):
        remaining, leftover = divmod(_unpack(stream, "i")[0], width)
        if leftover or not 0 <= remaining <= count - row:
            raise InputError(f"the binary dump does not contain the {count:,} atoms that it declares")
        while remaining:
            size = min(remaining, max(1, _BLOCK_VALUES // width))
            block = np.empty((size, width))
            if stream.fill_buffer(block.data.cast("B")) < block.nbytes:
                raise TruncatedFrameError("the file ends inside it")
            for kind, column in values.items():
                column[row : row + size] = block[:, columns.index(kind)]
            row, remaining = row + size, remaining - size
    if row != count:
        raise InputError(f"the binary dump does not contain the {count:,} atoms that it declares")
    return values


def _build_table(values: dict[int, NDArray[np.float64]], count: int) -> Table:
    positions = np.column_stack(
        [values.get(axis, np.zeros(count)) for axis in (row_kernel.X, row_kernel.Y, row_kernel.Z)]
    )
    with np.errstate(all="ignore"):
        ids = values[row_kernel.ID].astype(np.int64) if row_kernel.ID in values else None
        radii = values[row_kernel.RADIUS].astype(np.float32) if row_kernel.RADIUS in values else None
    if row_kernel.NAME not in values:
        return Table(positions, ids, radii, None, [], [])
    types = np.unique(values[row_kernel.NAME])
    if len(types) > MAX_SPECIES:
        raise InputError(f"the frame exceeds the limit of {MAX_SPECIES} species")
    species = np.searchsorted(types, values[row_kernel.NAME]).astype(np.uint8)
    return Table(positions, ids, radii, species, [f"{number:g}" for number in types], [])
