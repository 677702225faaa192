"""The whole search of a small, uniform frame in one kernel call.

`search` coordinates threads and coarser grids from Python, which takes longer than the search of a few hundred
particles. This kernel runs the same steps on the same first grid, and declines every frame that needs more.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from phasewatch.compute.jit import expanded, kernel
from phasewatch.compute.vectors import Vector
from phasewatch.neighbors import binning, grid, grid_hierarchy, ranks, shells
from phasewatch.neighbors.grid import SPAN, Float64Array, Int32Array, Points

MAX_POINT_COUNT = ranks.POINTS_PER_JOB - SPAN


@expanded
def _find_shells(
    grid_arrays: shells.GridArrays, records: Points, centers: Int32Array, dimensions: int, cell_size: float,
    pending: Int32Array, arrays: shells.CenterArrays, neighbors: Int32Array,
) -> int:  # fmt: skip
    """Search both radii of the first grid. Returns the bond count, or -1 if a shell is open. `pending` is scratch."""
    for center in range(len(pending)):
        pending[center] = center
    end, open_count, radius = np.intp(0), len(pending), cell_size
    while open_count and radius <= grid_hierarchy.SECOND_RADIUS * cell_size:
        end, open_count = shells.find_sann_bonds(
            grid_arrays, records, np.intp(0), records, centers, pending[:open_count], dimensions, radius, arrays,
            neighbors, end,
        )  # fmt: skip
        radius *= grid_hierarchy.SECOND_RADIUS
    return -1 if open_count else int(end)


@kernel(allocates=True)
def search_small_frame(
    positions: Float64Array, geometry: Float64Array, extent: tuple[Vector, Vector], dimensions: int, cutoff: float,
    species: NDArray[np.uint8], center_species: int, scratch: Float64Array, neighbors: Int32Array,
) -> Any:  # fmt: skip
    """Write the bonds to `neighbors`. Returns their count, a `Bonds`' arrays and a `BondChunk`'s, or None to decline.

    Parameters
    ----------
    geometry, extent
        Of the frame's `Space`.
    cutoff
        0 for SANN.
    scratch
        4 * MAX_POINT_COUNT elements.
    neighbors
        At least `compute_sann_capacity(len(positions))` elements.
    """
    cell_size = cutoff or grid_hierarchy.estimate_cell_size(geometry, extent[1], dimensions, len(positions))
    max_radius = cutoff or grid_hierarchy.SECOND_RADIUS * cell_size
    axes = np.empty(binning.AXES_SHAPE)
    if not (
        grid_hierarchy.MIN_CELL_SIZE < cell_size < grid_hierarchy.MAX_CELL_SIZE
        and grid.fit_grid(geometry, axes, extent, len(positions), cell_size, max_radius)
        and not grid.has_too_many_cells(axes, len(positions))
        and grid.compute_point_capacity(geometry, len(positions)) <= MAX_POINT_COUNT
    ):
        return None
    unsorted, zero = scratch[: 4 * grid.compute_point_capacity(geometry, len(positions))], np.intp(0)
    max_distance = grid.MAX_FLOAT32_CELLS * cell_size
    point_count, outlier_count = grid.locate_points(positions, zero, geometry, axes, max_distance, unsorted)
    if outlier_count:
        return None
    size = point_count + SPAN
    starts, points = np.empty(grid.count_bins(axes) + 1, np.int32), np.empty((3, size), np.float32)
    point_rows = np.empty(size, np.int32)
    grid.initialize_grid(starts, points, point_rows)
    occupancy = grid.sort_points(unsorted, zero, point_count, zero, starts[1:], points, point_rows) / point_count
    if not (occupancy <= grid_hierarchy.MAX_OCCUPANCY if cutoff else grid_hierarchy.is_uniform(occupancy, dimensions)):
        return None

    point_ranks, records = np.empty(size, np.int32), np.empty((size, 4), np.float32)
    count = ranks.list_centers(zero, point_rows, species, center_species, point_ranks)
    if not count or (cutoff and shells.estimate_cutoff_capacity(occupancy, count) > len(neighbors)):
        return None
    rows, centers, row_ranks = np.empty(count, np.int32), np.empty(count, np.int32), np.empty(len(positions), np.int32)
    for row in range(len(positions)):
        row_ranks[row] = -1
    ranks.assign_ranks(point_ranks[:count], zero, point_rows, row_ranks, rows, centers)
    ranks.fill_records(zero, points, point_rows, species, row_ranks, records, point_ranks)

    arrays = np.empty(count, np.int32), np.empty(count, np.int32), np.empty(count, np.float32)
    grid_arrays = axes, starts, points
    if cutoff:
        end = shells.find_cutoff_bonds(grid_arrays, records, centers, cutoff, arrays, neighbors)
    else:
        end = _find_shells(grid_arrays, records, centers, dimensions, cell_size, row_ranks[:count], arrays, neighbors)
    if end < 0:
        return None
    return end, records, point_ranks, rows, centers, arrays
