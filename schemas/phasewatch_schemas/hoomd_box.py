"""Conversion from HOOMD's box parameters, shared by the GSD reader and the HOOMD hook."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray


def convert_box_to_cell(box: Iterable[float]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return the cell (3, 3) and origin (3,) of `box`: Lx, Ly, Lz, xy, xz, yz. In 2D, Lz = 0 becomes 1."""
    x, y, z, xy, xz, yz = map(float, box)
    cell = np.array([[x, 0, 0], [xy * y, y, 0], [xz * z, yz * z, z or 1]])
    return cell, -cell.sum(axis=0) / 2
