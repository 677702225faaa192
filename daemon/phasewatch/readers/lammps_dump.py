"""LAMMPS text dumps, styles atom and custom."""

import functools
import re
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phasewatch.readers import row_kernel
from phasewatch.readers.base import SpeciesMap
from phasewatch.readers.cells import is_planar
from phasewatch.readers.errors import TruncatedFrameError
from phasewatch.readers.limits import check_particle_count
from phasewatch.readers.line_reader import LineReader, decode_text, parse_floats, parse_integer, quote_line
from phasewatch.readers.table import Table, read_table
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import Frame

_ITEM = b"ITEM:"
# Matched in one call, because header parsing dominates for frames of a few hundred atoms.
_COMMON_HEADER = re.compile(
    rb"ITEM: TIMESTEP\n(\d{1,18})\nITEM: NUMBER OF ATOMS\n(\d{1,18})\n"
    rb"ITEM: BOX BOUNDS([a-z ]*+(?:\n[-+.e0-9 ]++){3})\nITEM: ATOMS ([][\w ]++)\n"
)
_COORDINATE_SUFFIXES = ("", "u", "s", "su")  # in order of preference; s is scaled, u is unwrapped


@dataclass
class _Header:
    step: int | None = None
    time: float | None = None
    particle_count: int | None = None
    box: list[str] = field(default_factory=list)  # the words after BOX BOUNDS, then three lines
    columns: tuple[str, ...] = ()


class Box(NamedTuple):
    cell: NDArray[np.float64]
    origin: NDArray[np.float64]
    pbc: list[bool]

    def copy(self) -> Box:
        return Box(self.cell.copy(), self.origin.copy(), self.pbc)


def read_frame(reader: LineReader, species: SpeciesMap) -> Frame:
    header, count = _read_header(reader)
    column_names = header.columns or _get_default_columns(count)
    columns = get_column_layout(column_names, by_type=any(map(str.isdigit, species)))
    table = read_table(reader, count, columns, exact=True, recover=_recover_from_bad_row)
    if "element" in column_names and column_names[columns.index(row_kernel.NAME)] != "element":
        elements = [fields[column_names.index("element")] for fields in table.first_rows]
        table.names = [old if old in species else new for old, new in zip(table.names, elements, strict=True)]
    return build_dump_frame(table, column_names, columns, _parse_box(*header.box).copy(), header.step, header.time)


def skip_frame(reader: LineReader) -> None:
    _read_header(reader)
    _skip_to_next_item(reader)
    if reader.is_truncated:
        raise TruncatedFrameError("the file ends in it or just after it")


def build_dump_frame(
    table: Table,
    column_names: tuple[str, ...],
    columns: tuple[int, ...],
    box: Box,
    step: int | None,
    time: float | None,
) -> Frame:
    if table.radii is not None and "radius" not in column_names:
        table.radii /= 2
    if table.ids is not None and len(table.ids) > 1 and not table.ids[0] and not table.ids.any():
        table.ids = None  # atom_modify id no
    if scaled := _find_scaled_axes(column_names, columns):
        table.positions = _convert_scaled_positions(table.positions, scaled, box)
    dimensions = 2 if row_kernel.Z not in columns or is_planar(table.positions, box.cell, box.origin) else 3
    return table.to_frame(cell=box.cell, origin=box.origin, pbc=box.pbc, step=step, time=time, dimensions=dimensions)


def _read_header(reader: LineReader) -> tuple[_Header, int]:
    if (
        reader.skip_to_content()
        and not reader.is_unterminated
        and (match := _COMMON_HEADER.match(reader.data, reader.cursor, reader.end))
    ):
        step, count, box, column_names = match.groups()
        reader.cursor = match.end()
        header = _Header(
            int(step), None, int(count), decode_text(box).split("\n"), tuple(decode_text(column_names).split())
        )
        return header, check_particle_count(int(count))
    return _read_general_header(reader)


def _read_general_header(reader: LineReader) -> tuple[_Header, int]:
    header = _Header()
    while True:
        line = _read_header_line(reader, item=True)
        match line.split():
            case ["ITEM:", "TIMESTEP", *_]:
                header.step = parse_integer(_read_header_line(reader), "a step")
            case ["ITEM:", "TIME"]:
                header.time = parse_floats(_read_header_line(reader), 1, "a time")[0]
            case ["ITEM:", "NUMBER", "OF", "ATOMS"]:
                header.particle_count = check_particle_count(
                    parse_integer(_read_header_line(reader), "a number of atoms")
                )
            case ["ITEM:", "BOX", "BOUNDS", *words]:
                header.box = [" ".join(words), *(_read_header_line(reader) for _ in range(3))]
            case ["ITEM:", "ATOMS", *column_names]:
                if header.particle_count is None or not header.box:
                    raise InputError("ITEM: NUMBER OF ATOMS and ITEM: BOX BOUNDS must come before ITEM: ATOMS")
                header.columns = tuple(column_names)
                return header, header.particle_count
            case ["ITEM:", "ENTRIES" | "GRID", *_]:
                raise InputError("a local or grid dump has no atoms; use dump atom or dump custom")
            case ["ITEM:", *_]:  # UNITS, or another program's addition
                _skip_to_next_item(reader)
            case _:
                raise InputError(f"expected ITEM:, got {quote_line(line)}; are there more atoms than declared?")


