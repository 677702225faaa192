"""Device memory, copies and kernel launches, all ordered on one stream."""

import math
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import cuda
from numba.extending import overload
from numpy.typing import DTypeLike, NDArray

from phasewatch.compute import simd
from phasewatch.compute.kernel_cache import use_kernel_cache
from phasewatch.compute.thread_pool import parallel_for
from phasewatch.model.gpu.pinned_memory import PinnedMemoryPool

type DeviceArray = Any

BLOCK_SIZE = 128
_BYTES_PER_COPY_JOB = 3 << 20

device_function: Any = cuda.jit(device=True, **{} if cuda.config.ENABLE_CUDASIM else {"forceinline": True})

# A small frame cannot fill the GPU, and users cannot change that.
warnings.filterwarnings("ignore", ".*Grid size .* will likely result in GPU under-utilization")

if not cuda.config.ENABLE_CUDASIM:
    # CUDA has no scalar np.floor, but its math.floor returns a float.
    overload(simd.floor, target="cuda", strict=False)(lambda value: lambda value: math.floor(value))


def gpu_kernel(function: Callable[..., None]) -> Any:
    """Compile `function` on its first launch, and cache the result on disk."""
    with use_kernel_cache(cuda.config):
        return cuda.jit(cache=True)(function)


class Device:
    """Queues work on the GPU. Buffers are named and reused between frames, since allocating synchronizes the GPU."""

    def __init__(self) -> None:
        self._stream = cuda.stream()
        self._buffers: dict[tuple[str, Any], DeviceArray] = {}
        self._views: dict[tuple[str, Any], DeviceArray] = {}  # creating a view costs more than a launch
        self._pinned_pool = PinnedMemoryPool()
        self._in_flight: list[NDArray[Any]] = []  # sources of queued copies

    def get_buffer(self, name: str, dtype: DTypeLike, *shape: int) -> DeviceArray:
        """Return an uninitialized array, valid until `name` is next requested."""
        key, size = (name, np.dtype(dtype)), math.prod(shape)
        if key not in self._views or self._views[key].shape != shape:
            if key not in self._buffers or self._buffers[key].size < size:
                self._buffers[key] = cuda.device_array(size + size // 8 + 1, dtype)
            self._views[key] = self._buffers[key][:size].reshape(shape)
        return self._views[key]

    def get_filled_buffer(self, name: str, dtype: DTypeLike, value: float, *shape: int) -> DeviceArray:
        """Return a buffer that is filled with `value`."""
        array, dtype = self.get_buffer(name, dtype, *shape), np.dtype(dtype)
        self.launch(_fill_array, array.size, self._buffers[name, dtype], array.size, np.array(value, dtype)[()])
        return array

    def upload(self, name: str, array: NDArray[Any]) -> DeviceArray:
        """Queue a copy of `array` to the buffer `name`. The host continues while it runs."""
        source, staged = array.reshape(-1), self._pinned_pool.allocate(array.size, array.dtype)
        step = _BYTES_PER_COPY_JOB // array.itemsize
        parallel_for(lambda at: np.copyto(staged[at : at + step], source[at : at + step]), range(0, array.size, step))
        self._in_flight.append(staged)
        target = self.get_buffer(name, array.dtype, *array.shape)
        target.copy_to_device(staged.reshape(array.shape), self._stream)
        return target

    def download(self, *arrays: DeviceArray) -> list[NDArray[Any]]:
        """Wait for all queued work, and return host copies of `arrays`."""
        copies = [self._pinned_pool.allocate(array.size, array.dtype).reshape(array.shape) for array in arrays]
        for array, copy in zip(arrays, copies, strict=True):
            array.copy_to_host(copy, self._stream)
        self._stream.synchronize()
        self._in_flight.clear()
        return copies

    def launch(self, kernel: Any, thread_count: int, *arguments: Any) -> None:
        """Queue `kernel` on at least `thread_count` threads."""
        if thread_count:
            kernel[-(-thread_count // BLOCK_SIZE), BLOCK_SIZE, self._stream](*arguments)


class DevicePositions:
    """(N, 3) positions in device memory, with the part of the ndarray interface that planning a grid needs."""

    def __init__(self, device: Device, array: DeviceArray) -> None:
        self._device, self.array = device, array

    def __len__(self) -> int:
        return int(self.array.shape[0])

    def __getitem__(self, rows: NDArray[np.intp]) -> NDArray[np.float64]:
        sample = self._device.get_buffer("sample", np.float64, len(rows), 3)
        self._device.launch(_take_rows, len(rows), self.array, self._device.upload("sample rows", rows), sample)
        return self._device.download(sample)[0]

    def __array__(self, *_: Any, **__: Any) -> NDArray[np.float64]:
        return self[np.arange(len(self))]


@gpu_kernel
def _fill_array(array: DeviceArray, size: int, value: Any) -> None:
    index = cuda.grid(1)
    if index < size:
        array[index] = value


@gpu_kernel
def _take_rows(positions: DeviceArray, rows: DeviceArray, sample: DeviceArray) -> None:
    index = cuda.grid(1)
    if index < len(rows):
        for axis in range(3):
            sample[index, axis] = positions[rows[index], axis]
