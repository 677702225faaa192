"""Appends results to a run in order, runs the ordered stages and maintains the checkpoint."""

import logging
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

import msgspec
import numpy as np

from phasewatch.model import Model
from phasewatch.pipeline.analysis import Analyzer
from phasewatch.pipeline.checkpoint import EndReason, RunCheckpoint, read_checkpoint
from phasewatch.pipeline.ordered_stages import OrderedStageGroup
from phasewatch.pipeline.overlap import Overlap, StoredFrame
from phasewatch.pipeline.series import SeriesRule
from phasewatch.store import RunWriter, make_failed_result, open_run
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.labels import Event, Result

MAX_SENDERS = 64  # frame counts kept per run
UNKNOWN_GAP = "gap: the sender disconnected without closing the run, so its last frames may be missing"

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Placement:
    """What a source records with a frame.

    Attributes
    ----------
    restarts
        Whether the frame starts a time series; None leaves that to `SeriesRule`.
    is_rerun
        Whether the frame's file was truncated or rewritten since the previous read.
    supersedes
        The stored index of an earlier version of this frame.
    stamp
        Stored in `frames/stamp`.
    lost_count
        If positive, the frame is a gap that stands for this many frames.
    seq
        The sender's sequence number.
    bookmark
        The source's resume position after this frame; empty keeps the previous one.
    rewinds
        Whether the simulation has returned to an earlier state, so that repeated steps supersede the frames of the
        current time series. Commit before appending such a frame.
    """

    restarts: bool | None = None
    is_rerun: bool = False
    supersedes: int | None = None
    stamp: str = ""
    lost_count: int = 0
    seq: int | None = None
    bookmark: str = ""
    rewinds: bool = False


