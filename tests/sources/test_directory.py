"""The directory source on a real pipeline and run file, with a simulated clock."""

import errno
import os
import shutil
from contextlib import ExitStack, closing
from pathlib import Path
from unittest.mock import create_autospec

import cv2
import numpy as np
import pytest
import tifffile

from phasewatch.executors import start_executor
from phasewatch.model import load_model
from phasewatch.pipeline.pipeline import Pipeline, ResultsLostError
from phasewatch.pipeline.policy import SharedLoad
from phasewatch.pipeline.recorder import Recorder
from phasewatch.sources.directory.ingester import FileIngester
from phasewatch.sources.directory.source import DirectorySource
from phasewatch.store import open_run
from phasewatch_schemas.images import ImageOptions
from phasewatch_schemas.watch import WatchConfig
from tests.imaging.stacks.synthetic import draw_cores, make_lattice
from tests.readers.images.test_library_formats import import_optional
from tests.sources.pictures import draw_discs
from tests.support import wait_until


def format_dump(*steps):
    atoms = "".join(f"{n + 1} 1 {x} {y} {z:.3f}\n" for n, (x, y, z) in enumerate(np.ndindex(3, 3, 3)))
    box = "ITEM: BOX BOUNDS pp pp pp\n" + "0 3\n" * 3
    return "".join(
        f"ITEM: TIMESTEP\n{s}\nITEM: NUMBER OF ATOMS\n27\n{box}ITEM: ATOMS id type x y z\n{atoms}" for s in steps
    )


class ManualSource(DirectorySource):
    def poll(self):
        scan, self.next_scan = self.next_scan, None
        yield from self.scan(*scan) if scan else ()


class Harness:
    def __init__(self, parent):
        self.directory, self.path, self.now = parent / "scope", parent / "scope.h5", 0.0
        self.directory.mkdir()
        self._stack = ExitStack()

    def start(self, model="monolayer-threshold", **images):
        self.stop()
        recorder = Recorder.resume(self.path) if self.path.exists() else Recorder.create(self.path, load_model(model))
        load = SharedLoad(self._stack.enter_context(start_executor()))
        self.pipeline = self._stack.enter_context(closing(Pipeline(recorder, load, commit_interval=60)))
        config = WatchConfig(str(self.directory), model, images=ImageOptions(**images))
        self.source = ManualSource(config, recorder.model.inputs)
        self.pipeline.set_source(self.source)
        self._known_paths = set()

    def stop(self):
        self._stack.close()

    def scan(self, event_paths):
        self.source.next_scan = self.now, event_paths
        while self.pipeline.advance():
            self.pipeline.wait()

    def read_timeline(self):
        """Return the file name and the particle count or error of each frame."""
        self.pipeline.commit()
        with open_run(self.path) as run:
            self.steps, self.stored, self.results = run.steps.tolist(), run.stored.tolist(), list(run)
        return [(Path(each.frame.source).name, each.error or len(each.frame)) for each in self.results]

    def save(self, name, pixels):
        (self.directory / name).parent.mkdir(parents=True, exist_ok=True)
        if name.endswith(".tif"):
            tifffile.imwrite(self.directory / name, pixels, photometric="minisblack")
        else:
            (self.directory / name).write_bytes(cv2.imencode(".png", pixels)[1])
        return self.directory / name

    def advance(self, seconds):
        """Scan once per simulated second, with an event for every file, and return the timeline."""
        start = self.now
        for self.now in range(int(start), int(start) + seconds + 1):
            self._known_paths |= set(map(str, self.directory.rglob("*")))
            self.scan(self._known_paths)
        return self.read_timeline()


@pytest.fixture
def harness(tmp_path, monkeypatch):
    monkeypatch.setattr("phasewatch.sources.directory.source._RESCAN_SECONDS", 600)
    harness = Harness(tmp_path)
    yield harness
    harness.stop()


