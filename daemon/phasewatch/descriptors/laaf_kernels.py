"""Kernels that sum tabulated radial functions over bonds, and average the sums. Each lane is one output."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from phasewatch.compute import simd
from phasewatch.compute.jit import inlined, kernel, portable
from phasewatch.compute.simd import WIDTH
from phasewatch.neighbors.grid import Int32Array, Points
from phasewatch.neighbors.search import BondChunk
from phasewatch.neighbors.shells import load_bond_vectors

GROUP_WIDTH = 16  # outputs per group of a table, at any vector width
_GROUP_VECTORS = GROUP_WIDTH // WIDTH
_BOND_BATCH = 256


@portable
def locate_interval(length: Any, intervals_per_length: Any, interval_count: Any) -> tuple[Any, Any]:
    """Return the table interval of a bond, and its position in [0, 1) there. All arguments are float32.

    A bond beyond the cutoff gets the index `interval_count`, whose coefficients are zero.
    """
    scaled = simd.minimum(length * intervals_per_length, interval_count)
    return simd.convert(scaled, np.int32), scaled - simd.floor(scaled)


@portable
def evaluate_cubic(a: Any, b: Any, c: Any, d: Any, t: Any) -> Any:
    """Return a t^3 + b t^2 + c t + d."""
    return ((a * t + b) * t + c) * t + d


@inlined
def _add_bonds(
    table: NDArray[Any], offsets: Int32Array, positions: Any, count: int, sums: NDArray[Any], row: int
) -> None:
    totals = simd.vector_array(_GROUP_VECTORS, table.dtype)  # LLVM keeps these in registers
    for group in range(len(table)):
        group_table, target = table[group], row * sums.shape[1] + group * GROUP_WIDTH
        for index in range(_GROUP_VECTORS):
            totals[index] = simd.load(sums, target + index * WIDTH)
        for bond in range(count):
            for index in range(_GROUP_VECTORS):
                start = offsets[bond] + index * WIDTH
                a, b = simd.load(group_table, start), simd.load(group_table, start + GROUP_WIDTH)
                c, d = simd.load(group_table, start + 2 * GROUP_WIDTH), simd.load(group_table, start + 3 * GROUP_WIDTH)
                totals[index] += evaluate_cubic(a, b, c, d, positions[bond])
        for index in range(_GROUP_VECTORS):
            simd.store(sums, target + index * WIDTH, totals[index])


@kernel
def sum_fingerprints(
    chunk: BondChunk, records: Points, table: NDArray[Any], cutoff: float, center_species: int, average_radius: float,
    sums: NDArray[Any], near_points: Int32Array,
) -> int:  # fmt: skip
    """Write each center's sum of `table` over its bonds to its rank's row of `sums`.

    `chunk.first` and `chunk.counts` are changed to index `near_points`, which receives the bonds to centers within
    `average_radius`. Returns their count. A negative `center_species` means that every species is a center.
    """
    offsets, positions = simd.stack_array(_BOND_BATCH, np.int32), simd.stack_array(_BOND_BATCH, np.float32)
    entry_count, end = table.shape[2], 0
    scale, interval_count = np.float32((entry_count - 1) / cutoff), np.float32(entry_count - 1)
    for center in range(len(chunk.centers)):
        point, first, near_start = np.uintp(chunk.centers[center]), chunk.first[center], end
        origin, stop = (records[point, 0], records[point, 1], records[point, 2]), first + chunk.counts[center]
        row = chunk.start + center
        for column in range(0, sums.shape[1], WIDTH):
            simd.store(sums, row * sums.shape[1] + column, simd.splat(0, sums.dtype))
        for batch in range(first, stop, _BOND_BATCH):
            for bond in range(batch, min(batch + _BOND_BATCH, stop), WIDTH):
                x, y, z, species = load_bond_vectors(records, chunk.neighbors, bond, 1, origin)
                length, species_index = simd.sqrt(x * x + y * y + z * z), simd.convert(species, np.int32)
                interval, position = locate_interval(length, scale, interval_count)
                simd.store(offsets, bond - batch, (species_index * entry_count + interval) * (4 * GROUP_WIDTH))
                simd.store(positions, bond - batch, position)
                is_near = simd.mask_prefix(stop - bond) & (length < average_radius)
                bits = simd.to_bits(is_near if center_species < 0 else is_near & (species_index == center_species))
                simd.store_compressed(near_points, end, simd.load(chunk.neighbors, bond), bits)
                end += simd.count_lanes(bits)
            _add_bonds(table, offsets, positions, min(_BOND_BATCH, stop - batch), sums, row)
        chunk.first[center], chunk.counts[center] = near_start, end - near_start
    return end


@kernel
def average_fingerprints(
    chunk: BondChunk, point_ranks: Int32Array, sums: NDArray[Any], offset: NDArray[Any], out: NDArray[Any]
) -> None:
    """Write to `out` the mean of `sums` over each center of `chunk` and its neighbors, plus `offset`."""
    totals, stride = simd.vector_array(_GROUP_VECTORS, sums.dtype), sums.shape[1]
    for center in range(len(chunk.centers)):
        first, count = chunk.first[center], chunk.counts[center]
        for column in range(0, stride, GROUP_WIDTH):
            for index in range(_GROUP_VECTORS):
                totals[index] = simd.load(sums, (chunk.start + center) * stride + column + index * WIDTH)
            for bond in range(first, first + count):
                start = point_ranks[np.uintp(chunk.neighbors[np.uintp(bond)])] * stride + column
                for index in range(_GROUP_VECTORS):
                    totals[index] += simd.load(sums, start + index * WIDTH)
            for index in range(_GROUP_VECTORS):
                mean = totals[index] / (count + 1) + simd.load(offset, column + index * WIDTH)
                simd.store(out, center * stride + column + index * WIDTH, mean)
