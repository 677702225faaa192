"""The neighbor search on the GPU, with one thread per center."""

from typing import Any, NamedTuple

import numpy as np
from numba import cuda

from phasewatch.compute import simd
from phasewatch.model.gpu.device import Device, DeviceArray, device_function, gpu_kernel
from phasewatch.model.gpu.grid import GridBuilder
from phasewatch.neighbors import binning, sann
from phasewatch.neighbors.grid_hierarchy import GridHierarchy
from phasewatch.neighbors.sann import BISECTION_COUNT, MAX_SHELL_SIZE
from phasewatch.neighbors.space import Space

_ZERO, _OPEN = np.array([0, -1], np.float32)  # _OPEN is the radius of a shell that exceeds the search radius
_LEVELS_PER_CHECK = 2  # the first grid's two search radii are queued together, which saves a synchronization


class Bonds(NamedTuple):
    """Device arrays whose last axis is the rank, so that adjacent threads access adjacent memory."""

    rows: DeviceArray  # (centers,) in the frame
    counts: DeviceArray  # (centers,)
    radii: DeviceArray  # (centers,) of the shell
    neighbors: DeviceArray  # (capacity, centers) tags; see `GridBuilder`
    lengths: DeviceArray  # (capacity, centers)
    vectors: DeviceArray  # (capacity, 3, centers)


def find_bonds(builder: GridBuilder, positions: Any, space: Space, cutoff: float | None) -> Bonds:
    """Return each center's bonds: those shorter than `cutoff`, or its SANN shell if that is None.

    `positions` (N, 3) are the builder's, as a host array or `DevicePositions`. Only a sample of them is read.
    """
    device, hierarchy = builder.device, GridHierarchy(builder.build, positions, space, cutoff)
    first_grid = hierarchy.first
    centers = first_grid.points, first_grid.rows, builder.center_points, builder.tags
    center_count, result = len(builder.center_points), device.get_filled_buffer("search result", np.int32, 0, 1)
    capacity = int(6 * first_grid.occupancy) + 16 if cutoff else MAX_SHELL_SIZE
    bonds = _allocate_bonds(device, capacity, center_count)
    if cutoff:
        arrays = first_grid.axes, first_grid.starts, first_grid.points, first_grid.rows
        while True:
            device.launch(_find_cutoff_bonds, center_count, arrays, centers, np.float32(cutoff), tuple(bonds), result)
            if (max_count := int(device.download(result)[0][0])) <= len(bonds.neighbors):
                return bonds
            bonds = _allocate_bonds(device, max_count, center_count)
    for level, (grid, radius) in enumerate(hierarchy.iter_levels(lambda _: None), 1):
        arrays, options = (
            (grid.axes, grid.starts, grid.points, grid.rows),
            (space.dimensions, level, np.float32(radius)),
        )
        device.launch(_find_sann_bonds, center_count, arrays, centers, *options, tuple(bonds), result)
        if level >= _LEVELS_PER_CHECK and device.download(result)[0][0] < level:
            break
    return bonds


def _allocate_bonds(device: Device, capacity: int, center_count: int) -> Bonds:
    return Bonds(
        device.get_buffer("center rows", np.int32, center_count),
        device.get_buffer("bond counts", np.int32, center_count),
        device.get_buffer("shell radii", np.float32, center_count),
        device.get_buffer("neighbors", np.int32, capacity, center_count),
        device.get_buffer("bond lengths", np.float32, capacity, center_count),
        device.get_buffer("bond vectors", np.float32, capacity, 3, center_count),
    )


@device_function
def _compute_vector(points: DeviceArray, point: int, origin: Any) -> Any:
    x, y, z = origin
    return np.float32(points[0, point] - x), np.float32(points[1, point] - y), np.float32(points[2, point] - z)


@device_function
def _compute_sann_term(length: Any, radius: Any, dimensions: int) -> Any:
    return np.float32(sann.compute_half_angle(length, radius)) if dimensions == 2 else length


