"""Locate the spheres in a stack."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from phasewatch.imaging.detection import Constraints, ImageParticles
from phasewatch.imaging.preprocessing import crop_to_region
from phasewatch.imaging.stacks.candidates import MatchedFilter, is_bright_enough, is_distinct, is_significant
from phasewatch.imaging.stacks.filters import Vector3, Volume, bin_volume, estimate_white_noise, remove_hot_pixels
from phasewatch.imaging.stacks.fitting import SphereFit
from phasewatch.imaging.stacks.profile import SIZE, Profile
from phasewatch.imaging.stacks.scale_search import ScaleEstimate, estimate_scales, get_window
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import Frame, Image

MIN_SLICE_COUNT = 4
MAX_ANISOTROPY = 50  # longest / shortest voxel side
_MIN_BINNED_RADIUS = 1.1  # bins; coarser binning reduces precision
_MIN_SIGNIFICANCE = 5.0
_MIN_DILUTE_SKEW = 0.4  # below it, the voids of a dense packing can respond more strongly than its spheres
_MIN_DENSE_EXPLAINED_VARIANCE = 0.35
_MAX_POLARITY_SCORE_RATIO = 0.75  # of the rejected polarity to the chosen one
_CALIBRATION = 2.5, 5.0  # logit(confidence) against log significance; benchmarks/confidence.py checks it
_FAINT_SIGNIFICANCE, _MAX_FAINT_FRACTION = 7.5, 0.1  # with more faint spheres, others are below the threshold
_POLARITY_WARNING = "bright and dark spheres fit about equally well; give --polarity"
_MAX_SEARCHES = 3
_MAX_LATERAL_STRETCH = 0.15  # change of log(y radius / x radius) in a fit that is not repeated
_MAX_FINAL_ITERATIONS = 3
_CONVERGED_STEP = 0.03  # radii; each step is about five times smaller than the previous


class _Hypothesis(NamedTuple):
    """A polarity and a profile, fitted to a sample of the stack."""

    sign: int
    profile: Profile
    explained_variance: float
    score: float


def locate_spheres(image: Image) -> Frame:
    """Locate the spheres in a 3D stack.

    Parameters
    ----------
    image
        Pixels of shape (Z, Y, X), with a known `voxel_nm`.

    Returns
    -------
    Frame
        Non-periodic, in nanometres, with its origin at the center of the first voxel. A radius is the lateral half
        width at half maximum, which is the core radius for core-shell particles. Pure noise gives no particles.
    """
    return find_spheres(image).frame


def find_spheres(image: Image) -> ImageParticles:
    """Return the frame of `locate_spheres` with each sphere's confidence and any quality warning."""
    voxel = _validate_voxel(image)
    constraints = Constraints.from_options(image.detection, voxel[2])
    pixels, (left, top) = crop_to_region(image)
    pixels = remove_hot_pixels(pixels)
    centers, radii, significance = np.empty((0, 3)), np.empty((0, 3)), np.empty(0)
    hypothesis, warnings = _select_hypothesis(pixels, estimate_scales(pixels, voxel, constraints), constraints)
    if hypothesis:
        fit, factors = _fit_binned(pixels, hypothesis.sign, hypothesis.profile, fit_profile=False)
        centers = fit.spheres[:, :3] * factors + (factors - 1) / 2
        radii, significance = hypothesis.profile.radii * np.exp(fit.spheres[:, [SIZE]]), fit.significance
    border_distance = np.minimum(centers + 0.5, np.array(pixels.shape) - 0.5 - centers)
    lateral_radius = np.median(radii * voxel, axis=1)  # two axes are lateral, whichever is the optical axis
    kept = (border_distance > 0).all(axis=1) & constraints.allows_radius(lateral_radius / voxel[2])
    positions = ((centers[kept] + (0, top, left)) * voxel)[:, ::-1]
    frame = Frame(positions, radii=lateral_radius[kept], step=image.step, time=image.time, source=image.source)

    confidence = expit(_CALIBRATION[0] + _CALIBRATION[1] * np.log(significance[kept].clip(1) / _MIN_SIGNIFICANCE))
    if _POLARITY_WARNING in warnings:  # all spheres may be voids
        confidence *= 0.8
    if not len(frame):
        warnings = ["no particles were found"]
    elif (faint_fraction := np.mean(significance[kept] < _FAINT_SIGNIFICANCE)) > _MAX_FAINT_FRACTION:
        warnings.append(
            f"{faint_fraction:.0%} of the spheres are barely above the noise, so others are probably missed"
        )
    is_cut = (border_distance < radii).any(axis=1)[kept]
    return ImageParticles(frame, confidence.astype(np.float32), is_cut, "; ".join(warnings))


