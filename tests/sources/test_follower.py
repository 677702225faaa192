import gzip
import math
import os

import pytest

from phasewatch.readers import Tail, TruncatedFrameError, UnreadableFileError
from phasewatch.sources.follower import GlobSource
from phasewatch_schemas.reading import ReadOptions
from tests.readers.trajectory_samples import (
    TRAJECTORY_FORMATTERS,
    format_data_file,
    format_dump,
    format_sph,
    format_trajectory,
    identify_steps,
    write_gsd,
)


@pytest.fixture(autouse=True)
def ignore_slow_listings(monkeypatch):
    monkeypatch.setattr("phasewatch.sources.follower._SLOW_LISTING_SECONDS", math.inf)


class Follower:
    """Polls a GlobSource as a Tail is polled."""

    def __init__(self, pattern, bookmark=""):
        self._source, self.bookmark, self.rerun_count = GlobSource([pattern], ReadOptions(), bookmark), bookmark, 0

    def poll(self, final=False):
        self._source.is_final = final
        for submission in self._source.poll():
            self.bookmark = submission.placement.bookmark
            self.rerun_count += submission.placement.is_rerun
            yield from submission.items


def poll_steps(follower, **options):
    return identify_steps(list(follower.poll(**options)))


def write_file(path, content, mtime):
    """An old `mtime` makes the file count as settled."""
    path.write_text(content)
    os.utime(path, (mtime, mtime))


@pytest.mark.parametrize("style", TRAJECTORY_FORMATTERS)
@pytest.mark.parametrize("restarting", [False, True])
def test_file_that_grows_byte_by_byte(tmp_path, style, restarting):
    path, content = tmp_path / "run", format_trajectory(style, range(3), 3)
    follower, arrivals = Follower(path), []
    assert poll_steps(follower) == []
    with path.open("wb", buffering=0) as file:
        for size in range(1, len(content) + 1):
            file.write(content[size - 1 : size])
            follower = Follower(path, bookmark=follower.bookmark) if restarting else follower
            arrivals += [(step, size) for step in poll_steps(follower)]
    assert arrivals == [(step, len(format_trajectory(style, range(step + 1), 3))) for step in range(3)]


@pytest.mark.parametrize("style", TRAJECTORY_FORMATTERS)
def test_rerun_is_read_from_its_start_even_at_the_same_size(tmp_path, style):
    path = tmp_path / "run"
    write_file(path, format_trajectory(style, [0, 1]).decode(), 1)
    follower = Follower(path)
    assert poll_steps(follower) == [0, 1]
    write_file(path, format_trajectory(style, [2, 3]).decode(), 2)
    assert poll_steps(Follower(path, bookmark=follower.bookmark)) == poll_steps(follower) == [2, 3]


@pytest.mark.parametrize("style", TRAJECTORY_FORMATTERS)
def test_file_truncated_to_a_restart_point_repeats_nothing(tmp_path, style):
    path = tmp_path / "run"
    path.write_bytes(format_trajectory(style, range(5)))
    follower = Follower(path)
    assert poll_steps(follower) == [0, 1, 2, 3, 4]
    path.write_bytes(format_trajectory(style, [0, 1, 7]))
    assert poll_steps(follower) == [7]
    assert follower.rerun_count == 1


def test_bookmark_is_valid_after_each_frame(tmp_path):
    for name, steps in (("mov.9.sph", [0, 1]), ("mov.10.sph", [2, 3])):
        (tmp_path / name).write_bytes(format_trajectory(format_sph, steps))
    follower = Follower(tmp_path / "mov.*.sph")
    remainders = [poll_steps(Follower(tmp_path / "mov.*.sph", bookmark=follower.bookmark)) for _ in follower.poll()]
    assert remainders == [[1, 2, 3], [2, 3], [3], []]


def test_one_file_per_step_waits_for_the_incomplete_file(tmp_path):
    follower = Follower(tmp_path / "dump.*")
    (tmp_path / "dump.9").write_text(format_dump(9)[:-4])
    (tmp_path / "dump.10").write_text(format_dump(10))
    assert poll_steps(follower) == []
    (tmp_path / "dump.9").write_text(format_dump(9))
    assert poll_steps(follower) == [9, 10]
    (tmp_path / "dump.9").unlink()
    (tmp_path / "dump.11").write_text(format_dump(11))
    assert poll_steps(follower) == [11]


def test_rerun_of_one_file_per_step_skips_the_old_files(tmp_path):
    for step in range(3):
        write_file(tmp_path / f"dump.{step}", format_dump(step), step)
    follower = Follower(tmp_path / "dump.*")
    assert poll_steps(follower) == [0, 1, 2]
    write_file(tmp_path / "dump.0", format_dump(20), 20)
    assert poll_steps(follower) == [20]
    assert follower.rerun_count == 0  # another file than the previous frame's, so the steps decide
    write_file(tmp_path / "dump.1", format_dump(21), 21)
    assert poll_steps(Follower(tmp_path / "dump.*", bookmark=follower.bookmark)) == [21]


