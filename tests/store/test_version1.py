"""Runs that the first release wrote. Every later release must read them: never regenerate the archive."""

import tarfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from phasewatch.store import RunWriter, open_run
from phasewatch_schemas.columns import ColumnSpec
from phasewatch_schemas.labels import Event
from tests.store.factories import make_result


@pytest.fixture
def directory(tmp_path):
    with tarfile.open(Path(__file__).with_name("version1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


@pytest.mark.parametrize("name", ["finished", "open"])
def test_a_simulation_opens_and_resumes(directory, name):
    with open_run(directory / f"{name}.h5") as run:
        run.verify()
        assert (run.classes, run.complete, run.state) == (("fcc", "flüssig"), name == "finished", b"state")
        assert (run.steps[:2].tolist(), run.errors[2], run.read_value(3, "lost")) == ([100, 200], "cut short", 4)
        assert run.events == [Event("transition", "fcc", "flüssig", 0, 1)]
        frame, labels = run[1].frame, run[1].labels
        assert (frame.species.tolist(), frame.ids.tolist(), frame.time) == (["Si", "O", "Si"], [7, 5, 9], 50)
        np.testing.assert_array_equal(frame.cell, np.diag([10, 11, 12]))
        np.testing.assert_array_equal(labels.label, [1, -2, -1])
        np.testing.assert_array_equal(labels.novelty, [0.25, np.nan, 8])
        np.testing.assert_array_equal(run.particle(9).position, [[6, 7, 8], [8, 9, 10]])
    with RunWriter.resume(directory / f"{name}.h5") as writer:
        writer.add_columns([ColumnSpec("energy", "frame", "float64")])
        writer.append(replace(make_result(30), columns={"frames/energy": 2.5}))
        writer.finish()
    assert open_run(writer.path).steps[[0, -1]].tolist() == [100, 300]
    np.testing.assert_array_equal(open_run(writer.path).per_frame("energy"), [np.nan] * 4 + [2.5])


@pytest.mark.parametrize("resume", [False, True])
def test_images_open(directory, resume):
    if resume:
        RunWriter.resume(directory / "images.h5").finish()
    (image,) = open_run(directory / "images.h5")
    assert image.is_image
    assert (image.pixel_nm, image.overlay, image.labels.doubt) == (2.5, b"picture", "blurred")
    assert image.display_tiff == b""
    assert (image.frame.radii.tolist(), image.labels.assemblies.size.tolist()) == ([1.5, 1.5], [2])
    np.testing.assert_array_equal(image.labels.assemblies.outlines, [[[0, 0], [6, 0], [3, 3]]])
