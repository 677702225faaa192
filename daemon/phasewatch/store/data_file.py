"""The raw file that holds an open run's datasets, each in a few extents of growing size.

With a single file, a commit needs one fsync. Writing never modifies committed rows, so a failed commit needs no
rollback and a reader needs no lock.
"""

import math
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, BinaryIO, Protocol

import imagecodecs
import msgspec
import numpy as np
from numpy.typing import NDArray

from phasewatch.store.hdf5 import CorruptRunError
from phasewatch_schemas.errors import InputError

DATA_FILE_NAME = "columns"
PAGE_BYTES = 4096  # the first page holds only the number of the last commit
MIN_EXTENT_BYTES = 8 * PAGE_BYTES
DOUBLING_LIMIT_BYTES = 256 << 20  # larger datasets grow by 25%; unused capacity is a hole in the sparse file
BLOCK_BYTES = 8 << 20
CACHED_TAIL_BYTES = 12 << 20  # of each dataset stay in the page cache, for live readers

type Count = Annotated[int, msgspec.Meta(ge=0, le=2**60)]


class RawDataset(msgspec.Struct, frozen=True):
    """The location and checksum of one dataset in the data file."""

    dtype: Annotated[str, msgspec.Meta(pattern=r"^(\?|\|?[biu]1|<[iuf][248]|S[1-9]\d{0,3})\Z")]
    row_shape: tuple[Count, ...]
    row_count: Count = msgspec.field(default=0, name="rows")
    crc32: int = 0
    extents: tuple[tuple[Count, Count], ...] = ()  # file offset and size

    @property
    def shape(self) -> tuple[int, ...]:
        return self.row_count, *self.row_shape

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * np.dtype(self.dtype).itemsize

    def iter_ranges(self, start: int, byte_count: int) -> Iterator[tuple[int, int]]:
        """Yield the (file offset, size) pairs that hold `byte_count` bytes of the dataset from byte `start`."""
        for offset, size in self.extents:
            if byte_count and start < size:
                length = min(size - start, byte_count)
                yield offset + start, length
                byte_count -= length
            start = max(start - size, 0)


class Manifest(msgspec.Struct, frozen=True):
    """The state of the data file after one commit."""

    datasets: dict[str, RawDataset] = msgspec.field(default_factory=dict, name="columns")
    # Includes abandoned extents, which readers of an older index may still use.
    allocated_bytes: Count = msgspec.field(default=PAGE_BYTES, name="end")
    commit_number: Count = msgspec.field(default=0, name="commit")

    def validate(self, file: BinaryIO) -> None:
        """Raise InputError if `file` is truncated or older than this manifest; missing data would read as zeros."""
        size, datasets = os.fstat(file.fileno()).st_size, self.datasets.values()
        ends = [offset + length for dataset in datasets for offset, length in dataset.iter_ranges(0, dataset.nbytes)]
        if size < (expected := max([0, *ends, *(dataset.nbytes for dataset in datasets)])):
            raise InputError(f"{file.name} is truncated: expected {expected} bytes, got {size}")
        if read_commit_number(file) < self.commit_number:
            raise InputError(f"{file.name} is older than its index; copy open runs with `phasewatch export`")


