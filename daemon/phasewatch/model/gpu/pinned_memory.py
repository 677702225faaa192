"""Page-locked host memory, which the GPU reads and writes several times faster than pageable memory."""

import weakref
from typing import Any

import numpy as np
from numba import cuda
from numpy.typing import DTypeLike, NDArray

MIN_PINNED_BYTES = 1 << 18  # smaller arrays use pageable memory
MAX_PINNED_BYTES = 1 << 30  # in total, since callers may keep any number of results


class PinnedMemoryPool:
    """Reuses page-locked blocks, whose allocation takes longer than labelling a frame."""

    def __init__(self) -> None:
        self._free_blocks: dict[int, list[Any]] = {}
        self._pinned_bytes = 0

    def allocate(self, count: int, dtype: DTypeLike) -> NDArray[Any]:
        """Return an uninitialized (count,) array. Its block returns to the pool when the last view is deleted."""
        byte_count = count * np.dtype(dtype).itemsize
        capacity = 1 << byte_count.bit_length()
        free_blocks = self._free_blocks.setdefault(capacity, [])
        if not free_blocks and byte_count >= MIN_PINNED_BYTES and self._pinned_bytes + capacity <= MAX_PINNED_BYTES:
            free_blocks.append(cuda.pinned_array(capacity, np.uint8))
            self._pinned_bytes += capacity
        if not free_blocks:
            return np.empty(count, dtype)
        block = free_blocks.pop()
        array = np.frombuffer(block.data, dtype, count)  # views reference this array as their base, not the block
        weakref.finalize(array, free_blocks.append, block)
        return array
