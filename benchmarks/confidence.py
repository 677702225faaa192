"""Check the calibration of detection probabilities on synthetic images and stacks with known particles."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial import KDTree

from benchmarks.timing import Measurement
from phasewatch.imaging.assemblies import has_center_inside
from phasewatch.imaging.detection import Constraints
from phasewatch.imaging.polar import build_pyramid
from phasewatch.imaging.preprocessing import normalize_intensity
from phasewatch.imaging.stacks.locate import find_spheres
from phasewatch.model import load_model
from phasewatch.training.monolayer.chance import Chance
from phasewatch.training.monolayer.layout import Layout, generate_aggregates
from phasewatch.training.monolayer.rendering import render_micrograph
from phasewatch_schemas.frame import Image
from tests.imaging.stacks.synthetic import DIAMETER, VOXEL, draw_balls, make_jammed_packing

SIDE = 256
BIN_EDGES = (0.5, 0.7, 0.9, 0.97)


def generate_images(seed: int, count: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield pixels and true discs; every fourth image is empty."""
    random = Chance(seed)
    for index in range(count):
        radius = random.log_uniform(5, 30)
        discs = generate_aggregates(random, SIDE, radius, random.log_uniform(0.02, 0.4), random.log_uniform(0.03, 0.3))
        yield render_micrograph(random, SIDE, Layout(discs if index % 4 else discs[:0]), radius)


def match_discs(found: np.ndarray, probability: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Return whether each found disc is the most probable one within half a radius of a true one."""
    is_near = np.linalg.norm(found[:, :2] - truth[:, None, :2], axis=2) < 0.5 * truth[:, 2:]
    is_real = np.zeros(len(found), bool)
    is_real[[np.argmax(row * probability) for row in is_near if row.any()]] = True
    return is_real


def generate_stack_outcomes(seed: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield confidence and correctness for packings that are dim enough to produce false spheres."""
    for photons in (1, 1.5, 2.5, 5):
        for fraction in (0.1, 0.55):
            points, radii = make_jammed_packing(120, fraction=fraction, seed=seed)
            stack, centers = draw_balls(points, radii=radii, photons=photons, fading=3000, seed=seed)
            frame, confidence, *_ = find_spheres(Image(stack, tuple(VOXEL)))
            yield confidence, KDTree(centers).query(frame.positions[:, ::-1])[0] < DIAMETER / 4


def report_reliability(name: str, outcomes: list[tuple[np.ndarray, np.ndarray]]) -> Iterator[Measurement]:
    probability, is_real = map(np.concatenate, zip(*outcomes, strict=True))
    bins = np.digitize(probability, BIN_EDGES)
    for index in np.unique(bins):
        selected = bins == index
        description = f"{name}: real among {selected.sum()} candidates of mean probability"
        yield Measurement(f"{description} {probability[selected].mean():.3f}", is_real[selected].mean(), "")


def measure() -> Iterator[Measurement]:
    for name in ("monolayer", "monolayer-threshold"):
        model, outcomes = load_model(name), []
        for pixels, truth in generate_images(1, 160):  # the constants were fitted with seed 0
            discs, probability = model.detect_discs(build_pyramid(normalize_intensity(pixels)), Constraints())
            inside = has_center_inside(discs, pixels.shape)
            outcomes.append((probability[inside], match_discs(discs[inside], probability[inside], truth)))
        yield from report_reliability(name, outcomes)
    yield from report_reliability("stacks", list(generate_stack_outcomes(1)))