def _validate_voxel(image: Image) -> Vector3:
    name = image.source or "the image"
    if image.pixels.ndim != 3 or len(image.pixels) < MIN_SLICE_COUNT:
        shape = " x ".join(map(str, image.pixels.shape))
        raise InputError(f"{name} is {shape}; a 3D model needs a stack of at least {MIN_SLICE_COUNT} slices")
    voxel = np.array(image.voxel_nm, float)
    if not (np.isfinite(voxel) & (voxel > 0)).all():
        missing = "z step" if np.isfinite(voxel[1:]).all() else "voxel size"
        raise InputError(f"{name} does not give its {missing}; give --voxel Z,Y,X in nanometres")
    if voxel.max() > MAX_ANISOTROPY * voxel.min():
        sides = ",".join(f"{side:g}" for side in voxel)
        raise InputError(
            f"{name}: the sides of its voxel, {sides} nm, differ over {MAX_ANISOTROPY}-fold; check --voxel"
        )
    return voxel


def _select_hypothesis(
    pixels: NDArray[Any], estimates: list[ScaleEstimate], constraints: Constraints
) -> tuple[_Hypothesis | None, list[str]]:
    """Fit the polarity and profile on about 100 spheres. Return None for noise, and any quality warnings."""
    if not estimates:
        return None, []
    best = estimates[0]
    # Touching spheres, which have low skew, respond to a narrower filter than separate ones.
    radii = np.interp(best.skew, [0.3, 1], [1.7, 1.4]) * best.widths

    def fit_hypothesis(sign: int, profile: Profile, is_scored: bool = True) -> _Hypothesis:
        sample = pixels[get_window(pixels.shape, best.center, np.maximum(profile.radii, 1) * [12, 18, 18])]
        fit, factors = _fit_binned(sample, sign, profile, fit_profile=True)
        explained = fit.measure_explained_variance() if is_scored else 0.0
        # Voids can explain as much variance as the spheres, but they fill less than half as much space.
        score = explained * min(fit.measure_volume_fraction(), 0.6)
        return _Hypothesis(sign, Profile(fit.profile.radii * factors, fit.profile.steepness), explained, score)

    if best.skew >= _MIN_DILUTE_SKEW:
        hypothesis = fit_hypothesis(best.sign, Profile(radii, 1.2), is_scored=False)
        for _ in range(_MAX_SEARCHES):  # if the optical axis is x or y, a round start splits each spot into several
            if abs(np.diff(np.log(hypothesis.profile.radii / radii)[1:])) < _MAX_LATERAL_STRETCH:
                break
            radii = hypothesis.profile.radii
            hypothesis = fit_hypothesis(best.sign, hypothesis.profile, is_scored=False)
        return hypothesis, []
    # Try the adjacent scales too: voids are smaller than the spheres, and groups of voids are larger.
    scales = [scale for scale in (0.5, 0.7, 1, 1.4, 2) if scale * radii[2] >= 1.5]
    hypotheses = []
    for sign in [constraints.sign] if constraints.sign else [1, -1]:
        trials = [fit_hypothesis(sign, Profile(scale * radii, 1.2)) for scale in scales]
        trials = [trial for trial in trials if constraints.allows_radius(trial.profile.radii[2])] or trials
        trial = max(trials, key=lambda trial: trial.score)
        hypotheses.append(max(trial, fit_hypothesis(sign, trial.profile), key=lambda trial: trial.score))
    hypothesis, *rejected = sorted(hypotheses, key=lambda trial: -trial.score)
    if hypothesis.profile.steepness < 1.55 - 3.5 * best.skew:
        return None, []  # smoothed noise: real spheres with low skew are solid and touching, so their profile is steep
    warnings = []
    if hypothesis.explained_variance < _MIN_DENSE_EXPLAINED_VARIANCE:
        warnings.append(f"the spheres explain only {hypothesis.explained_variance:.0%} of the stack's variance")
    if rejected and rejected[0].score > _MAX_POLARITY_SCORE_RATIO * hypothesis.score:
        warnings.append(_POLARITY_WARNING)
    return hypothesis, warnings


