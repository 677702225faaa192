"""The novelty envelope: Gaussians around the training particles, scaled so that the boundary is at distance 1.

Neither the classifier's confidence nor the map, which discards directions, detects a new structure. The envelope
therefore uses the model's coordinates: all of a fold, or else the leading features, since the cost is quadratic.
"""

import numpy as np
from numpy.typing import NDArray

from phasewatch.descriptors.base import Descriptor
from phasewatch.model.parts import Floats, Gaussians
from phasewatch.training.mixtures import compute_distances, fit_mixture

MAX_GROUP_COUNT = 12  # labelling time is proportional to the number of Gaussians
_INLIER_QUANTILE = 0.99
_MAX_FIT_PARTICLE_COUNT = 6000  # per group
_COMPONENT_THRESHOLDS = 600, 6000, 15_000  # particle counts at which a group gains a component


def fit_envelope(descriptor: Descriptor, coordinates: Floats, groups: NDArray[np.integer], seed: int) -> Gaussians:
    """Fit a few Gaussians to the (particles, width) `coordinates` of each value in `groups`."""
    envelopes = []
    for group in np.unique(groups):
        points = coordinates[groups == group]
        component_count = 1 + sum(len(points) >= threshold for threshold in _COMPONENT_THRESHOLDS)
        gaussians, _ = fit_mixture(points[:_MAX_FIT_PARTICLE_COUNT], component_count, seed, descriptor.variance_floor)
        normal_quantile = np.sqrt(points.shape[1]) + 1.5  # of an exactly normal distribution
        quantile = np.quantile(compute_distances(gaussians, points).min(axis=1), _INLIER_QUANTILE)
        radius = descriptor.envelope_margin * max(quantile, normal_quantile)
        envelopes.append(Gaussians(gaussians.whitening / radius, gaussians.shift / radius, gaussians.log_height))
    return sum(envelopes[1:], envelopes[0])
