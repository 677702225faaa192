"""TIFF files: plain, multi-page, ImageJ, OME and instrument-specific."""

import json
import math
import struct
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from tifffile import PHOTOMETRIC, TiffFile

from phasewatch.readers.images import ome
from phasewatch.readers.images.scene import SECONDS, Scale, Scene, TruncatedImageError
from phasewatch.readers.images.side_files import read_side_file_scale
from phasewatch.readers.images.tiff_scale import read_embedded_scale
from phasewatch_schemas.errors import InputError

_AXES = {"I": "Q", "E": "C", "H": "C"}  # tifffile's letters for a sequence, a wavelength and a lifetime


def list_scenes(file: BinaryIO, path: Path) -> list[Scene]:
    tiff: Any = TiffFile(file, is_mmstack=False)
    _check_page_chain(tiff)
    ome_images = ome.parse_images(tiff.ome_metadata) if tiff.is_ome else []
    if any(image.spans_files for image in ome_images):
        tiff.is_ome = False  # otherwise every file of the set would yield the whole set
        ome_images = [image for image in ome_images if image.local_sizes is not None]
    elif (declared := sum(image.plane_count for image in ome_images)) > len(tiff.pages):
        raise TruncatedImageError(f"it has {len(tiff.pages)} of at least {declared} pages")
    all_series = [series for series in tiff.series if not _is_thumbnail(series, tiff.series[0])]
    _check_declared_planes(tiff, all_series)
    if len(ome_images) != len(all_series):
        ome_images = [ome.OmeImage()] * len(all_series)
    return [_build_scene(tiff, series, image, path) for series, image in zip(all_series, ome_images, strict=True)]


def _is_thumbnail(series: Any, first: Any) -> bool:
    return series is not first and series.keyframe.is_reduced


def _check_page_chain(tiff: Any) -> None:
    """tifffile stops silently at a page that points past the end of the file."""
    if not len(tiff.pages):
        raise TruncatedImageError("it has no page")
    tiff.filehandle.seek(tiff.pages.next_page_offset)
    pointer = tiff.filehandle.read(tiff.tiff.offsetsize)
    if len(pointer) == tiff.tiff.offsetsize and struct.unpack(tiff.tiff.offsetformat, pointer)[0]:
        raise TruncatedImageError(f"page {len(tiff.pages) + 1} is missing")


def _check_declared_planes(tiff: Any, all_series: list[Any]) -> None:
    """With pages missing, tifffile drops the description and returns the existing pages."""
    first = tiff.pages.first
    if tiff.is_imagej and not tiff.is_ome:
        declared = tiff.imagej_metadata.get("images", 1) * first.imagelength * first.imagewidth
    elif (first.shaped_description or "").startswith("{"):
        declared = math.prod(json.loads(first.shaped_description)["shape"])
    else:
        return
    if (actual := sum(series.size for series in all_series)) < declared:
        raise TruncatedImageError(f"it has {actual // first.size} of its {declared // first.size} pages")


