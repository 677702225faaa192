"""phasewatch report"""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter


def report(
    run: Annotated[Path, Parameter(help="A run file, finished or open.")],
    /,
    *,
    out: Annotated[
        Path | None, Parameter(name=["--out", "-o"], help="The HTML file; by default NAME-report.html beside the run.")
    ] = None,
    compare: Annotated[
        list[Path] | None, Parameter(consume_multiple=True, negative=(), help="Other runs to plot with this one.")
    ] = None,
    axis: Annotated[str, Parameter(help="Also plot the shares against this: a scalar, frame, step or time.")] = "",
) -> None:
    """Write a run's report as one HTML file, with its figures as PNG and SVG in a directory beside it."""
    from phasewatch.dashboard.report import write_report

    out = out or run.parent / f"{run.stem}-report.html"
    figure_directory = write_report(run, out, compare or (), axis)
    print(f"{out}\nfigures: {figure_directory}")
