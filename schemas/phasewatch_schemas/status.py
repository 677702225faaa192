"""The daemon's status, and the messages of its event feed."""

from typing import Literal

from msgspec import Struct

from phasewatch_schemas.labels import Event

RunState = Literal["training", "receiving", "waiting", "stalled", "finishing", "complete", "failed"]


class RunStatus(Struct, frozen=True):
    """A run is `waiting` while no frames arrive, and `stalled` while its file cannot be written; see `problem`."""

    name: str
    path: str
    state: RunState
    model: str = ""
    classes: tuple[str, ...] = ()
    received: int = 0  # frames, of all its senders
    stored: int = 0
    failed: int = 0
    particles: int = 0  # in the newest frame
    rate: float = 0.0  # frames per second
    lag: float = 0.0  # age in seconds of the oldest frame that is not durable
    share: tuple[float, ...] = ()  # of each class, in the newest frame with analysed particles
    unknown: float = 0.0
    events: int = 0
    last_event: Event | None = None
    problem: str = ""
    scalars: dict[str, float] = {}  # the finite ones of the newest frame with analysed particles


class Status(Struct, frozen=True, tag_field="type", tag="status"):
    """`problems` is empty while the daemon is healthy."""

    version: str
    pid: int
    uptime: float
    out: str
    listen: list[str]
    models: list[str]
    runs: list[RunStatus]
    problems: list[str]


class Alert(Struct, frozen=True):
    """An event on the feed. The fields that it shares with `Event` mean the same; a missing step or time is None.

    Attributes
    ----------
    run
        The run's name.
    path
        Its file on the daemon's host.
    confirmed_step
        The step of the frame `confirmed`.
    """

    run: str
    path: str
    kind: str
    before: str
    after: str
    onset: int
    confirmed: int
    onset_step: int | None
    confirmed_step: int | None
    midpoint: int | None = None
    step: int | None = None
    time: float | None = None
    scalars: dict[str, float] = {}
    onset_time: float | None = None
    onset_scalars: dict[str, float] = {}
