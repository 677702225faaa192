"""Convert a scene to grayscale images of one channel: one per time point and stage position."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phasewatch.readers.images.data_bar import find_bar_rows
from phasewatch.readers.images.scene import Scale, Scene, TruncatedImageError
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import Image
from phasewatch_schemas.images import ImageOptions

type ImageLoader = Callable[[], Image]

MAX_IMAGES = 1_000_000  # per scene
_COLORS = ("red", "green", "blue")


def resolve_choice(option: str, choice: int | str, names: Sequence[str]) -> int:
    """Return the index that `choice` denotes as a number or a name; `option` names the option in errors."""
    text = str(choice).casefold()
    if text.isdecimal() and int(text) < len(names):
        return int(text)
    matches = [index for index, name in enumerate(names) if name.casefold() == text]
    if len(matches) != 1:
        raise InputError(f"--{option} {choice} is not one of: {_format_choices(names)}")
    return matches[0]


def _format_choices(names: Sequence[str]) -> str:
    shown = [f"{index} ({name})" if name else str(index) for index, name in enumerate(names[:20])]
    return ", ".join(shown) + (f" ... {len(names) - 1}" if len(names) > len(shown) else "")


def list_image_loaders(scene: Scene, options: ImageOptions, source: str, title: str = "") -> list[ImageLoader]:
    """Return one function per image of `scene` that decodes it. `title` is appended to `Image.scale_source`."""
    if scene.dtype.kind not in "buif" or not all(scene.sizes.values()):
        raise InputError(f"pixels of type {scene.dtype} and shape {tuple(scene.sizes.values())} are not an image")
    space, time = _get_space_and_time_axes(scene, options)
    if len(space) < 2:
        raise InputError(f"pixels with the axes {dict(scene.sizes)} are not an image")
    fixed = _get_channel_index(scene, options.channel)
    looped = [axis for axis in scene.sizes if axis not in (*space, *fixed, "S", time)] + ([time] if time else [])
    if (count := math.prod(scene.sizes[axis] for axis in looped)) > MAX_IMAGES:
        raise InputError(f"it declares {count:,} images; the limit is {MAX_IMAGES:,}")
    voxel, scale_source = _get_voxel(scene.scale, space, options)
    scale_source = f"{scale_source} ({title})".strip() if title else scale_source

    def load_image(position: tuple[int, ...]) -> Image:
        index = {**fixed, **dict(zip(looped, position, strict=True))}
        step = index[time] if time else None
        seconds = math.nan if step is None else scene.get_time(step) if scene.get_time else step * scene.interval
        return Image(
            _read_pixels(scene, index, space),
            voxel,
            scale_source,
            step,
            seconds if math.isfinite(seconds) else None,
            source,
            options.detection,
        )

    return [partial(load_image, position) for position in np.ndindex(*(scene.sizes[axis] for axis in looped))]


def _get_voxel(scale: Scale, space: list[str], options: ImageOptions) -> tuple[tuple[float, float, float], str]:
    if options.voxel:
        return options.voxel, "--voxel"
    z, y, x = ([scale.z] + [{"X": scale.x, "Y": scale.y}.get(axis, scale.z) for axis in space])[-3:]
    if options.pixel:
        return (z, options.pixel, options.pixel), "--pixel"
    return (z, y, x), scale.source if math.isfinite(x) or scale.source.startswith("none") else ""


def _read_pixels(scene: Scene, index: dict[str, int], space: list[str]) -> NDArray[Any]:
    free = [axis for axis in scene.sizes if axis not in index]
    pixels = scene.read(index)
    _check_zero_padding(pixels.reshape(-1, math.prod(pixels.shape[-2 if free[-1] == "S" else -1 :])))
    pixels = pixels.transpose([free.index(axis) for axis in (*space, "S") if axis in free])
    pixels = _fill_masked_pixels(_convert_to_gray(pixels) if "S" in free else pixels)
    bar_rows = scene.scale.bar_rows
    if bar_rows is None and pixels.ndim == 2:
        bar_rows = find_bar_rows(pixels)
    if bar_rows and 0 < bar_rows < pixels.shape[-2]:
        pixels = pixels[..., :-bar_rows, :]
    return np.ascontiguousarray(pixels, np.uint8 if pixels.dtype == bool else None)


def _get_space_and_time_axes(scene: Scene, options: ImageOptions) -> tuple[list[str], str | None]:
    """Return the spatial axes, slowest first, and the time axis. Pages of unknown meaning are z by default."""
    pages = [axis for axis in scene.sizes if axis.startswith("Q") or axis == "Z"]
    time = "T" if "T" in scene.sizes else None
    plane = [axis for axis in "YX" if axis in scene.sizes]
    has_z_step = options.voxel is not None or math.isfinite(scene.scale.z)
    starts_with_time = options.pages == "time" if options.pages else options.series and len(pages) > has_z_step
    if starts_with_time and pages and time is None and len(plane) == 2:
        time = pages.pop(0)
    if len(pages) > 1:
        shape = " x ".join(map(str, scene.sizes.values()))
        raise InputError(f"its axes ({shape}) are unnamed; if time comes first, give --pages time")
    return pages + plane, time


def _get_channel_index(scene: Scene, choice: int | str | None) -> dict[str, int]:
    axes = {axis: size for axis, size in scene.sizes.items() if axis.startswith("C")}
    count = math.prod(axes.values())
    names = scene.channel_names if len(scene.channel_names) == count else [""] * count
    if choice is None:
        if count > 1:
            raise InputError(f"it has {count} channels; choose one with --channel: {_format_choices(names)}")
        return dict.fromkeys(axes, 0)
    if count == 1 and scene.sizes.get("S", 0) >= 3:
        return {**dict.fromkeys(axes, 0), "S": resolve_choice("channel", choice, _COLORS)}
    if count == 1 and str(choice) != "0" and scene.name and not names[0]:
        raise InputError(f"its series {scene.name!r} has one channel; a detector may be a separate series: see --scene")
    index = np.unravel_index(resolve_choice("channel", choice, names), list(axes.values()) or [1])
    return dict(zip(axes, map(int, index), strict=False))


def _convert_to_gray(pixels: NDArray[Any]) -> NDArray[Any]:
    """Average red, green and blue with equal weights, since they may show different dyes. Alpha is dropped."""
    if pixels.shape[-1] < 3:
        return pixels[..., 0]
    red, green, blue = (pixels[..., color] for color in range(3))
    if np.array_equal(red, green) and np.array_equal(red, blue):
        return red
    total = red.astype(np.float32)
    total += green
    total += blue
    total /= 3
    return total


def _fill_masked_pixels(pixels: NDArray[Any]) -> NDArray[Any]:
    """Replace non-finite pixels by the median."""
    if pixels.dtype.kind != "f" or (valid := np.isfinite(pixels)).all():
        return pixels
    return np.where(valid, pixels, np.median(pixels[valid]) if valid.any() else 0)


def _check_zero_padding(rows: NDArray[Any]) -> None:
    """Detect a preallocated file that is still being filled: its pixels turn to zeros in the middle of a row."""
    if rows[-2:].any():
        return
    nonzero_rows = np.flatnonzero(rows.any(axis=1))
    if len(nonzero_rows) < 2:
        return
    last = nonzero_rows[-1]
    nonzero_count = np.count_nonzero(rows[last])
    if nonzero_count < rows.shape[1] and rows[last, :nonzero_count].all() and rows[last - 1].all():
        raise TruncatedImageError(f"its pixels turn to zeros in the middle of row {last + 1} of {len(rows)}")
