"""Files that are complete, as a source of frames."""

import itertools
from collections.abc import Iterator, Sequence

from phasewatch.pipeline.analysis import Outcome
from phasewatch.pipeline.recorder import Placement
from phasewatch.pipeline.scheduler import Executor
from phasewatch.pipeline.source import FrameSource, Submission
from phasewatch.readers import FileInput, FrameError, UnreadableFileError


class FileSource(FrameSource):
    """The frames and images of `inputs`, in order.

    Parameters
    ----------
    inputs
        From `resolve_inputs`.
    is_series
        Whether they form one time series regardless of their steps. Images are then numbered consecutively.
    executor
        If given, its workers decode the images, and the trajectories too if it asks for that.

    Attributes
    ----------
    unreadable
        The error of each file that could not be read to its end.
    """

    def __init__(self, inputs: Sequence[FileInput], is_series: bool, executor: Executor | None = None) -> None:
        super().__init__()
        self.unreadable: list[str] = []
        self._inputs, self._is_series, self._executor = iter(inputs), is_series, executor
        self._image_steps = itertools.count()
        self._unreadable_source: str | None = None

    def poll(self) -> Iterator[Submission]:
        executor, placement = self._executor, Placement(restarts=False if self._is_series else None)
        for file in self._inputs:
            if not (executor and (executor.parses_text or file.is_image)):
                yield from (Submission.from_item(item, placement) for item in file)
                continue
            for chunk in file.split(executor.batch_bytes):
                if isinstance(chunk, list):
                    yield from (Submission.from_item(item, placement) for item in chunk)
                else:
                    yield Submission(chunk, executor.batch_bytes, placement)

    def prepare_outcome(self, outcome: Outcome) -> Outcome | None:
        source = outcome.source if isinstance(outcome, FrameError) else outcome.frame.source
        if source == self._unreadable_source:
            return None  # from a later chunk, which a sequential reader would not have reached
        self._unreadable_source = None
        if isinstance(outcome, UnreadableFileError):
            self._unreadable_source = source
            self.unreadable.append(str(outcome))
        elif self._is_series and not isinstance(outcome, FrameError) and outcome.is_image:
            outcome.frame.step = next(self._image_steps)
        return outcome
