"""MRC images, image stacks and volumes, through mrcfile."""

import warnings
from pathlib import Path
from typing import BinaryIO

import mrcfile

from phasewatch.readers.images.scene import Scale, Scene, TruncatedImageError, convert_to_nanometers


def list_scenes(file: BinaryIO, path: Path) -> list[Scene]:
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        mrc = mrcfile.mmap(path, permissive=True)  # microscopes often omit the format's identifiers
        if (pixels := mrc.data) is None:
            raise TruncatedImageError("its header declares more pixels than it has, or an unknown type")
        sizes = mrc.voxel_size.item()[: 2 if mrc.is_image_stack() else 3]
    axes = ("TQYX" if mrc.is_image_stack() else "TZYX")[-pixels.ndim :]
    is_uncalibrated = set(sizes) == {1.0}  # the default of most writers
    scale = Scale() if is_uncalibrated else Scale("MRC header", *(convert_to_nanometers(size, "å") for size in sizes))
    shape = dict(zip(axes, pixels.shape, strict=True))
    return [Scene(shape, pixels.dtype, pixels.__getitem__, pixels.ndim - 2, scale=scale, close=mrc.close)]
