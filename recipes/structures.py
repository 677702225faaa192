"""Ideal structures as ASE atoms. `arrays["target"]` holds each atom's class.

A target is a class name, several acceptable names joined by "|", or empty for an atom that training ignores.
"""

import itertools
from functools import cache

import numpy as np
from ase import Atoms
from ase.build import bulk
from ase.spacegroup import crystal
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from phasewatch import Frame

type Site = tuple[float, float, float]

THIRDS = 1 / 3, 2 / 3


def set_targets(atoms: Atoms, targets: ArrayLike) -> Atoms:
    """Return a copy of `atoms` with `targets`, which is one string or one per atom."""
    atoms = atoms.copy()
    atoms.arrays["target"] = np.broadcast_to(targets, len(atoms)).astype(object)
    return atoms


def get_targets(atoms: Atoms) -> NDArray[np.object_]:
    return atoms.arrays["target"]


def convert_to_frame(atoms: Atoms, dimensions: int = 3) -> Frame:
    return Frame(atoms.positions, atoms.cell.array, atoms.pbc, atoms.get_chemical_symbols(), dimensions=dimensions)


def find_nearest(atoms: Atoms, count: int) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Return the (N, count) indices of each atom's nearest neighbors, and the (N, count, 3) vectors to them."""
    fractions = atoms.get_scaled_positions()
    heights = 1 / np.linalg.norm(atoms.cell.reciprocal(), axis=1)
    margin = 1.3 * (count * atoms.get_volume() / len(atoms) / 4) ** (1 / 3) / heights
    shifts = list(itertools.product(*((0, -1, 1) if periodic else (0,) for periodic in atoms.pbc)))
    images = (fractions + np.array(shifts)[:, None]).reshape(-1, 3)
    rows = np.flatnonzero(((np.abs(images - 0.5) < 0.5 + margin) | ~atoms.pbc).all(axis=1))
    points = images[rows] @ atoms.cell
    nearest = KDTree(points).query(points[: len(atoms)], count + 1)[1][:, 1:]
    return rows[nearest] % len(atoms), points[nearest] - points[: len(atoms), None]


def measure_spacing(atoms: Atoms) -> float:
    """Return the median distance to the nearest neighbor."""
    return float(np.median(np.linalg.norm(find_nearest(atoms, 1)[1], axis=2)))


def scale_atoms(atoms: Atoms, transform: ArrayLike) -> Atoms:
    """Return `atoms` scaled by one factor, by one per axis, or by a (3, 3) matrix."""
    matrix = np.asarray(transform) if np.ndim(transform) == 2 else np.eye(3) * transform
    atoms = atoms.copy()
    atoms.cell, atoms.positions = atoms.cell.array @ matrix, atoms.positions @ matrix
    return atoms


def make_supercell(cell: Atoms, atom_count: int = 500, spacing: float = 1.0) -> Atoms:
    """Repeat `cell` into a near-cube of about `atom_count` atoms whose nearest neighbors are `spacing` apart."""
    side = (cell.get_volume() * atom_count / len(cell)) ** (1 / 3)
    atoms = cell.repeat(np.maximum(np.round(side / cell.cell.lengths()), 2).astype(int))
    return scale_atoms(atoms, spacing / measure_spacing(atoms))


def make_cell(group: int, symbols: str, sites: list[Site], lengths: Site = (1, 1, 1), setting: int = 1) -> Atoms:
    """Return the unit cell of space `group` with one of `symbols` on each of the Wyckoff `sites`."""
    angles = 90, 90, 120 if 143 <= group < 195 else 90
    return crystal(symbols, sites, spacegroup=group, cellpar=[*lengths, *angles], setting=setting)


def make_stacking(shifts: ArrayLike, row_length: int = 7, tetrahedral: bool = False) -> Atoms:
    """Stack close-packed layers with in-plane spacing 1. A layer between equal shifts is cubic, else hexagonal.

    Parameters
    ----------
    shifts
        +1 or -1 for each layer; the sum must be a multiple of 3.
    row_length
        Atoms along x.
    tetrahedral
        Whether to add a second species above each atom, which gives the polytypes of zincblende and wurtzite.
    """
    shifts, row_height, layer_height = np.asarray(shifts), np.sqrt(3) / 2, np.sqrt(2 / 3)
    row_count = 2 * round(row_length / row_height / 2)
    layer = np.array([(i + j % 2 / 2, j * row_height, 0) for i in range(row_length) for j in range(row_count)])
    origins = np.column_stack([0 * shifts, np.cumsum(shifts) * 2 * row_height / 3, np.arange(len(shifts))])
    positions = (origins[:, None] * (1, 1, layer_height) + layer).reshape(-1, 3)
    cell = row_length, row_count * row_height, len(shifts) * layer_height
    names = ("zincblende", "wurtzite") if tetrahedral else ("fcc", "hcp")
    targets = np.repeat(np.where(shifts == np.roll(shifts, -1), *names), len(layer))
    atoms = set_targets(Atoms(f"H{len(positions)}", positions, cell=cell, pbc=True), targets)
    if tetrahedral:
        second = atoms.copy()
        second.numbers[:], second.positions[:, 2] = 2, positions[:, 2] + 0.75 * layer_height
        atoms += second
    return atoms


