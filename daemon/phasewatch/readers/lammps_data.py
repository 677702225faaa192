"""LAMMPS data files. They do not record the boundaries, which are assumed periodic."""

import re

import numpy as np
from numpy.typing import NDArray

from phasewatch.readers import row_kernel
from phasewatch.readers.base import SpeciesMap
from phasewatch.readers.cells import is_planar
from phasewatch.readers.errors import TruncatedFrameError
from phasewatch.readers.limits import check_particle_count
from phasewatch.readers.line_reader import LineReader, decode_text, parse_floats, parse_integer, quote_line
from phasewatch.readers.table import read_table
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import Frame

# The columns of each atom style: id, type, x, y, z, diameter, or a dash for anything else.
_STYLES = {
    style: layout
    for layout, styles in {
        "itxyz": "atomic oxdna",
        "it-xyz": "charge dpd mdpd",
        "i-txyz": "molecular bond angle",
        "i-t-xyz": "full amoeba",
        "i-t-xyz--------": "dielectric",
        "itd-xyz": "sphere",
        "it--xyz": "ellipsoid body peri edpd rheo",
        "it---xyz": "electron sph rheo/thermal",
        "it------xyz": "wavepacket",
        "it--------xyz": "smd",
        "i-td-xyz": "bpm/sphere",
        "i-t--xyz": "line tri",
        "i---txyz": "template",
        "it-xyz---": "dipole",
        "itxyz----": "spin",
    }.items()
    for style in styles.split()
}
_VARIABLE_STYLES = "hybrid", "tdpd"  # the columns of atomic, then any number of others
_COMMON_STYLES = "atomic", "molecular", "charge", "full", "sphere"  # tried when the file names no style
_KINDS = {
    "i": row_kernel.ID,
    "t": row_kernel.NAME,
    "x": row_kernel.X,
    "y": row_kernel.Y,
    "z": row_kernel.Z,
    "d": row_kernel.RADIUS,
    "-": row_kernel.IGNORED,
}
_HEADER_LINE = re.compile(r"((?:[-+.\d]\S*+\s++)++)([a-z][a-z\s]*+)")


def read_frame(reader: LineReader, species: SpeciesMap) -> Frame:
    step = re.search(r"timestep = ([0-9]{1,18})", reader.read_line())
    header = _read_header(reader)
    count = check_particle_count(parse_integer(header.get("atoms", "0"), "a number of atoms"))
    labels, style = _skip_to_atoms(reader) if count else ({}, "")
    layout = _detect_layout(reader, count, style, header) if count else _STYLES["atomic"]
    if style == "hybrid":
        layout = _detect_hybrid_layout(reader, count, header)
    table = read_table(reader, count, [_KINDS[letter] for letter in layout])
    if reader.skip_to_content() and reader.peek_line()[:1].isdigit():
        raise InputError(f"the Atoms section has more rows than the {count:,} declared")
    table.names = [name if name in species else labels.get(name, name) for name in table.names]
    if style == "hybrid" and not _has_angular_velocities(reader):
        table.radii = None
    if table.radii is not None:
        table.radii /= 2
    cell, origin = _parse_box(header)
    dimensions = 2 if is_planar(table.positions, cell, origin) else 3
    return table.to_frame(cell=cell, origin=origin, step=int(step[1]) if step else None, dimensions=dimensions)


def _read_header(reader: LineReader) -> dict[str, str]:
    """Return the numbers that precede each header keyword."""
    header = {}
    while reader.skip_to_content() and (match := _HEADER_LINE.fullmatch(reader.peek_line().partition("#")[0])):
        header[" ".join(match[2].split())] = match[1]
        reader.read_line()
    return header


def _skip_to_atoms(reader: LineReader) -> tuple[dict[str, str], str]:
    """Return the atom type labels, and the atom style if the file names one."""
    labels: dict[str, str] = {}
    section: list[str] = []
    while reader.skip_to_content():
        content, _, comment = reader.read_line().partition("#")
        fields = content.split()
        if fields == ["Atoms"]:
            return labels, "".join(comment.split()[:1]).removesuffix("/kk")
        if content[:1].isalpha():
            section = fields
        elif section == ["Atom", "Type", "Labels"] and len(fields) == 2:
            labels[fields[0]] = fields[1]
    raise TruncatedFrameError("the file ends before its Atoms section")


