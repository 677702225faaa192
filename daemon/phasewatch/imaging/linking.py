"""Link the detections of one frame to the tracks of earlier frames, without a user-given search range.

Positions are (N, 3), in any length unit.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import min_weight_full_bipartite_matching
from scipy.spatial import KDTree

from phasewatch.compute.jit import kernel
from phasewatch.imaging.detection import MIN_DRIFT_LINKS

_SAMPLE_SIZE = 200  # particles from which the shift and the step length are estimated
_CANDIDATE_COUNT = 6  # nearest detections per track
_SEARCH_RANGE = 2.5  # in step lengths; 5.4 standard deviations of a 2D random walk
_MAX_STEP_GROWTH = 3.0  # per frame, so that one lost and one new particle are not linked across the image
_MAX_BRUTE_FORCE_COUNT = 400  # points; up to this count, comparing all pairs is faster than a k-d tree
_COST_SCALE = 10_000  # the solver can stall on nearly equal floats, so costs are rounded to integers


class Links(NamedTuple):
    track_index: NDArray[np.intp]
    detection_index: NDArray[np.intp]
    step_length: float  # 90th percentile of the displacement per frame, without drift


class _PointIndex:
    def __init__(self, points: NDArray) -> None:
        self.points = points

    @cached_property
    def tree(self) -> KDTree:
        return KDTree(self.points, balanced_tree=False, compact_nodes=False)

    def find_nearest(self, queries: NDArray) -> tuple[NDArray, NDArray[np.intp]]:
        """Return the distance and the index of the point nearest to each of the (M, 3) `queries`."""
        if len(self.points) > _MAX_BRUTE_FORCE_COUNT:
            return self.tree.query(queries)
        squared_distance, nearest = np.full(len(queries), np.inf), np.zeros(len(queries), np.intp)
        _compare_all_pairs(self.points, np.ascontiguousarray(queries.T), squared_distance, nearest)
        return np.sqrt(squared_distance), nearest


@kernel
def _compare_all_pairs(points: NDArray, queries: NDArray, min_squared_distance: NDArray, nearest: NDArray) -> None:
    """`queries` is (3, M) and the inner loop runs over it without branches, so that it is vectorized."""
    for point in range(len(points)):
        x, y, z = points[point, 0], points[point, 1], points[point, 2]
        for query in range(len(nearest)):
            squared = (queries[0, query] - x) ** 2 + (queries[1, query] - y) ** 2 + (queries[2, query] - z) ** 2
            nearest[query] += (point - nearest[query]) * (squared < min_squared_distance[query])
            min_squared_distance[query] = min(squared, min_squared_distance[query])


def link_detections(tracks: NDArray, ages: NDArray, detections: NDArray, radius: float, step_length: float) -> Links:
    """Return the links with the least total squared displacement, after removing the common shift.

    Parameters
    ----------
    tracks
        (M, 3) last positions, M > 0.
    ages
        (M,) frames since each track was last detected; 1 for the previous frame.
    detections
        (N, 3) positions in this frame, N > 0.
    radius
        Typical particle radius, the lower bound of the search range.
    step_length
        `Links.step_length` of the previous frame, or infinity if there is none.
    """
    index = _PointIndex(detections)
    recent = tracks[ages == ages.min()]
    sample = recent[:: -(-len(recent) // _SAMPLE_SIZE)]
    if min(len(sample), len(detections)) >= MIN_DRIFT_LINKS:
        tracks = tracks + _estimate_shift(sample, index, radius)
    distance, nearest = index.find_nearest(tracks)

    # Of the tracks that share a nearest detection only the closest counts, which excludes lost particles.
    min_distance = np.full(len(detections), np.inf)
    np.minimum.at(min_distance, nearest, distance)
    steps = np.sort((distance / np.sqrt(ages))[distance == min_distance[nearest]])
    measured = min(steps[int(0.9 * len(steps))], 4 * steps[len(steps) // 2] + radius)
    min_step = radius / _SEARCH_RANGE
    measured = min(measured, _MAX_STEP_GROWTH * max(step_length, min_step))
    step_length = max(measured, 0.9 * step_length) if np.isfinite(step_length) else measured
    search_range = _SEARCH_RANGE * max(step_length, min_step) or 1.0

    # The cost is the negative log likelihood of a random walk, plus a penalty for having been undetected.
    weight, penalty = 1 / (search_range**2 * ages), 0.2 * np.log(ages)
    linked = np.flatnonzero(weight * distance**2 + penalty < 1)
    if np.bincount(nearest[linked]).max(initial=0) <= 1:  # without competition, the nearest detections are optimal
        return Links(linked, nearest[linked], float(step_length))
    distance, nearest = index.tree.query(tracks, _CANDIDATE_COUNT)
    cost = weight[:, None] * distance**2 + penalty[:, None]
    track_index, candidate = np.nonzero(cost < 1)
    edges = track_index, nearest[track_index, candidate], cost[track_index, candidate]
    return Links(*_solve_assignment(*edges, len(tracks), len(detections)), float(step_length))


def _estimate_shift(sample: NDArray, index: _PointIndex, radius: float) -> NDArray:
    """Return the translation that best maps the points `sample` onto those in `index`."""

    def refine_shift(shift: NDArray) -> tuple[float, NDArray]:
        vectors, middle = index.points[index.find_nearest(sample + shift)[1]] - sample, len(sample) // 2
        shift = np.sort(vectors, axis=0)[middle]
        return float(np.sort(np.linalg.norm(vectors - shift, axis=1))[middle]), shift

    error, shift = refine_shift(np.zeros(3))
    if error < 0.4 * radius:
        return shift
    error, shift = refine_shift(shift)
    tree = index.tree
    spacing = np.median(tree.query(tree.data[:: -(-tree.n // _SAMPLE_SIZE)], [2])[0])
    if error < 0.2 * spacing:
        return shift
    # The stage may have jumped: try the most frequent displacement between any nearby points.
    subset = sample[:: -(-len(sample) // 40)]
    vectors = (tree.data[tree.query(subset, min(tree.n, 100))[1]] - subset[:, None]).reshape(-1, 3)
    mode = vectors[KDTree(vectors).query(vectors, [max(3, len(subset) // 4)])[0].argmin()]
    jump_error, jump = refine_shift(mode)
    return jump if jump_error < 0.6 * error else shift


def _solve_assignment(
    rows: NDArray, columns: NDArray, cost: NDArray, row_count: int, column_count: int
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return the (rows, columns) of the cheapest matching, where an unmatched row costs 1."""
    # Each row and each column gets a dummy partner; the dummies of a matched pair match each other.
    all_rows, all_columns, size = np.arange(row_count), np.arange(column_count), row_count + column_count
    i = np.concatenate([rows, all_rows, row_count + all_columns, row_count + columns])
    j = np.concatenate([columns, column_count + all_rows, all_columns, column_count + rows])
    weights = np.concatenate([cost, np.ones(row_count), np.zeros(column_count + len(cost))])
    graph = csr_array((np.rint(weights * _COST_SCALE) + 1, (i, j)), (size, size))
    matched = min_weight_full_bipartite_matching(graph)[1][:row_count]
    return np.flatnonzero(matched < column_count), matched[matched < column_count]
