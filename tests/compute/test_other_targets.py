import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.compute import other_target

TARGETS = {
    "avx512": (
        "x86_64-unknown-linux-gnu",
        "skylake-avx512",
        "+avx512f",
        16,
        [r"vfmadd\w+ps\s.*zmm", r"compress\w+\s.*zmm"],
    ),
    "neon": ("aarch64-unknown-linux-gnu", "neoverse-n1", "+neon", 4, [r"fmla\s+v\d+\.4s", r"tbl\s+v\d+\.16b"]),
}


@pytest.mark.parametrize("name", TARGETS)
def test_kernels_compile_to_vector_code_and_give_the_same_results(name, tmp_path):
    *target, width, instructions = TARGETS[name]
    command = sys.executable, "-m", other_target.__name__, *target, tmp_path
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    process = subprocess.run(command, env=environment, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert process.returncode == 0, process.stderr

    actual = np.load(tmp_path / "results.npz")
    assert actual["width"] == width
    for key, expected in other_target.compute_results().items():
        np.testing.assert_allclose(actual[key], expected, atol=1e-3, err_msg=key)  # products may fuse differently
    assembly = (tmp_path / "kernels.s").read_text()
    assert [pattern for pattern in instructions if not re.search(pattern, assembly)] == []
