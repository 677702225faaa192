"""UMAP by umap-learn, on exact nearest neighbors: its own approximate search takes minutes to compile."""

import warnings
from collections.abc import Callable

import numpy as np
from umap import UMAP

from phasewatch.model.parts import Floats
from phasewatch.training.nearest import build_graph, find_nearest_rows

_NEIGHBOR_COUNT = 25
_MIN_DIST = 1e-4
_EPOCH_COUNT = 250
_MAX_LAYOUT_PARTICLE_COUNT = 10_000  # each further particle takes the position of its nearest neighbor among these


def fit_umap(scaled: Floats, principal: Floats, dims: int, seed: int) -> tuple[Floats, Callable[[Floats], Floats]]:
    """Return the embedding and umap-learn's `transform`. The `principal` components position disconnected clusters."""
    subset, count = scaled[:_MAX_LAYOUT_PARTICLE_COUNT], min(len(scaled), _MAX_LAYOUT_PARTICLE_COUNT)
    distances, rows = find_nearest_rows(subset, subset, _NEIGHBOR_COUNT + 1)
    mapper = UMAP(
        n_neighbors=_NEIGHBOR_COUNT,
        n_components=dims,
        init=principal[:count, :dims].astype(np.float32),
        min_dist=_MIN_DIST,
        metric="precomputed",
        precomputed_knn=(rows[:, :-1].copy(), distances[:, :-1].astype(np.float32)),
        compatibility_layout=True,  # the published algorithm; the newer one fragments a small sample
        n_epochs=_EPOCH_COUNT,
        random_state=seed,
        n_jobs=1,
    )
    graph = build_graph(distances[:, 1:], rows[:, 1:], count)
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # about precomputed distances
        embedding = mapper.fit_transform(graph.maximum(graph.T))
    embedding = np.vstack([embedding, embedding[find_nearest_rows(principal[:count], principal[count:], 1)[1][:, 0]]])

    def transform_points(points: Floats) -> Floats:
        graph = build_graph(*find_nearest_rows(subset, points, _NEIGHBOR_COUNT), count)
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            return mapper.transform(graph).astype(np.float64)

    return embedding.astype(np.float64), transform_points
