"""Time sphere localization in synthetic STED stacks against trackpy, which is given the size and count."""

import tempfile
import time
import tracemalloc
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import tifffile
import trackpy
from scipy.spatial import cKDTree

from benchmarks.timing import Measurement, measure_best_seconds, pin_to_one_core
from phasewatch.imaging.stacks import locate_spheres
from phasewatch.model import load_model
from phasewatch.pipeline.analysis import analyze_item
from phasewatch.readers.images import read_images
from phasewatch_schemas.frame import Image
from tests.imaging.stacks.synthetic import DIAMETER, VOXEL, draw_cores, make_lattice

LARGEST_SHAPE = 256, 1024, 1024


def locate_with_trackpy(stack: np.ndarray, count: int) -> np.ndarray:
    tuning = {"separation": (4, 10, 10), "noise_size": (0.5, 1, 1), "smoothing_size": (5, 11, 11), "engine": "numba"}
    return trackpy.locate(stack, (9, 13, 13), **tuning).nlargest(count, "mass")[["z", "y", "x"]].to_numpy() * VOXEL


def compute_rms_error(found: np.ndarray, centers: np.ndarray) -> float:
    distance = cKDTree(found).query(centers)[0]
    return float(np.sqrt(np.mean(distance[distance < DIAMETER / 4] ** 2)))


def compare_with_trackpy(stack: np.ndarray, centers: np.ndarray, rounds: int) -> Iterator[Measurement]:
    size, image, model = " x ".join(map(str, stack.shape)), Image(stack, tuple(VOXEL)), load_model("spheres")
    found = {}
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "stack.ome.tif"
        steps = {f"PhysicalSize{axis}": step / 1000 for axis, step in zip("ZYX", VOXEL.tolist(), strict=True)}
        tifffile.imwrite(path, stack, metadata={"axes": "ZYX", **steps})
        locate_seconds, total_seconds, trackpy_seconds = measure_best_seconds(
            lambda: found.update(phasewatch=locate_spheres(image).positions[:, ::-1]),
            lambda: analyze_item(model, next(read_images(path))),
            lambda: found.update(trackpy=locate_with_trackpy(stack, len(centers))),
            rounds=rounds,
        )
    yield Measurement(f"{size}, {len(centers):,} spheres: locate, one core", locate_seconds, "s")
    yield Measurement(f"{size}: read, locate, label and draw, one core", total_seconds, "s")
    yield Measurement(f"{size}: all that, against trackpy's locating alone", trackpy_seconds / total_seconds, "x")
    ratio = compute_rms_error(found["phasewatch"], centers) / compute_rms_error(found["trackpy"], centers)
    yield Measurement(f"{size}: error over trackpy's", ratio, "")


def measure() -> Iterator[Measurement]:
    with pin_to_one_core():
        yield from compare_with_trackpy(*draw_cores(make_lattice(6)), rounds=3)
        stack, centers = draw_cores(make_lattice(13, 20, 20), fading=12_000)
        yield from compare_with_trackpy(stack, centers, rounds=1)
        largest = np.pad(stack, [(0, n - m) for n, m in zip(LARGEST_SHAPE, stack.shape, strict=True)], "symmetric")
        tracemalloc.start()
        start_time = time.perf_counter()
        count = len(locate_spheres(Image(largest, tuple(VOXEL))))
        yield Measurement(
            f"256 x 1024 x 1024, {count:,} spheres: locate, one core", time.perf_counter() - start_time, "s"
        )
        yield Measurement(
            "256 x 1024 x 1024: memory beside the stack", tracemalloc.get_traced_memory()[1] / largest.size, "B a voxel"
        )
        tracemalloc.stop()
