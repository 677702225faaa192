"""Plain and extended XYZ: a count, a comment that may describe the cell and columns, then the rows."""

import functools
import itertools
import re
from typing import Any

import numpy as np
from ase.data import chemical_symbols
from numpy.typing import NDArray

from phasewatch.readers import row_kernel
from phasewatch.readers.base import SpeciesMap
from phasewatch.readers.limits import MAX_LINE_BYTES, check_particle_count
from phasewatch.readers.line_reader import LineReader, parse_floats, parse_integer, quote_line
from phasewatch.readers.scalars import parse_scalars
from phasewatch.readers.table import read_table, skip_table
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import Frame

_PAIR = re.compile(
    r"""(?<![\w.-])"?([A-Za-z_][\w.-]*+)"?\s*+=\s*+"""
    r"""("(?:[^"\\]|\\.)*+"|'[^']*+'|\{[^{}]*+\}|\[(?:[^][]|\[[^][]*+\])*+\]|\S++)"""
)
_LAMMPS_COMMENT = re.compile(r"Atoms\. Timestep: (?P<step>\d+)(?: Time: (?P<time>\S+))?")
_NUMBER = re.compile(r"[+-]?(\d++\.?\d*+|\.\d++)([eEdD][+-]?\d++)?")
_PUNCTUATION = str.maketrans("\"'[]{},", " " * 7)
_RESERVED_KEYS = {"lattice", "properties", "pbc", "origin", "dimensions", "step", "timestep", "i", "time"}
_BOOLEANS = {"t": True, "true": True, "1": True, "f": False, "false": False, "0": False}


def read_frame(reader: LineReader, species: SpeciesMap) -> Frame:
    count, comment = _read_header(reader)
    pairs = _parse_comment(comment)
    metadata = {key.lower(): value for key, value in pairs.items()}
    if "properties" in metadata:
        columns, name = _parse_properties(metadata["properties"], by_type=any(key.isdigit() for key in species))
    elif count and reader.skip_to_content() and _lacks_species(reader.peek_line().split()):
        columns, name = (row_kernel.X, row_kernel.Y, row_kernel.Z), ""
    else:
        columns, name = (row_kernel.NAME, row_kernel.X, row_kernel.Y, row_kernel.Z), "species"
    table = read_table(reader, count, columns)
    if name == "z":
        table.names = [_get_element_symbol(number) for number in table.names]
    table.names = [name.strip('"') for name in table.names]
    scalars = parse_scalars(pair for pair in pairs.items() if pair[0].lower() not in _RESERVED_KEYS)
    return table.to_frame(scalars=scalars, **_parse_geometry(metadata), **_parse_step_and_time(metadata))


def skip_frame(reader: LineReader) -> None:
    skip_table(reader, _read_header(reader)[0])


def _read_header(reader: LineReader) -> tuple[int, str]:
    line, comment = reader.read_content_line(), reader.read_line()
    if len(fields := line.split()) > 3 and all(map(_NUMBER.fullmatch, fields[:4])):
        raise InputError(f"expected a number of particles, got {quote_line(line)}; are there more rows than declared?")
    if not comment and reader.skip_to_content() and re.search(r"(?i)\b(lattice|properties)\s*=", reader.peek_line()):
        comment = reader.read_line()  # every line is followed by a blank one
    return check_particle_count(parse_integer(line, "a number of particles")), comment


def _parse_comment(comment: str) -> dict[str, str]:
    if match := _LAMMPS_COMMENT.search(comment):
        return {key: value for key, value in match.groupdict().items() if value}
    return {key: value.translate(_PUNCTUATION).strip() for key, value in _PAIR.findall(comment)}


def _lacks_species(fields: list[str]) -> bool:
    return len(fields) == 3 and bool(_NUMBER.fullmatch(fields[0]))


