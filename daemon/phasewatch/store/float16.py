"""Convert scores to float16. numpy's conversion would add a third to the cost of labelling silica."""

import numpy as np
from numpy.typing import NDArray

from phasewatch.compute.jit import kernel

_MAX_FINITE, _MIN_NORMAL, _INFINITY = np.array([65504, 2**-14, np.inf], np.float32).view(np.int32).tolist()
_NAN = 0x7E00


def convert_to_float16(values: NDArray[np.floating]) -> NDArray[np.float16]:
    """Return `values` rounded to nearest, and clamped to the finite range of float16."""
    source, result = np.ascontiguousarray(values, np.float32).ravel(), np.empty(values.shape, np.float16)
    _convert_bits(source, source.view(np.int32), result.ravel().view(np.uint16))
    return result


@kernel
def _convert_bits(values: NDArray[np.float32], bits: NDArray[np.int32], result: NDArray[np.uint16]) -> None:
    for i in range(len(values)):
        magnitude = bits[i] & 0x7FFFFFFF
        clamped = min(magnitude, _MAX_FINITE)
        normal = (clamped - (127 - 15 << 23) + 0xFFF + (clamped >> 13 & 1)) >> 13  # round half to even
        subnormal = np.int32(np.rint(min(np.float32(1), abs(values[i])) * np.float32(2**24)))
        unsigned = _NAN if magnitude > _INFINITY else subnormal if magnitude < _MIN_NORMAL else normal
        result[i] = unsigned | (bits[i] >> 16 & 0x8000)
