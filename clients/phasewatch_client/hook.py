"""The base classes of the simulation engine hooks."""

import copy
import math
import signal
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from phasewatch_client.restarts import RollingRestarts
from phasewatch_client.sender import EVENT_KINDS, Sender
from phasewatch_client.termination import replace_handler
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import Frame
from phasewatch_schemas.labels import Event
from phasewatch_schemas.wire import check_run_name

ScalarSource = str | Callable[[], float]


class Stopped(Exception):
    """Ends the run of an engine that has no stop mechanism. The hook's `with` block suppresses it."""


class Hook:
    """Sends frames from `attach` until `close`, the end of its `with` block or the end of the program.

    Parameters
    ----------
    every
        The number of steps between frames.
    to
        The daemon's endpoint; by default that of a daemon with default settings.
    run
        The run's name.
    stop_on
        An event kind, such as "transition", or a predicate on an Event. A matching new event stops the simulation.
    wait
        Block at each frame until it is stored, so that feedback arrives at a reproducible step.
    scalars
        Values to send in addition to temperature, pressure, potential_energy and volume: a list of the engine's
        names for them, or a mapping from scalar names to such names, to functions, or to None to omit a default.
    keep_restarts
        A directory for rolling restart files. The last one before each event is preserved; see `restart_files`.
    restart_every
        The number of steps between restart files, a multiple of `every`; by default 10 times that.
    **options
        Passed to `Sender`: `model`, `species`, `select`, `resume`, `labels` and others.

    Attributes
    ----------
    events
        The events since attaching, so without a resumed run's earlier events.
    stopped_by
        The event that matched `stop_on`, or None.
    sender
        The `Sender`; None on MPI ranks other than 0.
    restart_files
        On rank 0: the preserved restart file of each event.
    """

    default_scalars: ClassVar[dict[str, str]] = {
        name: name for name in ("temperature", "pressure", "potential_energy", "volume")
    }
    restart_suffix: str

    def __init__(
        self,
        every: int,
        to: str | None = None,
        run: str = "run",
        *,
        stop_on: str | Callable[[Event], bool] | None = None,
        wait: bool = False,
        scalars: Mapping[str, ScalarSource | None] | Iterable[str] = (),
        keep_restarts: str | Path | None = None,
        restart_every: int | None = None,
        **options: Any,
    ) -> None:
        if every != int(every) or every < 1:
            raise InputError(f"every must be a positive integer, got {every!r}")
        if isinstance(stop_on, str) and stop_on not in EVENT_KINDS:
            raise InputError(f"stop_on must be one of {', '.join(EVENT_KINDS)}, or a function, got {stop_on!r}")
        if restart_every is not None and (restart_every < 1 or restart_every % every or keep_restarts is None):
            raise InputError(
                f"restart_every must be a multiple of every, with keep_restarts set, got {restart_every!r}"
            )
        self.every = int(every)
        self.restart_files: dict[Event, Path] = {}
        self._restarts: RollingRestarts | None = None
        if keep_restarts is not None:
            check_run_name(run)
            interval = int(restart_every or 10 * every)
            self._restarts = RollingRestarts(Path(keep_restarts), run, self.restart_suffix, interval)
        self._scalars = _merge_scalars(self.default_scalars, scalars)
        self.events: list[Event] = []
        self.stopped_by: Event | None = None
        self.sender: Sender | None = None
        self._stop_predicate = (lambda event: event.kind == stop_on) if isinstance(stop_on, str) else stop_on
        self._sender_options: dict[str, Any] = options | {"endpoint": to, "run": run}
        self._blocking, self._closed = wait, False
        self._restore_sigterm: Callable[[], None] = lambda: None
        self._last_frame: Frame | None = None
        self._earlier_events: set[Event] | None = None if options.get("resume") else set()

    def close(self) -> None:
        """Remove the hook from the engine, deliver the remaining frames and finish the run."""
        if self._closed:
            return
        self._closed = True
        try:
            self._detach_from_engine()
        finally:
            self._close_sender()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, exception_type: type | None, *_: object) -> bool:
        self.close()
        return exception_type is Stopped and self.stopped_by is not None

    def _open_sender(self, is_root: bool) -> None:
        if is_root:
            self.sender = Sender(**self._sender_options).open()
            self._collect_events()  # records a resumed run's earlier events
            if self._restarts and not self._sender_options.get("resume"):
                self._restarts.delete_all()
        else:  # if this rank died on SIGTERM, the launcher would kill rank 0 before it has flushed
            self._restore_sigterm = replace_handler(signal.SIGTERM, signal.SIG_DFL, lambda *_: None)

    def _close_sender(self) -> None:
        if self.sender:
            self.sender.close()
            self._set_events(self._collect_events())
        self._restore_sigterm()

    def _detach_from_engine(self) -> None:
        raise NotImplementedError

    def _read_scalar(self, name: str) -> float | None:
        """Return the value that the engine calls `name`, or None if this simulation has none."""
        raise NotImplementedError

    def _evaluate_scalars(self) -> dict[str, float]:
        values = {}
        for name, source in self._scalars.items():
            try:
                if (value := self._read_scalar(source) if isinstance(source, str) else source()) is not None:
                    values[name] = float(value)
            except Exception as error:  # must not propagate into the simulation, or cost the frame
                warnings.warn(f"phasewatch: the scalar {name!r} cannot be read: {error!r}", stacklevel=1)
                values[name] = math.nan
        return values

    def _send_frame(self, step: int, build_frame: Callable[[], Frame], scalars: dict[str, float]) -> None:
        if not self.sender:
            return
        try:
            frame = build_frame()
            frame.scalars = scalars
            # Engines report the last step of one run again as the first step of the next.
            if not (self._last_frame and _is_same_state(self._last_frame, frame)):
                self.sender.send(frame)
                self._last_frame = copy.deepcopy(frame)  # its arrays may be views of the engine's
        except Exception as error:  # must not propagate into the simulation
            self.sender.send_failure(f"the engine's state could not be read: {error}", step)
        if self._blocking:
            self.sender.wait()

    def _collect_events(self) -> list[Event]:
        if not (self.sender and self.sender.accepted):
            return []
        if self._earlier_events is None:
            self._earlier_events = set(self.sender.events)
        return [event for event in self.sender.events if event not in self._earlier_events]

    def _set_events(self, events: list[Event]) -> list[Event]:
        """Replace `self.events`, preserve a restart file for each new event, and return the new events."""
        known_events, self.events = set(self.events), events
        new_events = [event for event in events if event not in known_events]
        for event in new_events:
            if self._restarts and self.sender:
                with _warn_on_os_error():
                    self.restart_files[event] = self._restarts.preserve_before(event)
        return new_events

    def _prune_restarts(self, step: int) -> None:
        if self._restarts and self.sender and step % self._restarts.interval == 0:
            with _warn_on_os_error():
                self._restarts.delete_expired(step)

    def _update_events(self, events: list[Event]) -> bool:
        """Like `_set_events`, but return whether a new event stops the simulation."""
        new_events = self._set_events(events)
        cause = next(filter(self._stop_predicate, new_events), None) if self._stop_predicate else None
        self.stopped_by = cause or self.stopped_by
        return cause is not None


