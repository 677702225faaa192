import numpy as np

from phasewatch.store.float16 import convert_to_float16


def test_conversion_equals_numpys_after_clipping():
    rng = np.random.default_rng(0)
    all_float16 = np.arange(2**16, dtype=np.uint16).view(np.float16).astype(np.float32)
    ties = (all_float16.view(np.uint32) + 0x1000).view(np.float32)
    random_bits = rng.integers(0, 2**32, 2**16, dtype=np.uint32).view(np.float32)
    values = np.stack([all_float16, ties, random_bits], axis=1)
    with np.errstate(all="ignore"):
        np.testing.assert_array_equal(convert_to_float16(values), values.clip(-65504, 65504).astype(np.float16))
