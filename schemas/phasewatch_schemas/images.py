"""Options for image files, shared by the command line, the TOML configuration and the Python API."""

import math
from typing import Literal

import msgspec

from phasewatch_schemas.errors import InputError


class DetectionOptions(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Overrides for particle detection.

    Attributes
    ----------
    polarity
        Whether particles are brighter or darker than the background; by default detected.
    diameter
        The minimum and maximum diameter, in nanometers if the scale is known and in pixels otherwise.
    region
        The region of interest: left, top, width and height in pixels.
    contact
        The largest center distance of touching particles, as a multiple of the sum of their radii.
    """

    polarity: Literal["bright", "dark"] | None = None
    diameter: tuple[float, float] | None = None
    region: tuple[int, int, int, int] | None = None
    contact: float = 1.1

    def __post_init__(self) -> None:
        if self.polarity not in (None, "bright", "dark"):
            raise InputError(f"polarity must be 'bright' or 'dark', got {self.polarity!r}")
        if self.diameter is not None and not (len(self.diameter) == 2 and 0 <= self.diameter[0] < self.diameter[1]):
            raise InputError(f"diameter must be MIN,MAX with 0 <= MIN < MAX, got {self.diameter}")
        if self.region is not None and (len(self.region) != 4 or min(self.region) < 0 or 0 in self.region[2:]):
            raise InputError(f"region must be LEFT,TOP,WIDTH,HEIGHT in pixels with a positive size, got {self.region}")
        if not 0.5 <= self.contact <= 3:
            raise InputError(f"contact must be between 0.5 and 3, got {self.contact}")


class ImageOptions(DetectionOptions, frozen=True):
    """How to read images, in addition to the keyword-only fields of DetectionOptions.

    Attributes
    ----------
    voxel
        The z, y and x size of a voxel in nanometers; overrides the file's scale.
    channel
        An index from 0 or a name; required if a file has several channels.
    scene
        One series of a file with several, by index from 0 or by name; by default all.
    series
        The images form a time series, in the order given.
    pixel
        The x and y size of a pixel in nanometers; overrides the file's scale but keeps its z step.
    pages
        Whether the pages of a file without a time axis are time points or z slices; by default inferred.
    """

    voxel: tuple[float, float, float] | None = None
    channel: int | str | None = None
    scene: int | str | None = None
    series: bool = False
    pixel: float | None = None
    pages: Literal["time", "z"] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.voxel is not None and (len(self.voxel) != 3 or not all(0 < size < math.inf for size in self.voxel)):
            raise InputError(f"voxel must be three positive sizes in nanometers (for 2D, use pixel), got {self.voxel}")
        if self.pixel is not None and (self.voxel or not 0 < self.pixel < math.inf):
            raise InputError(f"pixel must be a positive size in nanometers, given without voxel, got {self.pixel}")
        if self.pages not in (None, "time", "z"):
            raise InputError(f"pages must be 'time' or 'z', got {self.pages!r}")

    @property
    def detection(self) -> DetectionOptions:
        return DetectionOptions(**{name: getattr(self, name) for name in DetectionOptions.__struct_fields__})
