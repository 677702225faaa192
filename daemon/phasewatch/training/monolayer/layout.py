"""Particle positions for synthetic images: dispersed, aggregated or on a lattice."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phasewatch.compute.jit import kernel
from phasewatch.training.monolayer.chance import Chance

_PLACEMENT_ATTEMPTS = 24


class Layout(NamedTuple):
    """The geometry of a scene. A scalar applies to all particles."""

    discs: NDArray  # (N, 3), with the radius of the circle of equal area
    aspect: NDArray | float = 1.0  # length / width
    angle: NDArray | float = 0.0  # of the long axis, in radians
    layer: NDArray | int = 0  # in a pile, from the bottom


def generate_layout(random: Chance, side: int, radius: float) -> Layout:
    """Return a random scene of typical `radius` in pixels that covers a (side, side) image and its border."""
    kind = random.uniform(0, 1)
    if kind < 0.14:
        return Layout(_generate_lattice(random, side, radius))
    if kind < 0.21:
        return _generate_rods(random, side, radius)
    if kind < 0.27 and radius > 5:
        coverages = random.log_uniform(0.2, 0.9) * random.uniform(0.3, 0.8) ** np.arange(2 + random.integer(2))
        polydispersity = random.log_uniform(0.02, 0.15)
        layers = [generate_aggregates(random, side, radius, coverage, polydispersity) for coverage in coverages]
        return Layout(np.vstack(layers), layer=np.repeat(np.arange(len(layers)), list(map(len, layers))))
    discs = generate_aggregates(random, side, radius, random.log_uniform(0.015, 0.8), random.log_uniform(0.03, 0.4))
    if radius > 20 and random.bernoulli(0.15):  # large particles among small ones
        small = generate_aggregates(random, side, random.log_uniform(5, 14), random.log_uniform(0.05, 0.3), 0.15)
        if len(discs):  # up to three are satellites of the first large particle
            satellites = small[:3]
            direction = np.exp(2j * np.pi * (np.arange(len(satellites)) / 3 + random.uniform(0, 1)))
            satellites[:, :2] = discs[0, :2] + (discs[0, 2] + satellites[:, 2:]) * np.c_[direction.real, direction.imag]
        distance = np.linalg.norm(small[:, None, :2] - discs[:, :2], axis=2)
        discs = np.vstack([discs, small[(distance > discs[:, 2] + 0.8 * small[:, 2:]).all(axis=1)]])
    return Layout(discs)


def generate_aggregates(random: Chance, side: int, radius: float, coverage: float, polydispersity: float) -> NDArray:
    """Return (N, 3) dispersed or aggregated discs, with an area fraction of at most `coverage`."""
    span = side + 2 * radius
    count = int(np.clip(coverage * span**2 / (np.pi * radius**2), 1 + random.integer(4), side**2 / 90))
    radii = radius * np.exp(polydispersity * random.rng.standard_normal(count).clip(-2.2, 2.2))
    if random.bernoulli(0.1):
        radii[random.rng.random(count) < 0.4] *= random.uniform(0.35, 0.7)
    # Gaps are relative to the sum of two radii: positive with ligands, negative after drying.
    gap = random.uniform(0.02, 0.3) if random.bernoulli(0.25) else random.uniform(-0.1, 0.03)
    gaps = gap + random.log_uniform(0.01, 0.08) * random.rng.standard_normal(count)
    attaches = random.rng.random(count) < random.uniform_or_zero(0.85, 0.1, 1.1)
    overlaps = attaches & (random.rng.random(count) < random.uniform_or_zero(0.3, 0, 0.35))
    gaps[overlaps] = random.rng.uniform(-0.65, -0.15, overlaps.sum())
    packs_tightly = random.rng.random(count) < random.uniform(-0.2, 1.2)
    variates = random.rng.random((count, _PLACEMENT_ATTEMPTS, 2))
    return _place_particles(radii, gaps, attaches, packs_tightly, span, variates) - (radius, radius, 0)


def _generate_rods(random: Chance, side: int, radius: float) -> Layout:
    aspect, coverage = random.log_uniform(1.3, 4), random.log_uniform(0.08, 0.8)
    if random.bernoulli(0.4):  # aligned: an area-preserving stretch of a disc packing
        angle = random.uniform(0, np.pi)
        discs = generate_aggregates(random, 2 * side, radius, coverage, 0.08)
        x, y = (discs[:, :2] - side).T
        centers = (x * aspect**0.5 + 1j * y / aspect**0.5) * np.exp(1j * angle)
        return Layout(_crop_to_image(np.c_[centers.real, centers.imag, discs[:, 2]], side), aspect, angle)
    spacing = aspect**0.4
    discs = generate_aggregates(random, side, radius * spacing, coverage, 0.1) / (1, 1, spacing)
    is_rod = random.rng.random(len(discs)) < random.uniform(0.3, 1.5)
    aspects = aspect ** (is_rod * random.rng.uniform(0.75, 1.05, len(discs)))
    return Layout(discs, aspects, random.rng.uniform(0, np.pi, len(discs)))


def _generate_lattice(random: Chance, side: int, radius: float) -> NDArray:
    pitch = 2 * radius * (random.uniform(0.92, 1.2) if random.bernoulli(0.75) else random.uniform(1.2, 1.7))
    half_count = int(side / pitch) + 2
    row, column = np.mgrid[-half_count : half_count + 1, -half_count : half_count + 1].reshape(2, -1)
    second_axis = 1j if random.bernoulli(0.12) else np.exp(1j * np.pi / 3)
    sites = (column + random.uniform(0, 1) + row * second_axis) * pitch * np.exp(1j * random.uniform(0, np.pi))
    discs = np.c_[sites.real, sites.imag, np.full(len(sites), radius)]
    if random.bernoulli(0.12):  # honeycomb, or a binary superlattice
        discs[(row - column) % 3 == 0, 2] *= random.uniform_or_zero(0.5, 0.4, 0.7)
    discs = _crop_to_image(discs[discs[:, 2] > 0], side)
    discs += radius * random.log_uniform(0.01, 0.07) * random.rng.standard_normal(discs.shape).clip(-2.5, 2.5)
    is_occupied = random.rng.random(len(discs)) > random.uniform_or_zero(0.5, 0, 0.3)
    if random.bernoulli(0.3):  # voids and cracks
        x, y = discs[:, :2].astype(int).clip(0, side - 1).T
        is_occupied &= random.noise_field(side, min(2 * radius, 30))[y, x] < random.uniform(0, 1.5)
    return random.rng.permutation(discs[is_occupied])


def _crop_to_image(discs: NDArray, side: int) -> NDArray:
    """Move the origin to the image center, and remove the discs that do not reach the image."""
    return discs[(np.abs(discs[:, :2]) < side / 2 + 2 * discs[:, 2:]).all(axis=1)] + (side / 2, side / 2, 0)


@kernel(allocates=True)
def _place_particles(
    radii: NDArray, gaps: NDArray, attaches: NDArray, packs_tightly: NDArray, span: float, uniform: NDArray
) -> NDArray[np.float64]:
    """Place particles sequentially: at random, attached to a parent, or attached and closest to a second particle."""
    discs = np.empty((len(radii), 3))
    placed_count = 0
    for index, radius in enumerate(radii):
        best_gap = np.inf
        for attempt in range(_PLACEMENT_ATTEMPTS):
            u, v = uniform[index, attempt]
            x, y, parent = u * span, v * span, -1
            if attaches[index] and placed_count:
                parent = int(uniform[index, attempt - attempt % 12, 0] * placed_count)
                distance = (discs[parent, 2] + radius) * (1 + gaps[index])
                x = discs[parent, 0] + distance * np.cos(2 * np.pi * v)
                y = discs[parent, 1] + distance * np.sin(2 * np.pi * v)
            min_gap = 1e6
            for other in range(placed_count):
                if other != parent:
                    distance = np.sqrt((x - discs[other, 0]) ** 2 + (y - discs[other, 1]) ** 2)
                    min_gap = min(min_gap, distance / (radius + discs[other, 2]) - 1)
            if max(gaps[index], -0.15) - 0.03 <= min_gap < best_gap and 0 <= x <= span and 0 <= y <= span:
                best_gap = min_gap
                discs[placed_count, 0], discs[placed_count, 1], discs[placed_count, 2] = x, y, radius
                if parent < 0 or not packs_tightly[index]:
                    break
        placed_count += best_gap < np.inf
    return discs[:placed_count]