def _fit_binned(pixels: NDArray[Any], sign: int, profile: Profile, *, fit_profile: bool) -> tuple[SphereFit, Vector3]:
    """Return the fit and the bin factors of its volume."""
    min_radius = _MIN_BINNED_RADIUS * max(1, np.sqrt(profile.steepness / 0.8))  # a steep profile needs finer bins
    max_factors = np.maximum(np.array(pixels.shape) // MIN_SLICE_COUNT, 1)
    factors = np.clip(profile.radii / min_radius, 1, max_factors).astype(int)
    volume = bin_volume(pixels, factors)
    low, high = float(volume.min()), float(volume.max())
    volume -= (low + high) / 2
    volume *= sign / (high - low or 1)  # normalize, so that thresholds are independent of the intensity unit
    profile = Profile(np.clip(profile.radii / factors, 0.5, volume.shape), profile.steepness)
    noise = estimate_white_noise(pixels)[:: factors[0]][: len(volume)] / np.sqrt(factors.prod()) / (high - low or 1)
    return _fit_until_converged(volume, noise, profile, fit_profile), factors


def _fit_until_converged(volume: Volume, noise: NDArray[np.float64], profile: Profile, fit_profile: bool) -> SphereFit:
    """Alternate fitting with searching the residual. `noise` is the white noise of each slice."""
    matched_filter = MatchedFilter(profile)
    fit = SphereFit(volume, matched_filter.find_initial_spheres(volume, noise), profile)
    _iterate_and_filter(fit, 0.6 * _MIN_SIGNIFICANCE, fit_profile)  # lower threshold, since the initial fit is poor
    for _ in range(_MAX_SEARCHES):
        residual = _iterate_and_filter(fit, _MIN_SIGNIFICANCE, fit_profile)
        if fit.step_size > _CONVERGED_STEP:
            del residual
            residual = _iterate_and_filter(fit, _MIN_SIGNIFICANCE, fit_profile)
        missed = matched_filter.find_missed_spheres(fit.spheres, residual)
        del residual
        fit.add_spheres(missed)
        if len(missed) <= len(fit.spheres) / (10 if fit_profile else 100):
            break
    for iteration in range(_MAX_FINAL_ITERATIONS):
        if fit.step_size < _CONVERGED_STEP and (fit_profile or iteration >= 2 or not len(missed)):
            break
        _iterate_and_filter(fit, _MIN_SIGNIFICANCE, fit_profile)
    return fit


def _iterate_and_filter(fit: SphereFit, min_significance: float, fit_profile: bool) -> Volume:
    """Run one iteration, remove false spheres, and return the residual from before the iteration."""
    residual, intensity = fit.compute_residual()
    fit.run_iteration(residual, intensity, fit_profile=fit_profile)
    fit.select_spheres(is_significant(fit.spheres, fit.significance, min_significance, residual))
    fit.select_spheres(is_bright_enough(fit.spheres))
    fit.select_spheres(is_distinct(fit.spheres, fit.profile.radii))
    return residual
