"""`phasewatch export`."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from phasewatch.cli.options import show_progress_bar
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.reading import parse_frame_slice


def export(
    run: Annotated[Path, Parameter(help="A run file, finished or open.")],
    /,
    out: Annotated[
        Path,
        Parameter(
            name=["--out", "-o"],
            help="The file to write, as the second argument or after -o. It ends in .xyz, .dump, .osph, .csv "
            "(each also .gz), .gsd, .h5md, .xlsx or .h5.",
        ),
    ],
    *,
    format: Annotated[
        Literal["extxyz", "dump", "osph", "gsd", "h5md", "csv", "xlsx", "run", "outlines"] | None,
        Parameter(help="The format, if the suffix does not determine it. For outlines, OUT is a directory."),
    ] = None,
    table: Annotated[
        Literal["shares", "events", "assemblies", "particles", "sizes", "msd", "motion", "lifetimes"] | None,
        Parameter(help="For CSV (by default shares) or xlsx."),
    ] = None,
    frames: Annotated[
        str | None, Parameter(help="The frames to write, as START:STOP:STRIDE from 0.", allow_leading_hyphen=True)
    ] = None,
    units: Annotated[str | None, Parameter(help="For H5MD, as in Angstrom,ps. MDAnalysis requires them.")] = None,
    timestep: Annotated[float | None, Parameter(help="For H5MD: the time of one step, if frames have no time.")] = None,
    radius: Annotated[float | None, Parameter(help="For .osph: the radius of particles that have none.")] = None,
    overwrite: Annotated[bool, Parameter(help="Replace the file if it exists, unless it is a run.")] = False,
) -> None:
    """Write a run in another program's format, or as a self-contained copy."""
    from phasewatch.formatting import format_count
    from phasewatch.store import open_run
    from phasewatch.store.export import export_run

    if format == "outlines":
        from phasewatch.imaging.outline_export import export_outlines

        if any((table, frames, units, timestep, radius, overwrite)):
            raise InputError("--format outlines takes no other option")
        with open_run(run) as opened:
            print(export_outlines(opened, out))
        return
    with show_progress_bar() as show_progress:
        result = export_run(
            run,
            out,
            format=format,
            table=table,
            frames=None if frames is None else parse_frame_slice(frames),
            units=tuple(map(str.strip, units.split(","))) if units else (),
            timestep=timestep,
            radius=radius,
            overwrite=overwrite,
            progress=show_progress,
        )
    content = f"the {table} of " if table else ""
    omitted = f", without {format_count(result.failed_count, 'failed frame')}" if result.failed_count else ""
    print(f"{out}: {content}{format_count(result.frame_count, 'frame')}{omitted}")
