"""Text, scale bars, markers, insets and data bars for synthetic images."""

from functools import cache
from pathlib import Path

import cv2
import matplotlib
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from phasewatch.training.monolayer.chance import Chance, FloatImage

_FONTS = (
    *(
        "DejaVuSans",
        "DejaVuSans-Bold",
        "DejaVuSans-Oblique",
        "DejaVuSerif-Bold",
        "DejaVuSansMono",
        "DejaVuSansMono-Bold",
    ),
    *("STIXGeneral", "STIXGeneralBol", "STIXGeneralBolIta", "DejaVuSerif"),
)
_PANEL_LABELS = [template.format(letter) for letter in "abcdegoABCDGOQ" for template in ("{}", "({})", "{})")]
_SCALE_LABELS = [f"{number} {unit}" for number in (0.5, 2, 10, 20, 50, 80, 100, 200, 300, 500) for unit in ("nm", "µm")]
_DATA_BAR_TEXTS = (
    "10.0kV 8.6mm x30.0k SE(U)",
    "Mag = 60.00 K X  WD = 9.8 mm",
    "HV 200 kV  spot 3.0",
    "SiO2@Co 90 °C",
    "D = 86.09 nm",
    "08/10/2016 16:09:38",
    "0 8 6",
    "Au NPs  Pores  CdSe 4",
    "W D 1 4  S E  0 0",
    "X 3 0 0 0   2 0 K V   W D 9",
)


def add_text_overlays(random: Chance, canvas: FloatImage, radius: float) -> NDArray[np.bool_]:
    """Draw overlays in place on `canvas`, with intensities from 0 to 1, and return the mask of occluded pixels."""
    side = len(canvas)
    occluded = np.zeros(canvas.shape, bool)
    if random.bernoulli(0.05):
        _draw_histogram(random, canvas, occluded)
    for _ in range(1 + random.integer(3)):
        _draw_text(random, canvas, occluded)
    if random.bernoulli(0.2):
        _draw_markers(random, canvas)
    if random.bernoulli(0.2):  # a data bar, or the figure's margin
        rotation, depth = random.integer(4), 1 + random.integer(int(min(side / 4, 3 * radius)))
        bar = np.rot90(canvas, rotation)[:depth]
        bar[:] = (0, 1, np.median(canvas))[random.integer(3)]
        np.rot90(occluded, rotation)[:depth] = True
        if depth > 8:
            glyphs = _rasterize_text(
                _DATA_BAR_TEXTS[random.integer(len(_DATA_BAR_TEXTS))], _FONTS[random.integer(len(_FONTS))]
            )
            zoom = random.uniform(0.5, 0.8) * depth / len(glyphs)
            mask = cv2.resize(glyphs, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
            _blend_mask(bar, mask, random.integer(side) - side // 2, 1, float(bar[0, 0] < 0.5))
    return occluded


def _draw_text(random: Chance, canvas: FloatImage, occluded: NDArray[np.bool_]) -> None:
    color = abs(random.integer(2) - random.log_uniform(0.005, 0.4))
    texts = (_PANEL_LABELS, _SCALE_LABELS, _SCALE_LABELS, _DATA_BAR_TEXTS)[random.integer(4)]
    glyphs = _rasterize_text(texts[random.integer(len(texts))], _FONTS[random.integer(len(_FONTS))])
    text_height = random.log_uniform(4, 50)
    width, height = (
        max(2, round(text_height * glyphs.shape[1] / glyphs.shape[0] * random.uniform(0.8, 1.1))),
        round(text_height),
    )
    if random.bernoulli(0.25):  # bold type with closed counters
        glyphs = cv2.dilate(glyphs, np.ones((2 + random.integer(4),) * 2))
    elif random.bernoulli(0.15):
        glyphs = cv2.erode(glyphs, np.ones((2 + random.integer(2),) * 2))
    mask = cv2.resize(glyphs, (width, height), interpolation=cv2.INTER_AREA)
    x, y = random.integer(len(canvas)), random.integer(len(canvas))
    left, top, margin = x - width // 2, y - height // 2, round(text_height * random.uniform(0.1, 0.6))
    if random.bernoulli(0.25):
        box = _get_window(left - margin, top - margin, width + 2 * margin, height + 2 * margin)
        canvas[box], occluded[box] = 1 - color, True
    elif texts is _PANEL_LABELS and random.bernoulli(0.25):  # a round badge, as a negative example
        for image, value in ((canvas, 1 - color), (occluded.view(np.uint8), 1)):
            cv2.circle(image, (x, y), max(width, height) // 2 + margin, value, cv2.FILLED)
    elif random.bernoulli(0.15):  # drop shadow
        _blend_mask(canvas, mask, left + 1 + height // 16, top + 1 + height // 16, 1 - color)
    if texts is _SCALE_LABELS:
        thickness, length = (
            max(1, round(text_height * random.log_uniform(0.08, 0.7))),
            round(width * random.log_uniform(0.3, 2)),
        )
        ticks = 2 + random.integer(height) if random.bernoulli(0.2) else 1
        canvas[_get_window(left, top + height + 2, length, thickness)][:, ::ticks] = color
    _blend_mask(canvas, mask, left, top, color)


def _blend_mask(canvas: FloatImage, mask: FloatImage, left: int, top: int, color: float) -> None:
    area = canvas[_get_window(left, top, *mask.shape[::-1])]
    area += (color - area) * mask[max(0, -top) :, max(0, -left) :][: area.shape[0], : area.shape[1]]


def _draw_markers(random: Chance, canvas: FloatImage) -> None:
    """Draw arrows, lines and rectangles."""
    color, thickness = random.uniform(-0.5, 1.5), 1 + random.integer(3)
    for _ in range(int(random.log_uniform(1, 4))):
        start, end = random.rng.integers(len(canvas), size=(2, 2)).tolist()
        (cv2.arrowedLine, cv2.line, cv2.rectangle)[random.integer(3)](
            canvas, start, end, min(1, max(0, color)), thickness
        )


def _draw_histogram(random: Chance, canvas: FloatImage, occluded: NDArray[np.bool_]) -> None:
    bars, pitch, height = 5 + random.integer(10), 3 + random.integer(8), 25 + random.integer(50)
    left, top = random.rng.integers(-20, len(canvas), 2).tolist()
    box, color = _get_window(left - 6, top - 6, bars * pitch + 12, height + 12), random.uniform(0, 0.7)
    canvas[box], occluded[box] = 1, True
    for bar, fraction in enumerate(np.hanning(bars) * random.rng.uniform(0.5, 1, bars)):
        bar_height = 1 + round(height * fraction)
        canvas[_get_window(left + bar * pitch, top + height - bar_height, pitch - 1, bar_height)] = color


def _get_window(left: int, top: int, width: int, height: int) -> tuple[slice, slice]:
    return slice(max(0, top), max(0, top + height)), slice(max(0, left), max(0, left + width))


@cache
def _rasterize_text(text: str, font_name: str) -> FloatImage:
    font = ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts", "ttf", f"{font_name}.ttf"), 56)
    image = Image.new("L", (56 * len(text) + 20, 90))
    ImageDraw.Draw(image).text((10, 5), text, 255, font)
    return np.asarray(image.crop(image.getbbox()), np.float32) / 255
