"""Follows trajectories while a simulation writes them: one file, or all that match a glob."""

import hashlib
import os
import time
from base64 import b64encode
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from phasewatch.pipeline.recorder import Placement
from phasewatch.pipeline.source import FrameSource, Submission
from phasewatch.readers import FrameError, Tail, UnreadableFileError, expand_paths, natural_sort_key
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import Frame
from phasewatch_schemas.reading import ReadOptions
from phasewatch_schemas.wire import MAX_TEXT

SETTLE_SECONDS = 5.0  # a file is complete once it is unchanged for this long and a later file exists
_SLOW_LISTING_SECONDS = 0.5  # a slower listing is repeated less often, to leave the core to the simulation


class FollowedItem(NamedTuple):
    item: Frame | FrameError
    bookmark: str  # from which another FileFollower continues after `item`
    frame_count: int  # complete frames of the file up to `item`
    is_rerun: bool  # the file was truncated or rewritten before `item`
    has_common_past: bool  # if so: the simulation continues from a checkpoint, since earlier frames are unchanged


class FileFollower:
    """Yields each complete frame of one growing file once, and each error that stops reading it once."""

    def __init__(self, path: Path, options: ReadOptions, bookmark: str = "") -> None:
        self.tail = Tail(path, options, bookmark=bookmark)
        self._rewind_count = 0
        self._last_error = ""

    def poll(self, is_final: bool) -> Iterator[FollowedItem]:
        """Yield what is new. `is_final` means that the writer has ended, so an incomplete last frame is an error."""
        try:
            yield from map(self._annotate_item, self.tail.poll(final=is_final))
        except InputError as error:
            if str(error) != self._last_error:
                self._last_error = str(error)
                yield self._annotate_item(UnreadableFileError(str(error), str(self.tail.path)))

    def _annotate_item(self, item: Frame | FrameError) -> FollowedItem:
        is_rerun = self.tail.rewind_count > self._rewind_count
        if isinstance(item, Frame):  # the series rule skips failed frames
            self._rewind_count = self.tail.rewind_count
        # An equal first frame proves nothing, because different simulations share an initial configuration.
        has_common_past = is_rerun and isinstance(item, Frame) and item.step is not None and self.tail.frames > 2
        return FollowedItem(item, self.tail.bookmark, self.tail.frames, is_rerun, has_common_past)


class _Bookmark(msgspec.Struct, array_like=True):
    """The field order is stored in run files."""

    file: str = ""  # of the last item
    position: str = ""  # the bookmark within that file
    furthest_file: str = ""  # the last file, in sorted order, that was read
    newest_mtime_ns: int = 0  # among the files that were read
    other_positions: dict[str, str] = {}  # by `_hash_name`, of the files read before `file`, which may still grow

    def get_position(self, file: str) -> str:
        return self.position if file == self.file else self.other_positions.get(_hash_name(file), "")

    def advance_to(self, file: str, position: str, furthest_file: str, mtime_ns: int) -> _Bookmark:
        others = dict(self.other_positions)
        if self.file and file != self.file:
            others.pop(_hash_name(file), None)
            others[_hash_name(self.file)] = self.position
        bookmark = _Bookmark(file, position, furthest_file, max(self.newest_mtime_ns, mtime_ns), others)
        while others and len(msgspec.json.encode(bookmark)) > MAX_TEXT:
            _shorten_positions(others)
        return bookmark


def _hash_name(file: str) -> str:
    return b64encode(hashlib.sha256(os.fsencode(file)).digest()[:6]).decode()


def _shorten_positions(positions: dict[str, str]) -> None:
    """Drop the least useful part: a file of one frame, else a file's earlier records, else the oldest file."""
    if key := next((key for key, position in positions.items() if position.startswith("0:")), None):
        del positions[key]
    elif key := next((key for key, position in positions.items() if "," in position), None):
        positions[key] = positions[key].rpartition(",")[2]
    else:
        del positions[next(iter(positions))]


