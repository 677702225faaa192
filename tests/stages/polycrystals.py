"""Synthetic polycrystals with known grains and orientations."""

import numpy as np
from ase.build import bulk, graphene
from scipy.spatial import KDTree

from phasewatch import Frame

# The nearest-neighbor distance is 1. Cubic axes are along x, y and z; hexagonal a is along x and c along z.
UNIT_CELLS = {
    "fcc": bulk("Cu", "fcc", 2**0.5, cubic=True),
    "bcc": bulk("Fe", "bcc", 2 / 3**0.5, cubic=True),
    "simple_cubic": bulk("Po", "sc", 1),
    "hcp": bulk("Mg", "hcp", 1, covera=(8 / 3) ** 0.5),
    "cubic_diamond": bulk("Si", "diamond", 4 / 3**0.5, cubic=True),
    "hex_diamond": bulk("CC", "wurtzite", (8 / 3) ** 0.5, covera=(8 / 3) ** 0.5),
}
PLANAR_CELLS = {
    "hexagonal": UNIT_CELLS["hcp"][:1],
    "square": UNIT_CELLS["simple_cubic"],
    "honeycomb": graphene(a=3**0.5, vacuum=1),
}


def make_polycrystal(lattice, rotations, side, jitter=0.03, seed=0, pbc=True):
    """Return a Voronoi polycrystal in a cube or square of edge `side`, and each particle's index into `rotations`."""
    rng, dimensions = np.random.default_rng(seed), 2 if lattice in PLANAR_CELLS else 3
    unit = (UNIT_CELLS | PLANAR_CELLS)[lattice]
    cell, basis = unit.cell[:dimensions, :dimensions], unit.positions[:, :dimensions]
    reach = np.ceil(side * dimensions**0.5 / 2 * np.linalg.norm(np.linalg.inv(cell), axis=0)).astype(int) + 1
    shifts = (np.indices(2 * reach + 1).reshape(dimensions, -1).T - reach) @ cell
    sites = (shifts[:, None] + basis).reshape(-1, dimensions)
    centers, parts = rng.random((len(rotations), dimensions)) * side, []
    tree = KDTree(centers, boxsize=side)
    for index, matrix in enumerate(rotations.as_matrix()[:, :dimensions, :dimensions]):
        rotated = sites @ matrix.T
        positions = (rotated[(np.abs(rotated) < side / 2).all(axis=1)] + centers[index]) % side
        parts.append(positions[tree.query(positions)[1] == index])
    positions, grains = np.vstack(parts), np.repeat(np.arange(len(parts)), list(map(len, parts)))
    overlapping = KDTree(positions, boxsize=side).query_pairs(0.7, output_type="ndarray")[:, 1]
    positions, grains = np.delete(positions, overlapping, axis=0), np.delete(grains, overlapping)
    return Frame(positions + rng.normal(0, jitter, positions.shape), [side] * dimensions, pbc), grains
