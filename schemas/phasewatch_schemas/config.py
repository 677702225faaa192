"""The daemon's configuration, as read from its TOML file. docs/service.md describes each key."""

from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct, field

from phasewatch_schemas.labels import EventKind
from phasewatch_schemas.reading import ReadOptions
from phasewatch_schemas.training import Training
from phasewatch_schemas.watch import WatchConfig

DEFAULT_MODEL = "crystals"

Seconds = Annotated[float, Meta(gt=0, le=1e9)]
Device = Literal["cpu", "gpu"]


class ModelConfig(ReadOptions, frozen=True):
    """A model file or shipped name, training files, or the number of frames of each run to train on.

    The inherited reading options apply to `train_on`.
    """

    file: str | None = None
    train_on: list[str] = field(default_factory=list)
    train_on_first: Annotated[int, Meta(ge=1)] | None = None
    training: Training = Training()

    def __post_init__(self) -> None:
        super().__post_init__()
        if bool(self.file) + bool(self.train_on) + bool(self.train_on_first) != 1:
            raise ValueError("a model needs exactly one of `file`, `train_on` and `train_on_first`")
        if self.file and self.training != Training():
            raise ValueError("`training` has no effect on a model given by `file`")
        for key in ("species", "frames", "select", "cell", "topology", "log"):
            if getattr(self, key) and not self.train_on:
                raise ValueError(f"`{key}` applies only to the files of `train_on`; a sender sets its own")


class AlertConfig(Struct, frozen=True, forbid_unknown_fields=True):
    """A program and its arguments, run without a shell for each event of these kinds in runs that match."""

    command: Annotated[list[str], Meta(min_length=1)]
    kinds: tuple[EventKind, ...] = get_args(EventKind)
    runs: str = "*"
    timeout: Seconds = 60.0


class Config(Struct, frozen=True, forbid_unknown_fields=True):
    """The settings of `phasewatch serve`. Paths are relative to the directory of the configuration file."""

    out: str = "runs"
    listen: list[str] | None = None  # by default, the user's private socket
    feed: list[str] | None = None  # by default, one beside each ipc endpoint
    dashboard: str = "127.0.0.1:0"
    metrics: str = "off"
    dask: str | None = None
    device: Device = "cpu"
    labels_only: bool = False
    analyse: list[str] = []  # optional stages of new runs
    abandon_after: Seconds = 3600.0
    stuck_after: Seconds = 900.0
    models: dict[str, ModelConfig] = {}
    watch: list[WatchConfig] = []
    alerts: list[AlertConfig] = []
