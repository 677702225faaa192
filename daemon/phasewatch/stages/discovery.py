"""The stage that samples persistently unknown crystals and learns them as new classes.

Every decision depends only on frame counts and frame contents, so live and offline runs give the same events.
"""

import logging
import pickle
import subprocess
import sys
import tempfile
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray

from phasewatch.crystallinity import find_crystalline, sum_over_neighbors
from phasewatch.model import Model, StructureModel, load_model
from phasewatch.model.archive import unpack_archive
from phasewatch.patches import extract_patch, take_particles
from phasewatch.stages.base import OrderedStage, UpdateContext
from phasewatch_schemas.frame import Frame
from phasewatch_schemas.labels import SKIPPED, UNKNOWN, Event, Result

log = logging.getLogger(__name__)

_MIN_UNKNOWN_FRACTION = 0.02
_MIN_UNKNOWN_COUNT, _SUFFICIENT_UNKNOWN_COUNT = 50, 5000  # the fraction applies between these counts
_MIN_PERSISTENCE = 5  # consecutive frames
_PATCH_SIZE, _PATCH_INTERIOR_SIZE = 4000, 1200
_PATCH_COUNT = 5
_MIN_CORE_COUNT = 20  # per patch
_MIN_UNKNOWN_NEIGHBOR_FRACTION = 0.7  # around a core particle; excludes outliers, boundaries and stacking faults
_MIN_RELATIVE_NEIGHBOR_COUNT = 0.75  # excludes surfaces
_RESULT_DELAY = 10  # frames from the start of training to the announcement
_MAX_CHECK_INTERVAL, _MAX_RETRY_INTERVAL = 32, 2048  # frames


class Patch(msgspec.Struct):
    """A small frame in checkpoint form. `is_core` marks the unknown crystalline particles."""

    positions: np.ndarray
    cell: np.ndarray | None
    pbc: np.ndarray
    species: np.ndarray | None
    dimensions: int
    is_core: np.ndarray

    def to_frame(self) -> Frame:
        return Frame(self.positions, self.cell, self.pbc, self.species, dimensions=self.dimensions)


class DiscoveryState(msgspec.Struct):
    discovery_count: int = 0
    persistence: int = 0  # consecutive frames with enough unknown particles
    onset: int = 0  # the first of those frames
    patches: list[Patch] = []
    countdown: int = 0  # frames until the next check, or until the result once `patches` is complete
    check_interval: int = 1
    retry_interval: int = 16  # after training that announced nothing

    @property
    def is_training(self) -> bool:
        return len(self.patches) == _PATCH_COUNT


class DiscoveryStage(OrderedStage[DiscoveryState]):
    """Announces `discovery` and writes an extended model beside the run. It never changes the run's labels."""

    uses_neighbors = False
    event_kinds = ("discovery",)

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._job: _TrainingProcess | None = None

    def create_state(self) -> DiscoveryState:
        return DiscoveryState()

    def restart(self, state: DiscoveryState) -> DiscoveryState:
        return state if state.is_training else DiscoveryState(state.discovery_count)

    def update(self, state: DiscoveryState, result: Result, context: UpdateContext) -> None:
        assert result.summary is not None
        state.countdown -= 1
        if state.is_training:
            if state.countdown > 0:
                self._start_training(state, context.path)  # in case the run was resumed
            else:
                self.finish(state, context)
            return
        analysed = result.summary.analysed
        min_count = min(max(_MIN_UNKNOWN_FRACTION * analysed, _MIN_UNKNOWN_COUNT), _SUFFICIENT_UNKNOWN_COUNT)
        if not result.summary.unknown * analysed >= min_count or self.model.kind != StructureModel.kind:
            state.persistence, state.patches = 0, []
            return
        state.onset = state.onset if state.persistence else context.index
        state.persistence += 1
        if state.persistence < _MIN_PERSISTENCE or state.countdown > 0:
            return
        if (patch := _sample_patch(result, _load_discovered_model(state, context.path))) is None:
            state.patches, state.countdown = [], state.check_interval
            state.check_interval = min(2 * state.check_interval, _MAX_CHECK_INTERVAL)
            return
        state.patches.append(patch)
        if state.is_training:
            state.countdown = _RESULT_DELAY
            self._start_training(state, context.path)

    def finish(self, state: DiscoveryState, context: UpdateContext) -> None:
        if not state.is_training:
            return
        try:
            model = self._start_training(state, context.path).wait_for_model()
        finally:
            state.patches, state.countdown, state.persistence = [], state.retry_interval, 0
            state.retry_interval = min(2 * state.retry_interval, _MAX_RETRY_INTERVAL)
            self.close()
        if model is None:
            return
        name = _get_class_name(state.discovery_count + 1)
        if name not in model.classes:  # the sample extended a class that was already announced
            model.save(get_model_path(context.path, _get_class_name(state.discovery_count)))
            return
        model.save(path := get_model_path(context.path, name))
        state.discovery_count, state.retry_interval = state.discovery_count + 1, DiscoveryState().retry_interval
        description = model.class_table.sum_by_class()[model.classes.index(name)].description
        nearest_class = (description and description.nearest_class) or "unknown"
        context.events.append(Event("discovery", nearest_class, name, state.onset, context.index))
        log.info("learned the class %s (nearest known structure: %s); its model is %s", name, nearest_class, path)

    def close(self) -> None:
        if self._job is not None:
            self._job.close()
            self._job = None

    def _start_training(self, state: DiscoveryState, run_path: Path) -> _TrainingProcess:
        if self._job is None:
            model = _load_discovered_model(state, run_path) or self.model
            patches = [(patch.to_frame(), patch.is_core) for patch in state.patches]
            names = [_get_class_name(number + 1) for number in range(state.discovery_count + 1)]
            self._job = _TrainingProcess(model.to_bytes(), patches, names)
        return self._job


