"""Parse the OME-XML metadata that tifffile does not expose: scale, channel names and time increment."""

import math
from dataclasses import dataclass
from xml.etree.ElementTree import Element, fromstring

from phasewatch.readers.images.scene import SECONDS, Scale, convert_to_nanometers


@dataclass(frozen=True)
class OmeImage:
    scale: Scale | None = None
    channel_names: tuple[str, ...] = ()
    interval: float = math.nan
    plane_count: int = 0  # of one channel
    spans_files: bool = False
    local_sizes: dict[str, int] | None = None  # in a multi-file set: the axis sizes of this file's pages


def parse_images(xml: str) -> list[OmeImage]:
    root = fromstring(xml)
    spans_files = len({uuid.text for uuid in root.iterfind(".//{*}TiffData/{*}UUID")}) > 1
    return [
        OmeImage(
            Scale("OME metadata", *(_get_step(pixels, axis) for axis in "XYZ")),
            tuple(channel.get("Name", "") for channel in pixels.iterfind("{*}Channel")),
            float(pixels.get("TimeIncrement", "nan")) * SECONDS.get(pixels.get("TimeIncrementUnit", "s"), math.nan),
            int(pixels.get("SizeZ", 1)) * int(pixels.get("SizeT", 1)),
            spans_files,
            _get_local_sizes(pixels, root.get("UUID")) if spans_files else None,
        )
        for pixels in root.iterfind("{*}Image/{*}Pixels")
    ]


def _get_step(pixels: Element, axis: str) -> float:
    return convert_to_nanometers(pixels.get(f"PhysicalSize{axis}"), pixels.get(f"PhysicalSize{axis}Unit", "um"))


def _get_local_sizes(pixels: Element, uuid: str | None) -> dict[str, int] | None:
    planes = [plane for plane in pixels.iterfind("{*}TiffData") if plane.findtext("{*}UUID") == uuid]
    slowest_first = pixels.get("DimensionOrder", "XYZCT")[:1:-1]
    sizes = {axis: len({plane.get(f"First{axis}", "0") for plane in planes}) for axis in slowest_first}
    return sizes if planes else None