class Recorder:
    """The writing end of one run, for one thread at a time. Nothing is durable before `commit`."""

    def __init__(self, writer: RunWriter, analyzer: Analyzer, checkpoint: RunCheckpoint) -> None:
        self.writer, self.analyzer, self.model, self.checkpoint = writer, analyzer, analyzer.model, checkpoint
        self._sequential = OrderedStageGroup(analyzer, writer.path, checkpoint.stage_states, replayable=False)
        self._replayable = OrderedStageGroup(analyzer, writer.path, checkpoint.stage_states, replayable=True)
        self._unwritten_columns = {spec.path: spec for stage in analyzer.stages.values() for spec in stage.columns}
        self._repeatable: dict[int, StoredFrame] = {}
        self._overlay_problem = ""
        if not self._replayable.is_restored and checkpoint.timeline_length and checkpoint.replay_stop is None:
            self._schedule_replay(checkpoint.tracked_count, writer.frame_count)

    @classmethod
    def create(
        cls, path: Path, model: Model, *, analyses: Sequence[str] = (), labels_only: bool = False, sender: str = ""
    ) -> Recorder:
        """Create a run. Raises InputError if `path` exists.

        Parameters
        ----------
        path
            The run file.
        model
            Stored in the run.
        analyses
            Names of optional stages.
        labels_only
            Store no positions or scores.
        sender
            The identity of the sender, if the frames come from a socket.
        """
        analyzer, checkpoint = Analyzer(model, analyses), RunCheckpoint(sender, analyses=tuple(analyses))
        writer = RunWriter.create(path, model, labels_only=labels_only, state=msgspec.msgpack.encode(checkpoint))
        return cls(writer, analyzer, checkpoint)

    @classmethod
    def resume(cls, path: Path) -> Recorder:
        """Reopen the run at `path`, open or finished, with the model and stages that it stores."""
        with open_run(path) as run:
            analyzer = Analyzer(run.model(), read_checkpoint(run).analyses)
        with ExitStack() as stack:
            writer = stack.enter_context(RunWriter.resume(path, columns=analyzer.model.columns))
            recorder = cls(writer, analyzer, read_checkpoint(writer))
            if overlap := recorder.checkpoint.overlap:
                with open_run(path) as run:
                    recorder._repeatable = overlap.find_repeatable(run)
            stack.pop_all()
        return recorder

    def set_sender(self, sender: str, first_step: int | None = None) -> None:
        """Continue with another sender, whose frames supersede those with equal steps. Commit first.

        Unless `first_step` repeats stored steps, the frames that a terminated predecessor still owed become a gap.
        """
        checkpoint, counts = self.checkpoint, self.checkpoint.frame_counts
        self._start_overlap()
        repeats_steps = checkpoint.overlap and first_step is not None and first_step <= checkpoint.overlap.last_step
        if not repeats_steps:
            self._append_trailing_gap(includes_unknown=False)
        counts[sender] = counts.pop(sender, 0)
        checkpoint.sender, checkpoint.frame_counts = sender, dict(list(counts.items())[-MAX_SENDERS:])
        checkpoint.interrupted_at = checkpoint.trailing_gap = None

    def append(self, result: Result, placement: Placement = Placement()) -> Result:
        """Append the next frame, and return it as stored. A result that the writer rejects becomes a failed frame."""
        checkpoint, index = self.checkpoint, self.writer.frame_count
        is_rewritten = placement.supersedes is not None
        if placement.rewinds:
            self._start_overlap(is_rewind=True)
        elif placement.restarts and checkpoint.overlap and checkpoint.overlap.is_rewind:
            self._end_overlap()
        if placement.lost_count:
            checkpoint.trailing_gap = None
        restarts = self._starts_series(result, placement)
        timeline_index, supersedes = None, placement.supersedes
        if not is_rewritten:
            timeline_index, supersedes, restarts = self._locate(result.frame.step, restarts)
        result, events = self._sequential.update(result, index, restarts or is_rewritten or checkpoint.is_discontinuous)
        checkpoint.is_discontinuous = is_rewritten
        result = self._write_result(result, supersedes, restarts, placement)
        self._add_events(events)
        if is_rewritten:
            self._schedule_replay(checkpoint.timeline_length, index)
        elif timeline_index == checkpoint.tracked_count and checkpoint.replay_stop is None:
            self._add_events(self._replayable.update(result, index, restarts)[1])
            checkpoint.tracked_count += 1
        elif timeline_index is not None:
            self._schedule_replay(timeline_index + 1, index)
        checkpoint.failed_count += bool(result.error)
        checkpoint.bookmark = placement.bookmark or checkpoint.bookmark
        if placement.seq is not None:
            checkpoint.frame_counts[checkpoint.sender] = placement.seq + 1
        return result

    def restamp(self, index: int, stamp: str, source: str) -> None:
        """Give the stored frame `index` a new `stamp` and, unless it is empty, a new `source`."""
        self.checkpoint.restamped[index] = stamp
        if source:
            self.writer.rename_source(index, source)

    def mark_ended(self, reason: EndReason) -> None:
        """Set why the run is to be finished, and append a gap if its sender's last frames did not arrive."""
        if not self.checkpoint.end_reason:
            self._append_trailing_gap(includes_unknown=reason == "abandoned")
        self.checkpoint.end_reason = reason

    def commit(self) -> None:
        """Make the appended frames durable. After an OSError nothing is lost, and the call may be repeated."""
        self._write_checkpoint()
        if self.checkpoint.replay_stop is not None:
            self._replay(self.checkpoint.replay_stop)
            self._write_checkpoint()
        self._write_overlays()

    def finalize_events(self) -> None:
        """Commit with the events of the whole timeline, which a resumed run may not have reached the end of."""
        checkpoint = self.checkpoint
        self._add_events(self._sequential.finish(self.writer.frame_count - 1))
        tracked_count = checkpoint.tracked_count if checkpoint.replay_stop is None else checkpoint.replay_stop
        if tracked_count < checkpoint.timeline_length:
            self._schedule_replay(checkpoint.timeline_length, self.writer.frame_count)
        self.commit()

    def finish(self, grace_seconds: float = 0.0) -> None:
        """Pack the run into one file and close it. Its data directory stays for `grace_seconds`, for open readers."""
        self.finalize_events()
        self._write_checkpoint()  # records that no overlay is pending
        self.writer.finish(grace_seconds)
        self.close()

    def close(self) -> None:
        """Release the run and leave it open. Uncommitted frames are dropped."""
        self.writer.close()
        self._sequential.close()
        self._replayable.close()

    def _append_trailing_gap(self, includes_unknown: bool) -> None:
        checkpoint, index = self.checkpoint, self.writer.frame_count
        sent_count = checkpoint.interrupted_at
        lost_count = -1 if sent_count is None else sent_count - checkpoint.frame_counts.get(checkpoint.sender, 0)
        is_missing = lost_count > 0 or (lost_count < 0 and includes_unknown)
        if checkpoint.sender and checkpoint.trailing_gap is None and is_missing:
            self.append(make_failed_result(UNKNOWN_GAP), Placement(lost_count=max(lost_count, 0)))
            checkpoint.trailing_gap = index

    def _starts_series(self, result: Result, placement: Placement) -> bool:
        if placement.supersedes is not None:  # among earlier frames, where only a series of images has steps
            return result.frame.step == 0 or (result.is_image and result.frame.step is None)
        series = self.checkpoint.series
        restarts = not result.error and series.starts_series(result.frame, result.is_image, placement.is_rerun)
        return restarts if placement.restarts is None else placement.restarts

    def _locate(self, step: int | None, restarts: bool) -> tuple[int | None, int | None, bool]:
        """Return the timeline index (None if event detection skips the frame), the superseded row, and `restarts`."""
        checkpoint, overlap = self.checkpoint, self.checkpoint.overlap
        gap_index, checkpoint.trailing_gap = checkpoint.trailing_gap, None
        if overlap and step is not None:
            checkpoint.is_discontinuous |= overlap.highest_new_step is None and step <= overlap.last_step
            if not overlap.advance_to(step, self.writer.frame_count):
                self._end_overlap()
            elif repeated := self._repeatable.pop(step, None):
                overlap.has_superseded = True
                return repeated.timeline_index, repeated.stored_index, restarts or repeated.restarts
        if gap_index is None:
            checkpoint.timeline_length += 1
        else:
            checkpoint.failed_count -= 1
        timeline_index, overlap = checkpoint.timeline_length - 1, checkpoint.overlap
        checkpoint.tracked_count = min(checkpoint.tracked_count, timeline_index)  # a gap changed no stage's state
        restarts |= bool(overlap and overlap.is_branch(timeline_index, step))
        return None if overlap and overlap.has_superseded else timeline_index, gap_index, restarts

    def _start_overlap(self, is_rewind: bool = False) -> None:
        """Let the next frames supersede the committed ones whose steps they repeat."""
        checkpoint = self.checkpoint
        self._end_overlap()
        with open_run(self.writer.path) as run:
            checkpoint.overlap = Overlap.from_run(run, is_rewind)
            self._repeatable = checkpoint.overlap.find_repeatable(run) if checkpoint.overlap else {}
        checkpoint.series = SeriesRule()  # the overlap decides whether the first frame continues the series

    def _end_overlap(self) -> None:
        if self.checkpoint.overlap and self.checkpoint.overlap.has_superseded:
            self.checkpoint.past_overlaps.append(self.checkpoint.overlap)
        self.checkpoint.overlap, self._repeatable = None, {}

    def _write_result(self, result: Result, supersedes: int | None, restarts: bool, placement: Placement) -> Result:
        index = self.writer.frame_count
        try:
            if new_paths := [path for path in result.columns if path in self._unwritten_columns]:
                self.writer.add_columns([self._unwritten_columns.pop(path) for path in new_paths])
            if placement.lost_count and supersedes is None:
                self.writer.append_gap(placement.lost_count)
            else:
                self.writer.append(result, supersedes=supersedes, restarts=restarts, stamp=placement.stamp)
        except InputError as error:
            result = make_failed_result(str(error), result.frame.source)
            self.writer.append(result, supersedes=supersedes, restarts=restarts, stamp=placement.stamp)
        if result.overlay:
            self._mark_overlay_pending(index)
        return result

    def _add_events(self, events: list[Event]) -> None:
        if events:
            self.checkpoint.unannounced += self.writer.add_events(events)

    def _schedule_replay(self, stop: int, first_new_index: int) -> None:
        """Defer a replay to the next commit, because it reads the run file."""
        if self.checkpoint.replay_stop is None:
            self.checkpoint.replay_first_new = first_new_index
        self.checkpoint.replay_stop = stop

    def _replay(self, stop: int) -> None:
        checkpoint = self.checkpoint
        with open_run(self.writer.path) as run:
            is_tracked = np.arange(len(run)) < stop
            for overlap in *checkpoint.past_overlaps, checkpoint.overlap:
                if overlap and overlap.has_superseded:
                    is_tracked &= ~overlap.find_interleaved(run)
            frames = zip(run.stored.tolist(), run.iter_summaries(), run.per_frame("restarts").tolist(), strict=True)
            events = self._replayable.replay(compress(frames, is_tracked))
        kept_kinds = {kind for stage in self._sequential.stages.values() for kind in stage.event_kinds}
        if kept := [event for event in self.writer.events if event.kind in kept_kinds]:
            events = sorted(kept + events, key=lambda event: event.confirmed)
        checkpoint.unannounced += [
            event
            for event in self.writer.replace_events(events)
            if event.confirmed >= checkpoint.replay_first_new and event.kind not in kept_kinds
        ]
        checkpoint.tracked_count, checkpoint.replay_stop = stop, None

    def _write_checkpoint(self) -> None:
        self.checkpoint.stage_states = self._sequential.encode_states() | self._replayable.encode_states()
        self.writer.commit(msgspec.msgpack.encode(self.checkpoint))

    def _mark_overlay_pending(self, index: int) -> None:
        overlays, path = self.checkpoint.overlays, self.writer.path
        if not overlays.number:
            overlays.choose_number(path)
            log.info("run %s: writing overlays to %s", path.stem, overlays.get_path(path))
        if overlays.first_pending_index is None:
            overlays.first_pending_index = index

    def _write_overlays(self) -> None:
        """The run also holds the overlays, so an error is only logged, and the next commit retries."""
        overlays, path, problem = self.checkpoint.overlays, self.writer.path, ""
        try:
            overlays.write_pending(path)
        except (OSError, InputError) as error:
            problem = f"overlays cannot be written to {overlays.get_path(path)}: {getattr(error, 'strerror', error)}"
            if problem != self._overlay_problem:
                log.warning("%s. They are stored in the run, and `phasewatch report` exports them", problem)
        self._overlay_problem = problem


def finish_file(path: Path) -> None:
    """Finish the run at `path`, which no daemon may hold."""
    with open_run(path) as run:
        if run.complete:
            return
    recorder = Recorder.resume(path)
    with recorder.writer:
        recorder.mark_ended("ordered")
        recorder.finish()
