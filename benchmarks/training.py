"""Time of `phasewatch train`, and of a model without its descriptor, on one core."""

import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import phasewatch as pw
from benchmarks.systems import make_hot_crystal, make_quartz
from benchmarks.timing import Measurement, measure_best_seconds, pin_to_one_core
from phasewatch.samples import SILICA
from recipes.lattices import SPHERES_DIRECTORY
from tests.support import PROGRAM

PHASES = "fcc", "hcp", "bcc", "fluid"
SPHERES = [SPHERES_DIRECTORY / f"{phase}.*" for phase in PHASES]


def run_training(*arguments: object) -> None:
    with tempfile.TemporaryDirectory(prefix="pw-") as directory:
        command = [PROGRAM, "train", *arguments, "-o", Path(directory, "model")]
        subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL)


def measure() -> Iterator[Measurement]:
    with pin_to_one_core():
        for name, make_frame in (
            ("spheres", make_hot_crystal),
            ("supraparticle", make_hot_crystal),
            ("silica", make_quartz),
        ):
            model = pw.load_model(name)
            coordinates = model.coordinates(make_frame(100_000))
            (seconds,) = measure_best_seconds(partial(model.labeller, coordinates))
            yield Measurement(
                f"`{name}`: map, class, confidence and novelty", 1e9 * seconds / len(coordinates), "ns each"
            )
        named = [f"{phase}={path}" for phase, path in zip(PHASES, SPHERES, strict=True)]
        for title, arguments in (
            ("11,066 spheres, with names", named),
            ("11,066 spheres", SPHERES),
            ("11,066 spheres, `--no-report`", [*SPHERES, "--no-report"]),
            ("11,066 spheres, UMAP, `--no-report`", [*SPHERES, "--descriptor", "bond-order", "--no-report"]),
            ("15,560 Si, TS-LPP", [SILICA / "train" / "*", "--centre", "Si", "--dims", 7, "--classes", 8]),
        ):
            (seconds,) = measure_best_seconds(partial(run_training, *arguments), rounds=1)
            yield Measurement(f"`train`, {title}", seconds, "s")
