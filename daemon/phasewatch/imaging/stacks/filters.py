"""Binning, filtering and peak finding on float32 volumes. Vectors are (z, y, x) in voxels."""

import functools
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.special import ive

from phasewatch.compute.jit import inlined, kernel
from phasewatch.compute.thread_pool import parallel_for

Volume = NDArray[np.float32]
Vector3 = NDArray[Any]

_JOB_VOXELS = 1 << 19
_SAMPLE_POSITIONS = np.arange(300) * 0.6180339887 % 1  # golden-ratio sequence, which does not alias with a lattice


def _split_slices(length: int, voxels: int) -> list[slice]:
    step = -(-length // max(1, voxels // _JOB_VOXELS))
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]


def bin_volume(pixels: NDArray[Any], factors: Vector3) -> Volume:
    """Return the means of blocks of `factors` voxels, omitting incomplete blocks."""
    z_factor, y_factor, x_factor = map(int, factors)
    result = np.empty(np.array(pixels.shape) // factors, np.float32)
    _, rows, columns = result.shape

    def process_slices(part: slice) -> None:
        slab = pixels[part.start * z_factor : part.stop * z_factor, : rows * y_factor, : columns * x_factor]
        if z_factor > 1:
            slab = slab.reshape(-1, z_factor, *slab.shape[1:]).mean(axis=1, dtype=np.float32)
        planes = np.ascontiguousarray(slab, np.float32).reshape(-1, columns * x_factor)  # stacked vertically
        cv2.resize(planes, (columns, len(slab) * rows), result[part].reshape(-1, columns), interpolation=cv2.INTER_AREA)

    parallel_for(process_slices, _split_slices(len(result), pixels.size))
    return result


def remove_hot_pixels(pixels: NDArray[Any]) -> NDArray[Any]:
    """Replace isolated outliers by their 3 x 3 median, in a copy if there are any."""
    maxima = pixels.max(axis=(1, 2))
    ceiling = lowest = float(pixels[0].min())
    for z in np.argsort(maxima)[::-1]:
        if maxima[z] <= ceiling + (ceiling - lowest):
            break
        pairs = np.minimum(pixels[z, 1:], pixels[z, :-1])
        ceiling = max(ceiling, float(np.minimum(pairs[:, 1:], pairs[:, :-1]).max(initial=pixels[z].min())))
    ceiling += ceiling - lowest
    corrected = pixels.copy() if maxima.max() > ceiling else pixels
    for z in np.flatnonzero(maxima > ceiling):
        is_hot = pixels[z] > ceiling
        corrected[z][is_hot] = cv2.medianBlur(pixels[z].astype(np.float32), 3)[is_hot]
    return corrected


def sample_slices(volume: NDArray[Any], shift: int = 0) -> NDArray[Any]:
    """Return (slices, 300) quasi-random samples, offset by `shift` in flat index."""
    planes = volume.reshape(len(volume), -1)
    return planes.take((_SAMPLE_POSITIONS * planes.shape[1]).astype(np.intp) + shift, axis=1, mode="wrap")


def estimate_white_noise(pixels: NDArray[Any]) -> NDArray[np.float64]:
    """Return the standard deviation of the uncorrelated noise in each slice."""
    left, middle, right = (sample_slices(pixels, shift).astype(float) for shift in (-1, 0, 1))
    return estimate_robust_std(left - 2 * middle + right) / np.sqrt(6)


@functools.lru_cache(256)
def _make_gaussian_kernel(width: float) -> Volume:
    """Return the discrete Gaussian, whose variance is exact for sub-voxel widths too."""
    half_width = int(3 * width + 1.5)
    weights = ive(np.arange(-half_width, half_width + 1), width**2)
    return (weights / weights.sum()).astype(np.float32)


def blur_volume(volume: Volume, widths: Vector3) -> Volume:
    along_z, along_y, along_x = (_make_gaussian_kernel(float(width)) for width in widths)
    result = np.empty_like(volume)
    half_width = len(along_z) // 2
    padded_indices = np.arange(-half_width, len(volume) + half_width) % (2 * len(volume))
    mirrored = np.minimum(padded_indices, 2 * len(volume) - 1 - padded_indices)
    planes = volume.reshape(len(volume), -1)

    def process_slices(part: slice) -> None:
        _convolve_z(planes, mirrored[part.start :], along_z, result.reshape(planes.shape)[part])
        for plane in result[part]:
            cv2.sepFilter2D(plane, -1, along_x, along_y, plane, borderType=cv2.BORDER_REFLECT)

    parallel_for(process_slices, _split_slices(len(volume), volume.size))
    return result


@kernel
def _convolve_z(planes: Volume, sources: NDArray[np.intp], weights: Volume, result: Volume) -> None:
    """Set result[z] to the sum over k of weights[k] * planes[sources[z + k]], for symmetric weights."""
    last = len(weights) - 1
    for start in range(0, planes.shape[1], 2048):  # cache blocking
        for z in range(len(result)):
            line, middle = result[z][start : start + 2048], planes[sources[z + last // 2]][start:]
            for i in range(len(line)):
                line[i] = weights[last // 2] * middle[i]
            for k in range(last // 2):
                below, above, weight = planes[sources[z + k]][start:], planes[sources[z + last - k]][start:], weights[k]
                for i in range(len(line)):
                    line[i] += weight * (below[i] + above[i])


def remove_background(volume: Volume, widths: Vector3) -> None:
    """Subtract a Gaussian blur of `widths` in place; the blur is computed at half resolution."""
    factors = np.minimum([1, 2, 2], volume.shape)
    background = blur_volume(bin_volume(volume, factors), widths / factors)

    def process_slices(part: slice) -> None:
        for plane, smooth in zip(volume[part], background[part], strict=True):
            plane -= cv2.resize(smooth, plane.shape[::-1])

    parallel_for(process_slices, _split_slices(len(volume), volume.size))


def band_pass(volume: Volume, widths: Vector3) -> Volume:
    """Return the difference of Gaussians that responds to blobs of `widths`."""
    fine = blur_volume(volume, widths)
    fine -= blur_volume(fine, widths)
    return fine


def find_round_peaks(
    response: Volume, widths: Vector3, min_height: float, roundness: float
) -> tuple[NDArray[np.intp], Volume]:
    """Return the flat indices and heights of the local maxima of `response` above `min_height`.

    A peak must fall by the fraction `roundness` of its height over one width in every direction. That fraction is
    about 0.7 for a sphere, and near 0 along a coverslip or the rim of a larger sphere.
    """
    is_candidate = response > min_height
    for axis in range(3):
        lower, upper = ((slice(None),) * axis + (part,) for part in (slice(-1), slice(1, None)))
        rises = response[upper] >= response[lower]
        is_candidate[upper] &= rises
        is_candidate[lower] &= np.logical_not(rises, out=rises)
    flat_indices = np.flatnonzero(is_candidate)
    min_curvature = (
        roundness * np.array([0.25, 1, 1]) / np.maximum(widths, 1) ** 2
    )  # the point spread function is wider along z
    flat_indices = flat_indices[: _compact_round_peaks(response, min_curvature, flat_indices)]
    return flat_indices, response.take(flat_indices)


@kernel
def _compact_round_peaks(volume: Volume, min_curvature: Vector3, flat_indices: NDArray[np.intp]) -> int:
    """Move the round peaks to the front of `flat_indices` and return their count."""
    kept_count, plane, row_length = 0, volume.shape[1] * volume.shape[2], volume.shape[2]
    for n in range(len(flat_indices)):
        flat_indices[kept_count] = index = flat_indices[n]
        kept_count += _is_round_peak(
            volume, min_curvature, index // plane, index % plane // row_length, index % row_length
        )
    return kept_count


@inlined
def _is_round_peak(v: Volume, min_curvature: Vector3, z: int, y: int, x: int) -> bool:
    z0, y0, x0 = max(z - 1, 0), max(y - 1, 0), max(x - 1, 0)
    z1, y1, x1 = min(z + 1, v.shape[0] - 1), min(y + 1, v.shape[1] - 1), min(x + 1, v.shape[2] - 1)
    value = v[z, y, x]
    highest = value
    for k in (z0, z, z1):
        for j in (y0, y, y1):
            highest = max(highest, v[k, j, x0], v[k, j, x], v[k, j, x1])
    zz = (2 - min_curvature[0]) * value - v[z0, y, x] - v[z1, y, x]
    yy = (2 - min_curvature[1]) * value - v[z, y0, x] - v[z, y1, x]
    xx = (2 - min_curvature[2]) * value - v[z, y, x0] - v[z, y, x1]
    zy = (v[z0, y1, x] + v[z1, y0, x] - v[z0, y0, x] - v[z1, y1, x]) / 4
    zx = (v[z0, y, x1] + v[z1, y, x0] - v[z0, y, x0] - v[z1, y, x1]) / 4
    yx = (v[z, y0, x1] + v[z, y1, x0] - v[z, y0, x0] - v[z, y1, x1]) / 4
    lateral = yy * xx - yx * yx
    determinant = zz * lateral - zy * (zy * xx - yx * zx) + zx * (zy * yx - yy * zx)
    # Sylvester's criterion: the curvature exceeds the minimum in every direction.
    return (highest == value) & (xx > 0) & (lateral > 0) & (determinant > 0)


def refine_peaks(response: Volume, flat_indices: NDArray[np.intp]) -> NDArray[np.float64]:
    """Return sub-voxel (z, y, x) peak positions by parabolic interpolation along each axis."""
    coordinates = np.column_stack(np.unravel_index(flat_indices, response.shape))
    value, last = response.take(flat_indices), np.array(response.shape) - 1
    refined = coordinates.astype(float)
    for axis, step in enumerate(np.eye(3, dtype=int)):
        below, above = (response[tuple(np.clip(coordinates + side * step, 0, last).T)] for side in (-1, 1))
        refined[:, axis] += 0.49 * (above - below) / np.maximum(2 * value - above - below, 1e-12)
    return refined


def estimate_robust_std(values: NDArray[Any]) -> Any:
    """Return an outlier-resistant standard deviation of zero-mean `values` along the last axis."""
    magnitudes = np.sort(np.abs(values), axis=-1)  # faster than np.quantile
    return magnitudes[..., int(0.683 * magnitudes.shape[-1])]
