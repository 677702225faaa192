"""Present class descriptions as tables and figures."""

from typing import TYPE_CHECKING

import numpy as np

from phasewatch.reporting.palette import get_label_color
from phasewatch_schemas.training import MAX_EXAMPLE_COUNT, ClassDescription

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from phasewatch.model.classes import Classes

_DESCRIPTION_HEADER = "Coordination", "q4", "q6", "Nearest known"
# An orthographic view along no symmetry axis of a lattice, so that no neighbor hides another.
_VIEW = np.array([[0.91, 0.41, 0], [-0.14, 0.31, 0.94], [0.39, -0.86, 0.34]])
_MAX_EDGE_RATIO = 1.25  # neighbors are joined if they are closer than this multiple of the median bond length


def build_class_table(classes: Classes) -> tuple[tuple[str, ...], list[tuple[str, ...]]]:
    """Return the header and rows of a table of `classes`, with their descriptions if the model has any."""
    descriptions = [counts.description for counts in classes.sum_by_class()]
    if not any(descriptions):
        return classes.HEADER, [*classes.format_rows()]
    rows = [(*row, *_format_description(item)) for row, item in zip(classes.format_rows(), descriptions, strict=True)]
    return (*classes.HEADER, *_DESCRIPTION_HEADER), rows


def _format_description(description: ClassDescription | None) -> tuple[str, ...]:
    if description is None:
        return ("",) * len(_DESCRIPTION_HEADER)
    return (
        f"{description.coordination:.1f}",
        f"{description.q4:.3f}",
        f"{description.q6:.3f}",
        description.nearest_class,
    )


def plot_description(figure: Figure, description: ClassDescription, label: int) -> Figure:
    """Draw the g(r), timeline and examples of `description` on `figure`, in the color of the class `label`."""
    color = get_label_color(label)
    has_timeline = len(description.timeline) > 1
    width_ratios = [1.6] * (1 + has_timeline) + [1] * MAX_EXAMPLE_COUNT
    all_axes = figure.subplots(1, len(width_ratios), width_ratios=width_ratios)
    rdf_axes, example_axes = all_axes[0], all_axes[-MAX_EXAMPLE_COUNT:]
    rdf_axes.stairs(description.rdf, np.linspace(0, description.rdf_radius, len(description.rdf) + 1), color=color)
    rdf_axes.set(xlabel="r", ylabel="g(r)")
    if has_timeline:
        edges = np.linspace(0, 100, len(description.timeline) + 1)
        all_axes[1].stairs(description.timeline, edges, color=color, fill=True)
        all_axes[1].set(xlabel="% of the frames", ylabel="fraction", ylim=(0, 1))
    for axes in example_axes:
        axes.set_axis_off()
    for axes, example in zip(example_axes, filter(None, description.examples), strict=False):
        _draw_neighborhood(axes, np.array(example), color)
    return figure


def _draw_neighborhood(axes: Axes, vectors: np.ndarray, color: str) -> None:
    x, y, depth = (vectors @ _VIEW.T if vectors[:, 2].any() else vectors).T
    length = np.median(np.linalg.norm(vectors, axis=1))
    first, second = np.triu(np.linalg.norm(vectors[:, None] - vectors, axis=2) < _MAX_EDGE_RATIO * length, 1).nonzero()
    axes.plot([0 * x, x], [0 * y, y], color="lightgrey", linewidth=0.8, zorder=0)
    axes.plot([x[first], x[second]], [y[first], y[second]], color=color, linewidth=0.8, alpha=0.5, zorder=1)
    axes.scatter(x, y, s=45 * (1 + 0.4 * np.tanh(depth / length)), color=color, zorder=2)
    axes.scatter(0, 0, s=45, color="grey", zorder=2)
    axes.set(aspect="equal", xlim=(-1.5 * length, 1.5 * length), ylim=(-1.5 * length, 1.5 * length))
