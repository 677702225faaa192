"""Random training crops of annotated images."""

import math

import cv2
import numpy as np

from phasewatch.imaging.preprocessing import convert_to_uint8, normalize_intensity, rescale_points, resize_image
from phasewatch.training.monolayer.annotations import AnnotatedImage
from phasewatch.training.monolayer.chance import Chance
from phasewatch.training.monolayer.rendering import render_random_example
from phasewatch.training.monolayer.targets import Example

_SYNTHETIC_FRACTION = 0.4  # prevents catastrophic forgetting


class CropSampler:
    def __init__(self, images: list[AnnotatedImage]) -> None:
        self._images = [(convert_to_uint8(normalize_intensity(image.pixels)), image.discs) for image in images]
        self._pyramid_cache: dict[tuple[int, int], np.ndarray] = {}

    def sample_crop(self, random: Chance, side: int) -> Example:
        if random.bernoulli(_SYNTHETIC_FRACTION):
            return render_random_example(random, side)
        index = random.integer(len(self._images))
        pixels, discs = self._images[index]
        zoom, crop_center = random.log_uniform(0.25, 1.4), random.rng.random(2) * pixels.shape[::-1]
        if len(discs) and random.bernoulli(0.75):  # otherwise a random position, for negative examples
            *center, radius = discs[random.integer(len(discs))]
            zoom = random.log_uniform(5, 20) / radius
            crop_center = center + random.rng.uniform(-0.4, 0.4, 2) * side / zoom

        octave = max(0, math.floor(-math.log2(zoom)))
        if (index, octave) not in self._pyramid_cache:
            self._pyramid_cache[index, octave] = resize_image(pixels, 0.5**octave)
        source = self._pyramid_cache[index, octave]
        crop_center = rescale_points(crop_center, pixels.shape, source.shape)
        angle = random.uniform_or_zero(0.5, 0, 90)
        transform = np.asarray(cv2.getRotationMatrix2D(crop_center.tolist(), angle, zoom * 2**octave), float)
        transform[:, 2] += side / 2 - crop_center
        crop = cv2.warpAffine(source, transform, (side, side), borderValue=float(np.median(source[::8, ::8])))
        centers = rescale_points(discs[:, :2], pixels.shape, source.shape) @ transform[:, :2].T + transform[:, 2]
        crop_discs = np.c_[centers, discs[:, 2] * zoom]
        return np.asarray(crop, np.uint8), crop_discs[
            (np.abs(centers - side / 2) < side / 2 + crop_discs[:, 2:3]).all(axis=1)
        ]
