import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from phasewatch.imaging.assemblies import CLASSES, DEFAULT_CONTACT, find_assemblies, find_disc_pairs, has_center_inside

SHAPE = (400, 400)


def make_discs(points, radius=10):
    return np.array([(200 + x, 200 + y, radius) for x, y in points], float).reshape(-1, 3)


def classify_discs(discs):
    return [CLASSES[label] for label in find_assemblies(discs, SHAPE)[1].label]


@pytest.mark.parametrize(
    ("points", "expected"),
    [
        ([], []),
        ([(0, 0)], ["isolated"]),
        ([(0, 0), (22, 0)], ["dimer"]),
        ([(0, 0), (22.01, 0)], ["isolated", "isolated"]),
        ([(0, 0), (0, 0)], ["dimer"]),
        ([(0, 0), (20, 0), (20, 20), (40, 20)], ["chain"]),
        ([(0, 0), (20, 0), (10, 17)], ["cluster"]),
        ([(0, 0), (20, 0), (20, 20), (0, 20)], ["cluster"]),
        ([(0, 0), (20, 0), (-20, 0), (0, 20)], ["cluster"]),
        ([(-20, 0), (0, 0), (20, 0), (40, 0), (10, 17)], ["cluster"]),
    ],
    ids=["none", "one", "at the limit", "past it", "coincident", "bent", "triangle", "ring", "branch", "two tails"],
)
def test_classes(points, expected):
    assert classify_discs(make_discs(points)) == expected


def test_contact_uses_both_radii():
    assert classify_discs(np.array([[100, 100, 50], [160, 100, 5]], float)) == ["dimer"]
    assert classify_discs(np.array([[100, 100, 50], [161, 100, 5]], float)) == ["isolated", "isolated"]


def test_size_gyration_and_cut():
    assembly_index, assemblies = find_assemblies(make_discs([(0, 0), (20, 0), (40, 0), (-195, 0), (189, 100)]), SHAPE)
    assert assembly_index.tolist() == [0, 0, 0, 1, 2]
    assert assemblies.size.tolist() == [3, 1, 1]
    assert assemblies.gyration == pytest.approx([20 * np.sqrt(2 / 3), 0, 0])
    assert assemblies.cut.tolist() == [False, True, False]


def test_outside_disc_marks_touching_assembly_as_cut():
    discs, outside_discs = np.array([[14, 50, 10], [14, 90, 10.0]]), np.array([[-4, 52, 10], [-4, 72, 10.0]])
    assert has_center_inside(np.vstack([discs, outside_discs]), SHAPE).tolist() == [True, True, False, False]
    _, assemblies = find_assemblies(discs, SHAPE, outside_discs)
    assert (assemblies.size.tolist(), assemblies.cut.tolist()) == ([1, 1], [True, False])


@pytest.mark.parametrize(
    ("points", "marginal"),
    [
        ([(0, 0), (20, 0)], [False]),
        ([(0, 0), (21.8, 0)], [True]),
        ([(0, 0), (22.2, 0)], [True, True]),
        ([(0, 0), (20, 0), (10, 17), (41.8, 0)], [True]),
        ([(-10, 0), (10, 0), (0, 17), (0, -17), (21, 18.8)], [False]),
    ],
    ids=["firm", "barely made", "barely missed", "a loose member", "a contact that changes no class"],
)
def test_marginal(points, marginal):
    assert find_assemblies(make_discs(points), SHAPE)[1].marginal.tolist() == marginal


@given(st.integers(0, 1000))
def test_pairs_match_brute_force(seed):
    rng = np.random.default_rng(seed)
    discs = np.c_[rng.uniform(0, 400, (80, 2)), rng.choice([2, 8, 8, 60], 80)]
    touching = np.triu(cdist(discs[:, :2], discs[:, :2]) <= DEFAULT_CONTACT * (discs[:, 2] + discs[:, 2:]), 1)
    assert (
        sorted(np.sort(find_disc_pairs(discs, DEFAULT_CONTACT)[:2], axis=0).T.tolist())
        == np.argwhere(touching).tolist()
    )
