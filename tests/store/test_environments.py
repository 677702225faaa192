"""File systems without flock, and processes that have loaded another HDF5 library."""

import errno
import fcntl
import os
import shutil
import subprocess
import sys

import pytest

from phasewatch_schemas import locks
from phasewatch_schemas.errors import InputError
from tests.store.factories import make_result, write_run
from tests.support import require_dependency, wait_until

WRITER_WITHOUT_FLOCK = """
import sys
from phasewatch.store import RunWriter, open_run
writer = RunWriter.resume(sys.argv[1])
if len(sys.argv) > 2:
    print("locked", flush=True)
    sys.stdin.read()
writer.finish()
assert open_run(sys.argv[1]).complete
"""


def compile_library(directory, source):
    require_dependency(shutil.which("cc"), "a C compiler")
    path = directory / "library.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", path], input=source, text=True, check=True)
    return str(path)


@pytest.mark.parametrize("error_number", [errno.ENOLCK, 524])
def test_runs_are_locked_finished_and_opened_without_flock(tmp_path, error_number):
    source = f"#include <errno.h>\nint flock(int fd, int operation) {{ errno = {error_number}; return -1; }}"
    environment = os.environ | {"LD_PRELOAD": compile_library(tmp_path, source)}
    path = write_run(tmp_path / "runs/a.h5", [make_result(0)])
    command = [sys.executable, "-c", WRITER_WITHOUT_FLOCK, path]
    with subprocess.Popen([*command, "wait"], env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline() == b"locked\n"
        contender = subprocess.run(command, env=environment, capture_output=True, text=True)
        holder.kill()
    assert "another phasewatch" in contender.stderr
    subprocess.run(command, env=environment, check=True)
    assert list(path.parent.iterdir()) == [path]


@pytest.fixture
def lock_without_flock(tmp_path, monkeypatch):
    def fail_flock(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    def lock():
        file = (tmp_path / "lock").open("ab")
        locks.acquire_lock(file, "held")
        return file

    monkeypatch.setattr(fcntl, "flock", fail_flock)
    monkeypatch.setattr(locks, "HEARTBEAT_SECONDS", 0.01)
    return lock


def test_a_claim_excludes_until_its_file_is_closed(tmp_path, monkeypatch, lock_without_flock):
    lock_without_flock().close()
    with lock_without_flock():
        with pytest.raises(InputError, match="held"):
            lock_without_flock()
        monkeypatch.undo()
        with pytest.raises(InputError, match="held"):  # also a process for which flock works
            lock_without_flock()
    wait_until(lambda: not list(tmp_path.glob(".lock-*")), "removal of the claim")


def test_the_claim_of_another_host_expires(tmp_path, lock_without_flock):
    (tmp_path / "lock").touch()
    claim = tmp_path / f".lock-{(tmp_path / 'lock').stat().st_ino}-otherhost-1-3-0"
    claim.touch()
    with pytest.raises(InputError, match="held"):
        lock_without_flock()
    os.utime(claim, (0, 0))
    lock_without_flock().close()
    assert not claim.exists()


def test_a_run_opens_after_another_hdf5_was_loaded_globally(tmp_path):
    library = compile_library(tmp_path, "int H5open(void) { return -1; } long H5Fopen(void) { return -1; }")
    path = write_run(tmp_path / "a.h5", [make_result(0)], finish=True)
    script = f"import ctypes; ctypes.CDLL({library!r}, ctypes.RTLD_GLOBAL); import phasewatch"
    script += f"; phasewatch.open_run({str(path)!r})[0]"
    subprocess.run([sys.executable, "-c", script], check=True)
