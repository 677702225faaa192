"""The fixed-width text formats of molecular dynamics: GROMACS .gro and PDB. Lengths are returned in angstroms."""

import re
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phasewatch.readers.atom_names import build_species_arguments
from phasewatch.readers.base import SpeciesMap
from phasewatch.readers.cells import convert_parameters_to_cell
from phasewatch.readers.errors import FrameError, TruncatedFrameError
from phasewatch.readers.limits import check_particle_count
from phasewatch.readers.line_reader import LineReader, decode_text, parse_floats, parse_integer, quote_line
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import Frame

_ANY_LINES = re.compile(rb"(?s).*")
_ATOM_LINES = re.compile(rb"(?:(?:ATOM|HETATM)[^\n]*+\n)*+")
_STEP = re.compile(r"\bstep=\s*([0-9]{1,18})")
_TIME = re.compile(r"\bt=\s*(-?[0-9]+\.?[0-9]*)")
_MAX_COLUMNS = 96


class GroParser:
    def read_frame(self, reader: LineReader, species: SpeciesMap) -> Frame:
        title, lines, box = self._read_lines(reader)
        values = parse_floats(box, 9 if len(box.split()) > 3 else 3, "3 or 9 box components")
        cell = np.array(values + [0.0] * (9 - len(values)))[[0, 3, 4, 5, 1, 6, 7, 8, 2]].reshape(3, 3) * 10
        # The precision is variable; the distance between decimal points is the field width.
        points = [match.start() for match in re.finditer(rb"\.", lines[0][20:])] if lines else []
        columns = _split_columns(lines)
        positions = _parse_positions(lines, columns, 20, points[1] - points[0] if len(points) > 1 else 8) * 10
        names = build_species_arguments(_get_field(columns, 5, 10), _get_field(columns, 10, 15))
        return Frame(positions, cell if cell.any() else None, **names, **_parse_title(title))

    def skip_frame(self, reader: LineReader) -> None:
        self._read_lines(reader)

    def _read_lines(self, reader: LineReader) -> tuple[str, list[bytes], str]:
        title = reader.read_content_line()
        # A title that is blank or starts with # has already been skipped.
        count_line = title if title.isdecimal() and "." in reader.peek_line() else reader.read_content_line()
        count = check_particle_count(parse_integer(count_line, "a number of atoms"))
        lines = reader.read_matching_lines(_ANY_LINES, count)
        if len(lines) < count or not reader.skip_to_content():
            raise TruncatedFrameError(f"the file ends before the box, after {len(lines):,} of {count:,} atoms")
        box = reader.read_line()
        decimal_counts = [len(field.partition(".")[2]) for field in box.split()]
        if reader.is_unterminated and decimal_counts[-1] < min(decimal_counts[:2]):
            raise TruncatedFrameError("the file ends inside the box (if it is complete, add a line feed)")
        return title, lines, box


class PdbParser:
    """Keeps the latest CRYST1 record, which may precede only the first model."""

    def __init__(self) -> None:
        self._cell: NDArray[np.float64] | None = None

    def read_frame(self, reader: LineReader, species: SpeciesMap) -> Frame:
        title, lines = self._read_lines(reader)
        lines = [line for line in lines if line[16:17] in b" A1"]  # omit alternate locations
        columns = _split_columns(lines)
        elements = np.strings.strip(_get_field(columns, 76, 78))
        elements[~np.strings.isalpha(elements)] = b""
        names = build_species_arguments(_get_field(columns, 17, 21), _get_field(columns, 12, 16), elements)
        return Frame(_parse_positions(lines, columns, 30, 8), self._cell, **names, **_parse_title(title))

    def skip_frame(self, reader: LineReader) -> None:
        self._read_lines(reader)

    def _read_lines(self, reader: LineReader) -> tuple[str, list[bytes]]:
        title, record, in_model = "", "", False
        lines: list[bytes] = []
        while not (lines and record.startswith("END")):
            if atom_lines := reader.read_matching_lines(_ATOM_LINES, sys.maxsize):
                lines += atom_lines
                record = "ATOM"
            elif not reader.skip_to_content() or (lines and reader.data.startswith(b"MODEL", reader.cursor)):
                is_complete = record.startswith(("TER", "CONECT", "MASTER")) and not in_model
                if lines and is_complete and not (reader.is_growing or reader.is_truncated):
                    break
                raise TruncatedFrameError(
                    f"no END record follows its {len(lines):,} atoms (if it is complete, add one)"
                )
            elif not reader.data.startswith((b"ATOM", b"HETATM"), reader.cursor):
                record = reader.read_line()
                title = record if record.startswith("TITLE") else title
                in_model |= record.startswith("MODEL")
                if record.startswith(("ATOM", "HETATM")) or ("ATOM" in record.upper() and not record[:1].isupper()):
                    raise InputError(f"expected a record name in column 1, got {quote_line(record)}")
                if record.startswith("CRYST1"):
                    self._cell = _parse_cryst1(record)
        while reader.skip_to_content() and reader.peek_line().startswith(("END", "CONECT", "MASTER")):
            reader.read_line()
        return title, lines


def _parse_cryst1(record: str) -> NDArray[np.float64] | None:
    values = parse_floats(f"{record[6:15]} {record[15:24]} {record[24:]}", 6, "cell lengths and angles after CRYST1")
    is_placeholder = max(values[:3]) <= 1
    return None if is_placeholder else convert_parameters_to_cell(values[:3], values[3:])


def _parse_title(title: str) -> dict[str, Any]:
    step, time = _STEP.search(title), _TIME.search(title)
    return {"step": step and int(step[1]), "time": time and float(time[1])}


def _split_columns(lines: list[bytes]) -> NDArray[np.uint8]:
    return np.array(lines, f"S{_MAX_COLUMNS}").view(np.uint8).reshape(-1, _MAX_COLUMNS)


def _get_field(columns: NDArray[np.uint8], start: int, stop: int) -> NDArray[np.bytes_]:
    return columns[:, start:stop].copy().view(f"S{stop - start}")[:, 0]


def _parse_positions(lines: list[bytes], columns: NDArray[np.uint8], start: int, width: int) -> NDArray[np.float64]:
    stop = start + 3 * width
    try:
        if stop <= _MAX_COLUMNS and (columns[:, stop - 1] > ord(" ")).all():
            return columns[:, start:stop].copy().view(f"S{width}").astype(np.float64)
    except ValueError:
        pass
    layout = re.compile(rb".{%d}(?: *-?\d*\.\d+){3}" % start)
    line = next((line for line in lines if not layout.match(line) or len(line.rstrip()) < stop), lines[0])
    raise FrameError(f"expected x, y and z in columns {start + 1} to {stop}, got {quote_line(decode_text(line))}")
