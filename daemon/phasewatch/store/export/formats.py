"""Select the format, validate the options, and write the file atomically."""

import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from isal.igzip import IGzipFile

from phasewatch.progress import ProgressCallback, ignore_progress
from phasewatch.store.export import h5md, hoomd_gsd, spreadsheets, text_formats
from phasewatch.store.export.selection import FrameSelection
from phasewatch.store.packing import pack_run
from phasewatch.store.run import open_run
from phasewatch.store.run_file import RunFile, is_run
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.files import copy_permissions, write_atomically

# Each format's suffixes, and the options that it accepts.
FORMATS = {
    "extxyz": ((".extxyz", ".xyz"), {"--frames", ".gz"}),
    "dump": ((".dump", ".lammpstrj"), {"--frames", ".gz"}),
    "osph": ((".osph",), {"--frames", ".gz", "--radius"}),
    "gsd": ((".gsd",), {"--frames"}),
    "h5md": ((".h5md",), {"--frames", "--units", "--timestep"}),
    "csv": ((".csv",), {"--frames", ".gz", "--table"}),
    "xlsx": ((".xlsx",), {"--frames", "--table"}),
    "run": ((".h5",), set()),
}


@dataclass(frozen=True)
class ExportResult:
    frame_count: int  # that were written
    failed_count: int  # of frames that were skipped, since they have no particles


def export_run(
    run: str | Path,
    out: str | Path,
    *,
    format: str | None = None,
    table: str | None = None,
    frames: slice | None = None,
    units: tuple[str, ...] = (),
    timestep: float | None = None,
    radius: float | None = None,
    overwrite: bool = False,
    progress: ProgressCallback = ignore_progress,
) -> ExportResult:
    """Write a run in another format.

    Parameters
    ----------
    run
        The run file, open or finished.
    out
        The file to write. Text formats may end in ".gz".
    format
        A key of `FORMATS`; by default inferred from the suffix of `out`.
    table
        "shares", "events", "assemblies", "particles", "sizes", "msd", "motion" or "lifetimes". CSV defaults to
        "shares", and xlsx to several sheets.
    frames
        The frames to write; by default all.
    units
        For H5MD: the units of length and time, such as ("Angstrom", "ps").
    timestep
        For H5MD: the time of one step, for frames that have no time.
    radius
        For .osph: the radius of particles that have none, in the unit of the positions.
    overwrite
        Whether to replace an existing file. A run is never replaced.
    progress
        Called with the number of frames written and the total.
    """
    out = Path(out)
    is_gzip = out.suffix.lower() == ".gz"
    format = _select_format(Path(out.stem) if is_gzip else out, format)
    options = {"--table": table, "--units": units, "--frames": frames, "--radius": radius, "--timestep": timestep}
    if table and table not in spreadsheets.TABLE_NAMES:
        raise InputError(f"--table must be one of {', '.join(spreadsheets.TABLE_NAMES)}, got {table!r}")
    _validate_options(format, options | {".gz": is_gzip})
    _validate_output_path(out, overwrite)
    with open_run(run) as opened, write_atomically(out) as draft:
        selection = FrameSelection(opened, frames, progress)
        if format == "run":
            copy_permissions(opened.path, draft, 0o600)
            with RunFile(opened.path) as source:
                pack_run(source, draft, complete=source.header.complete)
        elif format == "xlsx":
            spreadsheets.write_xlsx(selection, draft, table)
        elif format == "gsd":
            hoomd_gsd.write_gsd(selection, draft)
        elif format == "h5md":
            h5md.write_h5md(selection, draft, units, timestep)
        else:
            writers: dict[str, Any] = {
                "extxyz": text_formats.write_extxyz,
                "dump": text_formats.write_dump,
                "osph": partial(text_formats.write_osph, radius=radius),
                "csv": partial(spreadsheets.write_csv, table_name=table or "shares"),
            }
            with draft.open("wb") as raw, IGzipFile("", "wb", fileobj=raw, mtime=0) if is_gzip else raw as file:
                writers[format](selection, file)
        _validate_output_path(out, overwrite)  # a file may have been created concurrently
    return ExportResult(len(selection.indices) - selection.failed_count, selection.failed_count)


def _select_format(path: Path, format: str | None) -> str:
    by_suffix = {suffix: name for name, (suffixes, _) in FORMATS.items() for suffix in suffixes}
    if format and format not in FORMATS:
        raise InputError(f"format must be one of {', '.join(FORMATS)}, got {format!r}")
    if not format and path.suffix.lower() not in by_suffix:
        raise InputError(f"{path}: the suffix must be one of {', '.join(by_suffix)}, or give --format")
    return format or by_suffix[path.suffix.lower()]


def _validate_options(format: str, options: dict[str, Any]) -> None:
    if len(units := options["--units"]) > 2 or not all(units):
        raise InputError(f"--units must name length and time, as in Angstrom,ps, got {','.join(units)!r}")
    for option, value in options.items():
        if option in ("--radius", "--timestep") and value is not None and not 0 < value < float("inf"):
            raise InputError(f"{option} must be a positive number, got {value}")
        if value and option not in FORMATS[format][1]:
            raise InputError(f"{option} does not apply to the format {format}")


def _validate_output_path(path: Path, overwrite: bool) -> None:
    if not path.parent.is_dir():
        raise InputError(f"{path}: the directory {path.parent} does not exist")
    if not os.path.lexists(path):
        return
    if not path.is_file():
        raise InputError(f"{path} exists and is not a regular file")
    if is_run(path):
        raise InputError(f"{path} exists, and a run is never overwritten")
    if not overwrite:
        raise InputError(f"{path} exists; give --overwrite to replace it")
