"""Synthetic micrographs with ground-truth particles."""

import cv2
import numpy as np
from numpy.typing import NDArray

from phasewatch.imaging.preprocessing import convert_to_uint8
from phasewatch.training.monolayer.chance import Chance, FloatImage, blur_image
from phasewatch.training.monolayer.layout import Layout, generate_layout
from phasewatch.training.monolayer.particles import render_particles
from phasewatch.training.monolayer.substrate import render_substrate, render_vignette
from phasewatch.training.monolayer.targets import Example
from phasewatch.training.monolayer.text_overlays import add_text_overlays

ANNOTATION_RADIUS_FACTOR = 1.03  # annotations, on which the contact rule is defined, lie slightly outside the edge
_OCCLUSION_PROBES = np.r_[0, 0.7 * np.exp(2j * np.pi * np.arange(8) / 8)]  # offsets in radii


def render_micrograph(random: Chance, side: int, layout: Layout, radius: float, clutter: float = 1.0) -> Example:
    """Render `layout` in a (side, side) image, and return it with the particles that are not occluded.

    The typical `radius`, in pixels, scales debris and blur. `clutter` scales the substrate and the noise.
    """
    scene, coverage, particles = render_particles(random, side, layout)
    scene += clutter * render_substrate(random, side, radius) * (1 - random.uniform(0.5, 1) * coverage)
    if not len(particles) and random.bernoulli(0.4):
        scene = scene * random.log_uniform(0.03, 1) + random.sign() * 0.5 * render_vignette(random, side)
    blur = min(max(0.3, radius * random.log_uniform(0.01, 0.13)), 4.0)
    if random.bernoulli(0.25 if radius < 7 else 0.08):  # defocused or diffraction-limited
        blur = min(radius * random.uniform(0.13, 0.45), 1.8 + 0.1 * radius, 4.0)
    astigmatism = random.log_uniform(0.6, 1.6) if random.bernoulli(0.15) else 1
    scene = cv2.GaussianBlur(scene, (0, 0), blur, sigmaY=blur * astigmatism)
    scene = scene + clutter * _render_noise(random, side, radius, coverage)

    contrast = random.log_uniform(0.1, 0.85)
    canvas = random.uniform(0.02, 1.05 - contrast) + contrast * scene  # high contrast saturates
    canvas = _postprocess_image(random, (1 - canvas if random.bernoulli(0.5) else canvas).clip(0, 1), radius)
    occluded = add_text_overlays(random, canvas, radius) if random.bernoulli(0.4) else np.zeros(canvas.shape, bool)
    if random.bernoulli(0.35):  # upscaled figure
        canvas = blur_image(canvas, random.log_uniform(0.4, np.clip(0.13 * radius, 0.7, 1.8)))
    if random.bernoulli(0.1):  # scanned print
        grain = random.noise_field(side, random.log_uniform(0.4, 1.5))
        canvas = canvas + contrast * random.log_uniform(0.02, 0.12) * grain
    pixels = np.round(255 * canvas.clip(0, 1)).astype(np.uint8)
    if random.bernoulli(0.15):
        jpeg = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 35 + random.integer(55)])[1]
        pixels = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE), np.uint8)
    if random.bernoulli(0.2 if len(particles) else 0.6):  # inference stretches even an empty field to the full range
        pixels = convert_to_uint8(pixels)

    probes = particles[:, :1] + 1j * particles[:, 1:2] + particles[:, 2:3] * _OCCLUSION_PROBES
    row, column = np.round([probes.imag, probes.real]).astype(int).clip(0, side - 1)
    return pixels, particles[occluded[row, column].mean(axis=1) < 0.65] * (1, 1, ANNOTATION_RADIUS_FACTOR)


def render_random_example(random: Chance, side: int) -> Example:
    """Render a random scene, in most cases with radii in the range that the network detects."""
    kind = random.uniform(0, 1)
    radius = random.log_uniform(*((2.5, 5) if kind < 0.17 else (22, 110) if kind < 0.25 else (5, 20)))
    is_empty = random.bernoulli(0.08 if side > 64 else 0.3)
    layout = Layout(np.zeros((0, 3))) if is_empty else generate_layout(random, side, radius)
    return render_micrograph(random, side, layout, radius)


def _postprocess_image(random: Chance, canvas: FloatImage, radius: float) -> FloatImage:
    """Apply gamma, sharpening and pixelation, as found in published figures."""
    if random.bernoulli(0.25):
        canvas = canvas ** np.float32(random.log_uniform(0.6, 1.7))
    if random.bernoulli(0.15):  # unsharp mask
        canvas = canvas + random.log_uniform(0.4, 2) * (canvas - blur_image(canvas, random.log_uniform(0.6, 2.5)))
    if radius > 8 and random.bernoulli(0.06):  # nearest-neighbor upscaling
        coarse_side = max(4, round(len(canvas) / random.uniform(1.3, radius / 5)))
        coarse = cv2.resize(canvas, (coarse_side, coarse_side), interpolation=cv2.INTER_AREA)
        canvas = cv2.resize(coarse, canvas.shape, interpolation=cv2.INTER_NEAREST_EXACT)
    return canvas.clip(0, 1)


def _render_noise(random: Chance, side: int, radius: float, coverage: NDArray) -> FloatImage:
    correlation_length = random.log_uniform(0.3, np.clip(0.13 * radius, 0.8, 3.5))
    noise = random.noise_field(side, correlation_length)
    if random.bernoulli(0.3):  # carbon film speckle is high-pass noise
        noise = 1.4 * (noise - blur_image(noise, 2 * correlation_length))
    max_std = np.clip(0.045 * radius / max(correlation_length, 0.5) ** 0.7, 0.25, 0.6)  # the limit of visibility
    std = random.log_uniform(0.005, max_std) if random.bernoulli(0.7) else max_std * random.uniform(0.3, 1)
    return np.float32(std) * noise * (1 + random.uniform_or_zero(0.5, -0.7, 0.6) * coverage)
