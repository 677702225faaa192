"""From `Sender.send` to durable HDF5, beside the same labelling in memory."""

import os
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import phasewatch as pw
from benchmarks.fixtures import run_daemon
from benchmarks.systems import make_fcc, replicate_frame
from benchmarks.timing import Measurement, measure_best_seconds, pin_to_one_core
from phasewatch.pipeline.analysis import Analyzer
from phasewatch.samples import SILICA
from phasewatch.server.control import request_status
from phasewatch_client import Sender


@contextmanager
def open_senders(endpoint: str, model: str, runs: int = 1) -> Iterator[list[Sender]]:
    senders = [Sender(endpoint, f"{model}-{time.monotonic_ns()}", model=model).open() for _ in range(runs)]
    try:
        yield senders
    finally:
        with ThreadPoolExecutor(runs) as pool:
            list(pool.map(Sender.close, senders))
        while any(run.state == "finishing" for run in request_status(endpoint).runs):  # it would slow the next case
            time.sleep(0.1)


def stream_frames(senders: list[Sender], frame: pw.Frame, count: int) -> None:
    for index in range(count):
        senders[index % len(senders)].send(frame)
    for sender in senders:
        assert sender.wait() and not sender.errors


def compare_with_in_memory(endpoint: str, model_name: str, frame: pw.Frame, count: int) -> Measurement:
    analyzer = Analyzer(pw.load_model(model_name))
    with open_senders(endpoint, model_name) as senders:
        tenth, streamed = measure_best_seconds(
            lambda: [analyzer.analyze(frame).summary for _ in range(count // 10)],
            lambda: stream_frames(senders, frame, count),
            rounds=2,
        )
    title = f"Socket to disk over in memory, `{model_name}`, {len(frame):,} atoms, one core"
    return Measurement(title, streamed / tenth / 10, "x")


def measure_small_frames(endpoint: str, description: str) -> Iterator[Measurement]:
    frame, count = make_fcc((3, 5, 5)), 12_000
    for runs in 1, 16:
        with open_senders(endpoint, "crystals", runs) as senders:
            (seconds,) = measure_best_seconds(partial(stream_frames, senders, frame, count), rounds=1)
        title = f"Socket to disk, `crystals`, {len(frame)} atoms, {runs} run{'s' * (runs > 1)}, {description}"
        yield Measurement(title, count / seconds, "frames/s")


def measure() -> Iterator[Measurement]:
    cores, large = os.sched_getaffinity(0), make_fcc((29, 29, 30))
    quartz = next(pw.read(SILICA / "train/alpha_quartz_600K.dump.gz"))
    # The daemon has one core, and the simulation another.
    with run_daemon(cores={max(cores)}) as (endpoint, _), pin_to_one_core():
        yield compare_with_in_memory(endpoint, "crystals", make_fcc((8, 8, 8)), 1000)
        yield compare_with_in_memory(endpoint, "crystals", large, 30)
        yield compare_with_in_memory(endpoint, "silica", replicate_frame(quartz, 2), 1500)
        yield compare_with_in_memory(endpoint, "silica", replicate_frame(quartz, 7), 40)
        yield from measure_small_frames(endpoint, "one core")
    with run_daemon() as (endpoint, _):
        yield from measure_small_frames(endpoint, f"{len(cores)} cores shared with the sender")
        with open_senders(endpoint, "crystals") as senders:
            (seconds,) = measure_best_seconds(lambda: senders[0].send(large), rounds=5)
    yield Measurement(f"`send` blocks the simulation, {len(large):,} atoms", 1000 * seconds, "ms")

    def start_daemon() -> None:
        with run_daemon("--model", "silica"):
            pass

    yield Measurement("`serve` until `ready`", measure_best_seconds(start_daemon, rounds=2)[0], "s")
