"""A bounded, diverse set of small frames, kept for the measurements that need positions as well as features."""

import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import pdist

from phasewatch.descriptors import Descriptor
from phasewatch.model.parts import Floats
from phasewatch.model.units import compute_nearest_distances
from phasewatch.patches import extract_patch, take_particles
from phasewatch.training.environments import Environments, measure_environments
from phasewatch_schemas.frame import Frame

_MAX_FRAME_SIZE = 4000  # a larger frame is cropped to patches of this size
_MAX_PATCH_COUNT = 4  # per frame
_MAX_ROW_COUNT = 600  # per snapshot; in a patch they are the innermost, so that their neighborhoods are complete
_MIN_CAPACITY = 24


@dataclass(eq=False)
class Snapshot:
    frame: Frame
    centers: NDArray[np.intp]  # the rows of `frame` that the descriptor describes
    indices: NDArray[np.intp]  # into `centers`: the particles that `features` and `names` refer to
    features: Floats  # computed in the uncropped frame
    names: NDArray[np.object_]
    weight: int = 1  # itself and the evicted snapshots that it represents

    @cached_property
    def spacing(self) -> float:
        """The median nearest-neighbor distance."""
        particles = take_particles(self.frame, self.centers)
        return float(np.median(compute_nearest_distances(particles))) if len(particles) > 1 else 0.0

    @cached_property
    def environments(self) -> Environments:
        return measure_environments(take_particles(self.frame, self.centers), self.indices)


class SnapshotReservoir:
    """When full, evicts the later one of the two snapshots with the most similar mean features."""

    def __init__(self) -> None:
        self.snapshots: list[Snapshot] = []
        self._means: list[Floats] = []
        self._names: set[str] = set()

    def add_frame(
        self, frame: Frame, centers: NDArray[np.intp], order: NDArray[np.intp], features: Floats, names: NDArray[Any]
    ) -> None:
        """Offer `frame`, given the `features` and `names` of its `centers` and the usable ones in random `order`."""
        if len(frame) <= _MAX_FRAME_SIZE:
            frame_copy, indices = copy.deepcopy(frame), order[:_MAX_ROW_COUNT]  # a caller may reuse its arrays
            self._add_snapshot(Snapshot(frame_copy, centers, indices, features[indices], names[indices]))
            return
        center_index = np.full(len(frame), -1)
        center_index[centers] = np.arange(len(centers))
        for origin in centers[order[: min(len(frame) // _MAX_FRAME_SIZE, _MAX_PATCH_COUNT)]]:
            patch, rows = extract_patch(frame, origin, _MAX_FRAME_SIZE)
            patch_centers = np.flatnonzero(center_index[rows] >= 0)
            inner = center_index[rows[patch_centers[patch_centers < _MAX_ROW_COUNT]]]
            self._add_snapshot(Snapshot(patch, patch_centers, np.arange(len(inner)), features[inner], names[inner]))

    def _add_snapshot(self, snapshot: Snapshot) -> None:
        self.snapshots.append(snapshot)
        self._means.append(snapshot.features.mean(axis=0))
        self._names.update(snapshot.names)
        if len(self.snapshots) > max(_MIN_CAPACITY, 2 * len(self._names)):
            first, second = np.triu_indices(len(self.snapshots), 1)
            # Snapshots with different names are never redundant.
            names = np.array([snapshot.names[0] for snapshot in self.snapshots])
            distances = pdist([pad_columns(mean, max(map(len, self._means))) for mean in self._means])
            pair = np.where(names[first] == names[second], distances, np.inf).argmin()
            evicted = second[pair]
            self.snapshots[first[pair]].weight += self.snapshots[evicted].weight
            del self.snapshots[evicted], self._means[evicted]


def pad_columns(features: Floats, width: int) -> Floats:
    """Append zero columns. A descriptor gains columns when a species first appears; in earlier frames they are zero."""
    return np.pad(features, [(0, 0)] * (features.ndim - 1) + [(0, width - features.shape[-1])])


def stack_features(snapshots: list[Snapshot], descriptor: Descriptor) -> Floats:
    return np.vstack([pad_columns(snapshot.features, len(descriptor.columns)) for snapshot in snapshots])
