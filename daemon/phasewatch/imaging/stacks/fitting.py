"""Joint least-squares fit of all spheres, by block Jacobi iteration on the shared residual."""

import numpy as np
from numpy.typing import NDArray

from phasewatch.compute.thread_pool import get_thread_count, parallel_for
from phasewatch.imaging.stacks.filters import Volume, estimate_robust_std, remove_background, sample_slices
from phasewatch.imaging.stacks.profile import (
    BRIGHTNESS,
    OFFSET,
    RESIDUAL,
    SIZE,
    SIZE_RANGE,
    STEEPNESS,
    Y_STRETCH,
    Z_STRETCH,
    Profile,
    Spheres,
    Z,
    compute_gram_matrices,
    render_spheres,
)

_LOCAL_COUNT = OFFSET + 1  # parameters per sphere
_SIZE_PRIOR_STD = 0.15  # prior on the polydispersity
_MAX_STEP = 0.4  # radii
_MAX_PROFILE_STEP = np.array([0.2, 0.2, 0.4])  # in the logarithms of the two stretches and the steepness
_STEEPNESS_RANGE = (0.4, 6.0)
_BATCH_SIZE = 2048


class SphereFit:
    """The fit of `spheres` with a common `profile` to a volume in which they are bright."""

    def __init__(self, volume: Volume, spheres: Spheres, profile: Profile) -> None:
        self._volume, self.spheres, self.profile = volume, spheres, profile
        self.significance = np.zeros(len(spheres))  # brightness / standard error
        self.step_size = np.inf  # of the last iteration, in radii: the median sphere displacement or the profile change

    def measure_explained_variance(self) -> float:
        """Return the fraction of the variance, without the smooth background, that the spheres account for."""
        filtered = self._volume - self._volume.mean(axis=(1, 2), keepdims=True)
        remove_background(filtered, 2 * self.profile.radii)
        return float(1 - self.compute_residual()[0].var() / (filtered.var() or 1))

    def measure_volume_fraction(self) -> float:
        return float(
            4 / 3 * np.pi * self.profile.radii.prod() * np.exp(3 * self.spheres[:, SIZE]).sum() / self._volume.size
        )

    def compute_residual(self) -> tuple[Volume, Volume]:
        """Return (volume - spheres - smooth background, rendered spheres)."""
        intensity = np.zeros(self._volume.shape, np.float32)
        radii, cutoff_radius = self.profile.radii, self.profile.cutoff_radius
        thickness = -(-len(intensity) // (get_thread_count() if len(self.spheres) > _BATCH_SIZE else 1))

        def render_slab(start: int) -> None:
            near = abs(self.spheres[:, Z] - start - thickness / 2) < thickness / 2 + 2 * cutoff_radius * radii[Z]
            render_spheres(
                intensity[start : start + thickness],
                start,
                self.spheres[near],
                radii,
                self.profile.steepness,
                cutoff_radius,
            )

        parallel_for(render_slab, range(0, len(intensity), thickness))
        residual = self._volume - intensity
        residual -= _estimate_slice_levels(residual, intensity)[:, None, None]
        remove_background(residual, 2 * radii)
        return residual, intensity

    def run_iteration(self, residual: Volume, intensity: Volume, *, fit_profile: bool) -> None:
        """Take one Gauss-Newton step for every sphere and, if `fit_profile`, for the profile."""
        shot_noise = _estimate_shot_noise(residual, intensity)
        steps, self.significance = np.zeros((len(self.spheres), _LOCAL_COUNT)), np.zeros(len(self.spheres))
        profile = self.profile

        def solve(part: slice) -> None:
            spheres = self.spheres[part]
            gram, counts = compute_gram_matrices(
                residual,
                intensity,
                shot_noise,
                spheres,
                profile.radii,
                profile.steepness,
                profile.cutoff_radius,
                fit_profile,
            )
            normal, gradient = _build_normal_equations(gram, counts, spheres)
            if fit_profile:
                gradient -= normal @ self._update_profile(normal, gradient)
            local_normal, local_gradient = normal[:, :_LOCAL_COUNT, :_LOCAL_COUNT], gradient[:, :_LOCAL_COUNT, None]
            steps[part] = np.linalg.solve(local_normal, local_gradient)[..., 0]
            self.significance[part] = _compute_significance(
                gram, counts, spheres[:, BRIGHTNESS] + steps[part, BRIGHTNESS]
            )

        batch = len(self.spheres) if fit_profile else _BATCH_SIZE
        parallel_for(solve, [slice(start, start + batch) for start in range(0, len(self.spheres), max(batch, 1))])
        spheres = self.spheres
        radii = profile.radii * np.exp(spheres[:, [SIZE]])
        spheres[:, :3] += np.clip(steps[:, :3], -_MAX_STEP, _MAX_STEP) * radii
        self.step_size = float(np.sqrt(np.median((steps[:, :3] ** 2).sum(axis=1)))) if len(steps) else 0.0
        spheres[:, BRIGHTNESS] += steps[:, BRIGHTNESS]
        spheres[:, SIZE] += np.clip(steps[:, SIZE], -0.15, 0.15)
        if fit_profile and len(spheres):
            median_size = np.median(spheres[:, SIZE])
            spheres[:, SIZE] -= median_size
            self.profile = Profile(self.profile.radii * np.exp(median_size), self.profile.steepness)
            change = np.log([*self.profile.radii / profile.radii, (self.profile.steepness / profile.steepness) ** 0.25])
            self.step_size = max(self.step_size, float(abs(change).max()))
        spheres[:, SIZE] = np.clip(spheres[:, SIZE], -SIZE_RANGE, SIZE_RANGE)

    def add_spheres(self, spheres: Spheres) -> None:
        self.spheres = np.vstack([self.spheres, spheres])
        self.significance = np.append(self.significance, np.zeros(len(spheres)))

    def select_spheres(self, mask: NDArray[np.bool_]) -> None:
        self.spheres, self.significance = self.spheres[mask], self.significance[mask]

    def _update_profile(self, normal: NDArray[np.float64], gradient: NDArray[np.float64]) -> NDArray[np.float64]:
        """Apply the median of the per-sphere profile steps, and return it."""
        solutions = np.linalg.solve(normal, gradient[..., None])[..., 0]
        step = np.zeros(RESIDUAL)
        step[_LOCAL_COUNT:] = np.median(solutions[:, _LOCAL_COUNT:], axis=0).clip(-_MAX_PROFILE_STEP, _MAX_PROFILE_STEP)
        steepness = float(np.clip(self.profile.steepness * np.exp(step[STEEPNESS]), *_STEEPNESS_RANGE))
        step[STEEPNESS] = np.log(steepness / self.profile.steepness)
        self.profile = Profile(self.profile.radii * np.exp([step[Z_STRETCH], step[Y_STRETCH], 0]), steepness)
        return step


def _estimate_slice_levels(residual: Volume, intensity: Volume) -> Volume:
    """Return the background of each slice, sampled between the spheres; a coverslip is a sharp step in z."""
    samples = sample_slices(intensity)
    dark = samples <= np.sort(samples, axis=1)[:, [samples.shape[1] // 3]]
    ordered = np.sort(np.where(dark, sample_slices(residual), np.inf), axis=1)
    return ordered[np.arange(len(samples)), np.count_nonzero(dark, axis=1) // 2]


def _estimate_variance(gram: NDArray[np.float64], counts: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the residual variance around each sphere."""
    explained = gram[:, OFFSET, RESIDUAL] ** 2 / np.maximum(gram[:, OFFSET, OFFSET], 1e-9)
    return np.maximum(gram[:, RESIDUAL, RESIDUAL] - explained, 1e-12) / np.maximum(counts - _LOCAL_COUNT, 1)


def _build_normal_equations(
    gram: NDArray[np.float64], counts: NDArray[np.float64], spheres: Spheres
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    scale = np.repeat(spheres[:, [BRIGHTNESS]], RESIDUAL, axis=1)
    scale[:, [BRIGHTNESS, OFFSET]] = 1
    normal = gram[:, :RESIDUAL, :RESIDUAL] * scale[:, :, None] * scale[:, None, :]
    gradient = gram[:, :RESIDUAL, RESIDUAL] * scale
    noise = _estimate_variance(gram, counts)
    # Damping stabilizes spheres that the border truncates.
    np.einsum("nii->ni", normal)[:] *= 1.002
    np.einsum("nii->ni", normal)[:] += noise[:, None] * [4, 4, 4, 1e-6, _SIZE_PRIOR_STD**-2, 1e-6, 4, 4, 1]
    gradient[:, SIZE] -= noise * spheres[:, SIZE] / _SIZE_PRIOR_STD**2
    return normal, gradient


def _compute_significance(
    gram: NDArray[np.float64], counts: NDArray[np.float64], brightness: NDArray[np.float64]
) -> NDArray[np.float64]:
    offset_term = gram[:, BRIGHTNESS, OFFSET] ** 2 / np.maximum(gram[:, OFFSET, OFFSET], 1e-9)
    return brightness * np.sqrt(
        np.maximum(gram[:, BRIGHTNESS, BRIGHTNESS] - offset_term, 0) / _estimate_variance(gram, counts)
    )


def _estimate_shot_noise(residual: Volume, intensity: Volume) -> float:
    """Return the variance per unit of intensity, relative to the variance at zero intensity."""
    stride = intensity.size // 4_000 | 1
    errors, samples = residual.ravel()[::stride], intensity.ravel()[::stride]
    errors, samples = errors[samples > 0], samples[samples > 0]
    if len(samples) < 100:
        return 0.0
    order = np.argsort(samples)
    dark, bright = order[: len(samples) * 2 // 5], order[len(samples) * 6 // 7 :]
    ratio = (estimate_robust_std(errors[bright]) / max(estimate_robust_std(errors[dark]), 1e-6)) ** 2
    return float((np.clip(ratio, 1, 5) - 1) / np.median(samples[bright]))
