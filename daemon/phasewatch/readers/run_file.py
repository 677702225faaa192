"""A phasewatch run file as a trajectory, so that its frames can be labeled again or trained on."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from phasewatch.readers.base import FrameAccess
from phasewatch.readers.errors import FrameError
from phasewatch.store import open_run
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import Frame


@contextmanager
def open_frames(path: Path) -> Iterator[FrameAccess]:
    with open_run(path) as run:
        if run.labels_only:
            raise InputError("the run was stored without positions (labels only)")
        errors = run.errors

        def read_frame(index: int) -> Frame | FrameError:
            return FrameError(f"frame {index} had failed: {errors[index]}") if errors[index] else run.read_frame(index)

        yield len(run), read_frame