class Dataset(Protocol):
    """The interface that `RawDatasetReader`, h5py datasets and arrays share."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    @property
    def dtype(self) -> np.dtype[Any]: ...

    def __getitem__(self, rows: slice, /) -> NDArray[Any]: ...


class RawDatasetReader:
    def __init__(self, file: BinaryIO, dataset: RawDataset) -> None:
        self.file, self.dataset, self.shape, self.dtype = file, dataset, dataset.shape, np.dtype(dataset.dtype)

    def __getitem__(self, rows: slice) -> NDArray[Any]:
        start, stop, _ = rows.indices(self.shape[0])
        values = np.empty((max(stop - start, 0), *self.shape[1:]), self.dtype)
        remaining, position = view_as_bytes(values), start * get_row_bytes(self)
        while len(remaining):
            offset, size = next(self.dataset.iter_ranges(position, len(remaining)), (0, 0))
            if not (byte_count := os.preadv(self.file.fileno(), [remaining[:size]], offset)):
                raise InputError(f"{self.file.name} is truncated")
            remaining, position = remaining[byte_count:], position + byte_count
        return values


class WriteTransaction:
    """Appends to the data file. The changes are invisible until an index holds the manifest that `sync` returns."""

    def __init__(self, file: BinaryIO, previous: Manifest) -> None:
        self.datasets = dict(previous.datasets)
        self._file, self._allocated_bytes = file, previous.allocated_bytes
        self._commit_number = previous.commit_number + 1

    def create_dataset(self, path: str, dtype: np.dtype[Any] | str, row_shape: tuple[int, ...] = ()) -> None:
        """Start an empty dataset in new extents, replacing any at `path`."""
        self.datasets[path] = RawDataset(np.dtype(dtype).str.removeprefix("|"), row_shape)

    def append_rows(self, path: str, values: NDArray[Any]) -> None:
        """Append `values` to the dataset at `path`. A text dataset is rewritten if it must become wider."""
        dataset = self.datasets[path]
        if values.dtype.kind == "S" and values.itemsize > np.dtype(dataset.dtype).itemsize:
            self.create_dataset(path, f"S{1 << (values.itemsize - 1).bit_length()}")  # doubling makes this rare
            for block in iter_blocks(RawDatasetReader(self._file, dataset), BLOCK_BYTES // values.itemsize):
                self.append_rows(path, block)
            dataset = self.datasets[path]
        if not len(values):
            return
        data, start = view_as_bytes(np.ascontiguousarray(values, dataset.dtype)), dataset.nbytes
        crc32, extents = imagecodecs.deflate_crc32(data, dataset.crc32), self._reserve(dataset, start + len(data))
        dataset = RawDataset(dataset.dtype, dataset.row_shape, dataset.row_count + len(values), crc32, extents)
        written = 0
        while written < len(data):
            offset, size = next(dataset.iter_ranges(start + written, len(data) - written))
            written += os.pwrite(self._file.fileno(), data[written : written + size], offset)
        self.datasets[path] = dataset
        self._evict_pages(dataset, start, max(CACHED_TAIL_BYTES, len(data)))

    def sync(self) -> Manifest:
        """Flush the data file to disk, and return its manifest."""
        os.pwrite(self._file.fileno(), self._commit_number.to_bytes(8, "little"), 0)
        os.fsync(self._file.fileno())
        return Manifest(self.datasets, self._allocated_bytes, self._commit_number)

    def _evict_pages(self, dataset: RawDataset, stop: int, retained_bytes: int) -> None:
        """Drop older rows from the page cache, which a long run would otherwise fill."""
        if stop > retained_bytes:
            start = max(stop - 2 * retained_bytes, 0)
            for offset, size in dataset.iter_ranges(start, stop - retained_bytes - start):
                os.posix_fadvise(self._file.fileno(), offset, size, os.POSIX_FADV_DONTNEED)

    def _reserve(self, dataset: RawDataset, byte_count: int) -> tuple[tuple[int, int], ...]:
        capacity = sum(size for _, size in dataset.extents)
        if byte_count <= capacity:
            return dataset.extents
        growth = capacity if capacity < DOUBLING_LIMIT_BYTES else capacity // 4
        offset, size = self._allocated_bytes, max(byte_count - capacity, MIN_EXTENT_BYTES, growth)
        self._allocated_bytes += size + -size % PAGE_BYTES
        return *dataset.extents, (offset, self._allocated_bytes - offset)


def open_data_file(directory: Path, writable: bool = False) -> BinaryIO:
    return (directory / DATA_FILE_NAME).open("r+b" if writable else "rb", buffering=0)


def read_commit_number(file: BinaryIO) -> int:
    return int.from_bytes(os.pread(file.fileno(), 8, 0), "little")


def view_as_bytes(values: NDArray[Any]) -> Any:
    return values.reshape(-1).view(np.uint8)


def get_row_bytes(dataset: Dataset) -> int:
    return math.prod(dataset.shape[1:]) * dataset.dtype.itemsize


def iter_blocks(dataset: Dataset, block_rows: int | None = None) -> Iterator[NDArray[Any]]:
    """Yield all rows, `block_rows` at a time. A raw dataset's checksum is verified after the last block."""
    block_rows = block_rows or max(BLOCK_BYTES // get_row_bytes(dataset), 1)
    crc32 = 0
    for start in range(0, dataset.shape[0], block_rows):
        block = dataset[start : start + block_rows]
        crc32 = imagecodecs.deflate_crc32(view_as_bytes(block), crc32)
        yield block
    if isinstance(dataset, RawDatasetReader) and crc32 != dataset.dataset.crc32:
        raise CorruptRunError(dataset.file.name, "checksum mismatch")
