"""Abberior's .obf and .msr files, in which each detector's stack is a separate series."""

import functools
import math
import zlib
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from obffile import ObfFile, ObfStack

from phasewatch.readers.images.scene import Scale, Scene, TruncatedImageError, convert_to_nanometers

_MAX_FIELD_METERS = 0.01


def list_scenes(file: BinaryIO, path: Path) -> list[Scene]:
    scenes = [_build_scene(file, stack) for stack in ObfFile(file, squeeze=False).stacks if stack.dtype.kind != "c"]
    return [scene for scene in scenes if len(set(scene.sizes) & set("XYZ")) > 1]  # omit spectra and histograms


def _get_axis_name(label: str, dimension: int) -> str:
    """Imspector's labels look like "ExpControl X"."""
    word = (label.split() or ["XYZ"[dimension : dimension + 1]])[-1].upper()
    return {"X": "X", "Y": "Y", "Z": "Z", "T": "T", "TIME": "T"}.get(word, f"C{dimension}")


def _build_scene(file: BinaryIO, stack: ObfStack) -> Scene:
    header, footer = stack.header, stack.footer
    sizes, steps = {}, {}
    for dimension in reversed(range(header.rank)):
        axis = _get_axis_name(footer.labels[dimension] if footer.labels else "", dimension)
        if header.res[dimension] > 1:
            sizes[axis], steps[axis] = header.res[dimension], _get_step(stack, dimension, axis)
    if "S" in stack.sizes:
        sizes["S"] = stack.sizes["S"]
    scale = Scale("Abberior metadata", *(convert_to_nanometers(steps.get(axis), "m") for axis in "XYZ"))
    read = functools.partial(_read_pixels, file, stack)
    if "T" in sizes:
        read = functools.cache(read)  # type: ignore[assignment]  # one zlib stream holds all time points
    return Scene(sizes, stack.dtype, lambda _: read(), 0, stack.name, scale, interval=steps.get("T") or math.nan)


def _get_step(stack: ObfStack, dimension: int, axis: str) -> float:
    """Return the sample spacing in meters or seconds."""
    length, count = abs(stack.header.lengths[dimension]), stack.header.res[dimension]
    units = stack.footer.si_dimensions
    if positions := stack.footer.col_positions.get(dimension):  # these override the length
        steps = np.diff(positions)
        length = abs(steps.mean()) * count if np.ptp(steps) <= 0.1 * abs(steps.mean()) else math.nan
    if units:
        length *= units[dimension].scale_factor
    if axis != "T" and length >= _MAX_FIELD_METERS and not (units and units[dimension].meters[0]):
        length *= math.nan if length == count else 1e-6  # uncalibrated, or the micrometers of an old file
    return length / count


def _read_pixels(file: BinaryIO, stack: ObfStack) -> NDArray[Any]:
    """`asarray` pads an aborted scan with zeros, so check the sample count or, in old files, the data length."""
    header, footer = stack.header, stack.footer
    is_complete = not 0 < (footer.samples_written or 0) < math.prod(header.res)
    if not (footer.samples_written or footer.chunk_positions):
        file.seek(header.data_pos)
        data = file.read(min(header.data_length, 2 * stack.nbytes + 1024))
        if header.compression_type:
            is_complete = len(zlib.decompressobj().decompress(data, stack.nbytes + 1)) == stack.nbytes
        else:
            is_complete = len(data) >= stack.nbytes
    if not is_complete:
        raise TruncatedImageError(f"the scan of {stack.name!r} stops early")
    return stack.asarray()
