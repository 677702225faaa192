"""GSD files with the HOOMD schema. Only the chunks that a Frame needs are read."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import gsd.fl
import numpy as np

from phasewatch.readers.base import FrameAccess
from phasewatch.readers.decompression import ensure_uncompressed
from phasewatch.readers.errors import translate_parser_errors
from phasewatch.readers.limits import check_particle_count
from phasewatch.readers.line_reader import decode_text
from phasewatch.readers.scalars import normalize_scalar_name
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import Frame
from phasewatch_schemas.hoomd_box import convert_box_to_cell

MAGIC = (0x65DF65DF65DF65DF).to_bytes(8, "little")


@contextmanager
def open_frames(path: Path) -> Iterator[FrameAccess]:
    with (
        ensure_uncompressed(path) as uncompressed,
        translate_parser_errors("the GSD file is truncated or corrupt"),
        gsd.fl.open(uncompressed, "r") as file,
    ):
        if file.schema != "hoomd":
            raise InputError(f"expected the GSD schema 'hoomd', got {file.schema!r}")
        yield file.nframes, partial(_read_frame, file, _find_log_chunks(file))


def _find_log_chunks(file: Any) -> dict[str, str]:
    """Map scalar names to log chunks. A name is the last part of its chunk's path, if that is unique."""
    chunks = [chunk for chunk in file.find_matching_chunk_names("log/") if not chunk.startswith("log/particles/")]
    names = [normalize_scalar_name(chunk.rpartition("/")[2]) for chunk in chunks]
    return {
        name if names.count(name) == 1 else normalize_scalar_name(chunk.removeprefix("log/")): chunk
        for name, chunk in zip(names, chunks, strict=True)
        if name not in ("step", "time")
    }


def _read_frame(file: Any, log_chunks: dict[str, str], index: int) -> Frame:
    def read_chunk(name: str, default: Any = None) -> Any:
        """The schema omits a chunk that equals that of frame 0 or the default."""
        return next((file.read_chunk(frame, name) for frame in (index, 0) if file.chunk_exists(frame, name)), default)

    def read_column(name: str, default: Any = None) -> Any:
        values = read_chunk(f"particles/{name}")
        is_inherited = not file.chunk_exists(index, f"particles/{name}")
        return default if values is None or (is_inherited and len(values) != count) else values

    count = check_particle_count(int(read_chunk("particles/N", [0])[0]))
    box = read_chunk("configuration/box", [1, 1, 1, 0, 0, 0])
    cell, origin = convert_box_to_cell(box)
    positions, diameters, types = read_column("position"), read_column("diameter"), read_chunk("particles/types")
    if positions is None and count > 1:
        raise InputError(f"frame {index} has no positions")
    names = [b"A"] if types is None else [row.tobytes().rstrip(b"\0") for row in types.reshape(len(types), -1)]
    log = {name: file.read_chunk(index, chunk) for name, chunk in log_chunks.items() if file.chunk_exists(index, chunk)}
    return Frame(
        np.zeros((count, 3)) if positions is None else positions,
        cell,
        species=read_column("typeid", np.zeros(count, np.uint8)),
        species_names=list(map(decode_text, names)),
        ids=read_chunk("log/particles/id") if file.chunk_exists(index, "log/particles/id") else None,
        step=read_chunk("configuration/step", [0])[0],
        dimensions=2 if read_chunk("configuration/dimensions", [3])[0] == 2 or box[2] == 0 else 3,
        origin=origin,
        radii=None if diameters is None else diameters / 2,
        scalars={name: value.item() for name, value in log.items() if getattr(value, "size", 0) == 1},
    )
