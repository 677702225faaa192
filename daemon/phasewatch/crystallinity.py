"""Measure which particles are in a crystal, independently of any model."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from phasewatch.descriptors import BondOrder
from phasewatch.neighbors import NeighborList
from phasewatch_schemas.frame import Frame

_NEIGHBOR_COUNTS = {3: 64, 2: 32}  # by dimensions
# In a disordered system, q_l averaged over n bonds is proportional to 1 / sqrt(n). These bound q_l * sqrt(n).
_MAX_DISORDERED_ORDER = {3: 3.8, 2: 6.0}


def find_crystalline(frame: Frame) -> tuple[NDArray[np.bool_], NeighborList, float]:
    """Return whether each particle is crystalline, the bonds that were used, and their cutoff radius.

    A particle is crystalline if the bond order over several neighbor shells, at any even degree from 4 to 12, exceeds
    what disorder gives. Unlike the order of the first shell, this also holds for open and complex lattices.
    """
    radius, neighbors = _estimate_radius(frame), NeighborList()
    order = BondOrder(radius, frame.dimensions).describe(frame, neighbors)[:, 3:12:2].max(axis=1)
    bond_counts = sum_over_neighbors(neighbors, neighbors.counts)
    return order * np.sqrt(bond_counts) > _MAX_DISORDERED_ORDER[frame.dimensions], neighbors, radius


def sum_over_neighbors(neighbors: NeighborList, values: NDArray[Any]) -> NDArray[Any]:
    """Return, for each particle, the sum of the (N,) `values` over its neighbors."""
    return np.diff(np.append(0, np.cumsum(values[neighbors.indices]))[neighbors.offsets])


def _estimate_radius(frame: Frame) -> float:
    """Scale the SANN shells of the densest particles, so that a surrounding gas has no effect."""
    neighbors = NeighborList()
    neighbors.search(frame)
    has_bonds = neighbors.counts > 0
    if not has_bonds.any():
        return 1.0
    shell_radii = np.maximum.reduceat(np.linalg.norm(neighbors.vectors, axis=1), neighbors.offsets[:-1][has_bonds])
    factors = (_NEIGHBOR_COUNTS[frame.dimensions] / neighbors.counts[has_bonds]) ** (1 / frame.dimensions)
    return float(np.quantile(shell_radii * factors, 0.1)) or 1.0
