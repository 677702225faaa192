"""VASP's POSCAR, CONTCAR and XDATCAR. An XDATCAR repeats the header only if the cell changes."""

import re

import numpy as np
from numpy.typing import NDArray

from phasewatch.readers import row_kernel
from phasewatch.readers.base import SpeciesMap
from phasewatch.readers.limits import check_particle_count
from phasewatch.readers.line_reader import LineReader, parse_floats, parse_integer, quote_line
from phasewatch.readers.table import read_table, skip_table
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import MAX_SPECIES, Frame

_CONFIGURATION = re.compile(r"(?i)(?:direct|cartesian)\s+configuration\s*=?\s*([0-9]{0,18})")


class VaspParser:
    """Keeps the latest header, so an instance supports one pass at a time."""

    def __init__(self, *, is_trajectory: bool) -> None:
        self._is_trajectory = is_trajectory  # whether more frames may follow the first
        self._title: str | None = None  # None if it is blank or a comment, which the reader skips

    def read_frame(self, reader: LineReader, species: SpeciesMap) -> Frame:
        mode = self._read_header(reader)
        table = read_table(reader, sum(self._counts), (row_kernel.X, row_kernel.Y, row_kernel.Z))
        with np.errstate(all="ignore"):
            cartesian = mode[:1].lower() in ("c", "k")
            table.positions = table.positions * self._scale if cartesian else table.positions @ self._cell
        table.names = list(dict.fromkeys(self._names))  # a species may occur in many blocks
        table.species = np.repeat(np.array([*map(table.names.index, self._names)], np.uint8), self._counts)
        self._skip_velocities(reader)
        number = _CONFIGURATION.match(mode)
        return table.to_frame(cell=self._cell, step=int(number[1]) if number and number[1] else None)

    def skip_frame(self, reader: LineReader) -> None:
        self._read_header(reader)
        skip_table(reader, sum(self._counts))
        self._skip_velocities(reader)

    def _read_header(self, reader: LineReader) -> str:
        """Advance to the positions, and return the line that names their coordinate system."""
        if reader.in_first_frame:
            self._title = None if b"\n" in reader.data[: reader.cursor] else reader.read_line()
        elif _CONFIGURATION.match(reader.peek_line()) or reader.peek_line().lower() == "direct":
            return reader.read_line()
        elif re.fullmatch(r"([-+.\dEe]++\s*+){3}", reader.peek_line()) and reader.peek_line() != self._title:
            return ""  # old files separate their frames with a blank line
        elif self._title is not None:
            reader.read_line()
        self._read_cell(reader)
        self._read_species(reader)
        mode = reader.read_line()
        if not mode and reader.skip_to_content() and reader.peek_line()[0].isalpha():
            mode = reader.read_line()
        mode = reader.read_content_line() if mode[:1].lower() == "s" else mode  # after "Selective dynamics"
        self._is_trajectory |= bool(_CONFIGURATION.match(mode))
        return mode

    def _read_cell(self, reader: LineReader) -> None:
        line = reader.read_content_line()
        factors = parse_floats(line, 3 if re.match(r"([-+.\d]\S*+\s++){2}[-+.\d]", line) else 1, "a scale factor")
        cell = np.array([parse_floats(reader.read_content_line(), 3, "a cell vector") for _ in range(3)])
        self._scale: NDArray[np.float64] = np.array(factors)
        with np.errstate(all="ignore"):
            if factors[0] < 0:  # the cell's volume
                self._scale = np.cbrt(-self._scale[:1] / abs(np.linalg.det(cell)))
            self._cell = cell * self._scale

    def _read_species(self, reader: LineReader) -> None:
        names: list[str] = []
        self._counts: list[int] = []
        while not self._counts or len(self._counts) < len(names):  # both lists may span several lines
            line = reader.read_content_line()
            fields = re.split("[!#]", line)[0].split()
            if line[:1].isalpha() and not self._counts:
                names += [re.split("[_/]", field)[0] for field in fields]  # VASP 6 writes Si_sv/1a2b
            else:
                self._counts += [parse_integer(field, "numbers of atoms") for field in fields if not field[0].isalpha()]
                if not line[:1].isdigit():
                    raise InputError(f"expected numbers of atoms, got {quote_line(line)}")
        self._names = names or [str(number + 1) for number in range(len(self._counts))]
        if len(set(self._names)) > MAX_SPECIES:
            raise InputError(f"the frame exceeds the limit of {MAX_SPECIES} species")
        if len(self._names) != len(self._counts):
            raise InputError(f"{len(names)} species have {len(self._counts)} numbers of atoms")
        if min(self._counts) < 0 or not check_particle_count(sum(self._counts)):
            raise InputError(f"the numbers of atoms must be positive, got {self._counts[:20]}")

    def _skip_velocities(self, reader: LineReader) -> None:
        while not self._is_trajectory and reader.fill_buffer():
            reader.cursor = reader.end
