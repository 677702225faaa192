import itertools
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import phasewatch as pw
from phasewatch.descriptors import LocalOrder
from phasewatch.neighbors import NeighborList, search
from tests.descriptors import reference

SILICA = pw.Laaf(centre="Si", species=("Si", "O"))
DESCRIPTORS = [pw.BondOrder(), pw.BondOrder(cutoff=3.6), LocalOrder(), SILICA]
FCC = np.ones((3, 3)) - np.eye(3)


@st.composite
def random_frames(draw, dimensions=3):
    """A gas about as dense as silica, in a tilted cell that may be smaller than any cutoff, unwrapped."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    count = draw(st.sampled_from([2, 3, 5, 20, 70]))
    cell = (np.diag(random.uniform(0.7, 1.4, 3)) + np.tril(random.uniform(-0.5, 0.5, (3, 3)), -1)) * 2.3
    cell *= count ** (1 / dimensions)
    pbc = np.array(draw(st.tuples(*[st.booleans()] * 3) | st.just((True,) * 3)))
    positions = (random.random((count, 3)) + random.integers(-3, 4, (count, 3)) * pbc) @ cell
    species = ["Si", *random.choice(["Si", "O", "O"], count - 1)]
    if dimensions == 2:
        return pw.Frame(positions[:, :2], cell[:2, :2], pbc[:2], species)
    return pw.Frame(positions, cell, pbc, species)


def make_lattice(basis, repeats, jitter=0.0):
    cells = np.indices((repeats,) * len(basis)).reshape(len(basis), -1).T
    return pw.Frame(cells @ basis + np.random.default_rng(0).normal(0, jitter, cells.shape), basis * repeats)


def set_chunk_bits(monkeypatch, bits):
    monkeypatch.setattr(search, "SANN_CHUNK_BITS", bits)
    monkeypatch.setattr(search, "CUTOFF_CHUNK_BITS", bits)


def assert_close(actual, expected):
    is_local_order = np.shape(actual)[1:] == (64,)  # its alignments divide by small q_l
    np.testing.assert_allclose(actual, expected, atol=1e-3 if is_local_order else 8e-5)


@pytest.mark.parametrize(
    ("basis", "q4", "q6"),
    [(FCC, 0.190941, 0.574524), (np.ones((3, 3)) - 2 * np.eye(3), 0.036370, 0.510688)],
    ids=["fcc", "bcc"],
)
@pytest.mark.parametrize("repeats", [1, 2, 9])
@pytest.mark.parametrize("unit", [1e-10, 1, 1e6])
def test_known_crystals_in_any_unit(basis, q4, q6, repeats, unit):
    features = pw.BondOrder().describe(make_lattice(basis * unit, repeats))
    assert_close(features[:, [3, 5, 12]], np.tile([q4, q6, 0], (repeats**3, 1)))


def test_triangular_lattice_has_sixfold_order_only():
    features = pw.BondOrder(dimensions=2).describe(make_lattice(np.array([[1, 0], [0.5, 0.75**0.5]]), 7))
    assert_close(features, np.tile(np.isin(np.arange(13), [5, 11]), (49, 1)))


@given(random_frames() | random_frames(dimensions=2), st.sampled_from([None, 2.5, 5.0]))
def test_bond_order_matches_reference(frame, cutoff):
    actual = pw.BondOrder(cutoff, frame.dimensions).describe(frame)
    assert_close(actual, reference.compute_bond_order(frame, 12 if frame.pbc.all() else 25, cutoff))


@given(random_frames() | random_frames(dimensions=2))
def test_local_order_matches_reference(frame):
    descriptor = LocalOrder(frame.dimensions)
    actual, expected = descriptor.describe(frame), reference.compute_local_order(frame, 12 if frame.pbc.all() else 25)
    assert descriptor.columns == tuple(expected)
    np.testing.assert_allclose(actual, np.column_stack(list(expected.values())), atol=3e-4)
    assert_close(actual[:, :13], pw.BondOrder(dimensions=frame.dimensions).describe(frame))


@pytest.mark.parametrize("unit", [1e-10, 1, 1e6])
def test_local_order_of_rock_salt_in_any_unit(unit):
    sites = np.indices((4, 4, 4)).reshape(3, -1).T
    frame = pw.Frame(sites * unit, [4 * unit] * 3, species=np.array(["Na", "Cl"])[sites.sum(axis=1) % 2])
    features = dict(zip(LocalOrder().columns, LocalOrder().describe(frame).T, strict=True))
    # The shell has 6 unlike and 12 like neighbors. The unlike ones form an octahedron, whose q4 is sqrt(7 / 12).
    for name, expected in {"count": 18 / 16, "mean_unlike": 1 / 3, "unlike_q4": (7 / 12) ** 0.5 / 3, "size": 1}.items():
        assert_close(features[name], expected)


@given(random_frames(), st.sampled_from(["Si", None]), st.sampled_from([0.0, 4.0, 6.0, 7.0]))
def test_laaf_matches_reference(frame, center, average):
    species = ("O", "Al", "Si")
    assert_close(
        pw.Laaf(center, species, average=average).describe(frame),
        reference.compute_laaf(frame, center, species, average),
    )


@given(random_frames(), st.sampled_from([1, 7, 16, 20]))
def test_fold_equals_matrix_product(frame, outputs):
    random = np.random.default_rng(outputs)
    matrix, offset = random.normal(size=(100, outputs)), random.normal(size=outputs)
    expected = SILICA.describe(frame) @ matrix + offset
    np.testing.assert_allclose(SILICA.fold(matrix, offset).describe(frame), expected, atol=1e-3)


@pytest.mark.parametrize("descriptor", DESCRIPTORS, ids=str)
class TestInvariance:
    @given(frame=random_frames(), seed=st.integers(0, 1000))
    def test_rotation_and_translation(self, descriptor, frame, seed):
        rotation = Rotation.random(random_state=seed).as_matrix()
        moved = pw.Frame(frame.positions @ rotation + 1e4 * seed, frame.cell @ rotation, frame.pbc, frame.species)
        assert_close(descriptor.describe(moved), descriptor.describe(frame))

    @given(frame=random_frames())
    def test_reordering(self, descriptor, frame):
        reversed_frame = pw.Frame(frame.positions[::-1], frame.cell, frame.pbc, frame.species[::-1])
        assert_close(descriptor.describe(reversed_frame)[::-1], descriptor.describe(frame))

    @given(frame=random_frames(), shears=st.lists(st.integers(-9, 9), min_size=6, max_size=6))
    def test_change_of_cell_basis(self, descriptor, frame, shears):
        cell = frame.cell.copy()
        for (axis, other), shear in zip(itertools.permutations(np.flatnonzero(frame.pbc), 2), shears[:4], strict=False):
            cell[axis] += shear * cell[other]
        sheared = pw.Frame(frame.positions, cell, frame.pbc, frame.species)
        assert_close(descriptor.describe(sheared), descriptor.describe(frame))

    @given(frame=random_frames(), repeats=st.tuples(*[st.integers(1, 4)] * 3))
    def test_replication(self, descriptor, frame, repeats):
        repeats = np.where(frame.pbc, repeats, 1)
        shifts = np.indices(repeats).reshape(3, -1).T @ frame.cell
        positions = (frame.positions + shifts[:, None]).reshape(-1, 3)
        large = pw.Frame(positions, frame.cell * repeats[:, None], frame.pbc, np.tile(frame.species, len(shifts)))
        assert_close(descriptor.describe(large), np.tile(descriptor.describe(frame), (len(shifts), 1)))


@pytest.mark.parametrize("descriptor", DESCRIPTORS, ids=str)
def test_result_is_independent_of_chunks_and_threads(descriptor, monkeypatch):
    random = np.random.default_rng(1)
    frame = pw.Frame(random.random((40_000, 3)) * 80, [80] * 3, species=random.choice(["Si", "O"], 40_000))
    monkeypatch.setenv("NUMBA_NUM_THREADS", "1")
    set_chunk_bits(monkeypatch, 16)
    whole = descriptor.describe(frame)
    monkeypatch.setenv("NUMBA_NUM_THREADS", "4")
    set_chunk_bits(monkeypatch, 7)
    np.testing.assert_array_equal(descriptor.describe(frame), whole)


@pytest.mark.parametrize("descriptor", [*DESCRIPTORS, LocalOrder(2)], ids=str)
@pytest.mark.parametrize("pbc", [True, (False, True, True)])
def test_a_small_frame_is_searched_in_one_call_with_the_result_of_the_general_search(descriptor, pbc, monkeypatch):
    dimensions = getattr(descriptor, "dimensions", 3)
    lattice = (
        make_lattice(2 * FCC, 7, 0.3) if dimensions == 3 else make_lattice(np.array([[1, 0], [0.5, 0.9]]), 20, 0.05)
    )
    frame = pw.Frame(lattice.positions, lattice.cell, pbc, np.resize(["Si", "O"], len(lattice)), dimensions=dimensions)
    with mock.patch.object(search, "NeighborSearch", None):
        actual = descriptor.describe(frame)
    monkeypatch.setattr(search, "search_small_frame", lambda *_: None)
    np.testing.assert_array_equal(actual, descriptor.describe(frame))


@pytest.mark.parametrize("periodic", [True, False])
def test_droplet_in_a_gas(periodic):
    random = np.random.default_rng(2)
    droplet = make_lattice(FCC, 6, 0.1).positions - 6
    frame = pw.Frame(np.vstack([droplet, random.uniform(-60, 60, (150, 3))]), [120] * 3, periodic)
    assert_close(pw.BondOrder().describe(frame), reference.compute_bond_order(frame, 119))


@pytest.mark.parametrize("dimensions", [2, 3])
def test_gas_beside_a_large_droplet(dimensions):
    random = np.random.default_rng(3)
    droplet = random.normal(size=(1500, dimensions))
    droplet *= (random.random(1500) ** (1 / dimensions) / np.linalg.norm(droplet, axis=1))[:, None]
    frame = pw.Frame(np.vstack([droplet, random.uniform(-3, 3, (40, dimensions))]))
    neighbors = NeighborList()
    pw.BondOrder(dimensions=dimensions).describe(frame, neighbors)
    actual = [sorted(rows) for rows in np.split(neighbors.indices, neighbors.offsets[1:-1])]
    assert actual == [sorted(rows) for rows, _, _ in reference.find_shells(frame, 0)]


def test_large_droplet_across_the_cell_corner_sets_the_first_cell_size(monkeypatch):
    cluster = make_lattice(FCC, 28, 0.1).positions - 28
    expected, build_grid = pw.BondOrder().describe(pw.Frame(cluster)), mock.Mock(wraps=search.build_grid)
    monkeypatch.setattr(search, "build_grid", build_grid)
    actual = pw.BondOrder().describe(pw.Frame(cluster, [400] * 3))
    assert np.mean(abs(actual - expected).max(axis=1) < 8e-5) > 0.995  # a bond at the shell's edge may be rounded out
    assert build_grid.call_args_list[0].args[2] == pytest.approx(1.6 * 2 ** (1 / 3), rel=0.2)


def test_coincident_particles_are_not_neighbors():
    frame, neighbors = make_lattice(FCC, 14), NeighborList()
    neighbors.search(pw.Frame(np.vstack([frame.positions, np.zeros((300, 3))]), frame.cell))
    assert neighbors.counts[0] == neighbors.counts[-1] == 12


@pytest.mark.parametrize("cutoff", [0, -1, np.nan, np.inf])
def test_invalid_cutoff_is_refused(cutoff):
    for call in (pw.BondOrder, lambda c: pw.Laaf(cutoff=c), lambda c: NeighborList().search(pw.Frame(np.eye(3)), c)):
        with pytest.raises(pw.InputError, match="cutoff must be a length"):
            call(cutoff)


@pytest.mark.parametrize("distance", [300, 1e6, 1e12])
def test_isolated_particle_has_no_bonds_and_no_effect(distance):
    cluster = make_lattice(FCC, 6, 0.1).positions
    features = pw.BondOrder().describe(pw.Frame(np.vstack([cluster, [distance, 0.3 * distance, 0]])))
    assert_close(features[:-1], pw.BondOrder().describe(pw.Frame(cluster)))
    np.testing.assert_array_equal(features[-1], [0] * 12 + [1])


def test_droplets_far_apart_are_independent():
    cluster = make_lattice(FCC, 7, 0.1).positions
    frame = pw.Frame(np.vstack([cluster + shift for shift in (0, 1e3, 3e5)]), [1e6] * 3)
    assert_close(pw.BondOrder().describe(frame), np.tile(pw.BondOrder().describe(pw.Frame(cluster)), (3, 1)))


def test_frames_without_particles_or_centers():
    assert pw.BondOrder().describe(pw.Frame(np.zeros((0, 3)))).shape == (0, 13)
    assert SILICA.describe(pw.Frame([[0, 0, 0]], species=["O"])).shape == (0, 100)


@pytest.mark.parametrize("descriptor", DESCRIPTORS, ids=str)
@pytest.mark.parametrize(
    ("value", "cell", "cause"),
    [
        (np.nan, np.eye(3) * 30, "NaN.*row 1501"),
        (np.inf, None, "infinite.*row 1501"),
        (0, [[30, 0, 0], [0, 30, 0], [30, 30, 0]], "singular"),
        (0, np.zeros((3, 3)), "singular"),
        (0, [30, np.nan, 30], "cell holds NaN"),
    ],
)
def test_invalid_values_are_reported(descriptor, value, cell, cause):
    positions = np.random.default_rng(0).random((2000, 3)) * 30
    positions[1501, 1] = value
    with pytest.raises(pw.InputError, match=cause):
        descriptor.describe(pw.Frame(positions, cell, species=["Si"] * 2000))


@pytest.mark.parametrize(
    ("descriptor", "frame", "cause"),
    [
        (SILICA, pw.Frame(np.eye(3), species=[1, 2, 2]), "species 1.*only Si, O.*--species"),
        (SILICA, pw.Frame(np.eye(3)), "names no species"),
        (SILICA, pw.Frame(np.eye(2), species=["Si", "O"]), "2D"),
        (pw.BondOrder(), pw.Frame(np.eye(2)), "2D"),
        (pw.BondOrder(), np.eye(3), "takes a Frame"),
        (pw.BondOrder(), pw.Frame(np.zeros((5000, 3))), "on top of each other"),
        (pw.Laaf(), pw.Frame(np.eye(3), [1e-3] * 3), "too small.*units"),
        (pw.Laaf(), pw.Frame(np.random.default_rng(0).random((5000, 3))), "neighbours within the cutoff"),
    ],
)
def test_unsuitable_frames_are_refused(descriptor, frame, cause):
    with pytest.raises(pw.InputError, match=cause):
        descriptor.describe(frame)
