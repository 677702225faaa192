"""Mackay icosahedra. A frame's species are each particle's true class."""

import itertools

import numpy as np
from numpy.random import Generator
from scipy.spatial import ConvexHull

from phasewatch import Frame

CLASSES = "fcc", "twin", "fivefold", "surface"


def make_mackay_icosahedron(shell_count: int, random: Generator, jitter: float) -> Frame:
    """Return twenty fcc tetrahedra around one particle, with radial spacing 1 and Gaussian `jitter` per axis.

    Each site is a sum of the three corners of its tetrahedron. With all three it lies inside, with
    two on a twin plane, with one or none on a five-fold axis; the outermost shell is surface.
    """
    golden_ratio = (1 + 5**0.5) / 2
    corners = np.array([np.roll([0, a, b * golden_ratio], n) for a in (-1, 1) for b in (-1, 1) for n in range(3)])
    corners /= np.linalg.norm(corners[0])
    sites = set()
    for face in ConvexHull(corners).simplices:
        for counts in itertools.product(range(shell_count + 1), repeat=3):
            if sum(counts) <= shell_count:
                sites.add(tuple(sorted(np.repeat(face, counts).tolist())))
    sorted_sites = sorted(sites)
    positions = np.array([corners[list(site)].sum(axis=0) for site in sorted_sites])
    names = [CLASSES[3 if len(site) == shell_count else 3 - max(len(set(site)), 1)] for site in sorted_sites]
    return Frame(positions + random.normal(0, jitter, positions.shape), species=names)
