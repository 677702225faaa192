"""Thumbnails and size statistics of a run of images, for the page and the report."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from phasewatch.store import Run
from phasewatch.store.named_columns import get_length_units
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.labels import UNKNOWN

NEARBY_FRAME_COUNT = 41
MAX_HISTOGRAM_BINS = 30


def list_nearby_frames(run: Run, index: int, flagged_only: bool, count: int) -> list[dict[str, Any]]:
    """Describe the `count` frames nearest to `index`; with `flagged_only`, only doubtful and failed ones."""
    frames = (
        np.union1d(run.find_flagged_frames("doubt"), run.find_flagged_frames("error"))
        if flagged_only
        else np.arange(len(run))
    )
    start = int(np.searchsorted(frames, index)) - count // 2
    start = max(min(start, len(frames) - count), 0)
    overlay_sizes = run.count_rows("overlays")
    return [
        {"index": frame, "stored": int(run.stored[frame]), "overlay": bool(overlay_sizes[frame])}
        | {name: run.read_value(frame, name) for name in ("source", "doubt", "error")}
        for frame in frames[start : start + count].tolist()
    ]


def make_thumbnail(png: bytes, max_side: int) -> bytes:
    """Convert the overlay `png` to a JPEG whose sides have at most `max_side` pixels."""
    import cv2  # lazy: a simulation's page does not need it

    image = cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR)
    if image is None:
        raise InputError("the frame's overlay is not a valid PNG file")
    scale = min(max_side / max(image.shape[:2]), 1)
    size = [max(round(scale * length), 1) for length in image.shape[1::-1]]
    return cv2.imencode(".jpg", cv2.resize(image, size, interpolation=cv2.INTER_AREA))[1].tobytes()


def compute_statistics(run: Run, index: int | None, unit: str = "", with_doubtful: bool = True) -> dict[str, Any]:
    """Return class counts and size histograms of image `index`, or of all images if it is None.

    Units are never mixed: lengths come from the images measured in `unit`, by default the one with most detections.
    `with_doubtful` includes doubtful images among all.
    """
    frames = np.flatnonzero(run.is_image) if index is None else np.array([index])
    if index is None and not with_doubtful:
        frames = np.setdiff1d(frames, run.find_flagged_frames("doubt"))
    units = get_length_units(run)[frames]
    counts = np.maximum(run.count_rows(), run.count_rows("assemblies") if run.has_assemblies else 0)[frames]
    detection_counts = {name: total for name in ("nm", "px") if (total := int(counts[units == name].sum()))}
    if unit not in detection_counts:
        unit = max(detection_counts, key=detection_counts.__getitem__, default="")
    measured = frames[units == unit]

    def count_labels(path: str) -> list[int]:
        labels = run.read_pooled_rows(path, frames)
        totals = np.bincount(labels[labels >= 0], minlength=len(run.classes)).tolist()
        return totals if run.has_assemblies else [*totals, int(np.sum(labels == UNKNOWN))]

    diameters = (
        2 * run.read_pooled_rows("particles/radius", measured) if "particles/radius" in run.columns else np.empty(0)
    )
    if len(diameters) and "particles/cut" in run.columns:  # as in the table of sizes
        diameters = diameters[~run.read_pooled_rows("particles/cut", measured)]
    statistics = {
        "images": len(frames),
        "measured_images": len(measured),
        "unit": unit,
        "units": detection_counts,
        "particles": count_labels("particles/label"),
        "diameter": _compute_histogram(diameters),
    }
    if run.has_assemblies:
        sizes = run.read_pooled_rows("assemblies/size", frames)
        statistics |= {
            "assemblies": count_labels("assemblies/label"),
            "cut": int(run.read_pooled_rows("assemblies/cut", frames).sum()),
            "marginal": int(run.read_pooled_rows("assemblies/marginal", frames).sum()),
            "size": _compute_size_histogram(sizes[sizes > 0]),
            "gyration": _compute_histogram(run.read_pooled_rows("assemblies/gyration", measured)),
        }
    return statistics


def _compute_histogram(values: NDArray[Any]) -> dict[str, Any] | None:
    values = values[np.isfinite(values)].astype(float)
    if not len(values):
        return None
    counts, edges = np.histogram(values, int(np.clip(2 * np.sqrt(len(values)), 5, MAX_HISTOGRAM_BINS)))
    return {"edges": edges.tolist(), "counts": counts.tolist(), "median": float(np.median(values))}


def _compute_size_histogram(sizes: NDArray[np.int32]) -> dict[str, Any] | None:
    """Use one bin for each size up to 8, then powers of two, because one assembly can have thousands of particles."""
    if not len(sizes):
        return None
    limits = [*range(1, 9), *(2**power for power in range(4, (int(sizes.max()) - 1).bit_length() + 1))]
    names = [str(limit) if limit <= 8 else f"{limit // 2 + 1}\N{EN DASH}{limit}" for limit in limits]
    return {"names": names, "counts": np.bincount(np.searchsorted(limits, sizes), minlength=len(limits)).tolist()}
