"""Encode discs as the training targets of the network."""

from collections.abc import Callable

import numba
import numpy as np
from numpy.typing import NDArray

from phasewatch.compute.jit import kernel
from phasewatch.imaging.network import OUTPUT_STRIDE, REFERENCE_RADIUS
from phasewatch.training.monolayer.chance import Chance

CROP_SIDE = 128
SMALL_CROP_SIDE = 32  # the coarsest views are this small, and their zero padding changes the predictions
_MIN_RADIUS, _MAX_RADIUS, _MAX_IGNORED_RADIUS = 2.3, 23.0, 32.0  # radii in pixels
_MAX_OUTSIDE_DISTANCE, _MAX_IGNORED_DISTANCE = 0.55, 0.9  # of a center from the image, in radii

type Example = tuple[NDArray[np.uint8], NDArray]  # pixels, and rows of x, y, radius
type ExampleRenderer = Callable[[Chance, int], Example]


def make_batch(render: ExampleRenderer, random: Chance, count: int, side: int) -> tuple[NDArray, NDArray]:
    """Return float16 median-subtracted images (count, 1, side, side) in units of 255, and their targets."""
    images, discs = zip(*(_flip_randomly(random, *render(random, side)) for _ in range(count)), strict=True)
    pixels = np.stack(images)[:, None].astype(np.float32)
    pixels -= np.median(pixels[..., ::8, ::8], axis=(2, 3), keepdims=True)
    targets = [_encode_targets(image_discs, side // OUTPUT_STRIDE) for image_discs in discs]
    return (pixels / 255).astype(np.float16), np.array(targets, np.float16)


def _flip_randomly(random: Chance, pixels: NDArray[np.uint8], discs: NDArray) -> Example:
    discs = discs.copy()
    for axis in (0, 1):
        if random.bernoulli(0.5):
            pixels, discs[:, 1 - axis] = np.flip(pixels, axis), len(pixels) - 1 - discs[:, 1 - axis]
    return pixels, discs


@kernel(allocates=True)
def _encode_targets(discs: NDArray, cell_count: int) -> NDArray[np.float32]:
    """Return the planes: center, x offset, y offset, log radius, center weight, geometry weight."""
    planes = np.zeros((6, cell_count, cell_count), np.float32)
    planes[4] = 1
    nearest = np.full((cell_count, cell_count), np.inf)
    for index in range(len(discs)):
        x, y, radius = discs[index]
        outside_distance = (
            np.hypot(x - _clip(x, cell_count * OUTPUT_STRIDE - 1), y - _clip(y, cell_count * OUTPUT_STRIDE - 1))
            / radius
        )
        if radius > _MAX_IGNORED_RADIUS or outside_distance > _MAX_IGNORED_DISTANCE:
            continue
        is_target = radius >= _MIN_RADIUS and radius <= _MAX_RADIUS and outside_distance <= _MAX_OUTSIDE_DISTANCE
        peak_x, peak_y = (
            _clip(x, (cell_count - 1) * OUTPUT_STRIDE),
            _clip(y, (cell_count - 1) * OUTPUT_STRIDE),
        )  # border cells predict outside centers
        size = max(radius, 6.5)  # the nearest cell always has target 1
        for row in range(
            max(0, int((peak_y - size) / OUTPUT_STRIDE)), min(cell_count, int((peak_y + size) / OUTPUT_STRIDE) + 2)
        ):
            for column in range(
                max(0, int((peak_x - size) / OUTPUT_STRIDE)), min(cell_count, int((peak_x + size) / OUTPUT_STRIDE) + 2)
            ):
                distance = np.hypot(peak_x - column * OUTPUT_STRIDE, peak_y - row * OUTPUT_STRIDE) / size
                if distance > 0.7 or distance > nearest[row, column]:
                    continue
                nearest[row, column] = distance
                center = min(1.0, (0.7 - distance) / 0.35)
                planes[0, row, column] = center
                planes[1, row, column] = (x - column * OUTPUT_STRIDE) / REFERENCE_RADIUS
                planes[2, row, column] = (y - row * OUTPUT_STRIDE) / REFERENCE_RADIUS
                planes[3, row, column] = np.log(radius / REFERENCE_RADIUS)
                planes[4, row, column] = is_target * min(1.0, REFERENCE_RADIUS / size)
                planes[5, row, column] = is_target * center * (1 - outside_distance) ** 2 * REFERENCE_RADIUS / size
    return planes


@numba.njit(inline="always")
def _clip(value: float, highest: int) -> float:
    return min(max(value, 0.0), highest)
