import csv
from dataclasses import replace

import cv2
import numpy as np
import openpyxl
import pytest

import phasewatch as pw
from phasewatch.cli.export import export
from phasewatch.pipeline.recorder import Placement, Recorder
from phasewatch.store import RunWriter, make_failed_result, open_run
from phasewatch.store.export import export_run
from phasewatch_schemas.columns import ColumnSpec
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import Image
from phasewatch_schemas.labels import Event
from tests.store.factories import MONOLAYER, FakeModel, make_image_result, make_result, write_run


@pytest.fixture
def simulation(tmp_path):
    with RunWriter.create(tmp_path / "a.h5", FakeModel(("fcc", "<b>$x^$"))) as writer:
        for seed in range(3):
            writer.append(make_result(seed, 4, species=["O"] * 4, scalars={"temperature": 300 + seed, "step": -1}))
        writer.append(make_result(7, 2, species=["Si", "O"]), supersedes=0)
        writer.add_events([Event("transition", "fcc", "<b>$x^$", 1, 2, 2)])
        writer.commit()
    with open_run(writer.path) as run:
        yield run


def test_frame_and_event_tables(simulation):
    frames, events = simulation.to_dataframe(), simulation.to_dataframe("events")
    assert (frames["step"].tolist(), frames["step_"].tolist()[1]) == ([70, 10, 20], -1)
    np.testing.assert_equal(frames["temperature"].to_numpy(), [np.nan, 301, 302])
    np.testing.assert_equal(frames["share_fcc"].to_numpy(), simulation.shares[:, 0])
    assert events[["onset_temperature", "midpoint_temperature", "midpoint_step"]].to_numpy().tolist() == [
        [301, 302, 20]
    ]
    with pytest.raises(InputError, match="one of frames"):
        simulation.to_dataframe("atoms")


def test_the_particle_table_follows_the_timeline(simulation):
    table = simulation.to_dataframe("particles", slice(2))
    assert (table["frame"].tolist(), table["species"].tolist()[:2]) == ([0, 0, 1, 1, 1, 1], ["Si", "O"])
    last = simulation.to_dataframe("particles", -1)
    np.testing.assert_equal(last[["x", "y", "z"]].to_numpy(), simulation[2].frame.positions)
    np.testing.assert_equal(last["embedding_3"].to_numpy(), simulation[2].labels.embedding[:, 2])


def test_the_notebook_display_escapes_names(simulation, tmp_path):
    html = simulation._repr_html_()
    assert all(part in html for part in ("data:image/png", "&lt;b&gt;$x^$", "midpoint_temperature"))
    assert "0 frames" in open_run(write_run(tmp_path / "empty.h5", []))._repr_html_()


def make_image(radii, is_cut, source, pixel_nm=2.5):
    result = make_image_result(0)
    result.frame.radii, result.frame.source = np.float32(radii), source
    return replace(result, pixel_nm=pixel_nm, columns={"particles/cut": np.array(is_cut, bool)})


@pytest.fixture
def images(tmp_path):
    results = [make_image([50, 1, 2], [1, 0, 0], "=1+1.tif"), make_image([3, 4, 5], [0, 0, 0], "#N/A\x01")]
    results += [make_image([9, 9, 9], [0, 0, 0], "c.png", np.nan), make_failed_result("truncated", "d.png")]
    return write_run(tmp_path / "a.h5", results, MONOLAYER, columns=[ColumnSpec("cut", "particle", "bool")])


def test_sizes_exclude_cut_particles_and_never_pool_different_units(images):
    table = open_run(images).to_dataframe("sizes")
    assert table["unit"].tolist() == ["nm", "nm", "px", "", "nm", "px"]
    assert table["count"].fillna(-1).tolist() == [2, 3, 3, -1, 5, 3]
    names = ["cut_count", "mean_diameter", "sd", "cv", "d10", "d50", "d90", "assemblies_isolated", "assemblies_dimer"]
    assert table.loc[4, names].tolist() == pytest.approx([1, 6, 10**0.5, 10**0.5 / 6, 2.8, 6, 9.2, 0, 2])


def test_sizes_of_a_run_that_marks_only_assemblies_as_cut(tmp_path):
    result = make_image_result(0)
    row = open_run(write_run(tmp_path / "a.h5", [result], MONOLAYER)).to_dataframe("sizes").loc[0]
    assert (row["count"], row["mean_diameter"]) == (2, pytest.approx(2 * result.frame.radii[1:].mean()))


@pytest.mark.parametrize("table", ["particles", "assemblies", "sizes"])
def test_every_row_with_a_length_names_its_unit_and_file(images, tmp_path, table):
    export_run(images, tmp_path / "out.csv", table=table)
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        assert {("'=1+1.tif", "nm"), ("c.png", "px")} <= {(row["source"], row["unit"]) for row in csv.DictReader(file)}


def test_a_workbook_stores_text_as_text(images, tmp_path, monkeypatch):
    export_run(images, tmp_path / "out.xlsx")
    workbook = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert workbook.sheetnames == ["sizes", "shares", "assemblies"]
    cells = [workbook["sizes"][name] for name in ("B2", "B3", "F2")]
    assert [(cell.value, cell.data_type) for cell in cells] == [("=1+1.tif", "s"), ("#N/A\ufffd", "s"), (3, "n")]
    monkeypatch.setattr("phasewatch.store.export.spreadsheets.MAX_SHEET_ROWS", 8)
    with pytest.raises(InputError, match="particles has 9 rows"):
        export_run(images, tmp_path / "large.xlsx", table="particles")


def test_the_command_exports_motion_tables_and_outlines(tmp_path):
    recorder = Recorder.create(tmp_path / "run.h5", pw.load_model("monolayer-threshold"))
    for index in range(6):
        pixels = np.zeros((128, 128), np.uint8)
        for x, y in (30 + index, 30), (90, 40 - index), (60, 90):
            cv2.circle(pixels, (x, y), 11, 220, -1)
        image = Image(pixels, step=index, source=str(tmp_path / f"{index}.png"))
        recorder.append(recorder.analyzer.analyze(image), Placement())
    recorder.finish()
    run = open_run(tmp_path / "run.h5")
    export(run.path, tmp_path / "out.xlsx")
    assert {"sizes", "msd", "motion", "lifetimes"} <= set(openpyxl.load_workbook(tmp_path / "out.xlsx").sheetnames)
    export(run.path, tmp_path / "msd.csv", table="msd")
    assert "lag_time" in (tmp_path / "msd.csv").read_text()
    export(run.path, tmp_path / "outlines", format="outlines")
    assert len(list(tmp_path.glob("outlines/*.json"))) == 6
    assert run.to_dataframe("sizes")["mean_diameter"].iloc[-1] == pytest.approx(22.5, abs=1.5)
