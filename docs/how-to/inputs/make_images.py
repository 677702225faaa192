"""Write synthetic micrographs, with their scale, for the how-to pages.

python make_images.py sem      saves five images into sem/, one every two seconds
python make_images.py movie    writes movie.tif: particles that diffuse at 2,000 nm²/s, and drift
"""

import sys
import time
from pathlib import Path

import numpy as np
import tifffile
from scipy.spatial import KDTree

SIDE, RADIUS = 384, 8  # pixels
PIXEL_NM = 10
DIFFUSION_CONSTANT, FRAME_SECONDS = 2000, 0.1  # nm²/s, s
random = np.random.default_rng(0)


def generate_centers(count, contact_probability):
    """Return `count` centers of discs without overlaps. Each touches an earlier disc with `contact_probability`."""
    centers = np.array([[SIDE / 2, SIDE / 2]])
    while len(centers) < count:
        center, min_distance = random.uniform(2 * RADIUS, SIDE - 2 * RADIUS, 2), 4 * RADIUS
        if random.random() < contact_probability:
            angle, min_distance = random.uniform(0, 2 * np.pi), 1.95 * RADIUS
            center = random.choice(centers) + 2 * RADIUS * np.array([np.cos(angle), np.sin(angle)])
        if np.linalg.norm(centers - center, axis=1).min() > min_distance:
            centers = np.vstack([centers, center])
    return centers


def render_image(centers):
    """Return an 8-bit image of bright spheres with shot noise."""
    distances, _ = KDTree(centers).query(np.moveaxis(np.indices((SIDE, SIDE)), 0, -1))
    brightness = (1 - np.tanh((distances - RADIUS) / 0.8)) / 2 * (1 - 0.3 * (distances / RADIUS) ** 2).clip(0)
    return random.poisson(40 + 140 * brightness).clip(0, 255).astype(np.uint8)


def write_tiff(path, pixels, **metadata):
    tifffile.imwrite(path, pixels, imagej=True, resolution=(1 / PIXEL_NM,) * 2, metadata={"unit": "nm", **metadata})


def write_session():
    Path("sem").mkdir(exist_ok=True)
    for index in range(5):
        write_tiff(f"sem/sample_{index}.tif", render_image(generate_centers(60, 0.3)))
        time.sleep(2)


def write_movie():
    centers, images = generate_centers(40, 0), []
    step_width = np.sqrt(2 * DIFFUSION_CONSTANT * FRAME_SECONDS) / PIXEL_NM
    for _ in range(40):
        images.append(render_image(centers))
        moved = centers + random.normal(0.3, step_width, centers.shape)
        overlapping = KDTree(moved).query_pairs(2 * RADIUS, output_type="ndarray").ravel()
        moved[overlapping] = centers[overlapping]
        centers = moved
    write_tiff("movie.tif", np.array(images), axes="TYX", finterval=FRAME_SECONDS)


match sys.argv[1:]:
    case ["sem"]:
        write_session()
    case ["movie"]:
        write_movie()
    case _:
        sys.exit(__doc__)
