import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

import phasewatch as pw
from phasewatch.neighbors import NeighborList, search
from tests.descriptors import reference


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize("chunk_bits", [5, 12])
def test_largest_region_matches_reference(dimensions, chunk_bits, monkeypatch):
    monkeypatch.setattr(search, "SANN_CHUNK_BITS", chunk_bits)
    random = np.random.default_rng(dimensions)
    frame = pw.Frame(random.random((400, dimensions)) * 7, [7] * dimensions)
    bonds = np.array([(i, j) for i, (rows, _, _) in enumerate(reference.find_shells(frame, 6)) for j in rows])
    neighbors = NeighborList()
    pw.BondOrder(dimensions=dimensions).describe(frame, neighbors)
    for fraction in (0, 0.1, 0.2, 0.4, 1):
        members = random.random(400) < fraction
        inner = bonds[members[bonds].all(axis=1)]
        _, region = connected_components(coo_array((np.ones(len(inner)), inner.T), (400, 400)), directed=False)
        expected = np.bincount(region[members], minlength=1).max()
        labels = members.astype(np.int8) * 2 - 1
        assert neighbors.measure_largest_region(labels, (False, True)) == expected
        representatives = neighbors.label_regions(labels, (False, True))
        np.testing.assert_array_equal(representatives >= 0, members)
        np.testing.assert_array_equal(region[representatives[members]], region[members])
        assert len(set(representatives[members])) == len(set(region[members]))


def test_laaf_joins_centers_within_the_averaging_radius():
    line = np.outer([0, 2, 5, 10, 17, 19, 22], [1, 0, 0])
    frame, neighbors = pw.Frame(line, species=["Si", "O", "Si", "Si", "Si", "O", "Si"]), NeighborList()
    pw.Laaf("Si", ("Si", "O")).fold(np.ones((100, 1)), np.zeros(1)).describe(frame, neighbors)
    assert neighbors.measure_largest_region(np.int8([0, -2, 1, 0, 0, -2, 0]), (True, True)) == 3
    assert neighbors.measure_largest_region(np.int8([0, -2, 1, 0, 0, -2, 0]), (True, False)) == 2
