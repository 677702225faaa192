"""The neighbor directions and the rotational symmetries of the lattices whose orientation is fitted."""

import functools
import itertools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

MAX_DIRECTIONS = 14
MAX_SEEDS = 8

_CUBE = np.array(list(itertools.product((-1, 0, 1), repeat=3)), float)
_FACES, _EDGES, _CORNERS = (_CUBE[np.abs(_CUBE).sum(axis=1) == order] for order in (1, 2, 3))
_HEXAGON = np.array([[np.cos(angle), np.sin(angle), 0] for angle in np.radians(range(0, 360, 60))])
_TRIANGLE = (_HEXAGON[::2] + _HEXAGON[1::2]) / 3
_HCP = np.vstack([_HEXAGON, *(_TRIANGLE + np.array([0, 0, sign * np.sqrt(2 / 3)]) for sign in (1, -1))])


class Lattice(NamedTuple):
    class_names: tuple[str, ...]  # of a model's classes that have this lattice
    dimensions: tuple[int, ...]
    directions: NDArray[np.float64]
    is_hexagonal: bool
    # If not 0, a particle has this many bonds, and `directions` lead to its neighbors' neighbors.
    bond_count: int = 0


LATTICES = (
    Lattice(("fcc", "l1_0", "l1_2"), (3,), _EDGES, False),
    Lattice(("hcp",), (3,), _HCP, True),
    Lattice(("cubic_diamond", "diamond", "zincblende", "beta_cristobalite"), (3,), _EDGES, False, 4),
    Lattice(("hex_diamond", "wurtzite", "beta_tridymite"), (3,), _HCP, True, 4),
    Lattice(("bcc", "b2"), (3,), np.vstack([_CORNERS, _FACES]), False),
    Lattice(("simple_cubic", "rocksalt"), (3,), _FACES, False),
    Lattice(("graphene", "honeycomb"), (2, 3), _HEXAGON, True, 3),
    Lattice(("hexagonal",), (2,), _HEXAGON, True),
    Lattice(("square",), (2,), _FACES[_FACES[:, 2] == 0], False),
)
POLYTYPE_PAIRS = (0, 1), (2, 3)  # cubic and hexagonal stackings of the same layers, as indices into LATTICES
# Ordered classes whose nearest neighbors do not define a lattice orientation.
UNORIENTED_KEYWORDS = "icosahedral", "a15", "laves", "clathrate", "quartz", "coesite", "stishovite"


class LatticeTables(NamedTuple):
    """LATTICES as arrays for kernels, with L rows. Quaternions are (x, y, z, w)."""

    directions: NDArray[np.float64]  # (L, MAX_DIRECTIONS, 3) unit vectors
    direction_counts: NDArray[np.int64]
    bond_counts: NDArray[np.int64]
    inverse_inertia: NDArray[np.float64]  # (L, 3) of the directions, about the axes
    seed_cosines: NDArray[np.float64]  # of the smallest angle between two directions
    seeds: NDArray[np.float64]  # (L, MAX_SEEDS, 4) the axes of each inequivalent pair at that angle
    seed_counts: NDArray[np.int64]
    symmetries: NDArray[np.float64]  # (L, 24, 4); the hexagonal group is listed twice
    polytype_rotations: NDArray[np.float64]  # from a cubic orientation to each coherent hexagonal one


@functools.cache
def build_lattice_tables() -> LatticeTables:
    cubic, hexagonal = Rotation.create_group("O"), Rotation.create_group("D6")
    directions, seeds = np.zeros((len(LATTICES), MAX_DIRECTIONS, 3)), np.zeros((len(LATTICES), MAX_SEEDS, 4))
    inertia, cosines, seed_counts = [], [], []
    for index, lattice in enumerate(LATTICES):
        unit = lattice.directions / np.linalg.norm(lattice.directions, axis=1, keepdims=True)
        cosine, lattice_seeds = _find_seeds(unit)
        directions[index, : len(unit)], seeds[index, : len(lattice_seeds)] = unit, lattice_seeds
        inertia.append((1 - unit**2).sum(axis=0))
        cosines.append(cosine)
        seed_counts.append(len(lattice_seeds))
    symmetries = [np.resize(group.as_quat(), (24, 4)) for group in (cubic, hexagonal)]
    stacking = Rotation.align_vectors([[1, 1, 1], [1, -1, 0]], [[0, 0, 1], [1, 0, 0]], [np.inf, 1])[0]
    return LatticeTables(
        directions,
        np.array([len(lattice.directions) for lattice in LATTICES]),
        np.array([lattice.bond_count for lattice in LATTICES]),
        1 / np.array(inertia),
        np.array(cosines),
        seeds,
        np.array(seed_counts),
        np.array([symmetries[lattice.is_hexagonal] for lattice in LATTICES]),
        np.vstack([(symmetry * stacking * hexagonal).as_quat() for symmetry in cubic]),
    )


def select_lattices(classes: tuple[str, ...], ordered: tuple[bool, ...], dimensions: int) -> NDArray[np.int64]:
    """Return, for each label as uint8, a bit mask of the LATTICES to try.

    An ordered class with an unfamiliar name is tried with every lattice, and so is each class of a model that has no
    ordered class, such as a particle detector.
    """
    masks = np.zeros(256, np.int64)
    candidates = {1 << index: lattice for index, lattice in enumerate(LATTICES) if dimensions in lattice.dimensions}
    for label, name in enumerate(map(str.lower, classes)):
        if (ordered[label] or not any(ordered)) and not any(keyword in name for keyword in UNORIENTED_KEYWORDS):
            named_bits = [bit for bit, lattice in candidates.items() if name in lattice.class_names]
            masks[label] = sum(named_bits or candidates)
    return masks


def _find_seeds(directions: NDArray[np.float64]) -> tuple[float, list[NDArray[np.float64]]]:
    cosines = directions @ directions.T - 2 * np.eye(len(directions))
    seeds = {}
    for first, second in directions[np.argwhere(cosines > cosines.max() - 1e-6)]:
        axes = np.array([first + second, first - second, np.cross(second, first)])
        axes /= np.linalg.norm(axes, axis=1, keepdims=True)
        # Pairs are equivalent if the directions have the same coordinates in their axes.
        seeds[frozenset(map(tuple, (directions @ axes.T).round(4)))] = Rotation.from_matrix(axes.T).as_quat()
    return cosines.max(), list(seeds.values())