class _TrainingProcess:
    """Runs `phasewatch.training.discovery`, so that the fitting libraries are never loaded in this process."""

    def __init__(self, *arguments: object) -> None:
        self._output = tempfile.TemporaryFile()  # noqa: SIM115
        with tempfile.TemporaryFile() as request:
            pickle.dump(arguments, request)
            request.seek(0)
            command = sys.executable, "-P", "-m", "phasewatch.training.discovery"
            self._process = subprocess.Popen(command, stdin=request, stdout=self._output, process_group=0)

    def wait_for_model(self) -> StructureModel | None:
        if status := self._process.wait():
            raise RuntimeError(f"the training process exited with status {status}")
        self._output.seek(0)
        return StructureModel.from_archive(unpack_archive(data)) if (data := self._output.read()) else None

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._output.close()


def get_model_path(run_path: Path, class_name: str) -> Path:
    """Return the model file of the `discovery` event of the run `run_path` whose `after` is `class_name`."""
    return run_path.with_name(f"{run_path.stem}.{class_name}.pwm")


def _get_class_name(number: int) -> str:
    return f"discovery_{number}"


def _load_discovered_model(state: DiscoveryState, run_path: Path) -> Model | None:
    path = get_model_path(run_path, _get_class_name(state.discovery_count))
    return load_model(path) if state.discovery_count and path.exists() else None


def _sample_patch(result: Result, discovered_model: Model | None) -> Patch | None:
    """Return the densest region of unknown particles, or None if too few of them are inside an unknown crystal."""
    labels = result.labels.label
    origin = _find_densest(result.frame, np.flatnonzero(labels == UNKNOWN))
    frame, rows = extract_patch(result.frame, origin, _PATCH_SIZE)
    is_unknown, centers = labels[rows] == UNKNOWN, np.flatnonzero(labels[rows] != SKIPPED)
    if discovered_model is not None:
        is_unknown &= discovered_model.analyse(frame)[1].label == UNKNOWN
    is_crystalline, neighbors, _ = find_crystalline(take_particles(frame, centers))
    counts = neighbors.counts
    unknown_counts = sum_over_neighbors(neighbors, is_unknown[centers])
    is_core = np.zeros(len(frame), bool)
    is_core[centers] = (
        (is_crystalline & is_unknown[centers])
        & (unknown_counts >= _MIN_UNKNOWN_NEIGHBOR_FRACTION * counts)
        & (counts >= _MIN_RELATIVE_NEIGHBOR_COUNT * np.quantile(counts, 0.9))
    )
    if len(frame) == _PATCH_SIZE < len(result.frame):
        is_core[_PATCH_INTERIOR_SIZE:] = False
    if is_core.sum() < _MIN_CORE_COUNT:
        return None
    return Patch(frame.positions, frame.cell, frame.pbc, frame.species, frame.dimensions, is_core)


def _find_densest(frame: Frame, rows: NDArray[np.intp]) -> int:
    from scipy.spatial import cKDTree

    rows = np.random.default_rng(0).permutation(rows)[:1000]
    distances, _ = cKDTree(frame.positions[rows]).query(frame.positions[rows], 20)
    return int(rows[distances[:, -1].argmin()])
