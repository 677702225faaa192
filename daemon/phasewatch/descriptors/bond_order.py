"""Steinhardt bond order, averaged over neighbors."""

from functools import cache
from typing import ClassVar

import numpy as np

from phasewatch.compute import simd
from phasewatch.compute.jit import kernel
from phasewatch.compute.simd import WIDTH
from phasewatch.descriptors import formulas, harmonics
from phasewatch.descriptors.base import ChunkConsumer, Descriptor
from phasewatch.descriptors.formulas import HARMONIC_COUNT, MAX_DEGREE
from phasewatch.descriptors.harmonics import GROUP_SIZE, HARMONIC_WORDS, SUM_COUNT
from phasewatch.descriptors.two_pass import Table, run_two_passes
from phasewatch.neighbors import NeighborList
from phasewatch.neighbors.grid import Float32Array, Int32Array, Points
from phasewatch.neighbors.search import BondChunk, check_cutoff, find_bonds
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import Frame

_PADDED_COLUMNS = 16


class BondOrder(Descriptor, frozen=True, tag="bond-order"):
    """Averaged bond order (Lechner and Dellago 2008), and each particle's offset from the centroid of its shell.

    q_lm is the mean of Y_lm over a particle's bonds. It is averaged over the particle and its neighbors, and
    q_l = sqrt(4 pi / (2l + 1) sum |q_lm|^2) for l = 1..12. In 2D, exp(i l phi) replaces Y_lm. The last column is
    delta_r = |mean bond vector| / R. A particle without neighbors has q_l = 0 and delta_r = 1.

    Parameters
    ----------
    cutoff
        R, in the frame's length unit. By default the neighbors are the SANN shell (van Meel 2012), of radius R.
    dimensions
        Of the frames: 2 or 3.
    """

    cutoff: float | None = None
    dimensions: int = 3

    standardized: ClassVar[bool] = False  # the relative sizes of the q_l carry the structure
    scale_free: ClassVar[bool] = True
    envelope_margin: ClassVar[float] = 1.5
    variance_floor: ClassVar[float] = 1e-6

    def __post_init__(self) -> None:
        check_cutoff(self.cutoff)
        check_dimensions(self.dimensions)

    @property
    def columns(self) -> tuple[str, ...]:
        return _list_columns(self.dimensions)

    @property
    def default_columns(self) -> tuple[str, ...]:
        return self.columns[3], self.columns[5]

    def compute_chunks(self, frame: Frame, neighbors: NeighborList, consume: ChunkConsumer) -> None:
        bonds = find_bonds(frame, self.cutoff)
        neighbors.set_bonds(bonds, len(frame))
        run_two_passes(bonds, self.dimensions, _compute_rows, HARMONIC_WORDS, _average_rows, _PADDED_COLUMNS, consume)


def check_dimensions(dimensions: int) -> None:
    """Raise InputError unless `dimensions` is 2 or 3."""
    if dimensions not in (2, 3):
        raise InputError(f"dimensions must be 2 or 3, got {dimensions}")


@cache
def _list_columns(dimensions: int) -> tuple[str, ...]:
    symbol = "q" if dimensions == 3 else "psi"
    return (*(f"{symbol}{degree}" for degree in range(1, MAX_DEGREE + 1)), "delta_r")


@kernel
def _compute_rows(
    chunk: BondChunk, records: Points, dimensions: int, coefficients: Float32Array, rows: Int32Array
) -> None:
    """Write each center's row: its packed q_lm, then delta_r."""
    group, sums = harmonics.allocate_group(), simd.vector_array(SUM_COUNT, np.float32)
    words, zero = simd.vector_array(HARMONIC_WORDS, np.int32), simd.splat(0, np.float32)
    totals = simd.vector_array(SUM_COUNT, np.float32)
    harmonics.clear_vectors(sums)
    for begin in range(0, len(chunk.centers), WIDTH):
        center, counts, radii, max_count = harmonics.load_centers(chunk, records, begin)
        batch_rows = rows, begin * HARMONIC_WORDS, WIDTH * HARMONIC_WORDS
        sum_x, sum_y, sum_z, inverse_count = zero, zero, zero, 1 / counts
        for skip in range(0, max_count, GROUP_SIZE):
            bond_count = min(max_count - skip, GROUP_SIZE)
            x, y, z = harmonics.load_group(chunk, records, begin, center, counts, skip, bond_count, group)
            sum_x, sum_y, sum_z = sum_x + x, sum_y + y, sum_z + z
            for bond in range(bond_count):
                group.weights[bond] = simd.where(counts > skip + bond, inverse_count, 0)
            harmonics.sum_harmonics(group, bond_count, MAX_DEGREE, dimensions, coefficients, sums, batch_rows)
            for index in range(SUM_COUNT if max_count > GROUP_SIZE else 0):
                totals[index] = sums[index] = totals[index] + sums[index] if skip else sums[index]
        harmonics.pack_harmonics(sums, words)
        words[HARMONIC_COUNT] = simd.reinterpret(formulas.compute_delta_r(sum_x, sum_y, sum_z, counts, radii), np.int32)
        harmonics.store_rows(words, rows, begin)


@kernel
def _average_rows(chunk: BondChunk, records: Points, table: Table, features: Float32Array) -> None:
    columns, powers = simd.vector_array(_PADDED_COLUMNS, np.float32), simd.vector_array(HARMONIC_WORDS, np.float32)
    lane_powers = simd.flatten(simd.vector_array(HARMONIC_WORDS, np.float32))
    for begin in range(0, len(chunk.centers), WIDTH):
        for lane in range(min(WIDTH, len(chunk.centers) - begin)):
            harmonics.average_harmonics(chunk, begin + lane, table, HARMONIC_WORDS, lane_powers, None, lane)
            own_row = harmonics.find_row(table, chunk.centers, begin + lane, HARMONIC_WORDS)
            simd.flatten(columns).view(np.int32)[MAX_DEGREE * WIDTH + lane] = table.words[own_row + HARMONIC_COUNT]
        harmonics.load_rows(lane_powers, 0, HARMONIC_WORDS, powers)
        counts = harmonics.load_centers(chunk, records, begin)[1]
        for degree in range(1, MAX_DEGREE + 1):
            columns[degree - 1] = formulas.compute_averaged_q(powers, degree, counts)
        harmonics.store_rows(columns, features, begin)