def test_unreadable_files_are_reported_once_and_skipped(tmp_path):
    for step, content in enumerate([format_dump(0)[:-40], "no trajectory\n", format_dump(2)]):
        write_file(tmp_path / f"dump.{step}", content, step)
    follower = Follower(tmp_path / "dump.*")
    cut, unknown, frame = follower.poll()
    assert (type(cut), type(unknown), unknown.source) == (
        TruncatedFrameError,
        UnreadableFileError,
        str(tmp_path / "dump.1"),
    )
    assert (identify_steps([frame]), poll_steps(follower, final=True)) == ([2], [])


def test_truncated_frame_is_yielded_once_completed(tmp_path):
    path = tmp_path / "run"
    path.write_text(format_dump(0)[:-4])
    tail = Tail(path)
    assert [type(item) for item in (*tail.poll(final=True), *tail.poll(final=True))] == [TruncatedFrameError]
    path.write_text(format_dump(0)[:-1])
    assert (poll_steps(tail), poll_steps(tail, final=True), poll_steps(tail, final=True)) == ([], [0], [])
    path.write_text(format_dump(0) + format_dump(1))
    assert poll_steps(tail) == [1]


def test_format_without_an_end_marker_waits_for_the_writer(tmp_path):
    (tmp_path / "run").write_text(format_data_file(0))
    tail = Tail(tmp_path / "run")
    assert (poll_steps(tail), poll_steps(tail, final=True), poll_steps(tail, final=True)) == ([], [0], [])


def test_growing_gzip_and_gsd(tmp_path):
    packed, binary = Follower(tmp_path / "run.gz"), Follower(tmp_path / "run.gsd")
    for count in (1, 2, 3):
        (tmp_path / "run.gz").write_bytes(gzip.compress(format_trajectory(format_dump, range(count + 1)))[:-60])
        write_gsd(tmp_path / "run.gsd", [[4, 4, 4, 0, 0, 0]] * count)
        assert poll_steps(packed) == [frame.step for frame in binary.poll()] == [count - 1]


def test_files_in_shell_order_are_followed_in_numeric_order(tmp_path):
    for step in (0, 100, 1000, 200):
        write_file(tmp_path / f"dump.{step}", format_dump(step), 1)
    source = GlobSource(sorted(map(str, tmp_path.iterdir())), ReadOptions())
    assert [submission.items[0].step for submission in source.poll()] == [0, 100, 200, 1000]


def test_returning_to_an_earlier_file_starts_a_series(tmp_path):
    source, flags = GlobSource([tmp_path / "*.dump"], ReadOptions()), []
    for mtime, (name, steps) in enumerate([("a", [0]), ("b", [5]), ("a", [0, 10, 20])]):
        write_file(tmp_path / f"{name}.dump", format_trajectory(format_dump, steps).decode(), mtime)
        flags += [submission.placement.restarts for submission in source.poll()]
    assert flags == [None, None, True, None]


def test_transiently_empty_listing_repeats_nothing(tmp_path):
    (directory := tmp_path / "share").mkdir()
    for step in range(2):
        write_file(directory / f"dump.{step}", format_dump(step), step)
    follower = Follower(directory / "dump.*")
    assert poll_steps(follower) == [0, 1]
    directory.rename(tmp_path / "unmounted")
    assert poll_steps(follower) == []
    (tmp_path / "unmounted").rename(directory)
    assert poll_steps(follower) == []


@pytest.mark.parametrize("file_count", [2, 100])
def test_restart_continues_each_of_several_growing_files(tmp_path, file_count):
    def write_frames(count):
        for number in range(file_count):
            write_file(tmp_path / f"replica.{number}.dump", "".join(map(format_dump, range(count))), count)

    write_frames(3)
    follower = Follower(tmp_path / "*")
    assert poll_steps(follower) == [0, 1, 2] * file_count
    write_frames(4)
    assert poll_steps(Follower(tmp_path / "*", follower.bookmark)) == [3] * file_count


def test_restart_after_a_truncation_continues_from_an_unchanged_frame(tmp_path):
    (path := tmp_path / "run").write_bytes(format_trajectory(format_dump, range(40)))
    follower = Follower(path)
    assert len(poll_steps(follower)) == 40
    path.write_bytes(format_trajectory(format_dump, range(30)))
    submissions = list(GlobSource([path], ReadOptions(), follower.bookmark).poll())
    assert [submission.items[0].step for submission in submissions] == list(range(24, 30))
    assert [submission.placement.rewinds for submission in submissions] == [True] + [False] * 5


def test_rerun_from_the_same_initial_frame_supersedes_nothing(tmp_path):
    write_file(path := tmp_path / "run", format_trajectory(format_dump, [0, 1, 2]).decode(), 1)
    source = GlobSource([path], ReadOptions())
    list(source.poll())
    write_file(path, format_trajectory(format_dump, [0, 2]).decode(), 2)
    (submission,) = source.poll()
    assert (submission.placement.is_rerun, submission.placement.rewinds) == (True, False)
