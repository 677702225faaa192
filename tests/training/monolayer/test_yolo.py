import subprocess
import sys
from importlib.util import find_spec

import cv2
import numpy as np
import pytest

from phasewatch.model import load_model
from phasewatch.training.monolayer.chance import Chance
from phasewatch.training.monolayer.polygons import (
    drawn_examples,
    read_data_set,
    trace_assembly_polygons,
    write_data_set,
)
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import Image
from tests.imaging.micrographs import SCENE_CLASSES, make_scene
from tests.support import require_dependency

# Runs the command with a small plan, and fails it at the first attempt to look up or reach any host.
OFFLINE = """
import os, sys
def forbid(event, args):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        print(event, args, file=sys.stderr, flush=True)
        os._exit(9)
sys.addaudithook(forbid)
from phasewatch.training.monolayer import yolo
yolo.get_default_plan = lambda synthetic: yolo.TrainingPlan("yolov8n-seg.yaml", 64, 64, 0, 1)
from phasewatch.cli.main import main
sys.exit(main())
"""


@pytest.fixture
def data_set(tmp_path):
    require_dependency(find_spec("ultralytics"), "ultralytics")
    return write_data_set(tmp_path / "data", drawn_examples(Chance(0), 96, 6), drawn_examples(Chance(1), 96, 2))


def test_one_polygon_encloses_each_assembly():
    pixels, discs = make_scene(20)
    discs[3, 0] += 3  # a contact with a gap
    polygons = list(trace_assembly_polygons(discs, pixels.shape))
    assert sorted(name for name, _ in polygons) == SCENE_CLASSES
    for name, polygon in polygons:
        area = cv2.contourArea((polygon * pixels.shape[::-1]).astype(np.float32))
        assert area / (np.pi * 20**2) == pytest.approx({"isolated": 1, "dimer": 2}.get(name, 3), rel=0.08)


def test_data_set_round_trip(data_set):
    for (_, read), (_, drawn) in zip(read_data_set(data_set)[1], drawn_examples(Chance(1), 96, 2), strict=True):
        assert [name for name, _ in read] == [name for name, _ in drawn]
        for (_, actual), (_, expected) in zip(read, drawn, strict=True):
            assert actual == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("line", ["0 0.5 0.5 0.1 0.1", "7 0 0 0 1 1 1", "0 10 10 10 20 20 20", "dimer"])
def test_invalid_polygon_error_names_the_file(data_set, line):
    (data_set.parent / "labels/val/000001.txt").write_text(line)
    with pytest.raises(InputError, match=r"000001\.txt"):
        list(read_data_set(data_set)[1])


def test_training_is_offline_and_does_not_modify_the_data(data_set, tmp_path):
    before = sorted(data_set.parent.rglob("*"))
    command = ["train", "--detector", "yolo", data_set, "-o", tmp_path / "m.onnx"]
    process = subprocess.run([sys.executable, "-c", OFFLINE, *command], capture_output=True, text=True, cwd=tmp_path)
    assert process.returncode == 0, process.stderr
    assert "mAP50" in process.stdout
    assert sorted(data_set.parent.rglob("*")) == before
    assert sorted(path.name for path in tmp_path.iterdir()) == ["data", "m.onnx"]
    frame, labels = load_model(tmp_path / "m.onnx").analyse(Image(make_scene(10)[0]))
    assert len(frame) == 0
    assert len(labels.assemblies.outlines) == len(labels.assemblies.label)


@pytest.mark.parametrize(("anchor_count", "tolerance"), [(20, 1e-5), (60, 0.05)])
def test_mask_loss_matches_ultralytics(anchor_count, tolerance, tmp_path, monkeypatch):
    require_dependency(find_spec("ultralytics"), "ultralytics")
    monkeypatch.setenv("YOLO_OFFLINE", "1")
    monkeypatch.setenv("YOLO_CONFIG_DIR", str(tmp_path))
    import torch
    from ultralytics.utils.loss import v8SegmentationLoss

    from phasewatch.training.monolayer.yolo_loss import compute_mask_loss

    torch.manual_seed(0)
    assigned = torch.arange(80) < torch.tensor([[anchor_count], [3], [0]])
    corners = torch.rand(3, 80, 2) * 30
    masks, index = torch.randint(4, (3, 16, 16)).float(), torch.randint(3, (3, 80))
    prototypes, coefficients = torch.randn(3, 32, 16, 16), torch.randn(3, 80, 32)
    boxes, size = torch.cat([corners, corners + 30], -1), torch.tensor([64.0, 64.0])
    arguments = assigned, masks, index, boxes, None, prototypes, coefficients, size
    reference = v8SegmentationLoss.__new__(v8SegmentationLoss)
    reference.overlap = True
    torch.testing.assert_close(
        compute_mask_loss(*arguments), reference.calculate_segmentation_loss(*arguments), rtol=tolerance, atol=0
    )
