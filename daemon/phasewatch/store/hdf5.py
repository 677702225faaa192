"""Use h5py beside another HDF5 library, without file locks, on a full disk and on corrupt files."""

import ctypes
import errno
import io
import math
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import imagecodecs
import msgspec
import numpy as np
from numpy.typing import NDArray

from phasewatch_schemas.errors import InputError

# LAMMPS loads its own HDF5 with RTLD_GLOBAL, and those symbols would override the HDF5 that h5py was built for.
_dlopen_flags = sys.getdlopenflags()
if hasattr(ctypes.CDLL(None), "H5open"):
    sys.setdlopenflags(_dlopen_flags | getattr(os, "RTLD_DEEPBIND", 0))
try:
    import h5py
finally:
    sys.setdlopenflags(_dlopen_flags)

_FLOCK_UNSUPPORTED = errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP, 524  # Cray DVS returns the kernel's ENOTSUPP


class CorruptRunError(InputError):
    """The contents of a run file are inconsistent."""

    def __init__(self, path: object, reason: object = None) -> None:
        super().__init__(path if reason is None else f"{path} is damaged: {reason}")  # unpickling passes one argument


@contextmanager
def translate_corruption_errors(path: Path) -> Iterator[None]:
    """Raise CorruptRunError for what h5py or msgspec raises on the corrupt file `path`."""
    try:
        yield
    except (OSError, KeyError, RuntimeError, ValueError) as error:
        traceback = error.__traceback__
        while traceback and traceback.tb_next:
            traceback = traceback.tb_next
        # The same types from any other code are defects of the program.
        is_from_h5py = traceback and traceback.tb_frame.f_globals.get("__name__", "").startswith("h5py.")
        if isinstance(error, msgspec.DecodeError) or (is_from_h5py and not getattr(error, "errno", None)):
            raise CorruptRunError(path, error) from None
        raise


def open_hdf5(path: Path) -> h5py.File:
    """Open `path` for reading, also on a file system without `flock`."""
    try:
        return h5py.File(path, "r", rdcc_nbytes=4 << 20)
    except OSError as error:
        # HDF5 refuses two locking settings for one file in a process, which is also why locking is the default.
        if error.errno not in _FLOCK_UNSUPPORTED and "locking flag values" not in str(error):
            raise
    return h5py.File(path, "r", rdcc_nbytes=4 << 20, locking=False)


def to_hdf5_dtype(dtype: np.dtype[Any] | str) -> np.dtype[Any]:
    """Return `dtype`, with byte strings marked as UTF-8."""
    dtype = np.dtype(dtype)
    return h5py.string_dtype("utf-8", dtype.itemsize) if dtype.kind == "S" else dtype


def has_packed_chunks(dataset: h5py.Dataset) -> bool:
    """Return whether `dataset` has chunks of whole rows, filtered only by deflate and perhaps shuffle before it."""
    properties = dataset.id.get_create_plist()
    filters = [properties.get_filter(index)[0] for index in range(properties.get_nfilters())]
    is_deflated = filters in ([h5py.h5z.FILTER_DEFLATE], [h5py.h5z.FILTER_SHUFFLE, h5py.h5z.FILTER_DEFLATE])
    return is_deflated and dataset.chunks[1:] == dataset.shape[1:]


def take_from_chunk(dataset: h5py.Dataset, rows: NDArray[np.int64]) -> NDArray[Any]:
    """Return `rows` of one packed chunk. This inflates faster than HDF5 does, and unshuffles only those rows."""
    chunk_rows, *row_shape = dataset.chunks
    start, plane_count = int(rows[0] - rows[0] % chunk_rows), dataset.dtype.itemsize if dataset.shuffle else 1
    skipped_filters, data = dataset.id.read_direct_chunk((start, *[0] * len(row_shape)))
    if skipped_filters:
        return dataset[start : start + chunk_rows][rows - start]
    planes = np.empty((plane_count, chunk_rows, math.prod(row_shape) * dataset.dtype.itemsize // plane_count), np.uint8)
    try:
        imagecodecs.deflate_decode(data, out=planes.reshape(-1))
    except imagecodecs.DeflateError as error:
        raise CorruptRunError(dataset.file.filename, error) from None
    return np.moveaxis(planes[:, rows - start], 0, -1).copy().view(dataset.dtype).reshape(len(rows), *row_shape)


class DeferredErrorFile(io.FileIO):
    """A file that hides write errors from HDF5, which can crash on them, until `raise_error` is called."""

    error: OSError | None = None

    def write(self, data: Any, /) -> int:
        remaining = memoryview(data).cast("B")
        try:
            while remaining and not self.error:
                remaining = remaining[super().write(remaining) :]
        except OSError as error:
            self.error = error
        return len(data)

    def truncate(self, size: int | None = None, /) -> int:
        try:
            return super().truncate(size)
        except OSError as error:
            self.error = error
            return 0

    def raise_error(self) -> None:
        if self.error:
            raise self.error


@contextmanager
def create_hdf5(path: Path) -> Iterator[tuple[h5py.File, DeferredErrorFile]]:
    """Yield a new HDF5 file at `path` and its underlying file. Write errors are raised on exit."""
    with DeferredErrorFile(path, "w+") as raw_file:
        try:
            # HDF5 1.10 is the first format with checksums on all metadata.
            with h5py.File(raw_file, "w", libver=("v110", "v110")) as file:
                yield file, raw_file
        finally:
            raw_file.raise_error()  # it is the cause of any other error
