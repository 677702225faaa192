"""The minimum noise fraction transform (Green et al. 1988): principal components in units of the noise.

The noise is the change of the features under small random displacements. The leading directions therefore separate
structures, whereas those of plain PCA also follow thermal motion.
"""

import numpy as np
import scipy.linalg

from phasewatch.model.parts import Floats
from phasewatch.patches import displace_particles
from phasewatch.training.coordinates import Scaling, normalize_signs
from phasewatch.training.sampling import Sample

_DISPLACEMENT = 0.04  # per axis, in nearest-neighbor distances
_REGULARIZATION = 0.1  # of the mean noise variance
_MIN_SIGNAL_RATIO = 4.0  # relative to the upper quartile of all directions


def fit_mnf(sample: Sample, scaling: Scaling, scaled: Floats) -> tuple[Floats, int]:
    """Return the directions as columns, by descending signal-to-noise ratio, and how many exceed the noise."""
    descriptor, noise = sample.descriptor, np.zeros((scaled.shape[1],) * 2)
    for snapshot in sample.snapshots:
        frame = displace_particles(snapshot.frame, _DISPLACEMENT * snapshot.spacing)
        if frame.species_index is not None and not hasattr(descriptor, "species"):
            # Otherwise a random alloy would be split by its local composition.
            species = frame.species_index = frame.species_index.copy()
            species[snapshot.centers] = np.random.default_rng(0).permutation(species[snapshot.centers])
        change = (descriptor.describe(frame) - descriptor.describe(snapshot.frame))[snapshot.indices] @ scaling.matrix
        change -= change.mean(axis=0)
        noise += change.T @ change / len(change) / len(sample.snapshots)
    noise += np.eye(len(noise)) * (_REGULARIZATION * np.trace(noise) / len(noise) + 1e-12)
    ratios, directions = scipy.linalg.eigh(scaled.T @ scaled / len(scaled), noise)
    signal_count = int(np.sum(ratios > _MIN_SIGNAL_RATIO * np.quantile(ratios, 0.75)))
    return normalize_signs(directions[:, ::-1]), signal_count
