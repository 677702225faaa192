"""An open run on disk: an append-only data file, and an index that is replaced at each commit.

A commit writes and syncs the data file, then renames a new index over the old one. Wherever it is interrupted, the
index on disk refers only to durable rows.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, Self

from msgspec.structs import replace

from phasewatch.store import directories
from phasewatch.store.data_file import DATA_FILE_NAME, Manifest, RawDatasetReader, WriteTransaction, open_data_file
from phasewatch.store.header import MANIFEST_ATTRIBUTE, Header
from phasewatch.store.index import build_index
from phasewatch.store.packing import pack_run
from phasewatch.store.run_file import RunFile, has_attribute
from phasewatch.store.user_content import UserContent, extract_user_content
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.files import copy_permissions, fsync_path, report_os_errors_at


class RunDeletedError(InputError):
    """An open run's files were deleted, moved or replaced while it was being written. Retrying cannot succeed."""


class Journal:
    """The locked data directory and the index of one open run."""

    def __init__(self, path: Path, header: Header, lock: BinaryIO, manifest: Manifest, state: bytes) -> None:
        self.path, self.header, self.manifest, self.state = path, header, manifest, state
        self.directory, self._lock = path.parent / header.directory_name, lock
        self._user_content = UserContent()
        self._index_version: tuple[int, ...] = ()

    @classmethod
    def create(cls, path: Path, header: Header, state: bytes, initialize: Callable[[WriteTransaction], None]) -> Self:
        """Start a run at `path`, which must not exist, with the datasets that `initialize` writes."""
        exists_error = InputError(f"{path} exists, and a run is never overwritten")
        if os.path.lexists(path):
            raise exists_error
        path.parent.mkdir(parents=True, exist_ok=True)
        with cls._create_in_new_directory(path, header, state) as journal:
            draft = journal._write_first_index(initialize)
            try:
                os.link(draft, path)  # unlike a rename, it fails if the path was created concurrently
            except OSError:
                if os.path.lexists(path):
                    raise exists_error from None
                draft.replace(path)  # the file system has no hard links
            draft.unlink(missing_ok=True)
        return journal

    @classmethod
    def reopen(cls, source: RunFile) -> Self:
        """Unpack the self-contained run `source`, and replace its file by an index."""
        version = _get_file_version(source.hdf5.id.get_vfd_handle())
        with cls._create_in_new_directory(source.path, source.header, source.state) as journal:
            journal._user_content = extract_user_content(source, journal.directory)
            draft = journal._write_first_index(lambda transaction: _copy_datasets(source, source.datasets, transaction))
            if _get_file_version(source.path) != version:
                raise InputError(f"{source.path} is being written by another phasewatch")
            draft.replace(source.path)
        return journal

    @classmethod
    def recover(cls, path: Path, directory: Path) -> Self:
        """Take over the open run at `path`, which may have been moved. Rows beyond its index will be overwritten."""
        lock = directories.lock_marker(directory / "lock", path)
        try:
            with RunFile(path) as source:  # read under the lock, since its previous holder may have committed
                if source.manifest is None or source.directory != directory:
                    raise InputError(f"{path} is being written by another phasewatch")
                _reject_copied_index(source)
                journal = cls(path, source.header, lock, source.manifest, source.state)
                journal._remove_finished_draft()
                journal._read_external_changes()
                # After a move, plain h5py needs an index with the new absolute path of the data file.
                if source.derived_paths or os.fsencode(directory) + b"/" not in path.read_bytes():
                    with journal.commit(journal.state) as transaction:
                        _copy_datasets(source, source.derived_paths, transaction)
            fsync_path(path.parent)  # a killed writer may have renamed its index without syncing
        except BaseException:
            lock.close()
            raise
        return journal

    @contextmanager
    def commit(self, state: bytes) -> Iterator[WriteTransaction]:
        """Yield a transaction, which becomes durable together with `state`, completely or not at all."""
        with self._translate_errors():
            self._read_external_changes()
            with self._open_data_file() as file:
                transaction = WriteTransaction(file, self.manifest)
                yield transaction
                manifest = transaction.sync()
            draft = self._write_index_draft(manifest, state)
            version = _get_file_version(draft)
            draft.replace(self.path)
            # Readers may now use the new extents, so they stay allocated even if the directory sync fails.
            self._index_version, self.manifest = (
                version,
                replace(self.manifest, allocated_bytes=manifest.allocated_bytes),
            )
            fsync_path(self.path.parent)
            self.manifest, self.state = manifest, state

    def read_value(self, path: str, row: int) -> Any:
        """Return one committed row of the dataset at `path`, or None if it cannot be read."""
        if path in self.manifest.datasets:
            with suppress(OSError), open_data_file(self.directory) as file:  # the next commit reports the error
                return RawDatasetReader(file, self.manifest.datasets[path])[row : row + 1][0]
        return None

    def finish(self, grace_seconds: float) -> None:
        """Replace the index by a self-contained file, and remove the data directory after `grace_seconds`."""
        with self._translate_errors():
            if not self._read_external_changes():
                with self.commit(self.state):
                    pass
            draft = self.directory / directories.FINISHED_DRAFT_NAME
            try:
                draft.touch()
                copy_permissions(self.path, draft, 0o600)
                with RunFile(self.path) as source:
                    pack_run(source, draft, complete=True)
                copy_permissions(self.path, draft)
                fsync_path(draft)
                fsync_path(self.directory)
                (self.directory / directories.FINISHING_MARKER_NAME).touch()
                draft.replace(self.path)
            except BaseException:
                self._remove_finished_draft()
                raise
            fsync_path(self.path.parent)
        directories.schedule_removal(self.directory, grace_seconds)
        self.close()

    def close(self) -> None:
        self._lock.close()

    @classmethod
    @contextmanager
    def _create_in_new_directory(cls, path: Path, header: Header, state: bytes) -> Iterator[Self]:
        """Yield a journal whose first index the caller installs; on an error its directory is removed."""
        directory, lock = directories.create_directory(path)
        journal = cls(path, replace(header, complete=False, directory_name=directory.name), lock, Manifest(), state)
        with report_os_errors_at(path):
            try:
                yield journal
            except Exception:
                lock.close()
                directories.schedule_removal(directory)
                raise
            fsync_path(path.parent)

    def _write_first_index(self, initialize: Callable[[WriteTransaction], None]) -> Path:
        (self.directory / DATA_FILE_NAME).touch()
        with self._open_data_file() as file:
            transaction = WriteTransaction(file, self.manifest)
            initialize(transaction)
            self.manifest = transaction.sync()
        draft = self._write_index_draft(self.manifest, self.state)
        self._index_version = _get_file_version(draft)
        directories.mark_in_use(self.directory)
        return draft

    def _open_data_file(self) -> BinaryIO:
        copy_permissions(self.path, self.directory / DATA_FILE_NAME, 0o600)
        return open_data_file(self.directory, writable=True)

    def _write_index_draft(self, manifest: Manifest, state: bytes) -> Path:
        draft = self.directory / directories.INDEX_DRAFT_NAME
        draft.unlink(missing_ok=True)  # after a kill, the first draft may be a hard link to the index
        draft.write_bytes(build_index(self.header, state, self.directory, manifest, self._user_content))
        copy_permissions(self.path, draft)
        fsync_path(draft)
        return draft

    def _read_external_changes(self) -> bool:
        """Collect what a user added to the index, and return whether the index is readable."""
        try:
            if (version := _get_file_version(self.path)) == self._index_version:
                return True
            source = RunFile(self.path)
        except FileNotFoundError, BlockingIOError, InputError:  # deleted, being edited or corrupt: it is rebuilt
            return False
        with source:
            if source.directory != self.directory:
                raise RunDeletedError(f"{self.path} was replaced by another run while it was open")
            self._user_content, self._index_version = extract_user_content(source, self.directory), version
        return True

    def _remove_finished_draft(self) -> None:
        if (marker := self.directory / directories.FINISHING_MARKER_NAME).exists():
            marker.unlink()  # durably first: without the draft, the marker means that the directory is obsolete
            fsync_path(self.directory)
        (self.directory / directories.FINISHED_DRAFT_NAME).unlink(missing_ok=True)

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        if self._lock.closed:
            raise ValueError(f"the writer of {self.path} is closed")
        try:
            with report_os_errors_at(self.path):
                yield
        except FileNotFoundError, InputError:
            if (self.directory / DATA_FILE_NAME).exists():
                raise
            raise RunDeletedError(f"{self.path}: {self.directory.name} was deleted or moved while open") from None


