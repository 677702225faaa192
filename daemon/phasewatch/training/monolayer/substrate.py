"""Backgrounds of synthetic micrographs, in units of the particle contrast."""

import cv2
import numpy as np

from phasewatch.training.monolayer.chance import Chance, FloatImage, blur_image


def render_substrate(random: Chance, side: int, radius: float) -> FloatImage:
    """Return a (side, side) background whose features scale with the typical particle `radius` in pixels."""
    uniform, log_uniform = random.uniform, random.log_uniform
    substrate = log_uniform(0.01, 0.35) * random.noise_field(side, log_uniform(15, 60))
    if random.bernoulli(0.15):
        substrate += random.sign() * log_uniform(0.1, 1) * render_vignette(random, side)
    if random.bernoulli(0.4):  # texture, optionally as directionally lit relief
        length = min(radius * log_uniform(0.1, 1), 20)
        texture = random.noise_field(side, length)
        if random.bernoulli(0.4):
            texture = np.gradient(np.abs(texture), axis=random.integer(2)) * 1.5 * max(length, 0.7)
        substrate += log_uniform(0.02, 0.16) * texture
    if random.bernoulli(0.12):  # the crack network of a sputtered coating
        cracks = np.exp(-((random.noise_field(side, log_uniform(1, 9)) / uniform(0.15, 0.5)) ** 2))
        substrate -= log_uniform(0.05, 0.4) * cracks * (uniform(0.3, 1.5) + random.noise_field(side, 5)).clip(0, 1)
    return substrate + _render_contamination(random, side, radius)


def _render_contamination(random: Chance, side: int, radius: float) -> FloatImage:
    uniform, log_uniform = random.uniform, random.log_uniform
    substrate = np.zeros((side, side), np.float32)
    if random.bernoulli(0.25):  # irregular debris
        length = min(radius * log_uniform(0.1, 0.8), 15)
        debris = random.noise_field(side, length) + uniform(0.5, 0.9) * random.noise_field(side, length / 3)
        debris = (debris - uniform(1.8, 3.3)).clip(0, 0.7)
        substrate += uniform(-0.8, 1.1) * debris * (1 + 0.3 * random.noise_field(side, length / 4))
    if random.bernoulli(0.2):  # stains and defocused particles
        substrate += _render_spots(random, side, min(radius * log_uniform(0.25, 2.5), 25), uniform(-0.25, 0.25), 60)
    if random.bernoulli(0.2):  # dust and pinholes
        substrate += _render_spots(random, side, min(radius * log_uniform(0.06, 0.25), 3), uniform(-0.8, 0.8))
    if random.bernoulli(0.1):  # holes
        substrate += _render_spots(random, side, radius * log_uniform(0.25, 1), uniform(-0.8, -0.1))
    if random.bernoulli(0.12):  # the edge of a support film, or a crack
        level = random.noise_field(side, log_uniform(15, 50)) + 0.04 * random.noise_field(side, 3) - uniform(0, 1)
        edge = np.tanh(level * log_uniform(8, 60))
        substrate += uniform(-0.25, 0.25) * edge + random.uniform_or_zero(0.5, -0.6, 0.6) * (1 - edge**2)
    if random.bernoulli(0.12):  # fibers, scratches and folds
        substrate += _render_fibers(random, side, min(radius * log_uniform(0.08, 0.7), 12))
    if random.bernoulli(0.08):  # scan lines
        substrate += log_uniform(0.02, 0.1) * random.noise_field(side, log_uniform(0.3, 3))[:, :1]
    return substrate


def render_vignette(random: Chance, side: int) -> FloatImage:
    """Return a (side, side) illumination that falls smoothly from 1 near the center."""
    y, x = (np.linspace(-1, 1, side) * random.log_uniform(0.8, 1.25) + random.uniform(-0.3, 0.3) for _ in range(2))
    squared_distance = (x**2 + y[:, None] ** 2) * random.log_uniform(0.1, 2)
    return np.exp(-(squared_distance ** random.uniform(0.8, 1.6))).astype(np.float32)


def _render_spots(random: Chance, side: int, size: float, contrast: float, max_count: int = 8) -> FloatImage:
    spots = np.zeros((side, side), np.float32)
    for center in random.rng.integers(side, size=(int(random.log_uniform(1, max_count)), 2)).tolist():
        axes = [round(size * random.uniform(0.5, 1.3)) for _ in range(2)]
        cv2.ellipse(spots, center, axes, random.uniform(0, 180), 0, 360, contrast * random.uniform(0.4, 1), -1)
    return blur_image(spots, np.clip(size * random.uniform(0.15, 0.5), 0.5, 8))


def _render_fibers(random: Chance, side: int, width: float) -> FloatImage:
    fibers = np.zeros((side, side), np.float32)
    contrast, curvature = random.uniform(-0.6, 0.9), random.log_uniform(0.02, 0.5)
    for _ in range(int(random.log_uniform(1, 7))):
        heading = random.uniform(0, 2 * np.pi) + curvature * random.rng.standard_normal(16).cumsum()
        steps = side * random.log_uniform(0.02, 0.1) * np.c_[np.cos(heading), np.sin(heading)]
        path = np.round(side * random.rng.random(2) + steps.cumsum(axis=0) - steps[:8].sum(axis=0)).astype(np.int32)
        cv2.polylines(fibers, [path], False, contrast * random.uniform(0.4, 1), max(1, round(width)))
    return blur_image(fibers, max(0.6, 0.25 * width))
