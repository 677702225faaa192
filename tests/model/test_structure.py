import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from phasewatch import Frame, InputError, load_model, read
from phasewatch.samples import BETA_TO_ALPHA
from phasewatch_schemas.frame import Image
from recipes.lattices import make_bcc_frame, perturb_frame

QUARTZ = next(read(BETA_TO_ALPHA))
COLUMNS = "label", "embedding", "confidence", "novelty"


def scale_frame(frame, factor):
    return Frame(frame.positions * factor, frame.cell * factor, species=frame.species)


def test_oxygen_is_skipped():
    labels, oxygen = load_model("silica").label(QUARTZ), QUARTZ.species == "O"
    assert np.array_equal(labels.label == -2, oxygen)
    for scores in (labels.embedding[:, 0], labels.confidence, labels.novelty):
        assert np.array_equal(np.isnan(scores), oxygen)


def test_results_are_identical_for_any_thread_count(monkeypatch):
    model, frame, results = (
        load_model("spheres"),
        perturb_frame(make_bcc_frame(20_000), np.random.default_rng(0), 0.11),
        [],
    )
    for threads in ("1", "4"):
        monkeypatch.setenv("NUMBA_NUM_THREADS", threads)
        results.append(model.label(frame))
    assert len(set(results[0].label)) > 1
    assert all(np.array_equal(*(getattr(labels, column) for labels in results)) for column in COLUMNS)


@pytest.mark.parametrize("name", ["silica", "spheres"])
def test_a_frame_without_particles_has_no_labels(name):
    model = load_model(name)
    _, labels = model.analyse(Frame(np.empty((0, 3))))
    assert (labels.embedding.shape, labels.largest_region) == ((0, model.dims), 0)


@pytest.mark.parametrize("factor", [1e-10, 0.1, 0.529, 1.89, 100])
def test_silica_in_other_units_is_rejected(factor):
    with pytest.raises(InputError, match="other units"):
        load_model("silica").label(scale_frame(QUARTZ, factor))


def test_stretched_silica_and_a_gas_are_unknown_and_not_rejected():
    gas = Frame(np.random.default_rng(0).random((len(QUARTZ), 3)), np.ones(3), species=QUARTZ.species)
    for frame in (scale_frame(QUARTZ, 1.3), scale_frame(gas, 100)):
        assert set(load_model("silica").label(frame).label) == {-2, -1}


@pytest.mark.parametrize(
    ("name", "frame", "cause"),
    [
        ("silica", QUARTZ.with_species({"O": "N"}), "species N"),
        ("silica", Frame(QUARTZ.positions, QUARTZ.cell), "names no species"),
        ("silica", Frame(QUARTZ.positions[:, :2], species=QUARTZ.species), "2D"),
        ("silica", scale_frame(QUARTZ, np.nan), "NaN|finite"),
        ("spheres", QUARTZ.positions, "takes a Frame"),
        ("spheres", Frame(QUARTZ.positions[:, :2]), "2D"),
    ],
)
def test_a_frame_of_the_wrong_kind_is_rejected_with_its_cause(name, frame, cause):
    with pytest.raises(InputError, match=cause):
        load_model(name).label(frame)


def test_a_2d_image_is_rejected_with_the_names_of_image_models():
    with pytest.raises(InputError, match=r"takes stacks.*'crystals-2d'.*'monolayer'"):
        load_model("spheres").analyse(Image(np.zeros((9, 9))))


def test_labelling_imports_no_fitting_library():
    script = (
        "import sys, phasewatch as pw\n"
        "pw.load_model('supraparticle').label(pw.Frame([[0, 0, 0]], [1, 1, 1]))\n"
        "sys.exit(' '.join({'sklearn', 'umap', 'torch'} & set(sys.modules)) or 0)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_errors_name_the_file_and_the_choices(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=r"silca: no such model file.*silica, spheres"):
        load_model("silca")
    Path("spheres").write_text("4000\n")
    with pytest.raises(InputError, match="spheres: not a phasewatch model"):
        load_model("./spheres")
    load_model("spheres").save("silica")
    with pytest.raises(InputError, match="both a shipped model and"):
        load_model("silica")
    assert "fcc" in load_model("./silica").classes


@pytest.mark.parametrize("kind", ["laaf", "bond_order"])
def test_a_version_1_model_keeps_its_results(kind):
    """Never regenerate these files: every release must load them unchanged."""
    directory = Path(__file__).parent / "data"
    model, expected = load_model(directory / f"version1_{kind}.pwm"), np.load(directory / "version1_answers.npz")
    actual = model.label(Frame(expected["positions"], expected["cell"], species=expected["species"]))
    assert model.classes == tuple(expected[f"{kind}_classes"])
    assert np.array_equal(actual.label, expected[f"{kind}_label"])
    for column in COLUMNS[1:]:
        assert np.allclose(getattr(actual, column), expected[f"{kind}_{column}"], atol=2e-3, equal_nan=True)


def test_save_does_not_replace_another_kind_of_file(tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("results")
    with pytest.raises(InputError, match="is not a model"):
        load_model("spheres").save(path)
    assert path.read_text() == "results"


def test_unselected_particles_are_skipped_and_are_no_neighbors():
    model, crystal = load_model("spheres"), make_bcc_frame()
    guests = np.random.default_rng(0).random((200, 3)) @ crystal.cell
    mixture = Frame(np.vstack([guests, crystal.positions]), crystal.cell, species=["B"] * 200 + ["A"] * len(crystal))
    _, labels = model.analyse(mixture.with_selection("A"))
    assert labels.label.tolist() == [-2] * 200 + [model.classes.index("bcc")] * len(crystal)
    assert labels.largest_region == len(crystal)


def test_the_doubt_of_particle_detection_is_kept():
    frame, labels = load_model("crystals-2d").analyse(Image(np.zeros((64, 64), np.uint8)))
    assert (len(frame), labels.doubt) == (0, "no particles were found")
