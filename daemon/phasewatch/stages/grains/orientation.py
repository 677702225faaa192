"""Fit each particle's lattice orientation to the directions of its nearest neighbors.

Two adjacent bonds give a first rotation. Each bond is then matched to the nearest lattice direction, and least squares
refines the rotation.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phasewatch.compute.jit import inlined, kernel
from phasewatch.compute.thread_pool import parallel_for
from phasewatch.compute.vectors import cross, dot
from phasewatch.stages.grains import quaternions as qt
from phasewatch.stages.grains.lattices import MAX_DIRECTIONS, LatticeTables, build_lattice_tables

MATCH_COSINE = math.cos(math.radians(24))  # of the largest angle between a bond and its lattice direction
# A score of 1 is a perfect fit, and each unmatched direction costs its share. Few directions fit more often by chance.
MIN_SCORE, MIN_SCORE_FEW_DIRECTIONS = 0.55, 0.75
GOOD_SCORE = 0.8  # no wrong rotation of a lattice reaches this, so the search stops
MAX_ATTEMPTS = 3
SMOOTHING_COSINE = math.cos(math.radians(12) / 2)  # neighbors with a larger misorientation are not averaged
_CHUNK_SIZE = 4096
_IDENTITY = 0.0, 0.0, 0.0, 1.0

type Floats = NDArray[np.float64]


class BondGraph(NamedTuple):
    """The arrays of the same names of a `NeighborList`."""

    offsets: NDArray[np.int64]
    indices: NDArray[np.int32]
    vectors: NDArray[np.float32]


def fit_orientations(bonds: BondGraph, masks: NDArray[np.int64]) -> tuple[NDArray[np.int8], Floats]:
    """Return each particle's lattice and orientation.

    Parameters
    ----------
    bonds
        The bonds of N particles.
    masks
        (N,) bit masks of the LATTICES to try.

    Returns
    -------
    lattices
        (N,) index into LATTICES, or -1 if none fits.
    orientations
        (N, 4) the smallest rotation from the lattice's axes to the frame's, averaged over the neighbors; else NaN.
    """
    tables, count = build_lattice_tables(), len(masks)
    lattices, fitted, smoothed = np.full(count, -1, np.int8), np.empty((count, 4)), np.full((count, 4), np.nan)
    chunks = [(start, min(start + _CHUNK_SIZE, count)) for start in range(0, count, _CHUNK_SIZE)]

    def fit_chunk(chunk: tuple[int, int]) -> None:
        scratch = np.empty((MAX_DIRECTIONS, 3)), np.empty((2, MAX_DIRECTIONS), np.int64), np.empty(MAX_DIRECTIONS)
        _fit_particles(*chunk, bonds, masks, tables, *scratch, lattices, fitted)

    parallel_for(fit_chunk, chunks)
    parallel_for(lambda chunk: _smooth_orientations(*chunk, bonds, tables, lattices, fitted, smoothed), chunks)
    return lattices, smoothed


@inlined
def _select_nearest(bonds: BondGraph, particle: int, limit: int, selected: NDArray[np.int64], lengths: Floats) -> int:
    """Put the particle's `limit` shortest bonds in `selected`, by insertion sort, and return their count."""
    count = 0
    for bond in range(bonds.offsets[particle], bonds.offsets[particle + 1]):
        vector = qt.load_vector(bonds.vectors, bond)
        length, slot = dot(vector, vector), min(count, limit - 1)
        if length > 0 and (count < limit or length < lengths[slot]):
            while slot and length < lengths[slot - 1]:
                selected[slot], lengths[slot], slot = selected[slot - 1], lengths[slot - 1], slot - 1
            selected[slot], lengths[slot], count = bond, length, min(count + 1, limit)
    return count


@inlined
def _gather_directions(
    bonds: BondGraph, particle: int, tables: LatticeTables, lattice: int, observed: Floats,
    selected: NDArray[np.int64], lengths: Floats,
) -> int:  # fmt: skip
    """Put the unit vectors that are to match the lattice's directions in `observed`, and return their count."""
    bond_count, direction_count, count = tables.bond_counts[lattice], tables.direction_counts[lattice], 0
    for first in range(_select_nearest(bonds, particle, bond_count or direction_count, selected[0], lengths)):
        vector = qt.load_vector(bonds.vectors, selected[0, first])
        if not bond_count:
            qt.store_tuple(observed, count, qt.normalize_vector(vector))
            count += 1
            continue
        neighbor = bonds.indices[selected[0, first]]
        for second in range(_select_nearest(bonds, neighbor, bond_count, selected[1], lengths)):
            total = qt.add_vectors(vector, qt.load_vector(bonds.vectors, selected[1, second]), 1.0)
            if dot(total, total) > dot(vector, vector) / 2 and count < direction_count:
                qt.store_tuple(observed, count, qt.normalize_vector(total))  # not the bond back to the particle
                count += 1
    return count


