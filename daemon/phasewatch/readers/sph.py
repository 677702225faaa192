"""The .sph and .osph files of event-driven hard-sphere codes.

A frame is `N` or `& N`; a box; then N rows of `letter x y z radius`, to which .osph adds columns.
The box is `Lx Ly Lz`, nine numbers for three cell vectors, or `ball R` for an open system.
"""

import numpy as np

from phasewatch.readers import row_kernel
from phasewatch.readers.base import SpeciesMap
from phasewatch.readers.limits import check_particle_count
from phasewatch.readers.line_reader import LineReader, parse_floats, parse_integer
from phasewatch.readers.table import read_table, skip_table
from phasewatch_schemas.frame import Frame

_COLUMNS = row_kernel.NAME, row_kernel.X, row_kernel.Y, row_kernel.Z, row_kernel.RADIUS


def read_frame(reader: LineReader, species: SpeciesMap) -> Frame:
    count, box = _read_header(reader)
    if box.startswith("ball"):
        return read_table(reader, count, _COLUMNS).to_frame()
    if len(box.partition("#")[0].split()) == 9:
        cell = np.reshape(parse_floats(box, 9, "three cell vectors"), (3, 3))
    else:
        cell = np.diag(parse_floats(box, 3, "three box lengths or 'ball R'"))
    table = read_table(reader, count, _COLUMNS)
    if cell[2].any():
        return table.to_frame(cell=cell)
    cell[2, 2] = 1  # disks are written with a box height of 0
    return table.to_frame(cell=cell, dimensions=2)


def skip_frame(reader: LineReader) -> None:
    skip_table(reader, _read_header(reader)[0])


def _read_header(reader: LineReader) -> tuple[int, str]:
    count, box = reader.read_content_line(), reader.read_content_line()
    return check_particle_count(parse_integer(count.removeprefix("&").strip(), "a number of particles")), box
