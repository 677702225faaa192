"""YOLO segmentation data sets with one polygon per assembly."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import msgspec
import numpy as np
from numpy.typing import NDArray

from phasewatch.imaging.assemblies import CLASSES, DEFAULT_CONTACT, find_assemblies, find_disc_pairs, has_center_inside
from phasewatch.imaging.preprocessing import convert_to_uint8, normalize_intensity
from phasewatch.training.monolayer.annotations import list_image_files, read_plane
from phasewatch.training.monolayer.chance import Chance
from phasewatch.training.monolayer.layout import Layout, generate_aggregates
from phasewatch.training.monolayer.rendering import render_micrograph
from phasewatch_schemas.errors import InputError

YOLO_CLASSES = sorted(CLASSES)  # chain, cluster, dimer, isolated: the published numbering
_MIN_DISTANCE, _MAX_TOUCHING_DISTANCE, _MIN_SEPARATE_DISTANCE = (
    0.7,
    1.05,
    1.2,
)  # distances, relative to the sum of the radii
_MAX_PARTICLES = 60  # so that dense scenes do not dominate
_MIN_RELATIVE_RADIUS = 0.4  # of the typical radius
_OVERSAMPLING = 4  # of the grid on which polygons are traced


Polygons = list[tuple[str, NDArray]]  # each assembly's class and outline, with x and y from 0 to 1
PolygonExample = tuple[NDArray, Polygons]  # pixels and assemblies


def drawn_examples(chance: Chance, side: int, count: int) -> Iterator[PolygonExample]:
    """Yield synthetic images with their assembly polygons, omitting ambiguous contacts.

    Parameters
    ----------
    chance
        The random number generator.
    side
        Image width and height in pixels.
    count
        Number of images.
    """
    for _ in range(count):
        radius = chance.log_uniform(max(6, 0.022 * side), 0.2 * side)
        coverage, polydispersity = chance.log_uniform(0.06, 0.4), chance.log_uniform(0.03, 0.4)
        discs = generate_aggregates(chance, side, radius, coverage, polydispersity)[:_MAX_PARTICLES]
        discs = discs[(np.abs(discs[:, :2] - side / 2) < side / 2 - 0.3 * discs[:, 2:]).all(axis=1)]
        discs = discs[discs[:, 2] > _MIN_RELATIVE_RADIUS * radius]
        _, smaller, distance = find_disc_pairs(discs, _MIN_SEPARATE_DISTANCE)
        discs = np.delete(discs, smaller[(distance > _MAX_TOUCHING_DISTANCE) | (distance < _MIN_DISTANCE)], axis=0)
        pixels, discs = render_micrograph(chance, side, Layout(discs), radius, clutter=0.6)
        if chance.bernoulli(0.1):  # salt and pepper
            is_noise = chance.rng.random(pixels.shape) < chance.log_uniform(0.001, 0.01)
            pixels[is_noise] = 255 * chance.rng.integers(2, size=is_noise.sum())
        yield pixels, list(trace_assembly_polygons(discs, pixels.shape))


def write_data_set(directory: Path, train: Iterable[PolygonExample], validation: Iterable[PolygonExample]) -> Path:
    """Write a data set and return the path of its data.yaml.

    Parameters
    ----------
    directory
        Receives images/, labels/ and data.yaml.
    train, validation
        The examples of each split, as `drawn_examples` yields them.
    """
    write_examples(directory, "train", train)
    write_examples(directory, "val", validation)
    yaml_path = directory / "data.yaml"  # JSON is YAML
    yaml_path.write_text(json.dumps({"train": "images/train", "val": "images/val", "names": YOLO_CLASSES}, indent=1))
    return yaml_path


def write_examples(directory: Path, split: str, examples: Iterable[PolygonExample], first_index: int = 0) -> None:
    """Add `examples` to `split`, numbered from `first_index`."""
    for kind in ("images", "labels"):
        (directory / kind / split).mkdir(parents=True, exist_ok=True)
    for index, (pixels, polygons) in enumerate(examples, first_index):
        png = cv2.imencode(".png", convert_to_uint8(normalize_intensity(pixels)))[1]
        (directory / "images" / split / f"{index:06}.png").write_bytes(png.tobytes())
        lines = (
            f"{YOLO_CLASSES.index(name)} {' '.join(f'{value:.5f}' for value in polygon.ravel())}\n"
            for name, polygon in polygons
        )
        (directory / "labels" / split / f"{index:06}.txt").write_text("".join(lines))


class _DataSet(msgspec.Struct):
    train: str
    val: str
    names: list[str] | dict[int, str]
    path: str = ""


def read_data_set(yaml_path: Path) -> tuple[Iterator[PolygonExample], Iterator[PolygonExample]]:
    """Return the training and validation splits of the data set that `yaml_path` describes.

    ultralytics does not get the path, because it would run the `download` script, unpickle caches and rewrite JPEGs.
    """
    try:
        data = msgspec.yaml.decode(yaml_path.read_bytes(), type=_DataSet)
    except msgspec.MsgspecError as error:
        raise InputError(f"{yaml_path}: {error}") from None
    names = dict(enumerate(data.names)) if isinstance(data.names, list) else data.names
    if not set(names.values()) <= set(CLASSES):
        raise InputError(f"{yaml_path}: its class names must be among {', '.join(CLASSES)}")

    def read_split(directory: str) -> Iterator[PolygonExample]:
        root = yaml_path.absolute().parent / data.path
        split_directory = (
            root / directory if (root / directory).is_dir() else root / directory.removeprefix("../")
        )  # as Roboflow writes
        if "images" not in split_directory.parts or not (images := list_image_files([split_directory])):
            raise InputError(f"{yaml_path}: {split_directory} must be a directory of images, in or named 'images'")
        return ((read_plane(image), _read_polygons(image, names)) for image in images)

    return read_split(data.train), read_split(data.val)


def _read_polygons(image: Path, names: dict[int, str]) -> Polygons:
    before, _, after = image.with_suffix(".txt").as_posix().rpartition("/images/")
    path = Path(before, "labels", after)
    if not Path(before, "labels").is_dir():
        raise InputError(f"{image}: missing directory {Path(before, 'labels')} for its polygons")
    lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines() if path.exists() else []
    polygons = []
    for class_index, *values in filter(None, map(str.split, lines)):
        message = f"{path}: each line must be a class index, then three or more x y from 0 to 1"
        try:
            name, polygon = names[int(class_index)], np.array(values, float).reshape(-1, 2)
        except ValueError, KeyError:
            raise InputError(message) from None
        if len(polygon) < 3 or not np.all(np.abs(polygon - 0.5) < 0.51):
            raise InputError(message)
        polygons.append((name, polygon.clip(0, 1)))
    return polygons


def trace_assembly_polygons(discs: NDArray, shape: tuple[int, ...]) -> Iterator[tuple[str, NDArray]]:
    """Yield each assembly's class and outline, with x and y from 0 to 1, ignoring discs centered outside `shape`."""
    size = np.array(shape[::-1])
    discs = discs[has_center_inside(discs, shape)]
    assembly_index, assemblies = find_assemblies(discs, shape)
    larger, smaller, _ = find_disc_pairs(discs, DEFAULT_CONTACT)
    centers, radii = (
        np.round((discs[:, :2] + 0.5) * _OVERSAMPLING).astype(int),
        np.ceil(discs[:, 2] * _OVERSAMPLING).astype(int),
    )
    for assembly, label in enumerate(assemblies.label):
        members = assembly_index == assembly
        corner = (centers[members] - radii[members, None]).min(axis=0).clip(0)
        extent = np.minimum((centers[members] + radii[members, None]).max(axis=0), size * _OVERSAMPLING) - corner
        mask = np.zeros(extent[::-1] + 1, np.uint8)
        for index in np.flatnonzero(members):
            cv2.circle(mask, (centers[index] - corner).tolist(), int(radii[index]), 1, cv2.FILLED)
        for i, j in np.column_stack([larger, smaller])[members[larger]]:  # bridge the gaps of contacts
            cv2.line(mask, (centers[i] - corner).tolist(), (centers[j] - corner).tolist(), 1, int(radii[j]))
        contour = max(cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], key=cv2.contourArea)
        polygon = cv2.approxPolyDP(contour, 1, True)[:, 0] + corner
        if len(polygon) >= 3:
            yield CLASSES[label], polygon / (size * _OVERSAMPLING)
