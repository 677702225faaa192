"""Default training on trajectories, measured order, and class descriptions."""

import msgspec
import numpy as np
import pytest

from phasewatch import Frame, read
from phasewatch.crystallinity import find_crystalline
from phasewatch.model import deserialize_model
from phasewatch.progress import ignore_progress
from phasewatch.samples import list_silica_phases
from phasewatch.training import Source, train
from phasewatch.training.evaluation import refit_with_other_seeds
from phasewatch.training.fitting import fit_model
from phasewatch_schemas.training import Training
from recipes.lattices import make_bcc_frame, make_lattice_frame, make_other_cells, make_stacking_frame, perturb_frame
from tests.training.examples import make_2d_phases, make_sources, make_sphere_phases
from tests.training.simulations import simulate_melting


def get_majority_labels(model, frames):
    return [int(np.bincount(model.label(frame).label.view(np.uint8)).argmax()) for frame in frames]


@pytest.fixture(scope="module")
def melting():
    return train(Source(simulate_melting()), Training(samples=6000))


def test_perfect_lattice_joins_the_solid_and_the_liquid_is_separate(melting):
    model, frames = melting.model, simulate_melting()
    assert sorted(model.ordered) == [False, True]
    solid, liquid = model.ordered.index(True), model.ordered.index(False)
    assert get_majority_labels(model, [frames[0], frames[1], frames[15], frames[-1]]) == [solid] * 3 + [liquid]
    timeline = model.class_table.sum_by_class()[solid].description.timeline
    assert timeline[0] > 0.95 and timeline[-1] < 0.05


def test_stability_table_equals_a_rerun(melting):
    class_count, _ = refit_with_other_seeds(melting.fit, melting.scores(), ignore_progress)[1]
    rerun = train(Source(simulate_melting()), Training(samples=6000, seed=1))
    refit = fit_model(melting.fit.sample, msgspec.structs.replace(melting.fit.settings, seed=1))
    assert refit.model.to_bytes() == rerun.model.to_bytes()
    assert class_count == len(rerun.model.classes)


@pytest.mark.parametrize("frames", [slice(16), slice(0, 16, 7)])
def test_crystal_that_only_warms_is_one_class(frames):
    assert train(Source(simulate_melting()[frames]), Training(samples=4000)).model.ordered == (True,)


def test_different_lattices_stay_separate_across_temperatures():
    rng = np.random.default_rng(0)
    lattices = {0: make_stacking_frame([1] * 9), 0.01: make_stacking_frame([1, -1] * 4), 0.02: make_bcc_frame()}
    frames = [perturb_frame(lattice, rng, jitter) for cold, lattice in lattices.items() for jitter in (cold, 0.06)]
    labels = get_majority_labels(train([Frame(frame.positions, frame.cell) for frame in frames]).model, frames)
    assert labels[::2] == labels[1::2] and sorted(labels[::2]) == [0, 1, 2]


def test_single_hexagonal_layers_in_cubic_diamond_are_learned():
    def make_faulted_diamond(seed):
        lattice = make_stacking_frame([1, 1, 1, 1, -1, 1, 1, -1, -1, 1, 1, 1], 5)
        layer_names = lattice.species.reshape(12, -1)
        positions = np.vstack([lattice.positions, lattice.positions + np.array([0, 0, np.sqrt(3 / 8)])])
        names = np.append(layer_names, layer_names)
        return perturb_frame(Frame(positions, lattice.cell, species=names), np.random.default_rng(seed), 0.035)

    def remove_species(frame):
        return Frame(frame.positions, frame.cell)

    frame = make_faulted_diamond(9)
    sources = [Source([remove_species(make_faulted_diamond(seed))], lambda _: frame.species) for seed in range(4)]
    model = train(sources).model
    assert np.mean(np.array([*model.classes, ""])[model.label(remove_species(frame)).label] == frame.species) > 0.97


def test_order_is_measured_and_not_read_from_the_name():
    frames = simulate_melting()
    model = train([Source(frames[-2:], "water"), Source(frames[5:7], "liquid")]).model
    assert dict(zip(model.classes, model.ordered, strict=True)) == {"water": False, "liquid": True}


@pytest.mark.parametrize("name", ["cubic diamond", "a15", "laves c14", "sigma", "graphene"])
def test_open_and_complex_lattices_are_crystalline(name):
    frame = perturb_frame(make_lattice_frame(make_other_cells()[name], ""), np.random.default_rng(1), 0.07)
    assert find_crystalline(frame)[0].mean() > 0.9


def test_silica_glass_and_liquid_are_not_crystalline():
    for name, path in dict(list_silica_phases()).items():
        fraction = find_crystalline(next(read(path)))[0].mean()
        assert fraction < 0.2 if name in ("glass", "liquid") else fraction > 0.8, name


def test_descriptions_have_the_textbook_values_and_are_stored():
    phases = make_sphere_phases(0, 0.005)
    phases["diamond"] = [
        perturb_frame(make_lattice_frame(make_other_cells()["cubic diamond"], ""), np.random.default_rng(0), 0.005)
    ]
    table = deserialize_model(train(make_sources(phases)).model.to_bytes()).class_table
    expected = {
        "fcc": (12, 0.191, 0.575),
        "hcp": (12, 0.097, 0.485),
        "bcc": (14, 0.036, 0.511),
        "diamond": (4, 0.509, 0.629),
    }
    for name, counts in zip(table.names, table.sum_by_class(), strict=True):
        description = counts.description
        assert (description.coordination, description.q4, description.q6) == pytest.approx(expected[name], abs=0.005)
        assert [len(example) for example in description.examples] == [expected[name][0]] * 3
        assert description.nearest_class == name.replace("diamond", "cubic_diamond")
        first_peak = np.argmax(description.rdf) + 0.5
        assert first_peak * description.rdf_radius / len(description.rdf) == pytest.approx(1, abs=0.04)
    joined = table.with_names({"fcc": "packed", "hcp": "packed"}).sum_by_class()[0].description
    assert joined.q4 == pytest.approx((0.191 + 0.097) / 2, abs=0.005)


def test_2d_descriptions_use_psi():
    model = train(make_sources(make_2d_phases(0))).model
    square, hexagonal = (counts.description for counts in model.class_table.sum_by_class())
    assert (square.coordination, hexagonal.coordination) == pytest.approx((4, 6), abs=0.1)
    assert min(square.q4, hexagonal.q6) > 0.9 and max(square.q6, hexagonal.q4) < 0.25


def test_large_frame_is_described_from_patches():
    frame = perturb_frame(make_stacking_frame([1] * 24, 22), np.random.default_rng(0), 0.02)
    described = train(Source([frame], "fcc"), Training(samples=1000)).model.class_table.sum_by_class()[0].description
    assert (described.coordination, described.q6) == pytest.approx((12, 0.565), abs=0.01)
