"""`phasewatch inspect`."""

from pathlib import Path
from typing import TYPE_CHECKING

from phasewatch_schemas.errors import InputError

if TYPE_CHECKING:
    from phasewatch.store import Run
    from phasewatch_schemas.labels import Event

_MAX_TABLE_ROWS = 20


def inspect(file: str, /, *, verify: bool = False) -> None:
    """Summarise a model or a run.

    Parameters
    ----------
    file
        A run, a model file, or the name of a shipped model.
    verify
        Also read the whole run, and fail if a checksum does not match.
    """
    from phasewatch.cli.model_output import print_model
    from phasewatch.model import SHIPPED, load_model
    from phasewatch.model.loading import is_model_file
    from phasewatch.store import is_run, open_run

    path = Path(file)
    if path.suffix.lower() != ".h5" and not (path.is_file() and is_run(path)):
        if path.is_file() and file not in SHIPPED and not is_model_file(path):
            raise InputError(f"{file}: is neither a run nor a model")
        return print_model(file, load_model(file))
    with open_run(path) as run:
        if verify:
            run.verify()
        return _print_run(run, verify)


def _print_run(run: Run, verified: bool) -> None:
    import numpy as np

    from phasewatch.cli.model_output import print_fields, print_table
    from phasewatch.formatting import format_count

    failed, counts = run.find_flagged_frames("error"), run.count_rows()
    fields = {"State": ("finished" if run.complete else "open") + (", all checksums match" if verified else "")}
    fields["Frames"] = f"{len(run):,}" + (f", of which {len(failed):,} failed" if len(failed) else "")
    if len(run):
        fields["Steps"] = f"{run.steps[0]} to {run.steps[-1]}"
        fields["Particles"] = " to ".join(f"{count:,}" for count in sorted({counts.min(), counts.max()})) + " a frame"
    if len(doubtful := run.find_flagged_frames("doubt")):
        fields["Doubtful"] = format_count(len(doubtful), "image")
    fields["Events"] = f"{len(run.events):,}"
    if run.scalars:
        fields["Scalars"] = ", ".join(run.scalars)
    if run.added_columns:
        fields["Added columns"] = ", ".join(spec.path for spec in run.added_columns)
    fields["Written by"] = f"phasewatch {run.program_version}"
    print_fields(str(run.path), fields)
    shares = np.column_stack([run.shares, run.unknown])
    if len(shares := shares[np.isfinite(shares).all(axis=1)]):
        columns = zip((*run.classes, "unknown"), shares[0], shares.mean(axis=0), shares[-1], strict=True)
        rows = [(name, *(f"{share:.1%}" for share in values)) for name, *values in columns]
        print_table(("Class", "First frame", "Mean", "Last frame"), rows)
    if events := run.events[:_MAX_TABLE_ROWS]:
        rows = [_format_event(event) for event in events]
        print_table(("Event", "Before", "After", "Onset frame", "Midpoint", "Confirmed", "At the midpoint"), rows)
    for heading, frames, column in (("Failed frame", failed, "error"), ("Doubtful frame", doubtful, "doubt")):
        if len(frames):
            rows = [
                (str(i), Path(run.read_value(i, "source")).name, run.read_value(i, column))
                for i in frames[:_MAX_TABLE_ROWS]
            ]
            print_table((heading, "File", "Reason"), rows)


def _format_event(event: Event) -> tuple[str, ...]:
    values = [f"step {event.step}"] * (event.step is not None)
    values += [f"{name} {value:.5g}" for name, value in event.scalars.items()]
    frames = map(str, (event.onset, event.midpoint, event.confirmed))
    return event.kind, event.before, event.after, *frames, ", ".join(values)
