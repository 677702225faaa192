"""train, edit and inspect, through the command line entry point."""

import re
from pathlib import Path

import ase
import numpy as np
import pytest

from phasewatch import load_model
from phasewatch.cli.main import main
from phasewatch.samples import BETA_TO_ALPHA
from tests.training.examples import make_sphere_phases

pytestmark = pytest.mark.filterwarnings("ignore:Cyclopts application invoked without tokens")


@pytest.fixture
def run_cli(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, (frame,) in make_sphere_phases(0).items():
        ase.Atoms(["Ar"] * len(frame), frame.positions, cell=frame.cell, pbc=True).write(f"{name}.xyz")

    def run_line(line, status=0):
        monkeypatch.setattr("sys.argv", ["phasewatch", *line.split()])
        assert main() == status
        return "".join(capsys.readouterr())

    return run_line


def test_train_writes_a_model_and_a_report_that_is_self_contained(run_cli):
    output = run_cli(
        "train <b>=fcc.xyz $x^$=hcp.xyz bcc=bcc.xyz -o model --descriptor bond-order --reducer ts-lpp --clustering gmm"
    )
    page = Path("model.html").read_text()
    assert load_model("model").classes == ("<b>", "$x^$", "bcc")
    assert "<b>" in output and "<b>" not in page and "&lt;b&gt;" in page
    for part in ("Variance", "BIC and AIC", "Entropy", "Silhouette", "Other seeds", "labelled as", "NMI", "mapping"):
        assert part in page
    for part in ("Coordination", "g(r)"):
        assert part in page
    assert set(re.findall(r'src="(\w+):', page)) == {"data"}


def test_compare_lists_all_reducers(run_cli):
    output = run_cli("train *.xyz -o model --reducer pca --samples 300 --compare")
    for reducer in ("none", "pca", "mnf", "autoencoder", "umap", "lpp", "ts-lpp"):
        assert f"\n  {reducer} " in output and f"<td>{reducer}</td>" in Path("model.html").read_text()


def test_edit_cuts_joins_renames_and_adds(run_cli):
    run_cli("train fcc.xyz hcp.xyz -o model --no-report")
    assert not Path("model.html").exists()
    run_cli("edit model -o model --classes 4 --join cluster_*=packed")
    run_cli("edit model open=bcc.xyz -o more --rename packed=dense --disordered open")
    assert (load_model("more").classes, load_model("more").ordered) == (("dense", "open"), (True, False))
    assert re.search(r"Added +open", run_cli("inspect more"))


def test_train_reads_frame_ranges_of_a_run_file(run_cli):
    run_cli("label spheres fcc.xyz hcp.xyz -o run.h5")
    run_cli("train cubic=run.h5@0 hexagonal=run.h5@1: -o model --no-report")
    model, phases = load_model("model"), make_sphere_phases(1)
    assert model.classes == ("cubic", "hexagonal")
    assert all(np.mean(model.label(phases[name][0]).label == label) > 0.98 for label, name in enumerate(("fcc", "hcp")))


def test_inspect_summarizes_a_run(run_cli):
    run_cli(f"label silica {BETA_TO_ALPHA} -o run.h5")
    output = run_cli("inspect run.h5 --verify")
    assert re.search(r"Frames +200\n", output) and re.search(r"transition +beta_quartz +alpha_quartz", output)
    assert "dimer" in run_cli("inspect monolayer-threshold")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("train hcp.xyz -o fcc.xyz", "fcc.xyz: exists and is not a model"),
        ("train fcc.xyz -o no/model", "no/model: its directory"),
        ("train fcc.xyz -o notes", "notes.html: exists and is not a phasewatch report"),
        ("train fcc.xyz -o model --select O", "matches no particle"),
        ("train -o model", "nothing to train on"),
        ("train fcc=gone.xyz -o model", "gone.xyz: no such file"),
        ("train fcc=fcc.xyz hcp.xyz -o model --clustering named", "a name for every input"),
        ("train fcc.xyz -o model --dims 0", "dims"),
        ("train fcc.xyz -o model --epochs 3", "need --detector"),
        ("edit spheres fcc.xyz -o model", "need the name of their class"),
        ("edit spheres -o model --rename fcc", "OLD=NEW"),
        ("edit monolayer-threshold -o model", "classes are fixed"),
        ("inspect fcc.xyz", "fcc.xyz: is neither a run nor a model"),
        ("inspect gone.h5", "gone.h5"),
    ],
)
def test_an_invalid_call_exits_2_and_writes_nothing(run_cli, line, cause):
    Path("notes.html").write_text("<p>notes</p>")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert cause in run_cli(line, status=2)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_train_reads_a_selection_with_a_given_cell(run_cli):
    (frame,) = make_sphere_phases(0)["fcc"]
    positions = np.vstack([frame.positions, frame.positions + 0.2])
    ase.Atoms(["O"] * len(frame) + ["H"] * len(frame), positions).write("ice.xyz", format="xyz")
    cell = ",".join(map(str, np.diag(frame.cell)))
    run_cli(f"train ice=ice.xyz -o model --select O --cell {cell} --no-report")
    assert np.mean(load_model("model").label(frame).label == 0) > 0.99
