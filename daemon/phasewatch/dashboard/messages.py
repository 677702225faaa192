"""The binary message format of the live feed."""

import struct
from collections.abc import Mapping
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

type Arrays = dict[str, NDArray[Any]]


def encode_message(kind: str, header: Mapping[str, Any], arrays: Arrays | None = None) -> bytes:
    """Return the header's length as uint32, the JSON `header` with `kind`, then `arrays`, each aligned to 8 bytes."""
    arrays = arrays or {}
    layouts = [{"name": name, "type": values.dtype.name, "shape": values.shape} for name, values in arrays.items()]
    text = msgspec.json.encode({**header, "kind": kind, "arrays": layouts})
    text += b" " * (-(len(text) + 4) % 8)
    parts: list[Any] = [struct.pack("<I", len(text)), text]
    for values in arrays.values():
        parts += [np.ascontiguousarray(values), bytes(-values.nbytes % 8)]
    return b"".join(parts)
