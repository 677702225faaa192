"""Tunes the C library's allocator for a stream of large arrays."""

import ctypes

_TRIM_THRESHOLD, _TOP_PAD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -2, -3, -8


def reuse_freed_memory() -> None:
    """Keep glibc from returning each frame's arrays to the system, which costs a page fault per page of the next.

    This affects the whole process, so only commands call it.
    """
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_MMAP_THRESHOLD, 32 << 20)
        mallopt(_TRIM_THRESHOLD, 256 << 20)
        mallopt(_TOP_PAD, 64 << 20)
        mallopt(_ARENA_MAX, 8)  # the thresholds apply per arena
