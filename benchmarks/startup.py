"""Start-up time of the commands."""

import os
import subprocess
import tempfile
import time
from collections.abc import Iterator

from benchmarks.timing import Measurement, measure_best_seconds
from phasewatch.samples import BETA_TO_ALPHA
from tests.support import PROGRAM


def measure() -> Iterator[Measurement]:
    [seconds] = measure_best_seconds(lambda: subprocess.run([PROGRAM, "--help"], check=True, capture_output=True))
    yield Measurement("`--help`", seconds, "s")
    with tempfile.TemporaryDirectory(prefix="pw-") as directory:
        start = time.perf_counter()
        for model in ("silica", "spheres"):
            command = PROGRAM, "label", model, BETA_TO_ALPHA, "-o", f"{directory}/{model}.h5"
            subprocess.run(command, check=True, capture_output=True, env=os.environ | {"NUMBA_CACHE_DIR": directory})
        yield Measurement("first `label` with each descriptor, compiling", time.perf_counter() - start, "s")
