"""Cells for formats that require the first vector along x and the second in the xy plane."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phasewatch_schemas.frame import Frame

OPEN_AXIS_MARGIN = 0.5  # in a format whose box is always periodic, this keeps particles apart from their images


class TriangularBox(NamedTuple):
    positions: NDArray[np.floating]
    cell: NDArray[np.float64]
    origin: NDArray[np.float64]


def make_triangular_box(frame: Frame, *, margin: float = 0.0) -> TriangularBox:
    """Rotate `frame` so that its cell is lower triangular.

    Open axes are extended to contain every particle, plus the fraction `margin` of that extent on each side.
    """
    if frame.cell is not None and frame.pbc.all() and _is_lower_triangular(frame.cell):
        return TriangularBox(frame.positions, frame.cell, frame.origin)
    positions, origin = frame.positions, frame.origin.copy()
    cell = np.eye(3) if frame.cell is None else frame.cell.copy()
    if np.linalg.det(cell) == 0:  # open axes may have zero vectors: use unit vectors normal to the periodic ones
        cell[~frame.pbc] = np.linalg.svd(cell * frame.pbc[:, None])[2][frame.pbc.sum() :]
    if np.linalg.det(cell) < 0:  # the same lattice with a right-handed basis
        origin, cell[2] = origin + cell[2], -cell[2]
    if not _is_lower_triangular(cell):
        rotation, triangle = np.linalg.qr(cell.T)
        rotation *= np.sign(np.diag(triangle))
        positions, origin, cell = positions @ rotation, origin @ rotation, np.tril(cell @ rotation)
    for axis in np.flatnonzero(~frame.pbc[: frame.dimensions] & (len(frame) > 0)):
        scaled = (positions - origin) @ np.linalg.inv(cell)[:, axis]
        low, high = scaled.min(), scaled.max()
        if frame.cell is not None:
            low, high = min(low, 0), max(high, 1)
        padding = margin * (high - low) if high > low else 0.5
        origin, cell[axis] = origin + (low - padding) * cell[axis], (high - low + 2 * padding) * cell[axis]
    if frame.dimensions == 2 and frame.cell is None:
        origin[2] = -0.5
    return TriangularBox(positions, cell, origin)


def _is_lower_triangular(cell: NDArray[np.float64]) -> bool:
    return not (cell[0, 1] or cell[0, 2] or cell[1, 2]) and min(cell.diagonal()) > 0
