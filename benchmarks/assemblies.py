"""Time the three 2D methods on one core, for images of 600 to 8192 pixels per side.

Set PHASEWATCH_YOLO to a model file to include YOLO.
"""

import os
import tempfile
import time
import tracemalloc
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import trackpy

from benchmarks.timing import Measurement, measure_best_seconds, pin_to_one_core
from phasewatch.imaging.overlay import draw_overlay
from phasewatch.model import Model, load_model
from phasewatch_schemas.frame import Image
from tests.imaging.micrographs import make_packed_layer
from tests.support import run_command


def measure() -> Iterator[Measurement]:
    cv2.setNumThreads(1)
    models = {name: load_model(name) for name in ("monolayer", "monolayer-threshold")}
    if path := os.environ.get("PHASEWATCH_YOLO"):
        models["YOLO"] = load_model(path)
    with pin_to_one_core():
        for radius in (4, 10, 40):  # small radii are slowest, since the image is upscaled
            image = Image(make_packed_layer(600, radius, vacant=0.8)[0])
            times = measure_best_seconds(*(partial(model.analyse, image) for model in models.values()))
            for name, seconds in zip(models, times, strict=True):
                yield Measurement(f"{name}, 600 x 600, radius {radius}", 1e3 * seconds, "ms")
        result = models["monolayer"].analyse(image)
        (seconds,) = measure_best_seconds(partial(draw_overlay, image, *result, models["monolayer"].classes))
        yield Measurement("overlay, 600 x 600", 1e3 * seconds, "ms")
        yield from _measure_command(image)
        yield from _measure_video_frames(models["monolayer"])

        for side in (4096, 8192):
            image = Image(np.tile(make_packed_layer(1024, 30)[0], (side // 1024,) * 2))
            for name, model in models.items():
                tracemalloc.start()
                start_time = time.perf_counter()
                model.analyse(image)
                yield Measurement(f"{name}, dense layer, {side} x {side}", time.perf_counter() - start_time, "s")
                yield Measurement(
                    "... its arrays at the peak", tracemalloc.get_traced_memory()[1] / side**2, "B a pixel"
                )
                tracemalloc.stop()


def _measure_video_frames(model: Model) -> Iterator[Measurement]:
    for radius, vacant in ((11, 0.99), (4, 0.9)):
        pixels, discs = make_packed_layer(500, radius, vacant=vacant)
        locate = partial(trackpy.locate, pixels, 2 * radius + 1, invert=True, topn=len(discs), engine="numba")
        times = measure_best_seconds(partial(model.analyse, Image(pixels)), locate)
        for name, seconds in zip(("monolayer", "trackpy, given size and polarity"), times, strict=True):
            yield Measurement(f"video frame, 500 x 500, {len(discs)} particles: {name}", 1e3 * seconds, "ms")


def _measure_command(image: Image, count: int = 40) -> Iterator[Measurement]:
    with tempfile.TemporaryDirectory() as directory:
        files = [Path(directory, f"panel{index}.png") for index in range(count)]
        for file in files:
            cv2.imwrite(file, image.pixels)
        start_time = time.perf_counter()
        run_command("label", "monolayer", *files, "-o", Path(directory, "run.h5"), check=True)
        yield Measurement(
            f"`label monolayer`, {count} such files, with start-up", time.perf_counter() - start_time, "s"
        )
