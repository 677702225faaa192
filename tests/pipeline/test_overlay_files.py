"""The directory of PNG files beside a run of images."""

import os
import shutil
from dataclasses import replace

import cv2
import pytest

import phasewatch as pw
from phasewatch.pipeline.analysis import analyze_item
from phasewatch.pipeline.recorder import Placement, Recorder, finish_file
from phasewatch.store import OverlayDirectory, make_failed_result
from phasewatch_schemas.frame import Image
from tests.server.daemons import load_quartz_frames
from tests.sources.pictures import draw_discs
from tests.support import run_command

MODEL = pw.load_model("monolayer-threshold")


def make_image_result(source, overlay=b"picture"):
    return replace(analyze_item(MODEL, Image(draw_discs(1), source=source)), overlay=overlay)


def read_files(directory):
    return {file.name: file.read_bytes() for file in directory.iterdir()}


@pytest.fixture
def recorder(tmp_path):
    recorder = Recorder.create(tmp_path / "run.h5", MODEL)
    with recorder.writer:
        yield recorder


def test_label_writes_overlays_and_keeps_those_of_an_earlier_run(tmp_path):
    for count, directory in (1, "run-overlays"), (2, "run-overlays-2"):
        cv2.imwrite(tmp_path / "gold 5.0 kV.tif", draw_discs(count))
        done = run_command("label", "monolayer-threshold", "gold 5.0 kV.tif", "-o", "run.h5", cwd=tmp_path)
        assert f"overlays: {directory}\n" in done.stdout
        assert read_files(tmp_path / directory) == {
            "000000-gold 5.0 kV.png": pw.open_run(tmp_path / "run.h5").overlay(0)
        }
        (tmp_path / "run.h5").unlink()
    assert read_files(tmp_path / "run-overlays") != read_files(tmp_path / "run-overlays-2")


def test_names_neither_collide_nor_escape(tmp_path, recorder):
    names = {
        "day 1/a.tif": "000000-a.png",
        "day 2/a.tif": "000001-a.png",
        "..\\..\\C:<b>\n.tif": "000002-.._.._C__b__.png",
        "../..": "000003-...png",
        "ü" * 125 + ".tif": f"000004-{'ü' * 60}.png",
        os.fsdecode(b"5 \xb5m.png"): "000005-5 _udcb5m.png",
    }
    for source in names:
        recorder.append(make_image_result(source))
    recorder.append(make_failed_result("broken", "b.tif"))
    recorder.finish()
    assert sorted(read_files(tmp_path / "run-overlays")) == list(names.values())


def test_relabelled_image_gets_a_new_file_and_user_edits_stay(tmp_path, recorder):
    directory = tmp_path / "run-overlays"
    recorder.append(make_image_result("a.tif"))
    recorder.append(make_failed_result("cut short", "b.tif"))
    recorder.append(make_image_result("b.tif"), Placement(supersedes=1))
    recorder.commit()
    (directory / "000000-a.png").write_bytes(b"annotated")
    (directory / "000001-b.png").rename(directory / "000002-c.png")
    recorder.append(make_image_result("a.tif", b"second"), Placement(supersedes=0))
    recorder.append(make_image_result("c.tif", b"other"))
    recorder.finish()
    assert read_files(directory) == {
        "000000-a.png": b"annotated",
        "000000v2-a.png": b"second",
        "000002-c.png": b"picture",
    }
    shutil.rmtree(directory)
    Recorder.resume(tmp_path / "run.h5").finish()
    assert not directory.exists()


def test_overlays_pending_at_a_kill_are_written_later(tmp_path, recorder, monkeypatch):
    recorder.append(make_image_result("a.tif"))
    recorder.commit()
    with monkeypatch.context() as patch:
        patch.setattr(OverlayDirectory, "write_pending", lambda *_: None)
        recorder.append(make_image_result("b.tif"))
        recorder.commit()
        (tmp_path / "run-overlays/.phasewatch-draft").write_bytes(b"pic")
        recorder.writer.close()
    finish_file(tmp_path / "run.h5")
    assert read_files(tmp_path / "run-overlays") == {"000000-a.png": b"picture", "000001-b.png": b"picture"}


def test_unwritable_directory_loses_no_frame_and_is_retried(tmp_path, recorder, caplog):
    recorder.append(make_image_result("a.tif"))
    (tmp_path / "run-overlays").touch()
    for _ in range(2):
        recorder.commit()
    assert (recorder.writer.committed_count, caplog.text.count("overlays cannot be written")) == (1, 1)
    (tmp_path / "run-overlays").unlink()
    recorder.commit()
    assert read_files(tmp_path / "run-overlays") == {"000000-a.png": b"picture"}


def test_simulation_gets_no_overlay_directory(tmp_path):
    recorder = Recorder.create(tmp_path / "run.h5", pw.load_model("silica"))
    recorder.append(analyze_item(recorder.model, load_quartz_frames()[0]))
    recorder.finish()
    assert [file.name for file in tmp_path.iterdir()] == ["run.h5"]
