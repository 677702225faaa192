"""Lattices that belong to no class, from which a model learns to answer `unknown`."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from ase import Atoms
from ase.build import bulk
from ase.geometry import cellpar_to_cell
from ase.spacegroup import Spacegroup
from numpy.random import Generator
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from recipes.structures import THIRDS, find_nearest, make_cell, set_targets

_IMAGE_SHIFTS = np.indices((3, 3, 3)).reshape(3, -1).T - 1


def make_listed_cells() -> dict[str, Atoms]:
    """Return the unit cells of common structures that training uses as examples of `unknown`."""
    manganese = [(0, 0, 0), (0.3175,) * 3, (0.357, 0.357, 0.0345), (0.0896, 0.0896, 0.282)]
    sigma = [(0, 0, 0), (0.399, 0.399, 0), (0.463, 0.131, 0), (0.739, 0.066, 0), (0.183, 0.183, 0.252)]
    return {
        "simple hexagonal": make_cell(191, "H", [(0, 0, 0)], (1, 1, 0.95)),
        "beta tin": make_cell(141, "H", [(0, 0, 0)], (1, 1, 0.546)),
        "fluorite": bulk("HHe2", "fluorite", a=1, cubic=True),
        "perovskite": make_cell(221, "HHeLi", [(0, 0, 0), (0.5, 0.5, 0.5), (0.5, 0.5, 0)]),
        "sigma": make_cell(136, "H5", sigma, (1, 1, 0.518)),
        "omega": make_cell(191, "HH", [(0, 0, 0), (*THIRDS, 0.5)], (1, 1, 0.612)),
        "NiAs": make_cell(194, "HHe", [(0, 0, 0), (*THIRDS, 0.25)], (1, 1, 1.39)),
        "pyrochlore": make_cell(227, "H", [(0.125, 0.125, 0.125)]),
        "BC8": make_cell(206, "H", [(0.1, 0.1, 0.1)]),
        "rutile": make_cell(136, "HHe", [(0, 0, 0), (0.305, 0.305, 0)], (1, 1, 0.644)),
        "corundum": make_cell(167, "HHe", [(0, 0, 0.352), (0.306, 0, 0.25)], (1, 1, 2.73)),
        "spinel": make_cell(227, "HHeLi", [(0.125,) * 3, (0.5,) * 3, (0.263,) * 3], setting=2),
        "AlB2": make_cell(191, "HHe", [(0, 0, 0), (*THIRDS, 0.5)], (1, 1, 1.08)),
        "beta manganese": make_cell(213, "HH", [(0.0636,) * 3, (0.125, 0.2022, 0.4522)]),
        "FeSi": make_cell(198, "HHe", [(0.137,) * 3, (0.842,) * 3]),
        "Al2Cu": make_cell(140, "HHe", [(0.158, 0.658, 0), (0, 0, 0.25)], (1, 1, 0.804)),
        "CaCu5": make_cell(191, "HHeHe", [(0, 0, 0), (*THIRDS, 0), (0.5, 0, 0.5)], (1, 1, 0.8)),
        "alpha manganese": make_cell(217, "H4", manganese),
        "sodalite": make_cell(229, "H", [(0.25, 0, 0.5)]),
        "cristobalite": make_cell(227, "HHe", [(0, 0, 0), (0.125, 0.125, 0.125)]),
        "quartz": make_cell(154, "HHe", [(0.4697, 0, 2 / 3), (0.4135, 0.2669, 0.7858)], (1, 1, 1.1)),
    }


def make_held_out_cells() -> dict[str, Atoms]:
    """Return the unit cells of structures that are left out of training, to test whether they are `unknown`."""
    cementite = [(0.036, 0.25, 0.852), (0.186, 0.063, 0.328), (0.89, 0.25, 0.45)]
    return {
        "tungsten carbide": make_cell(187, "HHe", [(0, 0, 0), (*THIRDS, 0.5)], (1, 1, 0.976)),
        "pyrite": make_cell(205, "HHe", [(0, 0, 0), (0.385,) * 3]),
        "cuprite": make_cell(224, "HHe", [(0, 0, 0), (0.25,) * 3]),
        "anatase": make_cell(141, "HHe", [(0, 0, 0), (0, 0, 0.208)], (1, 1, 2.51)),
        "CaB6": make_cell(221, "HHe", [(0, 0, 0), (0.202, 0.5, 0.5)]),
        "MoS2": make_cell(194, "HHe", [(*THIRDS, 0.25), (*THIRDS, 0.621)], (1, 1, 3.89)),
        "selenium": make_cell(152, "H", [(0.2254, 0, 1 / 3)], (1, 1, 1.135)),
        "gallium": make_cell(64, "H", [(0, 0.1549, 0.081)], (1, 1.695, 1.001)),
        "alpha uranium": make_cell(63, "H", [(0, 0.1025, 0.25)], (1, 2.057, 1.736)),
        "NaZn13": make_cell(226, "HHeHe", [(0.25,) * 3, (0, 0, 0), (0, 0.1806, 0.1192)]),
        "Zr4Al3": make_cell(191, "HHeHe", [(0.5, 0, 0), (0, 0, 0.25), (*THIRDS, 0.5)], (1, 1, 0.992)),
        "cementite": make_cell(62, "HHHe", cementite, (1, 1.325, 0.889)),
        "CrB": make_cell(63, "HHe", [(0, 0.146, 0.25), (0, 0.44, 0.25)], (1, 2.647, 0.988)),
        "gyroid": make_cell(214, "H", [(0.125,) * 3]),
    }


def generate_random_cells(random: Generator) -> Iterator[Atoms]:
    """Generate unit cells of any space group, with one to three species and at least three bonds per atom."""
    while True:
        group = int(random.integers(*random.choice([(1, 75), (75, 143), (143, 195), (195, 231)])))
        rotations, translations = _get_symmetry_operations(group)
        lengths = np.exp(random.uniform(-0.5, 0.5, 3))
        if group >= 75:
            lengths[1 : 3 if group >= 195 else 2] = lengths[0]
        is_hexagonal = 143 <= group < 195
        cell = cellpar_to_cell(
            [*lengths, 90, random.uniform(90, 120) if group < 16 else 90, 120 if is_hexagonal else 90]
        )
        orbits = []
        for site in random.choice([0, 0, 0.5, 0.25, *random.uniform(0.05, 0.45, 2)], (random.integers(1, 4), 3)):
            site[:2] = THIRDS if is_hexagonal and random.random() < 0.4 else site[:2]
            orbits.append(np.unique((rotations @ site + translations).round(6) % 1, axis=0))
        positions = np.concatenate(orbits) @ cell
        if len(positions) > 32:
            continue
        images = (positions + (_IMAGE_SHIFTS @ cell)[:, None]).reshape(-1, 3)
        distances = np.partition(cdist(positions, images), (1, 3), axis=1)
        spacing = distances[:, 1].min()
        if len(positions) * spacing**3 > 0.4 * np.linalg.det(cell) and distances[:, 3].mean() < 1.4 * spacing:
            elements = random.integers(1, random.integers(2, 5), len(orbits))
            yield Atoms(np.repeat(elements, [len(orbit) for orbit in orbits]), positions, cell=cell, pbc=True)


@cache
def _get_symmetry_operations(group: int) -> tuple[np.ndarray, np.ndarray]:
    return Spacegroup(group).get_op()


def add_hydrogen(oxygen: Atoms, random: Generator, hydrogen_bonded: bool = True) -> Atoms:
    """Return molecular water whose molecules point at neighbors if `hydrogen_bonded`, else in random directions."""
    nearest, vectors = find_nearest(oxygen, 4)
    bonds, donated = np.empty((len(oxygen), 2, 3)), set()
    for index in range(len(oxygen)):
        choices = sorted(random.permutation(4), key=lambda choice: (nearest[index, choice], index) in donated)[:2]
        donated |= {(index, nearest[index, choice]) for choice in choices}
        bonds[index] = vectors[index, choices]
    if not hydrogen_bonded:
        bonds = np.array([(0.79, 0.61, 0), (-0.79, 0.61, 0)]) @ Rotation.random(len(oxygen), rng=random).as_matrix()
    positions = oxygen.positions[:, None] + 0.96 * bonds / np.linalg.norm(bonds, axis=2, keepdims=True)
    water = Atoms(f"O{len(oxygen)}H{2 * len(oxygen)}", np.vstack([oxygen.positions, *positions]), cell=oxygen.cell)
    water.pbc = oxygen.pbc
    return set_targets(water, "unknown")
