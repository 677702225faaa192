"""Which stored frames a resumed run supersedes: those whose steps it repeats."""

from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from phasewatch.store import Run


class StoredFrame(NamedTuple):
    timeline_index: int
    stored_index: int
    restarts: bool


class Overlap(msgspec.Struct):
    """The range of timeline indices that a resumed run may repeat. The encoded field names are stored in run files.

    The range starts at the last reset of the step counter, because a restart file lies after it. The overlap ends when
    the resumed run passes `last_step` or resets the counter itself. If `is_rewind` is set, it is also confined to one
    time series, because a source may alternate between the files of several simulations.
    """

    start: int = msgspec.field(name="first")
    stop: int
    last_step: int
    highest_new_step: int | None = msgspec.field(default=None, name="reached")
    first_new_step: int = msgspec.field(default=0, name="began")
    new_rows: tuple[int, int] = msgspec.field(default=(0, 0), name="rows")  # range of stored indices
    has_superseded: bool = msgspec.field(default=False, name="repeats")
    is_rewind: bool = False

    @classmethod
    def from_run(cls, run: Run, is_rewind: bool) -> Overlap | None:
        indices = np.flatnonzero(run.per_frame("has_step"))
        if is_rewind:
            indices = indices[indices >= np.flatnonzero(run.per_frame("restarts")).max(initial=0)]
        if not len(indices):
            return None
        steps = run.steps[indices]
        resets = np.flatnonzero(steps[1:] < steps[:-1])
        return cls(int(indices[resets[-1] + 1 if len(resets) else 0]), len(run), int(steps[-1]), is_rewind=is_rewind)

    def find_repeatable(self, run: Run) -> dict[int, StoredFrame]:
        """Return, by step, the frames that have not been repeated yet."""
        indices = self.start + np.flatnonzero(run.per_frame("has_step")[self.start : self.stop])
        if self.highest_new_step is not None:
            indices = indices[run.steps[indices] > self.highest_new_step]
        columns = indices, run.stored[indices], run.per_frame("restarts")[indices]
        frames = map(StoredFrame, *(column.tolist() for column in columns), strict=True)
        return dict(zip(run.steps[indices].tolist(), frames, strict=True))

    def is_branch(self, timeline_index: int, step: int | None) -> bool:
        """Return whether this is the first appended frame, and its step precedes the old end."""
        return timeline_index == self.stop and step is not None and step < self.last_step

    def advance_to(self, step: int, stored_index: int) -> bool:
        """Record the resumed run's next frame, and return whether it lies within the overlap."""
        if self.highest_new_step is None:
            self.first_new_step = self.highest_new_step = step
            self.new_rows = stored_index, stored_index
        is_inside = self.highest_new_step <= step <= self.last_step
        self.highest_new_step = max(step, self.highest_new_step)
        self.new_rows = self.new_rows[0], stored_index + is_inside
        return is_inside

    def find_interleaved(self, run: Run) -> NDArray[np.bool_]:
        """Return a mask of the frames that event detection skips if the run was resumed with another output interval.

        These are old frames between new ones, and new ones appended after the old end. In timeline order they would
        alternate between two histories, or cover the same time twice.
        """
        indices, (first_row, stop_row) = np.arange(len(run)), self.new_rows
        is_old = (indices >= self.start) & (run.stored < first_row) & (run.steps > self.first_new_step)
        is_appended = (indices >= self.stop) & (run.stored >= first_row) & (run.stored < stop_row)
        return is_old & (run.steps < (self.highest_new_step or 0)) | is_appended
