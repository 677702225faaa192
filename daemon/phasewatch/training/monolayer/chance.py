"""Random variates and noise fields for synthetic images."""

import math
from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

FloatImage = NDArray[Any]  # float32 or float64
_FIELD_SIDE = 512


class Chance:
    """A random number generator, seeded by any number of non-negative integers, with fast scalar variates."""

    def __init__(self, *seed: int) -> None:
        self.rng = np.random.default_rng(seed)

    def bernoulli(self, probability: float) -> bool:
        return self.rng.random() < probability

    def uniform(self, low: float, high: float) -> float:
        return low + (high - low) * self.rng.random()

    def log_uniform(self, low: float, high: float) -> float:
        return low * (high / low) ** self.rng.random()

    def uniform_or_zero(self, probability: float, low: float, high: float) -> float:
        """Return a uniform variate with `probability`, otherwise 0."""
        return self.uniform(low, high) if self.bernoulli(probability) else 0.0

    def sign(self) -> int:
        return 1 if self.bernoulli(0.5) else -1

    def integer(self, count: int) -> int:
        return int(count * self.rng.random())

    def noise_field(self, side: int, correlation_length: float) -> FloatImage:
        """Return (side, side) Gaussian noise of unit variance, with `correlation_length` in pixels."""
        tile = _make_periodic_field(round(3 * math.log2(max(correlation_length, 0.3))))
        if side > _FIELD_SIDE:
            tile = np.tile(tile, (side // _FIELD_SIDE + 1,) * 2)
        top, left = self.integer(_FIELD_SIDE), self.integer(_FIELD_SIDE)
        return tile[top : top + side, left : left + side] * np.float32(self.sign())


@cache
def _make_periodic_field(third_octaves: int) -> FloatImage:
    """Cached, because cropping a field is much faster than filtering new noise."""
    white = np.random.default_rng(third_octaves + 100).standard_normal((_FIELD_SIDE, _FIELD_SIDE))
    frequency = np.hypot(np.fft.fftfreq(_FIELD_SIDE)[:, None], np.fft.rfftfreq(_FIELD_SIDE))
    noise_field = np.fft.irfft2(np.fft.rfft2(white) * np.exp(-2 * (np.pi * frequency * 2 ** (third_octaves / 3)) ** 2))
    return np.tile((noise_field - noise_field.mean()) / noise_field.std(), (2, 2)).astype(np.float32)


def blur_image(image: FloatImage, sigma: float) -> FloatImage:
    return np.asarray(cv2.GaussianBlur(image, (0, 0), sigma), np.float32)
