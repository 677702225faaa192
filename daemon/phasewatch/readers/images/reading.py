"""Read image files, joining the slice files of a stack."""

import itertools
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
from msgspec import structs

from phasewatch.readers.images.formats import BITMAP_SUFFIXES, open_scenes
from phasewatch.readers.images.pixels import ImageLoader, list_image_loaders, resolve_choice
from phasewatch.readers.images.scene import check_size
from phasewatch.readers.images.slices import SliceName, group_slices, parse_slice_name
from phasewatch_schemas.errors import InputError, prefix_errors
from phasewatch_schemas.frame import Image
from phasewatch_schemas.images import ImageOptions

type AnyPath = str | os.PathLike[str]


def read_images(paths: AnyPath | Iterable[AnyPath], options: ImageOptions | None = None) -> Iterator[Image]:
    """Iterate over the images and stacks of files, decoding one at a time.

    Parameters
    ----------
    paths
        A file or a list of files. Files that are slices of one stack yield one image.
    options
        The channel, scene and scale to use.

    Raises
    ------
    InputError
        Naming the file, if it is corrupt, truncated, too large or ambiguous.
    """
    options = options or ImageOptions()
    files = [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]
    images = itertools.chain.from_iterable(read_image_group(group, options) for group in group_slices(files))
    for index, image in enumerate(images):
        yield replace(image, step=index) if options.series else image


def read_image_group(group: Sequence[Path], options: ImageOptions, frames: slice = slice(None)) -> Iterator[Image]:
    """Yield the images that `frames` selects from one group of `group_slices`."""
    if len(group) > 1:
        yield from (_read_slice_files(group, options) for _ in range(1)[frames])
        return
    with _open_loaders(group[0], options) as loaders:
        for load_image in loaders[frames]:
            yield load_image()


def count_images(group: Sequence[Path], options: ImageOptions) -> int:
    """Return the number of images in one group of `group_slices`, without decoding pixels."""
    if len(group) > 1 or group[0].suffix.lower() in BITMAP_SUFFIXES:
        return 1
    with _open_loaders(group[0], options) as loaders:
        return len(loaders)


@contextmanager
def _open_loaders(path: Path, options: ImageOptions) -> Iterator[list[ImageLoader]]:
    with prefix_errors(path), open_scenes(path) as scenes:
        loaders = []
        for index in _select_scenes(options.scene, [scene.name for scene in scenes]):
            title = f"series {index} {scenes[index].name}".strip() if len(scenes) > 1 else ""
            loaders += list_image_loaders(scenes[index], options, str(path), title)
        yield loaders


def _select_scenes(choice: int | str | None, names: list[str]) -> Sequence[int]:
    """Imspector numbers each measurement, as in "STED {12}"; the name without the number selects them all."""
    if choice is None:
        return range(len(names))
    numbered = re.compile(rf"{re.escape(str(choice))} *\{{\d+\}}", re.IGNORECASE)
    indices = [index for index, name in enumerate(names) if numbered.fullmatch(name)]
    return indices if indices and not str(choice).isdecimal() else [resolve_choice("scene", choice, names)]


def _read_slice_files(group: Sequence[Path], options: ImageOptions) -> Image:
    names = {path: name for path in group if (name := parse_slice_name(path.name))}
    with prefix_errors(group[0]):
        channels = sorted({name.channel for name in names.values()})
        if len(channels) > 1 or (channels != [0] and str(options.channel) == str(channels[0])):
            names = _select_channel_files(names, channels, options.channel)
            options = structs.replace(options, channel=None)
        ordered = sorted(names, key=lambda path: names[path].z)
        for lower, upper in itertools.pairwise(ordered):
            if names[upper].z != names[lower].z + 1:
                gap = f"between {lower.name} and {upper.name}"
                raise InputError(f"slices are missing or repeated {gap}; rename the files if they are not a stack")
    return replace(_stack_slices(ordered, options), step=names[ordered[0]].time)


def _select_channel_files(
    names: dict[Path, SliceName], channels: list[int], choice: int | str | None
) -> dict[Path, SliceName]:
    if not str(choice).isdecimal() or int(str(choice)) not in channels:
        raise InputError(f"its stack has the channels {', '.join(map(str, channels))}; choose one with --channel")
    selected = {path: name for path, name in names.items() if name.channel == int(str(choice))}
    if len(selected) < len({name.z for name in names.values()}):
        raise InputError(f"channel {choice} of its stack has fewer slices than the others")
    return selected


def _stack_slices(paths: list[Path], options: ImageOptions) -> Image:
    first = _read_slice(paths[0], options)
    shape = (len(paths), *first.pixels.shape)
    with prefix_errors(paths[0]):
        check_size(dict(zip("ZYX", shape, strict=True)), len(paths) * first.pixels.nbytes)
    stack = np.empty(shape, first.pixels.dtype)
    for z, path in enumerate(paths):
        pixels = _read_slice(path, options).pixels if z else first.pixels
        if pixels.shape != shape[1:]:
            raise InputError(f"{path}: this slice is {pixels.shape}, but {paths[0].name} is {shape[1:]}")
        stack = stack.astype(np.result_type(stack, pixels), copy=False)
        stack[z] = pixels
    return replace(first, pixels=stack) if len(paths) > 1 else first


def _read_slice(path: Path, options: ImageOptions) -> Image:
    with _open_loaders(path, structs.replace(options, series=False)) as loaders:
        if len(loaders) > 1 or (image := loaders[0]()).pixels.ndim != 2:
            raise InputError("it is named like one slice of a stack but holds several images; rename it")
        return image
