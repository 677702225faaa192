"""Leica's .lif projects."""

import math
from pathlib import Path
from typing import Any, BinaryIO

from liffile import LifFile

from phasewatch.readers.images.scene import SECONDS, Scale, Scene, TruncatedImageError, convert_to_nanometers

# Emission and excitation wavelengths are in meters like z, but are channels.
_AXES = {"\N{GREEK SMALL LETTER LAMDA}": "C emission", "\N{GREEK CAPITAL LETTER LAMDA}": "C excitation"}
_AXES_BY_ID = dict(zip("1234", "XYZT", strict=True))


def list_scenes(file: BinaryIO, path: Path) -> list[Scene]:
    project = LifFile(file)
    size = path.stat().st_size
    for memory in project.xml_element.iterfind(".//Memory"):
        block = project.memory_blocks.get(memory.get("MemoryBlockID", ""))
        if int(memory.get("Size", 0)) and (block is None or block.offset + block.size > size):
            raise TruncatedImageError(f"the pixels of {memory.get('MemoryBlockID')} are missing")
    return [
        _build_scene(image) for image in project.images if not image.is_flim and len(set(image.sizes) & set("XYZ")) > 1
    ]


def _build_scene(image: Any) -> Scene:
    dimensions = image.xml_element.iterfind("./Data/Image/ImageDescription/Dimensions/DimensionDescription")
    units = {_AXES_BY_ID.get(dimension.get("DimID")): dimension.get("Unit", "") for dimension in dimensions}

    def get_step(axis: str) -> float:
        coordinates = image.coords.get(axis)
        return math.nan if coordinates is None else abs(float(coordinates[1] - coordinates[0]))

    plane = image.frames.frame_sizes
    outer = {axis: size for axis, size in image.sizes.items() if axis not in plane}
    return Scene(
        {_AXES.get(axis, axis): size for axis, size in {**outer, **plane}.items()},
        image.dtype,
        lambda index: image.frame(**dict(zip(outer, index, strict=True))),
        len(outer),
        image.path,
        Scale("Leica metadata", *(convert_to_nanometers(get_step(axis), units.get(axis, "")) for axis in "XYZ")),
        [channel.get("LUTName", "") for channel in image.xml_element.iterfind("./Data/Image//ChannelDescription")],
        get_step("T") * SECONDS.get(units.get("T", ""), math.nan),
    )
