"""The messages that other threads send to a run's thread."""

from concurrent.futures import Future
from dataclasses import dataclass, field

from phasewatch.server.model_registry import ModelRegistry
from phasewatch.server.socket_server import Peer
from phasewatch_schemas import wire
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.watch import WatchConfig


@dataclass(frozen=True, slots=True)
class OpenRequest:
    peer: Peer
    opening: wire.Open
    models: ModelRegistry


@dataclass(frozen=True, slots=True)
class SenderMessage:
    """Any message from a sender after its `open`; an InputError if it could not be decoded."""

    peer: Peer
    header: wire.Request | InputError
    payload: memoryview


@dataclass(frozen=True, slots=True)
class FinishRequest:
    peer: Peer


@dataclass(frozen=True, slots=True)
class WatchRequest:
    config: WatchConfig
    models: ModelRegistry
    reply: Future[None] = field(default_factory=Future)


@dataclass(frozen=True, slots=True)
class UnwatchRequest:
    """Stop watching the directory, and finish its run."""


@dataclass(frozen=True, slots=True)
class RecoverRequest:
    """Reopen a run that an earlier daemon left open, so that it is finished if its sender does not return."""


@dataclass(frozen=True, slots=True)
class WakeUp:
    """A batch or an alert's command has completed, or the daemon is stopping."""


type RunMessage = OpenRequest | SenderMessage | FinishRequest | WatchRequest | UnwatchRequest | RecoverRequest | WakeUp
