import os
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import phasewatch

KERNEL_MODULE = """
from phasewatch.compute.jit import kernel
from phasewatch.constants import FACTOR

@kernel
def scale(value):
    return FACTOR * value
"""


@pytest.fixture
def run_kernel(tmp_path):
    """Return a function that runs a kernel in a copy of the package, with a constant from another module."""
    package = tmp_path / "phasewatch"
    shutil.copytree(Path(phasewatch.__path__[0], "compute"), package / "compute", ignore=lambda *_: ["__pycache__"])
    (package / "__init__.py").touch()
    (package / "example.py").write_text(KERNEL_MODULE)
    (tmp_path / "tmp").mkdir()

    def run(factor, cache_directory=tmp_path / "cache", **options):
        (package / "constants.py").write_text(f"FACTOR = {factor}")
        command = sys.executable, "-Bc", "from phasewatch.example import scale; print(scale(10))"
        environment = os.environ | {"NUMBA_CACHE_DIR": str(cache_directory), "TMPDIR": str(tmp_path / "tmp")}
        process = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, **options)
        assert process.stdout == f"{10 * factor}\n", process.stderr
        return process.stderr

    return run


def test_the_cache_follows_constants_in_other_modules_and_survives_a_failed_write(run_kernel):
    def limit_file_size():  # numba's index fits, and its machine code does not
        resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))

    assert "compiling" in run_kernel(2)
    assert "compiling" not in run_kernel(2)
    assert "compiling" in run_kernel(3, preexec_fn=limit_file_size)
    assert "compiling" in run_kernel(3)


def test_kernels_run_without_a_writable_cache(run_kernel, tmp_path):
    (tmp_path / "file").touch()  # unlike permissions, this also stops root
    assert "set NUMBA_CACHE_DIR" in run_kernel(2, tmp_path / "file")
    assert not list((tmp_path / "tmp").iterdir())
