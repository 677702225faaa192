"""Render the contrast of particles in electron and light micrographs."""

from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from phasewatch.compute.jit import kernel
from phasewatch.training.monolayer.chance import Chance, FloatImage, blur_image
from phasewatch.training.monolayer.layout import Layout

_RHO = np.linspace(0, 1, 65)  # distance from the center, in radii
_ANGLE = np.linspace(-np.pi, np.pi, 65)
_MIN_VISIBLE_FRACTION = 0.3  # of a particle in a pile; annotations omit those with less


class Appearance(NamedTuple):
    """Rendering parameters of one image; arrays have one row per particle."""

    profile: NDArray  # contrast at each _RHO
    outline: NDArray  # relative radius at each _ANGLE
    slope: NDArray  # x, y gradient from directional illumination
    spots: NDArray  # x, y, radius, contrast of cores, pores and inclusions, in radii
    bands: NDArray  # wave vector x, y, phase, steepness, contrast: twin planes, lattice fringes, Janus particles
    texture_gain: NDArray
    roughness: float  # of the outline, in radii
    translucent: bool  # overlaps add up, as in transmission; otherwise the upper particle hides the lower
    elevation: NDArray  # height above the substrate


def render_particles(random: Chance, side: int, layout: Layout) -> tuple[FloatImage, FloatImage, NDArray]:
    """Return the contrast, the pixel coverage, and the discs of the visible particles."""
    discs, appearance = layout.discs, _sample_appearance(random, layout)
    radius = float(np.median(discs[:, 2])) if len(discs) else 1.0
    texture = random.noise_field(side, radius * random.log_uniform(0.02, 0.2))
    if random.bernoulli(0.25):  # pores or surface grains
        texture = 2 * np.clip(2 * (texture - random.uniform(0, 1)), 0, 1) - 0.5
    roughness_field = random.noise_field(side, radius * random.log_uniform(0.06, 0.3))
    contrast, coverage, visibility = _rasterize_particles(discs, appearance, texture, roughness_field)
    if random.bernoulli(0.12):  # necks from drying or sintering
        closed = blur_image(coverage, np.clip(radius * random.uniform(0.15, 0.35), 0.5, 12))
        contrast += random.uniform(0.2, 0.9) * (8 * (closed - random.uniform(0.5, 0.6))).clip(0, 1) * (1 - coverage)
    for probability, width, strength in ((0.4, (0.03, 0.15), (-1.2, 0.2)), (0.25, (0.15, 0.8), (-0.9, 0.6))):
        if random.bernoulli(probability):  # a Fresnel fringe, then a stain, shadow or glow
            halo = blur_image(coverage, np.clip(radius * random.log_uniform(*width), 0.5, 12))
            if random.bernoulli(0.3):
                halo = np.roll(halo, np.round(random.rng.normal(0, 0.12 * radius, 2)).astype(int), (0, 1))
            contrast += random.uniform(*strength) * halo * (1 - coverage)
    if random.bernoulli(0.08):  # diffraction rings
        ring_width = float(np.clip(radius * random.uniform(0.2, 0.45), 0.7, 8))
        rings = blur_image(coverage, ring_width) - blur_image(coverage, 1.7 * ring_width)
        contrast += random.uniform(-3, 3) * rings * (1 - coverage)
    return contrast, coverage, discs[visibility > _MIN_VISIBLE_FRACTION]


def _sample_appearance(random: Chance, layout: Layout) -> Appearance:
    count, normal = len(layout.discs), random.rng.standard_normal
    profile, translucent = _sample_profile(random)
    depth = np.max(layout.layer, initial=0) - np.broadcast_to(layout.layer, count)
    profiles = np.tile(profile, (count, 1))
    if random.bernoulli(0.08):  # two materials
        profiles[random.rng.random(count) < 0.3] = _sample_profile(random)[0]
    gain = np.exp(random.log_uniform(0.03, 0.4) * normal((count, 1)).clip(-2, 1.5))
    texture = random.log_uniform(0.03, 0.4) if random.bernoulli(0.65) else 0.0
    if random.bernoulli(0.06):  # porous particles: strong texture, low mean contrast
        gain, texture = gain * random.uniform(0.3, 0.7), random.uniform(0.3, 0.6)
    illumination = random.uniform_or_zero(0.35, 0, 0.6) * np.exp(1j * random.uniform(0, 2 * np.pi))
    if random.bernoulli(0.05):  # relief contrast, as from a side detector or interference contrast
        gain, illumination = gain * random.uniform(0, 0.5), random.uniform(0.5, 1) * 1j ** random.uniform(0, 4)
    slope = np.array([illumination.real, illumination.imag]) + random.uniform_or_zero(0.3, 0, 0.25) * normal((count, 2))
    return Appearance(
        profile=profiles * gain * random.uniform(0.6, 1) ** depth[:, None],
        outline=_sample_outlines(random, layout),
        slope=slope,
        spots=_sample_spots(random, count),
        bands=_sample_bands(random, count),
        texture_gain=texture * np.exp(0.25 * normal(count)),
        roughness=random.log_uniform(0.01, 0.09) if random.bernoulli(0.4) else 0.0,
        translucent=translucent and not depth.any(),
        elevation=random.uniform_or_zero(0.5, 0, 1.5) * random.rng.random(count) + 2 * (depth.max(initial=0) - depth),
    )


