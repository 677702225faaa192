"""The time of each step of labelling, on one core."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import Any
from unittest import mock

import phasewatch as pw
from benchmarks.systems import make_hot_crystal, make_quartz
from benchmarks.timing import Measurement, pin_to_one_core
from phasewatch.descriptors import bond_order, laaf, local_order
from phasewatch.model import StructureModel, labeller
from phasewatch.neighbors.search import NeighborSearch

STEPS = (
    ("grid", NeighborSearch, "__init__"),
    ("bonds", NeighborSearch, "find_chunk"),
    ("sums over bonds", bond_order, "_compute_rows"),
    ("sums over bonds", local_order, "_compute_rows"),
    ("sums over bonds", laaf, "sum_fingerprints"),
    ("averages over neighbors", bond_order, "_average_rows"),
    ("averages over neighbors", local_order, "_combine_rows"),
    ("averages over neighbors", laaf, "average_fingerprints"),
    ("embedding, class and novelty", labeller, "label_rows"),
)


def measure_step_seconds(model: StructureModel, frame: pw.Frame) -> Counter[str]:
    seconds: Counter[str] = Counter()

    def add_timer(step: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def call_timed(*args: Any) -> Any:
            start, result = time.perf_counter(), function(*args)
            seconds[step] += time.perf_counter() - start
            return result

        return call_timed

    with ExitStack() as patches:
        for step, owner, name in STEPS:
            patches.enter_context(mock.patch.object(owner, name, add_timer(step, getattr(owner, name))))
        add_timer("total", model.label)(frame)
    return seconds


def measure() -> Iterator[Measurement]:
    crystal, quartz = make_hot_crystal(100_000), make_quartz(100_000)
    for name, frame in (("crystals", crystal), ("spheres", crystal), ("silica", quartz)):
        model = pw.load_model(name)
        with pin_to_one_core():
            best = min((measure_step_seconds(model, frame) for _ in range(10)), key=lambda seconds: seconds["total"])
        for step, seconds in best.items():
            yield Measurement(f"`{name}`: {step}", seconds / len(frame) * 1e9, "ns per particle")
