"""Nikon .nd2 files, through nd2."""

import math
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from nd2 import ND2File
from numpy.typing import NDArray

from phasewatch.readers.images.scene import Scale, Scene, TruncatedImageError, convert_to_nanometers


def list_scenes(file: BinaryIO, path: Path) -> list[Scene]:
    nd2: Any = ND2File(file)  # type: ignore[arg-type]
    loops = {axis: size for axis, size in nd2.sizes.items() if axis not in "CYXS"}

    def get_frame_index(index: tuple[int, ...]) -> int:
        frame_index = int(np.ravel_multi_index(index, list(loops.values()))) if loops else 0
        if frame_index >= nd2.attributes.sequenceCount:  # nd2 would return zeros
            raise TruncatedImageError(f"the acquisition stops after {frame_index} planes")
        return frame_index

    def read_block(index: tuple[int, ...]) -> NDArray[Any]:
        return nd2.read_frame(get_frame_index(index)).copy()  # a view would keep the memory map open

    def get_time(step: int) -> float:
        metadata = nd2.frame_metadata(get_frame_index(tuple(step * (axis == "T") for axis in loops)))
        return math.nan if nd2.is_legacy else metadata.channels[0].time.relativeTimeMs / 1000

    channels = getattr(nd2.metadata, "channels", None) or []
    is_calibrated = channels[0].volume.axesCalibrated if channels else (False,) * 3
    steps = [
        convert_to_nanometers(size * known, "um") for size, known in zip(nd2.voxel_size(), is_calibrated, strict=True)
    ]
    scale = Scale("Nikon metadata", *steps[: 2 + ("Z" in loops)])
    names = [channel.channel.name for channel in channels]
    return [Scene(nd2.sizes, nd2.dtype, read_block, len(loops), "", scale, names, get_time=get_time, close=nd2.close)]
