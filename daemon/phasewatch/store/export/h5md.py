"""H5MD 1.1, with one particle group named `trajectory`."""

from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from phasewatch import __version__
from phasewatch.store.export.selection import FrameSelection
from phasewatch.store.hdf5 import create_hdf5
from phasewatch.store.named_columns import add_columns, read_added_frame_columns
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.labels import SKIPPED

_BATCH_ROWS = 2**16  # small frames are written several at a time


def write_h5md(selection: FrameSelection, path: Path, units: tuple[str, ...], timestep: float | None) -> None:
    """`units` names the length and time units, if known. `timestep` gives times to frames that have only a step."""
    run, indices = selection.run, selection.find_labelled_frames()
    pbc, times = run.per_frame("pbc")[indices], run.times[indices]
    if (pbc != pbc[0]).any():
        raise InputError(f"{run.path}: H5MD has one boundary condition for all frames; select frames with equal pbc")
    is_calibrated = np.isfinite(run.per_frame("pixel_nm")[indices])
    if is_calibrated.any() and not is_calibrated.all():
        raise InputError(f"{run.path}: H5MD has one length unit; select only frames in nm or only frames in pixels")
    if not units and is_calibrated.all():
        units = ("nm", "s") if np.isfinite(times).all() else ("nm",)
    if timestep:
        times = np.where(np.isnan(times) & run.per_frame("has_step")[indices], timestep * run.steps[indices], times)
    with create_hdf5(path) as (file, _):
        file.create_group("h5md").attrs["version"] = [1, 1]
        file.create_group("h5md/author").attrs["name"] = np.bytes_("unknown")
        file.create_group("h5md/creator").attrs.update(name=np.bytes_("phasewatch"), version=np.bytes_(__version__))
        file["parameters/classes"] = np.array(run.classes, h5py.string_dtype())
        file["parameters/species"] = np.array(run.species, h5py.string_dtype())
        group = file.create_group("particles/trajectory")
        boundary = np.array([b"periodic" if periodic else b"none" for periodic in pbc[0]])
        group.create_group("box").attrs.update(dimension=3, boundary=boundary)
        _write_particles(selection, group, len(indices), int(run.count_rows()[indices].max()))
        if not np.isnan(cells := run.per_frame("cell")[indices]).all():
            group["box/edges/value"] = np.nan_to_num(cells)
        for name, values in add_columns({"share": run.shares}, read_added_frame_columns(run)).items():
            file.create_dataset(f"observables/{name}/value", data=values[indices], dtype=_get_dtype(values))
        elements = [group[name] for name in (*group, "box/edges") if f"{name}/value" in group]
        first, *others = elements + list(file["observables"].values())
        first["step"], first["time"] = run.steps[indices], times  # NaN if unknown: MDAnalysis requires the dataset
        for element in others:
            element["step"], element["time"] = first["step"], first["time"]  # hard links, as the format specifies
        lengths = "position", "box/edges", "radius", *(name for name, spec in selection.specs.items() if spec.is_length)
        for unit, paths in zip(units, ([f"{name}/value" for name in lengths], ["position/time"]), strict=False):
            for dataset_path in filter(group.__contains__, paths):
                group[dataset_path].attrs["unit"] = unit


def _write_particles(selection: FrameSelection, group: h5py.Group, frame_count: int, max_particles: int) -> None:
    """Particles are sorted by id. Smaller frames are padded, with an id of -1."""
    batch_size = min(frame_count, max(1, _BATCH_ROWS // max(max_particles, 1)))
    fill_values = {"position": np.nan, "id": -1, "species": -1, "label": SKIPPED, "radius": np.nan}
    fill_values |= {name: spec.missing_value for name, spec in selection.specs.items()}
    buffers: dict[str, NDArray[Any]] = {}
    for number, item in enumerate(selection):
        columns: dict[str, Any] = {"position": item.frame.positions, "id": item.ids, "radius": item.frame.radii}
        columns |= {"species": item.species.astype(np.int32), "label": item.label, **item.columns}
        order, slot = np.argsort(item.ids), number % batch_size
        for name, values in columns.items():
            if values is None:
                continue
            if name not in buffers:
                shape, fill = (max_particles, *values.shape[1:]), fill_values[name]
                group.create_dataset(f"{name}/value", (frame_count, *shape), _get_dtype(values), fillvalue=fill or None)
                buffers[name] = np.full((batch_size, *shape), fill, values.dtype)
            buffers[name][slot, : len(order)] = values.take(order, axis=0)
        if slot + 1 == batch_size or number + 1 == frame_count:
            for name, buffer in buffers.items():
                group[name]["value"][number - slot : number + 1] = buffer[: slot + 1]
                buffer.fill(fill_values[name])


def _get_dtype(values: NDArray[Any]) -> np.dtype[Any]:
    return h5py.string_dtype() if values.dtype.kind == "O" else values.dtype
