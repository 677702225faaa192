"""The intensity model of one sphere, with kernels that render it and accumulate its least-squares terms.

With q = sum((offset / radii)^2), the intensity is 1 / (1 + c (exp(h q) - 1)), where c = 1 / (exp(h) - 1).
It is 1 at the center and 0.5 at `radii`. Steepness h = ln 2 gives a Gaussian (a small dyed core); a large h gives
a solid ball. exp(h q) is a product of three per-axis tables, so the inner loops evaluate no exponential.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from phasewatch.compute.jit import kernel
from phasewatch.imaging.stacks.filters import Vector3, Volume

# Columns of `Spheres`. SIZE is log(sphere radii / profile radii).
Z, Y, X, BRIGHTNESS, SIZE = range(5)
# Additional columns of the Gram matrix.
OFFSET, Z_STRETCH, Y_STRETCH, STEEPNESS, RESIDUAL = range(5, 10)
_COLUMN_COUNT = RESIDUAL + 1
Spheres = NDArray[np.float64]
SIZE_RANGE = 0.75  # maximum |SIZE|

_CUTOFF_INTENSITY = 0.015  # relative to the center


@dataclass(frozen=True)
class Profile:
    radii: Vector3  # voxels
    steepness: float

    @property
    def cutoff_radius(self) -> float:
        """The distance at which the profile is truncated, in radii."""
        return math.sqrt(math.log1p(math.expm1(self.steepness) * (1 / _CUTOFF_INTENSITY - 1)) / self.steepness)


@njit(fastmath=True, error_model="numpy")
def _fill_axis_tables(
    shape: Any, sphere: Any, radii: Vector3, h: float, cutoff_radius: float, box: Any, tables: Volume
) -> None:
    """Store, per axis, the voxel range in `box`, and the offsets in radii and factors of exp(h q) in `tables`."""
    for axis in range(3):
        radius = radii[axis] * math.exp(sphere[SIZE])
        box[axis, 0] = max(math.ceil(sphere[axis] - cutoff_radius * radius), 0)
        box[axis, 1] = min(math.floor(sphere[axis] + cutoff_radius * radius) + 1, shape[axis]) - box[axis, 0]
        for i in range(box[axis, 1]):
            offset = (box[axis, 0] + i - sphere[axis]) / radius
            tables[0, axis, i] = offset
            tables[1, axis, i] = math.exp(h * offset * offset)


@kernel(allocates=True, fastmath=True)
def render_spheres(
    intensity: Volume, first_slice: int, spheres: Spheres, radii: Vector3, h: float, cutoff_radius: float
) -> None:
    """Add `spheres` to `intensity`, which holds the slices from `first_slice` on."""
    c = np.float32(1 / math.expm1(h))
    base, cutoff_intensity = np.float32(1 - c), np.float32(_CUTOFF_INTENSITY)
    shape = (first_slice + intensity.shape[0], intensity.shape[1], intensity.shape[2])
    box, tables = np.empty((3, 2), np.int64), np.empty((2, 3, max(shape)), np.float32)
    for n in range(len(spheres)):
        _fill_axis_tables(shape, spheres[n], radii, h, cutoff_radius, box, tables)
        brightness = np.float32(spheres[n, BRIGHTNESS])
        for k in range(max(first_slice - box[0, 0], 0), box[0, 1]):
            for j in range(box[1, 1]):
                factor = c * tables[1, 0, k] * tables[1, 1, j]
                z, y, x = np.uint64(box[0, 0] + k - first_slice), np.uint64(box[1, 0] + j), np.uint64(box[2, 0])
                for i in range(np.uint64(max(box[2, 1], 0))):
                    value = np.float32(1) / (base + factor * tables[1, 2, i])
                    intensity[z, y, x + np.uint64(i)] += brightness * max(value - cutoff_intensity, np.float32(0))


@kernel(allocates=True, fastmath=True)
def compute_gram_matrices(
    residual: Volume,
    intensity: Volume,
    shot_noise: float,
    spheres: Spheres,
    radii: Vector3,
    h: float,
    cutoff_radius: float,
    fit_profile: bool,
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return each sphere's (10, 10) Gram matrix of the Jacobian columns and the residual, and its voxel count.

    Voxels are weighted by the variance 1 + shot_noise * intensity. Columns Z, Y and X are per radius, BRIGHTNESS and
    OFFSET per unit of intensity, and the others are for unit brightness. The columns of the stretches and
    the steepness stay zero unless `fit_profile`.
    """
    c, twice_h, one, half = np.float32(1 / math.expm1(h)), np.float32(2 * h), np.float32(1), np.float32(0.5)
    box, tables = np.empty((3, 2), np.int64), np.empty((2, 3, max(residual.shape)), np.float32)
    products, counts = np.zeros((len(spheres), _COLUMN_COUNT, _COLUMN_COUNT)), np.zeros(len(spheres))
    capacity = 1
    for axis in range(3):
        capacity *= min(int(2 * cutoff_radius * radii[axis] * math.exp(SIZE_RANGE)) + 2, residual.shape[axis])
    columns = np.empty((_COLUMN_COUNT, capacity), np.float32)
    for n in range(len(spheres)):
        _fill_axis_tables(residual.shape, spheres[n], radii, h, cutoff_radius, box, tables)
        count = _gather_voxels(residual, intensity, box, tables, np.float32(cutoff_radius * cutoff_radius), columns)
        for i in range(count):
            dz, dy, dx = columns[Z, i], columns[Y, i], columns[X, i]
            weight = one / np.sqrt(one + np.float32(shot_noise) * max(columns[OFFSET, i], np.float32(0)))
            value = one / (one - c + c * columns[BRIGHTNESS, i])
            slope = weight * twice_h * value * (one - value + c * value)
            q = dz * dz + dy * dy + dx * dx
            columns[Z, i], columns[Y, i], columns[X, i] = slope * dz, slope * dy, slope * dx
            columns[BRIGHTNESS, i], columns[OFFSET, i] = weight * value, weight
            columns[SIZE, i], columns[Z_STRETCH, i], columns[Y_STRETCH, i] = slope * q, slope * dz * dz, slope * dy * dy
            columns[STEEPNESS, i] = half * (weight * twice_h * (one + c) * value * (one - value) - slope * q)
            columns[RESIDUAL, i] *= weight
        for a in range(_COLUMN_COUNT):
            for b in range(a + 1):
                if not fit_profile and (OFFSET < a < RESIDUAL or OFFSET < b < RESIDUAL):
                    continue
                total = np.float32(0)
                for i in range(count):
                    total += columns[a, i] * columns[b, i]
                products[n, a, b] = products[n, b, a] = total
        counts[n] = count
    return products, counts


@njit(fastmath=True)
def _gather_voxels(
    residual: Volume, intensity: Volume, box: Any, tables: Volume, squared_cutoff: float, columns: Volume
) -> np.int64:
    """Pack the voxels within the cutoff into `columns`, so that the arithmetic on them vectorizes."""
    count = np.uint64(0)  # unsigned indices skip the negative-index check
    for k in range(box[0, 1]):
        for j in range(box[1, 1]):
            dz, dy = tables[0, 0, k], tables[0, 1, j]
            remaining = squared_cutoff - dz * dz - dy * dy
            factor = tables[1, 0, k] * tables[1, 1, j]
            z, y = np.uint64(box[0, 0] + k), np.uint64(box[1, 0] + j)
            for i in range(box[2, 1] if remaining > 0 else 0):
                dx, x = tables[0, 2, i], np.uint64(box[2, 0] + i)
                if dx * dx < remaining:
                    columns[Z, count], columns[Y, count], columns[X, count] = dz, dy, dx
                    columns[BRIGHTNESS, count] = factor * tables[1, 2, i]
                    columns[OFFSET, count], columns[RESIDUAL, count] = intensity[z, y, x], residual[z, y, x]
                    count += np.uint64(1)
    return np.int64(count)