def test_each_image_is_labelled_once_in_natural_order_across_restarts(harness):
    for name, count in [("10.png", 3), ("9.png", 2), ("day 2/Probe ü.PNG", 1)]:
        harness.save(name, draw_discs(count))
    for name in ("._9.png", ".hidden/1.png", "copy.png.part", "MetaData/logo.png", "Thumbs.db"):
        harness.save(name, draw_discs(1))
    harness.start()
    assert harness.advance(0) == []
    assert harness.advance(1) == [("9.png", 2), ("10.png", 3), ("Probe ü.PNG", 1)]
    harness.stop()
    harness.save("while down.png", draw_discs(4))
    harness.start()
    assert harness.advance(20)[3:] == [("while down.png", 4)]
    assert harness.stored == [0, 1, 2, 3]


def test_only_changed_content_supersedes_a_frame(harness):
    path = harness.save("a.tif", draw_discs(2))
    harness.save("b.tif", draw_discs(3))
    harness.start()
    harness.advance(1)
    os.utime(path, (0, 0))
    assert (harness.advance(2), harness.stored) == ([("a.tif", 2), ("b.tif", 3)], [0, 1])
    os.utime(harness.save("a.tif", draw_discs(4)), (0, 0))  # the same size and time
    assert (harness.advance(2), harness.stored) == ([("a.tif", 4), ("b.tif", 3)], [2, 1])
    harness.start()
    harness.save("a.tif", draw_discs(1))
    assert (harness.advance(2), harness.stored) == ([("a.tif", 1), ("b.tif", 3)], [3, 1])


def test_rename_repeats_nothing_but_a_copy_is_a_new_image(harness):
    harness.save("day/snap.png", draw_discs(2))
    harness.start()
    harness.advance(1)
    (harness.directory / "day/snap.png").rename(harness.directory / "day/good.png")
    assert harness.advance(2) == [("good.png", 2)]
    harness.save("day/snap.png", draw_discs(3))
    assert harness.advance(2) == [("good.png", 2), ("snap.png", 3)]
    harness.start()
    (harness.directory / "day").rename(harness.directory / "archive")
    shutil.copy2(harness.directory / "archive/good.png", harness.directory / "copy.png")
    assert harness.advance(2) == [("good.png", 2), ("snap.png", 3), ("copy.png", 2)]
    harness.pipeline.recorder.finish()
    names = ["archive/good.png", "archive/snap.png", "copy.png"]
    assert open_run(harness.path).sources == [str(harness.directory / name) for name in names]
    harness.start()
    (harness.directory / "copy.png").rename(harness.directory / "a much longer name than any before.png")
    assert [name[:6] for name, _ in harness.advance(2)] == ["good.p", "snap.p", "a much"]


@pytest.mark.parametrize("restart", [False, True])
def test_grown_touched_and_renamed_movie_is_not_read_again(harness, restart, monkeypatch):
    movie, path = np.array([draw_discs(count) for count in (1, 2, 3)]), harness.directory / "a.tif"
    harness.start(series=True)
    for change in (
        lambda: harness.save("a.tif", movie[:2]),
        lambda: harness.save("a.tif", movie),
        lambda: os.utime(path, (0, 0)),
        lambda: path.rename(path.with_name("b.tif")),
    ):
        change()
        harness.advance(2)
        if restart:
            harness.start(series=True)
    assert harness.stored == [0, 1, 2]
    reads = []
    monkeypatch.setattr(
        "phasewatch.sources.directory.ingester.read_images", lambda *arguments: reads.append(arguments) or []
    )
    harness.start(series=True)
    assert (len(harness.advance(2)), reads) == (3, [])


def test_rename_onto_a_known_name_repeats_nothing(harness):
    first, second = harness.save("1.png", draw_discs(1)), harness.save("2.png", draw_discs(2))
    harness.start()
    harness.advance(1)
    first.replace(second)
    for _ in range(2):
        assert (harness.advance(2), harness.stored) == ([("2.png", 1), ("2.png", 2)], [0, 1])
        harness.start()


