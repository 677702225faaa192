"""An open run's file: a small HDF5 index whose datasets are stored externally, in the data file."""

import functools
import io
import os
from pathlib import Path

import h5py
import msgspec
from h5py import h5d, h5g, h5p, h5s, h5t

from phasewatch.store.data_file import DATA_FILE_NAME, Manifest
from phasewatch.store.hdf5 import to_hdf5_dtype
from phasewatch.store.header import MANIFEST_ATTRIBUTE, Header, write_header
from phasewatch.store.user_content import UserContent


def build_index(header: Header, state: bytes, directory: Path, manifest: Manifest, user_content: UserContent) -> bytes:
    """Return the index file's bytes. It is built in memory, because HDF5 crashes on a full disk."""
    buffer = io.BytesIO()
    data_path = os.fsencode(directory / DATA_FILE_NAME)  # absolute: HDF5 resolves it against the working directory
    with h5py.File(buffer, "w", libver=("v108", "v108")) as file:  # the first format with attributes over 64 KiB
        write_header(file, header, state)
        file.attrs[MANIFEST_ATTRIBUTE] = msgspec.json.encode(manifest).decode()
        for group in sorted({path.rpartition("/")[0] for path in manifest.datasets} - {""}):
            h5g.create(file.id, group.encode())
        for path, dataset in manifest.datasets.items():  # the low-level API takes a third of create_dataset's time
            properties = h5p.create(h5p.DATASET_CREATE)
            for offset, size in dataset.iter_ranges(0, dataset.nbytes):
                properties.set_external(data_path, offset, size)
            h5d.create(file.id, path.encode(), _get_type(dataset.dtype), h5s.create_simple(dataset.shape), properties)
        user_content.write(file)
    return buffer.getvalue()


@functools.cache
def _get_type(dtype: str) -> h5t.TypeID:
    return h5t.py_create(to_hdf5_dtype(dtype), logical=True)
