"""FEI TIA .ser files, through rosettasciio."""

from pathlib import Path
from typing import BinaryIO

from rsciio.tia import file_reader

from phasewatch.readers.images.scene import Scale, Scene, check_size, convert_to_nanometers

_MAX_PIXEL_NM = 1e6  # the file has no unit, so a diffraction pattern's 1/m shows as an enormous length


def list_scenes(file: BinaryIO, path: Path) -> list[Scene]:
    check_size({}, path.stat().st_size)  # the library reads the whole file
    (signal,) = file_reader(str(path))
    pixels, axes = signal["data"], [axis for axis in signal["axes"] if not axis["navigate"]]
    if len(axes) != 2:  # a spectrum
        return []
    y, x = (convert_to_nanometers(axis["scale"], axis["units"]) for axis in axes)
    scale = Scale("TIA metadata", x, y) if x < _MAX_PIXEL_NM else Scale()
    names = ["T"] if pixels.ndim == 3 else [f"position {axis}" for axis in range(pixels.ndim - 2)]
    sizes = dict(zip([*names, "Y", "X"], pixels.shape, strict=True))
    return [Scene(sizes, pixels.dtype, pixels.__getitem__, pixels.ndim - 2, scale=scale)]
