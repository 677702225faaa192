"""`phasewatch status`."""

from datetime import timedelta
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from phasewatch_schemas.status import Status


def status(*, to: str | None = None, json: bool = False) -> None:
    """Show what a daemon is doing. The exit status is 1 if there is none, or if it has a problem.

    Parameters
    ----------
    to
        The daemon's endpoint; by default every daemon of yours on this machine.
    json
        Print one line of JSON per daemon.
    """
    import msgspec

    from phasewatch.server.control import find_daemons

    statuses = list(find_daemons(to).values())
    if not statuses:
        raise ConnectionError("no daemon of yours answers; start one with `phasewatch serve`, or give --to")
    for daemon in statuses:
        if json:
            print(msgspec.json.encode(daemon).decode())
        else:
            _print_status(daemon)
    if any(daemon.problems for daemon in statuses):
        raise SystemExit(1)


def _print_status(daemon: Status) -> None:
    from rich.console import Console
    from rich.table import Table

    from phasewatch.formatting import format_event, format_scalars, format_shares

    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 1000  # one line per run, for grep
    print(f"phasewatch {daemon.version}, process {daemon.pid}, up {timedelta(seconds=round(daemon.uptime))}")
    print(f"writes to {daemon.out}\nlistens on {', '.join(daemon.listen) or 'nothing'}")
    print(f"models: {', '.join(daemon.models)}")
    table = Table("run", "state", "stored", "behind", "failed", "frames/s", "newest frame", box=None, pad_edge=False)
    for run in daemon.runs:
        counts = (f"{count:,}" for count in (run.stored, run.received - run.stored, run.failed))
        table.add_row(
            run.name, run.state, *counts, f"{run.rate:.1f}", format_shares(run.classes, run.share, run.unknown)
        )
    console.print(table if daemon.runs else "no run yet")
    for run in daemon.runs:
        if run.scalars:
            print(f"run {run.name}: {format_scalars(run.scalars)}")
        if run.last_event:
            print(f"run {run.name}: {format_event(run.last_event)}")
        if run.state == "failed":
            print(f"run {run.name} failed: {run.problem}")
    for problem in daemon.problems:
        print(f"problem: {problem}")
