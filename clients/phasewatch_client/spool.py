"""The queue of unacknowledged messages: the newest in memory, the oldest on disk.

With that order, the spool of a killed simulation is contiguous. A spool is a private directory:

    spool.json            a `SpoolHeader`
    FIRST-COUNT.frames    messages, each preceded by its length (u4) and CRC-32 (u4)
"""

import math
import re
import shutil
import struct
import tempfile
import time
import zlib
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

import msgspec

from phasewatch_schemas import wire
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.files import fsync_path
from phasewatch_schemas.locks import acquire_lock

SEGMENT_BYTES = 8 << 20  # limits how long one write blocks the simulation
RETRY_SECONDS = 1.0
_HEADER_FILE, _TEMPORARY_FILE = "spool.json", "segment.tmp"
_PREFIX = struct.Struct("<II")


class SpoolHeader(msgspec.Struct):
    """The destination of a spool's frames."""

    endpoint: str
    open_request: wire.Open = msgspec.field(name="opening")
    run_path: str = ""  # the run file on the daemon's host; empty if no daemon has accepted the run


class _Segment(NamedTuple):
    seqs: range
    size: int
    path: Path


def is_spool(path: Path) -> bool:
    """Return whether `path` is a spool directory."""
    return (path / _HEADER_FILE).is_file()


def read_spool_header(directory: Path) -> SpoolHeader:
    """Return the header of the spool in `directory`. Raise InputError if it is corrupt."""
    path = directory / _HEADER_FILE
    try:
        header = msgspec.json.decode(path.read_bytes(), type=SpoolHeader)
    except msgspec.DecodeError as error:
        raise InputError(f"{directory} is a damaged spool: {error}") from None
    header.open_request.started = header.open_request.started or path.stat().st_mtime
    return header