@pytest.mark.parametrize("restart", [False, True])
def test_name_reused_after_deletion_supersedes_nothing(harness, restart):
    path = harness.save("001.tif", np.array([draw_discs(1), draw_discs(2)]))
    harness.start(series=True)
    harness.advance(1)
    path.unlink()
    if restart:
        harness.start(series=True)
    harness.advance(0)
    harness.save("001.tif", draw_discs(3))
    assert [count for _, count in harness.advance(1)] == [1, 2, 3]
    harness.start(series=True)
    harness.advance(0)
    harness.save("001.tif", draw_discs(4))
    assert [count for _, count in harness.advance(1)] == [1, 2, 4]


def test_remounted_directory_is_resumed(harness):
    harness.save("a.png", draw_discs(2))
    harness.start()
    harness.advance(1)
    harness.directory = Path(
        shutil.copytree(harness.directory, harness.directory.with_name("moved"), copy_function=shutil.copy)
    )
    harness.start()
    assert (harness.advance(2), harness.stored) == ([("a.png", 2)], [0])


@pytest.mark.parametrize("preallocated", [False, True])
def test_slowly_written_file_is_labelled_only_when_complete(harness, preallocated):
    path = harness.save("slow.tif", draw_discs(5))
    content = path.read_bytes()
    harness.start()
    for length in (0, 100, content.index(draw_discs(5)[0].tobytes()) + 200 * 40, len(content) - 900):
        path.write_bytes(content[:length].ljust(len(content) * preallocated, b"\0"))
        assert harness.advance(8) == []
    path.write_bytes(content)
    assert (harness.advance(1), harness.stored) == ([("slow.tif", 5)], [0])


def test_corrupt_file_is_recorded_once_and_superseded_when_repaired(harness):
    path = harness.save("broken.tif", draw_discs(2))
    path.write_bytes(path.read_bytes()[:999])
    harness.save("good.png", draw_discs(1))
    harness.start()
    assert harness.advance(9) == [("good.png", 1)]
    assert "truncated" in harness.advance(1)[1][1]
    harness.start()
    assert len(harness.advance(20)) == 2
    harness.save("broken.tif", draw_discs(2))
    assert (harness.advance(1), harness.stored) == ([("good.png", 1), ("broken.tif", 2)], [0, 2])


def test_unopenable_file_is_reported_and_retried(harness, monkeypatch):
    path, original_open = harness.save("a.png", draw_discs(2)), Path.open

    def open_locked(self, *args, **options):
        if self == path:
            raise PermissionError(13, "Permission denied")
        return original_open(self, *args, **options)

    harness.start()
    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", open_locked)
        assert harness.advance(100) == [("a.png", f"{path}: it cannot be read: Permission denied")]
    assert (harness.advance(60), harness.stored) == ([("a.png", 2)], [1])


def test_resized_movie_changes_only_the_affected_frames(harness):
    movie = np.array([draw_discs(count) for count in (1, 2, 3, 4)])
    harness.save("a.png", draw_discs(5))
    harness.save("movie.tif", movie[:2])
    harness.start(series=True)
    harness.advance(1)
    harness.start(series=True)
    harness.save("movie.tif", movie)
    assert [count for _, count in harness.advance(1)] == [5, 1, 2, 3, 4]
    assert harness.steps == harness.stored == [0, 1, 2, 3, 4]
    harness.save("movie.tif", movie[:3])
    assert "saved again without this image" in harness.advance(1)[4][1]
    assert harness.stored == [0, 1, 2, 3, 5]


def test_series_keeps_its_order_when_one_image_is_slow(harness):
    path = harness.save("1.png", draw_discs(1))
    path.write_bytes(path.read_bytes()[:999])
    harness.save("2.png", draw_discs(2))
    harness.start(series=True)
    assert harness.advance(5) == []
    harness.save("1.png", draw_discs(1))
    assert harness.advance(1) == [("1.png", 1), ("2.png", 2)]