def find_open_runs(output_directory: Path) -> list[Path]:
    """Return the open runs in `output_directory`, sorted, after removing what killed writers left there."""
    directories.remove_orphaned_directories(output_directory)
    unmatched = {marker.parent.name for marker in output_directory.glob("*.open-*/lock")}
    original_paths = {directories.get_original_run_path(output_directory / name) for name in unmatched}
    open_runs = []
    # Other files are opened only if an index was renamed or deleted.
    for path in sorted(output_directory.glob("[!.]*.h5"), key=lambda path: path not in original_paths):
        with suppress(InputError, OSError):  # another program's file
            if unmatched and has_attribute(path, MANIFEST_ATTRIBUTE):
                with RunFile(path) as source:
                    unmatched.discard(source.directory.name)
                open_runs.append(path)
    return sorted(open_runs)


def _get_file_version(file: Path | int) -> tuple[int, ...]:
    status = os.stat(file)  # noqa: PTH116  (it may be a descriptor)
    return status.st_ino, status.st_size, status.st_mtime_ns


def _copy_datasets(source: RunFile, paths: Iterable[str], transaction: WriteTransaction) -> None:
    for path in paths:
        transaction.create_dataset(path, source.datasets[path].dtype, source.datasets[path].shape[1:])
        for block in source.iter_blocks(path):
            transaction.append_rows(path, block)


def _reject_copied_index(source: RunFile) -> None:
    """A copy of an index shares the original's data file, which writing through the copy would corrupt."""
    original_path = directories.get_original_run_path(source.directory)
    if original_path != source.path and original_path.is_file():
        with RunFile(original_path) as original:
            if original.manifest and original.directory == source.directory:
                raise InputError(f"{source.path} is a copy of the index {original_path.name}; resume or finish that")
