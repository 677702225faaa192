"""Summarize the training particles of each leaf: its size, its measured order and its `ClassDescription`."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import fields
from typing import Any

import numpy as np
from numpy.polynomial import Chebyshev, Legendre
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from phasewatch.model.classes import Leaf
from phasewatch.model.parts import Floats
from phasewatch.training.environments import Environments
from phasewatch.training.sampling import Particles, Sample
from phasewatch.training.snapshots import stack_features
from phasewatch_schemas.training import MAX_EXAMPLE_COUNT, RDF_BIN_COUNT, ClassDescription

_MEASURED_COUNT = 400  # particles per leaf
_FALLBACK_COUNT = 20  # particles with the nearest features, for a leaf that occurs in no snapshot
_MAX_SHELL_SIZE = 24
_RDF_SMOOTHING = 0.1  # of the nearest-neighbor distance; merges the 8 + 6 neighbors of bcc into one peak
_TIMELINE_BIN_COUNT = 50


def summarize_leaves(
    sample: Sample, particles: Particles, weights: Floats, snapshot_leaves: NDArray[np.intp], with_timeline: bool = True
) -> list[Leaf]:
    """Return one Leaf per column of `weights`.

    Parameters
    ----------
    sample
        Supplies the snapshots in which the leaves are measured.
    particles
        Rows of `sample`.
    weights
        (len(particles), leaves) membership probabilities.
    snapshot_leaves
        The leaf index of each row of the snapshots, or -1.
    with_timeline
        False for frames that are added to a model, which are not on the time axis of its other leaves.
    """
    measured = [snapshot.environments for snapshot in sample.snapshots]
    columns = [np.concatenate([getattr(item, field.name) for item in measured]) for field in fields(Environments)]
    features, rng, leaves = stack_features(sample.snapshots, sample.descriptor), np.random.default_rng(0), []
    # Unweighted, the snapshots would overrepresent transitions.
    row_weights = np.concatenate([np.full(len(snapshot.indices), snapshot.weight) for snapshot in sample.snapshots])
    timelines = _compute_timelines(sample, particles, weights) if with_timeline else np.empty((weights.shape[1], 0))
    for index, leaf_weights in enumerate(weights.T):
        size = float(leaf_weights.sum())
        if (odds := row_weights * (snapshot_leaves == index)).any():
            rows = rng.choice(len(odds), _MEASURED_COUNT, p=odds / odds.sum())
        else:
            mean = leaf_weights @ particles.features / (size + 1e-9)
            rows = np.argsort(np.linalg.norm(features - mean, axis=1))[:_FALLBACK_COUNT]
        environments = Environments(*(column[rows] for column in columns))
        description = _describe_environments(environments, sample.snapshots[0].frame.dimensions, timelines[index])
        named = {name: round(float(leaf_weights[particles.name == name].sum()), 1) for name in sample.names}
        crystalline_size = size * float(environments.is_crystalline.mean())
        leaves.append(Leaf(round(size, 1), round(crystalline_size, 1), named, description))
    return leaves


def index_snapshot_names(sample: Sample, names: Sequence[str]) -> NDArray[np.intp]:
    """Return the index in `names` of each row of the snapshots, or -1."""
    indices = {name: index for index, name in enumerate(names)}
    return np.array([indices.get(name, -1) for snapshot in sample.snapshots for name in snapshot.names])


def _compute_timelines(sample: Sample, particles: Particles, weights: Floats) -> Floats:
    """Return (leaves, bins) fractions. Bins without particles, such as validation frames, are interpolated."""
    frame_count, first_frames = sum(sample.frame_counts), np.cumsum([0, *sample.frame_counts])
    bin_count = min(frame_count, _TIMELINE_BIN_COUNT)
    bins = (first_frames[particles.input_index] + particles.frame_index) * bin_count // frame_count
    totals = np.bincount(bins, minlength=bin_count)
    filled = np.flatnonzero(totals)
    fractions = (np.bincount(bins, column, bin_count)[filled] / totals[filled] for column in weights.T)
    return np.array([np.interp(np.arange(bin_count), filled, values) for values in fractions])


def _describe_environments(environments: Environments, dimensions: int, timeline: Floats) -> ClassDescription:
    lengths, edges = np.linalg.norm(environments.vectors, axis=2), np.linspace(0, 1, RDF_BIN_COUNT + 1)
    histogram = np.histogram(lengths[np.isfinite(lengths)], edges)[0]
    rdf = histogram / max(histogram.sum(), 1) / np.diff(edges**dimensions)
    in_shell = lengths[:, :_MAX_SHELL_SIZE] < _find_first_minimum(rdf, np.median(np.fmin(lengths[:, 0], 1)))
    vectors = np.where(in_shell[..., None], environments.vectors[:, :_MAX_SHELL_SIZE], 0)
    coordination = in_shell.sum(axis=1)

    # By the addition theorem, q_l^2 is the mean of P_l(cos angle) over all pairs of bonds; in 2D, of cos(l angle).
    directions = vectors / np.fmax(lengths[:, :_MAX_SHELL_SIZE, None], 1e-9)
    cosines, is_pair = directions @ directions.transpose(0, 2, 1), in_shell[:, :, None] & in_shell[:, None]
    basis = (Legendre if dimensions == 3 else Chebyshev).basis
    sums = np.array([np.sum(basis(degree)(cosines) * is_pair, axis=(1, 2)) for degree in (4, 6)])
    order = np.sqrt(np.maximum(sums, 0)) / np.maximum(coordination, 1)

    deviations = np.linalg.norm(order.T - order.mean(axis=1), axis=1) + np.abs(coordination - np.median(coordination))
    typical_rows = np.resize(np.unique(deviations, return_index=True)[1], MAX_EXAMPLE_COUNT)
    examples = (vectors[row, in_shell[row]] * environments.radius[row] for row in typical_rows)
    references = Counter(filter(None, environments.reference_class))
    q4, q6 = _round_values(order.mean(axis=1))
    return ClassDescription(
        coordination=round(float(coordination.mean()), 2),
        q4=q4,
        q6=q6,
        rdf=_round_values(rdf),
        rdf_radius=float(np.median(environments.radius)),
        reference_fractions={name: round(count / len(lengths), 3) for name, count in references.most_common(4)},
        recognized_fraction=round(float(environments.is_recognized.mean()), 3),
        examples=tuple(tuple(map(_round_values, example)) for example in examples),
        timeline=_round_values(timeline),
    )


def _find_first_minimum(rdf: Floats, nearest_distance: float) -> float:
    """Return the first minimum after the first peak of `rdf`. Lengths are in units of its range."""
    smoothed = gaussian_filter1d(rdf, max(_RDF_SMOOTHING * nearest_distance * RDF_BIN_COUNT, 0.5))
    slopes = np.diff(smoothed, append=np.inf)
    peak = np.argmax((slopes < 0) & (np.arange(RDF_BIN_COUNT) >= nearest_distance * RDF_BIN_COUNT - 1))
    return float(peak + np.argmax(slopes[peak:] >= 0) + 0.5) / RDF_BIN_COUNT


def _round_values(values: Iterable[float]) -> Any:
    """Keep three significant digits, since the model file stores descriptions as JSON."""
    return tuple(float(f"{value:.3g}") for value in values)