def _read_header_line(reader: LineReader, *, item: bool = False) -> str:
    reader.skip_to_content()
    if "ITEM:" in reader.peek_line()[item:]:
        reader.cursor = reader.data.rindex(_ITEM, reader.cursor, reader.data.index(b"\n", reader.cursor))
        raise TruncatedFrameError("the next frame begins inside its header")
    line = reader.read_line()
    if reader.is_unterminated and not line.startswith("ITEM: ATOMS "):
        raise TruncatedFrameError("the file ends in its header")
    return line


def _recover_from_bad_row(reader: LineReader, remaining_rows: int) -> None:
    is_truncated = "ITEM:" in reader.peek_line()
    _skip_to_next_item(reader)
    if is_truncated:
        raise TruncatedFrameError(f"the next frame begins {remaining_rows:,} particles early")


def _skip_to_next_item(reader: LineReader) -> None:
    """Also finds an item in the middle of a line, where a restarted run appends to a truncated frame."""
    while reader.fill_buffer() and not (
        reader.is_unterminated and _ITEM.startswith(reader.data[reader.cursor : reader.end - 1])
    ):
        # Searching for one byte is many times faster than for five, and rows rarely contain a colon.
        colon = reader.data.find(b":", reader.cursor, reader.end)
        start = -1 if colon < 0 else reader.data.find(_ITEM, max(reader.cursor, colon - 4), reader.end)
        if start >= 0:
            reader.cursor = start
            return
        reader.cursor = reader.end


def _get_default_columns(count: int) -> tuple[str, ...]:
    if count:
        raise InputError("ITEM: ATOMS does not name its columns; add them, as in ITEM: ATOMS id type xs ys zs")
    return "x", "y", "z"


@functools.lru_cache(maxsize=16)
def get_column_layout(column_names: tuple[str, ...], *, by_type: bool) -> tuple[int, ...]:
    """Return the kind of each column. `by_type` prefers numeric types to elements, for a user who names the types."""

    def find_first(*choices: str) -> str:
        return next((column_name for column_name in choices if column_name in column_names), "")

    complete = [suffix for suffix in _COORDINATE_SUFFIXES if all(axis + suffix in column_names for axis in "xyz")]
    axes = [find_first(*(axis + suffix for suffix in complete or _COORDINATE_SUFFIXES)) for axis in "xyz"]
    if not (axes[0] and axes[1]):
        raise InputError(f"the dump has no x and y among its columns: {quote_line(' '.join(column_names))}")
    name = find_first("type", "typelabel", "element") if by_type else find_first("element", "typelabel", "type")
    chosen = *axes, find_first("id"), find_first("radius", "diameter"), name
    columns = [row_kernel.IGNORED] * len(column_names)
    for column_name, kind in zip(
        chosen,
        (row_kernel.X, row_kernel.Y, row_kernel.Z, row_kernel.ID, row_kernel.RADIUS, row_kernel.NAME),
        strict=True,
    ):
        if column_name:
            columns[column_names.index(column_name)] = kind
    return tuple(columns)


@functools.lru_cache(maxsize=16)
def _find_scaled_axes(column_names: tuple[str, ...], columns: tuple[int, ...]) -> list[bool]:
    """Return whether each axis has scaled coordinates; empty if none has."""
    axes = [axis for axis in (row_kernel.X, row_kernel.Y, row_kernel.Z) if axis in columns]
    scaled = ["s" in column_names[columns.index(axis)] for axis in axes]
    return scaled if any(scaled) else []


@functools.lru_cache(maxsize=1)
def _parse_box(words: str, *lines: str) -> Box:
    flags = [word for word in words.split() if len(word) == 2 and not word.strip("pfsm")]
    if len(flags) not in (0, 3):
        raise InputError(f"expected three boundary flags, got {quote_line(words)}")
    pbc = [flag == "pp" for flag in flags] or [True] * 3
    if "abc" in words:
        vectors = np.array([parse_floats(line, 4, "a cell vector and an origin") for line in lines])
        return Box(vectors[:, :3], vectors[:, 3], pbc)
    if "xy" in words:
        return Box(*convert_bounds_to_cell([parse_floats(line, 3, "two bounds and a tilt") for line in lines]), pbc)
    return Box(*convert_bounds_to_cell([[*parse_floats(line, 2, "two bounds"), 0.0] for line in lines]), pbc)


def convert_bounds_to_cell(bounds: list[list[float]]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return the cell and its origin, given the (low, high, tilt) rows of its orthogonal bounding box."""
    (x_low, x_high, xy), (y_low, y_high, xz), (z_low, z_high, yz) = bounds
    x_low, x_high = x_low - min(0, xy, xz, xy + xz), x_high - max(0, xy, xz, xy + xz)
    y_low, y_high = y_low - min(0, yz), y_high - max(0, yz)
    cell = np.array([[x_high - x_low, 0, 0], [xy, y_high - y_low, 0], [xz, yz, z_high - z_low]])
    return cell, np.array([x_low, y_low, z_low])


def _convert_scaled_positions(values: NDArray[np.float64], scaled: list[bool], box: Box) -> NDArray[np.float64]:
    if not all(scaled) and np.count_nonzero(box.cell - np.diag(np.diag(box.cell))):
        raise InputError("scaled and plain coordinates are mixed in a tilted cell")
    axes = np.flatnonzero(scaled)
    matrix = np.eye(3)
    matrix[axes] = box.cell[axes]
    with np.errstate(all="ignore"):  # non-finite positions are rejected during labelling
        positions = values @ matrix
        for axis in axes[box.origin[axes] != 0]:
            positions[:, axis] += box.origin[axis]
    return positions