def _detect_layout(reader: LineReader, count: int, style: str, header: dict[str, str]) -> str:
    if not reader.skip_to_content():
        raise TruncatedFrameError("the file ends before its first atom")
    sample = _sample_rows(reader, count)
    if style in _VARIABLE_STYLES or not sample:
        return _STYLES["atomic"]
    width = len(sample[0])
    if width == len(_STYLES["atomic"]):
        return _STYLES["atomic"]
    if style in _STYLES and width - len(_STYLES[style]) in (0, 3):  # with or without image flags
        return _STYLES[style]
    types = {str(number + 1) for number in range(min(parse_integer(header.get("atom types", "1"), "a count"), 10_000))}
    sample = [fields for fields in sample if len(fields) == width]
    candidates: dict[tuple[str, ...], str] = {}  # keyed by the types that each layout yields
    for layout in map(_STYLES.__getitem__, _COMMON_STYLES):
        flags = [flag for fields in sample for flag in fields[len(layout) :]]
        if width - len(layout) in (0, 3) and all(flag.lstrip("+-").isdigit() for flag in flags):
            row_types = tuple(fields[layout.index("t")] for fields in sample)
            if all(name in types or name[0].isalpha() for name in row_types):
                candidates.setdefault(row_types, layout)
    max_type_count = max((len(set(row_types)) for row_types in candidates), default=0)
    best = [layout for row_types, layout in candidates.items() if len(set(row_types)) == max_type_count]
    if len(best) == 1 or (best and parse_integer(header.get("bonds", "0"), "a number of bonds")):
        return best[0]
    raise InputError(f"the atom style of {quote_line(reader.peek_line())} is ambiguous; name it, as in 'Atoms # full'")


def _sample_rows(reader: LineReader, count: int) -> list[list[str]]:
    lines = decode_text(reader.data[reader.cursor : reader.end]).splitlines()
    return [fields for line in lines[:count] if (fields := line.partition("#")[0].split())]


def _detect_hybrid_layout(reader: LineReader, count: int, header: dict[str, str]) -> str:
    """The file omits the sub-styles; that of spheres shows as two adjacent positive columns, diameter and density."""
    sample = _sample_rows(reader, count)
    if len(set(map(len, sample))) != 1 or header.keys() & {"ellipsoids", "bodies", "lines", "triangles"}:
        return "itxyz"
    extra = np.array([parse_floats(" ".join(fields[5:]), len(fields[5:]), "numbers") for fields in sample])
    is_positive = extra.min(axis=0) > 0
    candidates = np.flatnonzero(is_positive[:-1] & is_positive[1:]).tolist()
    if len(candidates) > 1:  # a molecule id may precede the diameter
        candidates = [column for column in candidates if (extra[:, column] % 1).any() or column > candidates[0]]
    return "itxyz" + "-" * candidates[0] + "d" if len(candidates) == 1 else "itxyz"


def _has_angular_velocities(reader: LineReader) -> bool:
    has_section = reader.skip_to_content() and reader.read_line().startswith("Velocities") and reader.skip_to_content()
    return has_section and len(reader.peek_line().split()) >= 7


def _parse_box(header: dict[str, str]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    def get_values(keyword: str, default: str) -> list[float]:
        return parse_floats(header.get(keyword, default), len(default.split()), f"numbers before '{keyword}'")

    if "avec" in header:
        cell = np.array([get_values("avec", "1 0 0"), get_values("bvec", "0 1 0"), get_values("cvec", "0 0 1")])
        return cell, np.array(get_values("abc origin", "0 0 0"))
    bounds = [get_values(f"{axis}lo {axis}hi", "-0.5 0.5") for axis in "xyz"]
    cell = np.diag([high - low for low, high in bounds])
    cell[1, 0], cell[2, 0], cell[2, 1] = get_values("xy xz yz", "0 0 0")
    return cell, np.array([low for low, _ in bounds])
