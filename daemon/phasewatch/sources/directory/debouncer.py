"""Groups changed files by what is read together, and delays each group until it has stopped changing."""

import math
import os
import statistics
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise

import msgspec

from phasewatch.readers import natural_sort_key
from phasewatch.readers.images import is_image
from phasewatch.readers.images.side_files import SIDE_SUFFIXES
from phasewatch.readers.images.slices import parse_slice_name
from phasewatch.sources.directory.scanner import FileStat
from phasewatch_schemas.images import ImageOptions
from phasewatch_schemas.watch import WatchConfig

INCOMPLETE_TIMEOUT = 10  # multiples of `settle`, after which a file that looks incomplete is read as it is
_MAX_SLICE_WAIT = 300.0  # seconds
_RELEASED_OPTIONS = "voxel", "channel", "scene", "series"


@dataclass(slots=True)
class FileGroup:
    """One file, or the slices of one stack."""

    key: str  # relative to the root, which may be mounted elsewhere later
    is_image: bool
    is_ordered: bool  # part of a time series, so it must not overtake earlier files
    is_backlog: bool  # present at start-up and not processed yet
    files: set[str] = field(default_factory=set)
    signature: int = 0  # checksum of the sizes, modification times and reading options
    mtime_ns: int = 0  # the latest modification time
    ctime_ns: int = 0  # the latest status change, which no program can set back
    is_modified: bool = False  # it changed while being watched, even if `signature` did not
    was_removed: bool = False  # all its files were absent at some point since the previous scan
    change_time: float = 0.0
    wait_start_time: float = 0.0
    due_time: float = 0.0
    checksum: int | None = None  # of a preallocated file, whose times may not show that it is being written


def format_extra_options(options: ImageOptions) -> str:
    """Return the non-default options that format 1 did not have, so that a new option changes no stored checksum."""
    values, defaults = msgspec.structs.asdict(options), msgspec.structs.asdict(ImageOptions())
    names = [name for name in values if name not in _RELEASED_OPTIONS and values[name] != defaults[name]]
    return "".join(f", {name}={values[name]!r}" for name in names)


class FileDebouncer:
    """`stats` is the scanner's mapping for the files below `root`."""

    def __init__(self, root: str, config: WatchConfig, stats: Mapping[str, FileStat]) -> None:
        self.groups: dict[str, FileGroup] = {}
        self._prefix_length = len(root.rstrip(os.sep)) + 1
        self._config, self._stats = config, stats
        options = ", ".join(f"{name}={getattr(config.images, name)!r}" for name in _RELEASED_OPTIONS)
        self._options_checksum = zlib.crc32(f"ImageOptions({options}{format_extra_options(config.images)})".encode())
        self._images_by_stem: dict[str, FileGroup] = {}
        self._waiting: dict[str, FileGroup] = {}
        self._is_sorted = self._is_first_update = True

    def update_groups(self, changed_paths: set[str], removed_paths: set[str], now: float) -> list[FileGroup]:
        """Apply the result of a scan, and return the affected groups."""
        changed: dict[str, FileGroup] = {}
        for path in changed_paths:
            stem, suffix = os.path.splitext(path)  # noqa: PTH122
            if suffix in SIDE_SUFFIXES and (image := self._images_by_stem.get(stem)) and image.files:
                changed[image.key] = image
            group = self._get_group(path, stem)
            group.is_modified |= path in group.files and path not in removed_paths
            (group.files.add if path in self._stats else group.files.discard)(path)
            changed[group.key] = group
        self._is_first_update = False
        for group in changed.values():
            group.signature, group.change_time, group.checksum = self._compute_signature(group), now, None
            stats = [self._stats[path] for path in group.files if path in self._stats]
            group.mtime_ns = max((each.mtime_ns for each in stats), default=0)
            group.ctime_ns = max((each.ctime_ns for each in stats), default=0)
            group.was_removed = group.files <= removed_paths
            if not group.files:
                self.groups.pop(group.key, None)
        return list(changed.values())

    def is_side_file(self, path: str) -> bool:
        stem, suffix = os.path.splitext(path)  # noqa: PTH122
        return suffix in SIDE_SUFFIXES and stem in self._images_by_stem

    def schedule(self, group: FileGroup, now: float) -> None:
        if group.is_image:
            group.due_time = now + self._get_settle_seconds(group)
        else:  # a trajectory need not settle, because its reader detects complete frames
            due_time = group.due_time if group.key in self._waiting else math.inf
            group.due_time = min(due_time, now + self._config.settle / 5)
        if group.key not in self._waiting:
            group.wait_start_time, self._waiting[group.key], self._is_sorted = now, group, False

    def unschedule(self, group: FileGroup) -> None:
        self._waiting.pop(group.key, None)
        group.is_backlog = group.is_modified = False

    def list_waiting(self) -> list[FileGroup]:
        """Return the scheduled groups by name, except that a backlog of single images goes last."""
        if not self._is_sorted:
            groups = sorted(
                self._waiting.values(),
                key=lambda group: (group.is_backlog and not group.is_ordered, natural_sort_key(group.key)),
            )
            self._waiting, self._is_sorted = {group.key: group for group in groups}, True
        return list(self._waiting.values())

    def blocks_later_files(self, group: FileGroup, now: float) -> bool:
        """Return whether the ordered files after `group` in its directory must wait for it."""
        is_overdue = now - group.wait_start_time > _MAX_SLICE_WAIT  # such as a live view that is rewritten forever
        return group.is_ordered and group.is_image and group.key in self._waiting and not is_overdue

    def _get_group(self, path: str, stem: str) -> FileGroup:
        key, image = path[self._prefix_length :], is_image(path)
        directory, separator, name = key.rpartition(os.sep)
        if slice_name := parse_slice_name(name) if image else None:
            key = directory + separator + slice_name.stack
        if key not in self.groups:
            has_time = self._config.images.series or (slice_name is not None and slice_name.time is not None)
            self.groups[key] = FileGroup(key, image, has_time or not image, is_backlog=self._is_first_update)
        if image and path in self._stats:
            self._images_by_stem[stem] = self.groups[key]
        elif image:
            self._images_by_stem.pop(stem, None)
        return self.groups[key]

    def _compute_signature(self, group: FileGroup) -> int:
        paths = sorted(group.files)
        if group.is_image and paths:
            paths += [os.path.splitext(paths[0])[0] + suffix for suffix in SIDE_SUFFIXES]  # noqa: PTH122
        sizes_and_times = [file_stat[:2] for file_stat in map(self._stats.get, paths) if file_stat]
        return zlib.crc32(repr(sizes_and_times).encode(), self._options_checksum)

    def _get_settle_seconds(self, group: FileGroup) -> float:
        """The number of slices of a stack is unknown, so wait for a multiple of the interval between them."""
        settle = self._config.settle
        names = [name for path in group.files if (name := parse_slice_name(path.rpartition(os.sep)[2]))]
        if not names:
            return settle
        z_indices = {name.z for name in names}
        times = sorted(self._stats[path].mtime_ns / 1e9 for path in group.files)
        slice_times = times[:: max(len(names) // len(z_indices), 1)]  # channels are written together
        interval = statistics.median([later - earlier for earlier, later in pairwise(slice_times)] or [0.0])
        has_first_slices = len(z_indices) > 2 and min(z_indices) <= 1
        return max(min(3 * interval, _MAX_SLICE_WAIT), (3 if has_first_slices else INCOMPLETE_TIMEOUT) * settle)
