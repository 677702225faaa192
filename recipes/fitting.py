"""Fit a structure model to frames whose atoms have targets. It requires the `torch` extra."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from ase import Atoms
from numpy.random import Generator
from numpy.typing import NDArray
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from phasewatch.descriptors.base import Descriptor
from phasewatch.model import StructureModel
from phasewatch.model.classes import NO_CLASS, Classes, Leaf
from phasewatch.model.parts import Floats, Gaussians, Network
from phasewatch_schemas.labels import UNKNOWN
from recipes.structures import convert_to_frame, get_targets

BATCH_SIZE = 512
SAMPLE_SIZE = 600  # particles that the model stores as the background of its map
UNKNOWN_LEAF_COUNT = 3
ROWS_PER_FRAME = 200

type WeightedFrames = Iterator[tuple[Atoms, float]]


@dataclass(frozen=True)
class Dataset:
    """(N, F) features, and for each row its target and its weight in the loss."""

    features: Floats
    targets: NDArray[np.object_]
    weights: Floats

    def __getitem__(self, rows: NDArray) -> Dataset:
        return Dataset(self.features[rows], self.targets[rows], self.weights[rows])


@dataclass(frozen=True)
class Architecture:
    """The sizes of a model.

    Attributes
    ----------
    hidden_widths
        The units in each hidden layer of the classifier.
    envelope_width
        The number of leading coordinates that the map and the envelope use.
    fold_width
        For a folded descriptor, the number of linear combinations of its features that are learned.
    map_dims
        The dimensions of the embedding.
    """

    hidden_widths: tuple[int, ...]
    envelope_width: int
    fold_width: int = 0
    map_dims: int = 3


def concatenate_datasets(datasets: Iterable[Dataset]) -> Dataset:
    return Dataset(*map(np.concatenate, zip(*(vars(dataset).values() for dataset in datasets), strict=True)))


def build_dataset(descriptor: Descriptor, generators: Iterable[Callable[[Generator], WeightedFrames]]) -> Dataset:
    """Describe up to ROWS_PER_FRAME random atoms of each frame from `generators`, which get seeded generators."""
    parts = []
    for generate_frames in generators:
        random = np.random.default_rng(0)
        for atoms, weight in generate_frames(random):
            frame = convert_to_frame(atoms, getattr(descriptor, "dimensions", 3))
            features, centers = descriptor.describe(frame), descriptor.select_centers(frame)
            targets = get_targets(atoms) if centers is None else get_targets(atoms)[centers]
            rows = random.permutation(np.flatnonzero(targets != ""))[:ROWS_PER_FRAME]
            parts.append(Dataset(features[rows], targets[rows], np.full(len(rows), weight, np.float32)))
    return concatenate_datasets(parts)


def fit_model(
    descriptor: Descriptor,
    dataset: Dataset,
    ordered: dict[str, bool],
    architecture: Architecture,
    step_count: int,
    spacing: float | None = None,
) -> StructureModel:
    """Return a model whose classes are the keys of `ordered`, after `step_count` batches of `dataset`."""
    torch.manual_seed(0)
    random, names = np.random.default_rng(0), list(ordered)
    leaf_names = names + [NO_CLASS] * UNKNOWN_LEAF_COUNT
    targets, inverse = np.unique(dataset.targets.astype(str), return_inverse=True)
    acceptable = np.array([np.isin(leaf_names, target.split("|")) for target in targets])[inverse]
    assert acceptable.any(axis=1).all(), f"a target is not among {leaf_names}"

    mean, scaling = _fit_scaling(dataset.features, whiten=descriptor.folded)
    inputs = np.float32((dataset.features - mean) @ scaling)
    network = _train_network(inputs, acceptable, dataset.weights, architecture, step_count)
    coordinates, fold = dataset.features, None
    if descriptor.folded:
        (matrix, offset), *layers = network.layers
        fold, network = (scaling @ matrix, offset - mean @ scaling @ matrix), Network(tuple(layers))
        coordinates = coordinates @ fold[0] + fold[1]
    else:
        network = network.with_input_transform(scaling, -mean @ scaling)

    leading = coordinates[:, : architecture.envelope_width]
    class_rows = [np.flatnonzero(dataset.targets == name) for name in names]
    balanced = np.concatenate([random.choice(rows, 2000) for rows in class_rows])
    projection = LinearDiscriminantAnalysis().fit(leading[balanced], dataset.targets[balanced])
    axes = np.zeros((coordinates.shape[1], architecture.map_dims))
    axes[: leading.shape[1]] = projection.scalings_[:, : architecture.map_dims]
    leaves = [Leaf(len(r), len(r) * ordered[name], {name: len(r)}) for name, r in zip(names, class_rows, strict=True)]
    classes = Classes(
        tuple(names),
        tuple(ordered.values()),
        (*range(len(names)), *[UNKNOWN] * UNKNOWN_LEAF_COUNT),
        (*leaves, *[Leaf(0, 0, {})] * UNKNOWN_LEAF_COUNT),
        tuple((0, leaf) for leaf in range(1, len(leaf_names))),
    )
    return StructureModel(
        descriptor,
        fold,
        Network(((axes, -coordinates[balanced].mean(axis=0) @ axes),)),
        network,
        _fit_envelope([leading[rows] for rows in class_rows]),
        classes,
        coordinates[random.choice(balanced, SAMPLE_SIZE)],
        spacing,
        {"Trained": f"on {len(inputs):,} particles of simulated and generated structures"},
    ).round_trip()


def _fit_scaling(features: Floats, whiten: bool) -> tuple[Floats, Floats]:
    """Return the mean, and the matrix that standardizes the features or whitens their principal components."""
    mean, scaling = features.mean(axis=0, dtype=float), np.diag(1 / (features.std(axis=0, dtype=float) + 1e-3))
    if not whiten:
        return mean, scaling
    _, singular_values, axes = np.linalg.svd((features[::5] - mean) @ scaling, full_matrices=False)
    significant = singular_values > 1e-6 * singular_values[0]
    return mean, scaling @ axes[significant].T / singular_values[significant] * np.sqrt(len(features) / 5)


def _train_network(
    inputs: Floats, acceptable: NDArray[np.bool_], weights: Floats, architecture: Architecture, step_count: int
) -> Network:
    """Maximize the total probability of each row's acceptable leaves. A folding layer has no activation."""
    fold_widths = [architecture.fold_width] if architecture.fold_width else []
    widths = [inputs.shape[1], *fold_widths, *architecture.hidden_widths, acceptable.shape[1]]
    layers = [torch.nn.Linear(*pair) for pair in itertools.pairwise(widths)]
    network = torch.nn.Sequential(*layers[: len(fold_widths) + 1])
    for layer in layers[len(fold_widths) + 1 :]:
        network.extend([torch.nn.ReLU(), layer])
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.02, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 8e-3, total_steps=step_count, pct_start=0.05)
    rows = np.random.default_rng(0).choice(len(inputs), (step_count, BATCH_SIZE), p=weights / weights.sum(dtype=float))
    penalties = np.where(acceptable, 0, np.float32(-50))
    torch.set_flush_denormal(True)
    for batch in rows:
        scores = network(torch.from_numpy(inputs[batch]))
        loss = scores.logsumexp(1) - (scores + torch.from_numpy(penalties[batch])).logsumexp(1)
        optimizer.zero_grad()
        loss.mean().backward()
        optimizer.step()
        schedule.step()
    torch.set_flush_denormal(False)
    return Network(tuple((layer.weight.detach().numpy().T, layer.bias.detach().numpy()) for layer in layers))


def _fit_envelope(classes: Sequence[Floats]) -> Gaussians:
    """Return one Gaussian per class, scaled so that distance 1 is 1.2 times the distance of its 99.9% quantile."""
    means, covariances = np.array([points.mean(axis=0) for points in classes]), []
    for points, mean in zip(classes, means, strict=True):
        covariance = np.cov(points.T) + 1e-6 * np.eye(len(mean))
        squared_distances = np.einsum("ni,ni->n", (points - mean) @ np.linalg.inv(covariance), points - mean)
        covariances.append(covariance * 1.2**2 * np.quantile(squared_distances, 0.999))
    return Gaussians.from_moments(means, np.array(covariances), np.ones(len(means)))