@device_function
def _collect_points(grid: Any, origin: Any, radius: Any, dimensions: int, found: Any, lengths: Any) -> tuple[int, Any]:
    """Return the number of points within `radius` and the sum of their SANN terms. Store as many as fit in `found`."""
    axes, starts, points, _ = grid
    width, height, depth = int(axes[2, 0]), int(axes[2, 1]), int(axes[2, 2])
    left, column_count = binning.find_bin_range(axes, 0, np.float64(origin[0]), radius)
    bottom, row_count = binning.find_bin_range(axes, 1, np.float64(origin[1]), radius)
    back, layer_count = binning.find_bin_range(axes, 2, np.float64(origin[2]), radius)
    count, total = 0, _ZERO
    while column_count > 0:  # twice if the range wraps around the grid
        right = min(left + column_count, width)
        for layer in range(back, back + layer_count):
            for row in range(bottom, bottom + row_count):
                base = ((layer - depth * (layer >= depth)) * height + row - height * (row >= height)) * width
                for point in range(starts[base + left], starts[base + right]):
                    x, y, z = _compute_vector(points, np.uint32(point), origin)
                    squared = x * x + y * y + z * z
                    if _ZERO < squared < radius * radius:
                        length = np.float32(simd.sqrt(squared))
                        if count < len(found):
                            found[np.uint32(count)], lengths[np.uint32(count)] = point, length
                        count, total = count + 1, total + _compute_sann_term(length, radius, dimensions)
        left, column_count = 0, column_count - (right - left)
    return count, total


@device_function
def _solve_shell(grid: Any, origin: Any, radius: Any, dimensions: int, found: Any, lengths: Any) -> tuple[int, Any]:
    """Return the number of candidates in `found`, and the SANN radius, or _OPEN if that is above `radius`."""
    step, iteration, candidate_count, collected_radius = radius, 0, 0, _OPEN
    while True:
        count, total = 0, _ZERO
        if radius > collected_radius:
            count, total = _collect_points(grid, origin, radius, dimensions, found, lengths)
            candidate_count, collected_radius = (count, radius) if count <= len(found) else (0, _OPEN)
        else:
            for index in range(candidate_count):
                if lengths[index] < radius:
                    count, total = count + 1, total + _compute_sann_term(lengths[index], radius, dimensions)
        if dimensions == 2:
            is_open, is_final = total < sann.PI, iteration == BISECTION_COUNT
            next_radius, step = sann.bisect_radius(radius, step, total, iteration)
        else:
            next_radius = sann.update_radius(total, np.float32(count))
            is_open, is_final = count < 3 or next_radius > radius, not next_radius < radius
        if iteration == 0 and is_open:
            return 0, _OPEN
        if is_final:
            return candidate_count, radius
        radius, iteration = np.float32(next_radius), iteration + 1


@device_function
def _store_bond(grid: Any, tags: DeviceArray, origin: Any, point: int, bonds: Bonds, bond: int, rank: int) -> None:
    _, _, points, rows = grid
    bonds.neighbors[bond, rank] = tags[max(rows[point], ~rows[point])]
    for axis, component in enumerate(_compute_vector(points, point, origin)):
        bonds.vectors[bond, axis, rank] = component


@gpu_kernel
def _find_sann_bonds(
    grid: Any, centers: Any, dimensions: int, level: int, search_radius: Any, arrays: Any, last_open_level: DeviceArray
) -> None:
    (points, rows, center_points, tags), bonds, rank = centers, Bonds(*arrays), cuda.grid(1)
    if rank >= len(center_points) or (level > 1 and bonds.radii[rank] != _OPEN):
        return
    found, lengths = cuda.local.array(MAX_SHELL_SIZE, np.int32), cuda.local.array(MAX_SHELL_SIZE, np.float32)
    center, count = center_points[rank], 0
    origin = points[0, center], points[1, center], points[2, center]
    candidate_count, radius = _solve_shell(grid, origin, search_radius, dimensions, found, lengths)
    for index in range(candidate_count):  # compacted first, so that the threads of a warp store the same bond together
        if lengths[index] < radius:
            found[count], lengths[count] = found[index], lengths[index]
            count += 1
    for bond in range(count):
        bonds.lengths[bond, rank] = lengths[bond]
        _store_bond(grid, tags, origin, found[bond], bonds, bond, rank)
    bonds.rows[rank], bonds.counts[rank], bonds.radii[rank] = rows[center], count, radius
    if radius == _OPEN:
        last_open_level[0] = level


@gpu_kernel
def _find_cutoff_bonds(grid: Any, centers: Any, cutoff: Any, arrays: Any, max_count: DeviceArray) -> None:
    (points, rows, center_points, tags), bonds, rank = centers, Bonds(*arrays), cuda.grid(1)
    if rank >= len(center_points):
        return
    center, found = center_points[rank], bonds.neighbors[:, rank]
    origin = points[0, center], points[1, center], points[2, center]
    count, _ = _collect_points(grid, origin, cutoff, 3, found, bonds.lengths[:, rank])
    if count > len(found):
        cuda.atomic.max(max_count, 0, count)
        return
    for bond in range(count):
        _store_bond(grid, tags, origin, found[bond], bonds, bond, rank)
    bonds.rows[rank], bonds.counts[rank], bonds.radii[rank] = rows[center], count, cutoff
