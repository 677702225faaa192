"""Simple sphere images for tests and benchmarks, rendered independently of the training images."""

import numpy as np

from phasewatch.imaging.assemblies import CLASSES

# In diameters: two isolated particles, a dimer, a chain and a cluster.
_SCENE = [(1, 1), (7.2, 5.1), (3.5, 1), (4.5, 1), (1, 3), (1.3, 3.95), (1.9, 4.75), (5, 3), (6, 3), (5.5, 3.866)]
SCENE_CLASSES = ["chain", "cluster", "dimer", "isolated", "isolated"]


def render_spheres(discs, shape, *, noise=6, dark=True, seed=0):
    """Render absorbing spheres, given as rows of x, y, radius, on a bright background."""
    thickness = np.zeros(shape, np.float32)
    for x, y, radius in discs:
        rows, columns = (
            slice(max(0, int(center - radius)), min(side, max(0, int(center + radius) + 2)))
            for center, side in zip((y, x), shape, strict=True)
        )
        row, column = np.ogrid[rows, columns]
        thickness[rows, columns] += np.sqrt((1 - ((row - y) ** 2 + (column - x) ** 2) / radius**2).clip(0))
    intensity = (
        50 + 150 * np.exp(-3 * thickness) + noise * np.random.default_rng(seed).standard_normal(shape, np.float32)
    )
    return (intensity if dark else 255 - intensity).clip(0, 255).astype(np.uint8)


def make_scene(radius, **render_options):
    """Return an image with an assembly of every class, and its discs."""
    discs = np.c_[2 * radius * np.array(_SCENE), np.full(len(_SCENE), radius)]
    return render_spheres(discs, (round(13 * radius), round(17 * radius)), **render_options), discs


def make_packed_layer(side, radius, *, vacant=0.1, **render_options):
    """Return a square image of a close-packed layer with vacancies, and its discs."""
    row, column = np.indices((round(side / radius),) * 2).reshape(2, -1)
    discs = radius * np.c_[2 * column + row % 2 + 1.6, np.sqrt(3) * row + 1.6, np.ones(len(row))]
    kept = (discs[:, :2].max(axis=1) < side - 1.5 * radius) & (np.random.default_rng(0).random(len(row)) >= vacant)
    return render_spheres(discs[kept], (side, side), **render_options), discs[kept]


def get_class_names(labels):
    return sorted(CLASSES[label] for label in labels.assemblies.label)
