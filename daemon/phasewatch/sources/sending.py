"""Forwards a local source of frames to a daemon."""

import hashlib
import math
import os
import re
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from phasewatch.pipeline.policy import MIN_CREDIT_BYTES
from phasewatch.pipeline.series import SeriesRule
from phasewatch.pipeline.source import FrameSource
from phasewatch.readers import FrameError
from phasewatch.sources.follower import GlobSource
from phasewatch_client import Sender
from phasewatch_schemas.frame import Frame
from phasewatch_schemas.reading import ReadOptions

ACKNOWLEDGEMENT_TIMEOUT = 60.0  # seconds, after which the remaining frames of complete files go to the spool


def derive_run_name(file: str) -> str:
    """Return the name of a file or glob without wildcards, extensions and a trailing step number."""
    name, *wildcards = re.split(r"[*?\[]", Path(file).name.lstrip(".-"))
    if not wildcards:  # a dot between two digits is a decimal point
        name = re.sub(r"((?<!\d)\.\d+)?(\.[^.\d][^.]*|(?<!\d)\.\d+)?(\.(gz|bz2|xz|zst))?$", "", name, count=1)
    return name.rstrip("._-") or "run"


def derive_follower_identity(patterns: Sequence[str]) -> str:
    """Return a sender identity that is stable across restarts, so that the daemon returns its bookmark."""
    key = os.getuid(), [os.path.realpath(pattern) for pattern in patterns]
    return hashlib.sha256(repr(key).encode()).hexdigest()[:32]


class FrameForwarder:
    """Sends frames through `sender` until `is_stopped()` or a refusal. With `is_series`, none starts a new series."""

    def __init__(self, sender: Sender, is_stopped: Callable[[], bool], is_series: bool) -> None:
        self._sender, self._is_stopped, self._is_series = sender, is_stopped, is_series
        self._series = SeriesRule()  # applied here, because file names are not sent

    def send_available(self, source: FrameSource, timeout: float = ACKNOWLEDGEMENT_TIMEOUT) -> bool:
        """Send until `source` has no more frames, and return whether that point was reached.

        Reading keeps pace with the daemon, unless no frame is acknowledged for `timeout` seconds.
        """
        is_paced = True
        while submission := source.read():
            is_paced = is_paced and self._wait_for_capacity(timeout)
            if self._is_aborted():
                return False
            (item,), placement = submission.items, submission.placement
            if isinstance(item, FrameError):
                source.prepare_outcome(item)
                self._sender.send_failure(str(item), item.step, placement.bookmark)
                continue
            assert isinstance(item, Frame)
            is_first = self._series.source is None
            restarts: bool | None = self._series.starts_series(item, is_rerun=placement.is_rerun)
            if is_first:  # only the daemon knows the previous step
                restarts = placement.is_rerun or None
            restarts = False if self._is_series else placement.restarts or restarts
            restarts = None if placement.rewinds else restarts
            self._sender.send(item, bookmark=placement.bookmark, restarts=restarts, rewinds=placement.rewinds)
        return True

    def follow_files(self, patterns: Sequence[str], options: ReadOptions, idle_timeout: float | None) -> bool:
        """Send the frames of growing files, and return whether the run is over rather than cut short.

        It is over after `idle_timeout` seconds without a frame; or, if that is None, when stopped with nothing unread.
        """
        while not self._sender.accepted:  # only the daemon knows the bookmark
            if self._is_aborted():
                return False
            time.sleep(GlobSource.poll_interval)
        source, frame_time = GlobSource(patterns, options, self._sender.bookmark), time.monotonic()
        while not self._is_aborted():
            source.is_final = idle_timeout is not None and time.monotonic() - frame_time > idle_timeout
            sent_count = self._sender.sent
            if not self.send_available(source, math.inf):
                return False
            if source.is_final:
                return True
            if self._sender.sent > sent_count:
                frame_time = time.monotonic()
            time.sleep(source.poll_interval)
        if idle_timeout is not None or self._sender.refusal:
            return False
        self._is_stopped, source.next_listing_time = bool, 0.0  # send what was written since the previous poll
        return self.send_available(source)

    def _is_aborted(self) -> bool:
        return self._is_stopped() or bool(self._sender.refusal)

    def _wait_for_capacity(self, timeout: float) -> bool:
        stored_count, deadline = self._sender.stored, time.monotonic() + timeout
        while not (self._is_aborted() or self._sender.wait(0.2, max_pending_bytes=2 * MIN_CREDIT_BYTES)):
            if self._sender.stored > stored_count:
                stored_count, deadline = self._sender.stored, time.monotonic() + timeout
            if time.monotonic() > deadline:
                return False
        return True
