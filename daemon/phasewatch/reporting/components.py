"""Select the components of a map to plot."""

import itertools

import numpy as np
from numpy.typing import NDArray

MIN_CLASS_FRACTION = 0.01


def group_embeddings_by_class(embedding: NDArray[np.floating], labels: NDArray[np.int8]) -> list[NDArray[np.floating]]:
    """Split the (N, D) `embedding` by the (N,) `labels`, omitting classes under 1% or five particles."""
    groups = (embedding[labels == label] for label in np.unique(labels[labels >= 0]))
    return [group for group in groups if len(group) >= max(MIN_CLASS_FRACTION * len(labels), 5)]


def select_component_pairs(
    embedding: NDArray[np.floating], labels: NDArray[np.int8], count: int = 1
) -> list[tuple[int, int]]:
    """Return up to `count` pairs of columns of the (N, D) `embedding`, or [(0, 0)] if D is 1.

    Each pair best separates the classes in the (N,) `labels` that the earlier pairs did not separate.
    """
    groups = group_embeddings_by_class(embedding, labels)
    pairs = list(itertools.combinations(range(embedding.shape[1]), 2))
    if len(groups) < 2 or len(pairs) < 2:
        return pairs[:count] or [(0, 0)]
    means, covariances = np.array([g.mean(axis=0) for g in groups]), np.array([np.cov(g.T) for g in groups])
    first, second = np.triu_indices(len(groups), 1)

    def compute_separations(pair: tuple[int, int]) -> NDArray[np.float64]:
        offsets, blocks = (means[first] - means[second])[:, pair], covariances[:, pair][:, :, pair]
        squared = np.einsum("pi,pij,pj->p", offsets, np.linalg.pinv(blocks[first] + blocks[second]), offsets)
        return squared / (squared + 9)  # saturates, so that one distant class does not dominate

    remaining, achieved, selected = {pair: compute_separations(pair) for pair in pairs}, np.zeros(len(first)), []
    for _ in range(min(count, len(pairs))):
        selected.append(max(remaining, key=lambda pair: np.maximum(achieved, remaining[pair]).sum()))
        np.maximum(achieved, remaining.pop(selected[-1]), out=achieved)
    return selected