def _sample_profile(random: Chance) -> tuple[NDArray, bool]:
    thickness = np.sqrt(1 - _RHO**2)
    kind = random.uniform(0, 1.06)
    translucent = random.bernoulli(0.5)
    if kind < 0.3:  # an absorbing sphere
        absorption = random.log_uniform(0.3, 10)
        profile, translucent = np.expm1(-absorption * thickness) / np.expm1(-absorption), True
    elif kind < 0.42:
        profile = np.ones_like(_RHO)
    elif kind < 0.6:  # edge brightness of secondary electrons
        center_value = random.uniform(0.05, 0.9)
        profile, translucent = center_value + (1.1 - center_value) * _RHO ** random.log_uniform(1.5, 10), False
    elif kind < 0.75:  # a dome
        edge = random.uniform(0.15, 0.65)
        profile = edge + (1 - edge) * thickness ** random.log_uniform(0.8, 3)
    elif kind < 0.84:  # a dense core in a light shell
        shell = random.uniform(0.2, 0.65)
        profile = shell * thickness ** random.uniform(0, 0.6) + (1 - shell) * _sample_core_profile(random, 0.25, 0.85)
    elif kind < 0.93:  # a hollow sphere or vesicle
        profile = thickness ** random.uniform(0, 0.8) * (
            1 - random.uniform(0.4, 1.1) * _sample_core_profile(random, 0.25, 0.85)
        )
        profile /= profile.max()
    elif kind > 1:  # a bright-field lens: a bright spot in a dark ring
        ring = np.exp(-(((_RHO - random.uniform(0.65, 0.85)) / random.uniform(0.18, 0.35)) ** 2))
        spot = np.exp(-((_RHO / random.uniform(0.25, 0.55)) ** 2))
        profile = random.uniform(0.3, 1.3) * spot - random.uniform(0.4, 1) * ring
    else:  # a rim of opposite contrast
        inner = _sample_core_profile(random, 0.65, 0.92)
        profile = random.uniform(0, 1) * inner * thickness ** random.uniform(0, 2) - random.uniform(0.4, 1) * (
            1 - inner
        )
    if random.bernoulli(0.25):
        profile = profile + random.uniform(-0.6, 0.5) * np.exp((_RHO - 1) / random.log_uniform(0.04, 0.2))
    # Annotations follow the visible edge, so keep a minimum contrast inside the radius.
    return profile + 0.15 * (1 - np.abs(profile)).clip(0) * (kind < 0.93), translucent


def _sample_core_profile(random: Chance, min_size: float, max_size: float) -> NDArray:
    size = random.uniform(min_size, max_size)
    return 0.5 - 0.5 * np.tanh((_RHO - size) / ((1 - size) * random.log_uniform(0.05, 0.4)))


def _sample_outlines(random: Chance, layout: Layout) -> NDArray:
    """Return elliptical, lobed or faceted outlines, normalized to the area of the unit circle."""
    count = len(layout.discs)
    aspect, angle = (np.broadcast_to(value, count)[:, None] for value in (layout.aspect, layout.angle))
    outline = np.ones((count, len(_ANGLE)))
    if (aspect > 1).any():  # superellipses, from ellipsoids to rods
        power = 2 + random.uniform(0, 1.5) * np.log(aspect)
        along, across = np.abs(np.cos(_ANGLE - angle)) / aspect, np.abs(np.sin(_ANGLE - angle))
        outline = (along**power + across**power) ** (-1 / power)
    distortion = random.log_uniform(0.004, 0.1)
    for lobes, weight in ((2, 1.0), (3, 0.45), (4, 0.25), (5, 0.15)):
        depth = (distortion * weight * random.rng.standard_normal((count, 1))).clip(-0.2 * weight, 0.2 * weight)
        outline *= 1 + depth * np.cos(lobes * _ANGLE + 2 * np.pi * random.rng.random((count, 1)))
    if random.bernoulli(0.15):
        sector = 2 * np.pi / random.rng.integers(4, 9, (count, 1))
        outline /= np.cos((_ANGLE + random.rng.random((count, 1))) % sector - sector / 2) ** random.uniform(0.4, 1)
    return outline / np.sqrt(np.mean(outline**2, axis=1, keepdims=True))


