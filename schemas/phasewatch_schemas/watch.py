"""The options of `phasewatch watch`, which are also a `[[watch]]` table of the daemon's configuration."""

from typing import Annotated

from msgspec import Meta, field

from phasewatch_schemas.reading import ReadOptions


class WatchConfig(ReadOptions, frozen=True):
    """Every file in or below `folder` goes into one run, by default named after that directory.

    `settle` is the number of seconds for which a complete file must stay unchanged before it is labelled.
    """

    folder: str
    model: str = "monolayer"
    run: str | None = None
    settle: Annotated[float, Meta(gt=0, le=86_400)] = 1.0
    analyse: list[str] = field(default_factory=list)  # optional stages; by default those of the daemon
