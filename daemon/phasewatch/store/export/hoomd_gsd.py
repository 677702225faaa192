"""GSD with the HOOMD schema. Results are logged quantities."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import gsd.fl
import numpy as np
from numpy.typing import NDArray

from phasewatch import __version__
from phasewatch.store.export.boxes import OPEN_AXIS_MARGIN, make_triangular_box
from phasewatch.store.export.selection import FrameSelection
from phasewatch.store.named_columns import read_added_frame_columns
from phasewatch_schemas.frame import Frame


def write_gsd(selection: FrameSelection, path: Path) -> None:
    types = _encode_texts(selection.run.species or ["A"])
    frame_columns = read_added_frame_columns(selection.run)
    with gsd.fl.open(path, "w", f"phasewatch {__version__}", "hoomd", (1, 4)) as file:
        for item in selection:
            frame = item.frame
            box, positions, images = _wrap_into_box(frame)
            columns = {
                "particles/position": positions,
                "particles/image": images,
                "particles/typeid": item.species.clip(0).astype(np.uint32),
                "log/particles/id": item.ids,
                "log/particles/label": item.label.astype(np.int32),
                **{f"log/particles/{name}": _convert_to_chunk(values) for name, values in item.columns.items()},
                **({} if frame.radii is None else {"particles/diameter": 2 * frame.radii}),
            }
            file.write_chunk("configuration/step", np.array([max(frame.step or 0, 0)], np.uint64))
            file.write_chunk("configuration/dimensions", np.array([frame.dimensions], np.uint8))
            file.write_chunk("configuration/box", box)
            file.write_chunk("particles/N", np.array([len(frame)], np.uint32))
            file.write_chunk("particles/types", types)
            order = np.argsort(item.ids)  # GSD identifies a particle by its row
            for name, values in columns.items():
                file.write_chunk(name, values.take(order, axis=0))
            for name, values in frame_columns.items():
                file.write_chunk(f"log/{name}", _convert_to_chunk(values[item.index : item.index + 1]).ravel())
            file.end_frame()


def _wrap_into_box(frame: Frame) -> tuple[NDArray[np.float32], NDArray[np.float32], NDArray[np.int32]]:
    """Return HOOMD's six box parameters, the positions wrapped into that box around zero, and their images."""
    positions, cell, origin = make_triangular_box(frame, margin=OPEN_AXIS_MARGIN)
    (x, _, _), (xy, y, _), (xz, yz, z) = cell
    positions = positions - (origin + cell.sum(axis=0) / 2)
    if frame.dimensions == 2:
        positions[:, 2] = 0
    images = np.floor(positions @ np.linalg.inv(cell) + 0.5)
    box = np.array([x, y, z if frame.dimensions == 3 else 0, xy / y, xz / z, yz / z], np.float32)
    return box, (positions - images @ cell).astype(np.float32), images.astype(np.int32)


def _convert_to_chunk(values: NDArray[Any]) -> NDArray[Any]:
    """GSD stores only numbers, in at most two dimensions."""
    if values.dtype.kind == "O":
        return _encode_texts(values)
    values = values.astype({"?": np.uint8, "e": np.float32}.get(values.dtype.char, values.dtype), copy=False)
    return values.reshape(len(values), np.prod(values.shape[1:])) if values.ndim > 2 else values


def _encode_texts(texts: Iterable[str]) -> NDArray[np.int8]:
    """Return one NUL-terminated row of bytes for each text."""
    encoded = [text.encode() for text in texts]
    width = max(map(len, encoded), default=0) + 1
    return np.array(encoded, f"S{width}").view(np.int8).reshape(-1, width)
