"""Formulas of the solid-angle nearest neighbor (SANN) shell, for scalars or `simd` vectors of float32."""

from typing import Any

import numpy as np

from phasewatch.compute import simd
from phasewatch.compute.jit import portable

MAX_SHELL_SIZE = 64  # a larger shell belongs to an isolated particle that faces a surface; it gets no bonds
BISECTION_COUNT = 22  # resolves a 2D shell radius to float32 precision
PI = np.float32(np.pi)
_ZERO, _HALF, _ONE, _TWO, _FOUR = map(np.float32, [0, 0.5, 1, 2, 4])
# Abramowitz and Stegun 4.4.46, highest power first
_ARCCOS_SERIES = tuple(
    map(
        np.float32,
        [-0.0012624911, 0.0066700901, -0.0170881256, 0.030891881, -0.0501743046, 0.0889789874, -0.2145988016],
    )
)
_HALF_PI = np.float32(1.570796305)


@portable
def update_radius(length_sum: Any, count: Any) -> Any:
    """Return the next 3D shell radius R, from the sum and the count of the bond lengths below the current R.

    This is Newton's method on sum(1 - d / R) = 2. From above it decreases to the SANN radius in a few steps, without
    sorting. The first step increases R, or gives NaN, only if the shell is larger than the search radius.
    """
    return length_sum / simd.maximum(count - _TWO, _ZERO)


@portable
def compute_half_angle(length: Any, radius: Any) -> Any:
    """Return arccos(length / radius) to 2e-8, or 0 for a bond outside the 2D shell."""
    ratio = simd.minimum(length / radius, _ONE)
    series = ratio * _ZERO
    for coefficient in _ARCCOS_SERIES:
        series = series * ratio + coefficient
    return simd.sqrt(_ONE - ratio) * (series * ratio + _HALF_PI)


@portable
def bisect_radius(radius: Any, step: Any, angle_sum: Any, iteration: int) -> tuple[Any, Any]:
    """Return the next radius and step of the bisection for the 2D shell, where the half angles sum to pi."""
    step = step * _HALF
    radius = simd.where(angle_sum >= PI, radius - step, radius + step)
    # An angle grows like a square root, so the root often lies just beyond the last neighbor: round outward.
    return radius + _FOUR * step if iteration == BISECTION_COUNT - 1 else radius, step
