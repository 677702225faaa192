"""Committed frames survive kills, full disks and moves exactly once, and corruption is detected."""

import os
import random
import resource
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import h5py
import numpy as np
import pytest

from phasewatch.store import RunDeletedError, RunWriter, find_open_runs, open_run
from phasewatch.store.export import export_run
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.files import write_atomically
from phasewatch_schemas.labels import Event
from tests.store.factories import FakeModel, assert_results_equal, make_result, write_run
from tests.support import wait_until

# Commits, finishes and reopens in a loop, and prints the number of durable frames.
LOOPING_WRITER = """
import sys
from phasewatch.store import RunWriter
from tests.store.factories import make_result
while True:
    writer = RunWriter.resume(sys.argv[1])
    assert int(writer.state or 0) == writer.committed_count
    for _ in range(4):
        writer.append(make_result(writer.frame_count, source="x" * writer.frame_count))
        writer.commit(b"%d" % writer.frame_count)
        print(writer.committed_count, flush=True)
    writer.finish()
"""


@contextmanager
def limit_file_size(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def read_steps_with_h5py(path):
    with h5py.File(path, "r") as file:
        assert len(file["particles/position"][:]) == file["frames/offset"][-1]
        return file["frames/step"][:].tolist()


def find_data_file(path):
    return next(path.parent.glob(f"{path.name}.open-*/columns"))


def test_kills_while_committing_finishing_and_reopening(tmp_path):
    path = write_run(tmp_path / "a.h5", [])
    for kill in range(6):
        command = [sys.executable, "-c", LOOPING_WRITER, path]
        with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=Path(__file__).parents[2]) as process:
            first = process.stdout.readline()
            time.sleep(random.Random(kill).uniform(0, 0.15))
            process.kill()
            acknowledged = int((first + process.stdout.read()).split()[-1])
        steps = read_steps_with_h5py(path)
        assert steps == [10 * seed for seed in range(len(steps))]
        assert acknowledged <= len(steps) <= acknowledged + 1
    find_open_runs(tmp_path)
    RunWriter.resume(path).finish()
    assert_results_equal(open_run(path), [make_result(seed, source="x" * seed) for seed in range(len(steps))])


@pytest.mark.parametrize("limit", [-500_000, 0, 30_000, 100_000])
def test_a_commit_on_a_full_disk_can_be_repeated(tmp_path, limit):
    results = [make_result(0), make_result(1, 10_000, source="wider"), make_result(2)]
    path = write_run(tmp_path / "a.h5", results[:1])
    with RunWriter.resume(path) as writer:
        writer.append(results[1])
        writer.add_events([Event("novelty", "", "unknown", 0, 1)])
        with (
            limit_file_size(find_data_file(path).stat().st_size + limit),
            pytest.raises(OSError, match=r"too large.*a\.h5"),
        ):
            writer.commit(b"2")
        assert (writer.committed_count, writer.state, read_steps_with_h5py(path)) == (1, b"", [0])
        writer.append(results[2])
        writer.finish()
    assert_results_equal(open_run(path), results)
    assert len(open_run(path).events) == 1


@pytest.mark.parametrize("limit", [0, 5_000, 200_000])
def test_finishing_or_reopening_on_a_full_disk_leaves_the_run_unchanged(tmp_path, limit):
    results = [make_result(0, 50_000)]
    path = write_run(tmp_path / "a.h5", results)
    with limit_file_size(limit):
        writer = RunWriter.resume(path)
        with pytest.raises(OSError, match=r"too large.*a\.h5"):
            writer.finish()
    assert read_steps_with_h5py(path) == [0]
    writer.finish()
    with limit_file_size(limit), pytest.raises(OSError, match=r"too large.*a\.h5"):
        RunWriter.resume(path)
    assert list(tmp_path.iterdir()) == [path]
    assert_results_equal(open_run(path), results)


def test_a_finished_run_is_resumed_with_its_state_events_and_species(tmp_path):
    results = [make_result(0, 2, species=["Si", "O"]), make_result(1, 2, species=["Al", "O"])]
    event = Event("transition", "fcc", "flüssig", 0, 0)
    with RunWriter.create(tmp_path / "a.h5", FakeModel()) as writer:
        writer.append(results[0])
        writer.add_events([event])
        writer.commit(b"state")
        writer.finish()
    with RunWriter.resume(writer.path, FakeModel()) as writer:
        assert (writer.state, writer.events, writer.committed_count) == (b"state", [event], 1)
        assert not open_run(writer.path).complete
        writer.append(results[1])
        writer.finish()
    assert_results_equal(open_run(writer.path), results)


