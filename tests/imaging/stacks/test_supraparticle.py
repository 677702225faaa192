import numpy as np
import tifffile
from scipy.spatial import cKDTree

from phasewatch import Frame, load_model, open_run
from recipes.icosahedra import make_mackay_icosahedron
from tests.imaging.stacks.synthetic import draw_cores
from tests.support import run_command


def test_mackay_stack_labels_match_true_coordinates(tmp_path):
    stack, centers = draw_cores(make_mackay_icosahedron(6, np.random.default_rng(5), jitter=0.03).positions * 1.05)
    scale = {"resolution": (1 / 0.03, 1 / 0.03), "metadata": {"spacing": 0.08, "unit": "um", "axes": "ZYX"}}
    tifffile.imwrite(tmp_path / "sted.tif", stack, imagej=True, **scale)
    process = run_command("label", "supraparticle", tmp_path / "sted.tif", "-o", tmp_path / "run.h5")
    assert process.returncode == 0, process.stderr
    with open_run(tmp_path / "run.h5") as run:
        result = run[0]
    expected_labels = load_model("supraparticle").label(Frame(centers[:, ::-1])).label
    nearest = cKDTree(result.frame.positions).query(centers[:, ::-1])[1]
    assert len(result.frame) == len(centers)
    assert np.mean(expected_labels >= 0) > 0.9
    assert np.mean(result.labels.label[nearest] == expected_labels) >= 0.9
    assert result.overlay.startswith(b"\x89PNG")
