"""Validate the compressed positions of an XTC frame. chemfiles' decoder overflows its buffers on corrupt ones."""

import math
import struct

import numpy as np
from numpy.typing import NDArray

from phasewatch.compute.jit import inlined, kernel

_HEADER = struct.Struct(">56xf8i")  # precision, three minima, three maxima, bits per difference, byte count
_MAX_JOINT_RANGE = 0xFFFFFF  # up to this, the three coordinates of an atom are encoded as one integer
_MIN_DIFFERENCE_BITS, _MAX_DIFFERENCE_BITS = 9, 72  # the valid indices of the format's table of ranges
_RUN_CODE_BITS = 5


def is_decodable(frame_bytes: bytes, atom_count: int) -> bool:
    """Return whether `frame_bytes`, one frame with its header, holds exactly `atom_count` compressed positions."""
    precision, *bounds, difference_bits, byte_count = _HEADER.unpack_from(frame_bytes)
    ranges = [high - low + 1 for low, high in zip(bounds[:3], bounds[3:], strict=True)]
    stream = np.frombuffer(frame_bytes, np.uint8)[_HEADER.size :]
    if not (0 < precision < math.inf and min(ranges) > 0 and 0 < byte_count <= len(stream)):
        return False
    is_joint = max(ranges) <= _MAX_JOINT_RANGE
    position_bits = math.prod(ranges).bit_length() if is_joint else sum(map(int.bit_length, ranges))
    return bool(_count_stream_bytes(stream, atom_count, position_bits, difference_bits) == byte_count)


@inlined
def _read_bits(stream: NDArray[np.uint8], offset: int, bit_count: int) -> int:
    """Bits beyond the end of `stream` are zero."""
    value = 0
    for bit in range(offset, offset + bit_count):
        value = 2 * value + (stream[bit >> 3] >> (7 - (bit & 7)) & 1 if bit >> 3 < len(stream) else 0)
    return value


@kernel
def _count_stream_bytes(stream: NDArray[np.uint8], atom_count: int, position_bits: int, difference_bits: int) -> int:
    """Return the bytes that a decoder would consume, or -1 if it would exceed `atom_count` or its table.

    Each group is one absolute position, a flag, a run code if the flag is set, and a run of differences.
    """
    offset = run_length = 0
    while atom_count > 0 and _MIN_DIFFERENCE_BITS <= difference_bits <= _MAX_DIFFERENCE_BITS:
        offset += position_bits + 1
        bits_change = 0
        if _read_bits(stream, offset - 1, 1):
            code = _read_bits(stream, offset, _RUN_CODE_BITS)
            offset, run_length, bits_change = offset + _RUN_CODE_BITS, code // 3, code % 3 - 1
        offset += run_length * difference_bits
        atom_count -= 1 + run_length
        difference_bits += bits_change
    is_valid = atom_count == 0 and _MIN_DIFFERENCE_BITS <= difference_bits <= _MAX_DIFFERENCE_BITS
    return (offset + 7) // 8 if is_valid else -1
