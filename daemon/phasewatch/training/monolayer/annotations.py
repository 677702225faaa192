"""Read images with particle annotations in sidecar files."""

import csv
import itertools
import logging
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import msgspec
import numpy as np
from numpy.typing import NDArray

from phasewatch.imaging.assemblies import crosses_border
from phasewatch.imaging.preprocessing import validate_micrograph
from phasewatch.readers.images import is_image, read_images
from phasewatch_schemas.errors import InputError, prefix_errors

_MASK_SUFFIXES = ("_mask.png", "_mask.tif")
_COLUMNS = ("x", "y", "radius", "area", "cut")

log = logging.getLogger(__name__)


class AnnotatedImage(NamedTuple):
    pixels: NDArray
    discs: NDArray  # rows of x, y, radius, in pixels
    cut: NDArray[np.bool_]  # by the image border


class _Shape(msgspec.Struct):
    points: list[tuple[float, float]]
    shape_type: str | None = None


class _LabelMe(msgspec.Struct):
    shapes: list[_Shape]


def list_image_files(paths: Iterable[Path]) -> list[Path]:
    """Return the images among `paths` and in their directories, excluding masks."""
    files = [file for path in paths for file in (sorted(path.rglob("*")) if path.is_dir() else [path])]
    images = [file for file in files if is_image(file) and file.name[0] != "."]
    return [image for image in images if not image.name.lower().endswith(_MASK_SUFFIXES)]


def read_plane(path: Path) -> NDArray:
    images = list(itertools.islice(read_images(path), 2))
    if len(images) != 1 or images[0].pixels.ndim != 2:
        raise InputError(f"{path}: an annotated file must contain one 2D image")
    return validate_micrograph(images[0]).pixels


def read_annotated_images(paths: Iterable[Path]) -> list[AnnotatedImage]:
    """Read each image NAME.ext with its NAME.csv, NAME.json, NAME_mask.png or NAME_mask.tif."""
    annotated = [_read_annotated_image(path) for path in list_image_files(paths)]
    if not any(len(item.discs) for item in annotated):
        raise InputError("the files contain no image with an annotated particle")
    return annotated


def _read_annotated_image(image: Path) -> AnnotatedImage:
    pixels = read_plane(image)
    readers = {".csv": _read_table, ".json": _read_labelme, **dict.fromkeys(_MASK_SUFFIXES, _read_mask)}
    present = {path: read for suffix, read in readers.items() if (path := _find_sidecar(image, suffix))}
    if len(present) != 1:
        names = ", ".join(image.stem + suffix for suffix in readers)
        raise InputError(f"{image}: its outlines must be in exactly one of {names}; there are {len(present)}")
    path, read = present.popitem()
    try:
        with prefix_errors(path):
            rows = np.array(list(read(path, pixels.shape)), float).reshape(-1, 4)
    except (csv.Error, msgspec.DecodeError) as error:
        raise InputError(f"{path}: {error}") from None
    x, y, radius, _ = rows.T
    in_view = (np.minimum(x, y) > -radius) & (x < pixels.shape[1] + radius) & (y < pixels.shape[0] + radius)
    is_valid = in_view & (radius >= 1) & (radius < max(pixels.shape))
    problems = [
        f"particle {row + 1} at x={x[row]:g}, y={y[row]:g} with radius {radius[row]:g} is outside the image or has an "
        "invalid size; the unit is pixels"
        for row in np.flatnonzero(~is_valid)
    ]
    with prefix_errors(path):
        _report_skipped(path, problems, len(rows))
    return AnnotatedImage(pixels, rows[is_valid, :3], rows[is_valid, 3] > 0)


def _find_sidecar(image: Path, suffix: str) -> Path | None:
    """Return the existing file with the stem of `image` and `suffix`, whose extension may be in upper case."""
    path = image.with_name(image.stem + suffix)
    return next(filter(Path.is_file, [path, path.with_suffix(path.suffix.upper())]), None)


def _report_skipped(path: Path, problems: list[str], total_count: int) -> None:
    """Log a few unusable particles. If half are unusable, the file has the wrong format or unit."""
    if problems and 2 * len(problems) >= total_count:
        raise InputError(f"{len(problems)} of {total_count} particles are unusable: {problems[0]}")
    for problem in problems:
        log.warning("%s: skipped: %s", path, problem)


