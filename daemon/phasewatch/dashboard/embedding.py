"""The map of a run: samples of its embedding, the components to plot, and their axis limits."""

from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from phasewatch.dashboard.timeline import select_evenly
from phasewatch.reporting.components import MIN_CLASS_FRACTION, group_embeddings_by_class, select_component_pairs
from phasewatch.store import Run
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.labels import SKIPPED

MAX_SAMPLE_FRAMES = 16
MAX_READ_PARTICLES = 3_000_000  # but at least two frames are read
MAX_SAMPLE_POINTS = 20_000


class Sample(NamedTuple):
    embedding: NDArray[np.float32]  # (N, D)
    labels: NDArray[np.int8]  # (N,)


def sample_training_set(run: Run) -> Sample:
    """Return a sample that is empty if the model of `run` cannot be loaded or stores no training set."""
    with suppress(InputError):
        if training_map := getattr(run.model(), "training_map", None):
            return Sample(*(select_evenly(values, MAX_SAMPLE_POINTS) for values in training_map))
    return Sample(np.empty((0, run.dims), np.float32), np.empty(0, np.int8))


def sample_run(run: Run) -> Sample:
    """Return analysed particles from evenly spaced frames of `run`."""
    counts = run.count_rows()
    frame_count = int(np.clip(MAX_READ_PARTICLES // counts.max(initial=1), 2, MAX_SAMPLE_FRAMES))
    embeddings, labels = [np.empty((0, run.dims), np.float32)], [np.empty(0, np.int8)]
    for index in select_evenly(np.flatnonzero(counts), frame_count) if "particles/embedding" in run.columns else ():
        embedding, label = run.read_column(index, "particles/embedding"), run.read_column(index, "particles/label")
        analysed = np.flatnonzero((label != SKIPPED) & np.isfinite(embedding[:, 0]))
        rows = np.random.default_rng(index).permutation(analysed)[: MAX_SAMPLE_POINTS // frame_count]
        embeddings.append(embedding[rows])
        labels.append(label[rows])
    return Sample(np.concatenate(embeddings), np.concatenate(labels))


def select_components(sample: Sample, training: Sample) -> tuple[int, int]:
    """Return the components that best separate the classes of `sample`, or of `training` if it has only one."""
    return select_component_pairs(*(sample if len(group_embeddings_by_class(*sample)) > 1 else training))[0]


def compute_map(run: Run) -> dict[str, Any]:
    """Return the response of the route `map`. `ranges` contain `run`; `full_ranges` also the training set."""
    sample, training = sample_run(run), sample_training_set(run)
    centers = _find_centers(training)
    present = [center[None] for label, center in centers.items() if _is_common(sample.labels, label)]
    return {
        "components": select_components(sample, training),
        "training": training.embedding.T.astype(np.float32).tolist(),
        "centres": [{"label": label, "centre": center.tolist()} for label, center in centers.items()],
        "ranges": _compute_ranges(sample.embedding if len(sample.labels) else training.embedding, *present),
        "full_ranges": _compute_ranges(sample.embedding, training.embedding),
    }


def _is_common(labels: NDArray[np.int8], label: int) -> bool:
    return int(np.count_nonzero(labels == label)) > MIN_CLASS_FRACTION * len(labels)


def _find_centers(sample: Sample) -> dict[int, NDArray[np.float32]]:
    """Return the point nearest each class's median, because a multimodal class may have none near its mean."""
    centers = {}
    for label in np.unique(sample.labels[sample.labels >= 0]).tolist():
        points = sample.embedding[sample.labels == label]
        centers[label] = points[np.square(points - np.median(points, axis=0)).sum(axis=1).argmin()]
    return centers


def _compute_ranges(*groups: NDArray[np.float32]) -> list[list[float]]:
    """Return (D, 2) limits that contain every group of points, except outliers."""
    limits = [np.quantile(points, (0.001, 0.999), axis=0) for points in groups if len(points)]
    if not limits:
        return [[-1.0, 1.0]] * groups[0].shape[1]
    low, high = np.min(limits, axis=(0, 1)), np.max(limits, axis=(0, 1))
    margin = np.where(high > low, 0.15 * (high - low), 1)
    return np.c_[low - margin, high + margin].tolist()
