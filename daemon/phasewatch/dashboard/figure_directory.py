"""The directory of a report's figure files, in which no other program's file is replaced."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from phasewatch_schemas.errors import InputError
from phasewatch_schemas.files import write_atomically

MANIFEST_NAME = ".phasewatch-digests"  # the SHA-256 digest of every file that a report has written, one a line


class FigureDirectory:
    """The directory beside `report_path`, which must have passed `check_report_path`."""

    def __init__(self, report_path: Path) -> None:
        self.path = report_path.with_name(f"{report_path.stem}-figures")
        self._manifest_path = self.path / MANIFEST_NAME
        self._digests = set(self._manifest_path.read_bytes().split()) if self._manifest_path.exists() else set()
        # Version 0.1 wrote neither a manifest nor a generator tag.
        html = report_path.read_bytes() if report_path.exists() else b""
        self._is_legacy = bool(html) and b'<meta name="generator"' not in html

    def check_names(self, names: Iterable[str]) -> None:
        """Raise InputError if one of the relative paths `names` exists and was not written by a report."""
        for path in (self.path / name for name in names):
            is_replaceable = path.is_file() and (self._is_legacy or _compute_digest(path.read_bytes()) in self._digests)
            if os.path.lexists(path) and not is_replaceable:
                raise InputError(f"{path}: exists and is not a report's figure; move it, or choose another --out")

    def write_file(self, name: str, data: bytes) -> None:
        """Write `data` to the relative path `name`, which must have passed `check_names`."""
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        if (digest := _compute_digest(data)) not in self._digests:
            with self._manifest_path.open("ab") as manifest:  # first, so that an interrupted report can be repeated
                manifest.write(digest + b"\n")
        with write_atomically(self.path / name) as temporary_path:
            temporary_path.write_bytes(data)


def _compute_digest(data: bytes) -> bytes:
    return hashlib.sha256(data).hexdigest().encode()
