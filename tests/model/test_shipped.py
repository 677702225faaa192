"""The shipped structure models, on frames that they were not trained on."""

import numpy as np
import pytest
from ase import Atoms
from ase.spacegroup import crystal

from phasewatch import Frame, InputError, load_model, read
from phasewatch.model import select_model
from phasewatch.samples import BETA_TO_ALPHA
from phasewatch_schemas.frame import Image
from recipes import icosahedra, lattices, planar_structures, silica_simulations, structures, variants
from recipes.structures import convert_to_frame, get_targets, make_known_cells, make_supercell, scale_atoms
from recipes.unknown_lattices import add_hydrogen, make_held_out_cells

TEST_FRAMES = lattices.SPHERES_DIRECTORY.with_name("spheres_test")


@pytest.fixture
def random():
    return np.random.default_rng(7)


def predict_classes(model_name, particles):
    model = load_model(model_name)
    if isinstance(particles, Atoms):
        particles = convert_to_frame(particles, 2 if model_name == "crystals-2d" else 3)
    labels = model.label(particles).label
    return np.array([*model.classes, "unknown"])[labels[labels != -2]]


def compute_accuracy(model_name, atoms):
    return np.mean(predict_classes(model_name, atoms) == get_targets(atoms))


@pytest.mark.parametrize("lattice", make_known_cells())
def test_crystals_labels_each_lattice_when_perfect_hot_or_strained(lattice, random):
    ideal = make_supercell(make_known_cells()[lattice], 400, spacing=3e-10)
    hot = variants.add_jitter(ideal, random, 0.06)
    for atoms in (ideal, hot, scale_atoms(variants.add_jitter(ideal, random, 0.02), (1.09, 0.97, 0.97))):
        assert compute_accuracy("crystals", atoms) > 0.97


@pytest.mark.parametrize("species_count", [2, 5])
@pytest.mark.parametrize("lattice", ["fcc", "bcc"])
def test_crystals_labels_random_alloys_by_their_lattice(lattice, species_count, random):
    atoms = variants.add_jitter(make_supercell(make_known_cells()[lattice]), random, 0.05)
    atoms.numbers = random.integers(1, species_count + 1, len(atoms))
    assert compute_accuracy("crystals", atoms) > 0.985


@pytest.mark.parametrize("tetrahedral", [False, True])
def test_crystals_resolves_single_stacking_faults(tetrahedral, random):
    atoms = structures.make_stacking(structures.sample_shifts(random), 5, tetrahedral)
    assert compute_accuracy("crystals", variants.add_jitter(atoms, random, 0.04)) > 0.99


def test_crystals_labels_only_the_outer_layers_of_a_slab_as_surface(random):
    atoms = structures.make_stacking([1] * 9)
    atoms.center(vacuum=5, axis=2)
    layers = predict_classes("crystals", variants.add_jitter(atoms, random, 0.03)).reshape(9, -1)
    assert set(layers[[0, -1]].flat) == {"surface"}
    assert set(layers[1:-1].flat) == {"fcc"}


def test_crystals_finds_the_center_of_an_icosahedron(random):
    cluster = icosahedra.make_mackay_icosahedron(3, random, 0.02)
    is_center = np.linalg.norm(cluster.positions, axis=1) < 0.5
    assert np.array_equal(predict_classes("crystals", Frame(cluster.positions)) == "icosahedral", is_center)


@pytest.mark.parametrize("lattice", ["cuprite", "CaB6", "selenium", "MoS2"])
def test_crystals_reports_a_lattice_left_out_of_training_as_unknown(lattice, random):
    atoms = variants.add_jitter(make_supercell(make_held_out_cells()[lattice]), random, 0.02)
    assert np.mean(predict_classes("crystals", atoms) == "unknown") > 0.9


def test_molecular_water_asks_for_a_selection_and_is_ice_with_one(random):
    oxygen = variants.add_jitter(make_supercell(make_known_cells()["hex_diamond"], spacing=2.76), random, 0.04)
    water, model = convert_to_frame(add_hydrogen(oxygen, random)), load_model("crystals")
    assert "--select O" in model.label(water).doubt
    labels = model.label(water.with_selection("O"))
    assert not labels.doubt
    assert np.array_equal(labels.label, np.where(water.species == "O", model.classes.index("hex_diamond"), -2))


def test_the_massless_site_of_water_is_not_suggested_as_the_selection(random):
    oxygen = make_supercell(make_known_cells()["hex_diamond"], spacing=2.76)
    water = convert_to_frame(add_hydrogen(oxygen, random))
    positions, species = np.vstack([water.positions, oxygen.positions + 0.09]), [*water.species, *["MW"] * len(oxygen)]
    assert load_model("crystals").label(Frame(positions, water.cell, species=species)).doubt.endswith("--select O")


def test_an_unknown_compound_does_not_ask_for_a_selection():
    assert not load_model("crystals").label(convert_to_frame(make_supercell(make_held_out_cells()["cuprite"]))).doubt


def test_2d_input_selects_crystals_2d():
    crystals, spheres, plane = load_model("crystals"), load_model("spheres"), Frame(np.eye(2))
    for item in (plane, Image(np.zeros((9, 9)))):
        assert select_model(crystals, item).classes == ("hexagonal", "square", "honeycomb", "disordered")
    assert select_model(crystals, Frame(np.eye(3))) is crystals
    assert select_model(spheres, plane) is spheres
    with pytest.raises(InputError, match="crystals-2d"):
        crystals.label(plane)


