"""Unsupervised clustering of an embedding."""

import math
from dataclasses import dataclass, field

import numpy as np
from sklearn.cluster import DBSCAN, KMeans
from sklearn.metrics import silhouette_score

from phasewatch.model.parts import Floats, Gaussians
from phasewatch.progress import ProgressCallback
from phasewatch.training.mixtures import compute_probabilities, fit_mixture
from phasewatch.training.nearest import find_nearest_rows
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.labels import MAX_CLASSES
from phasewatch_schemas.training import Training

MAX_FIT_PARTICLE_COUNT = 16_000  # more do not improve a linear map or a mixture
SEARCH_PARTICLE_COUNT = 5000  # used in parameter searches
_SILHOUETTE_PARTICLE_COUNT = 2000
_COMPONENT_COUNTS = (1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20, 26, 34, 44, 56, 72, 92)
_MAX_KMEANS_CLASSES = 16
_MIN_SILHOUETTE = 0.4
# Maps with a fixed unit. UMAP breaks any distribution into clumps of this variance. The unit of MNF is weak thermal
# noise, and sites of a cold crystal that differ by less are one class.
_VARIANCE_FLOORS = {"umap": 0.2**2, "mnf": 1.5}
_EARLY_STOPPING_ROUNDS = 3
_CRITERION_TOLERANCE = 0.02  # fraction of the range of BIC or AIC that counts as no improvement
_EXTRA_COMPONENT_COUNT = 3

type Curves = dict[str, dict[float, float]]


@dataclass(frozen=True)
class Clusters:
    """The leaves (mixture components or clusters) of an embedding."""

    probabilities: Floats  # (particles, leaves); a row of zeros is DBSCAN noise
    mixture: Gaussians | None  # evaluates the probabilities anywhere in the map
    class_counts: list[int]  # suggestions, best first; empty if the merge hierarchy decides
    curves: Curves = field(default_factory=dict)  # the scores that selected the leaf count


def find_clusters(embedding: Floats, settings: Training, progress: ProgressCallback) -> Clusters:
    """Cluster the (particles, dims) `embedding` with `settings.clustering`."""
    method = {"gmm": _cluster_by_mixture, "kmeans": _cluster_by_kmeans, "dbscan": _cluster_by_dbscan}
    return method[str(settings.clustering)](embedding, settings, progress)


def compute_silhouette(embedding: Floats, labels: np.ndarray) -> float:
    """Return the silhouette of the first rows, which must be in random order, or NaN for a single class."""
    embedding, labels = embedding[:_SILHOUETTE_PARTICLE_COUNT], labels[:_SILHOUETTE_PARTICLE_COUNT]
    return float(silhouette_score(embedding, labels)) if 1 < len(set(labels)) < len(labels) else np.nan


