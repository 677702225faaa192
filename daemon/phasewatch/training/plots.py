"""The figures of a training report."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from phasewatch.model.parts import Floats
from phasewatch.reporting.components import select_component_pairs
from phasewatch.reporting.figures import create_figure
from phasewatch.reporting.palette import CLASS_COLORS, get_label_color
from phasewatch.training.hierarchy import Hierarchy
from phasewatch.training.lpp import GridSearch
from phasewatch_schemas.labels import UNKNOWN


def plot_map(embedding: Floats, labels: NDArray[np.int8], classes: Sequence[str]) -> Figure:
    figure, pairs = create_figure(9, 3.6), select_component_pairs(embedding, labels, 3)
    for axes, pair in zip(figure.subplots(1, len(pairs), squeeze=False)[0], pairs, strict=True):
        _scatter_components(axes, embedding, labels, pair)
    if len(classes) <= len(CLASS_COLORS):
        handles = [axes.scatter([], [], color=get_label_color(label)) for label in (*range(len(classes)), UNKNOWN)]
        figure.legend(handles, [*classes, "unknown"], loc="outside lower center", ncols=5)
    return figure


def plot_map_comparison(maps: Mapping[str, tuple[Floats, NDArray[np.int8]]]) -> Figure:
    row_count = math.ceil(len(maps) / 3)
    figure = create_figure(9, 2.9 * row_count)
    for index, (title, (embedding, labels)) in enumerate(maps.items(), 1):
        axes = figure.add_subplot(row_count, 3, index, title=title)
        _scatter_components(axes, embedding, labels, select_component_pairs(embedding, labels)[0])
    return figure


def plot_curves(
    curves: Mapping[str, Mapping[float, float]], x_label: str, y_label: str, marked_x: float | None = None
) -> Figure:
    figure = create_figure(4.2, 2.8)
    axes = figure.add_subplot(xlabel=x_label, ylabel=y_label)
    for index, (name, points) in enumerate(curves.items()):
        axes.plot(list(points), list(points.values()), "o-", markersize=3, color=get_label_color(index), label=name)
    if marked_x is not None:
        axes.axvline(marked_x, color="grey", linestyle=":")
    if len(curves) > 1:
        axes.legend()
    return figure


def plot_grid_search(search: GridSearch) -> Figure:
    if search.best[1] is None:
        points = {sigma: score for (sigma, _), score in search.scores.items()}
        return plot_curves({"": points}, "sigma", "Calinski-Harabasz score", search.best[0])
    curves: dict[str, dict[float, float]] = {}
    for (sigma, middle_dims), score in search.scores.items():
        curves.setdefault(f"sigma {sigma:g}", {})[middle_dims or 0] = score
    return plot_curves(curves, "dimensions after the first stage", "Calinski-Harabasz score", search.best[1])


def plot_entropy(hierarchy: Hierarchy, marked_counts: Sequence[int]) -> Figure:
    points = list(zip(hierarchy.cumulative_fraction, hierarchy.entropy, strict=True))
    figure = plot_curves({"": dict(points)}, "cumulative fraction of particles merged", "entropy per particle")
    for count in marked_counts:
        figure.axes[0].annotate(
            str(count), points[count - 1], (-8, 18), textcoords="offset points", arrowprops={"arrowstyle": "-"}
        )
    return figure


def plot_novelty(novelty: Floats) -> Figure:
    figure = create_figure(4.2, 2.8)
    axes = figure.add_subplot(xlabel="novelty", ylabel="particles")
    axes.hist(np.minimum(novelty, 2), bins=60, range=(0, 2), color=get_label_color(0), log=True)
    axes.yaxis.set_major_formatter("{x:g}")
    axes.minorticks_off()
    axes.axvline(1, color="grey", linestyle=":")
    return figure


def plot_matrices(matrices: Mapping[str, Floats], columns: Sequence[str]) -> Figure:
    """Plot the weights of each output, normalized by the largest."""
    figure = create_figure(9, 2.4 * len(matrices))
    for index, (title, matrix) in enumerate(matrices.items(), 1):
        axes = figure.add_subplot(len(matrices), 1, index, title=title, ylabel="output", xlabel="input")
        extent = 0.5, len(matrix) + 0.5, matrix.shape[1] + 0.5, 0.5
        weights = (matrix / np.abs(matrix).max(axis=0)).T
        image = axes.imshow(weights, cmap="RdBu_r", vmin=-1, vmax=1, aspect="auto", extent=extent, interpolation="none")
        axes.locator_params(integer=True)
        if index == 1:
            stride = math.ceil(len(columns) / 22)
            axes.set_xticks(range(1, len(columns) + 1, stride), columns[::stride], rotation=60)
        figure.colorbar(image, ticks=(-1, 0, 1), pad=0.01)
    return figure


def _scatter_components(axes: Axes, embedding: Floats, labels: NDArray[np.int8], pair: tuple[int, int]) -> None:
    first, second = pair
    y, y_label = (labels, "class") if first == second else (embedding[:, second], f"component {second + 1}")
    colors = [get_label_color(label) for label in labels.tolist()]
    axes.scatter(embedding[:, first], y, s=4, c=colors, linewidths=0, rasterized=True)
    axes.set(xlabel=f"component {first + 1}", ylabel=y_label)
