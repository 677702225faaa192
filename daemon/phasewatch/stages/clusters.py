"""The `clusters` stage: connected ordered regions, and the largest one followed through time."""

from collections.abc import Mapping
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from phasewatch.model import Model
from phasewatch.neighbors import NeighborList
from phasewatch.stages.base import PARTICLE_IDS, OrderedStage, UpdateContext
from phasewatch.stages.regions import complete_basis, describe_regions, make_region_columns
from phasewatch_schemas.columns import ColumnSpec
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import Frame
from phasewatch_schemas.labels import Labels, Result

FOLLOWED_CLUSTER_COUNT = 8  # so that nuclei that take turns at being the largest keep their ids
SAMPLE_SIZE = 32  # of a cluster's particles are remembered, which keeps the checkpoint small
MIN_OVERLAP = 0.25  # the fraction of a cluster that must be in its successor


class FollowedCluster(msgspec.Struct, array_like=True):
    id: int
    size: int
    sample: list[int]  # particle ids


class ClusterState(msgspec.Struct):
    next_id: int = 0
    clusters: list[FollowedCluster] = []


class ClusterStage(OrderedStage[ClusterState]):
    """docs/grains.md describes the columns."""

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        if not any(model.ordered):
            raise InputError("the stage 'clusters' requires a model with an ordered class, such as 'crystals'")
        self.columns = (
            *make_region_columns("cluster"),
            ColumnSpec("nucleus_id", "frame", "int64", categorical=True),
            ColumnSpec("nucleus_share", "frame", "float32", (len(model.classes),)),
            ColumnSpec("nucleus_center", "frame", "float64", (3,), is_length=True),
            ColumnSpec("nucleus_gyration", "frame", "float32", is_length=True),
        )

    def compute(self, frame: Frame, labels: Labels, neighbors: NeighborList) -> Mapping[str, Any]:
        values = describe_regions("cluster", neighbors.label_regions(labels.label, self.model.ordered))
        rows, class_count = np.flatnonzero(values["cluster"] == 0), len(self.model.classes)
        share, center, gyration = np.full(class_count, np.nan), np.full(3, np.nan), np.nan
        if len(rows):
            share = np.bincount(labels.label[rows], minlength=class_count) / len(rows)
            center, gyration = _measure_extent(frame, rows)
        return values | {"nucleus_share": share, "nucleus_center": center, "nucleus_gyration": gyration}

    def create_state(self) -> ClusterState:
        return ClusterState()

    def restart(self, state: ClusterState) -> ClusterState:
        return ClusterState(state.next_id)

    def update(self, state: ClusterState, result: Result, context: UpdateContext) -> Mapping[str, Any] | None:
        if (clusters := result.columns.get("particles/cluster")) is None:
            return None
        ids = result.columns.get(PARTICLE_IDS, None if result.is_image else result.frame.ids)
        if ids is None and result.is_image:  # untracked detections have no identity
            return {"nucleus_id": -1}
        rows = np.flatnonzero((clusters >= 0) & (clusters < FOLLOWED_CLUSTER_COUNT))
        clusters, ids = clusters[rows], rows if ids is None else ids[rows]
        is_sampled = np.isin(ids, [particle_id for cluster in state.clusters for particle_id in cluster.sample])
        cluster_by_id = dict(zip(ids[is_sampled].tolist(), clusters[is_sampled].tolist(), strict=True))
        unmatched, state.clusters = state.clusters, []
        for number in range(clusters.max(initial=-1) + 1):
            members = ids[clusters == number]
            overlaps = [list(map(cluster_by_id.get, old.sample)).count(number) / len(old.sample) for old in unmatched]
            shared = [
                old.size * overlap * (overlap >= MIN_OVERLAP) for old, overlap in zip(unmatched, overlaps, strict=True)
            ]
            if any(shared):
                cluster_id = unmatched.pop(shared.index(max(shared))).id
            else:
                cluster_id, state.next_id = state.next_id, state.next_id + 1
            state.clusters.append(FollowedCluster(cluster_id, len(members), _sample_ids(members)))
        return {"nucleus_id": state.clusters[0].id if state.clusters else -1}


def _sample_ids(ids: NDArray[np.integer]) -> list[int]:
    """Return a pseudo-random sample that does not depend on the order of `ids`."""
    if len(ids) <= SAMPLE_SIZE:
        return ids.tolist()
    hashes = ids.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    return ids[np.argpartition(hashes, SAMPLE_SIZE)[:SAMPLE_SIZE]].tolist()


def _measure_extent(frame: Frame, rows: NDArray[np.intp]) -> tuple[NDArray[np.float64], float]:
    """Return the centroid and radius of gyration of `rows`, which may cross periodic boundaries."""
    basis = complete_basis(frame.cell, frame.pbc)
    scaled = np.linalg.inv(basis).T @ (frame.positions[rows] - frame.origin).T
    for coordinates in (scaled[axis] for axis in np.flatnonzero(frame.pbc)):
        angles = (2 * np.pi * coordinates).astype(np.float32)
        circular_mean = np.arctan2(np.sin(angles).sum(), np.cos(angles).sum()) / (2 * np.pi)
        coordinates -= np.round(coordinates - circular_mean)
    center = scaled.mean(axis=1)
    gyration = np.linalg.norm(basis.T @ (scaled - center[:, None])) / np.sqrt(len(rows))
    return frame.origin + np.where(frame.pbc, center % 1, center) @ basis, float(gyration)
