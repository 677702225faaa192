"""Write a run as one self-contained, compressed HDF5 file.

The file declares HDF5's standard shuffle and deflate filters, so any reader opens it. The chunks are compressed here,
because HDF5 is several times slower, uses one core, and holds h5py's global lock, which blocks other runs' commits.
"""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import h5py
import msgspec
import numpy as np
from isal import isal_zlib
from numpy.typing import NDArray

from phasewatch.compute.thread_pool import parallel_for
from phasewatch.store.data_file import get_row_bytes, view_as_bytes
from phasewatch.store.hdf5 import create_hdf5, to_hdf5_dtype
from phasewatch.store.header import write_header
from phasewatch.store.run_file import RunFile
from phasewatch.store.user_content import copy_user_content

CHUNK_BYTES = 256 << 10
CHUNKS_PER_BLOCK = 32
MAX_COMPRESSIBLE_ENTROPY = 7.2  # bits per byte
MAX_STORED_BLOCK_BYTES = 0xFFFF  # deflate's limit for an uncompressed block
SAMPLE_VALUES = 4096
_EMPTY_FINAL_BLOCK = b"\x01\0\0\xff\xff"


def pack_run(source: RunFile, output_path: Path, *, complete: bool) -> None:
    """Write a self-contained copy of `source` to `output_path`, with the given `complete` attribute."""
    with create_hdf5(output_path) as (file, raw_file):
        write_header(file, msgspec.structs.replace(source.header, complete=complete, directory_name=""), source.state)
        for path in source.datasets:
            for _ in _write_dataset_blocks(source, path, file):
                raw_file.raise_error()
        copy_user_content(source, file)


def _write_dataset_blocks(source: RunFile, path: str, file: h5py.File) -> Iterator[None]:
    """Copy one dataset, yielding after each block."""
    shape, dtype = source.datasets[path].shape, to_hdf5_dtype(source.datasets[path].dtype)
    if not shape[0]:
        file.create_dataset(path, shape, dtype)
        return
    chunk_rows = min(shape[0], max(CHUNK_BYTES // get_row_bytes(source.datasets[path]), 1))
    shuffle = dtype.kind != "S" and dtype.itemsize > 1
    dataset = file.create_dataset(path, shape, dtype, chunks=(chunk_rows, *shape[1:]), shuffle=shuffle, compression=1)
    start = 0
    for block in source.iter_blocks(path, chunk_rows * CHUNKS_PER_BLOCK):
        for chunk in _compress_block(block, chunk_rows, shuffle):
            dataset.id.write_direct_chunk((start, *[0] * len(shape[1:])), chunk)
            start += chunk_rows
        yield


def _compress_block(block: NDArray[Any], chunk_rows: int, shuffle: bool) -> list[bytes]:
    plane_count = block.itemsize if shuffle else 1
    is_random = _find_random_planes(view_as_bytes(block).reshape(-1, plane_count))

    def compress_chunk(start: int) -> bytes:
        rows = block[start : start + chunk_rows]
        if len(rows) < chunk_rows:  # HDF5 stores the last chunk at full size
            rows = np.concatenate([rows, np.zeros((chunk_rows - len(rows), *rows.shape[1:]), rows.dtype)])
        return _deflate_planes(np.ascontiguousarray(view_as_bytes(rows).reshape(-1, plane_count).T), is_random)

    return parallel_for(compress_chunk, range(0, len(block), chunk_rows))


def _deflate_planes(planes: NDArray[np.uint8], is_random: list[bool]) -> bytes:
    """Return a zlib stream in which each byte plane has its own Huffman code, or is uncompressed if it is random."""
    compressor = isal_zlib.compressobj(1, wbits=-15)
    stream: list[Any] = [b"\x78\x01"]
    for plane, is_stored in zip(planes, is_random, strict=True):
        if is_stored:
            for start in range(0, len(plane), MAX_STORED_BLOCK_BYTES):
                block = plane[start : start + MAX_STORED_BLOCK_BYTES]
                stream += [struct.pack("<BHH", 0, len(block), len(block) ^ 0xFFFF), block]
        else:  # a full flush ends on a byte boundary, and prevents references across a stored plane
            stream += [compressor.compress(plane), compressor.flush(isal_zlib.Z_FULL_FLUSH)]
    return b"".join([*stream, _EMPTY_FINAL_BLOCK, struct.pack(">I", isal_zlib.adler32(planes.data))])


def _find_random_planes(values: NDArray[np.uint8]) -> list[bool]:
    """Return for each column of `values` whether its differences are random. Those of consecutive ids are not."""
    stride = len(values) // SAMPLE_VALUES | 1
    differences = values[1::stride] - values[:-1:stride]
    return [_compute_entropy(plane) > MAX_COMPRESSIBLE_ENTROPY for plane in differences.T]


def _compute_entropy(sample: NDArray[np.uint8]) -> float:
    counts = np.bincount(sample, minlength=1)
    probabilities = counts[counts > 0] / max(len(sample), 1)
    return float(-probabilities @ np.log2(probabilities))
