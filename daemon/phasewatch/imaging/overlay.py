"""Render detections on their image, for visual inspection."""

from collections.abc import Mapping, Sequence
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from phasewatch.imaging.overlay_panels import draw_circle, draw_column_panels, draw_legend, get_bgr_color
from phasewatch.imaging.overlay_pixels import ImageGeometry
from phasewatch.imaging.preprocessing import (
    convert_to_uint8,
    get_pixel_size,
    normalize_intensity,
    rescale_points,
    resize_image,
)
from phasewatch_schemas.frame import Frame, Image
from phasewatch_schemas.labels import UNKNOWN, Labels

MAX_SIDE = 2048
_MIN_SIDE = 480  # smaller images are enlarged
_LOW_CONFIDENCE = 0.6
# As fast as OpenCV's default of run-length coding, and a third smaller, since gray pixels repeat whole triples.
_PNG_OPTIONS = cv2.IMWRITE_PNG_COMPRESSION, 1, cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_SUB


def draw_overlay(
    image: Image, frame: Frame, labels: Labels, classes: Sequence[str], columns: Mapping[str, Any] | None = None
) -> bytes:
    """Draw each particle as a circle in its class color, above a legend with the class counts and any warning.

    Parameters
    ----------
    image
        A 2D image, or a stack, whose middle slice is shown.
    frame, labels
        The result of `Model.analyse(image)`. A dot marks a low confidence or a marginal assembly.
    classes
        The model's class names.
    columns
        The stages' values by path. Each scalar particle column gets a panel below the legend.

    Returns
    -------
    A PNG file.
    """
    pixels, discs, is_visible = _get_cross_section(image, frame)
    zoom = np.clip(max(pixels.shape), _MIN_SIDE, MAX_SIDE) / max(pixels.shape)
    gray = convert_to_uint8(resize_image(normalize_intensity(pixels), zoom))
    canvas = cv2.cvtColor(gray, cv2.COLOR_GRAY2BGR)

    discs = np.c_[rescale_points(discs[:, :2], pixels.shape, gray.shape), discs[:, 2] * zoom]
    assemblies = labels.assemblies
    rows = zip(discs.tolist(), labels.label[is_visible].tolist(), find_uncertain(labels)[is_visible], strict=True)
    line_width = 2 if len(discs) and np.median(discs[:, 2]) > 12 else 1
    for (x, y, radius), label, has_dot in rows:
        circles = [(radius, line_width)] + [(radius / 5 + 0.5, cv2.FILLED)] * bool(has_dot)
        for circle_radius, thickness in circles:
            if label == UNKNOWN:  # its color is nearly black, so add a white edge
                draw_circle(canvas, (x, y, circle_radius), (255, 255, 255), thickness + 2)
            draw_circle(canvas, (x, y, circle_radius), get_bgr_color(label), thickness)
    if assemblies is not None and assemblies.outlines is not None:
        for outline, label in zip(assemblies.outlines, assemblies.label.tolist(), strict=True):
            corners = rescale_points(outline / get_pixel_size(image), pixels.shape, gray.shape)
            cv2.polylines(canvas, [np.rint(corners).astype(np.int32)], True, get_bgr_color(label), 2, cv2.LINE_AA)
    if image.detection.region:
        cv2.rectangle(canvas, [round(value * zoom) for value in image.detection.region], (255, 255, 255))

    title, counted = ("Particles:", labels.label) if assemblies is None else ("Assemblies:", assemblies.label)
    if image.pixels.ndim == 3:
        title = f"Slice {len(image.pixels) // 2 + 1} of {len(image.pixels)}. Particles in all slices:"
    names = [*enumerate(classes), *[(UNKNOWN, "unknown")] * (UNKNOWN in counted)]
    entries = [(get_bgr_color(label), f"{name} {np.count_nonzero(counted == label)}") for label, name in names]
    legend = draw_legend(canvas.shape[1], title, entries, labels.doubt and f"Doubtful: {labels.doubt}")
    stage_columns = {path: values for path, values in (columns or {}).items() if path not in labels.columns}
    panels = draw_column_panels(gray.shape, discs, is_visible, stage_columns) if gray.shape[1] > 1 else []
    return cv2.imencode(".png", np.vstack([canvas, legend, *panels]), _PNG_OPTIONS)[1].tobytes()


def find_uncertain(labels: Labels) -> NDArray[np.bool_]:
    """Return (N,) whether a particle has a low confidence or belongs to a marginal assembly."""
    is_uncertain = np.zeros(len(labels.label), bool)
    if labels.confidence is not None:
        is_uncertain |= labels.confidence < _LOW_CONFIDENCE
    if labels.assemblies is not None and labels.assembly is not None:
        is_uncertain |= labels.assemblies.marginal[labels.assembly]
    return is_uncertain


def _get_cross_section(image: Image, frame: Frame) -> tuple[NDArray, NDArray, NDArray[np.bool_]]:
    """Return the displayed plane, the spheres' sections with it in pixels, and the mask of those particles."""
    depth, height, width = ImageGeometry.from_image(image).voxel
    radii = np.full(len(frame), 2 * width) if frame.radii is None else frame.radii
    if image.pixels.ndim == 2:
        return image.pixels, np.c_[frame.positions[:, :2], radii] / (width, height, width), np.ones(len(frame), bool)
    slice_index = len(image.pixels) // 2
    squared_radii = radii**2 - (frame.positions[:, 2] - slice_index * depth) ** 2
    is_visible = squared_radii > 0
    discs = np.c_[frame.positions[is_visible, :2], np.sqrt(squared_radii[is_visible])] / (width, height, width)
    return image.pixels[slice_index], discs, is_visible
