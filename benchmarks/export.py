"""Exporting a labelled run on one core, beside OVITO writing the same columns from memory."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import phasewatch as pw
from benchmarks.store import write_run
from benchmarks.timing import Measurement, measure_best_seconds, pin_to_one_core
from phasewatch.pipeline.analysis import analyze_item
from phasewatch.store.export import export_run
from phasewatch_schemas.labels import Result


def label_gas(particles: int) -> Result:
    rng, length, model = np.random.default_rng(0), particles ** (1 / 3), pw.load_model("spheres")
    positions = rng.uniform(0, length, (particles, 3))
    ids = rng.permutation(particles) + 1
    frame = pw.Frame(positions, [length] * 3, species=["Ar"] * particles, ids=ids, radii=np.full(particles, 0.5))
    return analyze_item(model, frame)


def make_ovito_writer(result: Result, path: Path, frames: int) -> partial:
    from ovito.data import DataCollection
    from ovito.io import export_file

    data, labels = DataCollection(), result.labels
    data.create_cell(np.column_stack([result.frame.cell.T, np.zeros(3)]))
    particles = data.create_particles(count=len(result.frame))
    scalars = {"label": labels.label.astype(np.int32), "confidence": labels.confidence, "novelty": labels.novelty}
    scalars |= {f"embedding{index}": column for index, column in enumerate(labels.embedding.T)}
    scalars |= {"Particle Identifier": result.frame.ids, "Particle Type": np.ones(len(result.frame), np.int32)}
    for name, values in (scalars | {"Position": result.frame.positions}).items():
        particles.create_property(name, data=np.ascontiguousarray(values))
    columns = [*scalars, "Position.X", "Position.Y", "Position.Z"]
    options = {"multiple_frames": True, "start_frame": 0, "end_frame": frames - 1, "precision": 7}
    return partial(export_file, data, path, "lammps/dump", columns=columns, **options)


def measure() -> Iterator[Measurement]:
    with pin_to_one_core(), tempfile.TemporaryDirectory() as name:
        for particles, frames in (100_000, 4), (300, 1000):
            run, result = Path(name, f"{particles}.h5"), label_gas(particles)
            write_run(run, pw.load_model("spheres"), result, frames, group=frames).finish()
            suffixes = "dump", "xyz", "osph", "gsd", "h5md"
            jobs = [partial(export_run, run, Path(name, f"out.{suffix}"), overwrite=True) for suffix in suffixes]
            jobs.append(make_ovito_writer(result, Path(name, "ovito.dump"), frames))
            durations = measure_best_seconds(*jobs, rounds=2)
            titles = *(f".{suffix}" for suffix in suffixes), ".dump by OVITO"
            for title, seconds in zip(titles, durations, strict=True):
                nanoseconds = 1e9 * seconds / (particles * frames)
                yield Measurement(f"{title}, frames of {particles:,}: per particle", nanoseconds, "ns")
