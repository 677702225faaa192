"""Detect image files and open them with the matching module."""

import importlib
import logging
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

from phasewatch.extras import require_extra
from phasewatch.readers.errors import translate_parser_errors
from phasewatch.readers.images.scene import Scene, TruncatedImageError
from phasewatch_schemas.errors import InputError


class _Format(NamedTuple):
    module: str  # has `list_scenes(file, path)`; imported on first use, together with its library
    suffixes: str
    magic: bytes | None = None  # a pattern for the first 12 bytes; None to go by the suffix
    optional_library: str = ""


_BITMAPS = _Format("bitmaps", ".png .jpg .jpeg .bmp", rb"\x89PNG|\xff\xd8\xff|BM")
_FORMATS = [
    _Format("mrc", ".mrc .mrcs"),
    _Format("ome_zarr", ".zarr", None, "zarr"),
    _BITMAPS,
    _Format("tiff", ".tif .tiff .btf .lsm", rb"II[*+]\0|MM\0[*+]"),
    _Format("leica", ".lif", rb"\x70\0\0\0"),
    _Format("abberior", ".obf .msr", rb"OMAS_BF\n"),
    _Format("gatan", ".dm3 .dm4", rb"\0\0\0[\3\4]"),
    _Format("zeiss", ".czi", rb"ZISRAWFILE"),
    _Format("nikon", ".nd2", rb"\xda\xce\xbe\x0a|\0\0\0\x0cjP", "nd2"),
    _Format("emd", ".emd", rb"\x89HDF"),
    _Format("tia", ".ser", rb"II\x97\x01", "rsciio"),
    _Format("video", ".avi .mp4 .mov", rb"RIFF....AVI |....(ftyp|moov|mdat|wide|free)", "av"),
]
_UNSUPPORTED_FORMATS = {
    ".zvi": "Zeiss ZVI",
    ".oib": "Olympus OIB",
    ".oif": "Olympus OIF",
    ".oir": "Olympus OIR",
    ".vsi": "Olympus VSI",
    ".lof": "Leica LOF",
    ".ims": "Imaris",
    ".ics": "Image Cytometry Standard",
    ".jp2": "JPEG 2000",
    ".gif": "GIF",
    ".webp": "WebP",
    ".heic": "HEIC",
}
_SUFFIXES = {suffix for image_format in _FORMATS for suffix in image_format.suffixes.split()} | {*_UNSUPPORTED_FORMATS}
BITMAP_SUFFIXES = _BITMAPS.suffixes.split()

# These libraries log the corruption that is reported as InputError.
for _library in ("tifffile", "liffile", "czifile", "imagecodecs"):
    logging.getLogger(_library).addHandler(logging.NullHandler())


def is_image(path: str | os.PathLike[str]) -> bool:
    """Return whether the suffix is that of an image. Unsupported formats count, so that users get an error."""
    return os.path.splitext(path)[1].lower() in _SUFFIXES  # noqa: PTH122  # faster than Path; called for every file


@contextmanager
def open_scenes(path: Path) -> Iterator[list[Scene]]:
    """Yield the series of a file, whose format is detected from its content. Corrupt data raise InputError."""
    with ExitStack() as cleanup:
        file = None if path.suffix.lower() == ".zarr" else cleanup.enter_context(path.open("rb"))
        image_format = _detect_format(file, path.suffix.lower())
        if image_format.optional_library:
            require_extra(image_format.optional_library, "formats", f"reading {path.suffix} files")
        module = importlib.import_module(f"{__package__}.{image_format.module}")
        with translate_parser_errors("the file is corrupt or truncated"):
            if not (scenes := module.list_scenes(file, path)):
                raise InputError("it contains no image")
            for scene in scenes:
                cleanup.callback(scene.close)
            yield scenes


def _detect_format(file: BinaryIO | None, suffix: str) -> _Format:
    if name := _UNSUPPORTED_FORMATS.get(suffix):
        raise InputError(f"{name} files cannot be read; export it as OME-TIFF, which keeps the scale")
    head = b""
    if file is not None:
        head = file.read(12)
        file.seek(0)
        if len(head) < 12 or not any(head):
            raise TruncatedImageError("it has no header")
    for image_format in _FORMATS:
        magic = image_format.magic
        if re.match(magic, head, re.DOTALL) if magic else suffix in image_format.suffixes.split():
            return image_format
    raise InputError(f"it starts with {head!r}, which is not a supported image format")