def _read_table(path: Path, shape: tuple[int, ...]) -> Iterator[tuple[float, ...]]:
    header, *lines = path.read_text(encoding="utf-8-sig", errors="replace").lower().split("\n")
    separator = max(",;\t", key=header.count)
    if separator == ";":  # locales with a decimal comma
        lines = [line.replace(",", ".") for line in lines]
    table = csv.reader([header, *lines], delimiter=separator)
    names = [name.strip() for name in next(table)]
    if not {"x", "y"} <= set(names) or not {"radius", "area"} & set(names):
        raise InputError("its first line must name the columns x, y and radius (or area)")
    for values in (row for row in table if "".join(row).strip()):
        if len(values) != len(names):
            raise InputError(f"line {table.line_num} has {len(values)} values, and the first line {len(names)} names")
        try:
            row = {name: float(value) for name, value in zip(names, values, strict=True) if name in _COLUMNS}
        except ValueError as error:
            raise InputError(f"line {table.line_num}: {error}") from None
        disc = row["x"], row["y"], row["radius"] if "radius" in row else _compute_equivalent_radius(row["area"])
        yield *disc, row.get("cut", crosses_border(np.array([disc]), shape)[0])


def _read_labelme(path: Path, shape: tuple[int, ...]) -> Iterator[tuple[float, ...]]:
    shapes = msgspec.json.decode(path.read_text(encoding="utf-8-sig", errors="replace"), type=_LabelMe).shapes
    problems = []
    for number, annotation in enumerate(shapes, 1):
        points = np.array(annotation.points, np.float32) - 0.5  # LabelMe's origin is the corner of the first pixel
        if annotation.shape_type == "circle" and len(points) == 2:
            disc = *points[0], float(np.hypot(*(points[1] - points[0])))
            yield *disc, crosses_border(np.array([disc]), shape)[0]
        elif annotation.shape_type in (None, "polygon") and len(points) > 2 and (moments := cv2.moments(points))["m00"]:
            area, cut = moments["m00"], points.min() < 0.5 or (points > np.array(shape[::-1]) - 1.5).any()
            yield moments["m10"] / area, moments["m01"] / area, _compute_equivalent_radius(area), bool(cut)
        else:
            problems.append(
                f"shape {number}, a {annotation.shape_type} of {len(points)} points, is not a circle or polygon"
            )
    _report_skipped(path, problems, len(shapes))


def _read_mask(path: Path, shape: tuple[int, ...]) -> NDArray:
    """0 is background. Particles are the distinct values, or the connected components of a binary mask."""
    mask = read_plane(path)
    if mask.shape[1] != shape[1] or not shape[0] <= len(mask) <= 1.5 * shape[0]:
        raise InputError(f"the mask is {mask.shape[1]} x {mask.shape[0]} pixels, and its image {shape[1]} x {shape[0]}")
    mask = mask[: shape[0]]  # the readers remove the data bar from the image
    if len(np.unique(mask[mask != 0])) == 1:
        mask = cv2.connectedComponents((mask != 0).view(np.uint8), connectivity=4)[1]
    y, x = np.nonzero(mask)
    values, particle = np.unique(mask[y, x], return_inverse=True)
    at_border = (x == 0) | (y == 0) | (x == shape[1] - 1) | (y == shape[0] - 1)
    area, sum_x, sum_y, cut = (np.bincount(particle, weights) for weights in (None, x, y, at_border))
    center_x, center_y = sum_x / area, sum_y / area
    variance = np.bincount(particle, (x - center_x[particle]) ** 2 + (y - center_y[particle]) ** 2) / area
    is_scattered = (variance > 2 * area / np.pi) & (cut == 0)  # four times the variance of a disc
    problems = [
        f"the region with value {values[row]} at x={center_x[row]:.0f}, y={center_y[row]:.0f} is scattered or far "
        "from round; give each particle its own value, and the background 0"
        for row in np.flatnonzero(is_scattered)
    ]
    _report_skipped(path, problems, len(area))
    return np.column_stack([center_x, center_y, np.sqrt(area / np.pi), cut])[(area > np.pi) & ~is_scattered]


def _compute_equivalent_radius(area: float) -> float:
    return float(np.sqrt(max(area, 0) / np.pi))
