"""Reads settled files, and yields the frames that the run does not hold yet."""

import itertools
import logging
import os
import zlib
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from phasewatch.compute.thread_pool import parallel_for
from phasewatch.model.interface import InputKind
from phasewatch.pipeline.analysis import Item
from phasewatch.pipeline.recorder import Placement, Recorder
from phasewatch.pipeline.source import Submission
from phasewatch.readers import FrameError, is_trajectory, natural_sort_key
from phasewatch.readers.images import read_images
from phasewatch.sources.directory.debouncer import INCOMPLETE_TIMEOUT, FileDebouncer, FileGroup, format_extra_options
from phasewatch.sources.directory.index import IndexEntry, IngestedFileIndex
from phasewatch.sources.directory.scanner import Scanner
from phasewatch.sources.follower import FileFollower
from phasewatch.store import open_run
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import Image
from phasewatch_schemas.watch import WatchConfig
from phasewatch_schemas.wire import MIN_MESSAGE_COST

STALLED_TIMEOUT = 60  # multiples of `settle`, for a simulation paused in mid-frame or a file that cannot be opened
_ZERO_TAIL_BYTES = 4096

type Ingestion = Generator[Submission, None, float | None]  # returns when to revisit the group; None for never
type DecodedImage = Image | FrameError | OSError

log = logging.getLogger(__name__)


