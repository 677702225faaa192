"""Trajectory reading speed on one core, compared with OVITO, the fastest other reader."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import phasewatch as pw
from benchmarks.fixtures import write_dump
from benchmarks.timing import Measurement, measure_best_seconds, pin_to_one_core

# title, particles, frames, columns after "id type", their format, file name
DUMPS = [
    ("dump, id type x y z", 250_000, 4, "x y z", "%g", "plain.dump"),
    ("dump, scaled", 250_000, 4, "xs ys zs", "%g", "scaled.dump"),
    ("dump, 17 digits, with velocities and forces", 100_000, 3, "x y z vx vy vz fx fy fz", "%.16e", "wide.dump"),
    ("dump, gzip", 250_000, 4, "x y z", "%g", "compressed.dump.gz"),
    ("dump, frames of 300", 300, 1000, "x y z", "%g", "small.dump"),
]


def format_table(particles: int, columns: int, number_format: str, length: float, row_prefix: str) -> str:
    generator = np.random.default_rng(0)
    values = generator.uniform(0, length, (particles, columns)).tolist()
    ids, types = generator.permutation(particles) + 1, generator.integers(1, 3, particles)
    line = " ".join([number_format] * columns) + "\n"
    return "".join(
        row_prefix.format(*first) + line % tuple(row) for *first, row in zip(ids, types, values, strict=True)
    )


def read_with_phasewatch(path: Path, frames: slice | None = None) -> int:
    return sum(len(frame) for frame in pw.read(path, frames=frames))


def read_with_ovito(path: Path) -> int:
    from ovito.io import import_file

    pipeline = import_file(path)
    return sum(pipeline.compute(index).particles.count for index in range(pipeline.num_frames))


def compare_readers(title: str, path: Path, particle_count: int) -> Iterator[Measurement]:
    assert read_with_phasewatch(path) == read_with_ovito(path) == particle_count
    our_seconds, ovito_seconds = measure_best_seconds(
        partial(read_with_phasewatch, path), partial(read_with_ovito, path), rounds=2
    )
    yield Measurement(f"{title}: per particle", our_seconds / particle_count * 1e9, "ns")
    yield Measurement(f"{title}: OVITO, per particle", ovito_seconds / particle_count * 1e9, "ns")
    yield Measurement(f"{title}: speedup over OVITO", ovito_seconds / our_seconds, "x")


def measure() -> Iterator[Measurement]:
    with pin_to_one_core(), tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        for title, particles, frames, columns, number_format, file in DUMPS:
            rows = format_table(particles, len(columns.split()), number_format, 1 if "xs" in columns else 60, "{} {} ")
            write_dump(directory / file, rows, [60] * 3, frames, columns)
            yield from compare_readers(title, directory / file, particles * frames)
        head = '250000\nLattice="60 0 0 0 60 0 0 0 60" Properties=species:S:1:pos:R:3\n'
        (directory / "run.xyz").write_text((head + format_table(250_000, 3, "%16.8f", 60, "Si ")) * 4)
        yield from compare_readers("extended XYZ", directory / "run.xyz", 10**6)
        (directory / "run.sph").write_text(("250000\n60 60 60\n" + format_table(250_000, 4, "%.12f", 60, "a ")) * 4)
        sph_seconds, skip_seconds = measure_best_seconds(
            partial(read_with_phasewatch, directory / "run.sph"),
            partial(read_with_phasewatch, directory / "plain.dump", slice(4, None)),
        )
        yield Measurement(".sph, 12 decimals: per particle", sph_seconds * 1e3, "ns")
        yield Measurement("dump, skipped frames: per particle", skip_seconds * 1e3, "ns")
