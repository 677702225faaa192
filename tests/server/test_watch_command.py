"""`phasewatch watch`, and watched directories in `serve`, with real threads, events and signals."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import cv2
import pytest
import tifffile

from phasewatch.sources.directory.file_events import FileEventCollector
from phasewatch.store import open_run
from phasewatch_client import Subscriber
from tests.imaging.stacks.synthetic import draw_cores, make_lattice
from tests.server.daemons import DaemonProcess, is_complete
from tests.sources.pictures import draw_discs
from tests.support import PROGRAM, run_command, wait_until


def save_image(path, count):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(".png", draw_discs(count))[1])


def list_frames(path):
    with open_run(path) as run:
        return [(Path(result.frame.source).name, len(result.frame)) for result in run]


@contextmanager
def start_watch(directory, out, **streams):
    command = [PROGRAM, "watch", directory, "--model", "monolayer-threshold", "--out", out, "--settle", "0.2"]
    with subprocess.Popen([*command, "--dashboard", "off"], stdout=subprocess.PIPE, **streams) as process:
        try:
            assert process.stdout.readline().startswith(b"ready")
            yield process
        finally:
            process.kill()


def test_kill_and_clean_stop_neither_repeat_nor_miss_files(tmp_path):
    directory, run = tmp_path / "SEM ü 2", tmp_path / "out/SEM ü 2.h5"
    expected = [(f"{number}.png", number % 5 + 1) for number in range(120)]
    for name, count in expected:
        save_image(directory / name, count)
    before = {path: path.stat().st_ctime_ns for path in [directory, *directory.iterdir()]}
    with start_watch(directory, run.parent):
        wait_until(lambda: list_frames(run), "first frame")
    with start_watch(directory, run.parent) as process:
        wait_until(lambda: len(list_frames(run)) >= len(expected), "frame for every file")
        process.terminate()
        assert process.wait(180) == 0
    assert is_complete(run)
    assert {path: path.stat().st_ctime_ns for path in [directory, *directory.iterdir()]} == before

    with start_watch(directory, run.parent):
        assert not is_complete(run)
        save_image(tmp_path / "elsewhere/moved in.png", 2)
        (tmp_path / "elsewhere").rename(directory / "new")
        wait_until(lambda: len(list_frames(run)) > len(expected), "frame for the file that was moved in")
    assert list_frames(run) == [*expected, ("moved in.png", 2)]
    overlays = sorted((run.parent / "SEM ü 2-overlays").glob("*.png"))[: len(expected)]
    assert [file.name for file in overlays] == [f"{number:06}-{number}.png" for number in range(len(expected))]
    assert [file.read_bytes() for file in overlays] == [result.overlay for result in open_run(run)[: len(expected)]]


def test_log_has_a_line_for_each_file(tmp_path):
    directory, log = tmp_path / "sem", tmp_path / "log"
    save_image(directory / "good.png", 3)
    (directory / "cut.png").write_bytes((directory / "good.png").read_bytes()[:200])
    for name in ("notes.txt", "copy.png.part"):
        (directory / name).write_text("text")
    with log.open("w") as stream, start_watch(directory, tmp_path / "out", stderr=stream):
        wait_until(lambda: len(list_frames(tmp_path / "out/sem.h5")) == 2, "frame for both files")
    assert f"run sem: {directory / 'good.png'}: 3 particles; isolated 100%" in log.read_text()
    assert f"warning: run sem: not labelled: {directory / 'cut.png'}" in log.read_text()
    assert [log.read_text().count(f"skipping {directory / name}") for name in ("notes.txt", "copy.png.part")] == [1, 1]


def test_default_series_writes_overlays_and_publishes_events(tmp_path):
    directory, command = tmp_path / "sem", [PROGRAM, "watch", "sem", "--series"]
    directory.mkdir()
    with Subscriber(run="sem") as feed, subprocess.Popen(command, stdout=subprocess.PIPE, cwd=tmp_path) as process:
        try:
            assert process.stdout.readline().startswith(b"ready")
            assert feed.receive(0) is None
            for number in range(8):
                picture = draw_discs(1)
                cv2.circle(picture, (47 if number > 3 else 120, 48), 11, 220, -1)
                cv2.imwrite(directory / f"{number}.png", picture)
            alert = feed.receive(180)
        finally:
            process.kill()
    assert (alert.before, alert.after, alert.onset) == ("isolated", "dimer", 3)
    assert (tmp_path / "runs/sem-overlays/000004-4.png").exists()


def test_serve_watches_several_directories_with_their_own_models(tmp_path):
    stack, centers = draw_cores(make_lattice(2))
    (tmp_path / "sted").mkdir()
    tifffile.imwrite(tmp_path / "sted/a.tif", stack)
    save_image(tmp_path / "sem" / os.fsdecode(b"5 \xb5m.png"), 3)  # named by a PC with another code page
    (config := tmp_path / "daemon.toml").write_text(
        '[[watch]]\nfolder = "sem"\nmodel = "monolayer-threshold"\nsettle = 0.1\n'
        '[[watch]]\nfolder = "sted"\nmodel = "spheres"\nrun = "stacks"\nimages = { voxel = [80, 30, 30] }\n'
    )
    with DaemonProcess(tmp_path, config) as daemon:
        assert wait_until(lambda: list_frames(daemon.out / "stacks.h5"), "stack") == [("a.tif", len(centers))]
        assert [count for _, count in wait_until(lambda: list_frames(daemon.out / "sem.h5"), "image")] == [3]
        assert daemon.stop() == 0
    assert is_complete(daemon.out / "sem.h5")
    assert is_complete(daemon.out / "stacks.h5")


@pytest.mark.parametrize(
    ("directory", "out", "cause"), [("gone", "out", "existing directory"), (".", "runs", "watched directory")]
)
def test_invalid_directories_are_refused_before_any_write(tmp_path, directory, out, cause):
    done = run_command("watch", directory, "--model", "monolayer-threshold", "--out", out, cwd=tmp_path)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert cause in done.stderr
    assert "watch[0]" not in done.stderr
    assert not list(tmp_path.iterdir())


def test_run_cannot_watch_its_own_overlays(tmp_path):
    (tmp_path / "sem-overlays").mkdir()
    done = run_command("watch", "sem-overlays", "--model", "monolayer", "--out", ".", "--run", "sem", cwd=tmp_path)
    assert (done.returncode, "watched directory" in done.stderr) == (2, True)


def test_file_events_resume_after_the_directory_is_recreated(tmp_path):
    directory = tmp_path / "scope"
    collector = FileEventCollector(str(directory))

    def write_and_check_event():
        (directory / "a").write_text("a")
        return str(directory / "a") in collector.take_paths()

    try:
        for _ in range(2):
            directory.mkdir()
            wait_until(write_and_check_event, "event")
            shutil.rmtree(directory)
            wait_until(lambda: not collector.take_paths(), "end of events")
    finally:
        collector.close()
