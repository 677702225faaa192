"""Kernels that number the centers of a grid, and write the per-point arrays of `Bonds`."""

import numpy as np
from numpy.typing import NDArray

from phasewatch.compute.jit import kernel
from phasewatch.neighbors.grid import Int32Array, Points

POINTS_PER_JOB = 1 << 16


@kernel
def list_centers(
    start: int, point_rows: Int32Array, species: NDArray[np.uint8], center_species: int, points: Int32Array
) -> int:
    """Write the centers among one job's points to `points` from `start`, and return their count."""
    end = start
    for point in range(start, min(start + POINTS_PER_JOB, len(point_rows))):
        row = point_rows[np.uintp(point)]
        points[np.uintp(end)] = point
        end += (row >= 0) & (center_species < 0 or species[np.uintp(max(row, 0))] == center_species)
    return end - start


@kernel
def assign_ranks(
    points: Int32Array, first_rank: int, point_rows: Int32Array, row_ranks: Int32Array, rows: Int32Array,
    centers: Int32Array,
) -> None:  # fmt: skip
    """Give the centers `points` consecutive ranks from `first_rank`."""
    for index in range(len(points)):
        rank, row = np.uintp(first_rank + index), point_rows[np.uintp(points[index])]
        row_ranks[np.uintp(row)], rows[rank], centers[rank] = rank, row, points[index]


@kernel
def fill_records(
    start: int, points: Points, point_rows: Int32Array, species: NDArray[np.uint8], row_ranks: Int32Array,
    records: Points, ranks: Int32Array,
) -> None:  # fmt: skip
    """Write the `records` and `ranks` of one job's points, from `start`."""
    for index in range(start, min(start + POINTS_PER_JOB, len(point_rows))):
        point = np.uintp(index)
        row = np.uintp(max(point_rows[point], ~point_rows[point]))
        for axis in range(3):
            records[point, axis] = points[axis, point]
        records[point, 3], ranks[point] = species[row] if len(species) else np.uint8(0), row_ranks[row]