def test_late_side_file_supplies_the_scale(harness):
    harness.save("a.png", draw_discs(2))
    harness.start()
    harness.advance(1)
    (harness.directory / "a.txt").write_text("[SemImageFile]\nPixelSize=12.5\n")
    assert harness.advance(1) == [("a.png", 2)]
    assert harness.results[0].pixel_nm == 12.5


def test_slices_become_one_frame_and_a_voxel_size_may_follow(harness):
    stack, centers = draw_cores(make_lattice(2))
    harness.start("spheres")
    for z, plane in enumerate(stack):
        harness.save(f"scan_z{z:02}_ch00.tif", plane)
        if z in (0, 1, 9):
            assert harness.advance(2) == []
    ((name, error),) = harness.advance(3)
    assert name == "scan_z00_ch00.tif"
    assert "give --voxel" in error
    harness.start("spheres", voxel=(80, 30, 30))
    assert (harness.advance(3), harness.stored) == ([(name, len(centers))], [1])
    (harness.directory / name).unlink()  # as an archiver does, slice by slice
    assert (harness.advance(20), harness.stored) == ([(name, len(centers))], [1])


def test_growing_trajectory_yields_each_complete_frame_once(harness):
    (harness.directory / "log.lammps").write_text("LAMMPS (2025)\nStep Temp\n0 1.0\n")
    path = harness.directory / "run.dump"
    path.write_text(format_dump(0, 10, 20)[:-99])
    harness.start("spheres")
    assert harness.advance(1) == [("run.dump", 27)] * 2
    harness.start("spheres")
    path.write_text(format_dump(0, 10, 20, 30))
    harness.advance(1)
    path.rename(path.with_name("kept.dump"))
    harness.advance(1)
    assert harness.steps == [0, 10, 20, 30]


@pytest.mark.parametrize(("cut", "superseded"), [(99, True), (3, True), (1, False)])
def test_long_pause_in_mid_frame_loses_nothing(harness, cut, superseded):
    (path := harness.directory / "run.dump").write_text(format_dump(0, 10)[:-cut])
    harness.start("spheres")
    assert len(harness.advance(59)) == 1
    assert len(harness.advance(2)) == 2
    harness.start("spheres")
    assert len(harness.advance(70)) == 2
    path.write_text(format_dump(0, 10, 20))
    assert harness.advance(1) == [("run.dump", 27)] * 3
    assert (harness.steps, harness.stored) == ([0, 10, 20], [0, 2, 3] if superseded else [0, 1, 2])


def test_scans_alone_detect_changes_and_survive_a_missing_root(harness):
    def scan_until(expected):
        def has_expected_counts():
            harness.now += 1
            harness.scan(set())
            return [count for _, count in harness.read_timeline()] == expected

        wait_until(has_expected_counts, f"frames of {expected} particles")

    harness.start()
    scan_until([])
    harness.save("deep/er/a.tif", draw_discs(1))
    scan_until([1])
    harness.save("deep/er/a.tif", draw_discs(2))
    scan_until([2])
    away = harness.directory.rename(harness.directory.with_name("away"))
    wait_until(lambda: harness.scan(set()) or "cannot be listed" in harness.source.problem, "problem")
    away.rename(harness.directory)
    harness.save("b.tif", draw_discs(3))
    scan_until([2, 3])
    assert harness.source.problem == ""


@pytest.mark.parametrize("replacement", ["other path", "rotated while stopped", "rotated while watched"])
def test_another_directory_with_equal_file_names_supersedes_nothing(harness, replacement):
    for name in ("1.png", "2.png", "3.png"):
        harness.save(name, draw_discs(int(name[0])))
    harness.start()
    harness.advance(1)
    if replacement == "other path":
        harness.directory = harness.directory.with_name("other")
    else:
        harness.directory.rename(harness.directory.with_name("yesterday"))
    for name, count in ("1.png", 4), ("2.png", 5), ("3.png", 1):
        os.utime(harness.save(name, draw_discs(count)), (count, count))
    if replacement != "rotated while watched":
        harness.start()
    wait_until(lambda: len(harness.advance(2)) == 6, "six frames")
    assert [count for _, count in harness.advance(0)] == [1, 2, 3, 4, 5, 1]
    assert harness.stored == list(range(6))


