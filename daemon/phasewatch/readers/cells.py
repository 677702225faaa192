"""Cell geometry that several formats share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import Frame


def convert_parameters_to_cell(lengths: Sequence[float], angles: Sequence[float]) -> NDArray[np.float64]:
    """Return the (3, 3) cell vectors for three lengths and the angles alpha, beta and gamma in degrees."""
    from ase.geometry import cellpar_to_cell  # slow to import

    if not all(0 < length < np.inf for length in lengths) or not 2 * max(angles) < sum(angles) < 360:
        raise InputError(f"the lengths {list(lengths)} and angles {list(angles)} do not form a cell")
    return cellpar_to_cell([*lengths, *angles])


def is_planar(positions: NDArray[np.floating], cell: NDArray[np.float64], origin: NDArray[np.float64]) -> bool:
    """Return whether the atoms form one plane in a thin box, since LAMMPS does not record that a run is 2D."""
    height = cell.item(2, 2)
    tolerance = 1e-5 * height  # scaled coordinates are rounded
    if len(positions) < 3 or not abs(positions.item(-1, 2) - positions.item(0, 2)) <= tolerance:
        return False
    with np.errstate(all="ignore"):
        if cell[2, :2].any() or cell[:2, 2].any() or not np.ptp(positions[:, 2]) <= tolerance:
            return False
        spacing = np.sqrt(abs(np.linalg.det(cell[:2, :2])) / len(positions))
        contains_zero = origin[2] < 0 < origin[2] + height and abs(positions[0, 2]) <= tolerance
        return bool(height < (3 if contains_zero else 0.25) * spacing)


def build_originless_frame(positions: NDArray[np.floating], cell: NDArray[np.float64] | None, **header: Any) -> Frame:
    """Build a frame for a format without a cell origin, which LAMMPS may have written for a 2D run."""
    is_2d = cell is not None and is_planar(positions, cell, -cell.sum(axis=0) / 2)
    return Frame(positions, cell, dimensions=2 if is_2d else 3, **header)
