"""DCD, as written by LAMMPS, HOOMD, NAMD, OpenMM and CP2K. It has no species."""

import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from phasewatch.readers.base import FrameAccess
from phasewatch.readers.cells import build_originless_frame, convert_parameters_to_cell
from phasewatch.readers.decompression import ensure_uncompressed
from phasewatch.readers.errors import FrameError, TruncatedFrameError
from phasewatch.readers.limits import MAX_LINE_BYTES, check_particle_count
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import Frame

MAGIC = re.compile(rb"(T\0\0\0|\0\0\0T)CORD")


@contextmanager
def open_frames(path: Path) -> Iterator[FrameAccess]:
    with ensure_uncompressed(path) as uncompressed, uncompressed.open("rb") as file:
        try:
            dcd = _DcdFile(file)
        except struct.error:
            raise TruncatedFrameError("the DCD header is truncated") from None
        yield dcd.frame_count, dcd.read_frame


class _DcdFile:
    """Fortran records, each enclosed in two copies of its length. The header's frame count is often stale."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        order = "<" if file.read(8).startswith(b"T") else ">"
        *control, _, title_bytes = struct.unpack(order + "22i", file.read(88))
        if control[8] or control[11] or not 0 <= title_bytes <= MAX_LINE_BYTES:
            raise InputError("the DCD has fixed atoms, four dimensions or a corrupt header")
        count = check_particle_count(struct.unpack(f"{order}{title_bytes + 8}xi4x", file.read(title_bytes + 16))[0])
        self._first_step, self._stride = control[1], control[2]
        self._has_cell = bool(control[10] and control[19])
        cell = [("cell", [("before", "i4"), ("values", "f8", 6), ("after", "i4")])] if self._has_cell else []
        axis = [("before", "i4"), ("values", "f4", (count,)), ("after", "i4")]
        self._dtype = np.dtype([*cell, ("axes", axis, 3)]).newbyteorder(order)  # type: ignore[arg-type]
        self._start = file.tell()
        self.frame_count = len(range(self._start, file.seek(0, 2), self._dtype.itemsize))

    def read_frame(self, index: int) -> Frame | FrameError:
        self._file.seek(self._start + index * self._dtype.itemsize)
        if len(data := self._file.read(self._dtype.itemsize)) < self._dtype.itemsize:
            return TruncatedFrameError(f"frame {index} is truncated: the file ends inside it")
        record = np.frombuffer(data, self._dtype)[0]
        axes = record["axes"]
        if (axes["after"] != axes["values"][0].nbytes).any():
            return FrameError(f"frame {index}: its records have the wrong length")
        cell = _parse_cell(record["cell"]["values"]) if self._has_cell else None
        step = self._first_step + index * self._stride if self._stride > 0 else None
        return build_originless_frame(axes["values"].T.astype(np.float32, order="C"), cell, step=step)


def _parse_cell(values: NDArray[Any]) -> NDArray[np.float64] | None:
    lengths, angles = values[[0, 2, 5]], values[[4, 3, 1]]
    if (abs(angles) <= 1).all():  # some programs write cosines instead of degrees
        angles = np.degrees(np.arccos(angles))
    return convert_parameters_to_cell(lengths.tolist(), angles.tolist()) if lengths.any() else None