@functools.lru_cache(maxsize=16)
def _parse_properties(properties: str, *, by_type: bool) -> tuple[tuple[int, ...], str]:
    """Return the kind of each column, and the property that names the species."""
    if not re.fullmatch(r"([^:]++:[A-Za-z]:\d{1,5}+:)++", properties.rstrip(":") + ":"):
        raise InputError(f"Properties must be NAME:TYPE:COLUMNS, repeated, got {quote_line(properties)}")
    parts = properties.lower().rstrip(":").split(":")
    widths = [int(width) for width in parts[2::3]]
    if sum(widths) > MAX_LINE_BYTES:
        raise InputError("Properties declares more columns than a line may hold")
    starts = dict(zip(zip(parts[::3], widths, strict=True), itertools.accumulate([0, *widths]), strict=False))
    columns = [row_kernel.IGNORED] * sum(widths)

    def assign_columns(kinds: tuple[int, ...], *choices: str) -> str:
        name = next((name for name in choices if (name, len(kinds)) in starts), "")
        if name:
            start = starts[name, len(kinds)]
            columns[start : start + len(kinds)] = kinds
        return name

    if not assign_columns((row_kernel.X, row_kernel.Y, row_kernel.Z), "pos", "position", "positions"):
        raise InputError(f"Properties has no pos:R:3: {quote_line(properties)}")
    assign_columns((row_kernel.ID,), *(["id"] if re.search(r"(?i)\bid:I:", properties) else []))
    assign_columns((row_kernel.RADIUS,), "radius")
    numeric_type = ["type"] if by_type and re.search(r"(?i)\btype:I:", properties) else []
    name = assign_columns((row_kernel.NAME,), *numeric_type, "species", "element", "symbols", "z", "type")
    return tuple(columns), name


def _get_element_symbol(number: str) -> str:
    if not number.isdecimal() or len(number) > 3 or int(number) >= len(chemical_symbols):
        raise InputError(f"no element has the number {quote_line(number)}")
    return chemical_symbols[int(number)]


def _parse_geometry(metadata: dict[str, str]) -> dict[str, Any]:
    dimensions = 2 if metadata.get("dimensions") == "2" else 3
    cell = _parse_lattice(metadata.get("lattice", ""))
    if cell is None:
        return {"dimensions": dimensions}
    flags = [_BOOLEANS.get(flag) for flag in metadata.get("pbc", "t").lower().split()]
    if None in flags or len(flags) not in (1, 3):
        raise InputError(f'pbc must be like "T T F", got {quote_line(metadata["pbc"])}')
    origin = metadata.get("origin", "").split()
    has_origin = len(origin) == 3 and all(map(_NUMBER.fullmatch, origin))
    return {
        "cell": cell.copy(),
        "pbc": flags if len(flags) == 3 else flags[0],
        "origin": parse_floats(" ".join(origin), 3, "an origin") if has_origin else None,
        "dimensions": dimensions,
    }


@functools.lru_cache(maxsize=1)
def _parse_lattice(lattice: str) -> NDArray[np.float64] | None:
    fields = lattice.split()
    if not fields or (len(fields) == 1 and lattice.isalpha()):  # free text, such as lattice=fcc
        return None
    if len(fields) not in (3, 9):
        raise InputError(f"Lattice must be nine numbers in quotes, got {quote_line(lattice)}")
    values = np.array(parse_floats(lattice, len(fields), "nine numbers for Lattice"))
    return None if not values.any() else np.diag(values) if len(fields) == 3 else values.reshape(3, 3)


def _parse_step_and_time(metadata: dict[str, str]) -> dict[str, Any]:
    step = next((metadata[key] for key in ("step", "timestep", "i") if key in metadata), "")  # CP2K calls it i
    time = metadata.get("time", "")
    return {
        "step": int(step) if re.fullmatch(r"[0-9]{1,18}", step) else None,
        "time": parse_floats(time, 1, "a time")[0] if _NUMBER.fullmatch(time) else None,
    }
