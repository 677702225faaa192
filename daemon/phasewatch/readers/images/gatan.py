"""DigitalMicrograph's .dm3 and .dm4: a tree of tags, with big-endian structure and mostly little-endian values."""

import math
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from phasewatch.readers.images.scene import Scale, Scene, TruncatedImageError, convert_to_nanometers
from phasewatch_schemas.errors import InputError

_GROUP, _STRUCT, _STRING, _ARRAY = 20, 15, 18, 20
_VALUE_DTYPES = {2: "i2", 3: "i4", 4: "u2", 5: "u4", 6: "f4", 7: "f8", 8: "u1", 9: "u1", 10: "i1", 11: "i8", 12: "u8"}
_PIXEL_DTYPES = {
    1: "i2",
    2: "f4",
    6: "u1",
    7: "i4",
    9: "i1",
    10: "u2",
    11: "u4",
    12: "f8",
    14: "u1",
}  # not complex or RGBA


@dataclass(frozen=True)
class _ByteRange:
    start: int
    length: int


class _TagReader:
    """Reads the tag tree into dictionaries. Arrays are returned as byte ranges."""

    def __init__(self, file: BinaryIO, size: int) -> None:
        self._file, self._size = file, size
        self._is_dm4 = self._read_number(">I") == 4
        self._read_count()  # the file length, which is unreliable
        self.order = "<" if self._read_number(">I") else ">"

    def read_group(self) -> dict[str, Any]:
        self._skip(2)
        members = {}
        for index in range(self._read_count()):
            kind = self._read_number(">B")
            name = self.read(self._skip(self._read_number(">H"))).decode("latin-1") or str(index)
            self._skip(8 if self._is_dm4 else 0)
            members[name] = self.read_group() if kind == _GROUP else self._read_value()
        return members

    def read(self, byte_range: _ByteRange) -> bytes:
        self._file.seek(byte_range.start)
        return self._file.read(byte_range.length)

    def _read_value(self) -> Any:
        if self.read(self._skip(4)) != b"%%%%":
            raise TruncatedImageError("a tag lacks its marker")
        kind, *parameters = (self._read_count() for _ in range(self._read_count()))
        if kind in _VALUE_DTYPES:
            return np.frombuffer(
                self.read(self._skip(_get_value_size([kind]))), self.order + _VALUE_DTYPES[kind]
            ).item()
        return self._skip(_get_value_size([kind, *parameters]))

    def _skip(self, length: int) -> _ByteRange:
        start = self._file.tell()
        if start + length > self._size:
            raise TruncatedImageError("a tag runs past the end")
        self._file.seek(start + length)
        return _ByteRange(start, length)

    def _read_number(self, layout: str) -> int:
        return struct.unpack(layout, self.read(self._skip(struct.calcsize(layout))))[0]

    def _read_count(self) -> int:
        return self._read_number(">Q" if self._is_dm4 else ">I")


def _get_value_size(kind: list[int]) -> int:
    if kind[0] == _ARRAY:
        return _get_value_size(kind[1:-1]) * kind[-1]
    if kind[0] == _STRUCT:
        return sum(_get_value_size([field]) for field in kind[4::2])
    return kind[1] if kind[0] == _STRING else int(_VALUE_DTYPES[kind[0]][1])


def list_scenes(file: BinaryIO, path: Path) -> list[Scene]:
    tags = _TagReader(file, path.stat().st_size)
    try:
        root = tags.read_group()
        thumbnails = {str(thumbnail["ImageIndex"]) for thumbnail in root.get("Thumbnails", {}).values()}
        images = [image["ImageData"] for index, image in root["ImageList"].items() if index not in thumbnails]
        images = [data for data in images if data["DataType"] in _PIXEL_DTYPES and len(data["Dimensions"]) in (2, 3)]
        return [_build_scene(tags, data) for data in images]
    except LookupError as error:
        raise InputError(f"the tag tree is corrupt: {error!r}") from None


def _build_scene(tags: _TagReader, data: dict[str, Any]) -> Scene:
    x, y, z, *_ = [
        convert_to_nanometers(
            axis["Scale"], tags.read(axis["Units"]).decode("utf-16-le" if tags.order == "<" else "utf-16-be")
        )
        for axis in data["Calibrations"]["Dimension"].values()
    ] + [math.nan] * 3
    sizes = dict(reversed(list(zip("XYQ", data["Dimensions"].values(), strict=False))))
    dtype = np.dtype(tags.order + _PIXEL_DTYPES[data["DataType"]])
    start, plane_bytes = data["Data"].start, sizes["X"] * sizes["Y"] * dtype.itemsize

    def read_block(index: tuple[int, ...]) -> NDArray[Any]:
        return np.frombuffer(tags.read(_ByteRange(start + sum(index) * plane_bytes, plane_bytes)), dtype)

    return Scene(sizes, dtype, read_block, len(sizes) - 2, scale=Scale("Gatan metadata", x, y, z))
