"""A run's contents as pandas tables."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from phasewatch.store import motion
from phasewatch.store.named_columns import (
    add_columns,
    flatten_columns,
    get_label_names,
    get_length_units,
    read_added_frame_columns,
)
from phasewatch_schemas.errors import InputError

if TYPE_CHECKING:
    from phasewatch.store.run import Run

GEOMETRY_NAMES = "id", "position", "species", "radius"
_FRAME_FIELDS = "unknown", "analysed", "largest_region", "pixel_nm", "source", "error", "doubt"


def build_table(run: Run, name: str, indices: NDArray[np.int64]) -> pd.DataFrame:
    """Return the table `name` for the frames `indices` of `run`."""
    builders = {
        "frames": _build_frame_table,
        "events": _build_event_table,
        "particles": _build_particle_table,
        "assemblies": _build_assembly_table,
        "sizes": _build_size_table,
        "msd": motion.build_msd_table,
        "motion": motion.build_motion_table,
        "lifetimes": motion.build_lifetime_table,
    }
    if name not in builders:
        raise InputError(f"table must be one of {', '.join(builders)}, got {name!r}")
    return builders[name](run, indices)


def _build_frame_table(run: Run, indices: NDArray[np.int64]) -> pd.DataFrame:
    columns = {"frame": np.arange(len(run)), "step": run.steps, "time": run.times, "particles": run.count_rows()}
    columns |= {f"share_{name}": shares for name, shares in zip(run.classes, run.shares.T, strict=True)}
    columns |= {name: run.per_frame(name) for name in _FRAME_FIELDS}
    add_columns(columns, read_added_frame_columns(run))
    return pd.DataFrame({name: values[indices] for name, values in flatten_columns(columns).items()})


def _build_event_table(run: Run, indices: NDArray[np.int64]) -> pd.DataFrame:
    """Return one row for each event that was confirmed in the frames `indices`."""
    events = [event for event in run.events if event.confirmed in indices]
    columns: dict[str, Any] = {name: [getattr(event, name) for event in events] for name in ("kind", "before", "after")}
    for frame_columns in {"frame": np.arange(len(run)), "step": run.steps, "time": run.times}, run.scalars:
        for moment in "onset", "confirmed", "midpoint":
            frames = [getattr(event, moment) for event in events]
            add_columns(columns, {f"{moment}_{name}": values[frames] for name, values in frame_columns.items()})
    return pd.DataFrame(columns)


def _build_assembly_table(run: Run, indices: NDArray[np.int64]) -> pd.DataFrame:
    if not run.has_assemblies:
        raise InputError(f"{run.path} has no assemblies, which only a monolayer model finds")
    frames, numbers, values = _read_rows(run, indices, "assemblies")
    columns = {"frame": frames, "source": run.per_frame("source")[frames], "assembly": numbers}
    columns["class"] = np.array(get_label_names(run), object)[values.pop("label")]
    add_columns(columns, values | {"unit": get_length_units(run)[frames]})
    return pd.DataFrame(flatten_columns(columns))


def _build_particle_table(run: Run, indices: NDArray[np.int64]) -> pd.DataFrame:
    frames, _, values = _read_rows(run, indices, "particles")
    columns = {"frame": frames, "id": values.pop("id")}
    if "species" in values:
        columns["species"] = np.array([*run.species, None], object)[values.pop("species")]
    if "position" in values:
        columns |= dict(zip("xyz", values.pop("position").T, strict=True))
    columns["class"] = np.array(get_label_names(run), object)[values.pop("label")]
    add_columns(columns, values)
    if run.is_image.any():
        add_columns(columns, {"unit": get_length_units(run)[frames], "source": run.per_frame("source")[frames]})
    return pd.DataFrame(flatten_columns(columns))


def _build_size_table(run: Run, indices: NDArray[np.int64]) -> pd.DataFrame:
    """Return a row for each image, then one for each unit that pools its images. Cut particles are excluded."""
    if not run.is_image.any():
        raise InputError(f"{run.path} has no images, so it has no size statistics")
    if run.labels_only:
        raise InputError(f"{run.path} stores labels only, so it has no particle sizes")
    units, rows = get_length_units(run), []
    samples: dict[str, list[_SizeSample]] = {}
    for index in indices.tolist():
        row = {"frame": index, "source": run.sources[index], "unit": units[index]}
        if run.is_image[index] and not run.errors[index]:
            samples.setdefault(units[index], []).append(sample := _read_size_sample(run, index))
            row |= _summarize_sizes(run, [sample])
        rows.append(row | {name: run.read_value(index, name) for name in ("pixel_nm", "doubt", "error")})
    for unit, pooled in samples.items():
        row = {"source": f"pooled ({len(pooled)} images)", "unit": unit} | _summarize_sizes(run, pooled)
        rows.append(row)
    statistics = _summarize_sizes(run, [])
    table = pd.DataFrame(rows, columns=["frame", "source", "unit", *statistics, "pixel_nm", "doubt", "error"])
    count_names = [name for name, value in statistics.items() if isinstance(value, int)]
    return table.astype(dict.fromkeys(["frame", *count_names], "Int64"))


class _SizeSample(NamedTuple):
    diameters: NDArray[np.float64]  # of the particles that are not cut
    cut_count: int
    assembly_labels: NDArray[np.int8]  # of the assemblies that are not cut


def _read_size_sample(run: Run, index: int) -> _SizeSample:
    radii, is_cut, assemblies = run.particles(index, "radius"), run.particles(index, "cut"), run.assemblies(index)
    diameters = np.empty(0) if radii is None else 2 * radii.astype(float)
    if is_cut is None:  # runs of the first release mark only assemblies
        is_cut = assemblies.cut[run.particles(index, "assembly")] if assemblies else np.zeros(len(diameters), bool)
    labels = assemblies.label[~assemblies.cut] if assemblies else np.empty(0, np.int8)
    return _SizeSample(diameters[~is_cut], int(is_cut.sum()), labels)


def _summarize_sizes(run: Run, samples: list[_SizeSample]) -> dict[str, Any]:
    diameters = pd.Series(np.concatenate([np.empty(0), *(sample.diameters for sample in samples)]))
    row = {"count": len(diameters), "cut_count": sum(sample.cut_count for sample in samples)}
    row |= {"mean_diameter": diameters.mean(), "sd": diameters.std(), "cv": diameters.std() / diameters.mean()}
    row |= {f"d{percent}": diameters.quantile(percent / 100) for percent in (10, 50, 90)}
    for label, name in enumerate(run.classes if run.has_assemblies else ()):
        row[f"assemblies_{name}"] = sum(int((sample.assembly_labels == label).sum()) for sample in samples)
    return row


def _read_rows(
    run: Run, indices: NDArray[np.int64], group: str
) -> tuple[NDArray[np.int64], NDArray[np.int64], dict[str, NDArray[Any]]]:
    """Return each row's frame, its index within the frame, and every column of `group`, in timeline order."""
    indices = indices[np.argsort(run.stored[indices])]
    counts = run.count_rows(group)[indices]
    frames = np.repeat(indices, counts)
    numbers = np.arange(len(frames)) - np.repeat(counts.cumsum() - counts, counts)
    order = np.argsort(frames, kind="stable")
    specs = [spec for path, spec in run.columns.items() if path.startswith(f"{group}/")]
    return frames[order], numbers[order], {spec.name: run.read_pooled_rows(spec.path, indices)[order] for spec in specs}
