"""The frame source that keeps one run in step with one directory."""

import logging
import os
import time
from collections.abc import Iterator
from pathlib import Path

from phasewatch.compute.thread_pool import get_thread_count
from phasewatch.formatting import format_count, format_frame_error, format_shares
from phasewatch.model.interface import InputKind
from phasewatch.pipeline.recorder import Recorder
from phasewatch.pipeline.source import FrameSource, Submission
from phasewatch.sources.directory.debouncer import FileDebouncer, FileGroup
from phasewatch.sources.directory.file_events import FileEventCollector
from phasewatch.sources.directory.ingester import STALLED_TIMEOUT, FileIngester
from phasewatch.sources.directory.scanner import Scanner
from phasewatch_schemas.labels import Result
from phasewatch_schemas.watch import WatchConfig

_RESCAN_SECONDS = 0.5  # spent on a backlog before scanning for new files

log = logging.getLogger(__name__)


class DirectorySource(FrameSource):
    """Every image and trajectory frame below `config.folder`, once. Nothing else may write to its run.

    `input_kinds` is what the run's model accepts.
    """

    poll_interval = 0.1

    def __init__(self, config: WatchConfig, input_kinds: tuple[InputKind, ...]) -> None:
        super().__init__()
        root = str(Path(config.folder).absolute())
        self._config = config
        self._events, self._scanner = FileEventCollector(root), Scanner(root)
        self._debouncer = FileDebouncer(root, config, self._scanner.stats)
        self._ingester = FileIngester(config, self._scanner, self._debouncer, input_kinds)
        self._has_scanned = False
        self._next_scan_time = 0.0
        self._last_warning = ""

    def get_heartbeat(self) -> float:
        return self._scanner.heartbeat

    def start(self, recorder: Recorder) -> None:
        self._run_name, self._classes = recorder.writer.path.stem, recorder.model.classes
        if not self._has_scanned:  # otherwise the run was created for the frames that are already queued
            self._ingester.load_run(recorder)

    def poll(self) -> Iterator[Submission]:
        if time.monotonic() >= self._next_scan_time:
            self._next_scan_time = time.monotonic() + self.poll_interval / 2
            yield from self.scan(time.monotonic(), self._events.take_paths())

    def scan(self, now: float, event_paths: set[str]) -> Iterator[Submission]:
        """Detect changes, starting with `event_paths`, and yield the content of the files that are due at `now`."""
        groups = self._debouncer.update_groups(*self._scanner.scan(event_paths), now)
        if not self._has_scanned:
            self._has_scanned = True
            self._ingester.release_replaced_files()
        for group in groups:
            if self._ingester.needs_reading(group):
                self._debouncer.schedule(group, now)
            else:
                self._debouncer.unschedule(group)
        if (problem := min(self._scanner.problems.values(), default="")) != self.problem:
            self.problem = problem
            log.warning("%s", problem or f"{self._config.folder} can be listed again")
        yield from self._ingest_due_groups(now)

    def on_recorded(self, submission: Submission, result: Result) -> None:
        if result.is_image and (summary := result.summary):
            shares = format_shares(self._classes, summary.share.tolist(), summary.unknown)
            parts = [format_count(len(result.frame), "particle"), shares]
            parts += [f"doubtful: {result.labels.doubt}"] if result.labels.doubt else []
            log.info("run %s: %s: %s", self._run_name, result.frame.source, "; ".join(filter(None, parts)))
        elif warning := f"not labelled: {format_frame_error(result)}" if result.error else result.labels.doubt:
            if warning != self._last_warning:  # all frames of a trajectory may fail in the same way
                log.warning("run %s: %s", self._run_name, warning)
            self._last_warning = warning

    def close(self) -> None:
        super().close()
        self._events.close()

    def _ingest_due_groups(self, now: float) -> Iterator[Submission]:
        deadline, waiting = time.monotonic() + _RESCAN_SECONDS, self._debouncer.list_waiting()
        blocked_directories: set[str] = set()

        def is_due(group: FileGroup) -> bool:
            is_blocked = group.is_ordered and group.key.rpartition(os.sep)[0] in blocked_directories
            return group.due_time <= now and not is_blocked

        self._ingester.decode_images([])
        for position, group in enumerate(waiting):
            if is_due(group):
                if not self._ingester.is_decoded(group) and time.monotonic() > deadline:
                    return
                try:
                    if group.is_image and not self._ingester.is_decoded(group):
                        upcoming = waiting[position : position + get_thread_count()]
                        self._ingester.decode_images(each for each in upcoming if each.is_image and is_due(each))
                    due_time = yield from self._ingester.ingest(group, now)
                except Exception:
                    log.exception("reading %s failed", group.key)
                    due_time = now + STALLED_TIMEOUT * self._config.settle
                if due_time is None:
                    self._debouncer.unschedule(group)
                else:
                    group.due_time = due_time
            if self._debouncer.blocks_later_files(group, now):
                blocked_directories.add(group.key.rpartition(os.sep)[0])