def sample_shifts(random: Generator, layer_count: int = 12) -> NDArray[np.int_]:
    """Return periodic shifts for `make_stacking`, from isolated twins in fcc to isolated faults in hcp."""
    while True:
        shifts = np.cumprod(np.where(random.random(layer_count) < random.uniform(0.15, 0.85), -1, 1))
        if shifts.sum() % 3 == 0:
            return shifts


@cache
def make_known_cells() -> dict[str, Atoms]:
    """Return the unit cells of the classes of `crystals`. Elements only distinguish sublattices."""
    face_centers = [(0, 0, 0), (0.5, 0.5, 0)]
    clathrate_ii = [(0.125, 0.125, 0.125), (0.2174, 0.2174, 0.2174), (0.1830, 0.1830, 0.3712)]
    cells = {
        "fcc": bulk("H", "fcc", a=1, cubic=True),
        "hcp": bulk("H", "hcp", a=1, orthorhombic=True),
        "bcc": bulk("H", "bcc", a=1, cubic=True),
        "simple_cubic": bulk("H", "sc", a=1),
        "cubic_diamond": bulk("H", "diamond", a=1, cubic=True),
        "hex_diamond": bulk("HH", "wurtzite", a=1, orthorhombic=True),
        "graphene": make_cell(194, "HH", [(0, 0, 0.25), (*THIRDS, 0.25)], (1, 1, 2.73)),
        "a15": make_cell(223, "HHe", [(0.25, 0, 0.5), (0, 0, 0)]),
        "laves_c14": make_cell(194, "HeHH", [(*THIRDS, 0.063), (0, 0, 0), (0.83, 0.66, 0.25)], (1, 1, 1.633)),
        "laves_c15": make_cell(227, "HeH", [(0, 0, 0), (0.625, 0.625, 0.625)]),
        "clathrate I": make_cell(223, "HHH", [(0.25, 0, 0.5), (0.1837, 0.1837, 0.1837), (0, 0.3077, 0.1172)]),
        "clathrate II": make_cell(227, "HHH", clathrate_ii, setting=2),
        "rocksalt": bulk("HHe", "rocksalt", a=1, cubic=True),
        "b2": bulk("HHe", "cesiumchloride", a=1),
        "l1_0": make_cell(123, "HHHe", [*face_centers, (0, 0.5, 0.5)]),
        "l1_2": make_cell(221, "HeH", face_centers),
        "zincblende": bulk("HHe", "zincblende", a=1, cubic=True),
        "wurtzite": bulk("HHe", "wurtzite", a=1, orthorhombic=True),
    }
    return {name: set_targets(cell, name.split()[0]) for name, cell in cells.items()}


def make_polycrystal(cell: Atoms, lengths: ArrayLike, random: Generator, columnar: bool = False) -> Atoms:
    """Fill a periodic box with four Voronoi grains of `cell`, which must be orthorhombic.

    Parameters
    ----------
    lengths
        The sides of the box.
    columnar
        Whether grains rotate only about z, along which the box is then a whole number of cells.
    """
    lengths = np.array(lengths, float)
    seeds = (np.array([(0, 0, 0), (1, 1, 0), (1, 0, 1), (0, 1, 1)]) / 2 + random.uniform(0, 0.2, (4, 3))) * lengths
    if columnar:
        lengths[2], seeds[:, 2] = round(lengths[2] / cell.cell[2, 2]) * cell.cell[2, 2], 0
    block = cell.repeat(np.ceil(np.linalg.norm(lengths) / cell.cell.lengths()).astype(int))
    block.positions -= block.cell.lengths() / 2 + 1e-3
    atoms, seed_tree = block[:0], KDTree(seeds, boxsize=lengths)
    for index, seed in enumerate(seeds):
        rotation = Rotation.from_euler("z", random.uniform(0, 7)) if columnar else Rotation.random(rng=random)
        grain = block.copy()
        grain.positions = rotation.apply(block.positions)
        grain = grain[(np.abs(grain.positions) < lengths / 2).all(axis=1)]
        grain.positions += seed
        atoms += grain[seed_tree.query(grain.positions)[1] == index]
    atoms.cell = lengths
    return remove_overlaps(atoms, 0.72 * measure_spacing(cell.repeat(2)))


def remove_overlaps(atoms: Atoms, min_distance: float) -> Atoms:
    """Remove the later atom of each pair that is closer than `min_distance`."""
    nearest, vectors = find_nearest(atoms, 4)
    overlaps = (np.linalg.norm(vectors, axis=2) < min_distance) & (nearest < np.arange(len(atoms))[:, None])
    return atoms[~overlaps.any(axis=1)]
