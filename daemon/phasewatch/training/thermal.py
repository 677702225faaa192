"""Find clusters that are one crystal at different temperatures.

A perfect or cold lattice has almost no spread in its features, so it forms a cluster of its own. Displacing its
particles randomly, as heat would, moves it onto the warm crystal with the same structure and onto no other.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import PchipInterpolator

from phasewatch.descriptors import BondOrder, Descriptor
from phasewatch.model.classes import Leaf, sum_leaves
from phasewatch.model.parts import Floats
from phasewatch.patches import displace_particles
from phasewatch.training.coordinates import Scaling
from phasewatch.training.sampling import Sample
from phasewatch.training.snapshots import Snapshot, stack_features

_DISPLACEMENTS = (0, 0.01, 0.02, 0.035, 0.05, 0.07, 0.095, 0.12)  # per axis, in nearest-neighbor distances
# Between mean features, relative to the RMS spread of the warmer state. One lattice gives under 0.5, two over 1.1.
_MAX_OFFSET = 0.75
_LEADING_COUNT = len(BondOrder().columns)


@dataclass(frozen=True)
class _State:
    """The particles of one group in one snapshot."""

    leaf: int  # the most common one
    snapshot: Snapshot
    is_member: NDArray[np.bool_]
    features: Floats


def find_thermal_merges(
    sample: Sample, scaling: Scaling, leaves: Sequence[Leaf], groups: Sequence[int], snapshot_leaves: NDArray[np.intp]
) -> list[tuple[int, int]]:
    """Return pairs of leaves that join each ordered group with a warmer group of the same structure, if there is one.

    `groups` has one entry per leaf, and `snapshot_leaves` one per row of `sample.snapshots`.
    """
    boundaries = np.cumsum([len(snapshot.indices) for snapshot in sample.snapshots])[:-1]
    scaled = scaling.apply(stack_features(sample.snapshots, sample.descriptor))
    tables = sample.snapshots, np.split(scaled, boundaries), np.split(snapshot_leaves, boundaries)
    # Compare only the coldest state of each group: its warmest are interfaces, which resemble every crystal.
    coldest = []
    for group in dict.fromkeys(groups):
        states = []
        for snapshot, features, row_leaves in zip(*tables, strict=True):
            if (is_member := np.array(groups)[row_leaves] == group).sum() > 1:
                leaf = int(np.bincount(row_leaves[is_member]).argmax())
                states.append(_State(leaf, snapshot, is_member, features[is_member]))
        if states and sum_leaves(leaves, groups, group).is_ordered:
            min_count = max(state.is_member.sum() for state in states) / 4
            coldest.append(min((s for s in states if s.is_member.sum() >= min_count), key=_compute_variance))
    coldest.sort(key=_compute_variance)
    merges = []
    for index, state in enumerate(coldest[:-1]):
        path = scaling.apply(_compute_heating_path(sample.descriptor, state))
        for warmer in coldest[index + 1 :]:
            if is_on_path(path, warmer.features.mean(axis=0), warmer.features.var(axis=0)):
                merges.append((warmer.leaf, state.leaf))
                break
    return merges


def is_on_path(path: Floats, mean: Floats, variances: Floats) -> bool:
    """Return whether a row of `path` is close to the distribution with this `mean` and these column `variances`."""
    # The leading columns are also tested alone, since many noisy columns would hide an offset in them.
    squared_offsets = (path - mean) ** 2
    is_close = [
        squared_offsets[:, :width].sum(axis=1) < _MAX_OFFSET**2 * variances[:width].sum()
        for width in (_LEADING_COUNT, None)
    ]
    return bool(np.all(is_close, axis=0).any())


def _compute_variance(state: _State) -> float:
    return float(state.features.var(axis=0).sum())


def _compute_heating_path(descriptor: Descriptor, state: _State) -> Floats:
    """Return the mean features of `state` at finely interpolated displacements."""
    snapshot = state.snapshot
    frames = (displace_particles(snapshot.frame, displacement * snapshot.spacing) for displacement in _DISPLACEMENTS)
    means = [descriptor.describe(frame)[snapshot.indices[state.is_member]].mean(axis=0) for frame in frames]
    return PchipInterpolator(_DISPLACEMENTS, means)(np.linspace(0, _DISPLACEMENTS[-1], 240))