class RaisingHook(Hook):
    """A hook that stops its engine by raising Stopped."""

    def _open_for_rank(self, rank: int = 0, rank_count: int = 1) -> None:
        if self._stop_predicate and rank_count > 1:
            raise InputError(f"stop_on requires a single process with this engine, got {rank_count} MPI ranks")
        self._open_sender(is_root=rank == 0)

    def _write_restart(self, path: Path) -> None:
        raise NotImplementedError

    def _handle_step(self, step: int, build_frame: Callable[[], Frame]) -> None:
        self._send_frame(step, build_frame, self._evaluate_scalars())
        if self._restarts and step % self._restarts.interval == 0:
            with _warn_on_os_error():
                self._write_restart(self._restarts.get_path(step))
        must_stop = self._update_events(self._collect_events())
        self._prune_restarts(step)
        if must_stop:
            raise Stopped(f"stopped at step {step} by {self.stopped_by}")


def _merge_scalars(defaults: Mapping[str, str], scalars: Any) -> dict[str, ScalarSource]:
    if not isinstance(scalars, Mapping):
        scalars = {name: name for name in ([scalars] if isinstance(scalars, str) else scalars)}
    sources = {name: source for name, source in {**defaults, **scalars}.items() if source is not None}
    for name, source in sources.items():
        if not (isinstance(name, str) and (isinstance(source, str) or callable(source))):
            raise InputError(f"scalars must be names or functions, keyed by strings, got {name!r}: {source!r}")
    return sources


@contextmanager
def _warn_on_os_error() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        warnings.warn(f"phasewatch: keep_restarts: {error}", stacklevel=1)


def _is_same_state(old: Frame, new: Frame) -> bool:
    """Return whether two frames are equal up to particle order and periodic wrapping."""
    if (old.step, len(old), old.species_names) != (new.step, len(new), new.species_names):
        return False
    old_order, new_order = (np.arange(len(old)) if each.ids is None else np.argsort(each.ids) for each in (old, new))
    old_cell, new_cell = (
        np.zeros((3, 3)) if each.cell is None else each.cell * each.pbc[:, None] for each in (old, new)
    )
    shifts = old.positions[old_order] - new.positions[new_order]
    shifts -= np.rint(shifts @ np.linalg.pinv(old_cell)) @ old_cell
    tolerance = 1e-12 * np.abs(old.positions).max(initial=0)
    return bool(np.abs(np.vstack([shifts, old_cell - new_cell])).max() <= tolerance) and (
        old.species_index is None
        or new.species_index is None
        or np.array_equal(old.species_index[old_order], new.species_index[new_order])
    )
