"""Locality-preserving projections in one or two stages (Tamura et al., Phys. Rev. B 105, 075107).

LPP finds the directions along which nearest neighbors in feature space stay closest. The second stage repeats this
with the neighbors in the output of the first, which has less noise.
"""

import itertools
from dataclasses import dataclass

import numpy as np
import scipy.linalg
from sklearn.cluster import KMeans
from sklearn.metrics import calinski_harabasz_score

from phasewatch.model.parts import Floats
from phasewatch.progress import ProgressCallback
from phasewatch.training.clustering import SEARCH_PARTICLE_COUNT
from phasewatch.training.coordinates import compute_principal_axes, normalize_signs
from phasewatch.training.nearest import build_graph, find_nearest_rows
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.training import Training

_NEIGHBOR_COUNT = 7
_SIGMA_FACTORS = (1.0, 6.0, 40.0)  # times the median neighbor distance
_EXTRA_MIDDLE_DIMS = (1, 3, 5, 7, 9, 12, 16)  # kept by the first stage beyond the map's dimensions
_MAX_AUTOMATIC_DIMS = 12
_MIN_BETWEEN_CLUSTER_VARIANCE = 0.58  # fraction of the variance along a direction that separates clusters
_FINALIST_COUNT = 4  # grid points that are evaluated again on all particles

type GridPoint = tuple[float, int | None]  # sigma, and the dimensions after the first of two stages


@dataclass(frozen=True)
class GridSearch:
    scores: dict[GridPoint, float]  # Calinski-Harabasz
    best: GridPoint


class _NeighborGraph:
    """The part of one LPP stage that is independent of sigma."""

    def __init__(self, points: Floats) -> None:
        distances, rows = find_nearest_rows(points, points, _NEIGHBOR_COUNT + 1)
        self.distances = build_graph(distances[:, 1:], rows[:, 1:], len(points))
        singular_values, axes = compute_principal_axes(points)  # X^T D X is singular in the original basis
        self.whitening = axes / singular_values
        self.whitened = points @ self.whitening

    def solve_directions(self, sigma: float) -> Floats:
        """Return the directions as columns, by ascending eigenvalue."""
        weights = self.distances.copy()
        weights.data = np.exp(-np.minimum(weights.data**2 / (2 * sigma**2), 20))  # clipped to keep all edges
        weights = weights.maximum(weights.T)
        degree = self.whitened.T @ (np.asarray(weights.sum(axis=1)) * self.whitened)
        _, vectors = scipy.linalg.eigh(degree - self.whitened.T @ (weights @ self.whitened), degree)
        return normalize_signs(self.whitening @ vectors)


def fit_lpp(scaled: Floats, settings: Training, progress: ProgressCallback) -> tuple[list[Floats], GridSearch]:
    """Return the matrix of each stage, for the grid point at which k-means has the best score."""
    graph, subset = _NeighborGraph(scaled), scaled[:SEARCH_PARTICLE_COUNT]
    rank = graph.whitened.shape[1]
    spacing = float(np.median(graph.distances.data)) or 1.0
    sigmas = [settings.sigma] if settings.sigma else [float(f"{factor * spacing:.2g}") for factor in _SIGMA_FACTORS]
    first_stages = {sigma: graph.solve_directions(sigma) for sigma in sigmas}
    dims = settings.dims or min(_estimate_dims(subset, first_stages[sigmas[-1]], sigmas[-1], settings), rank)
    middle_options: list[int | None] = [settings.middle_dims]
    if settings.reducer == "ts-lpp" and settings.middle_dims is None:
        middle_options = [*sorted({min(dims + extra, rank) for extra in _EXTRA_MIDDLE_DIMS})]
    elif not dims <= (settings.middle_dims or dims) <= rank:
        raise InputError(f"--middle-dims must be between the map's {dims} and the features' {rank}")

    def evaluate_point(points: Floats, sigma: float, middle_dims: int | None) -> tuple[float, list[Floats]]:
        stages = [first_stages[sigma][:, : middle_dims or dims]]
        if middle_dims is not None:
            stages.append(_NeighborGraph(points @ stages[0]).solve_directions(sigma)[:, :dims])
        return _score_embedding(np.linalg.multi_dot([points, *stages]), settings), stages

    grid, scores, finalists = list(itertools.product(sigmas, middle_options)), {}, {}
    for index, point in enumerate(grid):
        progress("searching the grid", index, len(grid) + _FINALIST_COUNT)
        scores[point] = evaluate_point(subset, *point)[0]
    for index, point in enumerate(sorted(grid, key=lambda point: -scores[point])[:_FINALIST_COUNT], len(grid)):
        progress("searching the grid", index, len(grid) + _FINALIST_COUNT)
        finalists[point] = evaluate_point(scaled, *point)
    best = max(finalists, key=lambda point: finalists[point][0])
    return finalists[best][1], GridSearch(scores, best)


def _score_embedding(embedding: Floats, settings: Training) -> float:
    cluster_count = max(settings.classes or embedding.shape[1] + 1, 2)
    labels = KMeans(cluster_count, n_init=3, random_state=settings.seed).fit_predict(embedding)
    return float(calinski_harabasz_score(embedding, labels)) if labels.any() else 0.0


def _estimate_dims(points: Floats, directions: Floats, sigma: float, settings: Training) -> int:
    """Return the largest k for which all k directions separate k + 1 clusters."""
    if settings.classes:
        return max(settings.classes - 1, 2)
    for dims in range(min(_MAX_AUTOMATIC_DIMS, directions.shape[1]), 2, -1):
        projected = points @ directions[:, : dims + 7]
        embedding = projected @ _NeighborGraph(projected).solve_directions(sigma)[:, :dims]
        kmeans = KMeans(dims + 1, n_init=3, random_state=settings.seed).fit(embedding)
        between = scipy.linalg.eigvalsh(np.cov(kmeans.cluster_centers_[kmeans.labels_].T), np.cov(embedding.T))
        if between.min() > _MIN_BETWEEN_CLUSTER_VARIANCE:
            return dims
    return 2
