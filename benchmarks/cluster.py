"""How many dask workers one writer can keep up with, from the CPU time that each spends on a frame."""

import pickle
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import phasewatch as pw
from benchmarks.fixtures import write_frame_dump
from benchmarks.systems import make_fcc
from benchmarks.timing import Measurement, pin_to_one_core
from phasewatch.pipeline.analysis import Analyzer
from phasewatch.pipeline.policy import MIN_CREDIT_BYTES
from phasewatch.pipeline.recorder import Recorder
from phasewatch.readers import resolve_inputs
from phasewatch_schemas.reading import ReadOptions

CHUNK_BYTES = 4 << 20


def measure_cpu_seconds(job: Callable[[], object]) -> float:
    start = time.process_time()
    job()
    return time.process_time() - start


def compare_worker_and_writer(frame: pw.Frame, count: int, directory: Path) -> Iterator[Measurement]:
    model, path, messages = pw.load_model("spheres"), directory / "frames.dump", []
    write_frame_dump(path, frame, count)
    (file,), analyzer = resolve_inputs(path, ReadOptions()), Analyzer(model)
    chunks = list(file.split(CHUNK_BYTES))
    analyzer.analyze_batch(chunks[:1])
    worker_seconds = measure_cpu_seconds(
        lambda: messages.extend(pickle.dumps(analyzer.analyze_batch([chunk])[0], 5) for chunk in chunks)
    )
    recorder = Recorder.create(directory / "run.h5", model)

    def write_results() -> None:
        for index, (_, message) in enumerate(zip(file.split(CHUNK_BYTES), messages, strict=True), 1):
            for result in pickle.loads(message):
                recorder.append(result)
            if index % (MIN_CREDIT_BYTES // CHUNK_BYTES) == 0:
                recorder.commit()
        recorder.commit()

    with recorder.writer:
        writer_seconds = measure_cpu_seconds(write_results)
    size = f"{len(frame):,} atoms"
    yield Measurement(
        f"A worker reads and labels, {size}", count * len(frame) / worker_seconds / 1e6, "million atoms/s"
    )
    yield Measurement(
        f"The writer finds and stores, {size}", count * len(frame) / writer_seconds / 1e6, "million atoms/s"
    )
    yield Measurement(f"Worker cores that one writer can use, {size}", worker_seconds / writer_seconds, "")


def measure() -> Iterator[Measurement]:
    for cells, count in (((29, 29, 30), 20), ((3, 5, 5), 3000)):
        with tempfile.TemporaryDirectory(prefix="pw-") as directory, pin_to_one_core():
            yield from compare_worker_and_writer(make_fcc(cells), count, Path(directory))
