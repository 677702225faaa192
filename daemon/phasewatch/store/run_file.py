"""The datasets of a run file in stored order, validated against their column specs."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

import h5py
import msgspec
import numpy as np
from numpy.typing import NDArray

from phasewatch.store.data_file import Dataset, Manifest, RawDatasetReader, get_row_bytes, iter_blocks, open_data_file
from phasewatch.store.hdf5 import (
    CorruptRunError,
    has_packed_chunks,
    open_hdf5,
    take_from_chunk,
    translate_corruption_errors,
)
from phasewatch.store.header import MANIFEST_ATTRIBUTE, read_header
from phasewatch.store.rows import decode_texts, encode_specs, get_storage_dtype
from phasewatch_schemas import layout
from phasewatch_schemas.columns import ColumnSpec
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.labels import Event

READ_AHEAD_BYTES = 256 << 10
MAX_DEFLATE_RATIO = 1032  # a dataset that declares more bytes than this allows has missing chunks

_ADDED_AFTER_FIRST_RELEASE = layout.IS_IMAGE, layout.MIDPOINT, layout.SELECTED, layout.TRACKED
_TABLES = layout.RUN_TABLES | layout.ASSEMBLY_TABLES | layout.RENAME_TABLES


class RunFile:
    """A snapshot of the run at `path`. It reads only that file and the data directory beside it."""

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self._resources, self._is_closed = ExitStack(), False
        self._last_reads: dict[str, tuple[int, int, NDArray[Any] | None]] = {}  # start, stop and any cached rows
        try:
            with translate_corruption_errors(self.path):
                try:
                    self._open_datasets()
                except InputError:  # the run may have been finished between opening the index and the data file
                    self._resources.close()
                    self._open_datasets()
                self._validate_layout()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._is_closed = True
        self._resources.close()

    def read_rows(self, path: str, start: int = 0, stop: int | None = None) -> NDArray[Any]:
        """Return rows of the dataset at `path`. Small sequential reads are served from a read-ahead buffer."""
        dataset = self._get_dataset(path)
        last_start, last_stop, cached = self._last_reads.get(path, (0, -1, None))
        if stop is not None and cached is not None and last_start <= start and stop <= last_stop:
            return cached[start - last_start : stop - last_start].copy()
        ahead_rows = READ_AHEAD_BYTES // max(get_row_bytes(dataset), 1)
        with translate_corruption_errors(self.path):
            if stop is None or not last_start <= start <= last_stop or stop - start > ahead_rows // 4:
                self._last_reads[path] = start, -1 if stop is None else stop, None
                return dataset[start:stop]
            cached = dataset[start : start + ahead_rows]
        self._last_reads[path] = start, start + len(cached), cached
        return cached[: max(stop - start, 0)].copy()

    def take_rows(self, path: str, rows: NDArray[np.int64]) -> NDArray[Any]:
        """Return the given `rows` of the dataset at `path`, reading each chunk once."""
        dataset = self._get_dataset(path)
        values = np.empty((len(rows), *dataset.shape[1:]), dataset.dtype)
        chunk_rows = (getattr(dataset, "chunks", None) or [max(READ_AHEAD_BYTES // get_row_bytes(dataset), 1)])[0]
        order = np.argsort(rows, kind="stable")
        groups = np.split(order, np.flatnonzero(np.diff(rows[order] // chunk_rows)) + 1) if len(rows) else []
        is_packed = isinstance(dataset, h5py.Dataset) and has_packed_chunks(dataset)
        with translate_corruption_errors(self.path):
            for group in groups:
                selected = rows[group]
                if is_packed:
                    values[group] = take_from_chunk(dataset, selected)
                else:
                    values[group] = dataset[selected[0] : selected[-1] + 1][selected - selected[0]]
        return values

    def iter_blocks(self, path: str, block_rows: int | None = None) -> Iterator[NDArray[Any]]:
        """Yield all rows of the dataset at `path`, verifying its checksum."""
        dataset = self._get_dataset(path)
        with translate_corruption_errors(self.path):
            yield from iter_blocks(dataset, block_rows)

    def read_list(self, path: str) -> list[Any]:
        """Return the whole dataset at `path` as Python values, with text decoded."""
        return [value for block in self.iter_blocks(path) for value in decode_texts(block).tolist()]

    def read_events(self) -> list[Event]:
        """Return the events, with stored indices."""
        columns = {spec.name: self.read_list(spec.path) for spec in layout.EVENT_COLUMNS}
        return [Event(**dict(zip(columns, row, strict=True))) for row in zip(*columns.values(), strict=True)]

    def _get_dataset(self, path: str) -> Dataset:
        if self._is_closed:
            raise ValueError(f"{self.path} has been closed")
        if path not in self.datasets:
            raise InputError(f"{self.path} has no dataset {path}")
        return self.datasets[path]

    def _open_datasets(self) -> None:
        self.path.open("rb").close()  # Python's error for a missing file is clearer than HDF5's
        if not h5py.is_hdf5(self.path):
            raise InputError(f"{self.path} is not a phasewatch run: it is not an HDF5 file")
        self.hdf5 = self._resources.enter_context(open_hdf5(self.path))
        if (version := self.hdf5.attrs.get("format_version")) is None:
            raise InputError(f"{self.path} is not a phasewatch run: it has no format_version attribute")
        if not np.array_equal(version, layout.FORMAT_VERSION):
            raise InputError(f"{self.path} has run format {version}, which requires a newer phasewatch")
        self.header = read_header(self.hdf5)
        self.directory = self.path.parent / self.header.directory_name
        self.datasets: dict[str, Dataset] = {}
        self.derived_paths: set[str] = set()
        self.manifest: Manifest | None = None
        if (state := self._open_embedded("state")) is None:
            raise CorruptRunError(self.path, "state is missing")
        self.state: bytes = state[:].tobytes()
        if MANIFEST_ATTRIBUTE in self.hdf5.attrs:
            self._open_data_file()
        self._add_embedded(list(_TABLES))
        if "classes" not in self.datasets:
            raise CorruptRunError(self.path, "classes is missing")
        if "column_specs" in self.datasets:
            specs = [msgspec.json.decode(text, type=ColumnSpec) for text in self.read_list("column_specs")]
            self._add_embedded([spec.path for spec in specs])
        else:
            specs = self._upgrade_from_first_release()
        self.columns = {spec.path: spec for spec in specs if self.manifest or spec.path in self.datasets}
        if len(self.columns) < len(specs):  # the user deleted a dataset of a finished run
            self.datasets["column_specs"] = encode_specs(self.columns.values())

    def _open_data_file(self) -> None:
        self.manifest = msgspec.json.decode(str(self.hdf5.attrs[MANIFEST_ATTRIBUTE]), type=Manifest)
        try:
            file = self._resources.enter_context(open_data_file(self.directory))  # stays readable after finishing
        except FileNotFoundError as error:
            raise InputError(
                f"{self.path} is the index of an open run, and {error.filename} is missing: keep the directory "
                f"{self.directory.name} beside it, or delete the index too; copy open runs with `phasewatch export`"
            ) from None
        self.manifest.validate(file)
        self.datasets = {path: RawDatasetReader(file, dataset) for path, dataset in self.manifest.datasets.items()}

    def _add_embedded(self, paths: list[str]) -> None:
        for path in [] if self.manifest else paths:
            if (dataset := self._open_embedded(path)) is not None:
                self.datasets[path] = dataset

    def _open_embedded(self, path: str) -> h5py.Dataset | None:
        """Return the dataset at `path`, if any, without following a link out of the file."""
        links, names = self.hdf5.id.links, path.encode().split(b"/")
        for prefix in (b"/".join(names[:count]) for count in range(1, len(names) + 1)):
            if not links.exists(prefix):
                return None
            if links.get_info(prefix).type != h5py.h5l.TYPE_HARD:
                raise CorruptRunError(self.path, f"{path} is a link")
        dataset = self.hdf5[path]
        if not isinstance(dataset, h5py.Dataset) or dataset.external or dataset.is_virtual or dataset.dtype.hasobject:
            raise CorruptRunError(self.path, f"{path} is not stored as an array within the file")
        if not dataset.shape or dataset.nbytes > MAX_DEFLATE_RATIO * dataset.id.get_storage_size():
            raise CorruptRunError(self.path, f"{path} does not hold the rows that its shape {dataset.shape} declares")
        return dataset

    def _upgrade_from_first_release(self) -> list[ColumnSpec]:
        """Derive the datasets that phasewatch 0.1.0 did not write, and return the run's column specs."""
        builtin = layout.make_builtin_columns(self.datasets["classes"].shape[0] or 1, self.header.dims or 1)
        specs = [spec for spec in builtin if spec not in _ADDED_AFTER_FIRST_RELEASE]
        self._add_embedded([spec.path for spec in specs])
        has_overlay, pixel_nm = np.diff(self.read_rows("overlays/offset")) > 0, self.read_rows("frames/pixel_nm")
        if has_overlay.shape != pixel_nm.shape:
            raise CorruptRunError(self.path, "overlays/offset and frames/pixel_nm differ in length")
        derived = {layout.IS_IMAGE.path: has_overlay | np.isfinite(pixel_nm)}
        derived[layout.MIDPOINT.path] = self.read_rows("events/onset")  # there, at least 60% had converted
        derived |= {"display/offset": np.zeros(len(has_overlay) + 1, np.int64), "display/tiff": np.empty(0, np.uint8)}
        present = [spec for spec in builtin if spec.path in self.datasets or spec.path in derived]
        derived["column_specs"] = encode_specs(present)
        self.derived_paths = set(derived)
        self.datasets |= derived
        return present

    def _validate_layout(self) -> None:
        required = {*layout.RUN_TABLES, *self.columns, *(spec.path for spec in layout.make_required_columns(1))}
        if any(spec.scope == "assembly" for spec in self.columns.values()):
            required |= {*layout.ASSEMBLY_TABLES, "assemblies/label"}
        if self.datasets.keys() & layout.RENAME_TABLES:
            required |= layout.RENAME_TABLES.keys()
        expected = _TABLES | {path: (get_storage_dtype(spec), spec.shape) for path, spec in self.columns.items()}
        if mismatched := (required - self.datasets.keys()) | (self.datasets.keys() - expected.keys()):
            raise CorruptRunError(self.path, f"{min(mismatched)} is missing or undeclared")
        row_counts: dict[str, int] = {}
        for path, dataset in self.datasets.items():
            dtype, row_shape = expected[path]
            if dataset.shape[1:] != row_shape or dtype not in (dataset.dtype, f"{dataset.dtype.kind}1"):
                raise CorruptRunError(self.path, f"{path} is {dataset.dtype} {dataset.shape}, expected {dtype} rows")
            group, row_count = path.partition("/")[0], dataset.shape[0]
            if path not in layout.OFFSETS and row_counts.setdefault(group, row_count) != row_count:
                raise CorruptRunError(self.path, f"{path} has {row_count} rows, expected {row_counts[group]}")
        for path, (parents, children) in layout.OFFSETS.items():
            if path in required and self.read_rows(path, row_counts[parents]).tolist() != [row_counts[children]]:
                raise CorruptRunError(self.path, f"{path} does not end at the row count of {children}")


def is_run(path: Path) -> bool:
    """Return whether `path` is an HDF5 file that declares a run format. It may still be corrupt."""
    return has_attribute(path, "format_version")


def has_attribute(path: Path, name: str) -> bool:
    """Return whether `path` is an HDF5 file whose root has the attribute `name`."""
    if not h5py.is_hdf5(path):
        return False
    with translate_corruption_errors(path), open_hdf5(path) as file:
        return name in file.attrs
