from types import SimpleNamespace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from sklearn.metrics import adjusted_rand_score

import phasewatch as pw
from phasewatch.neighbors import NeighborList
from phasewatch.pipeline.recorder import Placement, Recorder
from phasewatch.stages.grains.planar import PlanarPoints
from phasewatch.stages.grains.stage import GrainStage
from phasewatch_schemas.labels import SKIPPED, Labels
from tests.stages.polycrystals import PLANAR_CELLS, UNIT_CELLS, make_polycrystal


def compute_grains(frame, classes, label=0):
    """Run the stage with given labels, so that no model's accuracy is tested."""
    model = SimpleNamespace(classes=classes, ordered=(True,) * len(classes))
    return GrainStage(model).compute(frame, Labels(np.full(len(frame), label, np.int8)), NeighborList())


def rotate_about_z(*degrees):
    return Rotation.from_rotvec(np.outer(degrees, [0, 0, 1]), degrees=True)


def make_hexagonal_layer(row_count=20):
    rows, columns = np.indices((row_count, row_count)).reshape(2, -1)
    return np.column_stack([columns + rows % 2 / 2, rows * 0.75**0.5]), [row_count, row_count * 0.75**0.5]


@pytest.mark.parametrize("is_named", [True, False])
@pytest.mark.parametrize("lattice", UNIT_CELLS)
def test_grains_and_rotations_of_a_polycrystal(lattice, is_named):
    rotations = Rotation.random(3, rng=1)
    frame, expected = make_polycrystal(lattice, rotations, 20 if "diamond" in lattice else 15)
    values = compute_grains(frame, (lattice if is_named else "cluster_1",))
    grains, group = values["grain"], Rotation.create_group("D6" if lattice in ("hcp", "hex_diamond") else "O")
    assert (values["grain_count"], values["grain_size_histogram"].sum()) == (3, 3)
    assert values["grain_max_size"] == np.sum(grains == 0) >= np.sum(grains == 1) >= np.sum(grains == 2)
    assert np.mean(grains >= 0) > 0.55
    assert adjusted_rand_score(expected[grains >= 0], grains[grains >= 0]) > 0.93
    rows = np.flatnonzero((grains >= 0) & np.isfinite(values["lattice_rotation"][:, 0]))[::20]
    differences = rotations[expected[rows]].inv() * Rotation.from_quat(values["lattice_rotation"][rows])
    assert np.degrees(np.median(differences.reduce(right=group).magnitude())) < 1


@pytest.mark.parametrize(("degrees", "grain_count"), [(2, 1), (8, 2), (90, 1)])
def test_a_low_angle_boundary_separates_grains_above_five_degrees(degrees, grain_count):
    frame, _ = make_polycrystal("fcc", rotate_about_z(0, degrees), 16, pbc=False)
    assert compute_grains(frame, ("fcc",))["grain_count"] == grain_count


@pytest.mark.parametrize(
    ("layers", "grain_count"), [("ABCABCABABCABCAB", 1), ("ABCABCABACBACBAC", 2), ("ABABABABCBCBCBCB", 1)]
)
def test_a_stacking_fault_belongs_to_its_grain_and_a_twin_does_not(layers, grain_count):
    layer, sides = make_hexagonal_layer(8)
    shifted = [layer + "ABC".index(letter) * np.array([0.5, 12**-0.5]) for letter in layers]
    positions = np.column_stack([np.vstack(shifted), np.repeat(np.arange(len(layers)) * (2 / 3) ** 0.5, len(layer))])
    is_hcp = np.repeat(
        [False, *(below == above for below, above in zip(layers, layers[2:], strict=False)), False], len(layer)
    )
    values = compute_grains(pw.Frame(positions, [*sides, 1], [1, 1, 0]), ("fcc", "hcp"), is_hcp)
    assert values["grain_count"] == grain_count
    assert values["grain"][2 * len(layer) : -2 * len(layer)].min() >= 0


@pytest.mark.parametrize("dimensions", [2, 3])
def test_a_gas_has_no_grains_and_a_flat_pair_correlation(dimensions):
    values = compute_grains(pw.Frame(np.random.default_rng(0).random((4000, dimensions))), ("cluster_1",))
    assert (values["grain_count"], values["grain"].max()) == (0, -1)
    assert dimensions == 3 or abs(values["rdf"][20:].mean() - 1) < 0.03


@pytest.mark.parametrize("lattice", PLANAR_CELLS)
def test_grains_and_angles_of_a_2d_polycrystal(lattice):
    frame, expected = make_polycrystal(lattice, rotate_about_z(5, 25, 45), 40)
    values = compute_grains(frame, (lattice,))
    grains = values["grain"]
    assert values["grain_count"] == 3
    assert adjusted_rand_score(expected[grains >= 0], grains[grains >= 0]) > 0.93
    assert [np.nanmedian(values["orientation"][expected == index]) for index in range(3)] == pytest.approx(
        [5, 25, 45], abs=0.5
    )
    if lattice == "hexagonal":  # by Euler's formula, the disclinations of a periodic triangulation cancel
        assert np.sum(values["defect"] == 5) > 10
        assert np.sum(values["defect"][values["defect"] > 0] - 6) == 0
    else:
        assert values["defect_count"] == 0


@pytest.mark.parametrize("pbc", [True, False, [True, False]])
def test_the_edges_of_a_perfect_2d_crystal_are_no_defects(pbc):
    layer, sides = make_hexagonal_layer(30)
    frame = pw.Frame(layer + np.random.default_rng(0).normal(0, 0.02, layer.shape), sides, pbc)
    values = compute_grains(frame, ("hexagonal",))
    assert (values["defect_count"], values["grain_count"], values["neighbor_count"].max()) == (0, 1, 6)
    assert values["psi6"].min() > 0.9
    radii, density = values["rdf_radius"], 0.75**-0.5
    shell_counts = values["rdf"] * density * 2 * np.pi * radii * (radii[1] - radii[0])
    assert shell_counts[radii < 1.4].sum() == pytest.approx(6, rel=0.05)


def test_an_escaped_particle_does_not_multiply_the_periodic_images():
    layer, sides = make_hexagonal_layer()
    layer[0, 1] = 1e12
    assert len(PlanarPoints(pw.Frame(layer, sides, [True, False]), np.arange(len(layer)))._points) < 20 * len(layer)


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize(("count", "label"), [(0, 0), (1, 0), (5, 0), (5, SKIPPED)])
def test_degenerate_frames_have_no_grains(dimensions, count, label):
    frame = pw.Frame(np.arange(count)[:, None] * np.ones(dimensions))
    values = compute_grains(frame, ("cluster_1",), label)
    assert (values["grain_count"], len(values["grain"])) == (0, count)


def test_grains_reach_the_run_file(tmp_path):
    frame, _ = make_polycrystal("fcc", Rotation.random(3, rng=1), 15)
    recorder = Recorder.create(tmp_path / "run.h5", pw.load_model("spheres"), analyses=["clusters", "grains"])
    recorder.append(recorder.analyzer.analyze(frame), Placement())
    recorder.finish()
    with pw.open_run(tmp_path / "run.h5") as run:
        assert run.to_dataframe()[["doubt", "grain_count", "nucleus_id"]].to_numpy().tolist() == [["", 3, 0]]
        assert run.read_value(0, "cluster_max_size") == run.read_value(0, "largest_region")
        assert (run.particles(0, "lattice_rotation").shape, run.particles(0, "psi6")) == ((len(frame), 4), None)
