"""Read the new frames of a file that is still being written."""

import time
from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from isal.isal_zlib import crc32

from phasewatch.readers.base import ALL_FRAMES, Format, TextFormat
from phasewatch.readers.decompression import open_decompressed
from phasewatch.readers.errors import FrameError, TruncatedFrameError
from phasewatch.readers.formats import detect_format
from phasewatch.readers.line_reader import CHUNK_BYTES, LineReader
from phasewatch.readers.postprocessing import apply_options
from phasewatch.readers.rank_files import JoinedFormat, find_rank_field, list_rank_files
from phasewatch.readers.scalars import load_log
from phasewatch_schemas.errors import InputError, prefix_errors
from phasewatch_schemas.frame import Frame
from phasewatch_schemas.reading import ReadOptions

LOG_TIMEOUT_SECONDS = 10.0
MAX_HISTORY_FRAMES = 10_000  # how far a file can be truncated without repeating frames
_BOOKMARK_DISTANCES = 4096, 256, 16, 0  # frames before the last, so that a restarted Tail finds one that is unchanged


class _FrameRecord(NamedTuple):
    """A frame that was yielded; stored in bookmarks. The byte offsets are 0 unless the format is seekable text."""

    frame_index: int
    start: int
    end: int
    checksum: int


class Tail:
    """Yields each complete frame of a growing file once.

    If the file is truncated or rewritten, reading continues after the last unchanged frame and `rewind_count`
    increases. For a per-processor dump, the file of rank 0 yields the joined frames and the others yield nothing.

    Parameters
    ----------
    path
        The file to follow.
    options
        How to read it; `options.frames` is ignored.
    bookmark
        The `bookmark` of an earlier Tail, after whose last frame this one continues.
    """

    def __init__(self, path: Path, options: ReadOptions | None = None, bookmark: str = "") -> None:
        self.path = path
        self.unfinished = False  # whether the last poll ended before an incomplete frame
        self.is_waiting_for_log = False  # if set, poll again even if the file has not changed
        self.rewind_count = 0
        self._log_wait: tuple[int | None, float] | None = None  # the log's last step, and the deadline
        self._options = options or ReadOptions()
        self._species = self._options.species or {}
        records = [_FrameRecord(*map(int, text.split(":"))) for text in bookmark.split(",") if text]
        self._history = deque(records, MAX_HISTORY_FRAMES)
        self._reported: _FrameRecord | None = None
        self._rank_field: int | None = None
        self._is_rank_known = False

    @property
    def bookmark(self) -> str:
        """Comma-separated records of a few frames, of which the last alone is also a valid bookmark."""
        history, last_index = self._history, self.frames - 1
        indices = [max(last_index - distance, min(last_index, 1)) for distance in _BOOKMARK_DISTANCES if history]
        records = {history[max(bisect_left(history, (index + 1,)) - 1, 0)] for index in indices}
        return ",".join(":".join(map(str, record)) for record in sorted(records))

    @property
    def frames(self) -> int:
        """The number of frames of the current content that have been yielded."""
        return self._history[-1].frame_index + 1 if self._history else 0

    def poll(self, *, final: bool = False) -> Iterator[Frame | FrameError]:
        """Yield the frames completed since the last poll, without blocking. Raises InputError for a bad file.

        `final` means that the writer has ended. Only then is a truncated last frame reported, an unterminated
        last line accepted, or a format read whose truncation cannot be detected.
        """
        self.unfinished, self.is_waiting_for_log = True, False
        with prefix_errors(self.path):
            try:
                file_format = self._detect_format(final)
            except InputError:
                if final:
                    raise
                return  # too little has been written
            if isinstance(file_format, TextFormat | JoinedFormat):
                file_format.is_growing = not final
            if isinstance(file_format, JoinedFormat) and file_format.paths[0] != self.path:
                self.unfinished = False
            elif isinstance(file_format, TextFormat) and file_format.is_seekable:
                yield from self._poll_by_offset(file_format, final)
            elif final or file_format.detects_truncation:
                try:
                    yield from self._poll_by_index(file_format, final)
                except TruncatedFrameError:  # of the file header
                    if final:
                        raise

    def _detect_format(self, final: bool) -> Format:
        file_format = detect_format(self.path)
        if not self._is_rank_known:
            self._rank_field = find_rank_field(self.path, allow_incomplete=final)
            self._is_rank_known = self._rank_field is not None or self.frames > 1
        return file_format if self._rank_field is None else JoinedFormat(list_rank_files(self.path, self._rank_field))

    def _poll_by_offset(self, file_format: TextFormat, final: bool) -> Iterator[Frame | FrameError]:
        self._rewind_past_changes(self._has_changed_bytes)
        with open_decompressed(self.path) as stream:
            start = self._history[-1].end if self._history else 0
            reader = LineReader(stream, start=start, is_growing=not final, checksums=True)
            while reader.skip_to_content() or reader.is_truncated:
                item = file_format.consume_frame(reader, self.frames, self._species)
                assert item is not None
                record = _FrameRecord(self.frames, start, reader.offset, reader.pop_checksum())
                if isinstance(item, FrameError) and not reader.skip_to_content():
                    yield from self._report_last_error(item, record, final)
                    return
                if self._should_wait_for_log(item, final):
                    return
                yield self._accept_item(item, record, final)
                start = record.end
        self.unfinished = False

    def _rewind_past_changes(self, has_changed: Callable[[_FrameRecord], bool]) -> None:
        """Forget the frames from the first changed one on. All frames after a changed one are taken to have changed."""
        if self._history and has_changed(self._history[-1]):
            kept_count = bisect_left(self._history, True, hi=len(self._history) - 1, key=has_changed)
            self._history = deque(list(self._history)[:kept_count], MAX_HISTORY_FRAMES)
            self.rewind_count += 1

    def _has_changed_bytes(self, record: _FrameRecord) -> bool:
        with open_decompressed(self.path) as stream:
            stream.seek(record.start)
            remaining, checksum = record.end - record.start, 0
            while remaining and (data := stream.read(min(remaining, CHUNK_BYTES))):
                remaining, checksum = remaining - len(data), crc32(data, checksum)
        # LineReader appends a missing last line feed.
        return remaining > 1 or crc32(b"\n" * remaining, checksum) != record.checksum

    def _poll_by_index(self, file_format: Format, final: bool) -> Iterator[Frame | FrameError]:
        self._rewind_past_changes(partial(self._has_changed_frame, file_format))
        for item in file_format.read_frames(self.path, ALL_FRAMES[self.frames :], self._species):
            record = _FrameRecord(self.frames, 0, 0, _compute_checksum(item))
            if isinstance(item, TruncatedFrameError):
                yield from self._report_last_error(item, record, final)
                return
            if self._should_wait_for_log(item, final):
                return
            yield self._accept_item(item, record, final)
        self.unfinished = False

    def _has_changed_frame(self, file_format: Format, record: _FrameRecord) -> bool:
        item = next(file_format.read_frames(self.path, ALL_FRAMES[record.frame_index :], self._species), None)
        return item is None or _compute_checksum(item) != record.checksum

    def _should_wait_for_log(self, item: Frame | FrameError, final: bool) -> bool:
        """An engine writes a step's log row after its frame. The timeout restarts only when the log grows."""
        if final or not self._options.log or item.step is None:
            return False
        last_step = load_log(self._options.log, is_growing=True).last_step
        if last_step is not None and last_step >= item.step:
            return False
        if self._log_wait is None or self._log_wait[0] != last_step:
            self._log_wait = last_step, time.monotonic() + LOG_TIMEOUT_SECONDS
        self.is_waiting_for_log = time.monotonic() < self._log_wait[1]
        return self.is_waiting_for_log

    def _accept_item(self, item: Frame | FrameError, record: _FrameRecord, final: bool) -> Frame | FrameError:
        item = apply_options(item, str(self.path), self._options, is_growing=not final)
        self._history.append(record)
        return item

    def _report_last_error(self, error: FrameError, record: _FrameRecord, final: bool) -> Iterator[Frame | FrameError]:
        """Report the error once without advancing, since the frame may still be completed."""
        if final and record != self._reported:
            self._reported = record
            yield apply_options(error, str(self.path), self._options)


def _compute_checksum(item: Frame | FrameError) -> int:
    return 0 if isinstance(item, FrameError) else crc32(item.positions.data, crc32(str(item.step).encode()))
