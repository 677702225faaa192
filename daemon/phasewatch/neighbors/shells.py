"""Kernels that find each particle's bonds in a grid: those within a cutoff, or its SANN shell.

The distance test takes one particle at a time with one grid point per lane, and keeps only the indices of the points
that pass. The SANN iteration then takes one particle per lane, so that it needs no horizontal sums.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from phasewatch.compute import simd
from phasewatch.compute.jit import inlined, kernel, portable
from phasewatch.compute.simd import WIDTH
from phasewatch.neighbors import sann
from phasewatch.neighbors.binning import BIN_COUNT, find_bin_range
from phasewatch.neighbors.grid import SPAN, Float32Array, Float64Array, Int32Array, Points
from phasewatch.neighbors.sann import MAX_SHELL_SIZE

BOND_PADDING = MAX_SHELL_SIZE  # valid point indices after the last bond, for whole-vector loads
_PRUNED_COUNT = 2 * MAX_SHELL_SIZE  # candidates that are kept when there are too many
_MAX_CANDIDATES = 2 * _PRUNED_COUNT
_STAGE_SIZE = 15  # spans that are tested before their results are stored; a multiple of 3
_STAGE_POINTS = (_STAGE_SIZE + 1) * SPAN  # space that storing them may need
_STAGE_ENTRIES = _STAGE_SIZE + 2
_CANDIDATE_STRIDE = _MAX_CANDIDATES + _STAGE_POINTS + SPAN
_CANDIDATE_TILE = _CANDIDATE_STRIDE * WIDTH
_RANGE_TILE = 7 * WIDTH

type GridArrays = tuple[Float64Array, Int32Array, Points]  # a Grid's axes, starts and points
type CenterArrays = tuple[Int32Array, Int32Array, Float32Array]  # a BondChunk's first, counts and radii


def compute_sann_capacity(center_count: int) -> int:
    """Return the length of `neighbors` that `find_sann_bonds` needs for `center_count` centers."""
    return center_count * MAX_SHELL_SIZE + _CANDIDATE_STRIDE + BOND_PADDING


@portable
def estimate_cutoff_capacity(occupancy: float, center_count: int) -> int:
    """Return a length of `neighbors` that suffices for `find_cutoff_bonds` in nearly every frame."""
    return int(4.5 * occupancy * center_count) + 4096


@inlined
def load_bond_vectors(records: Points, indices: Int32Array, start: int, stride: int, center: Any) -> Any:
    """Return x, y, z relative to `center`, and the species, of `records[indices[start + lane * stride]]`."""
    x, y, z, species = simd.gather_records(records, indices, start, stride)
    return (
        simd.convert(x - center[0], np.float32),
        simd.convert(y - center[1], np.float32),
        simd.convert(z - center[2], np.float32),
        simd.convert(species, np.float32),
    )


@inlined
def _load_lengths(records: Points, indices: Int32Array, start: int, stride: int, center: Any, exists: Any) -> Any:
    """Return bond lengths; infinity for a missing bond or for a point that coincides with the center."""
    x, y, z, _ = load_bond_vectors(records, indices, start, stride, center)
    squared = x * x + y * y + z * z
    return simd.where(exists & (squared > 0), simd.sqrt(squared), np.inf)


@inlined
def _store_bin_ranges(axes: Float64Array, centers: Any, search_radius: float, ranges: Int32Array) -> None:
    """Fill seven vectors. The first six are, for each axis, the first bin that a lane's sphere touches and the count.

    The last is the flat index of the first bin if the bins form three rows in at most three layers, without wrapping
    around the grid. Otherwise it is -1.
    """
    flat_index, is_regular = simd.splat(0, np.int32), simd.mask_prefix(WIDTH)
    for axis in (2, 1, 0):
        first_bin, bin_count = find_bin_range(axes, axis, simd.convert(centers[axis], np.float64), search_radius)
        simd.store(ranges, 2 * axis * WIDTH, first_bin)
        simd.store(ranges, (2 * axis + 1) * WIDTH, bin_count)
        flat_index = flat_index * axes[BIN_COUNT, axis] + first_bin
        is_regular &= first_bin + bin_count <= axes[BIN_COUNT, axis]
    is_regular &= (simd.load(ranges, 3 * WIDTH) == 3) & (simd.load(ranges, 5 * WIDTH) <= 3)
    simd.store(ranges, 6 * WIDTH, simd.where(is_regular, flat_index, -1))


@inlined
def _test_span(points: Points, start: int, stop: int, center: Any, limit: np.float32, skip_center: bool) -> int:
    """Return a bit for each of SPAN points from `start` that is before `stop` and within `limit` of `center`."""
    stride, bits = points.shape[1], 0
    for offset in range(0, SPAN, WIDTH):
        x = simd.convert(simd.load(points, start + offset) - center[0], np.float32)
        y = simd.convert(simd.load(points, stride + start + offset) - center[1], np.float32)
        z = simd.convert(simd.load(points, 2 * stride + start + offset) - center[2], np.float32)
        squared = x * x + y * y + z * z
        is_near = squared < limit * limit
        bits |= simd.to_bits(is_near & (squared > 0) if skip_center else is_near) << offset
    return bits & (1 << min(stop - start, SPAN)) - 1


@inlined
def _stage_first_spans(
    grid: GridArrays, center: Any, ranges: Int32Array, lane: int, limit: np.float32, skip_center: bool,
    stage: NDArray[np.int64],
) -> tuple[int, bool]:  # fmt: skip
    """Stage the first span of each run of a regular range. Returns their count, and whether any run is longer.

    That is the whole search of nearly every SANN shell, and needs none of the general loop's branches.
    """
    axes, starts, points = grid
    column_count, row_count, max_length = int(axes[BIN_COUNT, 0]), int(axes[BIN_COUNT, 1]), 0
    for layer in range(ranges[5 * WIDTH + lane]):
        for row in range(3):
            left = ranges[6 * WIDTH + lane] + (layer * row_count + row) * column_count
            start, stop = int(starts[np.uintp(left)]), int(starts[np.uintp(left + ranges[WIDTH + lane])])
            stage[3 * layer + row] = _test_span(points, start, stop, center, limit, skip_center) << 32 | start
            max_length = max(max_length, stop - start)
    return 3 * ranges[5 * WIDTH + lane], max_length > SPAN


@inlined
def _append_staged(stage: NDArray[np.int64], entry_count: int, out: Int32Array, end: int) -> int:
    """Append the point indices of the entries (bits << 32 | start) of `stage` to `out`, and return the new end."""
    stage[entry_count] = stage[entry_count + 1] = 0
    for index in range(0, entry_count, 3):
        for entry in (stage[np.uintp(index)], stage[np.uintp(index + 1)], stage[np.uintp(index + 2)]):
            for offset in range(0, SPAN, WIDTH):
                simd.store_indices(out, end, entry + offset, entry >> 32 + offset)
                end += simd.count_lanes(entry >> 32 + offset)
    return end


@inlined
def _prune_candidates(records: Points, center: Any, limit: np.float32, out: Int32Array, first: int, end: int) -> Any:
    """Keep only the nearest 65 to 128 of the candidates `out[first:end]`. Returns the reduced `limit` and `end`."""
    lengths = simd.stack_array(_CANDIDATE_STRIDE, np.float32)
    for index in range(first, end, WIDTH):
        simd.store(lengths, index - first, _load_lengths(records, out, index, 1, center, simd.mask_prefix(end - index)))
    low, high, middle = np.float32(0), limit, limit
    for _ in range(25):
        count = 0
        for index in range(0, end - first, WIDTH):
            count += simd.count_lanes(simd.to_bits(simd.load(lengths, index) < middle))
        low, high = (middle, high) if count <= _PRUNED_COUNT else (low, middle)
        if low == limit or MAX_SHELL_SIZE < count <= _PRUNED_COUNT:
            break
        middle = (low + high) / np.float32(2)
    kept_end = first
    for index in range(first, end, WIDTH):
        bits = simd.to_bits(simd.load(lengths, index - first) < low)
        simd.store_compressed(out, kept_end, simd.load(out, index), bits)
        kept_end += simd.count_lanes(bits)
    return low, kept_end


@inlined
def _collect_points(
    grid: GridArrays, records: Points, center: Any, ranges: Int32Array, lane: int, limit: np.float32, prune: bool,
    out: Int32Array, first: int, capacity: int,
) -> tuple[np.float32, int]:  # fmt: skip
    """Write the points within `limit` of `center` to `out` from `first`. Returns the final limit and the end.

    When the end exceeds `capacity`, `prune` reduces the limit; otherwise the search stops.
    """
    # Results are staged at fixed addresses. Where speculative store bypass is disabled, as in many virtual machines,
    # a store whose address depends on a comparison would delay the loads of the next span, tripling this loop's time.
    stage, staged = simd.stack_array(_STAGE_ENTRIES, np.int64), np.intp(0)
    axes, starts, points = grid
    column_count, row_count, layer_count = int(axes[BIN_COUNT, 0]), int(axes[BIN_COUNT, 1]), int(axes[BIN_COUNT, 2])
    left, remaining, end = int(ranges[lane]), int(ranges[WIDTH + lane]), first
    tested_count = 0  # points of each run
    if ranges[6 * WIDTH + lane] >= 0:
        staged, has_longer_run = _stage_first_spans(grid, center, ranges, lane, limit, not prune, stage)
        tested_count, remaining = SPAN, remaining if has_longer_run else 0
    while remaining > 0:  # a second iteration where the run wraps around the grid
        right, layer = min(left + remaining, column_count), int(ranges[4 * WIDTH + lane])
        for _ in range(ranges[5 * WIDTH + lane]):
            row = int(ranges[2 * WIDTH + lane])
            for _ in range(ranges[3 * WIDTH + lane]):
                base = (layer * row_count + row) * column_count
                start, stop = starts[np.uintp(base + left)] + tested_count, int(starts[np.uintp(base + right)])
                while start < stop:
                    stage[np.uintp(staged)] = _test_span(points, start, stop, center, limit, not prune) << 32 | start
                    staged += 1
                    if staged == _STAGE_SIZE:
                        end, staged = _append_staged(stage, staged, out, end), np.intp(0)
                        if end > capacity:
                            if not prune:
                                return limit, end
                            limit, end = _prune_candidates(records, center, limit, out, first, end)
                    start += SPAN
                row = row + 1 if row + 1 < row_count else 0
            layer = layer + 1 if layer + 1 < layer_count else 0
        left, remaining = 0, remaining - (right - left)
    return limit, _append_staged(stage, staged, out, end)


@kernel
def find_cutoff_bonds(
    grid: GridArrays, records: Points, centers: Int32Array, cutoff: float, arrays: CenterArrays, neighbors: Int32Array
) -> int:
    """Fill `arrays` and `neighbors` for the points `centers`. Returns the bond count, or -1 on overflow."""
    first, count, radii = arrays
    ranges, batch = simd.stack_array(_RANGE_TILE, np.int32), simd.stack_array(WIDTH, np.int32)
    capacity, end = len(neighbors) - _STAGE_POINTS - BOND_PADDING, np.intp(0)
    for begin in range(0, len(centers), WIDTH):
        for lane in range(WIDTH):
            batch[lane] = centers[min(begin + lane, len(centers) - 1)]
        _store_bin_ranges(grid[0], simd.gather_records(records, batch, 0, 1), cutoff, ranges)
        for lane in range(min(WIDTH, len(centers) - begin)):
            point, start = np.uintp(batch[lane]), end
            center = records[point, 0], records[point, 1], records[point, 2]
            _, end = _collect_points(
                grid, records, center, ranges, lane, np.float32(cutoff), False, neighbors, start, capacity
            )
            if end > capacity:
                return -1
            first[begin + lane], count[begin + lane], radii[begin + lane] = start, end - start, cutoff
    return int(end)


@inlined
def _solve_shell_3d(lengths: Any, slot_count: int, limit: Any) -> Any:
    radius, is_active = limit, simd.mask_prefix(WIDTH)
    while simd.to_bits(is_active):
        length_sum, count = simd.splat(0, np.float32), simd.splat(0, np.int32)
        for slot in range(slot_count):
            length = lengths[slot]
            length_sum += simd.where(length < radius, length, 0)
            count = simd.where(length < radius, count + 1, count)
        updated = sann.update_radius(length_sum, simd.convert(count, np.float32))
        radius, is_active = simd.where(is_active, updated, radius), is_active & (updated < radius)
    return radius


@inlined
def _solve_shell_2d(lengths: Any, slot_count: int, limit: Any) -> Any:
    radius, step, is_open = limit, limit, simd.mask_prefix(0)
    for iteration in range(sann.BISECTION_COUNT):
        angle_sum = simd.splat(0, np.float32)
        for slot in range(slot_count):
            angle_sum += sann.compute_half_angle(lengths[slot], radius)
        if iteration == 0:
            is_open = angle_sum < sann.PI
        radius, step = sann.bisect_radius(radius, step, angle_sum, iteration)
    return simd.where(is_open, np.inf, radius)


@inlined
def _mark_shells(lengths: Any, slot_count: int, radius: Any, shell_bits: Int32Array) -> None:
    """For each group of WIDTH slots, store one vector whose lanes have a bit set for each length below `radius`."""
    for group in range(0, slot_count, WIDTH):
        bits = simd.splat(0, np.int32)
        for slot in range(group, min(group + WIDTH, slot_count)):
            bits = simd.where(lengths[np.uintp(slot)] < radius, bits | (1 << slot - group), bits)
        simd.store(shell_bits, group, bits)


@kernel
def find_sann_bonds(
    grid: GridArrays, records: Points, point_offset: int, center_records: Points, centers: Int32Array,
    pending: Int32Array, dimensions: int, search_radius: float, arrays: CenterArrays, neighbors: Int32Array, end: int,
) -> tuple[int, int]:  # fmt: skip
    """Fill `arrays` for the particles `center_records[centers[pending]]`, and `neighbors` from `end`.

    `point_offset` is added to the neighbors. The particles whose shell is still open move to the front of `pending`.
    Returns the new end and their count.
    """
    first, count, radii = arrays
    ranges, batch = simd.stack_array(_RANGE_TILE, np.int32), simd.stack_array(WIDTH, np.int32)
    candidates, counts = simd.stack_array(_CANDIDATE_TILE, np.int32), simd.stack_array(WIDTH, np.int32)
    lengths, shell_bits = (
        simd.vector_array(_CANDIDATE_STRIDE, np.float32),
        simd.stack_array(_CANDIDATE_STRIDE, np.int32),
    )
    limits, shell_radii = simd.stack_array(WIDTH, np.float32), simd.stack_array(WIDTH, np.float32)
    for index in range(_CANDIDATE_TILE):  # unused slots are gathered too
        candidates[index] = 0
    open_count = 0
    for begin in range(0, len(pending), WIDTH):
        lane_count, slot_count = min(WIDTH, len(pending) - begin), 0
        for lane in range(WIDTH):
            batch[lane] = centers[np.uintp(pending[np.uintp(begin + min(lane, lane_count - 1))])]
            counts[lane], limits[lane] = 0, search_radius
        center_vectors = simd.gather_records(center_records, batch, 0, 1)
        _store_bin_ranges(grid[0], center_vectors, search_radius, ranges)
        for lane in range(lane_count):
            point, start = np.uintp(batch[lane]), lane * _CANDIDATE_STRIDE
            center = center_records[point, 0], center_records[point, 1], center_records[point, 2]
            limits[lane], stop = _collect_points(
                grid, records, center, ranges, lane, limits[lane], True, candidates, start, start + _MAX_CANDIDATES
            )
            counts[lane], slot_count = stop - start, max(slot_count, stop - start)

        count_vector, limit = simd.load(counts, 0), simd.load(limits, 0)
        for slot in range(slot_count):
            exists = count_vector > slot
            lengths[slot] = _load_lengths(records, candidates, slot, _CANDIDATE_STRIDE, center_vectors, exists)
        radius = (
            _solve_shell_3d(lengths, slot_count, limit)
            if dimensions == 3
            else _solve_shell_2d(lengths, slot_count, limit)
        )
        simd.store(shell_radii, 0, radius)
        _mark_shells(lengths, slot_count, radius, shell_bits)

        for lane in range(lane_count):
            particle, stop = pending[np.uintp(begin + lane)], end
            for group in range(0, slot_count, WIDTH):
                indices = simd.load(candidates, lane * _CANDIDATE_STRIDE + group) + point_offset
                simd.store_compressed(neighbors, stop, indices, shell_bits[np.uintp(group + lane)])
                stop += simd.count_lanes(shell_bits[np.uintp(group + lane)])
            is_closed = shell_radii[lane] <= limits[lane]
            stop = stop if is_closed and stop - end <= MAX_SHELL_SIZE else end
            row = np.uintp(particle)
            first[row], count[row], radii[row], end = end, stop - end, shell_radii[lane], stop
            # A pruned list holds more than MAX_SHELL_SIZE points, so a wider search would not give it a shell.
            if not is_closed and limits[lane] == np.float32(search_radius):
                pending[open_count] = particle
                open_count += 1
    return end, open_count
