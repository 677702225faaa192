"""The remaining formats that ASE reads, except those that unpickle data or connect to a server."""

import itertools
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ase.io
from ase.io.formats import UnknownFileTypeError, extension2format, ioformats, match_magic

from phasewatch.readers.base import Format, SpeciesMap
from phasewatch.readers.decompression import ensure_uncompressed, strip_compression_suffix
from phasewatch.readers.errors import TruncatedFrameError, translate_parser_errors
from phasewatch.readers.limits import check_particle_count
from phasewatch_schemas.ase_atoms import convert_atoms_to_frame
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import Frame

_UNSAFE_FORMATS = {"bundletrajectory", "mysql", "postgresql"}
_NATIVE_FORMATS = {
    *("extxyz", "xyz", "lammps-dump-text", "lammps-data"),
    *("vasp", "vasp-xdatcar", "gromacs", "proteindatabank"),
}
_READ_ARGUMENTS: dict[str, dict[str, Any]] = {
    "cif": {"store_tags": True},
    "castep-cell": {"calculator_args": {"keyword_tolerance": 3}},  # otherwise ASE runs CASTEP to list its keywords
}
_END_RECORDS = {"dmol-car": b"end", "mol": b"M  END", "res": b"END", "sdf": b"M  END"}  # ASE does not require them


@dataclass
class AseFormat(Format):
    name: str
    detects_truncation = False

    def read_frames(self, path: Path, indices: range, species: SpeciesMap) -> Iterator[Frame | TruncatedFrameError]:
        for atoms in itertools.islice(self._iter_atoms(path), indices.start, indices.stop, indices.step):
            yield atoms if isinstance(atoms, TruncatedFrameError) else convert_atoms_to_frame(atoms)

    def count_frames(self, path: Path) -> int:
        return sum(1 for _ in self._iter_atoms(path))

    def _iter_atoms(self, path: Path) -> Iterator[Any]:
        with ensure_uncompressed(path, copy=self.name == "db") as source:  # opening a database may write to it
            if (end := _END_RECORDS.get(self.name)) and b"\n" + end not in source.read_bytes():
                raise InputError(f"the file is truncated: it has no {end.decode()!r} record")
            arguments = {"parallel": False, "do_not_split_by_at_sign": True} | _READ_ARGUMENTS.get(self.name, {})
            images = ase.io.iread(str(source.absolute()), ":", self.name, **arguments)
            nonempty = itertools.dropwhile(lambda atoms: not len(atoms), self._translate_errors(images))
            if (previous := next(nonempty, None)) is None:
                raise InputError(f"ASE finds no atoms in it as {self.name}")
            if not _ends_inside_row(source):
                yield previous
                yield from nonempty
                return
            for atoms in nonempty:
                yield previous
                previous = atoms
            yield TruncatedFrameError("the last frame is truncated inside a row (if it is complete, add a line feed)")

    def _translate_errors(self, images: Iterator[Any]) -> Iterator[Any]:
        while True:
            with (
                translate_parser_errors(f"ASE cannot read it as {self.name}; it may be truncated"),
                warnings.catch_warnings(action="ignore"),  # about calculators and metadata, which are not used
            ):
                warnings.filterwarnings("error", "Wrong number .* of tokens")  # ASE would drop that CIF row
                if (atoms := next(images, None)) is None:
                    return
            check_particle_count(len(atoms))
            if self.name == "cif":
                _check_cif_formula(atoms)
            yield atoms


def _check_cif_formula(atoms: Any) -> None:
    """Raise InputError if the block ends in its list of sites, and has fewer atoms than its formula."""
    tags = [tag for tag in atoms.info if tag.startswith("_")]
    terms = re.findall(r"([A-Z][a-z]?)([0-9]*\.?[0-9]+)?", str(atoms.info.get("_chemical_formula_sum", "")))
    expected = sum(float(count or 1) for symbol, count in terms if symbol not in ("H", "D"))  # often not located
    if tags[-1].startswith("_atom_site_") and "aniso" not in tags[-1] and len(atoms) + 0.5 < expected:
        raise InputError(f"the file is truncated: it has {len(atoms):,} atoms, but its formula has {expected:g}")


def _ends_inside_row(path: Path) -> bool:
    """Return whether an unterminated last line is shorter than the fixed-width rows before it."""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 1024))
        *rows, last = (tail := file.read()).split(b"\n")[-3:]
    is_table = len(rows) == 2 and len(rows[0]) == len(rows[1]) and b"\0" not in tail and rows[1].count(b".") >= 3
    return is_table and 0 < len(last) < len(rows[1].rstrip()) and (b"." in last or last.isspace())


def detect_ase_format(path: Path, head: bytes) -> AseFormat | None:
    name = strip_compression_suffix(path)
    suffix = Path(name).suffix.lower().lstrip(".")
    try:
        by_content = match_magic(head)
    except UnknownFileTypeError:
        by_content = None
    by_name = next((io_format for io_format in ioformats.values() if io_format.match_name(name)), None)
    match = by_content or by_name or extension2format.get(suffix) or ioformats.get(suffix)
    excluded = _UNSAFE_FORMATS | _NATIVE_FORMATS
    return AseFormat(match.name) if match and match.can_read and match.name not in excluded else None
