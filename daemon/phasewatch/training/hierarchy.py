"""Merge mixture components by entropy (Baudry et al. 2010), and select the number of classes."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import entr

from phasewatch.model.parts import Floats

_MIN_CLUSTER_FRACTION, _MIN_CLUSTER_SIZE_RANGE = 0.004, (5, 40)  # a smaller cluster counts as fully overlapping
_HIGH_OVERLAP = 0.1
_NEGLIGIBLE_OVERLAP = 0.02


@dataclass(frozen=True)
class Hierarchy:
    """A merge order. Index k - 1 of each array refers to the level with k clusters."""

    merges: tuple[tuple[int, int], ...]
    entropy: Floats  # -sum p log p per particle
    merged_fraction: Floats  # of all particles, in the two clusters whose merge gives this level
    overlap: Floats  # the entropy that this merge removes, per particle of the smaller cluster

    @property
    def cumulative_fraction(self) -> Floats:
        """The x-axis of the entropy curve, on which a slope is independent of cluster size."""
        return np.concatenate([[0], np.cumsum(self.merged_fraction)])


class _MergeScore(NamedTuple):
    is_compatible: bool
    is_overlapping: bool
    priority: float
    entropy_decrease: float
    overlap: float


def merge_by_entropy(probabilities: Floats, features: Floats, is_ordered: Sequence[bool]) -> Hierarchy:
    """Repeatedly merge the two clusters whose union lowers the entropy most.

    Overlapping and tiny clusters merge first, so that a few outliers do not outlast a whole phase. Disjoint clusters
    merge in order of their distance in `features`. Clusters that differ in `is_ordered` count as disjoint and merge
    last, since a solid overlaps its liquid wherever they coexist.
    """
    particle_count = len(probabilities)
    clusters = dict(enumerate(np.ascontiguousarray(probabilities.T)))
    sizes = probabilities.sum(axis=0) + 1e-9
    feature_sums = probabilities.T @ features / np.sqrt(features.var(axis=0).sum())
    orders = list(is_ordered)
    min_size = np.clip(_MIN_CLUSTER_FRACTION * particle_count, *_MIN_CLUSTER_SIZE_RANGE)

    def score_merge(first: int, second: int) -> _MergeScore:
        is_shared = np.minimum(clusters[first], clusters[second]) > 1e-9
        p, q = clusters[first][is_shared], clusters[second][is_shared]
        decrease, smaller_size = float(np.sum(entr(p) + entr(q) - entr(p + q))), min(sizes[first], sizes[second])
        distance = float(np.linalg.norm(feature_sums[first] / sizes[first] - feature_sums[second] / sizes[second]))
        is_tiny, is_compatible = smaller_size < min_size, orders[first] == orders[second]
        overlap = max(decrease / smaller_size if is_compatible else 0.0, float(is_tiny))
        return _MergeScore(is_compatible or is_tiny, overlap > _HIGH_OVERLAP, decrease - distance, decrease, overlap)

    scores = {pair: score_merge(*pair) for pair in itertools.combinations(clusters, 2)}
    merges, entropy, fractions, overlaps = [], [float(entr(probabilities).sum())], [], []
    while scores:
        (target, source), best = max(scores.items(), key=lambda item: item[1])
        clusters[target] = clusters[target] + clusters.pop(source)
        orders[target] = orders[target if sizes[target] >= sizes[source] else source]
        sizes[target] += sizes[source]
        feature_sums[target] += feature_sums[source]
        merges.append((target, source))
        entropy.append(max(entropy[-1] - best.entropy_decrease, 0))
        fractions.append(sizes[target] / particle_count)
        overlaps.append(best.overlap)
        scores = {pair: score_merge(*pair) if target in pair else scores[pair] for pair in scores if source not in pair}
    return Hierarchy(tuple(merges), np.flip(entropy) / particle_count, np.flip(fractions), np.flip(overlaps))


def suggest_class_counts(hierarchy: Hierarchy) -> list[int]:
    """Return the count at the sharpest bend of the entropy curve, then the knees that the L-method finds."""
    overlap = hierarchy.overlap
    bends = [overlap[k:].min() / (overlap[:k].max(initial=0) + _NEGLIGIBLE_OVERLAP) for k in range(len(overlap))]
    bends.append(_NEGLIGIBLE_OVERLAP / (overlap.max(initial=0) + _NEGLIGIBLE_OVERLAP))  # if no components overlap
    knees = _find_knees(hierarchy.cumulative_fraction, hierarchy.entropy)
    return list(dict.fromkeys([int(np.argmax(bends)) + 1, *knees]))


def _find_knees(x: Floats, y: Floats) -> list[int]:
    """Return the local minima of the error of a fit by two lines (Salvador and Chan 2004), best first."""

    def compute_line_error(segment: slice) -> float:
        residuals = y[segment] - np.polyval(np.polyfit(x[segment], y[segment], 1), x[segment])
        return len(residuals) * float(residuals.std())

    errors = {k: compute_line_error(slice(k)) + compute_line_error(slice(k - 1, None)) for k in range(2, len(x))}
    minima = [k for k in errors if errors[k] <= min(errors.get(k - 1, np.inf), errors.get(k + 1, np.inf))]
    return sorted(minima, key=errors.__getitem__)
