"""Zeiss .czi files, through czifile."""

import math
from pathlib import Path
from typing import Any, BinaryIO

from czifile import CziFile
from numpy.typing import NDArray

from phasewatch.readers.images.scene import Scale, Scene, TruncatedImageError, convert_to_nanometers


def list_scenes(file: BinaryIO, path: Path) -> list[Scene]:
    czi = CziFile(file)
    if czi.header.update_pending or not 0 < czi.header.directory_position < path.stat().st_size:
        raise TruncatedImageError("its directory is missing")
    return [_build_scene(image) for image in czi.scenes.values()]


def _build_scene(image: Any) -> Scene:
    starts = {axis: start for axis, start in zip(image.dims, image.start, strict=True) if axis not in "YXS"}

    def read_block(index: tuple[int, ...]) -> NDArray[Any]:
        return image(
            **{axis: start + offset for (axis, start), offset in zip(starts.items(), index, strict=True)}
        ).asarray()

    steps = image.coord_scales
    scale = Scale("Zeiss CZI metadata", *(convert_to_nanometers(steps.get(axis), "m") for axis in "XYZ"))
    channel_names, interval = list(image.channels), steps.get("T", math.nan)
    return Scene(image.sizes, image.dtype, read_block, len(starts), image.name, scale, channel_names, interval)
