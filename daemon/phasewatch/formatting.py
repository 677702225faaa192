"""Counts, class fractions and events as text, for the log and the terminal."""

from collections.abc import Mapping, Sequence

from phasewatch_schemas.labels import Event, Result
from phasewatch_schemas.status import Alert

MIN_SHARE = 0.005  # smaller fractions would be shown as 0%


def format_count(count: int, noun: str) -> str:
    """Return `count` with the singular or plural of `noun`, as in "1,200 frames"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def format_shares(classes: Sequence[str], share: Sequence[float], unknown: float) -> str:
    """Return the fractions `share` of `classes`, and the fraction `unknown`, as percentages in descending order."""
    parts = sorted(zip([*share, unknown], [*classes, "unknown"], strict=False), reverse=True)
    return ", ".join(f"{name} {fraction:.0%}" for fraction, name in parts if fraction >= MIN_SHARE)


def format_scalars(scalars: Mapping[str, float]) -> str:
    """Return `scalars` as in "temperature 1636, pressure 1.013"."""
    return ", ".join(f"{name} {value:.5g}" for name, value in scalars.items())


def format_event(event: Event | Alert) -> str:
    """Return one line with the kind, classes and frames of `event`, and the step and scalars at its midpoint."""
    change = f"from {event.before} to {event.after}" if event.before != event.after else f"({event.after} throughout)"
    if event.kind == "discovery":
        change = f"of {event.after} ({event.before})"
    step = "" if event.step is None else f"step {event.step}"
    conditions = ", ".join(filter(None, [step, format_scalars(event.scalars)]))
    midpoint = f"midpoint at frame {event.midpoint}" + (f" ({conditions})" if conditions else "")
    return f"{event.kind} {change}: began at frame {event.onset}, {midpoint}, confirmed at frame {event.confirmed}"


def format_frame_error(result: Result) -> str:
    """Return the error of the failed frame `result`, with its file name."""
    source = result.frame.source
    return result.error if source in result.error else f"{source}: {result.error}"
