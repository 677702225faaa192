"""Planar sections of a frame's display pixels, at the resolution that the page shows them in."""

import math
from typing import TYPE_CHECKING, Annotated, Any, Literal

import msgspec
import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field, NonNegativeInt

if TYPE_CHECKING:
    from phasewatch.imaging.overlay_pixels import DisplayPixels

MAX_SIDE = 4096

Fraction = Annotated[float, Field(ge=0, le=1)]


class SectionOptions(BaseModel, frozen=True):
    """The query parameters of the route `pixels`."""

    plane: Literal["xy", "xz", "zy"] = "xy"  # the axes that point right and down
    slice: NonNegativeInt | None = None  # the pixel index along the third axis; by default the middle
    left: Fraction = 0  # the window, in fractions of the section
    top: Fraction = 0
    right: Fraction = 1
    bottom: Fraction = 1
    side: Annotated[int, Field(ge=1, le=MAX_SIDE)] = 2048  # a longer side is reduced to this


def extract_section(pixels: DisplayPixels, options: SectionOptions) -> tuple[dict[str, Any], NDArray[np.uint8]]:
    """Return a header with the geometry, the `slice` and the `window` rounded to pixels; and the (H, W) section."""
    import cv2  # lazy: a simulation's page does not need it

    axis = {"xy": 0, "xz": 1, "zy": 2}[options.plane]
    slice_count = pixels.geometry.image_shape[axis]
    index = slice_count // 2 if options.slice is None else min(options.slice, slice_count - 1)
    plane = np.moveaxis(pixels.volume, axis, 0)[int((index + 0.5) / slice_count * pixels.volume.shape[axis])]
    plane = plane.T if options.plane == "zy" else plane
    height, width = plane.shape
    left, right = _round_outwards(options.left, options.right, width)
    top, bottom = _round_outwards(options.top, options.bottom, height)
    section = np.ascontiguousarray(plane[top:bottom, left:right])
    if is_reduced := max(section.shape) > options.side:
        size = [min(length, options.side) for length in section.shape[::-1]]
        section = np.asarray(cv2.resize(section, size, interpolation=cv2.INTER_AREA), np.uint8)
    window = left / width, top / height, right / width, bottom / height
    header = {"slice": index, "window": window, "is_reduced": is_reduced}
    return msgspec.structs.asdict(pixels.geometry) | header, section


def _round_outwards(low: float, high: float, length: int) -> tuple[int, int]:
    """Return the non-empty range of pixels that covers the fractions `low` to `high` of `length`."""
    start = min(int(low * length), length - 1)
    return start, max(math.ceil(high * length), start + 1)
