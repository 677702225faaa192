"""`phasewatch label` from a text dump to the finished file, beside the same analysis in memory."""

import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import phasewatch as pw
from benchmarks.fixtures import write_frame_dump
from benchmarks.systems import make_fcc
from benchmarks.timing import Measurement, measure_best_seconds, pin_to_one_core
from phasewatch.pipeline.analysis import Analyzer
from tests.support import PROGRAM

CASES = (  # the model, the optional stages, the fcc cells and the frame count
    ("crystals", "", (3, 3, 3), 10_000),
    ("crystals", "", (8, 8, 8), 1500),
    ("crystals", "", (29, 29, 30), 30),
    ("crystals", "clusters,grains", (8, 8, 8), 750),
    ("spheres", "", (3, 3, 3), 10_000),
    ("spheres", "", (29, 29, 30), 40),
)


def run_label(model_name: str, analyses: str, dump: Path, *options: str) -> None:
    dump.with_suffix(".h5").unlink(missing_ok=True)
    command = [PROGRAM, "label", model_name, dump, "-o", dump.with_suffix(".h5"), f"--analyse={analyses}", *options]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def compare_with_in_memory(
    model_name: str, analyses: str, frame: pw.Frame, count: int, dump: Path
) -> Iterator[Measurement]:
    """The time of a one-frame job is subtracted, so that the figures do not depend on `count`."""
    analyzer = Analyzer(pw.load_model(model_name), analyses.split(",") if analyses else ())
    title = f"`label {model_name}{f' --analyse {analyses}' * bool(analyses)}`, {len(frame):,} atoms"
    write_frame_dump(dump, frame, count)
    label = partial(run_label, model_name, analyses, dump)
    with pin_to_one_core():
        start_up, tenth = measure_best_seconds(
            partial(label, "--frames", "0"),
            lambda: [analyzer.analyze(frame).summary for _ in range(count // 10)],
            rounds=2,
        )
        seconds = measure_best_seconds(label, rounds=1)[0] - start_up
    yield Measurement(f"{title}: one frame, with start-up", start_up, "s")
    yield Measurement(f"{title}: each further frame, one core", seconds / count * 1e6, "us")
    yield Measurement(f"{title}: the same over in memory", seconds / tenth / 10, "x")
    seconds = measure_best_seconds(label, rounds=1)[0] - start_up
    yield Measurement(f"{title}: each further frame, all cores", seconds / count * 1e6, "us")


def measure() -> Iterator[Measurement]:
    with tempfile.TemporaryDirectory(prefix="pw-") as directory:
        for model_name, analyses, cells, count in CASES:
            yield from compare_with_in_memory(model_name, analyses, make_fcc(cells), count, Path(directory, "a.dump"))
