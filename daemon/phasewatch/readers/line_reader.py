"""Read a text file as a stream of complete lines, in constant memory."""

import codecs
import re

import numpy as np
from isal.isal_zlib import crc32

from phasewatch.readers.decompression import DecompressingReader
from phasewatch.readers.errors import TruncatedFrameError
from phasewatch.readers.limits import MAX_LINE_BYTES
from phasewatch.readers.row_kernel import PADDING
from phasewatch_schemas.errors import InputError

CHUNK_BYTES = 2**18  # stays in the CPU cache between reading and parsing
HISTORY_BYTES = 2**13  # kept before the cursor, to compare an unterminated last line with its predecessors
_BLANK_LINES = re.compile(rb"(?:\s*+#[^\n]*+\n)*+(?:\s*\n)?")


def decode_text(data: bytes | bytearray) -> str:
    """Decode the content of any trajectory file. Invalid bytes, as in Latin-1 comments, are replaced."""
    return data.decode("utf-8", "replace")


class LineReader:
    """A cursor in a file. `data[cursor:end]` holds the buffered complete lines; `array` views the same memory.

    A last line without a line feed is withheld if `is_growing`. Otherwise a line feed is appended and
    `is_unterminated` is set. `is_truncated` is set if the file is known to end early.
    """

    def __init__(
        self, stream: DecompressingReader, *, start: int = 0, is_growing: bool = False, checksums: bool = False
    ) -> None:
        self._stream, self.is_growing, self._checksums = stream, is_growing, checksums
        self._buffer_offset = start
        self._filled = self._checksum_end = self._checksum = 0
        self.cursor = self.end = 0
        self.is_unterminated = self.is_truncated = False
        self.in_first_frame = True
        self._translation = b""
        self.data = bytearray()
        self._resize_buffer(CHUNK_BYTES)
        if start:
            stream.seek(start)
        elif self.fill_buffer() and self.data.startswith(codecs.BOM_UTF8):
            self.cursor = len(codecs.BOM_UTF8)

    @property
    def offset(self) -> int:
        return self._buffer_offset + self.cursor

    def fill_buffer(self) -> bool:
        """Buffer at least one line. Returns False at the end of the file."""
        if self.cursor < self.end:
            return True
        if self.is_truncated or self.is_unterminated:
            return False
        self._discard_consumed_lines()
        while True:
            if self._filled >= len(self.data) - PADDING - 1:
                self._resize_buffer(2 * len(self.data))
            count = self._stream.read_into(memoryview(self.data)[self._filled : -PADDING - 1])
            last_feed = self.data.rfind(b"\n", self._filled, self._filled + count)
            self._filled += count
            if last_feed >= 0:
                return self._set_end(last_feed + 1)
            if not count or self.data[self._filled - 1] == 0:
                return self._terminate_last_line()
            if self._filled - self.cursor > MAX_LINE_BYTES:
                raise InputError(f"a line is longer than the limit of {MAX_LINE_BYTES:,} bytes")

    def skip_to_content(self) -> bool:
        """Skip blank and comment lines. Returns False at the end of the file."""
        while self.fill_buffer():
            if self.data[self.cursor] > ord("#"):
                return True
            self.cursor = _BLANK_LINES.match(self.data, self.cursor, self.end).end()  # type: ignore[union-attr]
            if self.cursor < self.end:
                return True
        return False

    def get_line_at(self, start: int) -> str:
        return decode_text(self.data[start : self.data.index(b"\n", start)].strip())

    def peek_line(self) -> str:
        """Return the next line, stripped, without consuming it."""
        if not self.fill_buffer():
            raise TruncatedFrameError("the file ends in its header")
        return self.get_line_at(self.cursor)

    def read_line(self) -> str:
        """Consume the next line, even a blank one, and return it stripped."""
        line = self.peek_line()
        self.cursor = self.data.index(b"\n", self.cursor) + 1
        return line

    def read_content_line(self) -> str:
        self.skip_to_content()
        return self.read_line()

    def read_matching_lines(self, pattern: re.Pattern[bytes], max_count: int) -> list[bytes]:
        """Consume up to `max_count` consecutive lines. `pattern` must match any number of complete lines."""
        lines: list[bytes] = []
        while len(lines) < max_count and self.fill_buffer():
            block = pattern.match(self.data, self.cursor, self.end)[0]  # type: ignore[index]
            *matched, remainder = bytes(block).split(b"\n", max_count - len(lines))
            lines += matched
            self.cursor += len(block) - len(remainder)
            if self.cursor < self.end:
                break
        return lines

    def treat_as_spaces(self, characters: bytes) -> None:
        if not self._translation:
            self._translation = bytes.maketrans(characters, b" " * len(characters))
            self._set_end(self.end)

    def pop_checksum(self) -> int:
        """Return the CRC-32 of the bytes consumed since the last call."""
        self._update_checksum()
        checksum, self._checksum = self._checksum, 0
        return checksum

    def _update_checksum(self) -> None:
        if self._checksums:
            self._checksum = crc32(memoryview(self.data)[self._checksum_end : self.cursor], self._checksum)
        self._checksum_end = self.cursor

    def _resize_buffer(self, size: int) -> None:
        old, self.data = self.data, bytearray(size + HISTORY_BYTES + PADDING)
        self.data[: len(old)] = old
        self.array = np.frombuffer(self.data, np.uint8)

    def _discard_consumed_lines(self) -> None:
        self._update_checksum()
        if (discarded := self.cursor - HISTORY_BYTES) > 0:
            self.data[: self._filled - discarded] = self.data[discarded : self._filled]
            self._buffer_offset += discarded
            self._filled -= discarded
            self.cursor = self.end = self._checksum_end = HISTORY_BYTES

    def _terminate_last_line(self) -> bool:
        line = self.data[self.cursor : self._filled]
        # A crash can leave zero bytes in place of the end of a file.
        self.is_truncated = self._stream.is_truncated or line.endswith(b"\0") or (self.is_growing and bool(line))
        if self.is_truncated or not line:
            return False
        self.data[self._filled] = ord("\n")
        self._filled += 1
        self.is_unterminated = True
        return self._set_end(self._filled)

    def _set_end(self, end: int) -> bool:
        self.end = end
        if self._translation:
            self.data[self.cursor : end] = self.data[self.cursor : end].translate(self._translation)
        return True


def quote_line(line: str) -> str:
    """Shorten and quote a line for an error message."""
    return repr(line if len(line) <= 80 else line[:77] + "...")


def parse_floats(line: str, count: int, description: str) -> list[float]:
    """Parse the first `count` fields of a header line. Fortran exponents such as 1.0D+00 are accepted."""
    try:
        values = [float(field) for field in line.replace("d", "e").replace("D", "e").split()[:count]]
    except ValueError:
        values = []
    if len(values) < count:
        raise InputError(f"expected {description}, got {quote_line(line)}")
    return values


def parse_integer(line: str, description: str) -> int:
    """Parse the first field of a header line."""
    if not (match := re.match(r"[+-]?[0-9]{1,18}(?:\.0*)?(?!\S)", line)):
        raise InputError(f"expected {description}, got {quote_line(line)}")
    return int(match[0].partition(".")[0])
