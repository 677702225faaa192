"""The run file alone, on one core: committing, finishing, size and reading."""

import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import phasewatch as pw
from benchmarks.systems import RANDOM, make_hot_crystal, make_quartz
from benchmarks.timing import Measurement, measure_best_seconds, pin_to_one_core
from phasewatch.model import Model
from phasewatch.pipeline.analysis import analyze_item
from phasewatch.store import RunWriter
from phasewatch_schemas.labels import Result


def measure_seconds(job: Callable[[], object]) -> float:
    """Time a job that can run only once."""
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def write_run(path: Path, model: Model, result: Result, frame_count: int, group: int, **options: bool) -> RunWriter:
    """Return an open run that repeats `result`, committed `group` frames at a time."""
    writer = RunWriter.create(path, model, **options)
    for index in range(frame_count):
        writer.append(result)
        if index % group == group - 1:
            writer.commit()
    writer.commit()
    return writer


def measure_large_frames(directory: Path, name: str, frame: pw.Frame) -> Iterator[Measurement]:
    """Use distinct positions and shuffled ids, the worst case for compression."""
    model, frame_count = pw.load_model(name), 20
    frame.positions += RANDOM.normal(0, 0.01, frame.positions.shape)
    frame.ids = RANDOM.permutation(len(frame))
    result, particles = analyze_item(model, frame), frame_count * len(frame)
    labelling = frame_count * measure_best_seconds(lambda: analyze_item(model, frame))[0]
    start = time.perf_counter()
    writer = write_run(directory / f"{name}.h5", model, result, frame_count, group=2)
    committing, finishing = time.perf_counter() - start, measure_seconds(writer.finish)
    yield Measurement(f"{name}: committing a particle", committing / particles * 1e9, "ns")
    yield Measurement(f"{name}: finishing a particle", finishing / particles * 1e9, "ns")
    yield Measurement(f"{name}: rate of finishing over ingestion's", (labelling + committing) / finishing, "x")
    yield Measurement(f"{name}: a finished particle", writer.path.stat().st_size / particles, "bytes")
    yield Measurement(
        f"{name}: reading a particle", measure_seconds(lambda: list(pw.open_run(writer.path))) / particles * 1e9, "ns"
    )
    frame.ids.sort()
    for description, labels_only in ("everything", False), ("labels only", True):
        writer = write_run(directory / f"{name} {description}.h5", model, result, 4, group=2, labels_only=labels_only)
        writer.finish()
        yield Measurement(f"{name}: {description}, ids in order", writer.path.stat().st_size / 4 / len(frame), "bytes")


def measure_many_frames(directory: Path) -> Iterator[Measurement]:
    model = pw.load_model("spheres")
    small, tiny = (analyze_item(model, make_hot_crystal(particles)) for particles in (256, 4))
    duration = measure_seconds(lambda: write_run(directory / "small.h5", model, small, 10_000, group=100).close())
    yield Measurement("frames of 256, committed by hundreds", 10_000 / duration, "frames/s")

    def time_one_commit(writer: RunWriter) -> float:
        writer.append(tiny)
        return measure_seconds(writer.commit)

    with (
        write_run(directory / "short.h5", model, tiny, 10, group=10) as short,
        write_run(directory / "long.h5", model, tiny, 200_000, group=20_000) as long,
    ):
        early, late = map(
            statistics.median, zip(*((time_one_commit(short), time_one_commit(long)) for _ in range(40)), strict=True)
        )
    yield Measurement("one commit", early * 1e3, "ms")
    yield Measurement("one commit after 200,000 frames, over the first ones", late / early, "x")
    yield Measurement(
        "shares of 200,000 frames", measure_best_seconds(lambda: pw.open_run(long.path).shares)[0] * 1e3, "ms"
    )


def measure() -> Iterator[Measurement]:
    with pin_to_one_core(), tempfile.TemporaryDirectory() as directory:
        yield from measure_large_frames(Path(directory), "spheres", make_hot_crystal(100_000))
        yield from measure_large_frames(Path(directory), "silica", make_quartz(100_000))
        yield from measure_many_frames(Path(directory))
