"""Mean squared displacement, diffusion constant and assembly lifetimes, from the ids of the tracking stage.

Lengths are in nanometers and times in seconds where all selected frames give them, otherwise in pixels and steps.
"""

from collections import Counter, defaultdict, deque
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from phasewatch.imaging.detection import MIN_DRIFT_LINKS
from phasewatch.store.named_columns import get_length_units
from phasewatch_schemas.errors import InputError

if TYPE_CHECKING:
    from phasewatch.store.run import Run

LAGS = (1, 2, 3, 4, 5, 7, 10, 15, 20, 30, 50, 70, 100)  # frames
_FIT_LAG_COUNT = 3  # longer lags add more statistical error than information
_DRIFT, _ASSEMBLY_ID = "frames/drift", "particles/assembly_id"


class _TrackedFrames(NamedTuple):
    indices: NDArray[np.int64]
    times: NDArray[np.float64]  # of all frames of the run
    time_unit: str


def list_motion_tables(run: Run, indices: NDArray[np.int64]) -> list[str]:
    """Return the names of the tables that can be built for the frames `indices`."""
    if run.labels_only or not len(tracked := _find_tracked_indices(run, indices)):
        return []
    has_one_unit = len(set(get_length_units(run)[tracked])) == 1
    return ["msd", "motion"] * has_one_unit + ["lifetimes"] * (_ASSEMBLY_ID in run.columns)


def build_msd_table(run: Run, indices: NDArray[np.int64], lags: tuple[int, ...] = LAGS) -> pd.DataFrame:
    """Return one row per lag. Lags count the selected frames."""
    frames = _select_tracked_frames(run, indices)
    length_unit, *other_units = set(get_length_units(run)[frames.indices])
    if other_units:
        raise InputError("only some frames have a scale, so displacements cannot be pooled; select frames of one kind")
    msd = _compute_msd(run, frames.indices, frames.times, lags)
    return msd.assign(length_unit=length_unit, time_unit=frames.time_unit)


def build_motion_table(run: Run, indices: NDArray[np.int64]) -> pd.DataFrame:
    """Return one row with the diffusion constant and the counts of merges and splits."""
    frames, msd = _select_tracked_frames(run, indices), build_msd_table(run, indices, LAGS[:_FIT_LAG_COUNT])
    slope = (msd.msd / msd.lag_time).mean()
    if len(msd) > 1:  # the intercept absorbs the localization error
        slope = np.polyfit(msd.lag_time, msd.msd, 1, w=msd.lag_frames**-1.5)[0]
    first = frames.indices[0]
    row = {"frames": len(frames.indices), "diffusion_constant": slope / (2 * run.read_value(first, "dimensions"))}
    if _ASSEMBLY_ID in run.columns:
        row |= {name: run.per_frame(name)[frames.indices].sum() for name in ("merges", "splits")}
    return pd.DataFrame([row]).assign(length_unit=get_length_units(run)[first], time_unit=frames.time_unit)


def build_lifetime_table(run: Run, indices: NDArray[np.int64]) -> pd.DataFrame:
    """Return one row per assembly."""
    frames = _select_tracked_frames(run, indices)
    if _ASSEMBLY_ID not in run.columns:
        raise InputError(f"{run.path} has no assemblies, which only a monolayer model finds")
    return _compute_lifetimes(run, frames.indices, frames.times).assign(time_unit=frames.time_unit)


def _find_tracked_indices(run: Run, indices: NDArray[np.int64]) -> NDArray[np.int64]:
    return indices[np.isfinite(run.per_frame("drift")[indices, 0])] if _DRIFT in run.columns else indices[:0]


def _select_tracked_frames(run: Run, indices: NDArray[np.int64]) -> _TrackedFrames:
    if not len(tracked := _find_tracked_indices(run, indices)):
        raise InputError(f"{run.path} has no tracks in the selected frames: label a movie, or give --series")
    if run.labels_only:
        raise InputError(f"{run.path} stores labels only, so it has no tracks")
    if np.isfinite(run.times[tracked]).all():
        return _TrackedFrames(tracked, run.times, "s")
    return _TrackedFrames(tracked, run.steps.astype(float), "step")


def _compute_msd(run: Run, indices: NDArray, times: NDArray, lags: tuple[int, ...]) -> pd.DataFrame:
    """Read one frame at a time, so that memory does not grow with the run."""
    history: deque[tuple[float, NDArray, NDArray]] = deque(maxlen=max(lags))
    sums = {lag: np.zeros(3) for lag in lags}  # time, squared displacement, count
    drift = run.per_frame("drift")
    for index in indices.tolist():
        frame, is_cut = run.read_frame(index), run.particles(index, "cut")
        assert frame.ids is not None or not len(frame)
        rows = np.arange(len(frame)) if is_cut is None else np.flatnonzero(~is_cut)  # cut centers are imprecise
        ids = np.asarray(frame.ids if len(frame) else [], np.int64)[rows]
        positions = frame.positions[rows] - drift[index]
        # The drift is the mean of N displacements, and subtracting it removes 1 / N of their variance.
        correction = len(frame) / (len(frame) - 1) if len(frame) >= MIN_DRIFT_LINKS else 1
        for lag in (lag for lag in lags if lag <= len(history)):
            old_time, old_ids, old_positions = history[-lag]
            _, new, old = np.intersect1d(ids, old_ids, assume_unique=True, return_indices=True)
            squared = correction * np.sum((positions[new] - old_positions[old]) ** 2)
            sums[lag] += len(new) * (times[index] - old_time), squared, len(new)
        history.append((times[index], ids, positions))
    table = [(lag, time / count, squared / count, int(count)) for lag, (time, squared, count) in sums.items() if count]
    return pd.DataFrame(table, columns=["lag_frames", "lag_time", "msd", "displacements"])


def _compute_lifetimes(run: Run, indices: NDArray, times: NDArray) -> pd.DataFrame:
    spans: dict[int, list[int]] = {}  # first and last frame
    states: defaultdict[int, Counter[tuple[int, int]]] = defaultdict(Counter)  # frame counts by class and size
    formed, ended = set(), set()  # assemblies whose start or end was observed
    previous = np.zeros((2, 0), np.int64)
    for index in indices.tolist():
        current = np.array([run.particles(index, "id"), run.particles(index, "assembly_id")], np.int64)
        ids, first, sizes = np.unique(current[1], return_index=True, return_counts=True)
        labels = run.labels(index).label[first]
        for assembly_id, label, size in zip(ids.tolist(), labels.tolist(), sizes.tolist(), strict=True):
            spans.setdefault(assembly_id, [index, index])[1] = index
            states[assembly_id][label, size] += 1
        _, new, old = np.intersect1d(current[0], previous[0], assume_unique=True, return_indices=True)
        new_ids, old_ids = current[1, new], previous[1, old]
        formed.update(np.setdiff1d(new_ids, previous[1]).tolist())
        ended.update(np.setdiff1d(old_ids, current[1]).tolist())
        previous = current
    interval = np.median(np.diff(times[indices])) if len(indices) > 1 else np.nan
    rows = []
    for assembly_id, (start, end) in spans.items():
        (label, size), _ = states[assembly_id].most_common(1)[0]
        lifetime, is_complete = times[end] - times[start] + interval, assembly_id in formed and assembly_id in ended
        rows.append((assembly_id, run.classes[label], size, start, end, lifetime, is_complete))
    return pd.DataFrame(
        rows, columns=["assembly_id", "class", "size", "first_frame", "last_frame", "lifetime", "complete"]
    )