class Backlog:
    """The messages with `first <= seq < end`. Up to `spool_bytes` of them go to a new spool in `parent_directory`."""

    def __init__(self, header: SpoolHeader, parent_directory: Path, spool_bytes: int) -> None:
        self.header = header
        self.first = self.end = 0
        self.memory_bytes = self._disk_bytes = 0
        self.directory: Path | None = None
        self.spill_error = ""  # why the last `spill_segment` failed
        self._parent_directory, self._disk_limit = parent_directory, float(spool_bytes)
        self._memory: dict[int, bytes] = {}
        self._segments: deque[_Segment] = deque()
        self._segment_cache: dict[int, bytes] = {}
        self._header_file: BinaryIO | None = None  # holds the lock
        self._retry_time = 0.0

    @classmethod
    def load(cls, directory: Path) -> "Backlog":
        """Open and lock the spool in `directory`. Raise InputError if its sender is still running."""
        backlog = cls(read_spool_header(directory), directory.parent, 0)
        backlog._lock_directory(directory)
        for path in sorted(directory.iterdir()):
            if match := re.fullmatch(r"([0-9]+)-([0-9]+)\.frames", path.name):
                first, count = map(int, match.groups())
                backlog._segments.append(_Segment(range(first, first + count), 0, path))
        if backlog._segments:
            backlog.first, backlog.end = backlog._segments[0].seqs.start, backlog._segments[-1].seqs.stop
        return backlog

    @property
    def size(self) -> int:
        return self.memory_bytes + self._disk_bytes

    def __len__(self) -> int:
        return self.end - self.first

    def __getitem__(self, seq: int) -> bytes:
        if seq in self._memory:
            return self._memory[seq]
        if seq not in self._segment_cache:
            self._segment_cache = next((_read_segment(each) for each in self._segments if seq in each.seqs), {})
        message = self._segment_cache.get(seq)
        return message or wire.pack_failure(seq, "gap: this frame is damaged or missing in the spool")

    def append(self, message: bytes) -> None:
        self._memory[self.end] = message
        self.memory_bytes += len(message)
        self.end += 1

    def release(self, stored: int) -> None:
        """Discard the messages with `seq < stored`."""
        for seq in range(self.end - len(self._memory), min(stored, self.end)):
            self.memory_bytes -= len(self._memory.pop(seq))
        while self._segments and self._segments[0].seqs.stop <= stored:
            segment = self._segments.popleft()
            self._disk_bytes -= segment.size
            self._segment_cache = {}
            with suppress(OSError):
                segment.path.unlink()
        self.first, self.end = max(self.first, stored), max(self.end, stored)

    def set_run_path(self, run_path: str) -> None:
        """Record `run_path` in the header, once. The header of a loaded spool is never changed."""
        if run_path and not (self.header.run_path or self.header.open_request.late):
            self.header.run_path = run_path
            if self._header_file:  # overwritten without truncation, since the header only grows
                with suppress(OSError):
                    self._header_file.write(msgspec.json.encode(self.header))

    def spill_segment(self) -> bool:
        """Move one segment of the oldest messages from memory to disk. Return False if nothing was moved."""
        if not self._memory or time.monotonic() < self._retry_time:
            return False
        start = stop = self.end - len(self._memory)
        size = 0
        while stop < self.end and size < SEGMENT_BYTES and self._disk_bytes + size < self._disk_limit:
            size += len(self._memory[stop])
            stop += 1
        if stop == start:
            self.spill_error = "the spool is full"
            return False
        seqs = range(start, stop)
        try:
            self._segments.append(_Segment(seqs, size, self._write_segment(seqs)))
        except OSError as error:
            self.spill_error = f"the spool cannot be written in {self._parent_directory}: {error.strerror}"
            self._retry_time = time.monotonic() + RETRY_SECONDS
            return False
        for seq in seqs:
            del self._memory[seq]
        self.memory_bytes -= size
        self._disk_bytes += size
        return True

    def spill_all(self) -> int:
        """Move all messages to disk, ignoring the size limit. Return the number that could not be written."""
        self._disk_limit, self._retry_time = math.inf, 0.0
        while self.spill_segment():
            pass
        return len(self._memory)

    def close(self) -> None:
        """Flush the spool to disk and unlock it."""
        if self.directory and self._header_file:
            with suppress(OSError):
                for path in (
                    *(segment.path for segment in self._segments),
                    self.directory / _HEADER_FILE,
                    self.directory,
                ):
                    fsync_path(path)
            self._header_file.close()

    def remove(self) -> None:
        """Delete the empty spool, but not other files: a user may have copied it into any directory."""
        if self.directory and self._header_file:
            self._header_file.close()
            with suppress(OSError):
                (self.directory / _TEMPORARY_FILE).unlink(missing_ok=True)
                (self.directory / _HEADER_FILE).unlink()
                self.directory.rmdir()

    def _write_segment(self, seqs: range) -> Path:
        directory = self.directory or self._create_directory()
        temporary_path = directory / _TEMPORARY_FILE
        try:
            with temporary_path.open("wb") as file:
                for message in map(self._memory.__getitem__, seqs):
                    file.writelines((_PREFIX.pack(len(message), zlib.crc32(message)), message))
            return temporary_path.replace(directory / f"{seqs.start:012}-{len(seqs)}.frames")
        finally:
            temporary_path.unlink(missing_ok=True)

    def _create_directory(self) -> Path:
        prefix = f"phasewatch-spool-{self.header.open_request.run}-"
        directory = Path(tempfile.mkdtemp(prefix=prefix, dir=self._parent_directory))
        try:
            (directory / _HEADER_FILE).write_bytes(msgspec.json.encode(self.header))
            self._lock_directory(directory)
        except OSError:
            shutil.rmtree(directory, ignore_errors=True)
            raise
        return directory

    def _lock_directory(self, directory: Path) -> None:
        self._header_file = (directory / _HEADER_FILE).open("r+b", buffering=0)
        acquire_lock(self._header_file, f"{directory} belongs to a sender that is still running")
        self.directory = directory


def _read_segment(segment: _Segment) -> dict[int, bytes]:
    """Return the intact messages of `segment` by seq; a system crash may have truncated it."""
    data = segment.path.read_bytes() if segment.path.exists() else b""
    offset, messages = 0, {}
    for seq in segment.seqs:
        if offset + _PREFIX.size > len(data):
            break
        length, checksum = _PREFIX.unpack_from(data, offset)
        offset += _PREFIX.size + length
        if zlib.crc32(message := data[offset - length : offset]) == checksum:
            messages[seq] = message
    return messages
