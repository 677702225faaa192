"""The rule for where one time series ends and the next begins. Events are detected only within a series."""

import os

import msgspec

from phasewatch_schemas.frame import Frame


class SeriesRule(msgspec.Struct):
    """The source and step of the previous frame. The field names are stored in run files."""

    source: bytes | None = None  # bytes, because a file name need not be valid Unicode
    step: int | None = None
    advanced: bool = False  # whether the step has increased within this series

    def starts_series(self, frame: Frame, is_image: bool = False, is_rerun: bool = False) -> bool:
        """Advance to `frame` and return whether it starts a new series. The very first frame does not.

        Parameters
        ----------
        frame
            The next frame that did not fail.
        is_image
            Whether it was detected in an image. Images form a series only while their steps increase.
        is_rerun
            Whether its file was truncated or rewritten since the previous read.
        """
        source, is_first = os.fsencode(frame.source), self.source is None
        difference = None if frame.step is None or self.step is None else frame.step - self.step
        increases = difference is not None and difference > 0
        if is_image:
            continues = increases
        elif source == self.source:
            continues = not is_rerun and (difference is None or difference >= 0)
        else:  # a run's next file often repeats the last step, whereas unrelated snapshots all have step 0
            continues = increases or (difference == 0 and self.advanced)
        self.source, self.step, self.advanced = source, frame.step, continues and (self.advanced or increases)
        return not (continues or is_first)
