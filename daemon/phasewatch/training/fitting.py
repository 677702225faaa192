"""Fit the map, classes, classifier and envelope of a model to a sample."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import msgspec
import numpy as np
from scipy.linalg import block_diag
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from phasewatch import __version__
from phasewatch.model.classes import NO_CLASS, Classes, Leaf, cut_hierarchy
from phasewatch.model.parts import MAX_COORDINATES, Gaussians, Network, check_count
from phasewatch.model.structure import StructureModel
from phasewatch.progress import ProgressCallback, ignore_progress
from phasewatch.training.clustering import Clusters, find_clusters
from phasewatch.training.coordinates import FOLD_WIDTH, Scaling, apply_fold, choose_fold
from phasewatch.training.descriptions import index_snapshot_names, summarize_leaves
from phasewatch.training.envelope import MAX_GROUP_COUNT, fit_envelope
from phasewatch.training.hierarchy import Hierarchy, merge_by_entropy, suggest_class_counts
from phasewatch.training.networks import compute_leaf_probabilities, fit_classifier
from phasewatch.training.reducers import Reduction, fit_reducer
from phasewatch.training.sampling import Sample
from phasewatch.training.snapshots import stack_features
from phasewatch.training.thermal import find_thermal_merges
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.labels import MAX_CLASSES
from phasewatch_schemas.training import Clustering, Reducer, Training

STORED_PARTICLE_COUNT = 2000  # training particles in the model file, which are the background of its map
_MIN_PARTICLE_COUNT = 50
_PUBLISHED_METHODS: dict[str, tuple[Reducer, Clustering]] = {
    "bond-order": ("umap", "gmm"),
    "laaf": ("ts-lpp", "kmeans"),
}


@dataclass(frozen=True)
class FitResult:
    """A model and the intermediate results that its report shows."""

    model: StructureModel
    settings: Training
    sample: Sample
    scaling: Scaling
    reduction: Reduction
    clusters: Clusters
    hierarchy: Hierarchy


@contextmanager
def run_deterministically() -> Iterator[None]:
    """Use one thread, so that the summation order is fixed and the seed determines the model."""
    # scikit-learn warns about duplicate points, which every perfect lattice has.
    with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        yield


def get_default_methods(descriptor_name: str) -> tuple[Reducer, Clustering]:
    return _PUBLISHED_METHODS.get(descriptor_name, ("mnf", "gmm"))


@run_deterministically()
def fit_model(sample: Sample, settings: Training, progress: ProgressCallback = ignore_progress) -> FitResult:
    """Fit a model to `sample.training`. `settings` must name the reducer and the clustering."""
    settings = _validate_settings(settings, sample)
    order = np.random.default_rng(settings.seed).permutation(np.argsort(sample.training.key))
    sample = replace(sample, training=(particles := sample.training[order]))
    scaling = Scaling.fit(sample.descriptor, particles.features, settings.columns)
    scaled = scaling.apply(particles.features)
    reduction = fit_reducer(sample, scaling, settings, progress)
    if settings.clustering == "named":
        clusters = _cluster_by_name(sample)
    else:
        clusters = find_clusters(reduction.embedding, settings, progress)

    progress("freezing the model", 0, None)
    # Unstandardized features are kept as they are if they fit, since their descriptor sets their scales and order.
    max_width = FOLD_WIDTH if sample.descriptor.standardized else MAX_COORDINATES
    is_folded = sample.descriptor.folded or len(sample.descriptor.columns) > max_width
    fold = choose_fold(scaling, scaled, reduction.network) if is_folded else None
    coordinates = apply_fold(particles.features, fold)
    # The part of the scaled features that the map uses is an affine function of the coordinates.
    solution = np.linalg.lstsq(np.column_stack([coordinates, np.ones(len(scaled))]), scaled, rcond=None)[0]
    map_network = reduction.network.with_input_transform(solution[:-1], solution[-1])

    is_clustered = clusters.probabilities.any(axis=1)
    points, probabilities = coordinates[is_clustered], clusters.probabilities[is_clustered]
    classifier: Network | Gaussians
    if clusters.mixture is not None and settings.reducer != "umap" and not len(sample.negatives):
        classifier = clusters.mixture
    else:  # the network that approximates UMAP blurs its clusters, so the classifier uses the coordinates instead
        # Selected columns are a baseline, so the classifier must not see the others.
        width, negative_count = points.shape[1], len(sample.negatives)
        matrix, offset = map_network.layers[0] if settings.reducer == "none" else (np.eye(width), np.zeros(width))
        inputs = np.vstack([points, apply_fold(sample.negatives.features, fold)]) @ matrix + offset
        targets = block_diag(probabilities, np.ones((negative_count, min(negative_count, 1))))
        has_label_noise = settings.reducer == "umap" and settings.clustering != "named"
        network = fit_classifier(inputs, targets, settings.seed, has_label_noise)
        classifier = network.with_input_transform(matrix, offset)

    progress("describing the classes", 0, None)
    if settings.clustering == "named":
        snapshot_leaves = index_snapshot_names(sample, sample.names)
    else:
        snapshot_points = apply_fold(stack_features(sample.snapshots, sample.descriptor), fold)
        snapshot_leaves = compute_leaf_probabilities(map_network, classifier, snapshot_points).argmax(axis=1)
    leaves = summarize_leaves(sample, particles, clusters.probabilities, snapshot_leaves)
    hierarchy = merge_by_entropy(clusters.probabilities, scaled, [leaf.is_ordered for leaf in leaves])
    class_counts, merges = clusters.class_counts or suggest_class_counts(hierarchy), list(hierarchy.merges)
    is_known = [True] * len(leaves)
    # A cold crystal keeps its own part of the envelope, which a single Gaussian with the warm one would miss.
    envelope_groups = cut_hierarchy(is_known, merges, min(settings.classes or class_counts[0], MAX_GROUP_COUNT))
    if settings.clustering != "named":
        groups = cut_hierarchy(is_known, merges, class_counts[0])
        thermal_merges = find_thermal_merges(sample, scaling, leaves, groups, snapshot_leaves)
        merges = thermal_merges + merges
        class_counts = list(dict.fromkeys([class_counts[0] - len(thermal_merges), *class_counts]))
    classes = Classes.from_groups(cut_hierarchy(is_known, merges, settings.classes or class_counts[0]), leaves, merges)
    if len(sample.negatives):
        classes = classes.add_leaf(NO_CLASS, Leaf(len(sample.negatives), 0, {}))
    clusters = replace(clusters, class_counts=class_counts)

    point_groups = np.array(envelope_groups)[probabilities.argmax(axis=1)]
    envelope = fit_envelope(sample.descriptor, points if fold else points[:, :FOLD_WIDTH], point_groups, settings.seed)
    notes, stored = _build_notes(sample, settings, reduction, clusters), points[:STORED_PARTICLE_COUNT]
    model = StructureModel(
        sample.descriptor, fold, map_network, classifier, envelope, classes, stored, sample.spacing, notes
    )
    return FitResult(model.round_trip(), settings, sample, scaling, reduction, clusters, hierarchy)


def _validate_settings(settings: Training, sample: Sample) -> Training:
    """Check and fill in the settings that depend on the sample."""
    if settings.clustering == "named":
        if settings.classes not in (None, len(sample.names)):
            raise InputError(f"--classes {settings.classes} differs from the {len(sample.names)} names given")
        check_count("classes", len(sample.names), MAX_CLASSES)
        settings = msgspec.structs.replace(settings, classes=len(sample.names))
    if len(sample.training) < (min_count := max(_MIN_PARTICLE_COUNT, 4 * (settings.classes or 0))):
        raise InputError(f"{len(sample.training)} particles are too few to train on; at least {min_count} are needed")
    for name in settings.columns:
        if name not in sample.descriptor.columns:
            raise InputError(f"there is no column {name!r}; the columns are {', '.join(sample.descriptor.columns)}")
    if settings.reducer == "none":
        columns = tuple(dict.fromkeys(settings.columns or sample.descriptor.default_columns))
        settings = msgspec.structs.replace(settings, columns=columns)
    return settings


def _cluster_by_name(sample: Sample) -> Clusters:
    probabilities = (sample.training.name[:, None] == np.array(sample.names, object)).astype(float)
    if (sizes := probabilities.sum(axis=0)).min() < 2:
        raise InputError(f"the sample has fewer than 2 particles of {sample.names[sizes.argmin()]}")
    return Clusters(probabilities, None, [len(sample.names)])


def _build_notes(sample: Sample, settings: Training, reduction: Reduction, clusters: Clusters) -> dict[str, str]:
    map_note = f"{settings.reducer}, {reduction.embedding.shape[1]} dimensions"
    if settings.columns:
        map_note += f": {', '.join(settings.columns)}"
    if reduction.search is not None:
        sigma, middle_dims = reduction.search.best
        map_note += f", sigma {sigma:g}" + (f", {middle_dims} after the first stage" if middle_dims else "")
    clustering_note = str(settings.clustering)
    if not settings.classes:
        clustering_note += f"; suggested class counts: {', '.join(map(str, clusters.class_counts))}"
    return {
        "Map": map_note,
        "Clustering": clustering_note,
        "Training": f"{len(sample.training):,} particles of {sum(sample.frame_counts):,} frames, seed {settings.seed}",
        "Made by": f"phasewatch {__version__}",
    }
