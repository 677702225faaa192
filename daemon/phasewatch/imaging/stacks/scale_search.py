"""Estimate the size and polarity of a stack's spheres by a scale-space search.

The statistic is the in-slice contour curvature weighted by the cubed gradient. It is positive for bright spheres,
negative for dark ones, and zero on average for noise, a coverslip or depth attenuation.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter

from phasewatch.compute.jit import kernel
from phasewatch.imaging.detection import Constraints
from phasewatch.imaging.stacks.filters import Vector3, Volume, bin_volume, blur_volume, sample_slices

_INITIAL_ELONGATION = np.array([1.3, 1.0, 1.0])  # of the point spread function; refined by the fit
_MIN_WIDTH = 0.7  # pixels
_SCALE_STEP = 2**0.5
_LEVEL_COUNT = 5  # two per octave, one shared with the next, and one neighbor at each end
_SAMPLE_SHAPE = np.array([20, 64, 64])  # voxels analyzed per octave
_MIN_SIDE = 10  # voxels
_MIN_Z_SCORE = 3.0  # standard errors
_MIN_BLOB_COUNT, _MIN_CLIPPED_BLOB_COUNT = 4, 8
_MIN_CLIPPED_SKEW = 0.15  # exceeds the skew of noise


@dataclass(frozen=True)
class ScaleEstimate:
    sign: int  # 1 for bright spheres, -1 for dark
    widths: Vector3  # of the best filter, in voxels
    center: Vector3  # of the analyzed subvolume
    score: float
    blob_count: float  # effective number of blobs in the score
    skew: float  # normalized mean curvature


def estimate_scales(pixels: NDArray[Any], voxel: Vector3, constraints: Constraints) -> list[ScaleEstimate]:
    """Return the peaks in scale space, best first. Noise and smooth shading may have none."""

    def search_clipped(low: float, high: float) -> list[ScaleEstimate]:
        estimates = [
            estimate
            for sample, widths, factors, center in _sample_octaves(pixels, voxel)
            for estimate in _evaluate_octave(np.clip(sample, low, high), widths, factors, center, constraints.sign)
            if constraints.min_radius / 3 <= estimate.widths[2] <= constraints.max_radius
        ]
        return sorted(estimates, key=lambda estimate: -estimate.score)

    lowest, low, high, highest = np.quantile(sample_slices(pixels).astype(float), [0.01, 0.1, 0.9, 0.99]).tolist()
    margin = highest - lowest or np.inf
    estimates = search_clipped(lowest - margin, highest + margin)
    if estimates and estimates[0].blob_count >= _MIN_BLOB_COUNT:
        return estimates
    # One bright dust particle can dominate the statistic, so repeat the search on clipped intensities.
    clipped = (estimate for estimate in search_clipped(low, high) if estimate.blob_count >= _MIN_CLIPPED_BLOB_COUNT)
    return [estimate for estimate in clipped if estimate.skew > _MIN_CLIPPED_SKEW] or estimates


def get_window(shape: tuple[int, ...], center: Vector3, size: Vector3) -> tuple[slice, ...]:
    """Return the slices of a box of at most `size` voxels inside `shape`, as close to `center` as possible."""
    start = np.clip(center - size / 2, 0, np.maximum(np.array(shape) - size, 0)).astype(int)
    return tuple(slice(low, int(low + length)) for low, length in zip(start, size, strict=True))


def _sample_octaves(pixels: NDArray[Any], voxel: Vector3) -> Iterator[tuple[Volume, Vector3, Vector3, Vector3]]:
    """Yield per octave: a binned subvolume, the smallest filter widths, the bin factors and the subvolume center."""
    widths = _MIN_WIDTH * voxel[1:].max() * _INITIAL_ELONGATION / voxel
    volume, factors = pixels, np.ones(3, int)
    while min(volume.shape[1:]) >= _MIN_SIDE:
        halved = np.where((2 * widths / factors >= 1.99 * _MIN_WIDTH) & (np.array(volume.shape) >= 8), 2, 1)
        if halved[1:].max() == 1:
            return
        coarser = bin_volume(volume, halved)
        center = _find_edge_density_peak(coarser, _SAMPLE_SHAPE / halved) * halved
        sample = np.ascontiguousarray(volume[get_window(volume.shape, center, _SAMPLE_SHAPE)], np.float32)
        yield sample, widths, factors, center * factors
        volume, factors, widths = coarser, factors * halved, 2 * widths


def _find_edge_density_peak(volume: Volume, size: Vector3) -> Vector3:
    """Return the center of the box of `size` with the largest mean gradient."""
    cell = np.clip(size // 4, 1, np.array(volume.shape) - [0, 0, 1]).astype(int)
    edges = np.diff(volume, axis=2)
    edge_density = uniform_filter(bin_volume(np.abs(edges, out=edges), cell), 3, mode="constant")
    return (np.array(np.unravel_index(edge_density.argmax(), edge_density.shape)) + 0.5) * cell


def _evaluate_octave(
    sample: Volume, min_widths: Vector3, factors: Vector3, center: Vector3, required_sign: int
) -> Iterator[ScaleEstimate]:
    """Yield the levels of one octave that are local maxima in scale."""
    if not (value_range := float(np.ptp(sample))):
        return
    widths = min_widths / factors * _SCALE_STEP ** np.arange(_LEVEL_COUNT + 1)[:, None]
    smooth = [blur_volume((sample - sample.min()) / value_range, widths[0])]
    for width in widths:
        smooth.append(blur_volume(smooth[-1], width * np.sqrt(_SCALE_STEP**2 - 1)))
    means = [_measure_contours(smooth[level] - smooth[level + 2]) for level in range(_LEVEL_COUNT)]
    curvature, squared_curvature, squared_gradient, squared_laplacian = np.transpose(means) + 1e-30
    area = widths[:_LEVEL_COUNT, 1:].prod(axis=1)
    sample_count = np.maximum(sample.shape / np.maximum(2.5 * widths[:_LEVEL_COUNT], 1), 1).prod(axis=1)
    skew = curvature / (squared_gradient * np.sqrt(squared_laplacian))
    z_score = abs(skew) * np.sqrt(sample_count)
    for level in range(1, _LEVEL_COUNT - 1):
        # The polarity of densely packed spheres is significant only at scales below their size.
        significant_level, adjacent = z_score[: level + 1].argmax(), slice(level - 1, level + 2)
        sign = required_sign or (1 if skew[significant_level] > 0 else -1)
        strength = value_range * np.cbrt(sign * curvature * area**2)[adjacent]
        is_laplacian_peak = (squared_laplacian * area**2)[adjacent].argmax() == 1
        is_significant = z_score[significant_level] >= _MIN_Z_SCORE
        if not (is_laplacian_peak or (is_significant and strength.argmax() == 1)):
            continue
        max_skew = (sign * skew * (z_score >= _MIN_Z_SCORE))[: level + 1].max()
        # A whole cluster can respond as strongly, but is less significant.
        score = strength.max() * z_score[significant_level] ** 0.2
        if not is_laplacian_peak and max_skew < 0.2:
            score *= 0.7  # probably shot noise, or the edges of larger spheres
        blob_count = (curvature**2 / squared_curvature * sample_count)[level]
        yield ScaleEstimate(sign, widths[level] * factors, center, score, blob_count, max_skew)


@kernel(allocates=True, fastmath=True)
def _measure_contours(volume: Volume) -> tuple[np.floating, ...]:
    """Return the in-slice means of the curvature, its square, the squared gradient and the squared Laplacian."""
    curvature = squared_curvature = squared_gradient = squared_laplacian = np.float32(0)
    half = np.float32(0.5)
    for z in range(len(volume)):
        for y in range(1, volume.shape[1] - 1):
            above, row, below = volume[z, y - 1], volume[z, y], volume[z, y + 1]
            for x in range(len(row) - 2):
                value, left, right, up, down = row[x + 1], row[x], row[x + 2], above[x + 1], below[x + 1]
                dy, dx = half * (down - up), half * (right - left)
                yy, xx = (down - value) + (up - value), (right - value) + (left - value)
                twice_xy = half * (below[x + 2] - below[x] - above[x + 2] + above[x])
                local_curvature = dx * dy * twice_xy - dx * dx * yy - dy * dy * xx
                curvature += local_curvature
                squared_curvature += local_curvature * local_curvature
                squared_gradient += dx * dx + dy * dy
                squared_laplacian += (xx + yy) * (xx + yy)
    return (
        curvature / volume.size,
        squared_curvature / volume.size,
        squared_gradient / volume.size,
        squared_laplacian / volume.size,
    )
