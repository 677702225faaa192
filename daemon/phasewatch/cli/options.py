"""Options and output shared by several commands."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from cyclopts import Parameter

from phasewatch.progress import ProgressCallback
from phasewatch_schemas.errors import InputError

Species = Annotated[str | None, Parameter(help="Names for numeric types, as in 1=Si,2=O.")]
Select = Annotated[
    str | None, Parameter(help="Analyse only these species or atom names, as in O or 1,2; the others get the label -2.")
]
Frames = Annotated[
    str | None, Parameter(help="Which frames of each file, as START:STOP:STRIDE from 0.", allow_leading_hyphen=True)
]
Analyse = Annotated[str | None, Parameter(help="Optional stages to run on each frame, as in clusters,grains.")]
Dashboard = Annotated[str, Parameter(help="HOST:PORT of the dashboard, or off.")]


def parse_names(text: str | None) -> list[str]:
    """Split the comma-separated `text`."""
    return [name.strip() for name in text.split(",")] if text else []


def parse_species(text: str | None) -> dict[str, str] | None:
    """Convert `text`, such as "1=Si,2=O", to new names by old."""
    if text is None:
        return None
    pairs = [[side.strip() for side in item.split("=")] for item in text.split(",")]
    if not all(len(pair) == 2 and all(pair) for pair in pairs) or len({pair[0] for pair in pairs}) < len(pairs):
        raise InputError(f"--species must name each type once, as in 1=Si,2=O, got {text!r}")
    return {pair[0]: pair[1] for pair in pairs}


@contextmanager
def show_progress_bar() -> Iterator[ProgressCallback]:
    """Yield a callback that draws a progress bar on standard error, if that is a terminal."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, TextColumn, TimeElapsedColumn
    from rich.progress import Progress as Bar

    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Bar(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("starting", total=None)
        yield lambda stage, done, total: bar.update(task, description=stage, completed=done, total=total)
