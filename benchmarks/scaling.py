"""Labelling time against particle count, system shape and thread count, and the peak memory."""

import os
import resource
from collections.abc import Iterator
from functools import partial
from unittest import mock

import phasewatch as pw
from benchmarks.systems import make_hot_crystal, make_irregular_frames, make_quartz
from benchmarks.timing import Measurement, measure_best_seconds, pin_to_one_core
from phasewatch.compute.thread_pool import get_thread_count
from phasewatch.model import StructureModel

FRAME_FACTORIES = {"crystals": make_hot_crystal, "spheres": make_hot_crystal, "silica": make_quartz}


def measure_ns_per_particle(model: StructureModel, frame: pw.Frame) -> float:
    [seconds] = measure_best_seconds(lambda: model.label(frame), rounds=max(2, min(30, 3_000_000 // len(frame))))
    return seconds / len(frame) * 1e9


def label_with_threads(thread_count: int, model: StructureModel, frame: pw.Frame) -> None:
    with mock.patch.dict(os.environ, NUMBA_NUM_THREADS=str(thread_count)):
        model.label(frame)


def measure() -> Iterator[Measurement]:
    thread_counts = [1 << exponent for exponent in range(get_thread_count().bit_length())]
    for name, make_frame in FRAME_FACTORIES.items():
        model, frame = pw.load_model(name), make_frame(1_000_000)
        serial, *parallel = measure_best_seconds(*(partial(label_with_threads, n, model, frame) for n in thread_counts))
        for thread_count, seconds in zip(thread_counts[1:], parallel, strict=True):
            yield Measurement(f"`{name}`, {thread_count} threads against one", serial / seconds, "times faster")
    with pin_to_one_core():
        model = pw.load_model("crystals")
        box_cost = measure_ns_per_particle(model, make_hot_crystal(200_000))
        for shape, frame in make_irregular_frames(200_000).items():
            yield Measurement(
                f"`crystals`, {shape}", measure_ns_per_particle(model, frame) / box_cost, "times a cubic box"
            )
        for name, make_frame in FRAME_FACTORIES.items():
            model = pw.load_model(name)
            for frame in map(make_frame, (100, 10_000, 1_000_000, 10_000_000)):
                cost = measure_ns_per_particle(model, frame)
                yield Measurement(f"`{name}`, {len(frame):,} particles", cost, "ns per particle")
            model.analyse(frame)
            del frame
    peak_bytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    yield Measurement("peak memory of the process at 10 million particles", peak_bytes / 1e7, "bytes per particle")
