"""The figures of a run's particles: tracks, maps, projections and sizes."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection, LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from phasewatch.dashboard import embedding, timeline
from phasewatch.dashboard.particles import read_frame_view
from phasewatch.reporting.figures import WIDTH_INCHES, add_legend, create_figure
from phasewatch.reporting.palette import (
    LINE_COLOR,
    SKIPPED_COLOR,
    UNKNOWN_COLOR,
    get_class_colors,
    get_label_color,
    parse_hex_color,
)
from phasewatch.store import Run
from phasewatch.store.named_columns import get_label_names
from phasewatch_schemas.labels import MAX_CLASSES, SKIPPED

MAX_PARTICLES = 30_000
MAX_TRACK_POINTS = 100_000
_LABEL_RGB = np.array([parse_hex_color(get_label_color(label)) for label in [*range(MAX_CLASSES), -2, -1]]) / 255
_OBLIQUE_VIEW = np.array([[-0.482, 0.876, 0.0], [-0.352, -0.193, 0.916], [0.803, 0.441, 0.401]])  # right, up, front
_IMAGE_VIEW = np.diag([1, -1, -1])  # as in the overlay, where y points down and z into the picture


def plot_motion(run: Run) -> Figure:
    """Plot the tracks, with a dot at each end, and the MSD. Raises InputError unless `run` has tracks."""
    motion, msd = run.to_dataframe("motion").iloc[0], run.to_dataframe("msd")
    length_unit, time_unit = motion.length_unit, motion.time_unit
    frames = timeline.select_evenly(np.arange(len(run)), MAX_TRACK_POINTS // run.count_rows().max(initial=1) + 2)
    frame_ids = [run.read_column(index, "particles/id") for index in frames]
    ids, indices = np.concatenate(frame_ids), np.repeat(frames, list(map(len, frame_ids)))
    rows = np.argsort(ids, kind="stable")
    points = np.concatenate([run.read_column(index, "particles/position")[:, :2] for index in frames])[rows]
    is_link = np.diff(ids[rows]) == 0
    factor, length_unit = (1e-3, "µm") if length_unit == "nm" and points.max(initial=0) > 5000 else (1, length_unit)
    figure = create_figure(WIDTH_INCHES, 3.8)
    track_axes, msd_axes = figure.subplots(1, 2, gridspec_kw={"wspace": 0.1})
    segments: Any = factor * np.stack([points[:-1], points[1:]], axis=1)[is_link]
    lines = LineCollection(segments, array=indices[rows][1:][is_link], cmap="copper", linewidths=0.8, rasterized=True)
    figure.colorbar(track_axes.add_collection(lines), label="Frame", ticks=MaxNLocator(6, integer=True), shrink=0.8)
    ends = factor * points[np.append(~is_link, True)] if len(points) else points
    dot_size = np.clip(60 / (len(ends) + 1) ** 0.5, 1, 6)
    track_axes.plot(*ends.T, ".", color=LINE_COLOR, markersize=dot_size, zorder=1, rasterized=True)
    track_axes.autoscale()
    track_axes.locator_params(nbins=6)
    track_axes.set(xlabel=f"x ({length_unit})", ylabel=f"y ({length_unit})", aspect="equal", yinverted=True)
    msd_axes.plot(msd.lag_time, factor**2 * msd.msd, "o-", color=LINE_COLOR)
    msd_axes.set(xlabel=f"Lag ({time_unit})", ylabel=f"MSD ({length_unit}²)", xlim=0, ylim=0)
    msd_axes.set_title(f"D = {factor**2 * motion.diffusion_constant:.3g} {length_unit}²/{time_unit}", size=10)
    return figure


def plot_maps(run: Run, frames: Sequence[int]) -> Figure:
    """Plot the embedding of each of `frames` over the training set."""
    run_map = embedding.compute_map(run)
    first, second = run_map["components"]
    figure, panels = _create_panels(frames, sharex=True, sharey=True)
    present: set[int] = set()
    for index, axes in zip(frames, panels, strict=True):
        _, arrays = read_frame_view(run, index, MAX_PARTICLES)
        is_analysed = arrays["label"] != SKIPPED
        labels, points = arrays["label"][is_analysed], arrays["embedding"][is_analysed].astype(float)
        present.update(labels.tolist())
        distinct_count = len(np.unique(points.round(1), axis=0))  # a perfect crystal is a single point
        style: Any = {"s": np.clip(5000 / max(distinct_count, 1), 0.7, 16), "linewidths": 0, "rasterized": True}
        axes.scatter(run_map["training"][first], run_map["training"][second], color=SKIPPED_COLOR, **style | {"s": 3})
        axes.scatter(points[:, first], points[:, second], c=_LABEL_RGB[labels], **style)
        axes.set(xlim=run_map["ranges"][first], ylim=run_map["ranges"][second], xlabel=f"Component {first + 1}")
    panels[0].set_ylabel(f"Component {second + 1}")
    add_legend(figure, get_label_names(run), present)
    return figure


def plot_particles(run: Run, frames: Sequence[int], ordered_labels: Sequence[int]) -> Figure:
    """Draw the analysed particles of each of `frames` in an orthographic projection.

    Where fewer than half of a 3D frame have one of `ordered_labels`, the others are dots, so that a nucleus is visible.
    """
    figure, panels = _create_panels(frames)
    present: set[int] = set()
    for index, axes in zip(frames, panels, strict=True):
        header, arrays = read_frame_view(run, index, MAX_PARTICLES)
        positions, dimensions = arrays["position"].astype(float), header["dimensions"]
        view = _IMAGE_VIEW if header["unit"] else _OBLIQUE_VIEW if dimensions == 3 else np.eye(3)
        projected = positions @ view.T
        spacing = (np.prod(12**0.5 * positions[:, :dimensions].std(axis=0)) / len(positions)) ** (1 / dimensions) or 1
        rows = np.argsort(projected[:, 2])
        rows = rows[arrays["label"][rows] != SKIPPED]
        diameters = 2 * arrays.get("radius", np.full(len(positions), np.nan))[rows]
        diameters = np.where(diameters > 0, diameters, spacing)
        depth_cue = np.linspace(0.35, 0, len(rows))[:, None] * (dimensions == 3)
        colors = (1 - depth_cue) * _LABEL_RGB[arrays["label"][rows]] + depth_cue
        is_ordered = np.isin(arrays["label"][rows], ordered_labels)
        if dimensions == 3 and 0 < is_ordered.sum() < len(rows) / 2:
            diameters[~is_ordered] *= 0.12
        style: Any = {
            "facecolors": colors,
            "edgecolors": 0.45 * colors,
            "linewidths": np.minimum(12 * diameters / (np.ptp(projected[:, 0]) + diameters), 0.6),
            "rasterized": True,
        }
        style |= {"offsets": projected[rows, :2], "offset_transform": axes.transData}
        axes.add_collection(EllipseCollection(diameters, diameters, 0, units="xy", **style))
        low, high = projected.min(axis=0) - diameters.max(initial=1), projected.max(axis=0) + diameters.max(initial=1)
        axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal", anchor="N")
        axes.set_axis_off()
        present.update(arrays["label"][rows].tolist())
    add_legend(figure, get_label_names(run), present)
    return figure


def plot_sizes(run: Run, statistics: Mapping[str, Any]) -> Figure:
    """Plot the class counts and histograms in `statistics`, a result of `images.compute_statistics`."""
    unit, group = statistics["unit"], "assemblies" if run.has_assemblies else "particles"
    axis_labels = {
        "diameter": (f"Particle diameter ({unit})", "Uncut particles"),
        "size": ("Particles in an assembly", "Assemblies"),
        "gyration": (f"Radius of gyration ({unit})", "Assemblies"),
    }
    histograms = [(statistics[name], *labels) for name, labels in axis_labels.items() if statistics.get(name)][:2]
    figure = create_figure(WIDTH_INCHES, 3)
    count_axes, *histogram_axes = figure.subplots(1, 1 + len(histograms), squeeze=False)[0]
    rows = range(len(statistics[group]))
    bars = count_axes.barh(rows, statistics[group], color=[*get_class_colors(run.classes), UNKNOWN_COLOR])
    count_axes.bar_label(bars, padding=2)
    count_axes.set_yticks(rows, [*run.classes, "unknown"][: len(rows)])
    count_axes.set(xlabel=group.capitalize(), ylim=(len(rows) - 0.5, -0.5))
    for axes, (histogram, x_label, y_label) in zip(histogram_axes, histograms, strict=True):
        if "names" in histogram:
            axes.bar(histogram["names"], histogram["counts"], color=LINE_COLOR)
            axes.tick_params("x", rotation=90 * (len(histogram["names"]) > 8))
        else:
            axes.stairs(histogram["counts"], histogram["edges"], fill=True, color=LINE_COLOR)
        axes.set(xlabel=x_label, ylabel=y_label)
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    return figure


def _create_panels(frames: Sequence[int], **options: Any) -> tuple[Figure, list[Axes]]:
    side = min(WIDTH_INCHES / len(frames), 4.5)
    figure = create_figure(max(side * len(frames), 6), side + 0.7)
    panels = list(figure.subplots(1, len(frames), squeeze=False, **options)[0])
    for index, axes in zip(frames, panels, strict=True):
        axes.set_title(f"Frame {index:,}", size=10)
    return figure, panels
