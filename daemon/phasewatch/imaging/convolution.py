"""Convolution layers as numba kernels, which are thread-safe and start no threads."""

import numpy as np
from numpy.typing import NDArray

from phasewatch.compute.jit import allocate_aligned, kernel
from phasewatch.compute.simd import WIDTH, load, store, where

_GROUP_SIZE = 2 * WIDTH  # output channels per inner loop
_BLOCK_WIDTH = 6  # pixels per inner loop: 12 accumulators, 2 weights and 1 input fit the 16 AVX2 registers
_PADDING = 2  # half the largest kernel size
_MAX_STRIDE = 2


class FeatureMaps:
    """Uninitialized `values` (rows, columns, channels), allocated with zero padding so that no layer copies them."""

    def __init__(self, rows: int, columns: int, channels: int) -> None:
        shape = rows + 2 * _PADDING, columns + (_BLOCK_WIDTH - 1) * _MAX_STRIDE + 2 * _PADDING, channels
        self.padded = allocate_aligned(shape[0] * shape[1] * channels, np.float32).reshape(shape)
        self.values = self.padded[_PADDING:-_PADDING, _PADDING : _PADDING + columns]
        _clear_border(self.padded, columns)

    def add_upsampled(self, coarse: FeatureMaps) -> FeatureMaps:
        """Add half-resolution maps in place, with nearest-neighbor upsampling."""
        _add_upsampled(self.padded, coarse.padded, self.values.shape[1])
        return self


class Convolution:
    """A layer with `weights` (size, size, inputs, outputs). Output channels are zero-padded to whole vector pairs."""

    def __init__(self, weights: NDArray[np.float32], bias: NDArray[np.float32], stride: int, relu: bool) -> None:
        self._size, self._stride, self._minimum = len(weights), stride, 0.0 if relu else -np.inf
        self._outputs = _round_up(len(bias), _GROUP_SIZE)
        if (inputs := weights.shape[2]) > 1:  # the previous layer's outputs are padded too
            weights = np.pad(weights, [(0, 0), (0, 0), (0, -inputs % _GROUP_SIZE), (0, 0)])
        parameters = np.pad(np.vstack([bias, weights.reshape(-1, len(bias))]), [(0, 0), (0, -len(bias) % _GROUP_SIZE)])
        self._parameters = allocate_aligned(parameters.size, np.float32).reshape(-1, len(parameters), _GROUP_SIZE)
        self._parameters[:] = parameters.reshape(len(parameters), -1, _GROUP_SIZE).swapaxes(0, 1)

    def __call__(self, maps: FeatureMaps) -> FeatureMaps:
        rows, columns = (-(-length // self._stride) for length in maps.values.shape[:2])
        result = FeatureMaps(rows, columns, self._outputs)
        _convolve(maps.padded, self._parameters, self._size, self._stride, self._minimum, result.padded, columns)
        return result


def _round_up(number: int, step: int) -> int:
    return -(-number // step) * step


@kernel(allocates=True)
def _clear_border(padded: NDArray, columns: int) -> None:
    padded[:_PADDING] = padded[-_PADDING:] = padded[:, :_PADDING] = padded[:, _PADDING + columns :] = 0


@kernel(allocates=True)
def _add_upsampled(fine: NDArray, coarse: NDArray, columns: int) -> None:
    for row in range(len(fine) - 2 * _PADDING):
        for column in range(columns):
            target, source = (
                fine[_PADDING + row, _PADDING + column],
                coarse[_PADDING + row // 2, _PADDING + column // 2],
            )
            for index in range(0, len(target), WIDTH):
                store(target, index, load(target, index) + load(source, index))


@kernel(allocates=True)
def _convolve(
    maps: NDArray, parameters: NDArray, size: int, stride: int, minimum: float, result: NDArray, columns: int
) -> None:
    """`parameters` holds the bias and then the weights of each group of output channels."""
    _, width, inputs = maps.shape
    _, result_width, outputs = result.shape
    source0, offset, step = maps.reshape(-1), _PADDING - size // 2, stride * inputs
    source1, source2, source3 = source0[step:], source0[2 * step :], source0[3 * step :]
    source4, source5 = source0[4 * step :], source0[5 * step :]
    for row in range(len(result) - 2 * _PADDING):
        for group in range(len(parameters)):
            for column in range(0, columns, _BLOCK_WIDTH):
                parameter_index = group * parameters.shape[1] * _GROUP_SIZE
                a0 = a1 = a2 = a3 = a4 = a5 = load(parameters, parameter_index)
                b0 = b1 = b2 = b3 = b4 = b5 = load(parameters, parameter_index + WIDTH)
                for kernel_row in range(size):
                    start = ((row * stride + offset + kernel_row) * width + column * stride + offset) * inputs
                    for index in range(np.uintp(start), np.uintp(start + size * inputs)):
                        parameter_index += _GROUP_SIZE
                        low, high = load(parameters, parameter_index), load(parameters, parameter_index + WIDTH)
                        a0, b0 = a0 + low * source0[index], b0 + high * source0[index]
                        a1, b1 = a1 + low * source1[index], b1 + high * source1[index]
                        a2, b2 = a2 + low * source2[index], b2 + high * source2[index]
                        a3, b3 = a3 + low * source3[index], b3 + high * source3[index]
                        a4, b4 = a4 + low * source4[index], b4 + high * source4[index]
                        a5, b5 = a5 + low * source5[index], b5 + high * source5[index]
                result_index = ((_PADDING + row) * result_width + _PADDING + column) * outputs + group * _GROUP_SIZE
                for pixel, (low, high) in enumerate(((a0, b0), (a1, b1), (a2, b2), (a3, b3), (a4, b4), (a5, b5))):
                    if column + pixel < columns:
                        store(result, result_index + pixel * outputs, where(low > minimum, low, minimum))
                        store(result, result_index + pixel * outputs + WIDTH, where(high > minimum, high, minimum))
