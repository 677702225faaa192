"""Measurements on polar samples around discs."""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import map_coordinates

from phasewatch.imaging.assemblies import crosses_border
from phasewatch.imaging.preprocessing import rescale_points, resize_image

_MIN_OCTAVE_SIDE = 20  # pixels
_MIN_ILLUMINATION_RADIUS = 0.2  # of the shorter side
_MIN_EDGE_STEP = 0.33  # of the range of the radial profile
_ELONGATION_RINGS = np.arange(0.55, 1.5, 0.125)  # in radii
_ELONGATION_ANGLES = 32


def build_pyramid(plane: NDArray[np.float32]) -> list[NDArray]:
    """Return `plane` and its successive halvings."""
    pyramid = [plane]
    while min(pyramid[-1].shape) >= 2 * _MIN_OCTAVE_SIDE:
        pyramid.append(resize_image(pyramid[-1], 0.5))
    return pyramid


def sample_rings(
    pyramid: list[NDArray], discs: NDArray, rings: NDArray, angle_count: int, min_radius: float
) -> NDArray:
    """Return (N, rings, angles) intensities, from the smallest octave in which each disc has `min_radius` pixels."""
    samples = np.zeros((len(discs), len(rings), angle_count), np.float32)
    unit_offsets = rings[:, None] * np.exp(2j * np.pi * np.arange(angle_count) / angle_count)
    disc_octave = np.log2(discs[:, 2] / min_radius).astype(int).clip(0, len(pyramid) - 1)
    for octave in np.unique(disc_octave).tolist():
        selected = discs[disc_octave == octave]
        x, y = rescale_points(selected[:, :2], pyramid[0].shape, pyramid[octave].shape).T[..., None, None]
        offsets = selected[:, 2, None, None] / 2**octave * unit_offsets
        points = y + offsets.imag, x + offsets.real
        samples[disc_octave == octave] = map_coordinates(pyramid[octave], points, order=1, mode="nearest")
    return samples


def is_illumination(pyramid: list[NDArray], discs: NDArray) -> NDArray[np.bool_]:
    """Return which discs are large and have no edge; at low resolution, vignetting resembles a particle."""
    result = discs[:, 2] > max(_MIN_ILLUMINATION_RADIUS * min(pyramid[0].shape), 12)
    profiles = sample_rings(pyramid, discs[result], np.arange(0.2, 1.41, 0.05), 32, 16).mean(axis=2)
    edge_step = np.abs(profiles[:, 12:] - profiles[:, 9:-3]).max(axis=1)  # over 0.15 radii, from 0.65 radii outward
    result[result] = edge_step < _MIN_EDGE_STEP * np.ptp(profiles, axis=1)
    return result


def measure_elongation(pyramid: list[NDArray], discs: NDArray) -> NDArray:
    """Return the (N,) aspect ratio of the ellipse that matches the direction of the edges around each disc.

    It is 1 for a circle, whatever its intensity profile, and about 1.4 for one end of a rod. Cut discs get 1.
    """
    samples = sample_rings(pyramid, discs, _ELONGATION_RINGS, _ELONGATION_ANGLES, 5)
    angle_step = 2 * np.pi / _ELONGATION_ANGLES
    radial = np.gradient(samples, _ELONGATION_RINGS[1] - _ELONGATION_RINGS[0], axis=1)[:, 1:-1]
    angular = (np.roll(samples, -1, axis=2) - np.roll(samples, 1, axis=2))[:, 1:-1] / (2 * angle_step)
    # On a contour of aspect ratio a, angular / radial = log(a) sin(2 angle). Fit that by least squares.
    harmonic = (radial * angular).sum(axis=1) @ np.exp(2j * angle_step * np.arange(_ELONGATION_ANGLES))
    log_aspect = 2 * np.abs(harmonic) / ((radial**2).sum(axis=(1, 2)) + 1e-9)
    return np.where(crosses_border(discs, pyramid[0].shape), 1, np.exp(log_aspect.clip(0, 2)))
