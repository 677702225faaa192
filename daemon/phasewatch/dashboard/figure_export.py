"""Render the report's figures for the page, so that a saved chart is a vector graphic with a legend."""

import threading
from collections.abc import Sequence

from matplotlib.figure import Figure

from phasewatch.dashboard import images, report_figures, series_figures
from phasewatch.dashboard.figure_options import FigureOptions
from phasewatch.reporting.figures import apply_style, render_figure
from phasewatch.store import Run

_STYLE_LOCK = threading.Lock()  # matplotlib's style is global


def render_named_figure(runs: Sequence[Run], kind: str, file_format: str, options: FigureOptions) -> bytes:
    """Return the figure `kind` of `runs[0]` as "svg" or "png". Only "shares" shows the other runs."""
    with _STYLE_LOCK, apply_style():
        return render_figure(_create_figure(runs, kind, options), file_format)


def _create_figure(runs: Sequence[Run], kind: str, options: FigureOptions) -> Figure:
    run = runs[0]
    if kind == "shares":
        return series_figures.plot_shares(runs, options)
    if kind == "sizes" and (options.frame is None or 0 <= options.frame < len(run)):
        statistics = images.compute_statistics(run, options.frame, options.unit, options.doubtful)
        return report_figures.plot_sizes(run, statistics)
    if kind == "motion":
        return report_figures.plot_motion(run)
    if kind == "class":
        from phasewatch.dashboard.class_cards import list_class_cards  # lazy: imports the model package

        for card in list_class_cards(run)[options.card : options.card + 1]:
            if figure := card.plot_description():
                return figure
    raise FileNotFoundError(f"the run has no figure {kind!r} with these options")
