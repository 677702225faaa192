"""The directory in which compiled kernels are cached.

numba checks only a kernel's own source file, but a kernel also contains constants and inlined functions from others.
The directory's name is therefore a hash of all source and of the compilation target. Its contents are never stale,
even after an interrupted write.
"""

import atexit
import hashlib
import os
import shutil
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite.binding
import numba
import numpy as np

import phasewatch
import phasewatch_schemas

_MAX_UNUSED_SECONDS = 30 * 86400
_TARGET_SETTINGS = "CPU_NAME", "CPU_FEATURES", "ENABLE_AVX", "BOUNDSCHECK"
_lock = threading.RLock()


@contextmanager
def use_kernel_cache(config: Any = numba.config) -> Iterator[None]:
    """Cache the functions decorated in this block in `get_cache_directory()`. `config` is numba's or CUDA's."""
    with _lock:
        directory = get_cache_directory()
        previous, config.CACHE_DIR = config.CACHE_DIR, str(directory)
        try:
            yield
        finally:
            config.CACHE_DIR = previous


@cache
def get_cache_directory() -> Path:
    """Return a directory below $NUMBA_CACHE_DIR or the user's cache, or a temporary one if that is read-only."""
    root = os.environ.get("NUMBA_CACHE_DIR") or os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    directory = Path(root, "phasewatch", f"kernels-{_compute_cache_key()}").absolute()
    try:
        directory.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=directory).close()
    except OSError:
        # Set in the environment, so that child processes and other libraries' kernels use it too.
        os.environ["NUMBA_CACHE_DIR"] = numba.config.CACHE_DIR = tempfile.mkdtemp(prefix="phasewatch-")
        atexit.register(shutil.rmtree, numba.config.CACHE_DIR, ignore_errors=True)
        print("phasewatch: to compile only once, set NUMBA_CACHE_DIR to a writable directory", file=sys.stderr)
        return Path(numba.config.CACHE_DIR, "phasewatch", directory.name)
    with suppress(OSError):
        os.utime(directory)
        for other in directory.parent.glob("kernels-*"):
            if time.time() - other.stat().st_mtime > _MAX_UNUSED_SECONDS:
                shutil.rmtree(other)
    return directory


def _compute_cache_key() -> str:
    host = llvmlite.binding.get_host_cpu_name(), llvmlite.binding.get_host_cpu_features().flatten()
    settings = [getattr(numba.config, name) for name in _TARGET_SETTINGS]
    digest = hashlib.sha256(repr((host, settings, numba.__version__, np.__version__)).encode())
    for package in (phasewatch, phasewatch_schemas):
        for path in sorted(Path(package.__path__[0]).rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
