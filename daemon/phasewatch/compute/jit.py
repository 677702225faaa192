"""Decorators that compile kernels, and the scratch memory that kernels work in."""

import functools
import sys
import threading
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba.core import event
from numba.extending import overload, register_jitable
from numpy.typing import DTypeLike, NDArray

from phasewatch.compute.kernel_cache import use_kernel_cache

# Without numba's runtime (_nrt) a function cannot allocate, and its loops need no reference counting.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
# For functions that only kernels call.
inlined: Any = numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)
# Like `inlined`, but compiled only as a part of each caller: its stack arrays are the caller's, and so are constants.
expanded: Any = numba.njit(inline="always")
# For formulas on scalars or `simd` vectors: also callable from Python and from CUDA kernels.
portable: Any = register_jitable(forceinline=True, **_OPTIONS)

_CACHE_LINE_BYTES = 64
_MAX_RETAINED_BYTES = 64 << 20  # per scratch buffer and thread
_scratch_buffers = threading.local()


def kernel(function: Callable[..., Any] | None = None, *, allocates: bool = False, fastmath: bool = False) -> Any:
    """Decorate a function that Python calls: it is compiled on first use, cached on disk, and releases the GIL.

    Other kernels may call it too.

    Parameters
    ----------
    allocates
        Whether the function creates arrays.
    fastmath
        Whether floating-point operations may be reordered.
    """
    if function is None:
        return functools.partial(kernel, allocates=allocates, fastmath=fastmath)
    options = _OPTIONS | {"_nrt": allocates, "fastmath": fastmath}
    with use_kernel_cache():
        dispatcher = numba.njit(cache=True, nogil=True, **options)(function)

    @functools.wraps(dispatcher, updated=())
    def call_kernel(*arguments: Any) -> Any:
        try:
            return dispatcher(*arguments)
        except OSError:  # the cache could not be written, as on a full disk; the kernel is compiled and has not run
            return dispatcher(*arguments)

    overload(call_kernel, strict=False, jit_options=options)(lambda *argument_types: function)
    return call_kernel


def allocate_aligned(size: int, dtype: DTypeLike) -> NDArray[Any]:
    """Return an uninitialized (size,) array that starts on a cache line, so that no vector spans two."""
    byte_count = size * np.dtype(dtype).itemsize
    buffer = np.empty(byte_count + _CACHE_LINE_BYTES, np.uint8)
    offset = -buffer.ctypes.data % _CACHE_LINE_BYTES
    return buffer[offset : offset + byte_count].view(dtype)


def get_scratch_buffer(name: str, size: int, dtype: DTypeLike) -> NDArray[Any]:
    """Return at least `size` uninitialized elements, valid until this thread next requests `name`.

    Buffers are reused because the page faults of new memory cost as much as the computation in it.
    """
    buffers: dict[Any, Any] = vars(_scratch_buffers)
    array = buffers.get((name, dtype))
    if array is None or len(array) < size:
        array = allocate_aligned(size + size // 8, dtype)
        if array.nbytes <= _MAX_RETAINED_BYTES:
            buffers[name, dtype] = array
    return array


class _CompileNotice(event.Listener):
    """Explains the delay on first use. Loading a kernel from the cache raises no compile event."""

    is_printed = False

    def on_start(self, started: event.Event) -> None:
        module = started.data["dispatcher"].py_func.__module__ or ""  # numba's generated functions have none
        if not self.is_printed and module.startswith("phasewatch."):
            self.is_printed = True
            print("phasewatch: compiling for this processor; later runs reuse the result", file=sys.stderr)

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())
