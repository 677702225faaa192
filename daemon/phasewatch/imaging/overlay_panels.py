"""The parts of an overlay: legends, and one panel for each column that a stage computed."""

import textwrap
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from phasewatch.reporting.color_scales import PALETTE_ORIGINS, compute_color_range
from phasewatch.reporting.palette import CLASS_COLORS, get_label_color, parse_hex_color
from phasewatch_schemas.labels import SKIPPED

type Color = tuple[float, ...]  # blue, green, red
type LegendEntry = tuple[Color, str]

_SUBPIXEL_BITS = 4
_LINE_HEIGHT = 20
_FONT = cv2.FONT_HERSHEY_SIMPLEX, 0.5
_MAX_LEGEND_ENTRIES = 8
_CURVE_AXES = {"frames/rdf": "frames/rdf_radius"}


@cache
def get_bgr_color(label: int) -> Color:
    return parse_hex_color(get_label_color(label))[::-1]


def draw_circle(canvas: NDArray, disc: Iterable[float], color: Color, thickness: int) -> None:
    """Draw an antialiased `disc` (x, y, radius) at sub-pixel precision."""
    x, y, radius = (round(value * 2**_SUBPIXEL_BITS) for value in disc)
    cv2.circle(canvas, (x, y), radius, color, thickness, cv2.LINE_AA, _SUBPIXEL_BITS)


def draw_legend(width: int, title: str, entries: list[LegendEntry], warning: str = "") -> NDArray[np.uint8]:
    """Return a strip of `width` pixels with `title`, a colored dot for each entry, and `warning` in red."""
    warning_lines = textwrap.wrap(warning, max(10, width // 8))
    canvas = np.full(((len(entries) + len(warning_lines) + 2) * _LINE_HEIGHT, width, 3), 255, np.uint8)
    x, y = _draw_text(canvas, title, 6, _LINE_HEIGHT) + 18, _LINE_HEIGHT
    for color, text in entries:
        if x > 6 and x + cv2.getTextSize(text, *_FONT, 1)[0][0] + 20 > width:
            x, y = 6, y + _LINE_HEIGHT
        draw_circle(canvas, (x + 6, y - 5, 6), color, cv2.FILLED)
        x += _draw_text(canvas, text, x + 16, y) + 32
    for line in warning_lines:
        y += _LINE_HEIGHT
        _draw_text(canvas, line, 6, y, (0, 0, 170))
    return canvas[: y + _LINE_HEIGHT // 2]


def draw_column_panels(
    shape: tuple[int, ...], discs: NDArray, is_visible: NDArray, columns: Mapping[str, Any]
) -> list[NDArray[np.uint8]]:
    """Return rows of two half-size panels, for the scalar particle columns and the curves in `columns`.

    `shape` is that of the main panel, in which `discs` are given. `is_visible` selects their rows of a column.
    """
    panel_shape, panels = (max(1, shape[0] // 2), shape[1] // 2, 3), []
    for path, values in columns.items():
        canvas = np.full(panel_shape, 255, np.uint8)
        if path.startswith("particles/") and np.ndim(values) == 1 and values.dtype.kind in "biuf":
            colors, entries = _map_colors(path.removeprefix("particles/"), values[is_visible])
            for disc, color in zip((discs / 2).tolist(), colors, strict=True):
                draw_circle(canvas, disc, color, cv2.FILLED)
        elif _CURVE_AXES.get(path) in columns:
            entries = _draw_curve(canvas, columns[_CURVE_AXES[path]], values)
        else:
            continue
        panels.append(np.vstack([canvas, draw_legend(panel_shape[1], f"{path.partition('/')[2]}:", entries)]))
    rows = []
    for start in range(0, len(panels), 2):
        rows.append(np.full((max(map(len, panels[start : start + 2])), shape[1], 3), 255, np.uint8))
        for left, panel in zip((0, panel_shape[1]), panels[start : start + 2], strict=False):
            rows[-1][: len(panel), left : left + panel_shape[1]] = panel
    return rows


def _draw_text(canvas: NDArray, text: str, x: int, y: int, color: Color = (0, 0, 0)) -> int:
    cv2.putText(canvas, text, (x, y), *_FONT, color, 1, cv2.LINE_AA)
    return cv2.getTextSize(text, *_FONT, 1)[0][0]


def _map_colors(name: str, values: NDArray) -> tuple[list[Color], list[LegendEntry]]:
    """Integers are categories and floats are magnitudes. Missing values are gray."""
    missing_color = get_bgr_color(SKIPPED)
    if values.dtype.kind != "f":
        categories, index, counts = np.unique(values, return_inverse=True, return_counts=True)
        missing_value, origin = 0 if name == "defect" else -1, PALETTE_ORIGINS.get(name, 0)
        colors = [
            missing_color if value == missing_value else get_bgr_color((value - origin) % len(CLASS_COLORS))
            for value in categories.tolist()
        ]
        listed = np.sort(np.argsort(-counts, kind="stable")[:_MAX_LEGEND_ENTRIES])
        return [colors[row] for row in index], [(colors[row], f"{categories[row]} ({counts[row]})") for row in listed]
    values = values.astype(float)
    is_finite = np.isfinite(values)
    low, high, hex_colors = compute_color_range(name, values)
    stops = np.array([parse_hex_color(color)[::-1] for color in hex_colors])
    channels = (np.interp(np.linspace(0, len(stops) - 1, 256), range(len(stops)), column) for column in stops.T)
    table: list[Color] = list(zip(*(channel.tolist() for channel in channels), strict=True))
    levels = np.where(is_finite, (255 * (values - low) / (high - low or 1)).clip(0, 255), 256).astype(int)
    table.append(missing_color)
    return [table[level] for level in levels], [
        (table[round(255 * k / 4)], f"{low + k / 4 * (high - low):.3g}") for k in range(5)
    ]


def _draw_curve(canvas: NDArray, x: NDArray, y: NDArray) -> list[LegendEntry]:
    if not (np.isfinite(x).all() and np.isfinite(y).all() and y.max() > 0):
        return []
    size = np.array(canvas.shape[1::-1])
    for points, color in ((np.c_[[0, x[-1]], [1, 1]], get_bgr_color(SKIPPED)), (np.c_[x, y], get_bgr_color(0))):
        pixels = size * ((0.03, 0.97) + points / (x[-1], -y.max()) * 0.94)
        cv2.polylines(canvas, [np.rint(pixels).astype(np.int32)], False, color, 2, cv2.LINE_AA)
    return [
        (get_bgr_color(0), f"r from 0 to {x[-1]:.3g}, peak {y.max():.3g} at {x[y.argmax()]:.3g}"),
        (get_bgr_color(SKIPPED), "1"),
    ]
