"""Formulas that wrap a position into the cell and find its images and bins, for float64 scalars or `simd` vectors.

`geometry` and `axes` are the arrays that `grid.plan_grid` returns.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from phasewatch.compute import simd
from phasewatch.compute.jit import portable

INVERSE, BASIS, CORNER, DEPTH, MIDDLE = 0, 3, 6, 7, 8  # first row of each part of `geometry`
GEOMETRY_SHAPE, AXES_SHAPE = (9, 3), (4, 3)
LOWEST, BINS_PER_LENGTH, BIN_COUNT, INVERSE_BIN_COUNT = range(4)  # rows of `axes`

type Matrix = NDArray[np.float64]


@portable
def _multiply_column(a: Any, b: Any, c: Any, geometry: Matrix, row: int, column: int) -> Any:
    return a * geometry[row, column] + b * geometry[row + 1, column] + c * geometry[row + 2, column]


@portable
def compute_fraction(x: Any, y: Any, z: Any, geometry: Matrix, axis: int) -> Any:
    """Return the fractional coordinate along `axis`, wrapped into [0, 1] if the axis is periodic."""
    fraction = _multiply_column(x, y, z, geometry, INVERSE, axis) - geometry[CORNER, axis]
    return fraction - simd.floor(fraction) if geometry[DEPTH, axis] else fraction


@portable
def get_max_shift(geometry: Matrix, axis: int) -> int:
    """Return the largest number of cell vectors by which an image is shifted along `axis`."""
    return int(geometry[DEPTH, axis]) + int(geometry[DEPTH, axis] > 0)


@portable
def is_image_needed(shifted_fraction: Any, geometry: Matrix, axis: int) -> Any:
    """Return whether an image at `shifted_fraction` along `axis` is within the search depth of the cell."""
    return simd.absolute(shifted_fraction - 0.5) <= 0.5 + geometry[DEPTH, axis]


@portable
def _find_unwrapped_bin(axes: Matrix, axis: int, coordinate: Any) -> Any:
    return simd.floor((coordinate - axes[LOWEST, axis]) * axes[BINS_PER_LENGTH, axis])


@portable
def _wrap_bin(axes: Matrix, axis: int, index: Any) -> Any:
    index = index - axes[BIN_COUNT, axis] * simd.floor((index + 0.5) * axes[INVERSE_BIN_COUNT, axis])
    is_valid = (index >= 0) & (index < axes[BIN_COUNT, axis])  # false only beyond float64 precision
    return simd.convert(simd.where(is_valid, index, 0.0), np.int32)


@portable
def locate_point(a: Any, b: Any, c: Any, geometry: Matrix, axes: Matrix) -> tuple[Any, Any, Any, Any]:
    """Return x, y, z relative to the middle of the cell, and the bin, of the point with fractions `a`, `b`, `c`."""
    a, b, c = a - geometry[MIDDLE, 0], b - geometry[MIDDLE, 1], c - geometry[MIDDLE, 2]
    x = _multiply_column(a, b, c, geometry, BASIS, 0)
    y = _multiply_column(a, b, c, geometry, BASIS, 1)
    z = _multiply_column(a, b, c, geometry, BASIS, 2)
    index = _wrap_bin(axes, 2, _find_unwrapped_bin(axes, 2, z))
    index = index * int(axes[BIN_COUNT, 1]) + _wrap_bin(axes, 1, _find_unwrapped_bin(axes, 1, y))
    return x, y, z, index * int(axes[BIN_COUNT, 0]) + _wrap_bin(axes, 0, _find_unwrapped_bin(axes, 0, x))


@portable
def find_bin_range(axes: Matrix, axis: int, center: Any, radius: float) -> tuple[Any, Any]:
    """Return the first bin along `axis` that a sphere touches, and the number of distinct bins that it touches."""
    low = _find_unwrapped_bin(axes, axis, center - radius)
    count = _find_unwrapped_bin(axes, axis, center + radius) - low + 1
    return _wrap_bin(axes, axis, low), simd.convert(simd.minimum(count, axes[BIN_COUNT, axis]), np.int32)