def test_a_run_is_not_overwritten_shared_or_resumed_with_another_model(tmp_path):
    with RunWriter.create(tmp_path / "a.h5", FakeModel()) as writer:
        with pytest.raises(InputError, match="never overwritten"):
            RunWriter.create(writer.path, FakeModel())
        with pytest.raises(InputError, match="another phasewatch"):
            RunWriter.resume(writer.path)
    with pytest.raises(InputError, match="another model"):
        RunWriter.resume(writer.path, FakeModel(dims=4))
    assert len(list(tmp_path.iterdir())) == 2


def test_a_writer_killed_before_its_first_index_leaves_nothing(tmp_path):
    killed = (
        "import os, sys; os.link = lambda *_: os._exit(9); from tests.store.factories import *; "
        "write_run(sys.argv[1], [])"
    )
    assert subprocess.call([sys.executable, "-c", killed, tmp_path / "killed.h5"], cwd=Path(__file__).parents[2]) == 9
    (tmp_path / "early.h5.open-0").mkdir()
    os.utime(tmp_path / "early.h5.open-0", (0, 0))
    assert len(list(tmp_path.iterdir())) == 2
    assert find_open_runs(tmp_path) == []
    assert list(tmp_path.iterdir()) == []


def test_a_copied_run_without_frames_is_not_removed(tmp_path):
    RunWriter.create(tmp_path / "here/run.h5", FakeModel()).close()
    shutil.copytree(tmp_path / "here", tmp_path / "there")
    assert find_open_runs(tmp_path / "there") == [tmp_path / "there/run.h5"]


def test_a_moved_directory_is_read_resumed_and_finished(tmp_path):
    write_run(tmp_path / "old/a.h5", [make_result(0)])
    path = (tmp_path / "old").rename(tmp_path / "new") / "a.h5"
    assert_results_equal(open_run(path), [make_result(0)])
    assert find_open_runs(path.parent) == [path]
    with RunWriter.resume(path) as writer:
        assert read_steps_with_h5py(path) == [0]
        writer.append(make_result(1))
        writer.finish()
    assert_results_equal(open_run(path), [make_result(0), make_result(1)])


def test_an_index_may_be_renamed_but_a_copy_cannot_harm_the_original(tmp_path):
    path = write_run(tmp_path / "a.h5", [make_result(0)])
    copy = Path(shutil.copy(path, tmp_path / "b.h5"))
    with pytest.raises(InputError, match="copy of"):
        RunWriter.resume(copy)
    path.unlink()
    write_run(path, [make_result(5)], finish=True)
    assert find_open_runs(tmp_path) == [copy]
    RunWriter.resume(copy).finish()
    assert_results_equal(open_run(copy), [make_result(0)])


def test_a_reader_of_the_last_index_has_a_grace_period(tmp_path):
    path = write_run(tmp_path / "a.h5", [make_result(3)])
    with h5py.File(path, "r") as file:
        RunWriter.resume(path).finish(grace=600)
        assert file["frames/step"][:].tolist() == [30]
    assert find_open_runs(tmp_path) == []  # as after a kill within the grace period
    assert list(tmp_path.iterdir()) == [path]
    RunWriter.resume(path).finish(grace=0.01)
    wait_until(lambda: list(tmp_path.iterdir()) == [path], "removal of the columns")


def test_an_index_without_its_columns_is_detected(tmp_path):
    write_run(tmp_path / "out/a.h5", [make_result(0)])
    with pytest.raises(InputError, match="index of an open run"):
        open_run(shutil.copy(tmp_path / "out/a.h5", tmp_path))


def test_a_truncated_data_file_is_detected(tmp_path):
    path = write_run(tmp_path / "a.h5", [make_result(0)])
    os.truncate(find_data_file(path), find_data_file(path).stat().st_size - 1)
    for open_function in open_run, RunWriter.resume:
        with pytest.raises(InputError, match="truncated"):
            open_function(path)


