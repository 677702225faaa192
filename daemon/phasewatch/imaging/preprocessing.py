"""Validation, intensity normalization and resampling of 2D images."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import Frame, Image

MAX_PIXELS = 16384**2  # for arrays passed from Python, which bypass the limit of the readers
MAX_PIXEL_ASPECT = 1.5
_SAMPLE_PIXELS = 1 << 18
_OUTLIER_FRACTION = 2e-4  # excluded at each end of the range, for hot pixels


def validate_micrograph(item: Frame | Image) -> Image:
    """Return `item` if it is a 2D image with roughly square pixels; otherwise raise InputError."""
    if not isinstance(item, Image):
        raise InputError("this model takes 2D images, not particle coordinates")
    shape = item.pixels.shape
    if len(shape) != 2 or not item.pixels.size:
        raise InputError(
            f"this model takes 2D images, not shape {shape}; label a stack with a model such as 'spheres', "
            "or give --pages time if its pages are time points"
        )
    if item.pixels.size > MAX_PIXELS:
        raise InputError(f"the image has {item.pixels.size} pixels; the limit is {MAX_PIXELS}")
    _, height, width = item.voxel_nm
    if max(height / width, width / height) > MAX_PIXEL_ASPECT:
        raise InputError(f"the pixels are {width:g} nm wide and {height:g} nm high; they must be roughly square")
    return item


def crop_to_region(image: Image) -> tuple[NDArray, NDArray]:
    """Return the pixels in the region of interest of a 2D or 3D `image`, and the x, y of its first pixel."""
    rows, columns = image.pixels.shape[-2:]
    left, top, width, height = image.detection.region or (0, 0, columns, rows)
    if left >= columns or top >= rows:
        raise InputError(f"the region starts at x={left}, y={top}, outside the image of {columns} x {rows} pixels")
    return image.pixels[..., top : top + height, left : left + width], np.array([left, top])


def extract_plane(image: Image) -> tuple[NDArray[np.float32], NDArray]:
    """Return the normalized region of interest of a 2D `image` with square pixels, and the x, y of its first pixel."""
    pixels, origin = crop_to_region(validate_micrograph(image))
    plane, (_, height, width) = normalize_intensity(pixels), image.voxel_nm
    if not math.isfinite(stretch := height / width) or (rows := round(len(plane) * stretch)) == len(plane):
        return plane, origin
    return np.asarray(cv2.resize(plane, (plane.shape[1], rows)), np.float32), origin * (1, stretch)


def get_pixel_size(image: Image) -> float:
    """Return the pixel width in nanometres, or 1 if the scale is unknown."""
    return image.voxel_nm[2] if math.isfinite(image.voxel_nm[2]) else 1.0


def normalize_intensity(pixels: NDArray) -> NDArray[np.float32]:
    """Return (pixels - median) / robust range. Non-finite pixels become 0."""
    plane = pixels.astype(np.result_type(pixels.dtype, np.float32), order="C")
    if pixels.dtype.kind == "f" and not (finite := np.isfinite(plane)).all():
        plane[~finite] = np.median(plane[finite]) if finite.any() else 0
    stride = math.ceil(math.sqrt(plane.size / _SAMPLE_PIXELS))
    sample = np.sort(plane[::stride, ::stride], axis=None)  # several times faster than np.percentile's partitions
    low, median, high = _get_range_and_median(sample)
    # Saturated text would set the range of 16-bit data that use a small part of it.
    if (unsaturated := sample[(sample > low) & (sample < high)]).size > sample.size / 2:
        unsaturated_low, _, unsaturated_high = _get_range_and_median(unsaturated)
        if 0 < unsaturated_high - unsaturated_low < (high - low) / 3:
            low, high = unsaturated_low, unsaturated_high
    plane -= float(median)
    plane /= float(high - low or np.ptp(plane) or 1)
    return plane.clip(-1.5, 1.5, out=plane).astype(np.float32, copy=False)


def _get_range_and_median(ordered: NDArray) -> NDArray:
    outlier_count = round(_OUTLIER_FRACTION * len(ordered))
    return ordered[[outlier_count, len(ordered) // 2, -1 - outlier_count]]


def convert_to_uint8(plane: NDArray) -> NDArray[np.uint8]:
    """Map the range of `plane` to 0..255."""
    return np.asarray(cv2.normalize(plane, np.empty(0), 0, 255, cv2.NORM_MINMAX, cv2.CV_8U), np.uint8)


def resize_image(plane: NDArray, zoom: float) -> NDArray:
    """Return `plane` scaled by `zoom`, with its shape rounded to whole pixels."""
    size = max(1, round(plane.shape[1] * zoom)), max(1, round(plane.shape[0] * zoom))
    # For zoom > 0.5, bilinear interpolation does not alias and is several times faster than area averaging.
    interpolation = cv2.INTER_CUBIC if zoom > 1 else cv2.INTER_LINEAR if zoom > 0.5 else cv2.INTER_AREA
    return cv2.resize(plane, size, interpolation=interpolation)


def rescale_points(points: NDArray, shape: tuple[int, ...], new_shape: tuple[int, ...]) -> NDArray:
    """Convert (N, 2) x, y coordinates from an image of `shape` to the same image resized to `new_shape`."""
    return (points + 0.5) * np.divide(new_shape, shape)[::-1] - 0.5
