"""Detect the format of a trajectory file from its content or, if that is ambiguous, from its name."""

import re
from pathlib import Path

from phasewatch.readers import (
    dcd,
    gromacs_binary,
    hoomd_gsd,
    lammps_binary,
    lammps_data,
    lammps_dump,
    lammps_yaml,
    sph,
    vasp,
    xyz,
)
from phasewatch.readers.base import Format, RandomAccessFormat, SingleFrameFormat, TextFormat
from phasewatch.readers.decompression import open_decompressed, strip_compression_suffix
from phasewatch.readers.line_reader import decode_text
from phasewatch.readers.molecular_text import GroParser, PdbParser
from phasewatch_schemas.errors import InputError

HDF5_MAGIC = b"\x89HDF"
_HEAD_BYTES = 50_000


def _compile_template(template: str) -> re.Pattern[str]:
    """N matches a number, a space matches whitespace, and $ matches to the next line with content."""
    number, end = r"[-+]?[.0-9][-+.0-9eEdD]*+", r"[^\n]*+\n(?:\s*+#[^\n]*+\n)*+\s*+"
    return re.compile(template.replace(" ", r"[ \t]++").replace("N", number).replace("$", end))


_DUMP = _compile_template(r"(?:#$)?ITEM:")
_YAML = _compile_template(r"(?:#$)?---$creator: LAMMPS")
_SPH = _compile_template(
    r"(?:#$)?(?:&\s*+)?[0-9]++(?=\s)$(?:N N N|ball)$(?:[a-zA-Z] N N N N|(?:&\s*+)?[0-9]++\s*\n|\Z)"
)
_COUNT = _compile_template(r"(?:#$)?(?:&\s*+)?[0-9]++(?!\S)")
_XYZ = _compile_template(r"[0-9]++[^\S\n]*+\n$(?:\S++ N N N|N N N)|[0-9]++\s*\n[^\n]*?(?i:lattice|properties)\s*=")
_VASP = _compile_template(r"$N$(?:N N N$){3}(?:[A-Za-z]$)*+[0-9]++\s")
_DATA = [re.compile(rf"(?m)^[-+.\deE \t]++{words}\b") for words in ("atoms", r"(xlo\s+xhi|avec|atom\s+types)")]
_GRO = re.compile(r".*\n *\d+\s*\n[ \d]{4}\d.{10}[ \d]{4}\d( *-?\d+\.\d{3,}){3}")
_PDB = re.compile(r"(?m)^(ATOM  |HETATM).{24}( *-?\d+\.\d{3}){3}")


def detect_format(path: Path) -> Format:
    """Return the reader for `path`. Raises InputError if it is not a trajectory."""
    if not path.is_file() and path.exists():
        raise InputError("is not a regular file; write a pipe's contents to a file first")
    with open_decompressed(path) as stream:
        head = stream.read(_HEAD_BYTES)
    if head.startswith(b"ITEM: TIMESTEP\n"):  # a fast path for directories with one dump per step
        return TextFormat(lammps_dump)
    if binary_format := _detect_binary_format(head):
        return binary_format
    if head.startswith(b"PickleTrajectory"):
        raise InputError("an old ASE trajectory is a pickle, which could run code; convert it with ASE")
    if not (text := decode_text(head).removeprefix("\ufeff")) or text.isspace():
        raise InputError("the file is empty")
    if text_format := _detect_text_format(text, strip_compression_suffix(path)):
        return text_format
    from phasewatch.readers.ase_formats import detect_ase_format  # ase.io is slow to import

    if ase_format := detect_ase_format(path, head):
        return ase_format
    raise InputError(
        "unknown format: expected a LAMMPS dump or data file, .sph, XYZ, GSD, DCD, XTC, TRR, .gro, PDB, VASP or a"
        " format of ASE; text must be UTF-8 with LF or CRLF line endings"
    )


def _detect_binary_format(head: bytes) -> Format | None:
    if head.startswith(hoomd_gsd.MAGIC):
        return RandomAccessFormat(hoomd_gsd.open_frames)
    if dcd.MAGIC.match(head):
        return RandomAccessFormat(dcd.open_frames)
    if gromacs_binary.MAGIC.match(head):
        return RandomAccessFormat(gromacs_binary.open_frames)
    if lammps_binary.MAGIC.match(head):
        return lammps_binary.BinaryDumpFormat()
    if head.startswith(HDF5_MAGIC):
        from phasewatch.readers import run_file  # h5py is slow to import

        return RandomAccessFormat(run_file.open_frames)
    return None


def _detect_text_format(head: str, name: str) -> Format | None:
    suffix, content = Path(name).suffix.lower(), head.lstrip()
    if "\n" not in head:
        return None
    if _DUMP.match(content):
        return TextFormat(lammps_dump)
    if _YAML.match(content):
        return TextFormat(lammps_yaml, is_seekable=False)
    if suffix in (".xyz", ".extxyz", ".exyz") and _COUNT.match(content):
        return TextFormat(xyz)
    if _SPH.match(content) or (suffix in (".sph", ".osph") and _COUNT.match(content) and not name.startswith("press.")):
        return TextFormat(sph)
    if suffix == ".gro" or _GRO.match(head):
        return TextFormat(GroParser())
    if all(pattern.search(head) for pattern in _DATA):
        return SingleFrameFormat(lammps_data.read_frame)
    if _VASP.match(head):
        return TextFormat(vasp.VaspParser(is_trajectory="XDATCAR" in name.upper()), is_seekable=False)
    if _XYZ.match(content):
        return TextFormat(xyz)
    return TextFormat(PdbParser(), is_seekable=False) if suffix == ".pdb" or _PDB.search(head) else None
