"""The summary and time series of a run, as JSON values for the API and the report."""

from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from phasewatch.dashboard.particles import convert_to_floats, list_color_columns
from phasewatch.reporting.color_scales import SEQUENTIAL_COLORS
from phasewatch.reporting.palette import CLASS_COLORS, SKIPPED_COLOR, UNKNOWN_COLOR, get_class_colors
from phasewatch.store import Run
from phasewatch.store.named_columns import add_columns, flatten_columns
from phasewatch_schemas.columns import TEXT

MAX_EVENTS = 500
DEFAULT_BINS = 1200
MAX_CURVE_COMPONENTS = 9  # a longer row, such as a histogram, is not a set of curves
_NUCLEUS_SHARE = "nucleus_share"
_NOT_CURVES = _NUCLEUS_SHARE, "nucleus_center"


def select_evenly(values: NDArray[Any], max_count: int) -> NDArray[Any]:
    """Return at most `max_count` evenly spaced rows of `values`, including the first and last."""
    return values[np.linspace(0, len(values) - 1, min(max_count, len(values))).round().astype(int)]


def summarize_run(run: Run, max_events: int = MAX_EVENTS) -> dict[str, Any]:
    """Describe `run` with its newest `max_events` events. `share` and `unknown` are from the last labelled frame."""
    last = np.flatnonzero(np.isfinite(run.shares[:, 0]))[-1:]
    return {
        "state": "complete" if run.complete else "open",
        "frames": len(run),
        "failed": len(run.find_flagged_frames("error")),
        "doubtful": len(run.find_flagged_frames("doubt")),
        "superseded": int(run.stored.max(initial=-1)) + 1 - len(run),
        "images": bool(run.is_image.any()),
        "has_pixels": bool(run.count_rows("display").any()),
        "classes": run.classes,
        "share": run.shares[last].astype(float).round(5).ravel().tolist(),
        "unknown": float(run.unknown[last].sum()),
        "colours": get_class_colors(run.classes),
        "palette": CLASS_COLORS,
        "colormap": SEQUENTIAL_COLORS,
        "unknown_colour": UNKNOWN_COLOR,
        "skipped_colour": SKIPPED_COLOR,
        "dims": run.dims,
        "labels_only": run.labels_only,
        "columns": list(run.columns),
        "color_columns": list(list_color_columns(run)),
        "event_count": len(run.events),
        "events": [
            msgspec.structs.asdict(event) | {"confirmed_step": run.read_step(event.confirmed)}
            for event in run.events[-max_events:]
        ],
    }


def compute_series(
    run: Run, start: int = 0, stop: int | None = None, max_bins: int = DEFAULT_BINS, *, with_curves: bool = True
) -> dict[str, Any]:
    """Aggregate the frames from `start` to before `stop` in at most `max_bins` bins of equal width.

    A bin has the coordinates of its first frame, the maximum `largest_region`, and the means of other values. `axes`
    includes step and time only if they increase. `curves` has the scalars and the numeric frame columns of stages.
    `nucleus` has the largest ordered cluster's `size` and, with the stage `clusters`, its `counts` in each class.
    """
    span = slice(start, stop)
    frames = np.arange(len(run))[span]
    bin_width = max(-(-len(frames) // max_bins), 1)
    starts = np.arange(0, len(frames), bin_width)
    is_labelled = np.isfinite(run.shares[span, 0])

    def compute_means(values: NDArray[Any]) -> NDArray[np.float64]:
        is_valid = np.isfinite(values)
        with np.errstate(invalid="ignore"):
            sums = np.add.reduceat(np.where(is_valid, values, 0), starts, axis=-1, dtype=float)
            return sums / np.add.reduceat(is_valid, starts, axis=-1, dtype=int)

    def mask_unlabelled(values: NDArray[Any]) -> NDArray[np.float64]:
        return np.where(is_labelled, values[span], np.nan)

    clocks = {"step": np.where(run.per_frame("has_step"), run.steps, np.nan), "time": run.times}
    axes = {"frame": np.arange(len(run))} | {name: _interpolate_clock(values) for name, values in clocks.items()}
    curves, nucleus_counts = (_read_curves(run), _count_nucleus_particles(run)) if with_curves else ({}, [])
    region_sizes = mask_unlabelled(run.per_frame("largest_region"))
    return {
        "bin": bin_width,
        "axes": {name: values[span][starts].tolist() for name, values in axes.items() if values is not None},
        "shares": compute_means(run.shares[span].T).round(5).tolist(),
        "unknown": compute_means(mask_unlabelled(run.unknown)).round(5).tolist(),
        "largest_region": np.fmax.reduceat(region_sizes, starts).tolist(),
        "failed": np.add.reduceat(np.isin(frames, run.find_flagged_frames("error")), starts, dtype=int).tolist(),
        "curves": {name: compute_means(mask_unlabelled(values)).tolist() for name, values in curves.items()},
        "nucleus": {
            "size": compute_means(region_sizes).round(2).tolist(),
            "counts": [compute_means(mask_unlabelled(counts)).round(2).tolist() for counts in nucleus_counts],
        },
    }


def _count_nucleus_particles(run: Run) -> list[NDArray[np.float64]]:
    if f"frames/{_NUCLEUS_SHARE}" not in run.columns:
        return []
    sizes = run.per_frame("cluster_max_size")
    return list(np.where(sizes < 0, np.nan, np.nan_to_num(run.per_frame(_NUCLEUS_SHARE).T) * sizes))


def _read_curves(run: Run) -> dict[str, NDArray[np.float64]]:
    columns = {}
    for spec in run.added_columns:
        is_magnitude = spec.dtype != TEXT and not spec.categorical and spec.name not in _NOT_CURVES
        if spec.scope == "frame" and is_magnitude and np.prod(spec.shape) <= MAX_CURVE_COMPONENTS:
            columns[spec.name] = convert_to_floats(spec, run.per_frame(spec.name))
    return flatten_columns(add_columns(dict(run.scalars), columns))


def _interpolate_clock(clock: NDArray[np.float64]) -> NDArray[np.float64] | None:
    """Fill in the NaN values of a strictly increasing `clock`. Return None for any other."""
    valid = np.flatnonzero(np.isfinite(clock))
    if len(valid) < 2 or (np.diff(clock[valid]) <= 0).any():
        return None
    return clock if len(valid) == len(clock) else np.interp(np.arange(len(clock)), valid, clock[valid])