def _cluster_by_mixture(embedding: Floats, settings: Training, progress: ProgressCallback) -> Clusters:
    subset = embedding[:SEARCH_PARTICLE_COUNT]
    floor = _VARIANCE_FLOORS.get(str(settings.reducer), 1e-5 * float(embedding.var(axis=0).mean()))
    counts = [count for count in _COMPONENT_COUNTS if count <= max(len(subset) // 20, 1)]
    curves: Curves = {"BIC": {}, "AIC": {}}
    for index, count in enumerate(counts):
        progress("fitting mixtures", index, len(counts))
        deviance = -2 * fit_mixture(subset, count, settings.seed, floor)[1]
        parameter_count = count * math.comb(subset.shape[1] + 2, 2) - 1
        curves["BIC"][count] = deviance + parameter_count * math.log(len(subset))
        curves["AIC"][count] = deviance + parameter_count * 2
        criterion = np.array(list(curves[settings.criterion.upper()].values()))
        best_index = int(np.argmax(criterion <= criterion.min() + _CRITERION_TOLERANCE * np.ptp(criterion)))
        if index >= best_index + _EARLY_STOPPING_ROUNDS and count >= 2 * (settings.classes or 0):
            break
    # Overestimate: merging repairs a split cluster, but nothing separates two clusters in one component.
    count = int(1.25 * max(counts[best_index], settings.classes or 1)) + _EXTRA_COMPONENT_COUNT
    count = min(count, len(embedding) // 2)
    mixture, _ = fit_mixture(embedding[: 2 * SEARCH_PARTICLE_COUNT], count, settings.seed, floor, restart_count=2)
    return Clusters(compute_probabilities(mixture, embedding), mixture, [], curves)


def _cluster_by_kmeans(embedding: Floats, settings: Training, progress: ProgressCallback) -> Clusters:
    subset = embedding[:SEARCH_PARTICLE_COUNT]
    silhouettes: dict[float, float] = {}
    for count in range(2, 2 if settings.classes else _MAX_KMEANS_CLASSES + 1):
        progress("trying class counts", count, _MAX_KMEANS_CLASSES)
        labels = KMeans(count, n_init=3, random_state=settings.seed).fit_predict(subset)
        silhouettes[count] = compute_silhouette(subset, labels)
    class_counts = [settings.classes] if settings.classes else _rank_class_counts(silhouettes)
    kmeans = KMeans(class_counts[0], n_init=10, random_state=settings.seed).fit(embedding[:MAX_FIT_PARTICLE_COUNT])
    # Equal isotropic Gaussians have the decision boundaries of k-means and also give a confidence.
    count, dims = kmeans.cluster_centers_.shape
    variance = kmeans.inertia_ / (len(kmeans.labels_) * dims) + 1e-5 * embedding.var(axis=0).mean()
    covariances = np.tile(variance * np.eye(dims), (count, 1, 1))
    mixture = Gaussians.from_moments(kmeans.cluster_centers_, covariances, np.ones(count))
    curves = {"Silhouette": silhouettes} if silhouettes else {}
    return Clusters(compute_probabilities(mixture, embedding), mixture, class_counts, curves)


def _rank_class_counts(scores: dict[float, float]) -> list[int]:
    maxima = [int(k) for k in scores if scores[k] >= max(scores.get(k - 1, -1), scores.get(k + 1, -1))]
    # k-means cannot score one cluster, and it splits a single Gaussian with a silhouette of about 0.35.
    is_clustered = any(score >= _MIN_SILHOUETTE for score in scores.values())
    return ([] if is_clustered else [1]) + sorted(maxima, key=lambda k: -scores[k])


def _cluster_by_dbscan(embedding: Floats, settings: Training, progress: ProgressCallback) -> Clusters:
    """Select the cluster count that persists over the widest range of radii, at the largest of those radii."""
    subset = embedding[:SEARCH_PARTICLE_COUNT]
    min_samples = max(2 * subset.shape[1], len(subset) // 200, 5)
    core_distances = find_nearest_rows(subset, subset, min(min_samples + 1, len(subset)))[0][:, -1]
    radii = max(np.median(core_distances), 1e-3 * subset.std()) * np.geomspace(0.7, 8, 18)
    labels: dict[float, np.ndarray] = {}
    for index, radius in enumerate(radii):
        progress("trying radii", index, len(radii))
        labels[radius] = DBSCAN(radius, min_samples=min_samples).fit_predict(subset)
        if not labels[radius].any():
            break
    counts = {radius: int(values.max()) + 1 for radius, values in labels.items()}
    min_count = settings.classes or 2
    valid_radii = [r for r in labels if min_count <= counts[r] <= MAX_CLASSES and np.mean(labels[r] < 0) < 0.3]
    if not valid_radii and min_count == settings.classes != 1:
        raise InputError(f"DBSCAN finds no {min_count} dense clusters in this map; try --clustering gmm")
    valid_radii = valid_radii or [max(labels)]
    persistence = {
        count: sum(np.mean(labels[r] >= 0) ** 4 for r in valid_radii if counts[r] == count)
        for count in map(counts.__getitem__, valid_radii)
    }
    count = settings.classes if settings.classes in persistence else max(persistence, key=persistence.__getitem__)
    radius = max(radius for radius in valid_radii if counts[radius] == count)
    is_clustered = labels[radius] >= 0
    distance, nearest = find_nearest_rows(subset[is_clustered], embedding, 1)
    probabilities = np.eye(count)[labels[radius][is_clustered][nearest[:, 0]]] * (distance <= radius)
    return Clusters(probabilities, None, [count], {"Clusters": dict(counts.items())})
