"""Follow particles and assemblies through a time series of images or stacks."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phasewatch.imaging.detection import MIN_DRIFT_LINKS
from phasewatch.neighbors import NeighborList
from phasewatch.stages.base import PARTICLE_IDS, OrderedStage, UpdateContext
from phasewatch_schemas.columns import ColumnSpec
from phasewatch_schemas.frame import Frame, Image
from phasewatch_schemas.labels import Result

MAX_GAP = 5  # consecutive frames in which a particle may be undetected and keep its id

DRIFT = ColumnSpec("drift", "frame", "float64", (3,), is_length=True)
DISPLACEMENT = ColumnSpec("displacement", "frame", "float32", is_length=True)
MERGES = ColumnSpec("merges", "frame", "int32")
SPLITS = ColumnSpec("splits", "frame", "int32")
ASSEMBLY_ID = ColumnSpec("assembly_id", "particle", "int64", categorical=True)
_CONTACT = "_contact"


@dataclass
class TrackingState:
    """The M active tracks. The field names are stored in checkpoints."""

    positions: np.ndarray = field(default_factory=lambda: np.zeros((0, 3)))  # (M, 3), without drift
    # (M, 4): particle id, frames since the last detection, assembly id, assembly class
    attributes: np.ndarray = field(default_factory=lambda: np.zeros((0, 4), np.int64))
    drift: np.ndarray = field(default_factory=lambda: np.zeros(3))
    step_length: float | None = None
    next_particle_id: int = 0
    next_assembly_id: int = 0


class TrackingStage(OrderedStage[TrackingState]):
    """Gives each particle of an image time series a persistent id, and measures drift, merges and splits."""

    columns = (DRIFT, DISPLACEMENT, MERGES, SPLITS, ASSEMBLY_ID)
    uses_neighbors = False
    images_only = True

    def apply(self, result: Result, item: Frame | Image, neighbors: NeighborList) -> Result:
        assert isinstance(item, Image)
        return self.add_values(result, {_CONTACT: item.detection.contact})

    def create_state(self) -> TrackingState:
        return TrackingState()

    def restart(self, state: TrackingState) -> TrackingState:
        """Ids stay unique within the run."""
        return TrackingState(next_particle_id=state.next_particle_id, next_assembly_id=state.next_assembly_id)

    def update(self, state: TrackingState, result: Result, context: UpdateContext) -> dict[str, Any] | None:
        if _CONTACT not in result.columns or result.frame.step is None:
            return None
        from phasewatch.imaging import linking  # imported late: every run loads this stage, and few need scipy

        frame, count = result.frame, len(result.frame)
        positions = frame.positions - state.drift
        tracks = detections = np.zeros(0, np.intp)
        if count and len(state.positions):
            radius = 0.0 if frame.radii is None else float(frame.radii.mean())
            step_length = np.inf if state.step_length is None else state.step_length
            links = linking.link_detections(state.positions, state.attributes[:, 1], positions, radius, step_length)
            tracks, detections, state.step_length = links
        steps = positions[detections] - state.positions[tracks]
        if len(steps) >= MIN_DRIFT_LINKS:
            shift = steps.mean(axis=0)
            state.drift, positions, steps = state.drift + shift, positions - shift, steps - shift
        squared_steps = (steps**2).sum(axis=1) / state.attributes[tracks, 1]

        attributes = np.full((count, 4), -1)
        attributes[detections] = state.attributes[tracks]
        attributes[:, 1] = 0
        state.next_particle_id = _assign_new_ids(attributes[:, 0], state.next_particle_id)
        values = {
            PARTICLE_IDS: attributes[:, 0].copy(),
            DRIFT.path: state.drift,
            DISPLACEMENT.path: np.sqrt(squared_steps.mean()) if len(steps) else np.nan,
        }
        if result.labels.assembly is not None and frame.radii is not None:
            discs = np.c_[frame.positions[:, :2], frame.radii]
            values |= _track_assemblies(state, attributes, discs, result.columns[_CONTACT])

        is_retained = state.attributes[:, 1] <= MAX_GAP
        is_retained[tracks] = False
        state.positions = np.vstack([positions, state.positions[is_retained]])
        state.attributes = np.vstack([attributes, state.attributes[is_retained]]) + np.array([0, 1, 0, 0])
        return values


def _assign_new_ids(ids: NDArray, next_id: int) -> int:
    """Replace each -1 in `ids` by a new id, and return the next unused one."""
    missing = np.flatnonzero(ids < 0)
    ids[missing] = next_id + np.arange(len(missing))
    return next_id + len(missing)


def _track_assemblies(state: TrackingState, attributes: NDArray, discs: NDArray, contact: float) -> dict[str, Any]:
    """Replace the previous assembly ids and classes in `attributes` by the current ones, and return the columns."""
    from phasewatch.imaging.assemblies import CONTACT_MARGIN, classify_components, find_disc_pairs

    # Hysteresis: a contact within the margin keeps its previous state, so that noise causes no merges or splits.
    previous_id, previous_class = attributes[:, 2], attributes[:, 3]
    i, j, distance = find_disc_pairs(discs, contact + CONTACT_MARGIN)
    is_new = (previous_id[i] < 0) | (previous_id[j] < 0)
    threshold = contact + CONTACT_MARGIN * np.select([is_new, previous_id[i] == previous_id[j]], [0, 1], -1)
    assembly_index, classes = classify_components(len(discs), i[distance <= threshold], j[distance <= threshold])

    linked = np.flatnonzero(previous_id >= 0)
    old_ids, first, old_index = np.unique(previous_id[linked], return_index=True, return_inverse=True)
    pairs, shared_count = np.unique(old_index * len(classes) + assembly_index[linked], return_counts=True)
    old, new = np.divmod(pairs, max(1, len(classes)))
    # An assembly keeps its id if it keeps its class and most of its members.
    old_size, new_size = np.bincount(old_index)[old], np.bincount(assembly_index)[new]
    is_unchanged = (shared_count == old_size) & (shared_count == new_size)
    is_similar = (2 * shared_count > np.maximum(old_size, new_size)) & (
        classes[new] == previous_class[linked[first]][old]
    )
    is_continued = is_unchanged | is_similar
    ids = np.full(len(classes), -1)
    ids[new[is_continued]] = old_ids[old[is_continued]]
    state.next_assembly_id = _assign_new_ids(ids, state.next_assembly_id)
    attributes[:, 2], attributes[:, 3] = ids[assembly_index], classes[assembly_index]
    return {
        ASSEMBLY_ID.path: ids[assembly_index],
        MERGES.path: len(pairs) - len(np.unique(new)),
        SPLITS.path: len(pairs) - len(old_ids),
    }
