"""The display of a run in a notebook."""

import base64
import io
from html import escape
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure

from phasewatch.reporting.palette import get_label_color
from phasewatch_schemas.labels import UNKNOWN

if TYPE_CHECKING:
    from phasewatch.store.run import Run

MAX_PLOTTED_FRAMES = 2000
MAX_EVENT_ROWS = 20
MIN_PLOTTED_SHARE = 0.01


def render_run(run: Run) -> str:
    """Return HTML with the run's state, its class shares through time and its events."""
    parts = [f"<b>{escape(repr(run).strip('<>'))}</b>"]
    if run.scalars:
        parts.append(f"Scalars: {escape(', '.join(run.scalars))}")
    if np.isfinite(run.unknown).any():
        parts.append(f'<img alt="Class shares by frame" src="data:image/png;base64,{_plot_shares(run)}">')
    if run.events:
        events = run.to_dataframe("events").dropna(axis="columns", how="all")
        parts.append(events.filter(regex="^(?!confirmed_)").to_html(index=False, max_rows=MAX_EVENT_ROWS))
    return "".join(f"<div>{part}</div>" for part in parts)


def _plot_shares(run: Run) -> str:
    frames = np.arange(0, len(run), -(-len(run) // MAX_PLOTTED_FRAMES))
    figure = Figure(figsize=(8, 2.6), layout="constrained")
    axes = figure.add_subplot(xlabel="frame", ylabel="share", ylim=(-0.02, 1.02))
    series = zip(
        (*range(len(run.classes)), UNKNOWN), (*run.classes, "unknown"), (*run.shares.T, run.unknown), strict=True
    )
    lines, names = [], []
    for label, name, shares in series:
        if np.nanmax(shares) >= MIN_PLOTTED_SHARE:
            lines += axes.plot(frames, shares[frames], color=get_label_color(label), marker="." * (len(run) < 50))
            names.append(name.replace("$", r"\$"))  # matplotlib parses text between dollar signs
    axes.vlines([event.midpoint for event in run.events], 0, 1, colors="gray", linestyles=":")
    figure.legend(lines, names, loc="outside right upper", frameon=False)
    figure.savefig(buffer := io.BytesIO(), format="png")
    return base64.b64encode(buffer.getvalue()).decode()
