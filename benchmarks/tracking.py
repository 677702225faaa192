"""Link Brownian trajectories beside trackpy, which gets drift-free positions and a search range of five steps."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import trackpy

from benchmarks.timing import Measurement, measure_best_seconds, pin_to_one_core
from phasewatch.stages.tracking import MAX_GAP, TrackingStage
from phasewatch_schemas.frame import Frame
from phasewatch_schemas.labels import Labels, Result
from tests.imaging.trajectories import compute_link_accuracy, simulate_trajectories

FRAME_COUNT = 20
# Particles per side, spacing and step in pixels for a radius of 7, dimensions, fraction undetected
CASES = ((12, 36, 1.5, 2, 0), (45, 36, 4.5, 2, 0.05), (45, 17, 1.5, 2, 0), (140, 36, 1.5, 2, 0), (13, 20, 1.5, 3, 0.05))


def make_result(positions: np.ndarray) -> Result:
    """Return what a detector passes to the tracking stage."""
    frame = Frame(positions, radii=np.full(len(positions), 7), step=0)
    return Result(frame, Labels(np.zeros(len(frame), np.int8)), None, columns={"_contact": 1.1})


def link_with_phasewatch(results: list[Result]) -> list[np.ndarray]:
    stage = TrackingStage(None)
    state = stage.create_state()
    return [stage.update(state, result, None)["particles/id"] for result in results]


def link_with_trackpy(frames: list[np.ndarray], search_range: float) -> list[np.ndarray]:
    return [np.array(ids) for _, ids in trackpy.link_iter(iter(frames), search_range, memory=MAX_GAP, adaptive_stop=1)]


def measure() -> Iterator[Measurement]:
    trackpy.quiet()
    rng = np.random.default_rng(0)
    for side_count, spacing, step, dimensions, dropout in CASES:
        truth = simulate_trajectories(side_count, FRAME_COUNT, spacing=spacing, step=step, dimensions=dimensions)
        count = truth.shape[1]
        rows = [rng.permutation(count)[: round(count * (1 - dropout))] for _ in truth]
        frames = [positions[selected] for positions, selected in zip(truth, rows, strict=True)]
        drifting = [make_result(positions + 0.7 * index) for index, positions in enumerate(frames)]
        linkers = partial(link_with_phasewatch, drifting), partial(link_with_trackpy, frames, 5 * step)
        name = f"{count:,} particles in {dimensions}D, spacing {spacing}, step {step}, {dropout:.0%} undetected"
        for linker_name, linker in zip(("phasewatch", "trackpy"), linkers, strict=True):
            ids = np.full(truth.shape[:2], -1)
            for frame_ids, selected, linked in zip(ids, rows, linker(), strict=True):
                frame_ids[selected] = linked
            yield Measurement(f"{name}: wrong links, {linker_name}", 100 - 100 * compute_link_accuracy(ids), "%")
        with pin_to_one_core():
            seconds, trackpy_seconds = measure_best_seconds(*linkers, rounds=2)
        yield Measurement(f"{name}: time per frame", 1e3 * seconds / FRAME_COUNT, "ms")
        yield Measurement(f"{name}: speed relative to trackpy", trackpy_seconds / seconds, "x")
