"""The display pixels of an image: an 8-bit copy without markings, on which the dashboard draws the detections.

They are stored as a TIFF file with one page a slice. The JSON in its ImageDescription tag has the `ImageGeometry`.
"""

import io
import math
import struct
from typing import NamedTuple

import msgspec
import numpy as np
import tifffile
from numpy.typing import NDArray

from phasewatch.imaging.preprocessing import convert_to_uint8, get_pixel_size, normalize_intensity, resize_image
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import Image

# The slices of a larger image are reduced to fit. A time series has the lowest limit, since it has no end.
MAX_STILL_IMAGE_PIXELS = 16384**2
MAX_STILL_STACK_PIXELS = 1 << 26
MAX_SERIES_PIXELS = 1 << 22
MAX_LOSSLESS_PIXELS = 1 << 24  # of a still; larger ones and time series are compressed as JPEG
JPEG_QUALITY = 85
_MAX_UNTILED_SIDE = 1 << 15  # JPEG limits a side to 65,500 pixels


class ImageGeometry(msgspec.Struct, frozen=True):
    """The original image, whose extent the display pixels cover. The field names are stored in runs."""

    image_shape: tuple[int, int, int]  # z, y, x; a 2D image has one slice
    voxel: tuple[float, float, float]  # z, y, x in the unit of the positions
    region: tuple[int, int, int, int] | None  # `DetectionOptions.region`

    @classmethod
    def from_image(cls, image: Image) -> ImageGeometry:
        voxel = np.nan_to_num(image.voxel_nm, nan=get_pixel_size(image))
        return cls((1, *image.pixels.shape)[-3:], tuple(voxel.tolist()), image.detection.region)  # type: ignore[arg-type]


class DisplayPixels(NamedTuple):
    volume: NDArray[np.uint8]  # (Z, Y, X)
    geometry: ImageGeometry


def encode_display_tiff(image: Image) -> bytes:
    """Return the display pixels of a 2D image or a stack as a TIFF file. All slices share one intensity scale."""
    geometry, is_series = ImageGeometry.from_image(image), image.step is not None
    max_still_pixels = MAX_STILL_IMAGE_PIXELS if image.pixels.ndim == 2 else MAX_STILL_STACK_PIXELS
    zoom = math.sqrt((MAX_SERIES_PIXELS if is_series else max_still_pixels) / image.pixels.size)
    volume = image.pixels.reshape(geometry.image_shape)
    if zoom < 1:
        volume = np.stack([resize_image(plane.astype(np.float32), zoom) for plane in volume])
    volume = convert_to_uint8(normalize_intensity(volume.reshape(-1, volume.shape[2]))).reshape(volume.shape)
    is_lossless = not is_series and volume.size <= MAX_LOSSLESS_PIXELS
    buffer = io.BytesIO()
    tifffile.imwrite(
        buffer,
        volume,
        photometric="minisblack",
        compression="zstd" if is_lossless else "jpeg",
        compressionargs={"level": 1 if is_lossless else JPEG_QUALITY},
        predictor=is_lossless,
        tile=(256, 256) if volume.shape[2] > _MAX_UNTILED_SIDE else None,
        metadata=msgspec.to_builtins(geometry, enc_hook=int),  # a region may hold numpy integers
        maxworkers=1,
    )
    return buffer.getvalue()


def decode_display_tiff(data: bytes) -> DisplayPixels:
    """Invert `encode_display_tiff`. Raises InputError if `data` is corrupt."""
    try:
        with tifffile.TiffFile(io.BytesIO(data)) as file:
            geometry = msgspec.json.decode(file.pages.first.description, type=ImageGeometry)
            series = file.series[0]
            if series.ndim != 3 or series.dtype != np.uint8 or series.size > MAX_STILL_IMAGE_PIXELS:
                raise ValueError(f"expected a uint8 volume within the size limit, got {series.dtype} {series.shape}")
            return DisplayPixels(series.asarray(maxworkers=1), geometry)
    except (ValueError, RuntimeError, struct.error) as error:  # what tifffile and its codecs raise
        raise InputError(f"the frame's display pixels are corrupt: {error}") from None
