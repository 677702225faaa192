"""Synthetic 3D stacks with known sphere centers. Lengths are (z, y, x) in nanometres."""

import numpy as np
from scipy import ndimage
from scipy.spatial import cKDTree

VOXEL = np.array([80.0, 30.0, 30.0])
DIAMETER = 478.0


def make_lattice(*cells, jitter=0.03, seed=0):
    """Nearly touching fcc, in diameters."""
    basis = np.array([[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]]) / 2
    points = (np.array(list(np.ndindex(*np.broadcast_to(cells, 3))))[:, None] + basis).reshape(-1, 3) * 1.08 * 2**0.5
    return points + np.random.default_rng(seed).uniform(-jitter, jitter, points.shape)


def make_jammed_packing(count, *, spread=0.15, fraction=0.6, seed=0):
    """The centres and radii of a jammed packing of mixed sizes, in diameters."""
    random = np.random.default_rng(seed)
    radii = random.lognormal(np.log(0.5), spread, count).clip(max=0.7)
    side = np.cbrt(4 / 3 * np.pi * np.sum(radii**3) / fraction)
    points = random.uniform(0, side, (count, 3))
    for _ in range(150):  # overlapping spheres push each other away
        first, second = cKDTree(points, boxsize=side).query_pairs(2 * radii.max(), output_type="ndarray").T
        separation = (points[first] - points[second] + side / 2) % side - side / 2
        push = (
            0.45
            * separation
            * np.maximum((radii[first] + radii[second]) / np.linalg.norm(separation, axis=1) - 1, 0)[:, None]
        )
        np.add.at(points, first, push)
        np.add.at(points, second, -push)
        points %= side
    return points, radii


def draw_cores(points, *, photons=25, fading=6000.0, seed=0):
    """A STED stack of core-shell spheres of uneven brightness, with haze and shot noise; and their centres."""
    random = np.random.default_rng(seed)

    def render_core(_, offsets):
        squared = sum((offset / width) ** 2 for offset, width in zip(offsets, (120, 70, 70), strict=True))
        return random.uniform(0.6, 1.4) * np.exp(-squared / 2)

    intensity, centers = _render_shapes(points, render_core)
    intensity += ndimage.uniform_filter(intensity, 31)
    return _add_shot_noise(intensity, photons, fading, random), centers


def draw_balls(points, *, radii=0.49, dark=False, coverslip=0, photons=30, fading=6000.0, seed=0):
    """A confocal stack of fully dyed spheres, or of undyed ones in a dyed liquid above `coverslip` dark slices."""
    radii = np.broadcast_to(radii, len(points)) * DIAMETER

    def render_ball(index, offsets):
        return np.clip((radii[index] - np.sqrt(sum(offset**2 for offset in offsets))) / 50 + 0.5, 0, 1)

    intensity, centers = _render_shapes(points, render_ball)
    if dark:
        intensity = np.clip(1 - intensity, 0, 1)
        intensity[:coverslip] = 0
    intensity = ndimage.gaussian_filter(intensity, np.array([90, 40, 40]) / VOXEL)
    return _add_shot_noise(intensity, photons, fading, np.random.default_rng(seed)), centers


def _render_shapes(points, render_shape):
    centers = (points - points.min(axis=0) + 1) * DIAMETER
    intensity = np.zeros(np.ceil((centers.max(axis=0) + DIAMETER) / VOXEL).astype(int), np.float32)
    for index, center in enumerate(centers):
        box = tuple(
            map(slice, ((center - 420) // VOXEL).astype(int), ((center + 420) // VOXEL + 1).astype(int), strict=False)
        )
        intensity[box] += render_shape(index, [i * VOXEL[axis] - center[axis] for axis, i in enumerate(np.ogrid[box])])
    return intensity, centers


def _add_shot_noise(intensity, photons, fading, random):
    stack = np.empty(intensity.shape, np.uint16)
    for z, plane in enumerate(intensity):
        stack[z] = random.poisson(photons * np.exp(-z * VOXEL[0] / fading) * plane + 2)
    return stack
