"""Fit and evaluate Gaussian mixtures.

The fit is scikit-learn's `GaussianMixture` with each step as one matrix product: both the moments and the log densities
are linear in the pairwise products of the coordinates, which are computed once.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.cluster import KMeans

from phasewatch.model.parts import Floats, Gaussians

_MAX_ITERATIONS = 100
_TOLERANCE = 1e-3  # of the mean log-likelihood
_MIN_LOG_RATIO = -60  # exp is slow where it underflows


def fit_mixture(
    points: Floats, component_count: int, seed: int, variance_floor: float, restart_count: int = 1
) -> tuple[Gaussians, float]:
    """Return the best mixture of `restart_count` fits to the (N, D) `points`, and its log-likelihood."""
    random_state = np.random.RandomState(seed)
    starts = (KMeans(component_count, random_state=random_state).fit_predict(points) for _ in range(restart_count))
    fits = (_maximize_likelihood(points, labels, component_count, variance_floor) for labels in starts)
    return max(fits, key=lambda fit: fit[1])


def compute_distances(gaussians: Gaussians, points: Floats) -> Floats:
    """Return the (points, Gaussians) Mahalanobis distances, in the leading columns that `gaussians` cover."""
    points = points[:, : gaussians.shift.shape[1]]
    pairs = zip(gaussians.whitening, gaussians.shift, strict=True)
    return np.column_stack([np.linalg.norm(points @ whitening.T + shift, axis=1) for whitening, shift in pairs])


def compute_probabilities(mixture: Gaussians, points: Floats) -> Floats:
    """Return the (points, components) posterior probabilities."""
    return softmax(mixture.log_height - compute_distances(mixture, points) ** 2 / 2, axis=1)


def _maximize_likelihood(
    points: Floats, labels: NDArray[np.integer], component_count: int, variance_floor: float
) -> tuple[Gaussians, float]:
    (point_count, dims), center = points.shape, points.mean(axis=0)
    terms, (rows, columns) = np.vstack([np.ones(point_count), (points - center).T]), np.triu_indices(dims + 1)
    products = terms[rows] * terms[columns]
    floor = (variance_floor + 1e-12 * products.max()) * np.eye(dims)  # exceeds the rounding error of the moments
    moments = np.empty((component_count, dims + 1, dims + 1))
    memberships, history = 1.0 * (labels == np.arange(component_count)[:, None]), [-np.inf]
    while len(history) < 3 or (abs(history[-2] - history[-3]) >= _TOLERANCE and len(history) < _MAX_ITERATIONS + 2):
        moments[:, rows, columns] = moments[:, columns, rows] = memberships @ products.T
        sizes = moments[:, 0, 0] + 1e-15
        means = moments[:, 0, 1:] / sizes[:, None]
        covariances = moments[:, 1:, 1:] / sizes[:, None, None] - means[:, None] * means[..., None] + floor
        centered = Gaussians.from_moments(means, covariances, sizes / point_count)

        affine = np.dstack([centered.shift, centered.whitening])
        coefficients = (affine.mT @ affine)[:, rows, columns] * np.where(rows == columns, -0.5, -1)
        coefficients[:, 0] += centered.log_height - dims / 2 * np.log(2 * np.pi)
        log_densities = coefficients @ products
        log_densities -= (peaks := log_densities.max(axis=0))
        memberships = np.exp(np.maximum(log_densities, _MIN_LOG_RATIO, out=log_densities), out=log_densities)
        memberships /= (totals := memberships.sum(axis=0))
        history.append(float(np.mean(peaks + np.log(totals))))
    return Gaussians.from_moments(means + center, covariances, sizes / point_count), history[-1] * point_count
