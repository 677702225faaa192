"""PNG, JPEG and BMP. Their resolution fields are for printing, so they are not a scale."""

import re
from pathlib import Path
from typing import Any, BinaryIO

import imagecodecs
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags
from PIL.BmpImagePlugin import BmpImageFile
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile

from phasewatch.readers.images.scene import Scale, Scene, TruncatedImageError, check_size
from phasewatch.readers.images.side_files import parse_maker_note, read_side_file_scale
from phasewatch.readers.images.tiff_scale import parse_fei_xml

# By first byte: the header parser, and the marker that follows the last pixel.
_FORMATS = {
    b"\x89": (PngImageFile, b"IEND\xaeB`\x82"),
    b"\xff": (JpegImageFile, b"\xff\xd9"),
    b"B": (BmpImageFile, b""),
}


def list_scenes(file: BinaryIO, path: Path) -> list[Scene]:
    parser, end_marker = _FORMATS[file.read(1)]
    file.seek(0)
    bitmap = parser(file)
    header_end = file.tell()  # a JPEG's header may hold a thumbnail, with its own end marker
    check_size({"Y": bitmap.height, "X": bitmap.width}, path.stat().st_size)
    file.seek(0)
    content = file.read()
    if content.rfind(end_marker, header_end) < 0:
        raise TruncatedImageError(f"its {bitmap.format} end marker is missing")
    pixels: NDArray[Any]
    if bitmap.format == "PNG":
        pixels = imagecodecs.png_decode(content)  # Pillow would reduce 16-bit color to 8 bits
    else:
        pixels = np.asarray(bitmap if bitmap.mode in ("L", "RGB") else bitmap.convert("RGB"))
    scale = _read_embedded_scale(bitmap, content) or read_side_file_scale(path, *bitmap.size) or Scale()
    return [Scene(dict(zip("YXS", pixels.shape, strict=False)), pixels.dtype, lambda _: pixels, scale=scale)]


def _read_embedded_scale(bitmap: Any, content: bytes) -> Scale | None:
    if phenom_xml := re.search(rb"(?s)<FeiImage[ >].*</FeiImage>", content):
        return parse_fei_xml(phenom_xml[0].decode("utf-8", "replace"), bitmap.width)
    if bitmap.format != "JPEG":
        return None
    return parse_maker_note(bitmap.getexif().get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.MakerNote), *bitmap.size)
