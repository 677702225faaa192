import importlib
import importlib.util
import os
import pickle
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import phasewatch as pw
from tests.support import require_dependency


@pytest.fixture
def cuda():
    require_dependency(importlib.util.find_spec("numba_cuda"), "the extra gpu")
    return importlib.import_module("numba.cuda")


def test_gpu_agrees_with_cpu_and_its_kernels_compile(cuda, tmp_path, monkeypatch):
    simulated = not cuda.is_available()
    # The simulator is chosen when numba is imported, so it needs a process of its own.
    environment = os.environ | {"NUMBA_ENABLE_CUDASIM": str(int(simulated)), "LAUNCHES": str(tmp_path / "launches")}
    command = sys.executable, "-m", "pytest", "-q", "--tb=short", Path(__file__).with_name("agreement.py")
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    if simulated:
        h100 = SimpleNamespace(compute_capability=(9, 0))
        monkeypatch.setattr("numba.cuda.dispatcher.get_current_device", lambda: h100)
        launches = pickle.loads((tmp_path / "launches").read_bytes())
        assert {"_find_sann_bonds", "_label_local_order", "_label_fingerprints"} <= {name for _, name, _ in launches}
        for (module, name), types in {launch[:2]: launch[2] for launch in sorted(launches, key=str)}.items():
            kernel = getattr(importlib.import_module(module), name)
            assert ".entry" in cuda.compile_ptx(kernel.py_func, types, cc=h100.compute_capability)[0]


def test_a_missing_gpu_is_named(cuda):
    if cuda.is_available():
        pytest.skip("there is a GPU")
    with pytest.raises(pw.InputError, match="no NVIDIA GPU"):
        pw.load_model("spheres", device="gpu")
