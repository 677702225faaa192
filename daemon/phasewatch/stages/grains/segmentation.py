"""Group particles into grains: grow regions of nearly one orientation, then merge adjacent regions.

Both steps compare with a region's mean orientation. Comparing only neighbors would join two grains through any gradual
rotation between them, as in a low-angle boundary.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phasewatch.compute.jit import inlined, kernel
from phasewatch.stages.grains import quaternions as qt
from phasewatch.stages.grains.lattices import LATTICES, POLYTYPE_PAIRS, LatticeTables, build_lattice_tables
from phasewatch.stages.grains.orientation import BondGraph, Floats

# Cosines of half of the largest misorientation with which:
GROWTH_COSINE = math.cos(math.radians(3) / 2)  # a particle joins a region
MERGE_COSINE = math.cos(math.radians(5) / 2)  # two regions are one grain
FRAGMENT_COSINE = math.cos(math.radians(12) / 2)  # a region too small for a grain, or a stacking fault, joins one
MIN_ENCLOSED_FRACTION = 0.6  # of its neighbors must be in one grain for an unoriented particle to join it

type Integers = NDArray[np.int32]


class Regions(NamedTuple):
    """A union-find forest. The other arrays are valid at its roots."""

    parents: Integers
    sizes: Integers
    lattices: NDArray[np.int8]
    orientation_sums: Floats


def segment_grains(bonds: BondGraph, lattices: NDArray[np.int8], orientations: Floats, min_size: int) -> Integers:
    """Return (N,) an arbitrary number for each particle's grain, or -1.

    Parameters
    ----------
    bonds
        The bonds of N particles.
    lattices, orientations
        The result of `fit_orientations`.
    min_size
        The particle count below which a region is no grain.
    """
    tables, count = build_lattice_tables(), len(lattices)
    regions = Regions(np.full(count, -1, np.int32), np.zeros(count, np.int32), lattices, np.zeros((count, 4)))
    _grow_regions(bonds, tables, orientations, regions, np.empty(count, np.int32))
    bond_counts = np.diff(bonds.offsets)
    own, other = np.repeat(regions.parents, bond_counts), regions.parents[bonds.indices]
    crossing = np.flatnonzero((own != other) & (own >= 0) & (other >= 0))
    own, other = own[crossing], other[crossing]
    pairs, contact_counts = _count_pairs(np.minimum(own, other), np.maximum(own, other), count)
    pairs = pairs[np.argsort(-contact_counts, kind="stable")]
    # Stacking faults are the less frequent of two polytypes, and belong to a grain of the other.
    lattice_counts, hosts = np.bincount(lattices + 1, minlength=len(LATTICES) + 1)[1:], np.full(len(LATTICES), -1)
    _merge_regions(pairs, tables, regions, hosts, 0)
    for pair in POLYTYPE_PAIRS:
        host, fault = sorted(pair, key=lambda lattice: -lattice_counts[lattice])
        hosts[fault] = host
    _merge_regions(pairs, tables, regions, hosts, 0)
    _merge_regions(pairs, tables, regions, hosts, min_size)
    grains = np.empty(count, np.int32)
    _label_grains(regions, min_size, grains)
    # Thermal noise, vacancies and dislocation cores leave unoriented particles within a grain.
    orphans = np.repeat(np.where(grains < 0, np.arange(count, dtype=np.int32), np.int32(-1)), bond_counts)
    adjacent = np.flatnonzero((orphans >= 0) & (grains[bonds.indices] >= 0))
    pairs, contact_counts = _count_pairs(orphans[adjacent], grains[bonds.indices[adjacent]], count)
    enclosed = pairs[contact_counts >= MIN_ENCLOSED_FRACTION * bond_counts[pairs[:, 0]]]
    grains[enclosed[:, 0]] = enclosed[:, 1]
    return grains


def _count_pairs(first: Integers, second: Integers, bound: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    keys, counts = np.unique(first.astype(np.int64) * bound + second, return_counts=True)
    return np.column_stack(np.divmod(keys, bound or 1)), counts


@kernel
def _grow_regions(
    bonds: BondGraph, tables: LatticeTables, orientations: Floats, regions: Regions, queue: Integers
) -> None:
    """Search breadth-first from each free particle, which becomes the root of its region."""
    for seed in range(len(queue)):
        lattice = regions.lattices[seed]
        if lattice < 0 or regions.parents[seed] >= 0:
            continue
        total, head, size = qt.load_quaternion(orientations, seed), 0, 1
        regions.parents[seed] = queue[0] = seed
        while head < size:
            mean, particle, head = qt.normalize_quaternion(total), queue[head], head + 1
            for bond in range(bonds.offsets[particle], bonds.offsets[particle + 1]):
                neighbor = bonds.indices[bond]
                if regions.parents[neighbor] < 0 and regions.lattices[neighbor] == lattice:
                    other = qt.load_quaternion(orientations, neighbor)
                    other = qt.align_orientation(mean, other, tables.symmetries[lattice])
                    if qt.dot_quaternions(mean, other) > GROWTH_COSINE:
                        regions.parents[neighbor], queue[size] = seed, neighbor
                        total, size = qt.add_quaternions(total, other, 1.0), size + 1
        regions.sizes[seed] = size
        qt.store_tuple(regions.orientation_sums, seed, total)


@inlined
def _find_root(parents: Integers, node: int) -> int:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


@inlined
def _is_coherent(cubic: qt.Quaternion, hexagonal: qt.Quaternion, rotations: Floats) -> bool:
    """Return whether the close-packed planes and directions of the two orientations are parallel."""
    difference, best_cosine = qt.multiply(qt.conjugate(cubic), hexagonal), 0.0
    for index in range(len(rotations)):
        best_cosine = max(best_cosine, abs(qt.dot_quaternions(difference, qt.load_quaternion(rotations, index))))
    return best_cosine > FRAGMENT_COSINE


@inlined
def _try_merge(
    root: int, child: int, tables: LatticeTables, regions: Regions, hosts: NDArray[np.int64], min_size: int
) -> bool:
    lattice, child_lattice = regions.lattices[root], regions.lattices[child]
    total = qt.load_quaternion(regions.orientation_sums, root)
    child_total = qt.load_quaternion(regions.orientation_sums, child)
    mean, child_mean = qt.normalize_quaternion(total), qt.normalize_quaternion(child_total)
    if lattice == child_lattice:
        aligned = qt.align_orientation(mean, child_mean, tables.symmetries[lattice])
        is_fragment = min(regions.sizes[root], regions.sizes[child]) < min_size
        if qt.dot_quaternions(mean, aligned) < (FRAGMENT_COSINE if is_fragment else MERGE_COSINE):
            return False
        weight = qt.dot_quaternions(child_total, child_mean)
        qt.store_tuple(regions.orientation_sums, root, qt.add_quaternions(total, aligned, weight))
    else:
        cubic, hexagonal = (mean, child_mean) if lattice < child_lattice else (child_mean, mean)
        if hosts[child_lattice] != lattice or not _is_coherent(cubic, hexagonal, tables.polytype_rotations):
            return False
    regions.parents[child] = root
    regions.sizes[root] += regions.sizes[child]
    return True


@kernel
def _merge_regions(
    pairs: NDArray[np.int64], tables: LatticeTables, regions: Regions, hosts: NDArray[np.int64], min_size: int
) -> None:
    """Merge the adjacent `pairs`, in order, until none changes. `hosts` gives the lattice that each may join, or -1."""
    has_changed = True
    while has_changed:
        has_changed = False
        for index in range(len(pairs)):
            root, child = _find_root(regions.parents, pairs[index, 0]), _find_root(regions.parents, pairs[index, 1])
            if hosts[regions.lattices[root]] == regions.lattices[child]:
                root, child = child, root
            if root != child:
                has_changed |= _try_merge(root, child, tables, regions, hosts, min_size)


@kernel
def _label_grains(regions: Regions, min_size: int, grains: Integers) -> None:
    for particle in range(len(grains)):
        root = -1 if regions.parents[particle] < 0 else _find_root(regions.parents, particle)
        grains[particle] = root if root >= 0 and regions.sizes[root] >= min_size else -1
