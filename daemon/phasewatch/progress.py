"""Progress reporting for long computations."""

from collections.abc import Callable

type ProgressCallback = Callable[[str, int, int | None], None]  # description, completed count, total count


def ignore_progress(stage: str, done: int, total: int | None) -> None:
    """The default `ProgressCallback`, which reports nothing."""
