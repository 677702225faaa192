"""The grid of `neighbors.grid`, built on the GPU by a counting sort.

A center is a particle that is described. Its rank is its index among the centers in the order of the first grid, so
particles of adjacent rank are adjacent in space. A bin's counter holds its points in the low 32 bits and its centers in
the high 32 bits, so that one prefix sum gives both the point indices and the ranks.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import cuda

from phasewatch.model.gpu.device import Device, DeviceArray, device_function, gpu_kernel
from phasewatch.neighbors import binning
from phasewatch.neighbors.grid import BINS_PER_CELL, MAX_FLOAT32_CELLS, Grid, plan_grid, select_point_dtype
from phasewatch.neighbors.space import MAX_COORDINATE, Space, check_finite

_BINS_PER_SEGMENT = 64 * BINS_PER_CELL  # one thread sums a segment, and the host sums the segments
_MAX_SORTED_BIN = 64
_ONE_CENTER, _POINT_MASK = 1 << 32, (1 << 32) - 1
_NOT_FINITE, _DISTANT = -2, -1  # flags at the end of the counters


@dataclass
class GridBuilder:
    """A `neighbors.grid_hierarchy.GridBuilder` whose grids are in device memory.

    Attributes
    ----------
    positions, species
        (N, 3) and (N,), on the device.
    center_species
        The species index of the centers, or -1 if every particle is one.
    center_points
        (centers,) index in the first grid, by rank. Set by `build`.
    tags
        (N,) the rank of each center, and ~species of every other particle. Set by `build`.
    """

    device: Device
    positions: DeviceArray
    species: DeviceArray
    center_species: int
    center_points: DeviceArray = None
    tags: DeviceArray = None

    def build(self, positions: Any, space: Space, cell_size: float, image_depth: float, dtype: Any) -> Grid:
        """See `build_grid`. `dtype` is None for a first grid; a coarser one is valid until the next is built."""
        device, particle_count, prefix = self.device, len(positions), "coarse " if dtype else ""
        geometry, axes = plan_grid(positions, space, cell_size, image_depth)
        bin_count = math.prod(map(int, axes[binning.BIN_COUNT].tolist()))
        segment_count = -(-bin_count // _BINS_PER_SEGMENT)
        plan = device.upload(prefix + "plan", np.concatenate([axes, geometry]))
        counters = device.get_filled_buffer("counters", np.int64, 0, bin_count + 2)
        inputs = self.positions, self.species, self.center_species, plan, counters
        sums = device.get_buffer("segment sums", np.int64, segment_count + 1, 2)
        device.launch(_count_points, particle_count, *inputs, MAX_FLOAT32_CELLS * cell_size)
        device.launch(_scan_segments, segment_count + 1, counters, sums)

        (sums,) = device.download(sums)
        if sums[-1, _NOT_FINITE]:
            check_finite(np.asarray(positions), positions)
        offsets = np.cumulative_sum(sums[:-1, 0], include_initial=True)
        point_count = int((sums[:-1, 0] & _POINT_MASK).sum())
        point_dtype = select_point_dtype(point_count, bool(sums[-1, _DISTANT]), dtype)
        starts = device.get_buffer(prefix + "starts", np.int32, bin_count + 1)
        points = device.get_buffer(prefix + "points", point_dtype, 3, point_count)
        rows = device.get_buffer(prefix + "rows", np.int32, point_count)
        if not dtype:
            self.center_points = device.get_buffer("center points", np.int32, int(offsets[-1] >> 32))
            self.tags = device.get_buffer("tags", np.int32, particle_count)
        outputs = device.upload("segment offsets", offsets), points, rows
        device.launch(_scatter_points, particle_count, *inputs, *outputs)
        ranks = not dtype, self.species, self.center_species, self.center_points, self.tags
        device.launch(_sort_bins, bin_count, counters, *outputs, starts, *ranks)
        return Grid(cell_size, plan, starts, points, rows, int(sums[:-1, 1].sum()) / point_count)


@device_function
def _is_center(species: DeviceArray, center_species: int, row: int) -> bool:
    return center_species < 0 or species[row] == center_species


@device_function
def _visit_images(
    positions: DeviceArray, row: int, is_center: bool, plan: DeviceArray, counters: DeviceArray, outputs: Any
) -> float:
    """Count each image of `row` in its bin, and store it unless `outputs` is None. Returns the largest 1-norm."""
    axes, geometry = plan[:4], plan[4:]
    x, y, z = np.float64(positions[row, 0]), np.float64(positions[row, 1]), np.float64(positions[row, 2])
    a, b = binning.compute_fraction(x, y, z, geometry, 0), binning.compute_fraction(x, y, z, geometry, 1)
    c, max_norm = binning.compute_fraction(x, y, z, geometry, 2), 0.0
    for i in _get_shifts(a, geometry, 0):
        for j in _get_shifts(b, geometry, 1):
            for k in _get_shifts(c, geometry, 2):
                x, y, z, index = binning.locate_point(a + i, b + j, c + k, geometry, axes)
                max_norm, is_image = max(max_norm, abs(x) + abs(y) + abs(z)), i | j | k
                cursor = cuda.atomic.add(counters, index, 1 + (_ONE_CENTER if is_center and not is_image else 0))
                if outputs is not None:
                    offsets, points, rows = outputs
                    point = (cursor + offsets[index // _BINS_PER_SEGMENT]) & _POINT_MASK
                    points[0, point], points[1, point], points[2, point] = x, y, z
                    rows[point] = ~row if is_image else row
    return max_norm


@device_function
def _get_shifts(fraction: float, geometry: DeviceArray, axis: int) -> range:
    first = last = 0
    while first > -binning.get_max_shift(geometry, axis) and binning.is_image_needed(
        fraction + first - 1, geometry, axis
    ):
        first -= 1
    while last < binning.get_max_shift(geometry, axis) and binning.is_image_needed(fraction + last + 1, geometry, axis):
        last += 1
    return range(first, last + 1)


@gpu_kernel
def _count_points(
    positions: DeviceArray, species: DeviceArray, center_species: int, plan: DeviceArray, counters: DeviceArray,
    max_norm: float,
) -> None:  # fmt: skip
    row = cuda.grid(1)
    if row >= len(positions):
        return
    if not np.float64(abs(positions[row, 0]) + abs(positions[row, 1]) + abs(positions[row, 2])) < MAX_COORDINATE:
        counters[_NOT_FINITE] = 1
    elif _visit_images(positions, row, _is_center(species, center_species, row), plan, counters, None) > max_norm:
        counters[_DISTANT] = 1


@gpu_kernel
def _scan_segments(counters: DeviceArray, sums: DeviceArray) -> None:
    """Replace each segment's counters by their exclusive prefix sum.

    A row of `sums` receives the segment's total and the sum of its cells' squared point counts; the last, the flags.
    """
    segment = cuda.grid(1)
    if segment == len(sums) - 1:
        sums[segment, _NOT_FINITE], sums[segment, _DISTANT] = counters[_NOT_FINITE], counters[_DISTANT]
    elif segment < len(sums):
        first, total, pair_count = segment * _BINS_PER_SEGMENT, 0, 0
        for cell in range(first, min(first + _BINS_PER_SEGMENT, len(counters) - 2), BINS_PER_CELL):
            cell_start = total
            for index in range(cell, cell + BINS_PER_CELL):
                counters[index], total = total, total + counters[index]
            point_count = (total - cell_start) & _POINT_MASK
            pair_count += point_count * point_count
        sums[segment, 0], sums[segment, 1] = total, pair_count


@gpu_kernel
def _scatter_points(
    positions: DeviceArray, species: DeviceArray, center_species: int, plan: DeviceArray, counters: DeviceArray,
    offsets: DeviceArray, points: DeviceArray, rows: DeviceArray,
) -> None:  # fmt: skip
    row = cuda.grid(1)
    if row < len(positions):
        _visit_images(positions, row, _is_center(species, center_species, row), plan, counters, (offsets, points, rows))


@gpu_kernel
def _sort_bins(
    counters: DeviceArray, offsets: DeviceArray, points: DeviceArray, rows: DeviceArray, starts: DeviceArray,
    assign_ranks: bool, species: DeviceArray, center_species: int, center_points: DeviceArray, tags: DeviceArray,
) -> None:  # fmt: skip
    """Fill `starts`, and the ranks. Threads filled each bin in any order, so sorting it makes sums reproducible."""
    index = cuda.grid(1)
    if index >= len(starts) - 1:
        return
    offset = offsets[index // _BINS_PER_SEGMENT]
    before = offset + (counters[index - 1] if index % _BINS_PER_SEGMENT else 0)
    first, rank, end = before & _POINT_MASK, before >> 32, (offset + counters[index]) & _POINT_MASK
    starts[index + 1] = end
    if index == 0:
        starts[0] = 0
    for unsorted in range(first + 1, end if end - first <= _MAX_SORTED_BIN else 0):
        point = unsorted
        while point > first and rows[point] < rows[point - 1]:
            for axis in range(3):
                points[axis, point], points[axis, point - 1] = points[axis, point - 1], points[axis, point]
            rows[point], rows[point - 1] = rows[point - 1], rows[point]
            point -= 1
    for point in range(first, end if assign_ranks else 0):
        row = rows[point]
        if row >= 0 and _is_center(species, center_species, row):
            center_points[rank], tags[row] = point, rank
            rank += 1
        elif row >= 0:
            tags[row] = ~np.int32(species[row])
