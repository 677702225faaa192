"""False alerts in a million frames of steady runs, resampled in blocks. It needs LAMMPS."""

import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import phasewatch as pw
from benchmarks.timing import Measurement
from phasewatch.model import Model
from phasewatch.samples import BETA_TO_ALPHA
from phasewatch.stages.events import Tracker
from phasewatch.stages.summary import summarize_labels
from phasewatch_schemas.labels import Summary

TOTAL_FRAMES = 1_000_000
SERIES_FRAMES = 2000  # a detector knows least about the noise early in a series, so there are many series
BLOCK_FRAMES = 20

# Lennard-Jones. At a temperature of 1, the liquid freezes above a density of 0.92 and the crystal melts below 1.0.
SCRIPT = """
lattice fcc {density}
region box block 0 {cells} 0 {cells} 0 {cells}
create_box 1 box
create_atoms 1 box
mass 1 1
pair_style lj/cut 2.5
pair_coeff 1 1 1 1
velocity all create {start_temperature} 1
fix move all nvt temp {start_temperature} {start_temperature} 0.2
run 1000
fix move all nvt temp 1 1 0.2
run 2000
dump out all custom 50 out.dump id x y z
run 20000
"""


def simulate_control(density: float, start_temperature: float, cells: int) -> list[pw.Frame]:
    program = shutil.which("lmp", path=Path(__file__).parents[1] / ".engines/bin") or "lmp"
    script = SCRIPT.format(density=density, start_temperature=start_temperature, cells=cells)
    with tempfile.TemporaryDirectory() as directory:
        subprocess.run([program, "-screen", "none"], input=script, text=True, cwd=directory, check=True)
        return list(pw.read(Path(directory, "out.dump")))


def iter_controls() -> Iterator[tuple[str, str, list[pw.Frame]]]:
    """Yield a description, the name of a model, and the frames of a steady run."""
    for cells in 4, 6:
        for phase, density, start_temperature in ("liquid near freezing", 0.9, 5), ("crystal near melting", 0.99, 1):
            frames = simulate_control(density, start_temperature, cells)
            for model_name in "spheres", "crystals":
                yield f"{phase}, {len(frames[0])} atoms", model_name, frames
    quartz = list(pw.read(BETA_TO_ALPHA))
    yield "beta quartz before its transition", "silica", quartz[:80]
    yield "alpha quartz after its transition", "silica", quartz[120:]


def count_alerts(model: Model, summaries: list[Summary], rng: np.random.Generator) -> int:
    starts = rng.integers(len(summaries) - BLOCK_FRAMES + 1, size=SERIES_FRAMES // BLOCK_FRAMES)
    rows = (starts[:, None] + np.arange(BLOCK_FRAMES)).ravel().tolist()
    tracker = Tracker(model.classes, model.ordered)
    return sum(len(tracker.update(index, summaries[row])) for index, row in enumerate(rows))


def measure() -> Iterator[Measurement]:
    controls, rng, seconds = list(iter_controls()), np.random.default_rng(0), 0.0
    series_count = TOTAL_FRAMES // len(controls) // SERIES_FRAMES
    for description, model_name, frames in controls:
        model = pw.load_model(model_name)
        summaries = [summarize_labels(model, *model.analyse(frame)) for frame in frames]
        start = time.process_time()
        alert_count = sum(count_alerts(model, summaries, rng) for _ in range(series_count))
        seconds += time.process_time() - start
        name = f"{model_name}, {description}: false alerts in {series_count * SERIES_FRAMES:,} frames"
        yield Measurement(name, alert_count, "")
    yield Measurement("event detection, per frame", seconds / TOTAL_FRAMES * 1e6, "us")
