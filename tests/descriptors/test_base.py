from importlib.metadata import EntryPoint

import msgspec
import numpy as np
import pytest

import phasewatch as pw
from phasewatch.descriptors import DESCRIPTORS, decode_descriptor
from phasewatch.descriptors.base import Descriptor
from phasewatch.neighbors import NeighborList
from tests.descriptors import reference


class Coordination(Descriptor, frozen=True, tag="coordination"):
    cutoff: float = 1.5
    columns = ("coordination", "bond_length_sum")

    def compute_features(self, frame, neighbors):
        neighbors.search(frame, self.cutoff)
        centers = np.repeat(np.arange(len(frame)), neighbors.counts)
        length_sums = np.bincount(centers, np.linalg.norm(neighbors.vectors, axis=1), len(frame))
        return np.column_stack([neighbors.counts, length_sums])


class Height(Descriptor, frozen=True, tag="height"):
    columns = ("z",)

    def compute_features(self, frame, neighbors):
        return frame.positions[:, 2:]


RANDOM = np.random.default_rng(0)
MIXTURE = pw.Frame(RANDOM.random((120, 3)) * 9, [9] * 3, species=RANDOM.choice(["Si", "O", "H"], 120))
SILICA = pw.Laaf("Si", ("Si", "O"), cutoff=4.0, average=3.0)


def extract_rows(frame, rows):
    return pw.Frame(frame.positions[rows], frame.cell, species=frame.species[rows])


def test_descriptor_from_an_entry_point_is_decoded(monkeypatch):
    entry = EntryPoint("coordination", f"{__name__}:Coordination", "phasewatch.descriptors")
    monkeypatch.setitem(DESCRIPTORS._entry_points, "coordination", entry)
    for descriptor in (Coordination(2.0), pw.BondOrder(1.4, 2), SILICA):
        assert decode_descriptor(msgspec.json.decode(msgspec.json.encode(descriptor))) == descriptor


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"type": "os:system"}, "unknown descriptor 'os:system': choose from .*laaf"),
        ({}, "unknown descriptor"),
        ({"type": "laaf", "cutoff": "six"}, "invalid options.*cutoff"),
        ({"type": "bond-order", "dimensions": 4}, "dimensions"),
    ],
)
def test_invalid_description_is_refused(fields, message):
    with pytest.raises(pw.InputError, match=message):
        decode_descriptor(fields)


def test_training_options_are_checked():
    assert pw.BondOrder.from_frame(pw.Frame(np.eye(2)), {"cutoff": 2.0}) == pw.BondOrder(2.0, 2)
    selection = MIXTURE.with_selection("Si,O")
    assert pw.Laaf.from_frame(selection, {"centre": "Si", "cutoff": 4.0, "average": 3.0}) == SILICA
    assert SILICA.extend_to(MIXTURE).species == ("Si", "O", "H")
    with pytest.raises(pw.InputError, match="--centre does not apply to the descriptor 'coordination'"):
        Coordination.from_frame(MIXTURE, {"centre": "Si"})


def test_default_fold_is_a_matrix_product():
    matrix, offset = RANDOM.normal(size=(2, 3)), RANDOM.normal(size=3)
    expected = Coordination().describe(MIXTURE) @ matrix + offset
    np.testing.assert_allclose(Coordination().fold(matrix, offset).describe(MIXTURE), expected, rtol=1e-6)


@pytest.mark.parametrize(
    ("descriptor", "cutoff"),
    [(pw.BondOrder(), None), (pw.BondOrder(2.5), 2.5), (SILICA, 3.0), (Coordination(2.0), 2.0), (Height(), None)],
    ids=str,
)
def test_selection_and_neighbor_list_use_frame_rows(descriptor, cutoff):
    frame, neighbors = MIXTURE.with_selection("Si,O"), NeighborList()
    features = descriptor.describe(frame, neighbors)
    np.testing.assert_array_equal(features, descriptor.describe(extract_rows(frame, frame.selected)))
    centers = descriptor.select_centers(frame)
    assert len(centers) == len(features)
    assert neighbors.counts.shape == (len(frame),)
    assert neighbors.counts[centers].sum() == len(neighbors.indices)
    for row, (rows, vectors, _) in zip(
        centers, reference.find_shells(extract_rows(frame, centers), 8, cutoff), strict=True
    ):
        bonds = slice(*neighbors.offsets[row : row + 2])
        order = np.argsort(np.linalg.norm(neighbors.vectors[bonds], axis=1))
        np.testing.assert_array_equal(neighbors.indices[bonds][order], centers[rows])
        np.testing.assert_allclose(neighbors.vectors[bonds][order], vectors, atol=1e-5)


@pytest.mark.parametrize("descriptor", [pw.BondOrder(), SILICA, Coordination()], ids=str)
def test_empty_selection_has_no_bonds(descriptor):
    frame, neighbors = pw.Frame(np.eye(3), species=["O"] * 3, selected=[False] * 3), NeighborList()
    assert len(descriptor.describe(frame, neighbors)) == 0
    assert (neighbors.counts.tolist(), neighbors.vectors.shape) == ([0, 0, 0], (0, 3))


def test_deferred_list_is_filled_on_first_access():
    neighbors, expected, calls = NeighborList(), NeighborList(), []
    neighbors.defer(lambda empty: calls.append(pw.BondOrder().describe(MIXTURE, empty)))
    expected.search(MIXTURE)
    assert neighbors.is_filled and not calls
    np.testing.assert_array_equal(neighbors.indices, expected.indices)
    np.testing.assert_array_equal(neighbors.counts, expected.counts)
    assert len(calls) == 1
