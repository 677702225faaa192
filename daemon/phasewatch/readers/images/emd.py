"""Velox and Berkeley .emd files, which are HDF5."""

import json
import math
from pathlib import Path
from typing import Any, BinaryIO

import h5py
import numpy as np

from phasewatch.readers.images.scene import Scale, Scene, convert_to_nanometers


def list_scenes(file: BinaryIO, path: Path) -> list[Scene]:
    scenes = []

    def add_scene(name: str, group: Any) -> None:
        if not isinstance(group, h5py.Group):
            return
        if name.startswith("Data/Image/") and _is_real_image(group.get("Data")) and "Metadata" in group:
            scenes.append(_build_velox_scene(group))
        elif "emd_group_type" in group.attrs and _is_real_image(group.get("data")):
            scenes.append(_build_berkeley_scene(group))

    h5py.File(file).visititems(add_scene)
    return scenes


def _is_real_image(dataset: Any) -> bool:
    return isinstance(dataset, h5py.Dataset) and dataset.dtype.kind in "uif" and dataset.ndim in (2, 3)


def _build_velox_scene(group: h5py.Group) -> Scene:
    pixels = group["Data"]
    result = json.loads(group["Metadata"][:, 0].tobytes().rstrip(b"\0")).get("BinaryResult", {})
    x = convert_to_nanometers(result.get("PixelSize", {}).get("width"), result.get("PixelUnitX", ""))
    y = convert_to_nanometers(result.get("PixelSize", {}).get("height"), result.get("PixelUnitY", ""))
    height, width, frame_count = pixels.shape
    sizes = ({"T": frame_count} if frame_count > 1 else {}) | {"Y": height, "X": width}
    name, scale = result.get("Detector", ""), Scale("Velox metadata", x, y)
    return Scene(sizes, pixels.dtype, lambda index: pixels[:, :, sum(index)], len(sizes) - 2, name, scale)


def _build_berkeley_scene(group: h5py.Group) -> Scene:
    def get_step(dimension: Any) -> float:
        if dimension is None or dimension.dtype.kind not in "uif" or dimension.size < 2:
            return math.nan
        unit = np.asarray(dimension.attrs.get("units", "")).astype("T").ravel()[0]  # such as "[n_m]"
        return convert_to_nanometers(abs(float(np.diff(dimension[:2].ravel())[0])), unit.strip("[]").replace("_", ""))

    pixels = group["data"]
    scale = Scale("EMD metadata", *(get_step(group.get(f"dim{axis}")) for axis in range(pixels.ndim, 0, -1)))
    sizes = dict(zip("QYX"[-pixels.ndim :], pixels.shape, strict=True))
    return Scene(sizes, pixels.dtype, pixels.__getitem__, pixels.ndim - 2, Path(group.name).name, scale)
