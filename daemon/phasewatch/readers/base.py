"""The interface of a trajectory format, and its implementations for text and for random-access files."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from phasewatch.readers.decompression import open_decompressed
from phasewatch.readers.errors import FrameError, TruncatedFrameError
from phasewatch.readers.line_reader import LineReader
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import Frame

ALL_FRAMES = range(sys.maxsize)

type SpeciesMap = Mapping[str, str]
type FrameAccess = tuple[int, Callable[[int], Frame | FrameError]]  # the frame count, and a reader by index


class Format(ABC):
    detects_truncation = True  # whether it is safe to read while the file is being written

    @abstractmethod
    def read_frames(self, path: Path, indices: range, species: SpeciesMap) -> Iterator[Frame | FrameError]:
        """Yield the frames at `indices`. `species` only decides between a type and an element column."""

    @abstractmethod
    def count_frames(self, path: Path) -> int: ...


@dataclass
class RandomAccessFormat(Format):
    open_frames: Callable[[Path], AbstractContextManager[FrameAccess]]

    def read_frames(self, path: Path, indices: range, species: SpeciesMap) -> Iterator[Frame | FrameError]:
        with self.open_frames(path) as (count, read_frame):
            yield from map(read_frame, range(count)[indices.start : indices.stop : indices.step])

    def count_frames(self, path: Path) -> int:
        with self.open_frames(path) as (count, _):
            return count


class TextParser(Protocol):
    """Each method consumes exactly one frame."""

    def read_frame(self, reader: LineReader, species: SpeciesMap) -> Frame: ...

    def skip_frame(self, reader: LineReader) -> None: ...


@dataclass
class TextFormat(Format):
    parser: TextParser
    is_seekable: bool = True  # whether parsing can start at any frame
    is_growing: bool = False
    start_offset: int | None = None  # of the first requested frame, if known

    def read_frames(self, path: Path, indices: range, species: SpeciesMap) -> Iterator[Frame | FrameError]:
        with open_decompressed(path) as stream:
            reader = LineReader(stream, start=self.start_offset or 0, is_growing=self.is_growing)
            for index in range(0 if self.start_offset is None else indices.start, indices[-1] + 1 if indices else 0):
                if not reader.skip_to_content() and not reader.is_truncated:
                    return
                item = self.consume_frame(reader, index, species if index in indices else None)
                if item is not None and index in indices:
                    yield item
                if isinstance(item, FrameError) and not reader.skip_to_content():
                    return

    def count_frames(self, path: Path) -> int:
        return sum(1 for _ in self.iter_byte_ranges(path))

    def iter_byte_ranges(self, path: Path) -> Iterator[range]:
        """Yield the byte range of each frame without parsing its particles."""
        with open_decompressed(path) as stream:
            reader, index = LineReader(stream), 0
            while reader.skip_to_content() or reader.is_truncated:
                start = reader.offset
                item = self.consume_frame(reader, index, None)
                yield range(start, reader.offset)
                if isinstance(item, FrameError) and not reader.skip_to_content():
                    return
                index += 1

    def consume_frame(self, reader: LineReader, index: int, species: SpeciesMap | None) -> Frame | FrameError | None:
        """Parse the frame at the cursor, or skip it if `species` is None."""
        reader.in_first_frame = index == 0
        try:
            if species is not None:
                return self.parser.read_frame(reader, species)
            self.parser.skip_frame(reader)
        except InputError as error:
            if reader.is_unterminated:
                reader.cursor = reader.end
            if reader.is_unterminated or isinstance(error, TruncatedFrameError):
                return TruncatedFrameError(f"frame {index} is truncated: {error}")
            if isinstance(error, FrameError):
                return FrameError(f"frame {index}: {error}")
            raise InputError(f"frame {index}: {error}") from None
        return None


@dataclass
class SingleFrameFormat(Format):
    parse_frame: Callable[[LineReader, SpeciesMap], Frame]
    detects_truncation = False

    def read_frames(self, path: Path, indices: range, species: SpeciesMap) -> Iterator[Frame | FrameError]:
        if 0 in indices:
            with open_decompressed(path) as stream:
                try:
                    yield self.parse_frame(LineReader(stream), species)
                except TruncatedFrameError as error:
                    yield TruncatedFrameError(f"frame 0 is truncated: {error}")

    def count_frames(self, path: Path) -> int:
        return 1
