"""Discovery of a lattice that the model was not trained on, in LAMMPS runs."""

import numpy as np
import pytest

import phasewatch as pw
from phasewatch.stages.discovery import get_model_path
from phasewatch.training import Source, train
from phasewatch_client import Sender
from phasewatch_schemas.config import ModelConfig
from recipes.lattices import make_bcc_frame, make_lattice_frame, make_other_cells, perturb_frame
from tests.server.daemons import start_daemon, wait_until_finished
from tests.stages.recording import label_frames
from tests.training.simulations import simulate_growth, simulate_melting


def get_discoveries(run):
    return [
        (event.before, event.after, event.onset, event.confirmed) for event in run.events if event.kind == "discovery"
    ]


def generate_lattice(name, jitter, steps):
    lattice = make_lattice_frame(make_other_cells()[name], "")
    for step in steps:
        frame = perturb_frame(lattice, np.random.default_rng(step), jitter)
        yield pw.Frame(frame.positions, frame.cell, step=step)


@pytest.fixture(scope="module")
def model_without_fcc():
    iron = [perturb_frame(make_bcc_frame(), np.random.default_rng(0), jitter) for jitter in (0.03, 0.06)]
    return train([Source(simulate_melting()[-5:], "liquid"), Source(iron, "bcc")]).model


@pytest.fixture(scope="module")
def growth_run(model_without_fcc, tmp_path_factory):
    return label_frames(model_without_fcc, simulate_growth(), tmp_path_factory.mktemp("growth") / "growth.h5")


def test_withheld_lattice_is_announced_once_and_labelled_by_the_new_model(growth_run, model_without_fcc):
    ((nearest_class, name, _, _),) = get_discoveries(growth_run)
    assert (nearest_class, name) == ("fcc", "discovery_1")
    model = pw.load_model(get_model_path(growth_run.path, name))
    assert (model.classes, model.ordered) == (("liquid", "bcc", name), (False, True, True))
    assert model.class_table.sum_by_class()[2].description.coordination == pytest.approx(12, abs=1)
    assert np.mean(model.label(simulate_melting()[10]).label == 2) > 0.9
    liquid = simulate_melting()[-6]
    assert np.mean(model.label(liquid).label == model_without_fcc.label(liquid).label) > 0.98


def test_stored_labels_stay_those_of_the_original_model(growth_run, model_without_fcc):
    assert growth_run.model_bytes == model_without_fcc.to_bytes()
    assert np.array_equal(growth_run[-1].labels.label, model_without_fcc.label(simulate_growth()[-1]).label)


def test_live_run_agrees_with_offline_run(growth_run, model_without_fcc, tmp_path):
    model_without_fcc.save(tmp_path / "model.pwm")
    with start_daemon(tmp_path / "out", models={"own": ModelConfig(str(tmp_path / "model.pwm"))}) as daemon:
        with Sender(daemon.endpoint, "live", patience=300) as sender:
            for frame in simulate_growth():
                sender.send(frame)
        run = wait_until_finished(tmp_path / "out/live.h5")
    assert get_discoveries(run) == get_discoveries(sender) == get_discoveries(growth_run)
    live, offline = (get_model_path(path, "discovery_1") for path in (run.path, growth_run.path))
    assert live.read_bytes() == offline.read_bytes()


def test_two_site_lattice_is_one_discovery_after_a_resume_and_the_next_lattice_another(model_without_fcc, tmp_path):
    frames = [*generate_lattice("a15", 0.03, range(25)), *generate_lattice("cubic diamond", 0.04, range(25, 60))]
    run = label_frames(model_without_fcc, frames, tmp_path / "run.h5", restart_index=12)
    first, second = get_discoveries(run)
    assert (first, second[:2]) == (("a15", "discovery_1", 0, 18), ("cubic_diamond", "discovery_2"))
    model = pw.load_model(get_model_path(run.path, "discovery_2"))
    assert np.mean(model.label(frames[20]).label == 2) > 0.98 and np.mean(model.label(frames[-1]).label == 3) > 0.98


def test_hot_crystal_and_melt_are_not_discovered(tmp_path):
    frames = simulate_melting()
    run = label_frames(train(Source(frames[1:3], "cold")).model, frames, tmp_path / "run.h5")
    assert run.unknown[15:].min() > 0.5
    assert get_discoveries(run) == [] and not list(tmp_path.glob("*.pwm"))
