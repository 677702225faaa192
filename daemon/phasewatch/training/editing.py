"""Add named frames to a frozen model. The map is unchanged, so old and new runs stay comparable."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.linalg import block_diag

from phasewatch.model import StructureModel
from phasewatch.model.classes import NO_CLASS, Leaf
from phasewatch.model.parts import MAX_WIDTH, Floats, Network
from phasewatch.progress import ProgressCallback, ignore_progress
from phasewatch.training.coordinates import apply_fold
from phasewatch.training.descriptions import index_snapshot_names, summarize_leaves
from phasewatch.training.envelope import fit_envelope
from phasewatch.training.fitting import STORED_PARTICLE_COUNT, run_deterministically
from phasewatch.training.mixtures import compute_distances
from phasewatch.training.networks import compute_activations, compute_leaf_probabilities, fit_classifier
from phasewatch.training.sampling import Particles, draw_sample
from phasewatch.training.snapshots import pad_columns
from phasewatch.training.sources import SourceLike, open_sources
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.reading import ReadOptions
from phasewatch_schemas.training import Training

_OLD_POINT_COUNT = 24_000  # points at which the old classes must be preserved
# Both distances are in envelope units, where novelty is 1.
_MAX_OLD_POINT_DEVIATION = 0.25  # per axis, from a stored training particle
_OVERRIDE_DISTANCE = 0.6  # the old output is discarded within this distance of the added particles
_GATE_WIDTH = 16
_GATE_GAIN = 20.0  # lets the gate outweigh the old scores, except very near its decision boundary


def add_frames(
    model: StructureModel,
    sources: Iterable[SourceLike] | SourceLike,
    *,
    seed: int = 0,
    progress: ProgressCallback = ignore_progress,
    reading: ReadOptions | None = None,
    **read_arguments: Any,
) -> StructureModel:
    """Return a copy of `model` whose classifier and envelope also cover `sources`.

    Parameters
    ----------
    model
        The model to extend.
    sources
        As for `train`. Each needs a name: an existing class, a new class, or "unknown".
    seed
        Seeds the fit.
    progress
        As for `train`.
    reading
        As for `train`.
    **read_arguments
        As for `train`.
    """
    inputs = open_sources(sources, reading or ReadOptions.from_arguments(**read_arguments))
    if any(name is None for name, _ in inputs):
        raise InputError("frames to add need the name of their class, as in fcc=crystal.dump")
    sample = draw_sample(inputs, Training(seed=seed), progress, model)
    particles = Particles.concatenate([sample.training, sample.validation, sample.negatives])
    names = [name for name in (*sample.names, NO_CLASS) if name in particles.name]
    membership = particles.name[:, None] == np.array(names, object)
    points, is_known = apply_fold(particles.features, model.fold), particles.name != NO_CLASS
    classes, known_names = model.class_table, [name for name in names if name != NO_CLASS]
    if known_names:
        weights, snapshot_leaves = membership[:, : len(known_names)], index_snapshot_names(sample, known_names)
        leaves = summarize_leaves(sample, particles, weights, snapshot_leaves, with_timeline=False)
        for name, leaf in zip(known_names, leaves, strict=True):
            classes = classes.add_leaf(name, leaf)
    if NO_CLASS in names:
        classes = classes.add_leaf(NO_CLASS, Leaf(len(sample.negatives), 0, {}))

    progress("fitting the classifier", 0, None)
    with run_deterministically():
        rng = np.random.default_rng(seed)
        leading = points[:, : model.envelope.shift.shape[1]]
        added_envelope = fit_envelope(model.descriptor, leading, membership.argmax(axis=1), seed)
        old_points = _draw_old_points(model, rng)
        is_retained = compute_distances(added_envelope, old_points).min(axis=1) > _OVERRIDE_DISTANCE
        old_points = np.vstack([old_points[is_retained], np.tile(model.sample, (3, 1))])
        rows = rng.choice(len(points), _OLD_POINT_COUNT // 4)  # a fixed weight for any particle count
        classifier = _extend_classifier(model, old_points, points[rows], membership[rows], seed)
        envelope = model.envelope
        if is_known.any():
            envelope += fit_envelope(model.descriptor, leading[is_known], membership[is_known].argmax(axis=1), seed)
    stored = np.vstack([model.sample, rng.permutation(points[is_known])[: STORED_PARTICLE_COUNT // 8]])
    notes = {**model.notes, "Added": ", ".join(filter(None, [model.notes.get("Added"), *names]))}
    return replace(
        model, classifier=classifier, envelope=envelope, class_table=classes, sample=stored, notes=notes
    ).round_trip()


def _extend_classifier(model: StructureModel, old: Floats, added: Floats, membership: Floats, seed: int) -> Network:
    """Put a gate network for the added leaves beside the classifier, so that the old leaves keep their scores."""
    network, inputs = model.classifier, np.vstack([old, added])
    widths = [len(bias) for _, bias in network.layers[:-1]] if isinstance(network, Network) else []
    if not isinstance(network, Network) or max(widths, default=MAX_WIDTH) + _GATE_WIDTH > MAX_WIDTH:
        return fit_classifier(inputs, block_diag(compute_leaf_probabilities(model.map, network, old), membership), seed)
    targets, count = block_diag(np.ones((len(old), 1)), membership), membership.shape[1]
    gate = fit_classifier(inputs, targets, seed, hidden_widths=(_GATE_WIDTH,) * len(widths))
    typical_score = np.median(compute_activations(network, old)[-1].max(axis=1))
    gate = gate.with_output_transform(
        _GATE_GAIN * np.vstack([-np.ones(count), np.eye(count)]), np.full(count, typical_score)
    )
    layers: list[tuple[Floats, Floats]] = []
    for (weights, bias), (gate_weights, gate_bias) in zip(network.layers, gate.layers, strict=True):
        joined = block_diag(weights, gate_weights) if layers else np.hstack([weights, gate_weights])
        layers.append((joined, np.concatenate([bias, gate_bias])))
    return Network(tuple(layers))


def _draw_old_points(model: StructureModel, rng: np.random.Generator) -> Floats:
    """Scatter points around the stored training particles, out to the boundary of the envelope."""
    centers = model.sample[rng.integers(len(model.sample), size=_OLD_POINT_COUNT)].astype(float)
    factors = np.linalg.inv(model.envelope.whitening)[compute_distances(model.envelope, centers).argmin(axis=1)]
    offsets = rng.normal(size=factors.shape[:2]) * rng.uniform(0, _MAX_OLD_POINT_DEVIATION, (len(centers), 1))
    return centers + pad_columns(np.einsum("nij,nj->ni", factors, offsets), centers.shape[1])
