import json

import cv2
import numpy as np
import pytest

from phasewatch import load_model, open_run
from phasewatch.imaging.outline_export import export_outlines
from phasewatch.pipeline.recorder import Placement, Recorder
from phasewatch.training.monolayer.annotations import read_annotated_images
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import Image
from tests.imaging.micrographs import render_spheres

DISCS = np.array([[30, 40, 12], [80, 50, 20]], float)


@pytest.fixture
def directory(tmp_path):
    cv2.imwrite(tmp_path / "a.png", render_spheres(DISCS, (100, 120)))
    return tmp_path


def make_mask(values):
    row, column = np.indices((100, 120))
    return sum(value * (np.hypot(column - x, row - y) <= r) for value, (x, y, r) in zip(values, DISCS, strict=True))


def make_labelme(*shapes):
    return json.dumps(
        {"shapes": [{"shape_type": kind, "points": np.asarray(points).tolist()} for kind, points in shapes]}
    )


def write_annotation(path, content):
    if isinstance(content, str):
        path.write_bytes(content.encode())
    else:
        cv2.imwrite(path, content.astype(np.uint16))


RING = np.exp(2j * np.pi * np.arange(60) / 60).view(float).reshape(-1, 2)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "x,y,radius\n30,40,12\n80,50,20"),
        ("a.csv", "\ufeff ,Area,X,Y\r\n1,452.4,30,40\r\n2,1256.6,80,50\r\n\r\n"),
        ("a.json", make_labelme(("circle", [[30.5, 40.5], [30.5, 52.5]]), ("polygon", 20 * RING + (80.5, 50.5)))),
        ("a.csv", "x;y;radius\n30,0;40,0;12,0\n;;\n80;50;20"),
        ("a.CSV", "x,y,radius\n30,40,12\n80,50,20"),
        ("a_mask.PNG", make_mask([255, 255])),
        ("a_mask.tif", make_mask([7, 900])),
    ],
    ids=["table", "ImageJ", "LabelMe", "semicolons", "upper case", "binary mask", "numbered mask"],
)
def test_all_formats_give_the_same_discs(directory, name, content):
    write_annotation(directory / name, content)
    (annotated,) = read_annotated_images([directory])
    assert annotated.discs == pytest.approx(DISCS, abs=0.2)
    assert not annotated.cut.any()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("b.csv", "", "exactly one of a.csv"),
        ("a.csv", "x,y,radius\n", "no image with an annotated particle"),
        ("a.csv", "30,40,12", "first line"),
        ("a.csv", "x,y,radius\n30,5,40,12", "line 2 has 4 values"),
        ("a.csv", "x,y,radius\n30,40,n/a", "a.csv: line 2"),
        ("a.csv", "x,y,radius\n30,40,12\nnan,40,12", "particle 2"),
        ("a.csv", "x,y,radius\n0.3,0.4,0.12", "unit is pixels"),
        ("a.json", make_labelme(("rectangle", [[1, 1], [9, 9]])), "rectangle"),
        ("a.json", "{", "a.json"),
        ("a_mask.png", np.ones((10, 10)), "10 x 10"),
    ],
)
def test_invalid_annotation_error_names_the_cause(directory, name, content, cause):
    write_annotation(directory / name, content)
    with pytest.raises(InputError, match=cause):
        read_annotated_images([directory])


def test_mask_may_include_the_data_bar(directory):
    write_annotation(directory / "a_mask.png", np.pad(make_mask([1, 2]), [(0, 12), (0, 0)]))
    assert read_annotated_images([directory])[0].discs == pytest.approx(DISCS, abs=0.2)


def test_one_unusable_particle_is_named_and_skipped(directory, caplog):
    mask = make_mask([1, 2])
    mask[90:92, 10:110] = 7
    write_annotation(directory / "a_mask.png", mask)
    assert read_annotated_images([directory])[0].discs == pytest.approx(DISCS, abs=0.2)
    assert "a_mask.png: skipped: the region with value 7 at x=60, y=90" in caplog.text


@pytest.mark.parametrize("stretch", [1, 1.25])
def test_exported_outlines_read_back_and_are_never_replaced(directory, stretch):
    pixels = cv2.resize(render_spheres(DISCS, (100, 120)), None, fx=1, fy=1 / stretch, interpolation=cv2.INTER_AREA)
    image = Image(pixels, (np.nan, 2.5 * stretch, 2.5), source=str(directory / "a.png"))
    recorder = Recorder.create(directory / "run.h5", load_model("monolayer"))
    recorder.append(recorder.analyzer.analyze(image), Placement())
    recorder.finish()
    output_directory = directory / "outlines"
    with open_run(directory / "run.h5") as run:
        export_outlines(run, output_directory)
        expected = DISCS / np.array([1, stretch, stretch**0.5])
        assert read_annotated_images([output_directory])[0].discs == pytest.approx(expected, abs=1)
        (output_directory / "a.json").write_text("corrected")
        assert "kept 1 existing" in export_outlines(run, output_directory)
    assert (output_directory / "a.json").read_text() == "corrected"