@inlined
def _refine_rotation(
    rotation: qt.Quaternion, observed: Floats, count: int, tables: LatticeTables, lattice: int
) -> tuple[float, qt.Quaternion]:
    """Return the score of `rotation`, which is from the frame to the lattice, and its Gauss-Newton update."""
    directions, direction_count = tables.directions[lattice], tables.direction_counts[lattice]
    score, torque, matched = 0.0, (0.0, 0.0, 0.0), 0
    for index in range(count):
        bond, best_cosine, best = qt.rotate_vector(rotation, qt.load_vector(observed, index)), MATCH_COSINE, -1
        for direction in range(direction_count):
            cosine = dot(bond, qt.load_vector(directions, direction))
            best, best_cosine = direction if cosine > best_cosine else best, max(cosine, best_cosine)
        if best >= 0 and not matched >> best & 1:
            score, matched = score + best_cosine - MATCH_COSINE, matched | 1 << best
            torque = qt.add_vectors(torque, cross(bond, qt.load_vector(directions, best)), 0.5)
    x, y, z = qt.load_vector(tables.inverse_inertia, lattice)
    update = qt.normalize_quaternion((x * torque[0], y * torque[1], z * torque[2], 1.0))
    return score / (direction_count * (1 - MATCH_COSINE)), qt.multiply(update, rotation)


@inlined
def _fit_lattice(observed: Floats, count: int, tables: LatticeTables, lattice: int) -> tuple[float, qt.Quaternion]:
    """Return the best score, and its rotation from the frame to the lattice."""
    best_score, best_rotation = 0.0, _IDENTITY
    for first in range(min(MAX_ATTEMPTS, count - 1)):
        one, second, min_error = qt.load_vector(observed, first), 0, np.inf
        for index in range(first + 1, count):
            error = abs(dot(one, qt.load_vector(observed, index)) - tables.seed_cosines[lattice])
            second, min_error = index if error < min_error else second, min(error, min_error)
        if min_error > 0.3:
            continue
        other = qt.load_vector(observed, second)
        x = qt.normalize_vector(qt.add_vectors(one, other, 1.0))
        y = qt.normalize_vector(qt.add_vectors(one, other, -1.0))
        to_pair = qt.conjugate(qt.convert_axes(x, y, cross(x, y)))
        seed_score, seed_rotation = 0.0, _IDENTITY
        for seed in range(tables.seed_counts[lattice]):
            rotation = qt.multiply(qt.load_quaternion(tables.seeds[lattice], seed), to_pair)
            score, rotation = _refine_rotation(rotation, observed, count, tables, lattice)
            if score > seed_score:
                seed_score, seed_rotation = score, rotation
            if score > GOOD_SCORE:
                break
        score, rotation = _refine_rotation(seed_rotation, observed, count, tables, lattice)
        if score > best_score:
            best_score, best_rotation = score, rotation
        if score > GOOD_SCORE:
            break
    return best_score, best_rotation


@kernel
def _fit_particles(
    start: int, stop: int, bonds: BondGraph, masks: NDArray[np.int64], tables: LatticeTables, observed: Floats,
    selected: NDArray[np.int64], lengths: Floats, lattices: NDArray[np.int8], orientations: Floats,
) -> None:  # fmt: skip
    for particle in range(start, stop):
        best_score = 0.0
        for lattice in range(len(tables.seeds)):
            if masks[particle] >> lattice & 1:
                count = _gather_directions(bonds, particle, tables, lattice, observed, selected, lengths)
                score, rotation = _fit_lattice(observed, count, tables, lattice)
                min_score = MIN_SCORE if tables.direction_counts[lattice] > 6 else MIN_SCORE_FEW_DIRECTIONS
                if score > max(best_score, min_score):
                    best_score, lattices[particle] = score, lattice
                    reduced = qt.align_orientation(_IDENTITY, qt.conjugate(rotation), tables.symmetries[lattice])
                    qt.store_tuple(orientations, particle, reduced)


@kernel
def _smooth_orientations(
    start: int, stop: int, bonds: BondGraph, tables: LatticeTables, lattices: NDArray[np.int8], fitted: Floats,
    smoothed: Floats,
) -> None:  # fmt: skip
    for particle in range(start, stop):
        if lattices[particle] < 0:
            continue
        symmetries = tables.symmetries[lattices[particle]]
        own = total = qt.load_quaternion(fitted, particle)
        for bond in range(bonds.offsets[particle], bonds.offsets[particle + 1]):
            if lattices[bonds.indices[bond]] == lattices[particle]:
                other = qt.align_orientation(own, qt.load_quaternion(fitted, bonds.indices[bond]), symmetries)
                total = qt.add_quaternions(total, other, 1.0 * (qt.dot_quaternions(own, other) > SMOOTHING_COSINE))
        qt.store_tuple(smoothed, particle, qt.align_orientation(_IDENTITY, qt.normalize_quaternion(total), symmetries))
