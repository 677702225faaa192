"""Test helpers for clients. The engines of `.ci/engines` import only the standalone client wheel."""

import functools
import os
import subprocess
import sys
import tempfile
import zipfile
from contextlib import contextmanager
from pathlib import Path

from phasewatch_client import Sender
from phasewatch_client.spool import Backlog
from phasewatch_schemas import wire
from phasewatch_schemas.config import ModelConfig
from tests.server.daemons import start_daemon
from tests.support import require_dependency

ROOT = Path(__file__).parents[2]
EXAMPLES, BIN = ROOT / "clients/examples", ROOT / ".engines/bin"
PYTHON, LMP = BIN / "python", BIN / "lmp"
MODEL_NAMES = "spheres", "silica"
TWO_RANKS = [BIN / "mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-np", "2"]


@functools.cache
def build_client_wheel():
    directory = Path(tempfile.mkdtemp(dir=os.environ["XDG_RUNTIME_DIR"]))
    command = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", directory]
    subprocess.run(command, cwd=ROOT / "clients", check=True, capture_output=True)
    with zipfile.ZipFile(next(directory.glob("*.whl"))) as wheel:
        wheel.extractall(directory)
    return directory


@contextmanager
def serve_models(directory, endpoint=None):
    """Run a daemon with two shipped models that writes to `directory`, and yield its endpoint."""
    with start_daemon(directory, endpoint, models={name: ModelConfig(name) for name in MODEL_NAMES}) as daemon:
        yield daemon.endpoint


def find_spools(directory):
    return list(directory.glob("phasewatch-spool-*"))


def read_spool(directory):
    backlog = Backlog.load(*find_spools(directory))
    backlog.close()
    return [wire.unpack_frame(*wire.read_request(backlog[seq])) for seq in range(backlog.first, backlog.end)]


def deliver_spool(directory, **overrides):
    with Sender.from_spool(*find_spools(directory), **overrides) as sender:
        return sender


def get_engine_environment(endpoint):
    require_dependency(LMP.exists(), "LAMMPS and HOOMD (.ci/engines)")
    variables = {
        "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",  # lmp takes the packages of the first python3 that it finds
        "OMP_NUM_THREADS": "1",
        "MALLOC_PERTURB_": "128",  # with the next line, makes reads of uninitialized memory fail reproducibly
        "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0",
        "OMPI_MCA_mpi_yield_when_idle": "1",
        "OMPI_MCA_pml": "ob1",
        "OMPI_MCA_btl": "self,sm",
    }
    return os.environ | variables | {"PYTHONPATH": str(build_client_wheel()), "PHASEWATCH_ENDPOINT": endpoint}


def run_engine(directory, endpoint, *command, status=0):
    result = subprocess.run(
        command, cwd=directory, env=get_engine_environment(endpoint), capture_output=True, text=True, timeout=600
    )
    assert result.returncode == status, result.stdout + result.stderr
    assert "Exception ignored" not in result.stderr, result.stderr
    return result.stdout + result.stderr


def assert_stopped_on_melting(run, output):
    """Return the one transition of `run`, at which the example that printed `output` must have stopped."""
    (event,) = [event for event in run.events if event.kind == "transition"]
    assert (event.before, event.after, event.confirmed) == ("fcc", "fluid", len(run) - 1)
    assert f"stopped at step {run.steps[-1]} " in output
    return event
