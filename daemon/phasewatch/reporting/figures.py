"""The matplotlib style and rendering of every report."""

import io
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from phasewatch.reporting.palette import get_label_color

WIDTH_INCHES = 9.0
MAX_LEGEND_COLUMNS = 7
_STYLE: Any = {
    "text.parse_math": False,  # a class name may contain $
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "svg.hashsalt": "phasewatch",
}


@contextmanager
def apply_style() -> Iterator[None]:
    """Apply the report style to figures that are created and rendered in this context or decorated function."""
    with matplotlib.rc_context(_STYLE):
        yield


def create_figure(width: float, height: float) -> Figure:
    """Return a figure of `width` by `height` inches that needs no display and no closing."""
    return Figure((width, height), layout="constrained")


def add_legend(figure: Figure, names: Sequence[str], labels: Iterable[int], lines: Sequence[Line2D] = ()) -> None:
    """Add a legend below `figure` with the classes `labels`, which index `names`, and then the labelled `lines`."""
    labels = sorted(labels, key=lambda label: (label < 0, label))
    handles = [Line2D([], [], marker="o", linestyle="", color=get_label_color(label)) for label in labels] + [*lines]
    texts = [names[label] for label in labels] + [str(line.get_label()) for line in lines]
    if row_count := math.ceil(len(handles) / MAX_LEGEND_COLUMNS):
        column_count = math.ceil(len(handles) / row_count)
        figure.legend(handles, texts, loc="outside lower center", ncols=column_count, handletextpad=0.4)


def render_figure(figure: Figure, file_format: str = "svg") -> bytes:
    """Return `figure` as a file in `file_format`, "svg" or "png"."""
    buffer = io.BytesIO()
    figure.savefig(buffer, format=file_format, dpi=200, metadata={"Date": None} if file_format == "svg" else None)
    return buffer.getvalue()