def _build_scene(tiff: Any, series: Any, ome_image: ome.OmeImage, path: Path) -> Scene:
    keyframe = series.keyframe
    if keyframe.photometric in (PHOTOMETRIC.SEPARATED, PHOTOMETRIC.CIELAB):
        raise InputError(f"{keyframe.photometric.name} color cannot be read; save it as grayscale or RGB")
    if keyframe.dtype is None:
        raise InputError(f"a sample type of {keyframe.bitspersample} bits is not supported; the file may be corrupt")
    sizes, outer_ndim = _get_axes(series, ome_image)
    counts = list(sizes.values())[:outer_ndim]
    _check_pixels_present(tiff, series, math.prod(counts))
    table = _get_gray_table(tiff, keyframe)

    def read_block(index: tuple[int, ...]) -> NDArray[Any]:
        page_index = int(np.ravel_multi_index(index, counts)) if counts else 0
        if series.dataoffset is None:
            pixels = series[page_index].asarray(maxworkers=1)
        else:  # contiguous; in ImageJ files over 4 GB, only the first plane has a page
            tiff.filehandle.seek(series.dataoffset + page_index * keyframe.nbytes)
            pixels = tiff.filehandle.read_array(tiff.byteorder + keyframe.dtype.char, keyframe.size)
        return pixels if table is None else table[pixels.view(np.uint8) if pixels.dtype == bool else pixels]

    scale = read_embedded_scale(tiff, keyframe, ome_image.scale) or read_side_file_scale(
        path, keyframe.imagewidth, keyframe.imagelength
    )
    imagej = tiff.imagej_metadata or {}
    interval = imagej.get("finterval", math.nan) * SECONDS.get(imagej.get("tunit", "s"), math.nan)
    lsm = tiff.lsm_metadata or {}
    interval = lsm.get("TimeIntervall") or interval
    return Scene(
        sizes,
        keyframe.dtype if table is None else table.dtype,
        read_block,
        outer_ndim,
        series.name or "",
        scale or Scale(),
        ome_image.channel_names or lsm.get("ChannelColors", {}).get("ColorNames", ()),
        ome_image.interval if math.isnan(interval) else interval,
    )


def _get_axes(series: Any, ome_image: ome.OmeImage) -> tuple[dict[str, int], int]:
    """Return the axis sizes, and how many leading axes index pages."""
    keyframe = series.keyframe
    axes = list(zip(series.axes, series.shape, strict=True))
    if ome_image.local_sizes and math.prod(ome_image.local_sizes.values()) == len(series):
        axes = [*ome_image.local_sizes.items(), *zip(keyframe.axes, keyframe.shape, strict=True)]
    is_color = keyframe.photometric in (PHOTOMETRIC.RGB, PHOTOMETRIC.YCBCR) or any(keyframe.extrasamples)
    letters = _AXES if is_color else {**_AXES, "S": "C"}
    sizes: dict[str, int] = {}
    for letter, size in axes:
        name = letters.get(letter, letter)
        if size > 1 or name in "XY":
            sizes[name + str(len(sizes)) if name in sizes else name] = size
    lengths = list(sizes.values())
    for outer_ndim in range(len(lengths)):
        if math.prod(lengths[outer_ndim:]) == keyframe.size:
            return sizes, outer_ndim
    raise TruncatedImageError("a page has no pixels")


def _check_pixels_present(tiff: Any, series: Any, count: int) -> None:
    """tifffile fills pages and strips that are missing with zeros."""
    if series.dataoffset is not None:
        if (missing := series.dataoffset + series.nbytes - tiff.filehandle.size) > 0:
            raise TruncatedImageError(f"{missing:,} bytes of pixels are missing")
        return
    for page_index in range(count):
        page = series[page_index] if page_index < len(series) else None
        strips = [] if page is None else list(zip(page.dataoffsets, page.databytecounts, strict=True))
        if not strips or not all(0 < start < start + length <= tiff.filehandle.size for start, length in strips):
            raise TruncatedImageError(f"page {page_index + 1} of {count} lacks pixels")


def _get_gray_table(tiff: Any, page: Any) -> NDArray[Any] | None:
    """Return the lookup table from stored values to gray levels, or None if they are equal."""
    only_for_display = tiff.is_imagej or tiff.is_lsm
    if page.photometric == PHOTOMETRIC.PALETTE and not only_for_display:
        gray = np.rint(page.colormap.mean(axis=0)).astype(np.uint16)
        return (gray >> 8 if gray.max() > 255 else gray).astype(np.uint8) if page.bitspersample <= 8 else gray
    inverted = page.photometric == PHOTOMETRIC.MINISWHITE and "PhotometricInterpretation" in page.tags
    if page.dtype == bool:
        return np.array([255, 0] if inverted else [0, 255], np.uint8)
    if inverted and page.dtype.kind == "u" and page.bitspersample <= 16:
        return np.arange(2**page.bitspersample, dtype=page.dtype)[::-1]
    return None