def _sample_spots(random: Chance, count: int) -> NDArray:
    spot_count = 1 + random.integer(4) if random.bernoulli(0.25) else 0
    spots = random.rng.standard_normal((count, spot_count, 4))
    spots[..., :2] *= random.uniform(0.1, 0.3) if spot_count == 1 else 0.4
    spots[..., 2] = random.log_uniform(0.1, 0.55 if spot_count == 1 else 0.35) * np.exp(0.2 * spots[..., 2])
    spots[..., 3] = (
        random.uniform(-0.7, 0.9) * (1 + 0.3 * spots[..., 3]) * (random.rng.random((count, spot_count)) < 0.8)
    )
    return spots


def _sample_bands(random: Chance, count: int) -> NDArray:
    direction, phase, length, depth = random.rng.random((4, count))
    wave = random.log_uniform(1, 20) * (0.5 + length) * np.exp(2j * np.pi * direction)
    steepness = np.full(count, random.log_uniform(1, 6))
    return np.c_[wave.real, wave.imag, 2 * np.pi * phase, steepness, random.uniform_or_zero(0.18, 0.1, 0.45) * depth]


@kernel(allocates=True, fastmath=True)
def _rasterize_particles(
    discs: NDArray, appearance: Appearance, texture: FloatImage, roughness_field: FloatImage
) -> tuple[FloatImage, FloatImage, NDArray]:
    side = len(texture)
    contrast, coverage = np.zeros_like(texture), np.zeros_like(texture)
    depth_buffer, top_index = np.full_like(texture, -1), np.full(texture.shape, -1)
    area, hidden_area = np.ones(len(discs)), np.zeros(len(discs))
    for index in range(len(discs)):
        x, y, radius = discs[index]
        wave_u, wave_v, phase, steepness, banding = appearance.bands[index]
        max_extent = appearance.outline[index].max()
        half_size = (max_extent + 3 * appearance.roughness) * radius + 1
        for row in range(max(0, int(y - half_size)), min(side, int(y + half_size) + 1)):
            for column in range(max(0, int(x - half_size)), min(side, int(x + half_size) + 1)):
                u, v = (column - x) / radius, (row - y) / radius
                distance, displacement = np.sqrt(u * u + v * v), appearance.roughness * roughness_field[row, column]
                if distance > max_extent + displacement + 1 / radius:  # skips the expensive arctan2
                    continue
                extent = _interpolate_row(appearance.outline, index, np.arctan2(v, u) / (2 * np.pi) + 0.5)
                rho = distance / max(extent + displacement, 0.1)
                alpha = min(1.0, (1 - rho) * radius + 0.5)
                if alpha <= 0:
                    continue
                value = _interpolate_row(appearance.profile, index, min(rho, 1 - 0.25 / radius))
                value += appearance.slope[index, 0] * u + appearance.slope[index, 1] * v
                wave = np.sin(wave_u * u + wave_v * v + phase) if banding else 0.0
                value *= 1 + banding * min(1.0, max(-1.0, steepness * wave))
                value += appearance.texture_gain[index] * texture[row, column] * (0.5 + 0.5 * abs(value))
                for spot in range(appearance.spots.shape[1]):
                    spot_u, spot_v, size, strength = appearance.spots[index, spot]
                    spot_distance = np.sqrt((u - spot_u) ** 2 + (v - spot_v) ** 2)
                    inside = size * (1 + 0.1 * roughness_field[row, column]) - spot_distance
                    value += strength * min(1.0, max(0.0, inside * min(radius, 12.0) + 0.5))
                height = np.sqrt(max(0.0, 1 - rho * rho)) + appearance.elevation[index]
                below = contrast[row, column]
                area[index] += 1
                if appearance.translucent:
                    contrast[row, column] += alpha * value * max(0.1, 1 - 0.7 * abs(below))
                elif height > depth_buffer[row, column]:
                    contrast[row, column] += alpha * (value - below)
                    if top_index[row, column] >= 0:
                        hidden_area[top_index[row, column]] += 1
                    depth_buffer[row, column], top_index[row, column] = height, index
                else:
                    hidden_area[index] += 1
                    contrast[row, column] += alpha * value * (1 - coverage[row, column])
                coverage[row, column] = min(1.0, coverage[row, column] + alpha)
    return contrast, coverage, 1 - hidden_area / area


@numba.njit(inline="always")
def _interpolate_row(table: NDArray, row: int, fraction: float) -> float:
    position = min(max(fraction, 0.0), 0.9999) * (table.shape[1] - 1)
    knot = int(position)
    return table[row, knot] + (position - knot) * (table[row, knot + 1] - table[row, knot])
