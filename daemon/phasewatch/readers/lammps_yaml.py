"""LAMMPS dumps of style yaml. With brackets and commas read as spaces, the data form an ordinary table."""

import numpy as np
from numpy.typing import NDArray

from phasewatch.readers.base import SpeciesMap
from phasewatch.readers.lammps_dump import Box, build_dump_frame, convert_bounds_to_cell, get_column_layout
from phasewatch.readers.limits import check_particle_count
from phasewatch.readers.line_reader import LineReader, parse_floats, parse_integer
from phasewatch.readers.scalars import parse_scalars
from phasewatch.readers.table import read_table, skip_table
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import Frame


def read_frame(reader: LineReader, species: SpeciesMap) -> Frame:
    header, count = _read_header(reader)
    column_names = ("-", *header["keywords"][0].split())
    columns = get_column_layout(column_names, by_type=any(key.isdigit() for key in species))
    table = read_table(reader, count, columns, exact=True)
    _skip_document_end(reader)
    bounds = header["box"][1:]
    if len(bounds) not in (3, 4) or len(flags := header["boundary"][0].split()) != 6:
        raise InputError("the box needs three pairs of bounds and six boundary flags")
    tilts = parse_floats(bounds[3], 3, "three tilts") if len(bounds) == 4 else [0.0] * 3
    cell, origin = convert_bounds_to_cell(
        [[*parse_floats(bounds[axis], 2, "two bounds"), tilts[axis]] for axis in range(3)]
    )
    box = Box(cell, origin, [flag == "p" for flag in flags[::2]])
    time = parse_floats(header["time"][0], 1, "a time")[0] if "time" in header else None
    if any(tilts) and "x" in column_names:
        _check_orientation(table.positions, box)
    frame = build_dump_frame(table, column_names, columns, box, parse_integer(header["timestep"][0], "a step"), time)
    if len(thermo := header.get("thermo", [])) == 3:
        scalars = parse_scalars(zip(thermo[1].split()[1:], thermo[2].split()[1:], strict=False))
        frame.scalars = {name: value for name, value in scalars.items() if name not in ("step", "time")}
    return frame


def skip_frame(reader: LineReader) -> None:
    skip_table(reader, _read_header(reader)[1])
    _skip_document_end(reader)


def _read_header(reader: LineReader) -> tuple[dict[str, list[str]], int]:
    """Return each key's value followed by its list items, and the atom count."""
    reader.treat_as_spaces(b"[],")
    header: dict[str, list[str]] = {}
    values: list[str] = []
    while (line := reader.read_content_line()) != "data:":
        if line.startswith("-"):
            values += [line[1:].strip()] if len(values) < 9 else []
        else:
            key, _, value = line.partition(":")
            header[key] = values = [value.strip()]
    if missing := {"timestep", "natoms", "boundary", "box", "keywords"} - header.keys():
        raise InputError(f"the header lacks {', '.join(sorted(missing))}")
    return header, check_particle_count(parse_integer(header["natoms"][0], "a number of atoms"))


def _check_orientation(positions: NDArray[np.float64], box: Box) -> None:
    """With `triclinic/general`, LAMMPS writes rotated positions but the unrotated box, so the rotation is lost."""
    if not len(positions) or not (volume := abs(np.linalg.det(box.cell))) > 0:
        return
    reciprocal = np.linalg.inv(box.cell)[:, box.pbc]
    distances = (abs((positions - box.origin) @ reciprocal - 0.5) - 0.5) / np.linalg.norm(reciprocal, axis=0)
    spacings_outside = distances.max(axis=1, initial=0) / np.cbrt(volume / len(positions))
    # Between neighbor list builds, atoms do leave the box by a fraction of their spacing.
    if np.mean(spacings_outside > 0.3) > 0.1 or np.mean(spacings_outside > 2) > 0.001:
        raise InputError(
            "many atoms lie outside the box, as in a yaml dump with triclinic/general, which lacks the cell vectors;"
            " use dump custom, or omit triclinic/general"
        )


def _skip_document_end(reader: LineReader) -> None:
    if reader.skip_to_content() and reader.peek_line() == "...":
        reader.read_line()
