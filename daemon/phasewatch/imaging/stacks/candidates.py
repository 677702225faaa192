"""Initial sphere candidates, and the filters that reject false ones."""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import median_filter
from scipy.spatial import cKDTree

from phasewatch.imaging.stacks.filters import (
    Vector3,
    Volume,
    band_pass,
    estimate_robust_std,
    find_round_peaks,
    refine_peaks,
    sample_slices,
)
from phasewatch.imaging.stacks.profile import BRIGHTNESS, SIZE, Profile, Spheres, Z, render_spheres

_FILTER_WIDTH = 0.55  # radii
_ROUNDNESS = 0.02
_MIN_RELATIVE_BRIGHTNESS = 0.25  # of the median at the same depth
_FAINT_RELATIVE_BRIGHTNESS = 0.2  # of the median in the stack
_MIN_RELATIVE_DISTANCE = 0.55  # distance / sum of radii
_EPSILON = 1e-5  # relative to the volume's range


class MatchedFilter:
    """A filter matched to `profile`, normalized so that its response to a sphere equals the brightness."""

    def __init__(self, profile: Profile) -> None:
        self._radii, self._widths = profile.radii, _FILTER_WIDTH * profile.radii
        radii = np.minimum(profile.radii, 4)  # the gain is constant for larger radii
        center = np.ceil(radii * max(profile.cutoff_radius, 2.5)).astype(int)
        intensity = np.zeros(2 * center + 1, np.float32)
        render_spheres(intensity, 0, np.array([[*center, 1.0, 0.0]]), radii, profile.steepness, profile.cutoff_radius)
        self._gain = float(band_pass(intensity, _FILTER_WIDTH * radii).max())
        intensity[:] = 0  # the impulse response gives the gain for white noise
        intensity[tuple(center)] = 1
        impulse_norm = float(np.linalg.norm(band_pass(intensity, _FILTER_WIDTH * radii).ravel()))
        self._noise_gain = impulse_norm / self._gain * float(np.sqrt((radii / profile.radii).prod()))

    def _compute_response(self, volume: Volume) -> Volume:
        response = band_pass(volume, self._widths)
        # Subtract each slice's median, to separate spheres from a coverslip.
        ordered = np.sort(sample_slices(response))
        response -= ordered[:, ordered.shape[1] // 2, None, None]
        response /= self._gain
        return response

    def find_initial_spheres(self, volume: Volume, noise: NDArray[np.float64]) -> Spheres:
        """Return the response peaks. `noise` is the standard deviation per slice; an underestimate is harmless."""
        response = self._compute_response(volume)
        # In a dense slice the spheres dominate the spread of the response, so it gets a small factor.
        thresholds = np.maximum(3.3 * self._noise_gain * noise, 0.7 * estimate_robust_std(sample_slices(response)))
        peaks, heights = find_round_peaks(response, self._widths, max(thresholds.min(), _EPSILON), _ROUNDNESS)
        accepted = heights > thresholds[peaks // response[0].size]
        return np.column_stack([refine_peaks(response, peaks[accepted]), heights[accepted], np.zeros(accepted.sum())])

    def find_missed_spheres(self, spheres: Spheres, residual: Volume) -> Spheres:
        """Return the peaks of `residual` that are not close to any of `spheres`."""
        if not len(spheres):
            return spheres
        response = self._compute_response(residual)
        noise = estimate_robust_std(sample_slices(response))  # includes correlated noise
        peaks, heights = find_round_peaks(response, self._widths, max(3 * noise.min(), _EPSILON), _ROUNDNESS)
        depths = peaks // response[0].size
        median_brightness = _interpolate_median_brightness(depths, spheres)
        accepted = heights > np.maximum(0.35 * median_brightness, 3 * noise[depths])
        candidates = np.column_stack(
            [refine_peaks(response, peaks[accepted]), 0.6 * median_brightness[accepted], np.zeros(accepted.sum())]
        )
        distance, nearest = _build_tree(spheres, self._radii).query(candidates[:, :3] / self._radii)
        return candidates[distance > 0.4 + np.exp(np.maximum(spheres[nearest, SIZE], 0))]


def is_significant(
    spheres: Spheres, significance: NDArray, min_significance: float, residual: Volume
) -> NDArray[np.bool_]:
    """Test `significance`, which assumes white noise, against a threshold corrected for noise correlation.

    Model error is correlated too, so the correction applies only to spheres much fainter than the median.
    """
    if not len(spheres):
        return np.ones(0, bool)
    intensity = spheres[:, BRIGHTNESS] * np.exp(1.5 * np.minimum(spheres[:, SIZE], 0))
    order = np.argsort(intensity)
    weights = np.cumsum(np.maximum(significance[order], 0) ** 2)
    is_faint = (significance > min_significance) & (
        intensity < _FAINT_RELATIVE_BRIGHTNESS * intensity[order[np.searchsorted(weights, weights[-1] / 2)]]
    )
    thresholds = np.full(len(spheres), min_significance)
    if is_faint.any():
        thresholds[is_faint] *= np.interp(
            spheres[is_faint, Z], np.arange(len(residual)), np.maximum(_estimate_noise_correlation(residual), 1)
        )
    return significance > thresholds


def _estimate_noise_correlation(residual: Volume) -> NDArray[np.float64]:
    """Return, per slice, the factor by which correlated noise increases standard errors."""
    samples = sample_slices(residual)
    below = samples[abs(np.arange(len(samples)) - 1)]
    neighbors = np.array([below, sample_slices(residual, residual.shape[2]), sample_slices(residual, 1)])
    return (abs(samples + neighbors).sum(axis=2) / (abs(samples - neighbors).sum(axis=2) + _EPSILON)).prod(axis=0)


def is_bright_enough(spheres: Spheres) -> NDArray[np.bool_]:
    return spheres[:, BRIGHTNESS] > _MIN_RELATIVE_BRIGHTNESS * _interpolate_median_brightness(spheres[:, Z], spheres)


def is_distinct(spheres: Spheres, radii: Vector3) -> NDArray[np.bool_]:
    """Return False for the fainter of two fits to the same sphere."""
    sizes = np.exp(spheres[:, SIZE])
    first, second = (
        _build_tree(spheres, radii)
        .query_pairs(2 * _MIN_RELATIVE_DISTANCE * sizes.max(initial=0), output_type="ndarray")
        .T
    )
    distance = np.linalg.norm((spheres[first, :3] - spheres[second, :3]) / radii, axis=1)
    close = distance < _MIN_RELATIVE_DISTANCE * (sizes[first] + sizes[second])
    intensity = spheres[:, BRIGHTNESS] * sizes**3
    keep_mask = np.ones(len(spheres), bool)
    keep_mask[np.where(intensity[first] < intensity[second], first, second)[close]] = False
    return keep_mask


def _interpolate_median_brightness(depths: NDArray, spheres: Spheres) -> NDArray[np.float64]:
    """Return the running median of brightness along z, evaluated at `depths`."""
    if not len(spheres):
        return np.full(len(depths), np.inf)
    ordered = spheres[np.argsort(spheres[:, Z])]
    medians = median_filter(ordered[:, BRIGHTNESS], min(max(len(spheres) // 8, 15), 2001, len(spheres)))
    return np.interp(depths, ordered[:, Z], medians)


def _build_tree(spheres: Spheres, radii: Vector3) -> cKDTree:
    return cKDTree(spheres[:, :3] / radii, balanced_tree=False, compact_nodes=False)