def test_columns_copied_before_the_last_commit_are_detected(tmp_path):
    path = write_run(tmp_path / "a.h5", [make_result(0)])
    earlier = find_data_file(path).read_bytes()
    with RunWriter.resume(path) as writer:
        writer.append(make_result(1))
        writer.commit()
    find_data_file(path).write_bytes(earlier.ljust(find_data_file(path).stat().st_size, b"\0"))
    with pytest.raises(InputError, match="older than its index"):
        open_run(path)


def test_a_corrupt_column_is_not_packed_into_a_finished_run(tmp_path):
    path = write_run(tmp_path / "a.h5", [make_result(0)])
    position = make_result(0).frame.positions[0].tobytes()
    find_data_file(path).write_bytes(find_data_file(path).read_bytes().replace(position, bytes(12)))
    with RunWriter.resume(path) as writer, pytest.raises(InputError, match="checksum"):
        writer.finish()
    with pytest.raises(InputError, match="checksum"):
        open_run(path).verify()


def test_errors_name_invalid_run_files(tmp_path):
    original = write_run(tmp_path / "a.h5", [make_result(0, 50_000)], finish=True).read_bytes()
    h5py.File(tmp_path / "other.h5", "w").close()
    cases = [
        (b"ITEM: TIMESTEP\n", "not an HDF5"),
        ((tmp_path / "other.h5").read_bytes(), "not a phasewatch run"),
        (original[:-999], "damaged"),
        (original[:500_000] + bytes(9) + original[500_009:], "damaged"),
    ]
    for number, (content, cause) in enumerate(cases):
        (tmp_path / f"{number}.h5").write_bytes(content)
        with pytest.raises(InputError, match=f"{number}.h5.*{cause}"):
            list(open_run(tmp_path / f"{number}.h5"))


@pytest.mark.parametrize("finish", [False, True])
def test_a_flipped_bit_is_refused_or_harmless(tmp_path, finish):
    results, rng = [make_result(0), make_result(1)], random.Random(0)
    path = write_run(tmp_path / "a.h5", results, finish=finish)
    original, refused_count = path.read_bytes(), 0
    for _ in range(60):
        changed = bytearray(original)
        changed[rng.randrange(len(original))] ^= 1 << rng.randrange(8)
        path.unlink()
        path.write_bytes(changed)
        try:
            with open_run(path) as run:
                run.verify()
                assert_results_equal(run, results)
        except InputError:
            refused_count += 1
    assert refused_count


@pytest.mark.parametrize("corruption", ["external", "link", "unallocated", "short", "newer", "folder"])
def test_a_run_never_reads_outside_its_file(tmp_path, corruption):
    path = write_run(tmp_path / "a.h5", [make_result(0)], finish=True)
    other = write_run(tmp_path / "b.h5", [make_result(0)], finish=True)
    with h5py.File(path, "r+") as file:
        name = {"short": "particles/label"}.get(corruption, "model")
        if corruption == "newer":
            file.attrs["format_version"] = 2
        elif corruption == "folder":
            file.attrs["folder"] = "../b.h5.open-0123456789ab"
        else:
            del file[name]
        if corruption == "external":
            file.create_dataset(name, (8,), "u1", external=[(other, 0, 8)])
        elif corruption == "link":
            file[name] = h5py.ExternalLink(other, name)
        elif corruption == "unallocated":
            file.create_dataset(name, (2**40,), "u1", chunks=(1024,))
        elif corruption == "short":
            file[name] = np.zeros(1, np.int8)
    with pytest.raises(InputError, match="newer phasewatch" if corruption == "newer" else "damaged"):
        open_run(path)


def test_a_finished_copy_beside_an_open_run_does_not_remove_its_data(tmp_path):
    path = write_run(tmp_path / "here/a.h5", [make_result(0)])
    shutil.copytree(tmp_path / "here", tmp_path / "there")
    RunWriter.resume(tmp_path / "there/a.h5").finish()
    copy = (tmp_path / "there/a.h5").rename(path.with_name("copy.h5"))
    with h5py.File(copy, "r+") as file:  # as the first release wrote it
        file.attrs["folder"] = find_data_file(path).parent.name
    assert find_open_runs(path.parent) == [path]
    RunWriter.resume(copy).finish()
    assert_results_equal(open_run(path), [make_result(0)])


