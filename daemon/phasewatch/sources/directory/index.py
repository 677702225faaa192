"""Which content of which file a run already holds.

The index is rebuilt from stamps that are committed with their frames, so a crash cannot make the two disagree.
"""

import itertools
import json
from collections.abc import Callable
from dataclasses import dataclass, field, fields

from phasewatch.pipeline.checkpoint import read_checkpoint
from phasewatch.store import Run


@dataclass(slots=True)
class IndexEntry:
    """One frame of the run. The order of the positional fields is stored in `frames/stamp`."""

    key: str  # of its FileGroup
    image_index: int  # within the group; 0 for a trajectory, of which only the last frame is indexed
    digest: int  # of the pixels or of the error message; 0 for a trajectory's frame
    signature: int  # of the group when it was read
    is_last: bool  # the group had no further content
    file_count: int = 1
    mtime_ns: int = 0
    step: int | None = None  # assigned by `--series`
    bookmark: str = ""  # in a trajectory
    provisional_at: int | None = None  # the trajectory's frame count, if its end was read only after a timeout
    ctime_ns: int = 0  # 0 if unknown
    stored_index: int = field(default=-1, kw_only=True)
    is_failed: bool = field(default=False, kw_only=True)

    def has_ctime(self, ctime_ns: int) -> bool:
        """Return False if the file may have been replaced, even by one with the same size and modification time."""
        return self.ctime_ns in (0, ctime_ns)

    def encode(self) -> str:
        values = [getattr(self, each.name) for each in fields(self) if not each.kw_only]
        return json.dumps(values, separators=(",", ":"))  # unlike msgspec, json accepts invalid Unicode in names


class IngestedFileIndex:
    """Entries by key and image index.

    Attributes
    ----------
    next_step
        For the next image of a `--series`.
    """

    def __init__(self) -> None:
        self.next_step = 0
        self._entries: dict[tuple[str, int], IndexEntry] = {}
        self._by_signature: dict[tuple[int, int], list[IndexEntry]] = {}
        self._complete_signatures: dict[str, tuple[int, int]] = {}  # with the ctime, or 0

    def load(self, run: Run) -> None:
        restamped = read_checkpoint(run).restamped
        for stored_index, stamp, error in zip(run.stored.tolist(), run.per_frame("stamp"), run.errors, strict=True):
            if stamp := restamped.get(stored_index, stamp):
                entry = IndexEntry(*json.loads(stamp), stored_index=stored_index, is_failed=bool(error))
                latest = self.get(entry.key) if entry.bookmark else None
                if not latest or latest.stored_index < stored_index:  # a trajectory may have returned to earlier steps
                    self.add(entry)

    def get(self, key: str, image_index: int = 0) -> IndexEntry | None:
        return self._entries.get((key, image_index))

    def list_first_entries(self) -> list[IndexEntry]:
        return [entry for entry in self._entries.values() if entry.image_index == 0]

    def list_image_indices(self, key: str, start: int) -> list[int]:
        return list(itertools.takewhile(lambda index: (key, index) in self._entries, itertools.count(start)))

    def is_complete(self, key: str, signature: int, ctime_ns: int) -> bool:
        return self._complete_signatures.get(key) in ((signature, ctime_ns), (signature, 0))

    def mark_complete(self, key: str, signature: int, ctime_ns: int) -> None:
        self._complete_signatures[key] = signature, ctime_ns

    def add(self, entry: IndexEntry, superseded: IndexEntry | None = None) -> None:
        previous = self.get(entry.key, entry.image_index)
        if previous is not None and (previous is superseded or previous.bookmark):
            same_signature = self._by_signature[previous.signature, previous.image_index]
            same_signature.remove(previous)
            if not same_signature:
                del self._by_signature[previous.signature, previous.image_index]
        elif previous is not None and entry.image_index == 0:  # another file took the name
            for image_index in self.list_image_indices(entry.key, 0):
                del self._entries[entry.key, image_index]
        self._entries[entry.key, entry.image_index] = entry
        self._by_signature.setdefault((entry.signature, entry.image_index), []).append(entry)
        self._complete_signatures.pop(entry.key, None)
        if entry.is_last:
            self.mark_complete(entry.key, entry.signature, entry.ctime_ns)
        if entry.step is not None:
            self.next_step = max(self.next_step, entry.step + 1)

    def find_renamed(
        self, key: str, image_index: int, signature: int, is_match: Callable[[IndexEntry], bool]
    ) -> IndexEntry | None:
        """Return an entry with this signature for which `is_match` holds, and move it to `key`."""
        entry = next(filter(is_match, self._by_signature.get((signature, image_index), ())), None)
        if entry is None:
            return None
        if self.get(entry.key, image_index) is entry:
            del self._entries[entry.key, image_index]
            self._complete_signatures.pop(entry.key, None)
        entry.key = key
        self._entries[key, image_index] = entry
        return entry