@pytest.mark.parametrize("lattice", planar_structures.SYMMETRIES)
@pytest.mark.parametrize("amplitude", [0, 0.07])
def test_crystals_2d_labels_each_lattice(lattice, amplitude, random):
    atoms = variants.add_jitter(planar_structures.make_crystal(lattice), random, amplitude, dimensions=2)
    assert compute_accuracy("crystals-2d", atoms) > 0.99


def test_crystals_2d_marks_a_grain_boundary():
    points = planar_structures.make_crystal("hexagonal", 4000).positions[:, :2] - 29.1
    rotated = points @ [[np.cos(0.5), np.sin(0.5)], [-np.sin(0.5), np.cos(0.5)]]
    positions = np.vstack([points[points[:, 0] < -0.4], rotated[rotated[:, 0] > 0.4]])
    classes, (x, y) = predict_classes("crystals-2d", Frame(positions)), np.abs(positions.T)
    assert np.mean(classes[(x < 0.9) & (y < 15)] == "disordered") > 0.5
    assert set(classes[(x > 3) & (x < 15) & (y < 15)]) == {"hexagonal"}


def test_silica_follows_quartz_from_beta_to_alpha():
    for indices, phase in ((slice(0, 80, 10), "beta_quartz"), (slice(120, None, 10), "alpha_quartz")):
        assert all(np.mean(predict_classes("silica", f) == phase) > 0.9 for f in read(BETA_TO_ALPHA, frames=indices))


def test_silica_labels_the_crystallographic_structures():
    for phase, atoms in (
        ("alpha_quartz", silica_simulations.make_quartz(1)),
        ("beta_quartz", silica_simulations.make_quartz(0)),
        ("alpha_cristobalite", silica_simulations.make_cristobalite(1)),
        ("beta_cristobalite", silica_simulations.make_cristobalite(0)),
        ("beta_tridymite", silica_simulations.make_tridymite()),
        ("coesite", silica_simulations.make_coesite()),
        ("stishovite", silica_simulations.make_stishovite()),
    ):
        assert set(predict_classes("silica", atoms)) == {phase}


def test_silica_reports_sodalite_as_unknown():
    sodalite = crystal(["Si", "O"], [(0.25, 0.5, 0), (0, 0.353, 0.353)], spacegroup=229, cellpar=[8.96] * 3 + [90] * 3)
    assert set(predict_classes("silica", sodalite)) == {"unknown"}


@pytest.mark.parametrize("model_name", ["spheres", "crystals"])
@pytest.mark.parametrize("phase", ["fcc", "hcp", "bcc", "fluid"])
@pytest.mark.parametrize("unit", [1e-9, 500])
def test_spheres_near_melting_are_labelled_in_any_unit(model_name, phase, unit):
    frame = next(read(TEST_FRAMES / f"{phase}.*"))
    expected = "disordered" if (model_name, phase) == ("crystals", "fluid") else phase
    assert np.mean(predict_classes(model_name, Frame(frame.positions * unit, frame.cell * unit)) == expected) > 0.95


@pytest.mark.parametrize("jitter", [0, 0.05])
def test_spheres_labels_faults_surfaces_and_strain_and_rejects_other_lattices(jitter, random):
    fcc = lattices.make_stacking_frame([1] * 9)
    frames = [
        lattices.make_stacking_frame(structures.sample_shifts(random)),
        lattices.cut_cluster(lattices.make_bcc_frame(), random),
    ]
    frames += [Frame(fcc.positions * (1.08, 1, 1), fcc.cell * (1.08, 1, 1), species=fcc.species)]
    frames += [lattices.make_lattice_frame(cell, "unknown", 100) for cell in lattices.make_other_cells().values()]
    for frame in frames:
        assert (
            np.mean(predict_classes("spheres", lattices.perturb_frame(frame, random, jitter)) == frame.species) > 0.85
        )


@pytest.mark.parametrize("jitter", [0.03, 0.07])
def test_supraparticle_labels_the_sites_of_a_size_left_out_of_training(jitter, random):
    frame = icosahedra.make_mackay_icosahedron(8, random, jitter)
    predicted = predict_classes("supraparticle", frame)
    assert len(frame) == 2057
    assert all(np.mean(predicted[frame.species == site] == site) >= 0.9 for site in icosahedra.CLASSES)


def test_supraparticle_labels_unstrained_fcc(random):
    assert set(
        predict_classes("supraparticle", lattices.perturb_frame(lattices.make_stacking_frame([1] * 6), random, 0.03))
    ) == {"fcc"}


@pytest.mark.parametrize("model_name", ["crystals", "crystals-2d", "silica", "spheres", "supraparticle"])
def test_every_class_has_a_description(model_name):
    model = load_model(model_name)
    descriptions = dict(
        zip(model.classes, (leaf.description for leaf in model.class_table.sum_by_class()), strict=True)
    )
    assert all(descriptions.values())
    for name, coordination in {"fcc": 12, "hexagonal": 6, "alpha_quartz": 4}.items():
        assert name not in descriptions or descriptions[name].coordination == pytest.approx(coordination, abs=0.5)


@pytest.mark.parametrize(
    ("model_name", "expected"),
    [
        ("crystals", {"icosahedral", "surface", "disordered"}),
        ("crystals-2d", {"disordered"}),
        ("silica", {"liquid", "glass"}),
        ("spheres", {"fluid"}),
    ],
)
def test_only_crystals_count_towards_a_nucleus(model_name, expected):
    model = load_model(model_name)
    assert {name for name, ordered in zip(model.classes, model.ordered, strict=True) if not ordered} == expected
