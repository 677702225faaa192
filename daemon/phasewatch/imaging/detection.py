"""The input constraints and the result of a detector."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phasewatch_schemas.frame import Frame
from phasewatch_schemas.images import DetectionOptions

MIN_PROBABILITY = 0.5  # of a candidate that is reported as a particle
MIN_DRIFT_LINKS = 4  # with fewer linked particles, drift cannot be distinguished from diffusion


class Constraints(NamedTuple):
    """The user's overrides, with radii in pixels."""

    sign: int = 0  # 1 for bright particles, -1 for dark, 0 for either
    min_radius: float = 0.0
    max_radius: float = math.inf

    @classmethod
    def from_options(cls, options: DetectionOptions, pixel_size: float) -> Constraints:
        radii = (diameter / 2 / pixel_size for diameter in options.diameter or (0, math.inf))
        return cls({None: 0, "bright": 1, "dark": -1}[options.polarity], *radii)

    def allows_radius(self, radius: NDArray) -> NDArray[np.bool_]:
        return (radius >= self.min_radius) & (radius <= self.max_radius)


class DetectionResult(NamedTuple):
    """The N candidates of a 2D detector, including those below MIN_PROBABILITY."""

    discs: NDArray  # (N, 3) x, y, radius in pixels
    probability: NDArray  # (N,) that the candidate is a particle
    elongation: NDArray  # (N,) apparent length / width

    def select_rows(self, index: NDArray) -> DetectionResult:
        return DetectionResult(*(column[index] for column in self))


class ImageParticles(NamedTuple):
    """The N particles of an image or a stack."""

    frame: Frame
    confidence: NDArray[np.float32]  # (N,) probability that the detection is a round particle
    cut: NDArray[np.bool_]  # (N,) whether it crosses the border
    doubt: str  # why the overlay should be inspected; empty if there is no reason


def compute_typical_radius(radii: NDArray) -> float:
    """Return the area-weighted median radius, which is insensitive to small debris."""
    return float(np.quantile(radii, 0.5, weights=radii**2, method="inverted_cdf"))
