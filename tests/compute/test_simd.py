import subprocess
import sys

import numba
import numpy as np
import pytest

from phasewatch.compute import simd
from phasewatch.compute.jit import allocate_aligned, get_scratch_buffer
from phasewatch.compute.simd import WIDTH


@numba.njit
def run_operations(values, indices, out):
    row = simd.load(values, 3)
    mask = (row > 0) & simd.mask_prefix(WIDTH - 1)
    row += 1
    results = simd.vector_array(10, np.float32)
    results[0] = simd.where(mask, simd.sqrt(row) * 2 - 1, 7)
    simd.store_compressed(simd.flatten(results), WIDTH, row, simd.to_bits(mask))
    results[2] = simd.gather(values, simd.load(indices, 0))
    results[3] = simd.reinterpret((simd.convert(simd.splat(3.7, np.float64), np.int32) + 127) << 23, np.float32)
    results[4] = simd.minimum(simd.maximum(simd.floor(row), 0), simd.absolute(row))
    results[5], results[6], results[7], results[8] = simd.gather_records(values, indices, 1, 2)
    lanes = simd.stack_array(WIDTH, np.int32)
    simd.store_indices(lanes, 0, 100, simd.to_bits(mask))
    results[9] = simd.convert(simd.load(lanes, 0), np.float32)
    for index in range(10):
        simd.store(out, index * WIDTH, results[index])
    simd.transpose(values, 1, 20, out, 10 * WIDTH, WIDTH)
    return simd.count_lanes(simd.to_bits(mask))


def test_operations_match_numpy():
    values = np.random.default_rng(0).normal(size=400).astype(np.float32)
    indices, out = np.arange(32, dtype=np.int32) * 3, np.zeros((10 + WIDTH, WIDTH), np.float32)
    row = values[3 : 3 + WIDTH] + 1
    mask = (row > 1) & (np.arange(WIDTH) < WIDTH - 1)
    assert run_operations(values, indices, out) == mask.sum() > 0
    np.testing.assert_allclose(out[0], np.where(mask, np.sqrt(abs(row)) * 2 - 1, 7), rtol=1e-6)
    np.testing.assert_array_equal(out[1, : mask.sum()], row[mask])
    np.testing.assert_array_equal(out[2], values[indices[:WIDTH]])
    np.testing.assert_array_equal(out[3], 8)
    np.testing.assert_array_equal(out[4], np.floor(row).clip(0))
    np.testing.assert_array_equal(out[5:9], values.reshape(-1, 4)[indices[1::2][:WIDTH]].T)
    np.testing.assert_array_equal(out[9, : mask.sum()], 100 + np.flatnonzero(mask))
    np.testing.assert_array_equal(out[10:], values[1:321].reshape(16, 20)[:WIDTH, :WIDTH].T)


def test_elementwise_functions_accept_scalars():
    def apply(x):
        return simd.where(x > 0, simd.sqrt(x), x), simd.maximum(simd.floor(x), -x), simd.convert(x, np.int32)

    assert apply(np.float32(6.25)) == numba.njit(apply)(np.float32(6.25)) == (2.5, 6, 6)


@pytest.mark.parametrize(("features", "width"), [("+avx2,+avx512f", 16), ("+avx,+avx2,-avx512f", 8), ("+neon", 4)])
def test_width_follows_the_target(features, width):
    assert simd.select_width(features) == width


def test_bounds_are_checked_on_request():
    has_positive = numba.njit(boundscheck=True)(lambda values, index: simd.to_bits(simd.load(values, index) > 0) > 0)
    assert has_positive(np.ones(WIDTH + 4), 4)
    with pytest.raises(IndexError):
        has_positive(np.ones(WIDTH + 4), 5)


def test_compile_notice_ignores_kernels_of_other_packages():
    program = "import numba, phasewatch.compute.jit; assert numba.njit(eval('lambda: 3', {}))() == 3"
    process = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (process.returncode, process.stderr) == (0, "")


def test_scratch_is_aligned_and_reused():
    assert allocate_aligned(5, np.float32).ctypes.data % 64 == 0
    assert get_scratch_buffer("test", 100, np.int32) is get_scratch_buffer("test", 50, np.int32)
