"""The figures of runs through time, or against a scalar."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from phasewatch.dashboard import timeline
from phasewatch.dashboard.figure_options import FigureOptions
from phasewatch.reporting.figures import WIDTH_INCHES, add_legend, create_figure
from phasewatch.reporting.palette import (
    LINE_COLOR,
    get_label_color,
)
from phasewatch.store import Run
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.labels import UNKNOWN

MAX_LABELLED_EVENTS = 12
_RUN_LINE_STYLES: Any = "-", "--", ":", "-."


class _Trace(NamedTuple):
    """A run's binned series, and each bin's coordinate on the horizontal axis."""

    run: Run
    series: Mapping[str, Any]
    x: NDArray[np.float64]


def plot_shares(runs: Sequence[Run], options: FigureOptions) -> Figure:
    """Plot the class shares and events of `runs`, one line style each, with the second curve of the first.

    With `options.nucleus`, plot the particles of the largest ordered cluster instead, in total and by class.
    """
    series = timeline.compute_series(runs[0], options.first, options.last)
    axis = options.axis or _get_default_axis(series)
    traces = [_create_trace(runs[0], series, axis)]
    traces += [_create_trace(run, timeline.compute_series(run), axis) for run in runs[1:]]
    y_label = "Particles in the largest ordered cluster" if options.nucleus else "Share of analysed particles (%)"
    figure, axes = _create_axes(traces, axis, y_label, (WIDTH_INCHES if max(map(len, runs)) > 1 else 5, 3.7))
    is_series = len(runs[0]) > 1 and ("step" in series["axes"] or not runs[0].is_image.any())
    is_stacked = len(runs) == 1 and axis == "frame" and not (is_series or options.nucleus)
    names = list(dict.fromkeys(name for run in runs for name in run.classes))  # equal names get equal colors
    present, handles = set(), []
    for (run, run_series, x), style in zip(traces, itertools.cycle(_RUN_LINE_STYLES)):
        if options.nucleus:
            total = _plot_line(axes, x, run_series["nucleus"]["size"], linestyle=style, color="black", label="total")
            handles += total if run is runs[0] else []
            rows = np.array(run_series["nucleus"]["counts"])
        else:
            rows = 100 * np.array([*run_series["shares"], run_series["unknown"]])
        bottom = np.zeros(len(x))
        for label, row in zip([*map(names.index, run.classes), UNKNOWN], rows, strict=False):
            if label in options.hidden or not np.nansum(row):
                continue
            present.add(label)
            if is_stacked:
                axes.bar(x, row, 0.85 * series["bin"], bottom, color=get_label_color(label))
                bottom += np.nan_to_num(row)
            else:
                _plot_line(axes, x, row, linestyle=style, color=get_label_color(label))
        if len(runs) > 1:
            key_style = {"linestyle": style, "color": "black"} | _get_dot_style(x, style)  # gray is the second curve
            handles.append(Line2D([], [], label=run.path.stem, **key_style))
    if len(failed := traces[0].x[np.flatnonzero(series["failed"])]):
        style = {"transform": axes.get_xaxis_transform(), "color": "#a32114", "clip_on": False}
        handles += axes.plot(failed, np.zeros(len(failed)), "x", label="failed frame", **style)
    top = axes.get_ylim()[1] if options.nucleus else 102
    axes.set_ylim(0 if is_stacked else -0.02 * top, top)
    if (values := _get_curves(series).get(options.curve)) is not None:
        curve_axes = axes.twinx()
        curve_axes.spines.right.set_visible(True)
        curve_axes.set_ylabel(options.curve)
        handles += _plot_line(curve_axes, traces[0].x, values, color=LINE_COLOR, label=options.curve)
    add_legend(figure, [*names, "unknown"], present, handles)
    return figure


def plot_curve(run: Run, series: Mapping[str, Any], name: str) -> Figure:
    """Plot the curve `name` of `series`, a result of `timeline.compute_series`."""
    axis = _get_default_axis(series)
    trace = _create_trace(run, series, axis)
    figure, axes = _create_axes([trace], axis, name, (WIDTH_INCHES / 2, 2.4))
    _plot_line(axes, trace.x, series["curves"][name], color=LINE_COLOR)
    return figure


def _get_default_axis(series: Mapping[str, Any]) -> str:
    return "step" if "step" in series["axes"] else "frame"


def _get_curves(series: Mapping[str, Any]) -> dict[str, Any]:
    return series["curves"] | {"largest ordered region": series["largest_region"]}


def _create_trace(run: Run, series: Mapping[str, Any], axis: str) -> _Trace:
    axes = series["axes"] | {f":{name}": values for name, values in series["curves"].items()}
    if axis not in axes:
        choices = ", ".join(name.removeprefix(":") for name in axes)
        raise InputError(f"{run.path.name} has no axis {axis.removeprefix(':')!r}; it has {choices}")
    return _Trace(run, series, np.array(axes[axis], float))


def _plot_line(axes: Axes, x: NDArray[Any], values: Any, **style: Any) -> list[Line2D]:
    """Leave a gap at each NaN, and mark the points that would be invisible between two gaps."""
    if dot_style := _get_dot_style(x, style.get("linestyle", "-")):
        style |= {"color": to_rgba(style["color"], 0.3), "linewidth": 0.7, "mec": style["color"], "mfc": style["color"]}
        return axes.plot(x, values, **style | dot_style)
    is_valid = np.pad(np.isfinite(x + values), 1)
    is_isolated = is_valid[1:-1] & ~is_valid[:-2] & ~is_valid[2:]
    return axes.plot(x, values, marker="." if is_isolated.any() else "", markevery=is_isolated, **style)


def _get_dot_style(x: NDArray[Any], linestyle: str) -> dict[str, Any]:
    """Against an axis that fluctuates, such as the temperature, a line is a scribble, so the points are marked."""
    if not ((np.diff(x) < 0).any() and (np.diff(x) > 0).any()):
        return {}
    return {"marker": "o", "markersize": 3, "markeredgewidth": 0.7} | ({} if linestyle == "-" else {"mfc": "none"})


def _create_axes(traces: Sequence[_Trace], axis: str, y_label: str, size: tuple[float, float]) -> tuple[Figure, Axes]:
    figure = create_figure(*size)
    axes = figure.subplots()
    axes.set(xlabel=axis[1:] if axis[0] == ":" else axis.capitalize(), ylabel=y_label, xmargin=0.005)
    if axis in ("frame", "step"):
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
    _mark_events(axes, [trace for trace in traces if np.isfinite(trace.x).any()], size[0], is_scalar=axis[0] == ":")
    return figure, axes


def _mark_events(axes: Axes, traces: Sequence[_Trace], width_inches: float, is_scalar: bool) -> None:
    """Draw a band from each event's onset to its confirmation, and a labelled line at its midpoint."""
    markers = []
    for run, series, x in traces:
        frames, is_valid = np.array(series["axes"]["frame"]), np.isfinite(x)
        events = [event for event in run.events if frames[0] <= event.midpoint < frames[-1] + series["bin"]]
        for event in events[-timeline.MAX_EVENTS :]:
            indices = event.onset, event.midpoint, event.confirmed
            onset, midpoint, confirmed = np.interp(indices, frames[is_valid], x[is_valid])
            axes.axvspan(onset, confirmed, color=LINE_COLOR, alpha=0.12, linewidth=0)
            axes.axvline(midpoint, color=LINE_COLOR, linewidth=0.8, linestyle="--")
            text = f"{run.path.stem}: " * (len(traces) > 1) + event.kind + f" at {midpoint:.4g}" * is_scalar
            markers.append((midpoint, text))
    if not 0 < len(markers) <= MAX_LABELLED_EVENTS:
        return
    all_x = np.concatenate([trace.x for trace in traces])
    width_per_character = (np.nanmax(all_x) - np.nanmin(all_x)) * 0.08 / width_inches
    row_ends: list[float] = []  # a label goes into the lowest row in which it has room
    for midpoint, text in sorted(markers):
        half_width = len(text) * width_per_character / 2
        row = next((row for row, end in enumerate(row_ends) if end < midpoint - half_width), len(row_ends))
        row_ends[row : row + 1] = [midpoint + half_width]
        offset: Any = {"xytext": (0, 3 + 10 * row), "textcoords": "offset points"}
        axes.annotate(text, (midpoint, 1), xycoords=("data", "axes fraction"), ha="center", size=8, **offset)
