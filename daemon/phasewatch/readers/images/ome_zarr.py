"""OME-Zarr directories, through zarr. Only the highest resolution is read."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
import zarr

from phasewatch.readers.images.scene import SECONDS, Scale, Scene, convert_to_nanometers
from phasewatch.readers.paths import natural_sort_key


class _Axis(msgspec.Struct):
    name: str
    unit: str | None = None


class _Transformation(msgspec.Struct):
    scale: list[float] = []


class _Dataset(msgspec.Struct, rename="camel"):
    path: str
    coordinate_transformations: list[_Transformation] = []


class _Multiscale(msgspec.Struct, rename="camel"):
    datasets: list[_Dataset]
    axes: list[_Axis | str] = msgspec.field(default_factory=lambda: list("tczyx"))  # the default before version 0.3
    coordinate_transformations: list[_Transformation] = []


def list_scenes(file: None, path: Path) -> list[Scene]:
    return list(_iter_scenes(zarr.open_group(zarr.storage.LocalStore(path, read_only=True), mode="r")))


def _iter_scenes(group: Any) -> Iterator[Scene]:
    attributes = group.attrs.get("ome", group.attrs)
    if multiscales := attributes.get("multiscales"):
        channels = attributes.get("omero", {}).get("channels", [])
        yield _build_scene(
            group, msgspec.convert(multiscales[0], _Multiscale), [item.get("label", "") for item in channels]
        )
        return
    for name in sorted(group.group_keys(), key=natural_sort_key):  # several series, or the wells of a plate
        yield from _iter_scenes(group[name])


def _build_scene(group: Any, multiscale: _Multiscale, channel_names: list[str]) -> Scene:
    pixels = group[multiscale.datasets[0].path]
    axes = [_Axis(axis) if isinstance(axis, str) else axis for axis in multiscale.axes]
    transformations = multiscale.datasets[0].coordinate_transformations + multiscale.coordinate_transformations
    scales = [item.scale for item in transformations if item.scale]
    steps = {
        axis.name.upper(): (math.prod(factors), axis.unit or "") for axis, *factors in zip(axes, *scales, strict=True)
    }
    scale = Scale("OME-Zarr metadata", *(convert_to_nanometers(*steps.get(axis, (None, ""))) for axis in "XYZ"))
    interval, unit = steps.get("T", (math.nan, ""))
    sizes = {axis: size for axis, size in zip(steps, pixels.shape, strict=True) if size > 1 or axis in "XY"}
    outer = [axis for axis in sizes if axis not in "ZYX"]  # a chunk may span many planes, so read whole stacks

    def read_block(index: tuple[int, ...]) -> Any:
        fixed = dict(zip(outer, index, strict=True))
        return pixels[tuple(fixed.get(axis, slice(None)) for axis in steps)]

    interval *= SECONDS.get(unit, math.nan)
    return Scene(sizes, pixels.dtype, read_block, len(outer), group.path, scale, channel_names, interval)
