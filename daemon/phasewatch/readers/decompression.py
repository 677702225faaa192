"""Open a file that may be compressed. The compression is detected from the content."""

import bz2
import io
import lzma
import tempfile
from collections.abc import Callable, Iterator
from compression import zstd
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from isal import igzip_lib

from phasewatch.readers.limits import EXEMPT_BYTES, MAX_COMPRESSION_RATIO, MAX_TEMPORARY_BYTES
from phasewatch_schemas.errors import InputError

_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
# Decompressor objects instead of file classes: isal's file class drops the last valid data of a truncated file.
_DECOMPRESSORS: dict[bytes, Callable[[], Any]] = {
    b"\x1f\x8b": lambda: igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_GZIP),
    b"BZh": bz2.BZ2Decompressor,
    b"\xfd7zXZ": lambda: lzma.LZMADecompressor(memlimit=2**30),
    b"\x28\xb5\x2f\xfd": zstd.ZstdDecompressor,
}
_CORRUPTION_ERRORS: tuple[Any, ...] = OSError, igzip_lib.IsalError, lzma.LZMAError, zstd.ZstdError
_BLOCK_BYTES = 2**16


class DecompressingReader:
    """The decompressed bytes of a file. `is_truncated` is set when a compressed stream ends without its trailer."""

    def __init__(self, file: io.BufferedReader) -> None:
        head = file.peek(8)
        self._factory: Any = next((make for magic, make in _DECOMPRESSORS.items() if head.startswith(magic)), None)
        self._decompressor: Any = self._factory and self._factory()
        self._file = file
        self._offset = 0
        self.is_compressed = self._factory is not None
        self.is_truncated = False

    def read_into(self, buffer: memoryview) -> int:
        """Read at least one byte, unless the file has ended. Returns the byte count."""
        if not self.is_compressed:
            return self._file.readinto(buffer)
        data = self._decompress_block(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def fill_buffer(self, buffer: memoryview) -> int:
        """Read until `buffer` is full or the file ends. Returns the byte count."""
        filled = 0
        while filled < len(buffer) and (count := self.read_into(buffer[filled:])):
            filled += count
        return filled

    def read(self, size: int) -> bytes:
        buffer = memoryview(bytearray(size))
        return bytes(buffer[: self.fill_buffer(buffer)])

    def seek(self, offset: int) -> None:
        """Move forward to `offset` in the decompressed data."""
        if not self.is_compressed:
            self._file.seek(offset)
            return
        while self._offset < offset and self._decompress_block(min(offset - self._offset, 4 * _BLOCK_BYTES)):
            pass

    def _decompress_block(self, max_bytes: int) -> bytes:
        data = b""
        while not data:
            if self._decompressor.eof:  # a run that appends to the file starts another stream
                block = (self._decompressor.unused_data or self._file.read(_BLOCK_BYTES)).lstrip(b"\0")
                if not block and not self._file.peek(1):
                    return b""
                self._decompressor = self._factory()
                is_exhausted = False
            else:
                block = self._file.read(_BLOCK_BYTES) if self._decompressor.needs_input else b""
                is_exhausted = self._decompressor.needs_input and not block
            try:
                data = self._decompressor.decompress(block, max_bytes)
            except _CORRUPTION_ERRORS as error:
                raise InputError(f"the compressed data are corrupt: {error}") from None
            if is_exhausted and not data and not self._decompressor.eof:
                self.is_truncated = True
                break
        self._offset += len(data)
        if self._offset > EXEMPT_BYTES + MAX_COMPRESSION_RATIO * self._file.tell():
            raise InputError(f"the compression ratio exceeds the limit of {MAX_COMPRESSION_RATIO}")
        return data


@contextmanager
def open_decompressed(path: Path) -> Iterator[DecompressingReader]:
    with path.open("rb") as file:
        yield DecompressingReader(file)


@contextmanager
def ensure_uncompressed(path: Path, *, copy: bool = False) -> Iterator[Path]:
    """Yield `path` itself or, if it is compressed or `copy` is set, a temporary decompressed copy."""
    with open_decompressed(path) as stream:
        if not (stream.is_compressed or copy):
            yield path
            return
        with tempfile.TemporaryDirectory(prefix="phasewatch-") as directory:
            temporary = Path(directory, strip_compression_suffix(path))
            with temporary.open("wb") as file:
                while data := stream.read(2**20):
                    file.write(data)
                    if file.tell() > MAX_TEMPORARY_BYTES:
                        raise InputError(f"the content exceeds {MAX_TEMPORARY_BYTES:,} bytes; decompress it first")
            if stream.is_truncated:
                raise InputError("the compressed file is truncated")
            yield temporary


def strip_compression_suffix(path: Path) -> str:
    return path.stem if path.suffix.lower() in _SUFFIXES else path.name
