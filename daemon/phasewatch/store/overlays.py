"""Write a run's overlays as PNG files in a directory beside it."""

import itertools
import os
import re
from collections.abc import Iterator
from pathlib import Path

import msgspec
import numpy as np

from phasewatch.store.directories import MAX_STEM_BYTES, truncate_name
from phasewatch.store.run import Run, open_run
from phasewatch_schemas.files import fsync_path, report_os_errors_at

MAX_IMAGE_NAME_BYTES = 120  # some encrypted file systems limit a name to 143 bytes


def iter_overlay_names(run: Run, first_row: int = 0) -> Iterator[tuple[int, str]]:
    """Yield the index and a unique file name of each frame with an overlay, from the stored index `first_row` on."""
    versions = run.count_overlay_versions()
    indices = np.flatnonzero((run.count_rows("overlays") > 0) & (run.stored >= first_row))
    for index in indices[np.argsort(run.stored[indices])].tolist():
        version = f"v{versions[index]}" if versions[index] > 1 else ""
        stem = re.sub(r'[\0-\x1f\x7f<>:"/\\|?*]', "_", Path(run.read_value(index, "source")).stem)  # for Windows shares
        yield index, f"{index:06}{version}-{truncate_name(stem, MAX_IMAGE_NAME_BYTES)}.png"


class OverlayDirectory(msgspec.Struct):
    """The directory of a run's overlays, and which are still to be written. It is part of the run's checkpoint.

    No file is replaced: a run takes a directory name that is unused, and skips files that exist.
    """

    number: int = 0  # 1 for NAME-overlays, 2 for NAME-overlays-2; 0 before the first image
    first_pending_index: int | None = msgspec.field(
        default=None, name="owed_from"
    )  # stored index of the first pending overlay

    def get_path(self, run_path: Path) -> Path:
        """Return the directory's path for the run at `run_path`."""
        suffix = f"-{self.number}" if self.number > 1 else ""
        return run_path.with_name(f"{truncate_name(run_path.stem, MAX_STEM_BYTES)}-overlays{suffix}")

    def choose_number(self, run_path: Path) -> None:
        """Set `number` to the first that is unused beside `run_path`."""
        self.number = next(n for n in itertools.count(1) if not os.path.lexists(OverlayDirectory(n).get_path(run_path)))

    def write_pending(self, run_path: Path) -> None:
        """Write the pending overlays, which must be committed. After an OSError the unwritten ones remain pending."""
        if self.first_pending_index is None:
            return
        directory = self.get_path(run_path)
        draft = directory / ".phasewatch-draft"  # a fixed name, so that a retry reuses the file that a kill left
        directory.mkdir(exist_ok=True)
        with open_run(run_path) as run, report_os_errors_at(directory):
            for index, name in iter_overlay_names(run, self.first_pending_index):
                self.first_pending_index = int(run.stored[index])
                if not os.path.lexists(directory / name):
                    draft.write_bytes(run.overlay(index))
                    fsync_path(draft)
                    draft.rename(directory / name)
        fsync_path(directory)
        self.first_pending_index = None
