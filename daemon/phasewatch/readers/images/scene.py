"""What every image format returns: a lazily read array with named axes and a scale."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phasewatch_schemas.errors import InputError

MAX_PLANE_PIXELS = 16_384**2
MAX_VOXELS = 1024**3
MAX_BYTES = 4 * 1024**3  # decompressed, of the data that must be in memory at once


def _index_units(spellings: Mapping[float, str]) -> dict[str, float]:
    """Map each spelling, and the plural of each word, to its factor."""
    words = [(word, factor) for factor, line in spellings.items() for word in line.split()]
    return dict(words) | {f"{word}s": factor for word, factor in words if len(word) > 2}


_NANOMETERS = _index_units(
    {
        1e-3: "pm picometer picometre",
        0.1: "å \\u00c5 \\u212b angstrom ångström",  # ImageJ escapes non-ASCII characters
        1.0: "nm nanometer nanometre",
        1e3: "um \N{GREEK SMALL LETTER MU}m \\u00b5m \\u03bcm micron micrometer micrometre",
        1e6: "mm millimeter millimetre",
        1e7: "cm centimeter centimetre",
        1e9: "m meter metre",
    }
)
SECONDS = _index_units({1e-3: "ms msec millisecond", 1.0: "s sec second", 60.0: "min minute", 3600.0: "h hr hour"})


class TruncatedImageError(InputError):
    """The file ends before its content does."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"the file is truncated or still being written: {cause}")


def convert_to_nanometers(size: Any, unit: str) -> float:
    """Return NaN unless `size` is a positive length; diffraction patterns, for example, have the unit 1/nm."""
    length = float(size or math.nan) * _NANOMETERS.get(unit.strip().casefold(), math.nan)
    return length if 0 < length < math.inf else math.nan


@dataclass(frozen=True)
class Scale:
    """The voxel size in nanometers, NaN where unknown, and the metadata that it comes from."""

    source: str = ""
    x: float = math.nan
    y: float = math.nan
    z: float = math.nan
    bar_rows: int | None = field(default=0, kw_only=True)  # height of the data bar at the bottom; None to detect it


@dataclass(frozen=True)
class Scene:
    """One series of a file.

    The axes are X, Y, Z, T, and S for color samples. Names that start with C are channels or wavelengths, names
    that start with Q are pages of unknown meaning, and any other is a stage position. `read_block` takes an
    index into the first `outer_ndim` axes and returns the remaining axes.
    """

    sizes: Mapping[str, int]
    dtype: np.dtype[Any]
    read_block: Callable[[tuple[int, ...]], NDArray[Any]]
    outer_ndim: int = 0
    name: str = ""
    scale: Scale = field(default_factory=Scale)
    channel_names: Sequence[str] = ()
    interval: float = math.nan  # seconds between time points
    get_time: Callable[[int], float] | None = None  # the seconds at a time index, if the file records them
    close: Callable[[], object] = lambda: None

    def read(self, fixed: Mapping[str, int]) -> NDArray[Any]:
        """Return the subarray at the `fixed` indices, with the other axes in the scene's order."""
        axes = list(self.sizes)
        outer, inner = axes[: self.outer_ndim], axes[self.outer_ndim :]
        free = {axis: size for axis, size in self.sizes.items() if axis not in fixed}
        block_shape = [self.sizes[axis] for axis in inner]
        check_size(free, max(math.prod(free.values()), math.prod(block_shape)) * self.dtype.itemsize)
        inner_index = tuple(fixed.get(axis, slice(None)) for axis in inner)
        looped = [axis for axis in outer if axis in free]
        pixels = np.empty(list(free.values()), self.dtype.newbyteorder("="))
        for position in np.ndindex(*(free[axis] for axis in looped)):
            index = {**fixed, **dict(zip(looped, position, strict=True))}
            pixels[position] = self.read_block(tuple(index[axis] for axis in outer)).reshape(block_shape)[inner_index]
        return pixels


def check_size(sizes: Mapping[str, int], nbytes: int) -> None:
    """Enforce the limits on the declared sizes, before anything is decompressed."""
    shape = " x ".join(map(str, sizes.values()))
    if sizes.get("X", 1) * sizes.get("Y", 1) > MAX_PLANE_PIXELS:
        raise InputError(f"the image is {shape}; the limit is {MAX_PLANE_PIXELS:,} pixels in a plane")
    if math.prod(size for axis, size in sizes.items() if axis != "S") > MAX_VOXELS:
        raise InputError(f"the stack is {shape}; the limit is {MAX_VOXELS:,} voxels")
    if nbytes > MAX_BYTES:
        raise InputError(f"it decompresses to {nbytes / 1024**3:.1f} GiB; the limit is {MAX_BYTES // 1024**3} GiB")