def test_a_kill_after_installing_the_finished_file_leaves_no_directory(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("phasewatch.store.directories.schedule_removal", lambda *_: None)
        path = write_run(tmp_path / "a.h5", [make_result(0)], finish=True)
    assert (find_open_runs(tmp_path), list(tmp_path.iterdir())) == ([], [path])


def test_finding_open_runs_does_not_open_finished_ones(tmp_path, monkeypatch):
    write_run(tmp_path / "a.h5", [], finish=True)
    path, opened = write_run(tmp_path / "b.h5", []), []
    monkeypatch.setattr(h5py, "is_hdf5", lambda path: not opened.append(path))
    assert (find_open_runs(tmp_path), set(opened)) == ([path], {path})


def add_user_content(path, name):
    with h5py.File(path, "r+") as file:
        file[f"{name}/table"], file[f"particles/{name}"] = ["text", "ü"], np.arange(5)
        file[f"{name}_link"] = h5py.SoftLink("/frames/step")
        file.attrs[name], file["particles/position"].attrs[name] = np.arange(20_000), "Å"


def assert_user_content(path, name):
    with h5py.File(path, "r") as file:
        assert file[f"{name}/table"].asstr()[:].tolist() == ["text", "ü"]
        assert (len(file[f"particles/{name}"]), file[f"{name}_link"][0]) == (5, 0)
        assert (len(file.attrs[name]), file["particles/position"].attrs[name]) == (20_000, "Å")


def test_user_content_survives_resuming_committing_copying_and_finishing(tmp_path):
    path = write_run(tmp_path / "a.h5", [make_result(0)], finish=True)
    add_user_content(path, "finished")
    RunWriter.resume(path).close()
    add_user_content(path, "idle")
    with RunWriter.resume(path) as writer:
        writer.commit(b"1")
        add_user_content(path, "live")
        writer.append(make_result(1))
        writer.commit()
        assert_user_content(path, "finished")
        export_run(path, tmp_path / "copy.h5")
        writer.finish()
    for name in "finished", "idle", "live":
        assert_user_content(path, name)
        assert_user_content(tmp_path / "copy.h5", name)


def test_a_user_dataset_is_renamed_when_a_column_takes_its_path(tmp_path):
    path = write_run(tmp_path / "a.h5", [make_result(0)], finish=True)
    with h5py.File(path, "r+") as file:
        file["particles/radius"] = [7]
    with RunWriter.resume(path) as writer:
        writer.append(make_result(1, 1, radii=[0.5]))
        writer.finish()
    with h5py.File(path, "r") as file:
        assert (file["particles/radius"][-1], file["particles/radius_user"][0]) == (0.5, 7)


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o440])
def test_every_rewrite_keeps_the_mode(tmp_path, mode):
    path = write_run(tmp_path / "a.h5", [make_result(0)], finish=True)
    path.chmod(mode)
    with RunWriter.resume(path) as writer:
        writer.commit(b"1")
        assert (path.stat().st_mode & 0o777, find_data_file(path).stat().st_mode & 0o777) == (mode, mode | 0o600)
        writer.finish()
    with write_atomically(path) as draft:
        draft.write_text("replaced")
    assert path.stat().st_mode & 0o777 == mode


def test_a_deleted_index_is_rebuilt_and_a_deleted_directory_is_an_error(tmp_path):
    with RunWriter.resume(write_run(tmp_path / "a.h5", [make_result(0)])) as writer:
        writer.path.unlink()
        writer.finish()
    assert_results_equal(open_run(writer.path), [make_result(0)])
    with RunWriter.resume(writer.path) as writer:
        shutil.rmtree(find_data_file(writer.path).parent)
        for operation in writer.finish, lambda: writer.commit(b"1"):
            with pytest.raises(RunDeletedError, match="deleted"):
                operation()


def test_a_run_that_took_the_path_of_a_deleted_index_is_not_overwritten(tmp_path):
    with RunWriter.create(tmp_path / "a.h5", FakeModel()) as writer:
        writer.path.unlink()
        write_run(writer.path, [make_result(5)], finish=True)
        with pytest.raises(RunDeletedError, match="replaced"):
            writer.commit(b"1")
    assert_results_equal(open_run(writer.path), [make_result(5)])
