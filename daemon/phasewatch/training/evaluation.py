"""Evaluate a fit on validation particles, with other seeds, and against other reducers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import get_args

import msgspec
import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import normalized_mutual_info_score

from phasewatch.model.parts import Floats
from phasewatch.progress import ProgressCallback
from phasewatch.training.clustering import compute_silhouette
from phasewatch.training.coordinates import apply_fold
from phasewatch.training.fitting import FitResult, fit_model, get_default_methods
from phasewatch.training.nearest import find_nearest_rows
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.labels import UNKNOWN
from phasewatch_schemas.training import Reducer

COMPARISON_HEADER = "Reducer", "Dimensions", "Classes", "Silhouette", "NMI", "Unknown"
_TRANSFORM_PARTICLE_COUNT = 3000  # umap-learn's transform takes 0.1 to 0.4 ms per particle
_VOTING_NEIGHBOR_COUNT = 15


@dataclass(frozen=True)
class Scores:
    """Results on the validation particles. A metric that does not apply is NaN."""

    embedding: Floats
    labels: NDArray[np.int8]
    novelty: Floats
    silhouette: float
    nmi: float  # against the input names, with unknown counted as a class
    confusion: NDArray[np.intp]  # (names, classes + 1); the last column is unknown

    @property
    def unknown_fraction(self) -> float:
        return float(np.mean(self.labels == UNKNOWN)) if len(self.labels) else np.nan


def score_model(fit: FitResult) -> Scores:
    """Label the validation particles with the fitted model."""
    model, particles, names = fit.model, fit.sample.validation, fit.sample.names
    result = model.labeller(apply_fold(particles.features, model.fold))
    assert result.embedding is not None and result.novelty is not None
    column_count = len(model.classes) + 1
    columns = result.label.astype(int) % column_count
    confusion = np.array([np.bincount(columns[particles.name == name], minlength=column_count) for name in names])
    is_named, is_known = particles.name != "", result.label != UNKNOWN
    nmi = normalized_mutual_info_score(particles.name[is_named], result.label[is_named]) if len(names) > 1 else np.nan
    silhouette = compute_silhouette(result.embedding[is_known], result.label[is_known])
    return Scores(result.embedding, result.label, result.novelty, silhouette, float(nmi), confusion)


def compute_umap_agreement(fit: FitResult, scores: Scores) -> tuple[float, float] | None:
    """Return the fraction of labels equal to those by umap-learn's `transform`, and the median relative distance."""
    transform, embedding = fit.reduction.transform, fit.reduction.embedding
    particles = fit.sample.validation[:_TRANSFORM_PARTICLE_COUNT]
    if transform is None or not len(particles):
        return None
    reference = transform(fit.scaling.apply(particles.features))
    leaf_votes = fit.clusters.probabilities[find_nearest_rows(embedding, reference, _VOTING_NEIGHBOR_COUNT)[1]].sum(
        axis=1
    )
    leaf_classes = np.array(fit.model.class_table.of_leaf[: leaf_votes.shape[1]])
    labels = (leaf_votes @ np.eye(len(fit.model.classes))[leaf_classes]).argmax(axis=1)
    distance = np.median(np.linalg.norm(reference - scores.embedding[: len(reference)], axis=1))
    map_radius = np.sqrt(embedding.var(axis=0).sum())
    return float(np.mean(labels == scores.labels[: len(reference)])), float(distance / map_radius)


def refit_with_other_seeds(fit: FitResult, scores: Scores, progress: ProgressCallback) -> dict[int, tuple[int, float]]:
    """Return the class count (0 on failure) and the NMI against `scores.labels` by seed."""
    results, seed_count = {}, 1 if fit.settings.reducer == "umap" else 2  # a UMAP layout takes several times longer
    for index in range(seed_count):
        progress("trying other seeds", index, seed_count)
        seed = fit.settings.seed + 1 + index
        try:
            refit = fit_model(fit.sample, msgspec.structs.replace(fit.settings, seed=seed))
        except InputError:
            results[seed] = 0, np.nan
        else:
            nmi = normalized_mutual_info_score(scores.labels, score_model(refit).labels)
            results[seed] = len(refit.model.classes), nmi
    return results


def compare_reducers(fit: FitResult, progress: ProgressCallback) -> dict[str, FitResult | str]:
    """Return the result or error message of each reducer. Names are not used, since they would hide a poor map."""
    clustering = fit.settings.clustering
    if clustering == "named":
        _, clustering = get_default_methods(fit.sample.descriptor.name)
    results: dict[str, FitResult | str] = {}
    for index, reducer in enumerate(reducers := get_args(Reducer)):
        progress(f"comparing: {reducer}", index, len(reducers))
        settings = msgspec.structs.replace(fit.settings, reducer=reducer, clustering=clustering)
        if reducer != fit.settings.reducer:
            settings = msgspec.structs.replace(settings, columns=(), sigma=None, middle_dims=None)
        try:
            results[reducer] = fit if settings == fit.settings else fit_model(fit.sample, settings)
        except InputError as error:
            results[reducer] = str(error)
    return results


def build_comparison_rows(fits: Mapping[str, FitResult | str]) -> list[tuple[str, ...]]:
    """Return one row under COMPARISON_HEADER for each result of `compare_reducers`."""
    rows: list[tuple[str, ...]] = []
    for reducer, fit in fits.items():
        if isinstance(fit, str):
            rows.append((reducer, fit))
            continue
        scores = score_model(fit)
        metrics = *map(format_number, (scores.silhouette, scores.nmi)), format_number(scores.unknown_fraction, ".2%")
        rows.append((reducer, str(fit.model.dims), str(len(fit.model.classes)), *metrics))
    return rows


def format_number(value: float, spec: str = ".3f") -> str:
    return format(value, spec) if np.isfinite(value) else "-"
