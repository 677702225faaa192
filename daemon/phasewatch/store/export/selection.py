"""The frames to export, and the columns that every format writes."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phasewatch.progress import ProgressCallback
from phasewatch.store.named_columns import add_columns
from phasewatch.store.run import Run
from phasewatch.store.tables import GEOMETRY_NAMES
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import Frame

# Names that a trajectory format gives to its own columns. OVITO reads "orientation" as a quaternion.
_RESERVED_NAMES = {*GEOMETRY_NAMES, "label", "phase", "color", "pos", "type", "box", "orientation"}


@dataclass(frozen=True)
class ExportedFrame:
    index: int
    frame: Frame
    ids: NDArray[np.int64]
    species: NDArray[np.int64]  # indices into the run's species; -1 if the frame has none
    label: NDArray[np.int8]
    columns: dict[str, NDArray[Any]]  # every other particle column, by the names of `FrameSelection.specs`


class FrameSelection:
    """The `frames` of `run` to export. Iteration skips failed frames and calls `progress`."""

    def __init__(self, run: Run, frames: slice | None, progress: ProgressCallback) -> None:
        if frames and frames.step is not None and frames.step < 1:
            raise InputError(f"the stride of frames must be at least 1, got {frames.step}")
        self.run, self._progress = run, progress
        self.indices = np.arange(len(run))[frames or slice(None)]
        self.failed_count = 0
        specs = {spec.name: spec for spec in run.columns.values() if spec.scope == "particle"}
        specs = {name: spec for name, spec in specs.items() if name not in (*GEOMETRY_NAMES, "label")}
        self.specs = add_columns({}, specs, _RESERVED_NAMES)

    def find_labelled_frames(self) -> NDArray[np.int64]:
        """Return the selected indices without failed frames. Raises InputError if there are none."""
        indices = np.setdiff1d(self.indices, self.run.find_flagged_frames("error"))
        if not len(indices):
            raise InputError(f"{self.run.path}: no labelled frame is selected among its {len(self.run)} frames")
        self.failed_count = len(self.indices) - len(indices)
        return indices

    def __iter__(self) -> Iterator[ExportedFrame]:
        run, indices = self.run, self.find_labelled_frames()
        for done_count, index in enumerate(indices.tolist()):
            self._progress("exporting", done_count, len(indices))
            frame = run.read_frame(index)
            frame.step = int(run.steps[index])
            species = np.full(len(frame), -1)
            if frame.species_index is not None:
                species = np.array([run.species.index(name) for name in frame.species_names])[frame.species_index]
            columns = {name: run.read_column(index, spec.path) for name, spec in self.specs.items()}
            assert frame.ids is not None
            yield ExportedFrame(index, frame, frame.ids, species, run.read_column(index, "particles/label"), columns)
