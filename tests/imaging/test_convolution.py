import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view

from phasewatch.imaging.convolution import Convolution, FeatureMaps
from phasewatch.imaging.network import LAYERS


@pytest.mark.parametrize("layer", sorted(set(LAYERS.values())))
@given(rows=st.integers(1, 9), columns=st.integers(1, 35))
def test_convolution_matches_reference(layer, rows, columns):
    rng = np.random.default_rng(0)
    maps = rng.standard_normal((rows, columns, layer.inputs), np.float32)
    kernel = rng.standard_normal((layer.kernel, layer.kernel, layer.inputs, layer.outputs), np.float32)
    bias = rng.standard_normal(layer.outputs, np.float32)
    padded = np.pad(maps, [(layer.kernel // 2,) * 2] * 2 + [(0, 0)])
    windows = sliding_window_view(padded, kernel.shape[:2], (0, 1))[:: layer.stride, :: layer.stride]
    expected = np.tensordot(windows, kernel, ((3, 4, 2), (0, 1, 2))) + bias
    given = FeatureMaps(*maps.shape)
    given.values[:] = maps
    result = Convolution(kernel, bias, layer.stride, layer.relu)(given)
    assert np.count_nonzero(result.padded) == np.count_nonzero(result.values)
    actual = result.values[..., : layer.outputs]
    np.testing.assert_allclose(actual, expected.clip(0) if layer.relu else expected, atol=1e-3)
