"""Per-particle confidence in 2D, and the quality warnings that follow from it."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from phasewatch.imaging.assemblies import classify_components, find_disc_pairs
from phasewatch.imaging.detection import MIN_PROBABILITY, DetectionResult

_MAX_ERROR_RATE = 0.1  # expected fraction of wrong results above which an image is flagged
MIN_RADIUS = 3.0  # pixels
# The elongation at which a particle counts as round with probability 0.5, by the image's upper quartile. The ends of
# rods overlap with irregular spheres, so the limit is lower where elongation is common.
_ELONGATION_LIMITS = (1.25, 1.33), (1.5, 1.2)
_MAX_ELONGATED_FRACTION = 0.2
_MAX_OVERLAP_FRACTION = 0.15
_OVERLAP_DISTANCE = 0.75  # distance / sum of radii
_RELATIVE_CONTACT_ERROR, _CONTACT_ERROR_PIXELS = 0.025, 0.7  # standard errors of a gap, against annotations
_SAMPLE_COUNT = 32


def compute_particle_confidence(detection: DetectionResult) -> NDArray:
    """Return the (N,) probability that each candidate is a round particle."""
    return detection.probability * _compute_roundness(detection.elongation)


def _compute_roundness(elongation: NDArray) -> NDArray:
    limit = np.interp(np.quantile(elongation, 0.75), *_ELONGATION_LIMITS) if len(elongation) else 1
    return expit(30 * np.log(limit / elongation))


def estimate_class_stability(candidates: DetectionResult, label: NDArray, contact: float) -> NDArray:
    """Estimate the probability that each particle's assembly class is correct, given that the particle exists.

    Each Monte Carlo sample includes every candidate with its probability, and perturbs every gap by its standard error.

    Parameters
    ----------
    candidates
        M candidates, of which the first N are the reported particles.
    label
        (N,) assembly class of each particle.
    contact
        Maximum distance / sum of radii of touching particles.
    """
    count, radius = len(candidates.discs), candidates.discs[:, 2]
    i, j, distance = find_disc_pairs(candidates.discs, contact + 0.25)
    error = np.hypot(_RELATIVE_CONTACT_ERROR, _CONTACT_ERROR_PIXELS / (radius[i] + radius[j]))
    rng = np.random.default_rng(0)
    agreement_count, presence_count = np.zeros((2, len(label)))
    batch_size = _SAMPLE_COUNT if count < 10_000 else 1  # the samples of a batch form one graph
    for _ in range(_SAMPLE_COUNT // batch_size):
        is_present = rng.random((batch_size, count)) < candidates.probability
        touches = distance + error * rng.standard_normal((batch_size, len(i))) <= contact
        sample, pair = np.nonzero(touches & is_present[:, i] & is_present[:, j])
        assembly_index, classes = classify_components(is_present.size, *(sample * count + (i[pair], j[pair])))
        sampled_label = classes[assembly_index].reshape(batch_size, count)
        agreement_count += (is_present[:, : len(label)] & (sampled_label[:, : len(label)] == label)).sum(axis=0)
        presence_count += is_present[:, : len(label)].sum(axis=0)
    return agreement_count / presence_count.clip(1)


def get_quality_warnings(candidates: DetectionResult, unit_confidence: NDArray, unit_name: str) -> str:
    """Return the reasons to inspect the overlay, or an empty string.

    Parameters
    ----------
    candidates
        All candidates with centers in the image.
    unit_confidence
        The probability that each reported unit is correct. Rejected candidates add their expected number as errors.
    unit_name
        "particles" or "assemblies".
    """
    is_reported = candidates.probability >= MIN_PROBABILITY
    discs, _, elongation = candidates.select_rows(is_reported)
    if not len(discs):
        return "no particles were found"
    expected_count = len(unit_confidence) + candidates.probability[~is_reported].sum()
    error_rate = 1 - unit_confidence.sum() / expected_count
    elongated = np.mean(_compute_roundness(elongation) < 0.5)
    overlapping = len(np.union1d(*find_disc_pairs(discs, _OVERLAP_DISTANCE)[:2])) / len(discs)
    radius = np.median(discs[:, 2])
    warnings = (
        (error_rate > _MAX_ERROR_RATE, f"an estimated {error_rate:.0%} of the {unit_name} are wrong or missing"),
        (elongated > _MAX_ELONGATED_FRACTION, f"{elongated:.0%} of the particles are elongated, not round"),
        (overlapping > _MAX_OVERLAP_FRACTION, f"{overlapping:.0%} of the particles overlap, as in a pile"),
        (radius < MIN_RADIUS, f"the median radius is only {radius:.1f} pixels"),
    )
    return "; ".join(text for applies, text in warnings if applies)
