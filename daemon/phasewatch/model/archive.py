"""The file format of every kind of model: a JSON description and plain arrays, with no executable content.

    "phasewatch model\\n" | header length, uint32 | JSON header | concatenated arrays | SHA-256 of the preceding bytes

Numbers are little-endian. Nothing is compressed, so the file size bounds the memory that a model takes.
"""

import hashlib
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from numpy.typing import NDArray

from phasewatch_schemas.errors import InputError

MAGIC = b"phasewatch model\n"
FORMAT_VERSION = 1
MAX_MODEL_BYTES = 1 << 29
MAX_HEADER_BYTES = 1 << 20
_HEADER_START = len(MAGIC) + 4
_DIGEST_BYTES = 32


class _ArraySpec(msgspec.Struct):
    dtype: Literal["uint8", "int8", "int16", "int32", "int64", "float16", "float32", "float64"]
    shape: Annotated[tuple[Annotated[int, msgspec.Meta(ge=0, le=MAX_MODEL_BYTES)], ...], msgspec.Meta(max_length=8)]


class _VersionHeader(msgspec.Struct):
    format_version: int


class _Header(_VersionHeader):
    kind: str
    description: msgspec.Raw
    arrays: dict[str, _ArraySpec]


@dataclass(frozen=True)
class Archive:
    """A parsed model file. Its arrays are read-only and finite; the model's loader validates their shapes."""

    kind: str
    description: bytes  # JSON
    arrays: Mapping[str, NDArray[Any]]

    def decode_description[T](self, schema: type[T]) -> T:
        """Return the description, decoded as the msgspec type `schema`."""
        return _decode_json(self.description, schema)

    def get_array(self, name: str, dtype: type, *shape: int | None) -> NDArray[Any]:
        """Return the array `name`, which must have `dtype` and `shape`; None in `shape` matches any length."""
        if name not in self.arrays:
            raise InputError(f"the model has no array {name!r}")
        array = self.arrays[name]
        matches = array.ndim == len(shape) and all(n in (None, m) for n, m in zip(shape, array.shape, strict=True))
        if array.dtype != dtype or not matches:
            expected = f"{np.dtype(dtype)} {shape}".replace("None", "any")
            raise InputError(f"the model's array {name!r} is {array.dtype} {array.shape}, not {expected}")
        return array


def pack_archive(kind: str, description: object, arrays: Mapping[str, NDArray[Any]]) -> bytes:
    """Return the file for a model of `kind`, with a JSON-serializable `description`. The bytes are deterministic."""
    arrays = dict(sorted(arrays.items()))
    specs = {name: {"dtype": array.dtype.name, "shape": array.shape} for name, array in arrays.items()}
    header = msgspec.json.encode(
        {"format_version": FORMAT_VERSION, "kind": kind, "description": description, "arrays": specs}
    )
    blocks = (array.astype(array.dtype.newbyteorder("<")).tobytes() for array in arrays.values())
    content = b"".join((MAGIC, len(header).to_bytes(4, "little"), header, *blocks))
    return content + hashlib.sha256(content).digest()


def unpack_archive(data: bytes) -> Archive:
    """Parse `data` from `pack`. Anything else raises InputError."""
    if not data.startswith(MAGIC):
        raise InputError("not a phasewatch model")
    content = memoryview(data)[:-_DIGEST_BYTES]
    if hashlib.sha256(content).digest() != data[-_DIGEST_BYTES:]:
        raise InputError("the model is truncated or corrupt: its checksum does not match")
    length = int.from_bytes(content[len(MAGIC) : _HEADER_START], "little")
    if length > MAX_HEADER_BYTES:
        raise InputError(f"the model's header has {length} bytes; the limit is {MAX_HEADER_BYTES}")
    text, remainder = bytes(content[_HEADER_START : _HEADER_START + length]), content[_HEADER_START + length :]
    if (version := _decode_json(text, _VersionHeader).format_version) != FORMAT_VERSION:
        raise InputError(f"the model has format version {version}, and this phasewatch reads {FORMAT_VERSION}")
    header = _decode_json(text, _Header)
    arrays = {}
    for name, spec in header.arrays.items():
        arrays[name] = _read_array(name, spec, remainder)
        remainder = remainder[arrays[name].nbytes :]
    if len(remainder):
        raise InputError(f"the model has {len(remainder)} bytes that belong to no array")
    return Archive(header.kind, bytes(header.description), arrays)


def _read_array(name: str, spec: _ArraySpec, data: memoryview) -> NDArray[Any]:
    stored_dtype = np.dtype(spec.dtype).newbyteorder("<")
    count = math.prod(spec.shape)
    if count * stored_dtype.itemsize > len(data) or math.prod(n or 1 for n in spec.shape) > MAX_MODEL_BYTES:
        raise InputError(f"the model's array {name!r} is larger than its file")
    array = np.frombuffer(data, stored_dtype, count).astype(spec.dtype).reshape(spec.shape)  # the copy is aligned
    if not np.isfinite(array).all():
        raise InputError(f"the model's array {name!r} contains NaN or infinity")
    array.flags.writeable = False
    return array


def _decode_json[T](text: bytes, schema: type[T]) -> T:
    try:
        return msgspec.json.decode(text, type=schema)
    except (ValueError, RecursionError, msgspec.MsgspecError) as error:
        raise InputError(f"the model's description is invalid: {error}") from None
