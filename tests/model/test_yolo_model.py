from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from onnx import helper, numpy_helper, parser

from phasewatch.model import deserialize_model
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import Image
from tests.imaging.micrographs import get_class_names, render_spheres

NAMES = {0: "chain", 1: "cluster", 2: "dimer", 3: "isolated"}
# Center, size, class scores and one mask coefficient: a dimer, its duplicate, a cut particle and a low score.
PROPOSALS = [
    [32, 16, 40, 24, 0, 0, 0.9, 0, 1],
    [33, 16, 40, 24, 0.5, 0, 0, 0, 1],
    [4, 40, 16, 16, 0, 0, 0, 0.8, 1],
    [50, 40, 10, 10, 0.1, 0, 0, 0, 1],
]


def build_onnx_file(names=NAMES):
    """Build a YOLOv8-seg graph with fixed proposals and one prototype mask that selects dark pixels."""
    model = parser.parse_model("""
        <ir_version: 8, opset_import: ["" : 17]>
        yolo (float[1, 3, 64, 64] images) => (float[1, 9, 4] boxes, float[1, 1, 64, 64] masks) {
            masks = Conv <kernel_shape = [1, 1]> (images, dark, level)
            boxes = Relu(proposals)
        }""")
    arrays = {"dark": -np.ones((1, 3, 1, 1)), "level": [1.2], "proposals": np.transpose(PROPOSALS)[None]}
    model.graph.initializer.extend(numpy_helper.from_array(np.float32(arrays[name]), name) for name in arrays)
    helper.set_model_props(model, {"imgsz": "[64, 64]", "names": str(names)})
    return model.SerializeToString()


def make_image(shift=0):
    return Image(render_spheres([(100, 64 + shift, 30), (150, 64, 30), (15, 160, 25)], (200, 256)), (np.nan, 2, 2))


def test_outlines_use_the_unit_of_positions():
    model = deserialize_model(build_onnx_file())
    frame, labels = model.analyse(make_image())
    found = labels.assemblies
    assert (len(frame), get_class_names(labels)) == (0, ["dimer", "isolated"])
    assert (found.size.tolist(), found.cut.tolist()) == ([-1, -1], [False, True])
    assert [*found.outlines[0].min(axis=0), *found.outlines[0].max(axis=0)] == pytest.approx(
        [140, 68, 360, 188], abs=12
    )
    assert found.gyration[0] == pytest.approx(2 * np.sqrt(25**2 + 30**2 / 2), rel=0.1)
    assert model.to_bytes() == build_onnx_file()


def test_threads_share_one_model():
    model, images = deserialize_model(build_onnx_file()), [make_image(shift) for shift in range(0, 16, 4)] * 10
    with ThreadPoolExecutor(4) as pool:
        for item, (_, labels) in zip(images, pool.map(model.analyse, images), strict=True):
            assert np.array_equal(labels.assemblies.outlines[0], model.analyse(item)[1].assemblies.outlines[0])


def test_other_onnx_files_are_refused():
    valid_file = build_onnx_file()
    for data, cause in (
        (build_onnx_file({0: "person"}), "person"),
        (valid_file[:200], "truncated"),
        (valid_file.replace(b"Relu", b"Nope"), "OpenCV"),
    ):
        with pytest.raises(InputError, match=cause):
            deserialize_model(data)
