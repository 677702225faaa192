"""The HTML report of a trained model."""

import os
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from phasewatch.model.classes import NO_CLASS
from phasewatch.progress import ProgressCallback
from phasewatch.reporting.descriptions import build_class_table, plot_description
from phasewatch.reporting.figures import apply_style, create_figure
from phasewatch.reporting.page import Page
from phasewatch.training import plots
from phasewatch.training.coordinates import apply_fold, compute_principal_axes
from phasewatch.training.evaluation import (
    COMPARISON_HEADER,
    Scores,
    build_comparison_rows,
    compute_umap_agreement,
    format_number,
    refit_with_other_seeds,
    score_model,
)
from phasewatch.training.fitting import FitResult

_MAX_ROW_COUNT = 60  # of inputs, classes and skipped frames
_SELECTION_PLOTS = {  # x label, y label and caption by clustering
    "gmm": ("components", "criterion", "BIC and AIC by component count. The count is overestimated, then merged."),
    "kmeans": ("classes", "silhouette", "Silhouette of k-means by class count."),
    "dbscan": ("radius", "clusters", "DBSCAN cluster count by radius. The most persistent count is selected."),
}


@apply_style()
def write_report(
    path: str | os.PathLike[str], fit: FitResult, comparison: Mapping[str, FitResult | str], progress: ProgressCallback
) -> None:
    page, scores = Page(Path(path).stem), score_model(fit)
    page.add_table(fit.model.get_summary().items())
    for message in fit.sample.skipped[:_MAX_ROW_COUNT]:
        page.add_text(f"Skipped: {message}")
    _add_classes(page, fit)
    if len(scores.labels):
        _add_validation(page, fit, scores)
        if fit.settings.clustering != "named":
            _add_stability(page, refit_with_other_seeds(fit, scores, progress))
    progress("writing the report", 0, None)
    _add_map_details(page, fit)
    if fit.settings.clustering != "named":
        _add_class_count(page, fit)
    if comparison:
        page.add_heading("All reducers")
        page.add_text("The same sample, clustered without names and scored on the validation particles.")
        page.add_table(build_comparison_rows(comparison), COMPARISON_HEADER)
        maps = {name: other.model.training_map for name, other in comparison.items() if not isinstance(other, str)}
        page.add_figure(plots.plot_map_comparison(maps), "The best view of each reducer, coloured by its own classes.")
    page.save(Path(path))


def _add_classes(page: Page, fit: FitResult) -> None:
    model, particles, rows = fit.model, fit.sample.training, []
    page.add_heading("Classes")
    page.add_figure(plots.plot_map(*model.training_map, model.classes), "The views that best separate the classes.")
    header, class_rows = build_class_table(model.class_table)
    page.add_table(class_rows, header)
    for label, totals in enumerate(model.class_table.sum_by_class()[:_MAX_ROW_COUNT]):
        if totals.description is not None:
            caption = f"{model.classes[label]}: g(r), fraction through the inputs, and typical neighbourhoods."
            page.add_figure(plot_description(create_figure(9, 1.7), totals.description, label), caption)
    names = np.array([*model.classes, NO_CLASS])[model.labeller(apply_fold(particles.features, model.fold)).label]
    for index in np.unique(particles.input_index)[:_MAX_ROW_COUNT]:
        counts = Counter(names[particles.input_index == index].tolist())
        fractions = ((name, count / counts.total()) for name, count in counts.most_common(4))
        summary = ", ".join(f"{name} {fraction:.0%}" for name, fraction in fractions if fraction >= 0.01)
        rows.append((Path(fit.sample.input_titles[index]).name, summary))
    page.add_table(rows, ("Input", "Most common classes"))


def _add_validation(page: Page, fit: FitResult, scores: Scores) -> None:
    page.add_heading("Validation")
    page.add_text("Every fifth frame was excluded from training; of an input with under 20 frames, a slab of each.")
    rows = [
        ("Particles", f"{len(scores.labels):,}"),
        ("Unknown", format_number(scores.unknown_fraction, ".2%")),
        ("Silhouette", format_number(scores.silhouette)),
        ("NMI against the names", format_number(scores.nmi)),
    ]
    if (agreement := compute_umap_agreement(fit, scores)) is not None:
        rows.append(("Labels equal to those by umap-learn's transform", f"{agreement[0]:.1%}"))
        rows.append(("Median distance from umap-learn's embedding", f"{agreement[1]:.1%} of the map's radius"))
    page.add_table(rows)
    if fit.sample.names:
        confusion = zip(fit.sample.names, scores.confusion, strict=True)
        header = "Named, and labelled as:", *fit.model.classes, NO_CLASS
        page.add_table([(name, *(count or "" for count in counts)) for name, counts in confusion], header)
    page.add_figure(plots.plot_novelty(scores.novelty), "Novelty. Above 1, a particle is unknown.", small=True)


def _add_stability(page: Page, results: Mapping[int, tuple[int, float]]) -> None:
    page.add_heading("Other seeds")
    page.add_text("What `train` gives with these seeds. NMI 1 is full agreement.")
    rows = [(seed, class_count or "failed", format_number(nmi)) for seed, (class_count, nmi) in results.items()]
    page.add_table(rows, ("Seed", "Classes", "NMI against this model"))


def _add_map_details(page: Page, fit: FitResult) -> None:
    page.add_heading("Map")
    variances = compute_principal_axes(fit.scaling.apply(fit.sample.training.features))[0] ** 2
    explained: dict[float, float] = dict(enumerate(np.cumsum(variances) / variances.sum(), 1))
    figure = plots.plot_curves({"": explained}, "principal components", "variance explained", fit.model.dims)
    page.add_figure(figure, "Variance of the features, with the map's dimensions marked.", small=True)
    if fit.reduction.search is not None:
        caption = "The grid search. Its best points were evaluated again on all particles."
        page.add_figure(plots.plot_grid_search(fit.reduction.search), caption, small=True)
    if fit.reduction.matrices:
        figure = plots.plot_matrices(fit.reduction.matrices, fit.scaling.columns)
        page.add_figure(figure, "The mapping, with each output normalised by its largest weight.")


def _add_class_count(page: Page, fit: FitResult) -> None:
    clusters, method = fit.clusters, str(fit.settings.clustering)
    page.add_heading("Number of classes")
    if method == "gmm" or not fit.settings.classes:
        page.add_text(f"Suggested class counts, best first: {', '.join(map(str, clusters.class_counts))}.")
    if clusters.curves:
        x_label, y_label, caption = _SELECTION_PLOTS[method]
        leaf_count = None if method == "dbscan" else clusters.probabilities.shape[1]
        page.add_figure(plots.plot_curves(clusters.curves, x_label, y_label, leaf_count), caption, small=True)
    counts = [count for count in clusters.class_counts if count <= len(fit.hierarchy.entropy)]
    caption = "Entropy as clusters merge, from right to left."
    page.add_figure(plots.plot_entropy(fit.hierarchy, counts), caption, small=True)
