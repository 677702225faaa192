"""The flags of every command that reads images."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from cyclopts import Parameter

from phasewatch_schemas.errors import InputError
from phasewatch_schemas.images import ImageOptions


@Parameter(name="*", group="Images")
@dataclass(frozen=True)
class ImageFlags:
    """Image options as they are given on the command line.

    Parameters
    ----------
    voxel
        Z,Y,X size of a voxel in nanometres; overrides the file's.
    pixel
        Size of a pixel in nanometres; overrides the file's.
    channel
        Which channel, by index from 0 or by name.
    scene
        Which series of a file with several, by index from 0 or by name; by default all.
    series
        The images are a time series: track particles and detect events.
    pages
        Whether the pages of a file without a time axis are time points or z slices; by default inferred.
    polarity
        Whether particles are brighter or darker than the background; by default detected.
    diameter
        MIN,MAX particle diameter, in nanometres if the scale is known and in pixels otherwise.
    region
        LEFT,TOP,WIDTH,HEIGHT of the region of interest, in pixels.
    contact
        The largest centre distance of touching particles, as a multiple of the sum of their radii.
    """

    voxel: str | None = None
    pixel: float | None = None
    channel: str | None = None
    scene: str | None = None
    series: bool = False
    pages: Literal["time", "z"] | None = None
    polarity: Literal["bright", "dark"] | None = None
    diameter: str | None = None
    region: str | None = None
    contact: float = ImageOptions().contact

    def parse(self) -> ImageOptions:
        lists = {
            "voxel": parse_numbers("--voxel", self.voxel),
            "diameter": parse_numbers("--diameter", self.diameter),
            "region": parse_numbers("--region", self.region, int),
        }
        return ImageOptions(**vars(self) | lists)


def parse_numbers(flag: str, text: str | None, convert: Callable[[str], float] = float) -> Any:
    """Return the comma-separated numbers of `flag` as a tuple, or None if it was not given."""
    try:
        return None if text is None else tuple(map(convert, text.split(",")))
    except ValueError:
        kind = "integers" if convert is int else "numbers"
        raise InputError(f"{flag} must be {kind} separated by commas, got {text!r}") from None