class FileIngester:
    """Decides whether the content of a file is new, known, or a new version that supersedes a stored frame."""

    def __init__(
        self, config: WatchConfig, scanner: Scanner, debouncer: FileDebouncer, input_kinds: tuple[InputKind, ...]
    ) -> None:
        self._config, self._scanner, self._debouncer = config.for_model(input_kinds), scanner, debouncer
        self._accepts_frames = "frame" in input_kinds
        self._extra_options = format_extra_options(config.images).encode()
        self._index = IngestedFileIndex()
        self._next_index = 0  # the stored index of the next frame
        self._released_keys: set[str] = set()  # different content under these names is another file, not a rewrite
        self._epoch = 0  # earlier stored indices may belong to a directory that has since been replaced
        self._starts_series = False  # the next frame does not follow the previous one in time
        self._followers: dict[str, tuple[FileFollower, int]] = {}  # with the signature at the last read
        self._decoded: dict[str, Iterator[DecodedImage]] = {}
        self._skipped_keys: set[str] = set()

    def load_run(self, recorder: Recorder) -> None:
        """Continue after the frames that the run holds."""
        with open_run(recorder.writer.path) as run:
            self._index.load(run)
        self._next_index, self._epoch = recorder.writer.frame_count, int(recorder.checkpoint.bookmark or 0)

    def release_replaced_files(self) -> None:
        """Decide, after the first scan, which files that changed while unwatched may be rewrites.

        They may be only if at least half of the known files in their directory are unchanged. Otherwise this is taken
        to be another directory with the same file names, and no stored frame is superseded.
        """
        entries = self._index.list_first_entries()
        changed = [entry for entry in entries if not self._is_unchanged(entry)]
        margins = Counter(entry.key.rpartition(os.sep)[0] for entry in entries)
        margins.subtract(2 * [entry.key.rpartition(os.sep)[0] for entry in changed])
        for entry in changed:
            is_same_directory = entry.stored_index >= self._epoch and margins[entry.key.rpartition(os.sep)[0]] >= 0
            if entry.key not in self._debouncer.groups or not (is_same_directory or entry.is_failed):
                self._released_keys.add(entry.key)
        self._starts_series = 0 < len(changed) == len(entries)
        if self._released_keys:
            self._epoch = self._next_index

    def needs_reading(self, group: FileGroup) -> bool:
        """Register a created, changed or removed group, and return whether to read it."""
        entry = self._index.get(group.key)
        if group.was_removed:
            self._followers.pop(group.key, None)
            self._skipped_keys.discard(group.key)
            if entry:
                self._released_keys.add(group.key)
                self._epoch = self._next_index
        if not group.files:
            return False
        if is_complete := self._index.is_complete(group.key, group.signature, group.ctime_ns):
            self._released_keys.discard(group.key)
        if entry and len(group.files) < entry.file_count and group.mtime_ns <= entry.mtime_ns:
            return False  # a stack is being archived slice by slice, and its frame must stay complete
        return group.is_modified or not is_complete

    def decode_images(self, groups: Iterable[FileGroup]) -> None:
        """Decode the first image of each group on the worker threads, for the next calls of `ingest`."""

        def decode(group: FileGroup) -> None:
            images = self._read_images(group)
            self._decoded[group.key] = itertools.chain(list(itertools.islice(images, 1)), images)

        self._decoded = {}
        parallel_for(decode, groups)

    def is_decoded(self, group: FileGroup) -> bool:
        return group.key in self._decoded

    def ingest(self, group: FileGroup, now: float) -> Ingestion:
        """Yield the new content of `group`."""
        path, settle = _sort_paths(group)[0], self._config.settle
        images, deadline = self._decoded.pop(group.key, iter(())), group.change_time + INCOMPLETE_TIMEOUT * settle
        try:
            if self._has_changed(group):
                return now
            if not group.is_image:
                return (yield from self._ingest_trajectory(group, path, now))
            if path.is_file() and _is_being_filled(group, now):
                return group.change_time + INCOMPLETE_TIMEOUT * settle
            return None if (yield from self._ingest_images(group, images, path, now >= deadline)) else deadline
        except OSError as error:  # a lock or a network failure says nothing about the content
            if now < deadline:
                return now + settle
            if group.is_image and self._index.get(group.key) is None and not self._has_changed(group):
                failure = FrameError(f"{path}: it cannot be read: {error.strerror}", str(path))
                yield self._submit_image(group, 0, failure, is_last=False)
            return now + STALLED_TIMEOUT * settle

    def _read_images(self, group: FileGroup) -> Iterator[DecodedImage]:
        paths = _sort_paths(group)
        try:
            yield from read_images(paths, self._config.images)
        except InputError as error:
            yield FrameError(str(error), str(paths[0]))
        except OSError as error:
            yield error

    def _ingest_images(
        self, group: FileGroup, images: Iterator[DecodedImage], path: Path, records_errors: bool
    ) -> Generator[Submission, None, bool]:
        """Return False if the files changed meanwhile or may still be completed."""
        for image_index, (item, is_last) in enumerate(_flag_last(images)):
            if isinstance(item, OSError):
                raise item
            is_failed = isinstance(item, FrameError)
            # Checking a Zarr directory visits the chunks of all images, so doing it for each would take quadratic time.
            is_check_due = is_last or is_failed or image_index.bit_count() <= 1 or not path.is_dir()
            if (is_check_due and self._has_changed(group)) or (is_failed and not records_errors):
                return False
            yield self._submit_image(group, image_index, item, is_last)
            if is_last and isinstance(item, Image):
                for removed_index in self._index.list_image_indices(group.key, image_index + 1):
                    failure = FrameError(f"{path}: it was saved again without this image", str(path))
                    yield self._submit_image(group, removed_index, failure, is_last=True)
        self._index.mark_complete(group.key, group.signature, group.ctime_ns)
        return True

    def _submit_image(self, group: FileGroup, image_index: int, item: Image | FrameError, is_last: bool) -> Submission:
        digest, previous = self._compute_digest(item), self._index.get(group.key, image_index)
        is_other_file = group.key in self._released_keys
        self._released_keys.discard(group.key)
        entry = IndexEntry(group.key, image_index, digest, group.signature, is_last, len(group.files), group.mtime_ns)
        entry.ctime_ns, entry.is_failed = group.ctime_ns, isinstance(item, FrameError)
        same = previous if previous and previous.digest == digest else None
        if same := same or self._index.find_renamed(
            group.key, image_index, group.signature, lambda other: other.digest == digest and self._has_moved(other)
        ):  # without the new stamp, a restart would read the file again and miss a further rename
            entry.stored_index, entry.step = same.stored_index, same.step
            self._index.add(entry, superseded=same)
            self._starts_series = False  # the directory was only copied or touched
            new_source = "" if same is previous else item.source
            return Submission([], MIN_MESSAGE_COST, restamp=(entry.stored_index, entry.encode(), new_source))
        previous = None if is_other_file else previous
        if self._config.images.series:
            entry.step = self._index.next_step if previous is None or previous.step is None else previous.step
            if isinstance(item, FrameError):
                item.step = entry.step
            else:
                item = replace(item, step=entry.step)
        return self._submit_item(item, entry, previous)

    def _ingest_trajectory(self, group: FileGroup, path: Path, now: float) -> Ingestion:
        if group.key not in self._followers and self._index.get(group.key) is None:
            # A false match loses nothing, because the follower verifies the bookmark against the file.
            self._index.find_renamed(
                group.key, 0, group.signature, lambda other: bool(other.bookmark) and self._has_moved(other)
            )
        entry, settle = self._index.get(group.key), self._config.settle
        if self._debouncer.is_side_file(str(path)) or str(path) in (self._config.topology, self._config.log):
            return None
        if entry is None and not (self._accepts_frames and is_trajectory(path)):
            if (group.is_backlog or now >= group.change_time + settle) and group.key not in self._skipped_keys:
                self._skipped_keys.add(group.key)
                reason = "or a trajectory" if self._accepts_frames else "(a trajectory needs a model such as crystals)"
                log.info("skipping %s: not an image %s", path, reason)
            return None if group.key in self._skipped_keys else now + settle
        # Removed from the table while it reads: after an exception, only the index has the run's position.
        new_follower = FileFollower(path, self._config, entry.bookmark if entry else "")
        follower, read_signature = self._followers.pop(group.key, (new_follower, None))
        if read_signature != group.signature or follower.tail.is_waiting_for_log:
            yield from self._submit_frames(group, follower, is_final=False)
        if now >= group.change_time + (STALLED_TIMEOUT if follower.tail.frames else INCOMPLETE_TIMEOUT) * settle:
            if follower.tail.unfinished:
                yield from self._submit_frames(group, follower, is_final=True)
        elif follower.tail.unfinished or not group.is_backlog:
            self._followers[group.key] = follower, group.signature
            return now + settle  # network file systems raise no events, so poll while the file is in use
        return None

    def _submit_frames(self, group: FileGroup, follower: FileFollower, is_final: bool) -> Iterator[Submission]:
        for followed, is_last in _flag_last(follower.poll(is_final)):
            item, bookmark, frame_count, is_rerun, has_common_past = followed
            digest = self._compute_digest(item) if isinstance(item, FrameError) else 0
            is_complete = is_last and (is_final or not follower.tail.unfinished)
            entry = IndexEntry(
                group.key, 0, digest, group.signature, is_complete, bookmark=bookmark, ctime_ns=group.ctime_ns
            )
            if is_last and (is_final or (digest and follower.tail.unfinished)):
                entry.provisional_at = frame_count
            previous = self._index.get(group.key)
            # Returning to a file after frames of another one means that several simulations are running.
            self._starts_series = bool(previous and frame_count > 1 and previous.stored_index < self._next_index - 1)
            if previous is None or previous.provisional_at is None or is_rerun:
                yield self._submit_item(item, entry, None, is_rerun, has_common_past and not self._starts_series)
            elif not digest or digest != previous.digest:
                # The writer had only paused: the complete frame replaces the error, or the frame with a cut number.
                is_same_frame = previous.digest or previous.provisional_at == frame_count
                yield self._submit_item(item, entry, previous if is_same_frame else None)

    def _submit_item(
        self,
        item: Item,
        entry: IndexEntry,
        superseded: IndexEntry | None,
        is_rerun: bool = False,
        rewinds: bool = False,
    ) -> Submission:
        entry.stored_index, self._next_index = self._next_index, self._next_index + 1
        self._index.add(entry, superseded)
        supersedes = superseded.stored_index if superseded else None
        restarts, self._starts_series = self._starts_series or None, False
        placement = Placement(
            restarts, is_rerun, supersedes, entry.encode(), bookmark=str(self._epoch), rewinds=rewinds
        )
        return Submission.from_item(item, placement)

    def _compute_digest(self, item: Image | FrameError) -> int:
        if isinstance(item, FrameError):
            return zlib.crc32(str(item).replace(item.source, "").encode(errors="replace"))
        header = repr((item.pixels.shape, item.voxel_nm)).encode() + self._extra_options
        return zlib.crc32(item.pixels.data, zlib.crc32(header))

    def _has_changed(self, group: FileGroup) -> bool:
        return any(self._scanner.refresh_path(path) for path in group.files)

    def _is_unchanged(self, entry: IndexEntry) -> bool:
        group = self._debouncer.groups.get(entry.key)
        if group is None or not entry.has_ctime(group.ctime_ns):
            return False
        return group.signature == entry.signature or group.mtime_ns == entry.mtime_ns

    def _has_moved(self, entry: IndexEntry) -> bool:
        group = self._debouncer.groups.get(entry.key)
        is_displaced = self._index.get(entry.key, entry.image_index) is not entry
        return is_displaced or group is None or group.signature != entry.signature or self._has_changed(group)


def _sort_paths(group: FileGroup) -> list[Path]:
    return [Path(path) for path in sorted(group.files, key=natural_sort_key)]


def _flag_last[T](items: Iterable[T]) -> Iterator[tuple[T, bool]]:
    held: list[T] = []
    for item in items:
        if held:
            yield held.pop(), False
        held.append(item)
    if held:
        yield held.pop(), True


def _is_being_filled(group: FileGroup, now: float) -> bool:
    """Detect a preallocated file that is still being written, on a file system that delays updating its times."""
    checksum = 0
    with _sort_paths(group)[-1].open("rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - _ZERO_TAIL_BYTES, 0))
        if group.checksum is None and any(file.read()):
            return False
        file.seek(0)
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    if group.checksum not in (None, checksum):
        group.change_time = now
    previous, group.checksum = group.checksum, checksum
    return previous != checksum
