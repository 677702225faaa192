"""GROMACS XTC and TRR trajectories, and TPR and PSF topologies, through chemfiles. Lengths are in angstroms."""

import os
import re
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from phasewatch.readers.atom_names import build_species_arguments
from phasewatch.readers.base import FrameAccess
from phasewatch.readers.cells import build_originless_frame
from phasewatch.readers.decompression import ensure_uncompressed
from phasewatch.readers.errors import FrameError, TruncatedFrameError
from phasewatch.readers.limits import check_particle_count
from phasewatch.readers.xtc_validation import is_decodable
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import Frame

MAGIC = re.compile(rb"\0\0\x07[\xc9\xcb\xe7]")
TOPOLOGY_FORMATS = {".tpr": "TPR", ".psf": "PSF"}
_TRR_MAGIC = 1993
_TRR_HEADER = struct.Struct(">24x13i")  # ten block sizes in bytes, the atom count, the step and an unused value
_HEADER_BYTES = 92
_ZERO_TAIL_BYTES = 12
_MIN_COMPRESSED_ATOMS = 10


class _FrameExtent(NamedTuple):
    file_index: int  # as chemfiles counts frames
    offset: int
    byte_count: int


@contextmanager
def open_frames(path: Path) -> Iterator[FrameAccess]:
    with ensure_uncompressed(path) as source, source.open("rb") as file:
        header = file.read(_HEADER_BYTES)
        size = file.seek(0, 2)
        file.seek(max(0, size - _ZERO_TAIL_BYTES))
        tail = file.read()
        is_trr = int.from_bytes(header[:4]) == _TRR_MAGIC
        atom_count = check_particle_count(int.from_bytes(header[64:68] if is_trr else header[4:8]))
        if len(header) < (_HEADER_BYTES if is_trr else min(_HEADER_BYTES, 56 + 12 * max(atom_count, 1))):
            raise TruncatedFrameError("the header of the first frame is truncated")
        has_zero_tail = not any(tail) and atom_count >= _MIN_COMPRESSED_ATOMS
        with _open_chemfiles(source, "TRR" if is_trr else "XTC") as trajectory:
            extents = list(_find_position_frames(file, trajectory.nsteps, atom_count, is_trr))

            def read_frame(index: int) -> Frame | FrameError:
                if source.stat().st_size < size:  # chemfiles maps the file, so reading on would raise SIGBUS
                    return TruncatedFrameError(f"frame {index}: the file was truncated while it was being read")
                file_index, offset, byte_count = extents[index]
                if offset + byte_count > size:
                    return TruncatedFrameError(f"frame {index} is truncated: the file ends inside it")
                is_suspect = has_zero_tail and index == len(extents) - 1  # a crash can leave zeros at the end
                item: Frame | FrameError = FrameError(f"frame {index} is corrupt: its data do not match its header")
                file.seek(offset)
                if _is_consistent(file.read(_HEADER_BYTES if is_trr else byte_count), atom_count, is_trr):
                    item = _read_frame(trajectory, file_index, index)
                if is_suspect and not (is_trr and isinstance(item, Frame) and item.positions[-1].any()):
                    return TruncatedFrameError(f"frame {index} is truncated: the file ends in zeros")
                if index == 0 and item.step == 0 and len(extents) > 1 and isinstance(second := read_frame(1), Frame):
                    item.step = None if second.step is None else 0
                return item

            yield len(extents), read_frame


def read_topology(path: Path, format_name: str) -> Frame:
    """Return a frame with the species and atom names of a topology file, and zero positions."""
    with _open_chemfiles(path, format_name) as trajectory, _translate_errors():
        topology = trajectory.read().topology
        names = np.array([atom.name.encode() for atom in topology.atoms], np.bytes_)
        residues = np.zeros(len(names), "S8")
        for residue in topology.residues:
            residues[list(residue.atoms)] = residue.name.encode()
    return Frame(np.zeros((len(names), 3)), **build_species_arguments(residues, names))


@contextmanager
def _translate_errors() -> Iterator[None]:
    import chemfiles

    try:
        with warnings.catch_warnings(action="ignore", category=chemfiles.misc.ChemfilesWarning):  # repeats each error
            yield
    except (chemfiles.ChemfilesError, UnicodeDecodeError) as error:  # the latter if its message quotes corrupt data
        raise InputError(f"chemfiles cannot read it: {error}") from None


def _open_chemfiles(path: Path, format_name: str) -> Any:
    import chemfiles

    with _translate_errors():
        return chemfiles.Trajectory(str(path), "r", format_name)


def _find_position_frames(file: BinaryIO, frame_count: int, atom_count: int, is_trr: bool) -> Iterator[_FrameExtent]:
    """Scan the headers: chemfiles also counts trailing zeros, and TRR frames with only velocities or forces."""
    offset = 0
    for file_index in range(frame_count + 1):  # chemfiles omits a frame with a bad header, and all later ones
        if not any(header := os.pread(file.fileno(), _HEADER_BYTES, offset)):
            return
        header, has_positions = header.ljust(_HEADER_BYTES, b"\0"), True
        if is_trr:
            *sizes, _, _, _ = _TRR_HEADER.unpack_from(header)
            real_bytes = sizes[2] // 9 or max(sizes[7:]) // max(3 * atom_count, 1)
            byte_count = _TRR_HEADER.size + max(0, 2 * real_bytes + sum(sizes))
            has_positions = bool(sizes[7]) or file_index == frame_count
        elif atom_count < _MIN_COMPRESSED_ATOMS:
            byte_count = 56 + 12 * atom_count
        else:
            byte_count = _HEADER_BYTES + (int.from_bytes(header[-4:]) + 3) // 4 * 4
        if has_positions:
            yield _FrameExtent(file_index, offset, byte_count)
        offset += byte_count


def _is_consistent(frame_bytes: bytes, atom_count: int, is_trr: bool) -> bool:
    """chemfiles allocates and writes by the counts in a frame without checking them, which can abort the process."""
    if is_trr:
        *sizes, frame_atom_count, _, _ = _TRR_HEADER.unpack_from(frame_bytes)
        return frame_atom_count == atom_count and sizes[7] in (12 * atom_count, 24 * atom_count)
    if not frame_bytes[4:8] == frame_bytes[52:56] == atom_count.to_bytes(4):
        return False
    return atom_count < _MIN_COMPRESSED_ATOMS or is_decodable(frame_bytes, atom_count)


def _read_frame(trajectory: Any, file_index: int, index: int) -> Frame | FrameError:
    try:
        with _translate_errors():
            frame = trajectory.read_step(file_index)
    except InputError as error:
        return FrameError(f"frame {index}: {error}")
    cell, step, time = frame.cell.matrix.T, frame.step, frame["time"]
    if step == 0 and index > 0:  # converters write step 0 in every frame
        step = None
    positions = frame.positions.astype(np.float32)
    return build_originless_frame(positions, cell if cell.any() else None, step=step, time=time)