def test_replaced_directory_supersedes_nothing_after_a_restart_in_mid_backlog(harness):
    harness.save("3.png", draw_discs(1))
    harness.start()
    harness.advance(1)
    harness.stop()
    for name, count in ("1.png", 2), ("2.png", 3):
        harness.save(name, draw_discs(count))
    os.utime(harness.save("3.png", draw_discs(4)), (0, 0))
    (path := harness.directory / "3.png").write_bytes((content := path.read_bytes())[:999])  # delays this file
    harness.start()
    assert len(harness.advance(1)) == 3
    path.write_bytes(content)
    harness.start()
    assert [count for _, count in harness.advance(1)] == [1, 2, 3, 4]


def test_rewritten_trajectory_starts_a_series(harness):
    (path := harness.directory / "run.dump").write_text(format_dump(0, 10))
    harness.start("spheres")
    harness.advance(1)
    path.write_text(format_dump(20, 30, 40))
    assert len(harness.advance(1)) == 5
    assert open_run(harness.path).per_frame("restarts").tolist() == [False, False, True, False, False]


def test_concurrent_trajectories_are_never_one_series(harness):
    harness.start("spheres")
    for name, steps in ("a", [0, 10]), ("b", [0, 15]), ("a", [0, 10, 20, 30]), ("b", [0, 15, 35]):
        (harness.directory / f"{name}.dump").write_text(format_dump(*steps))
        harness.advance(1)
    assert np.flatnonzero(open_run(harness.path).per_frame("restarts")).tolist() == [2, 4, 6]


def test_another_directory_starts_a_new_image_series(harness):
    for name in ("first", "second"):
        harness.directory = harness.directory.with_name(name)
        for count in (1, 2):
            harness.save(f"{name}{count}.png", draw_discs(count))
        harness.start(series=True)
        harness.advance(1)
    assert open_run(harness.path).per_frame("restarts").tolist() == [False, False, True, False]


@pytest.mark.parametrize("restart", [False, True])
def test_replacement_with_equal_name_size_and_mtime_is_a_new_image(harness, restart):
    os.utime(path := harness.save("a.tif", draw_discs(2)), (0, 0))
    harness.start()
    harness.advance(1)
    path.unlink()
    if not restart:
        harness.advance(0)
    os.utime(harness.save("a.tif", draw_discs(3)), (0, 0))
    if restart:
        harness.start()
    assert harness.advance(2) == [("a.tif", 2), ("a.tif", 3)]


@pytest.mark.parametrize("copy", [False, True])
def test_new_ctimes_repeat_nothing(harness, copy):
    harness.save("1.png", draw_discs(1))
    harness.save("2.tif", np.array([draw_discs(2), draw_discs(3)]))
    (harness.directory / "3.png").write_bytes(b"corrupt")
    harness.start(series=True)
    timeline = harness.advance(12)
    for path in harness.directory.iterdir():
        path.chmod(0o600)
    if copy:
        harness.directory = shutil.copytree(harness.directory, harness.directory.with_name("copy"))
    harness.save("4.png", draw_discs(4))
    harness.start(series=True)
    assert harness.advance(12) == [*timeline, ("4.png", 4)]
    assert harness.steps == harness.stored == [0, 1, 2, 3, 4]
    assert not open_run(harness.path).per_frame("restarts").any()


