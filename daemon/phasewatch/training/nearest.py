"""Exact nearest neighbors in feature space.

Clusters of noisy features defeat a tree search, and brute force ignores the clusters. A query is therefore compared by
SIMD with all points of each large leaf of a k-d tree whose bounding box is close enough.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from phasewatch.compute.jit import inlined, kernel
from phasewatch.model.parts import Floats

_LEAF_SIZE = 64


def find_nearest_rows(points: Floats, queries: Floats, count: int) -> tuple[Floats, NDArray[np.intp]]:
    """Return the (Q, `count`) ascending distances and rows of the (N, D) `points` nearest to the (Q, D) `queries`."""
    order = _sort_into_leaves(points, np.arange(len(points)))
    padded = np.pad(points[order], ((0, -len(points) % _LEAF_SIZE), (0, 0)), constant_values=np.inf)
    leaves = np.ascontiguousarray(padded.reshape(-1, _LEAF_SIZE, points.shape[1]).mT, np.float32)
    bounds = np.ascontiguousarray([leaves.min(axis=2).T, leaves.max(axis=2).T])
    squares, rows = np.full((len(queries), count), np.inf, np.float32), np.zeros((len(queries), count), np.intp)
    scratch = np.empty(len(leaves), np.float32), np.empty(_LEAF_SIZE, np.float32)
    _search_leaves(leaves, bounds, np.ascontiguousarray(queries, np.float32), squares, rows, *scratch)
    return np.sqrt(squares, dtype=float), order[rows]


def build_graph(distances: Floats, rows: NDArray[np.intp], point_count: int) -> csr_matrix:
    """Return a result of `find_nearest_rows` as a sparse (Q, `point_count`) matrix of distances."""
    offsets = np.arange(len(rows) + 1) * rows.shape[1]
    return csr_matrix((distances.flatten(), rows.flatten(), offsets), (len(rows), point_count))


def _sort_into_leaves(points: Floats, rows: NDArray[np.intp]) -> NDArray[np.intp]:
    if len(rows) <= _LEAF_SIZE:
        return rows
    middle = _LEAF_SIZE * max(len(rows) // (2 * _LEAF_SIZE), 1)
    rows = rows[np.argpartition(points[rows, points[rows].var(axis=0).argmax()], middle)]
    return np.concatenate([_sort_into_leaves(points, half) for half in np.split(rows, [middle])])


@inlined
def _search_leaf(
    leaves: Floats, leaf: int, query: Floats, nearest: Floats, rows: NDArray[np.intp], squares: Floats
) -> None:
    for slot in range(len(squares)):
        squares[slot] = 0
    for axis in range(len(query)):
        value = query[axis]
        for slot in range(len(squares)):
            difference = leaves[leaf, axis, slot] - value
            squares[slot] += difference * difference
    limit = nearest[-1]
    for slot in range(len(squares)):
        if squares[slot] < limit:
            rank = len(nearest) - 1
            while rank and squares[slot] < nearest[rank - 1]:
                nearest[rank], rows[rank], rank = nearest[rank - 1], rows[rank - 1], rank - 1
            nearest[rank], rows[rank] = squares[slot], leaf * _LEAF_SIZE + slot
            limit = nearest[-1]


@kernel
def _search_leaves(
    leaves: Floats, bounds: Floats, queries: Floats, nearest: Floats, rows: NDArray[np.intp], gaps: Floats,
    squares: Floats,
) -> None:  # fmt: skip
    for index in range(len(queries)):
        gaps[:] = 0
        for axis in range(queries.shape[1]):
            value = queries[index, axis]
            for leaf in range(len(gaps)):
                gap = max(bounds[0, axis, leaf] - value, value - bounds[1, axis, leaf], np.float32(0))
                gaps[leaf] += gap * gap
        first = 0
        for leaf in range(len(gaps)):
            first = leaf if gaps[leaf] < gaps[first] else first
        for step in range(len(gaps)):
            leaf = first + step - len(gaps) * (first + step >= len(gaps))
            if gaps[leaf] < nearest[index, -1]:
                _search_leaf(leaves, leaf, queries[index], nearest[index], rows[index], squares)
