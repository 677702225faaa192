from pathlib import Path
from types import SimpleNamespace

import msgspec
import numpy as np
import pytest

import phasewatch as pw
from phasewatch.neighbors import NeighborList
from phasewatch.stages.base import UpdateContext
from phasewatch.stages.clusters import ClusterStage, ClusterState
from phasewatch_schemas.labels import Labels, Result

STAGE = ClusterStage(SimpleNamespace(classes=("fluid", "fcc", "hcp"), ordered=(False, True, True)))
SITES = np.indices((16, 16, 16)).reshape(3, -1).T


def make_result(*cubes, seed=0):
    """Return a shuffled periodic grid with an ordered cube for each (corner, edge). Their first layers are hcp."""
    label, order = np.zeros(len(SITES), np.int8), np.random.default_rng(seed).permutation(len(SITES))
    for corner, edge in cubes:
        offsets = (SITES - corner) % 16
        label = np.where((offsets < edge).all(axis=1), 1 + (offsets[:, 0] == 0), label).astype(np.int8)
    frame, neighbors = pw.Frame(SITES[order], [16] * 3, ids=order), NeighborList()
    neighbors.search(frame, 1.1)
    return STAGE.apply(Result(frame, Labels(label[order]), None), frame, neighbors)


def test_sizes_and_the_make_up_of_a_nucleus_across_the_boundary():
    columns = make_result((5, 2), (13, 4)).columns
    assert np.bincount(columns["particles/cluster"] + 1).tolist() == [4024, 64, 8]
    assert np.flatnonzero(columns["frames/cluster_size_histogram"]).tolist() == [3, 6]
    assert (columns["frames/cluster_count"], columns["frames/cluster_mean_size"]) == (2, 36)
    assert columns["frames/nucleus_share"].tolist() == [0, 0.75, 0.25]
    assert columns["frames/nucleus_center"] == pytest.approx([14.5] * 3)
    assert columns["frames/nucleus_gyration"] == pytest.approx(3.75**0.5)


def test_a_nucleus_keeps_its_id_through_growth_overtaking_merging_and_checkpoints():
    frames = [[], [(0, 3)], [(0, 4), (8, 2)], [(0, 4), (8, 5)], [(0, 6), (8, 5)], [(0, 13)], [], [(0, 3)]]
    state, nucleus_ids = STAGE.create_state(), []
    for index, cubes in enumerate(frames):
        nucleus_ids.append(
            STAGE.update(state, make_result(*cubes, seed=index), UpdateContext(Path(), index))["nucleus_id"]
        )
        state = msgspec.msgpack.decode(msgspec.msgpack.encode(state), type=ClusterState)
    assert nucleus_ids == [-1, 0, 0, 1, 0, 0, -1, 2]


def test_a_model_without_ordered_classes_is_refused():
    with pytest.raises(pw.InputError, match="ordered class"):
        ClusterStage(SimpleNamespace(classes=("dimer",), ordered=(False,)))
