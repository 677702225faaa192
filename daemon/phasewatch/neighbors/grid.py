"""Particles and their periodic images, sorted into bins.

The images are explicit points, so no later step handles periodicity or tilt. Bins form rows along x, so a particle's
candidates are nine runs of consecutive points. Bin indices wrap around: a grid that is smaller than the system is still
correct, only more occupied, so empty space needs no memory.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phasewatch.compute import simd
from phasewatch.compute.jit import get_scratch_buffer, inlined, kernel, portable
from phasewatch.compute.simd import WIDTH
from phasewatch.compute.thread_pool import parallel_for
from phasewatch.compute.vectors import Vector
from phasewatch.neighbors import binning
from phasewatch.neighbors.space import MAX_COORDINATE, Space, check_finite
from phasewatch_schemas.errors import InputError

BINS_PER_CELL = 4  # along x, so that a run holds few points outside the search sphere
SPAN = 16  # points that a search tests at once, and the padding after the last point
MAX_POINTS = 2**31 - 2 * SPAN
MAX_FLOAT32_CELLS = 256  # up to this coordinate, in cells, float32 resolves 1e-5 of a cell
_MAX_IMAGES_PER_PARTICLE = 125
_EXTRA_IMAGES = 1 << 20  # allowed in addition, for frames of a few particles
_CHUNK_SIZE = 1 << 14
_BUCKET_BITS = 14  # the sort's second stage takes 2^14 bins at once, so that its random writes stay in cache

type Float32Array = NDArray[np.float32]
type Float64Array = NDArray[np.float64]
type Int32Array = NDArray[np.int32]
type Points = NDArray[np.floating]


@dataclass(frozen=True)
class Grid:
    cell_size: float
    axes: Float64Array  # (4, 3); see `binning`
    starts: Int32Array  # bin b holds the points starts[b]:starts[b + 1]; x varies fastest
    points: Points  # (3, point count + SPAN), relative to the middle of the cell
    rows: Int32Array  # each point's row in the frame, or ~row for a periodic image
    occupancy: float  # the mean number of points in a point's cubic cell


def build_grid(positions: Points, space: Space, cell_size: float, image_depth: float, dtype: Any = None) -> Grid:
    """Sort `positions` (N, 3), and their periodic images within `image_depth` of the cell, into cells of `cell_size`.

    The points have `dtype`; by default float32, unless the system is too wide for its precision.
    """
    geometry, axes = plan_grid(positions, space, cell_size, image_depth)
    bin_count, capacity = count_bins(axes), compute_point_capacity(geometry, min(len(positions), _CHUNK_SIZE))
    outlier_counts = []

    def locate_chunk(first_row: int) -> tuple[Float64Array, int]:
        chunk = positions[first_row : first_row + _CHUNK_SIZE].astype(np.float64, copy=False)
        located = get_scratch_buffer("located points", 4 * capacity, np.float64)
        count, outlier_count = locate_points(chunk, first_row, geometry, axes, MAX_FLOAT32_CELLS * cell_size, located)
        if outlier_count:
            check_finite(chunk, positions)
            outlier_counts.append(outlier_count)
        return located, count

    if len(positions) <= _CHUNK_SIZE:
        unsorted, point_count = locate_chunk(0)
        edges, bucket_size = [0, point_count], bin_count
    else:
        unsorted, edges = _sort_into_buckets(locate_chunk, range(0, len(positions), _CHUNK_SIZE), bin_count)
        point_count, bucket_size = edges[-1], 1 << _BUCKET_BITS
    points = np.empty((3, point_count + SPAN), select_point_dtype(point_count, bool(outlier_counts), dtype))
    starts, rows = np.empty(bin_count + 1, np.int32), np.empty(point_count + SPAN, np.int32)
    initialize_grid(starts, points, rows)

    def sort_bucket(bucket: int) -> int:
        first_bin = bucket * bucket_size
        ends = starts[first_bin + 1 : first_bin + 1 + bucket_size]
        return sort_points(unsorted, edges[bucket], edges[bucket + 1], first_bin, ends, points, rows)

    pair_count = sum(parallel_for(sort_bucket, range(len(edges) - 1)))
    return Grid(cell_size, axes, starts, points, rows, pair_count / point_count)


def _sort_into_buckets(
    locate_chunk: Callable[[int], tuple[Float64Array, int]], chunks: range, bin_count: int
) -> tuple[Float64Array, list[int]]:
    """Return the located points of all `chunks`, grouped by bucket, and the edges of the buckets."""
    cursors, unsorted = np.zeros((len(chunks), (bin_count - 1 >> _BUCKET_BITS) + 1), np.int64), np.empty(0)

    def distribute_chunk(index: int) -> None:  # locating twice is faster than keeping the points in between
        _distribute_points(*locate_chunk(chunks[index]), cursors[index], unsorted)

    parallel_for(distribute_chunk, range(len(chunks)))  # `unsorted` is empty, so this pass only counts
    ends = cursors.T.cumsum().reshape(cursors.shape[::-1]).T
    cursors[:] = ends - cursors
    unsorted = get_scratch_buffer("unsorted points", 4 * int(ends[-1, -1]), np.float64)
    parallel_for(distribute_chunk, range(len(chunks)))
    return unsorted, [0, *ends[-1].tolist()]


def select_point_dtype(point_count: int, has_distant_points: bool, dtype: Any) -> Any:
    """Return `dtype`, or if that is None the narrowest that suffices. Raises InputError above MAX_POINTS."""
    if point_count > MAX_POINTS:
        raise InputError(f"the frame and its periodic images have {point_count} points; the limit is {MAX_POINTS}")
    return dtype or (np.float64 if has_distant_points else np.float32)


def plan_grid(
    positions: Points, space: Space, cell_size: float, image_depth: float
) -> tuple[Float64Array, Float64Array]:
    """Return the arrays `geometry` and `axes` of `binning`. At most a sample of `positions` is read."""
    geometry, axes = space.geometry.copy(), np.empty(binning.AXES_SHAPE)
    if not fit_grid(geometry, axes, space.estimate_span(positions), len(positions), cell_size, image_depth):
        raise InputError(f"the cell is too small for a search radius of {image_depth:.3g}; check its units")
    if has_too_many_cells(axes, len(positions)):
        sample_cells = np.floor(space.sample_fractions(positions) @ space.basis / cell_size)
        cell_counts = (axes[binning.BIN_COUNT] / (BINS_PER_CELL, 1, 1)).astype(int).tolist()
        for axis, count in enumerate(
            _reduce_cell_counts(cell_counts, _get_max_cell_count(len(positions)), sample_cells)
        ):
            _fill_axis(axes, axis, count, cell_size)
    return geometry, axes


@kernel
def fit_grid(
    geometry: Float64Array, axes: Float64Array, extent: tuple[Vector, Vector], particle_count: int, cell_size: float,
    image_depth: float,
) -> bool:  # fmt: skip
    """Complete the `geometry` of a `Space`, and fill `axes` to cover `extent`, the result of `Space.estimate_span`.

    Returns whether the number of periodic images is within the limit.
    """
    (middle, span), point_count = extent, float(particle_count)
    for axis in range(3):
        geometry[binning.DEPTH, axis] *= image_depth * (1 + 1e-6)
        geometry[binning.MIDDLE, axis] = middle[axis]
        point_count *= 1 + 2 * geometry[binning.DEPTH, axis]
    for axis in range(3):
        length = 0.0
        for row in range(3):
            length += (span[row] + 2 * geometry[binning.DEPTH, row]) * abs(geometry[binning.BASIS + row, axis])
        _fill_axis(axes, axis, min(np.floor(length / cell_size) + 1, _get_max_cell_count(particle_count)), cell_size)
    return point_count <= _MAX_IMAGES_PER_PARTICLE * particle_count + _EXTRA_IMAGES


@portable
def _fill_axis(axes: Float64Array, axis: int, cell_count: float, cell_size: float) -> None:
    bins_per_cell = 1 if axis else BINS_PER_CELL
    axes[binning.LOWEST, axis] = -cell_count * cell_size / 2
    axes[binning.BINS_PER_LENGTH, axis] = bins_per_cell / cell_size
    axes[binning.BIN_COUNT, axis] = bins_per_cell * cell_count
    axes[binning.INVERSE_BIN_COUNT, axis] = 1 / (bins_per_cell * cell_count)


@portable
def _get_max_cell_count(particle_count: int) -> int:
    return 2 * particle_count + 4096


@portable
def has_too_many_cells(axes: Float64Array, particle_count: int) -> bool:
    """Return whether the `axes` of `fit_grid` must be reduced, to keep memory proportional to `particle_count`."""
    bin_counts = axes[binning.BIN_COUNT]
    return bool(bin_counts[0] * bin_counts[1] * bin_counts[2] > BINS_PER_CELL * _get_max_cell_count(particle_count))


@portable
def count_bins(axes: Float64Array) -> int:
    """Return the total number of bins."""
    return int(axes[binning.BIN_COUNT, 0] * axes[binning.BIN_COUNT, 1] * axes[binning.BIN_COUNT, 2])


@portable
def compute_point_capacity(geometry: Float64Array, particle_count: int) -> int:
    """Return the number of points for which `locate_points` needs space, at four float64 each."""
    capacity = particle_count
    for axis in range(3):
        capacity *= int(2 * geometry[binning.DEPTH, axis]) + 2
    return capacity + 2 * WIDTH


@kernel
def initialize_grid(starts: Int32Array, points: Points, rows: Int32Array) -> None:
    """Write the elements that `sort_points` does not: the first start, and the padding."""
    starts[0] = 0
    for point in range(len(rows) - SPAN, len(rows)):
        points[0, point], points[1, point], points[2, point], rows[point] = 0, 0, 0, -1


def _reduce_cell_counts(cell_counts: list[int], max_cell_count: int, sample_cells: Float64Array) -> list[int]:
    """Remove cells from the axes along which the smallest fraction of them is occupied."""
    occupied = [len(cells) ** 2 / (np.unique(cells, return_counts=True)[1] ** 2).sum() for cells in sample_cells.T]
    while math.prod(cell_counts) > max_cell_count:
        emptiest = max(range(3), key=lambda axis: (cell_counts[axis] - 1) / occupied[axis])
        cell_counts[emptiest] = cell_counts[emptiest] * 7 // 8
    return cell_counts


@inlined
def _split_columns(points: Float64Array) -> tuple[Int32Array, Int32Array]:
    """Return the rows and bins of located `points`, whose four quarters are x, y, z, and those two arrays."""
    stride = len(points) // 4
    integers = points[3 * stride : 4 * stride].view(np.int32)
    return integers[:stride], integers[stride:]


@inlined
def _append_images(geometry: Float64Array, fractions: Float64Array, end: int) -> int:
    """Append the images of the first `end` points, one axis at a time, and return the new end."""
    stride, (rows, sources) = len(fractions) // 4, _split_columns(fractions)
    for axis in range(3):
        source_count, max_shift = end, binning.get_max_shift(geometry, axis)
        for shift in range(-max_shift, max_shift + 1):
            first = end
            for start in range(0, source_count if shift else 0, WIDTH):
                is_needed = binning.is_image_needed(simd.load(fractions, axis * stride + start) + shift, geometry, axis)
                bits = simd.to_bits(is_needed & simd.mask_prefix(source_count - start))
                simd.store_indices(sources, end, start, bits)
                end += simd.count_lanes(bits)
            for image in range(first, end):
                source = sources[np.uintp(image)]
                for other in range(3):
                    fraction = fractions[np.uintp(other * stride + source)]
                    fractions[np.uintp(other * stride + image)] = fraction + shift if other == axis else fraction
                rows[np.uintp(image)] = min(rows[np.uintp(source)], ~rows[np.uintp(source)])
    return end


@kernel
def locate_points(
    positions: Float64Array, first_row: int, geometry: Float64Array, axes: Float64Array, max_distance: float,
    out: Float64Array,
) -> tuple[int, int]:  # fmt: skip
    """Write the points of `positions`. Returns their count, and that of those beyond `max_distance` or not finite."""
    stride, outlier_count = len(out) // 4, 0
    rows, bins = _split_columns(out)
    for start in range(0, len(positions), WIDTH):
        indices = simd.minimum(simd.iota() + start, len(positions) - 1)
        x, y = simd.gather(positions, 3 * indices), simd.gather(positions, 3 * indices + 1)
        z = simd.gather(positions, 3 * indices + 2)
        is_finite = simd.absolute(x) + simd.absolute(y) + simd.absolute(z) < MAX_COORDINATE
        outlier_count += WIDTH - simd.count_lanes(simd.to_bits(is_finite))
        for axis in range(3):
            simd.store(out, axis * stride + start, binning.compute_fraction(x, y, z, geometry, axis))
        simd.store(rows, start, indices + first_row)
    point_count = _append_images(geometry, out, len(positions))
    for start in range(0, point_count, WIDTH):
        a, b, c = simd.load(out, start), simd.load(out, stride + start), simd.load(out, 2 * stride + start)
        x, y, z, bin_indices = binning.locate_point(a, b, c, geometry, axes)
        is_distant = simd.maximum(simd.maximum(simd.absolute(x), simd.absolute(y)), simd.absolute(z)) > max_distance
        outlier_count += simd.count_lanes(simd.to_bits(is_distant & simd.mask_prefix(point_count - start)))
        for axis, coordinates in enumerate((x, y, z)):
            simd.store(out, axis * stride + start, coordinates)
        simd.store(bins, start, bin_indices)
    return point_count, outlier_count


@kernel
def _distribute_points(points: Float64Array, count: int, cursors: NDArray[np.int64], out: Float64Array) -> None:
    """Advance the cursor of each point's bucket, and copy the point there unless `out` is empty."""
    (rows, bins), (out_rows, out_bins) = _split_columns(points), _split_columns(out)
    for point in range(count):
        bucket = np.uintp(bins[point] >> _BUCKET_BITS)
        index = cursors[bucket]
        cursors[bucket] = index + 1
        if len(out):
            for axis in range(3):
                out[np.uintp(axis * len(out_rows) + index)] = points[np.uintp(axis * len(rows) + point)]
            out_rows[np.uintp(index)], out_bins[np.uintp(index)] = rows[point], bins[point]


@kernel
def sort_points(
    unsorted: Float64Array, first: int, last: int, first_bin: int, ends: Int32Array, points: Points, rows: Int32Array
) -> int:
    """Counting sort of the points `first:last` of `unsorted`. Returns the sum of the cells' squared point counts."""
    unsorted_rows, bins = _split_columns(unsorted)
    for index in range(len(ends)):
        ends[index] = 0
    for source in range(first, last):
        ends[np.uintp(bins[np.uintp(source)] - first_bin)] += 1
    cursor, pair_count = first, 0
    for cell in range(len(ends) // BINS_PER_CELL):
        cell_start = cursor
        for index in range(BINS_PER_CELL * cell, BINS_PER_CELL * cell + BINS_PER_CELL):
            ends[np.uintp(index)], cursor = cursor, cursor + ends[np.uintp(index)]
        pair_count += (cursor - cell_start) ** 2
    for source in range(first, last):
        bin_index = np.uintp(bins[np.uintp(source)] - first_bin)
        point = np.uintp(ends[bin_index])
        ends[bin_index] += 1
        for axis in range(3):
            points[axis, point] = unsorted[np.uintp(axis * len(bins) + source)]
        rows[point] = unsorted_rows[np.uintp(source)]
    return pair_count