class GlobSource(FrameSource):
    """The frames of the files that match `patterns`, now or later, continuing after `bookmark`.

    Attributes
    ----------
    is_final
        Set this once the writer has ended.
    next_listing_time
        `time.monotonic()` before which `poll` yields nothing, because listing the files was slow.
    """

    poll_interval = 0.2

    def __init__(self, patterns: Sequence[str | Path], options: ReadOptions, bookmark: str = "") -> None:
        super().__init__()
        self.is_final = False
        is_shell_order = list(patterns) == sorted(patterns)  # an unquoted glob
        self._patterns, self._options = sorted(patterns, key=natural_sort_key) if is_shell_order else patterns, options
        self._followers: dict[Path, FileFollower] = {}
        self._read_states: dict[Path, tuple[int, int, bool]] = {}  # size, mtime and finality when last read
        self.next_listing_time = 0.0
        self._bookmark = _Bookmark()
        with suppress(msgspec.DecodeError):  # no bookmark, or that of another kind of sender
            self._bookmark = msgspec.json.decode(bookmark, type=_Bookmark)
            self._skip_read_files()

    def poll(self) -> Iterator[Submission]:
        start = time.monotonic()
        if start < self.next_listing_time and not self.is_final:
            return
        files = self._list_files()
        if (seconds := time.monotonic() - start) > _SLOW_LISTING_SECONDS:
            self.next_listing_time = start + 10 * seconds
        if files:  # an empty listing may be a network outage
            self._forget_removed_files({path for path, _ in files})
        names = [str(path) for path, _ in files]
        furthest = names.index(self._bookmark.furthest_file) if self._bookmark.furthest_file in names else -1
        for index, (path, status) in enumerate(files):
            has_successor = index < len(files) - 1
            is_final = self.is_final or (has_successor and abs(time.time() - status.st_mtime) > SETTLE_SECONDS)
            state = status.st_size, status.st_mtime_ns
            if self._read_states.get(path) in ((*state, True), (*state, is_final)):
                continue
            if path not in self._followers:
                self._followers[path] = FileFollower(path, self._options, self._bookmark.get_position(str(path)))
            follower = self._followers[path]
            with suppress(FileNotFoundError):
                for item, position, frame_count, is_rerun, has_common_past in follower.poll(is_final):
                    is_same_file = str(path) == self._bookmark.file
                    # Returning to a file after frames of another one means that several simulations are running.
                    restarts = True if frame_count > 1 and not is_same_file else None
                    furthest = max(furthest, index)
                    self._bookmark = self._bookmark.advance_to(str(path), position, names[furthest], status.st_mtime_ns)
                    bookmark = msgspec.json.encode(self._bookmark).decode()
                    rewinds = has_common_past and is_same_file
                    placement = Placement(restarts, is_rerun and is_same_file, bookmark=bookmark, rewinds=rewinds)
                    yield Submission.from_item(item, placement)
            if follower.tail.unfinished and has_successor and not is_final:
                return  # later files must not overtake this one
            if not follower.tail.is_waiting_for_log:
                self._read_states[path] = *state, is_final or not follower.tail.unfinished

    def _forget_removed_files(self, paths: set[Path]) -> None:
        for path in (self._followers.keys() | self._read_states.keys()) - paths:
            if str(path) != self._bookmark.file:  # a rerun may recreate that one
                self._followers.pop(path, None)
                self._read_states.pop(path, None)

    def _list_files(self) -> list[tuple[Path, os.stat_result]]:
        files = {}
        for path in expand_paths(self._patterns, must_exist=False):
            with suppress(FileNotFoundError):
                files[path.absolute()] = path.stat()
        return [
            (path, status)
            for path, status in files.items()
            if str(path) not in (self._options.topology, self._options.log)
        ]

    def _skip_read_files(self) -> None:
        furthest, files = self._bookmark.furthest_file, self._list_files()
        names = [str(path) for path, _ in files]
        if furthest in names:
            files = files[: names.index(furthest) + 1]
        else:
            files = [(path, status) for path, status in files if natural_sort_key(path) < natural_sort_key(furthest)]
        for path, status in files:
            if not self._bookmark.get_position(str(path)) and status.st_mtime_ns <= self._bookmark.newest_mtime_ns:
                self._read_states[path] = status.st_size, status.st_mtime_ns, True
