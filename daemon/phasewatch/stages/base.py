"""Base classes of the analyses that follow labelling."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from phasewatch.model import Model
from phasewatch.neighbors import NeighborList
from phasewatch_schemas.columns import TEXT, ColumnSpec
from phasewatch_schemas.frame import Frame, Image
from phasewatch_schemas.labels import Event, Labels, Result

PARTICLE_IDS = "particles/id"


class Stage:
    """Adds columns to a run. Subclasses are registered by name in the entry point group `phasewatch.stages`.

    If a stage raises an exception, the frame is stored with its labels, and `frames/doubt` names the error.

    Parameters
    ----------
    model
        The model that labels the run.

    Attributes
    ----------
    columns
        The columns that the stage writes. They may be set in `__init__`. They appear in a run with their first value.
    uses_neighbors
        Whether `compute` reads `neighbors`. If no stage of a run does, the list stays empty.
    images_only
        Whether to skip frames that were not detected in an image or a stack.
    """

    columns: tuple[ColumnSpec, ...] = ()
    uses_neighbors = True
    images_only = False

    def __init__(self, model: Model) -> None:
        self.model = model

    def compute(self, frame: Frame, labels: Labels, neighbors: NeighborList) -> Mapping[str, Any]:
        """Compute the values of one frame. This runs on any worker, in any order, so it must not keep state.

        Parameters
        ----------
        frame
            N particles.
        labels
            The model's output for `frame`.
        neighbors
            The descriptor's bonds; not filled by a model that has no descriptor.

        Returns
        -------
        Mapping
            Values by column name or path, of shape (N, *shape) for a particle column and `shape` for a frame column.
            An omitted column gets its fill value. A key that starts with "_" is passed to later stages and to `update`
            in `result.columns`, and is not stored.
        """
        return {}

    def apply(self, result: Result, item: Frame | Image, neighbors: NeighborList) -> Result:
        """Return `result` with the values of `compute`. Override this to read the pixels or earlier stages' columns.

        Parameters
        ----------
        result
            The frame, its labels, its summary and the columns of earlier stages by path.
        item
            The model's input.
        neighbors
            As for `compute`.
        """
        return self.add_values(result, self.compute(result.frame, result.labels, neighbors))

    def add_values(self, result: Result, values: Mapping[str, Any] | None) -> Result:
        """Return `result` with `values` in its columns. Raises ValueError for an undeclared name or a wrong shape."""
        if not values:
            return result
        specs, columns = self._specs_by_key, dict(result.columns)
        for name, value in values.items():
            if name in specs:
                columns[specs[name].path] = _convert_value(specs[name], value, result)
            elif name == PARTICLE_IDS:
                columns[name] = _convert_value(ColumnSpec("id", "particle", "int64"), value, result)
            elif name.startswith("_"):
                columns[name] = value
            else:
                raise ValueError(f"column {name!r} is not declared in {type(self).__name__}.columns")
        return replace(result, columns=columns)

    @cached_property
    def _specs_by_key(self) -> dict[str, ColumnSpec]:
        return {key: spec for spec in self.columns for key in (spec.name, spec.path)}


@dataclass(slots=True)
class UpdateContext:
    """The position of a frame in its run.

    Attributes
    ----------
    path
        The run file. It holds the frames up to the last commit.
    index
        The frame's stored index, which is what `Event.onset` and `Event.confirmed` hold.
    events
        Append events here. They are stored and announced with the next commit.
    """

    path: Path
    index: int
    events: list[Event] = field(default_factory=list)


class OrderedStage[State](Stage):
    """A stage that also sees every labelled frame in order, on the run's thread, and keeps state between frames.

    The state is stored with each commit and restored when the run is resumed, so it should be small. To give the same
    result live and offline, it must depend only on the frames: start slow work on another thread in one `update`,
    collect it a fixed number of frames later or in `finish`, and start it again if a resumed state says it was pending.

    Attributes
    ----------
    replayable
        Whether `update` reads only `result.summary` and returns no values. Such a stage is run again over the whole
        timeline when stored frames are superseded, and its events are replaced.
    event_kinds
        The kinds of event that a stage emits if it is not replayable. A replay keeps those events.
    """

    replayable = False
    event_kinds: tuple[str, ...] = ()

    def create_state(self) -> State:
        """Return the initial state: a mutable `msgspec.Struct` or dataclass, which may have `numpy.ndarray` fields."""
        raise NotImplementedError

    def restart(self, state: State) -> State:
        """Return the state for a frame that does not follow the previous one in time; by default the initial state."""
        return self.create_state()

    def update(self, state: State, result: Result, context: UpdateContext) -> Mapping[str, Any] | None:
        """Advance `state` in place by one frame. Failed frames are skipped.

        Parameters
        ----------
        state
            From `create_state`, `restart` or the checkpoint.
        result
            The frame, its labels, its summary and the columns of all stages so far by path.
        context
            The frame's index, and the list that receives events.

        Returns
        -------
        Mapping or None
            Values as for `compute`. The key "particles/id" replaces the (N,) ids of the frame.
        """
        raise NotImplementedError

    def finish(self, state: State, context: UpdateContext) -> None:
        """Complete pending work before the run is finished. `context.index` is the last stored frame."""

    def close(self) -> None:
        """Cancel pending work and release resources. The run may be resumed later by another instance."""


def _convert_value(spec: ColumnSpec, value: Any, result: Result) -> Any:
    shape, assemblies = spec.shape, result.labels.assemblies
    if spec.scope == "particle":
        shape = len(result.frame), *shape
    elif spec.scope == "assembly":
        shape = len(assemblies.label) if assemblies else 0, *shape
    array = np.asarray(value, object if spec.dtype == TEXT else spec.dtype)
    if array.shape != shape:
        raise ValueError(f"expected shape {shape} for {spec.path}, got {array.shape}")
    return array[()]