@pytest.mark.parametrize("restart", [False, True])
def test_trajectory_continued_from_a_checkpoint_supersedes_the_repeated_steps(harness, restart):
    (path := harness.directory / "run.dump").write_text(format_dump(0, 10, 20, 30, 40))
    harness.start("spheres")
    harness.advance(1)
    for steps in (20, 30), (20, 30, 40, 50):
        if restart:
            harness.start("spheres")
        path.write_text(format_dump(0, 10) + format_dump(*steps).replace("2.000", "2.001"))
        harness.advance(1)
    assert (harness.steps, harness.stored) == ([0, 10, 20, 30, 40, 50], [0, 1, 5, 6, 7, 8])
    assert not open_run(harness.path).per_frame("restarts").any()


def test_rewound_trajectory_supersedes_no_frame_of_another_one(harness):
    harness.start("spheres")
    for name, steps in ("a", [0, 10]), ("b", [0, 10, 20]), ("a", [0, 10, 20, 30, 40]), ("b", [0, 10, 20, 30]):
        (harness.directory / f"{name}.dump").write_text(format_dump(*steps))
        harness.advance(1)
    (harness.directory / "a.dump").write_text(format_dump(0, 10, 20, 30, 40, 50, 60, 70))
    harness.advance(1)
    (harness.directory / "a.dump").write_text(
        format_dump(0, 10, 20) + format_dump(30, 40, 50).replace("2.000", "2.001")
    )
    harness.advance(1)
    (harness.directory / "b.dump").write_text(format_dump(0, 10, 20, 30, 60))
    names = [name for name, _ in harness.advance(1)]
    steps = {key: [step for name, step in zip(names, harness.steps, strict=True) if name[0] == key] for key in "ab"}
    assert steps["b"] == [0, 10, 20, 30, 60]
    assert set(steps["a"]) == set(range(0, 80, 10))


def test_rewind_on_a_full_disk_is_retried(harness, monkeypatch):
    def fail_commit(*_):
        raise OSError(errno.ENOSPC, "full")

    (path := harness.directory / "run.dump").write_text(format_dump(0, 10, 20, 30))
    harness.start("spheres")
    harness.pipeline.commit()  # the next one is not due before the rewind
    for harness.now in (0, 1):
        harness.scan({str(path)})
    path.write_text(format_dump(0, 10) + format_dump(20, 30, 40).replace("2.000", "2.001"))
    with monkeypatch.context() as patch:
        patch.setattr("phasewatch.store.writer.RunWriter.commit", fail_commit)
        with pytest.raises(OSError, match="full") as raised:
            harness.advance(1)
    assert not isinstance(raised.value, ResultsLostError)
    harness.advance(1)
    assert (harness.steps, harness.stored) == ([0, 10, 20, 30, 40], [0, 1, 4, 5, 6])


def test_ome_zarr_directory_is_not_listed_for_every_image(harness, monkeypatch):
    group = import_optional("zarr").open_group(harness.directory / "movie.ome.zarr")
    group.attrs["multiscales"] = [{"axes": ["t", "y", "x"], "datasets": [{"path": "0"}]}]
    group.create_array("0", data=np.zeros((40, 32, 32), np.uint8), chunks=(1, 32, 32))
    has_changed = create_autospec(FileIngester._has_changed, side_effect=FileIngester._has_changed)
    monkeypatch.setattr(FileIngester, "_has_changed", has_changed)
    harness.start()
    assert len(harness.advance(1)) == 40
    assert has_changed.call_count < 20


def test_ome_zarr_directory_is_one_input_that_may_grow(harness):
    group = import_optional("zarr").open_group(harness.directory / "movie.ome.zarr")
    group.attrs["multiscales"] = [{"axes": ["t", "y", "x"], "datasets": [{"path": "0"}]}]
    movie = group.create_array("0", data=np.array([draw_discs(1), draw_discs(2)]), chunks=(1, 96, 200))
    harness.start(series=True)
    assert harness.advance(1) == [("movie.ome.zarr", 1), ("movie.ome.zarr", 2)]
    movie.append(draw_discs(3)[None])
    assert [count for _, count in harness.advance(1)] == [1, 2, 3]
    harness.start(series=True)
    assert (len(harness.advance(2)), harness.stored) == (3, [0, 1, 2])
