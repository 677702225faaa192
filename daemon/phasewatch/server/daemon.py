"""The daemon: sockets, runs and watched directories, set up from a configuration that can be reloaded."""

import logging
import os
import resource
import threading
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from phasewatch import __version__
from phasewatch.executors import start_executor
from phasewatch.pipeline.policy import SharedLoad
from phasewatch.server import messages
from phasewatch.server.alerts import AlertDispatcher
from phasewatch.server.binding import lock_path
from phasewatch.server.config import check_config, get_endpoints, get_watch_run_name
from phasewatch.server.control import reserve_control_endpoint
from phasewatch.server.live_run import RunContext
from phasewatch.server.model_registry import ModelRegistry
from phasewatch.server.run_manager import RunManager
from phasewatch.server.socket_server import Peer, SocketServer
from phasewatch.store import find_open_runs
from phasewatch_schemas import wire
from phasewatch_schemas.config import Config
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.status import RunStatus, Status
from phasewatch_schemas.watch import WatchConfig

RESTART_KEYS = "out", "dashboard", "metrics", "dask", "device"

log = logging.getLogger(__name__)


class Daemon:
    """Serves from entering the context until leaving it.

    Parameters
    ----------
    config
        The initial configuration.
    interrupted
        Setting it, as from a signal handler, aborts the training of `train_on` models.

    Attributes
    ----------
    out
        The absolute output directory.
    control
        An endpoint on which this daemon always listens.
    """

    def __init__(self, config: Config, interrupted: threading.Event | None = None) -> None:
        self.config, self.out = config, Path(config.out).resolve()
        self._interrupted = interrupted or threading.Event()
        self._start_time = time.monotonic()
        self._watches: list[WatchConfig] = []

    def __enter__(self) -> Daemon:
        check_config(self.config)
        with suppress(ValueError, OSError):  # each run needs three descriptors, and the usual soft limit is 1,024
            resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
        self.out.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            refusal = f"another daemon is writing to {self.out}: stop it, or choose another --out"
            stack.enter_context(lock_path(self.out / ".phasewatch.lock", refusal))
            executor = stack.enter_context(start_executor(self.config.dask, self.config.device))
            self._sockets = stack.enter_context(closing(SocketServer(self._handle_request)))
            alerts = stack.enter_context(closing(AlertDispatcher(self._sockets)))
            self._context = RunContext(self.out, self.config, SharedLoad(executor), alerts, threading.Event())
            self._runs = RunManager(self._context)
            stack.callback(self._runs.stop)
            stack.callback(self._update_watches, [])
            stack.callback(self._sockets.stop_accepting)
            self.control = stack.enter_context(reserve_control_endpoint())
            self._apply_config(self.config, ModelRegistry(self.config.models, self.out, self._interrupted))
            for path in find_open_runs(self.out):
                try:
                    self._runs.post(path.stem, messages.RecoverRequest())
                except InputError as error:
                    log.warning("%s was not recovered: %s", path, error)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def reload(self, config: Config) -> None:
        """Apply `config`. Open runs keep their connections and models. After an InputError nothing has changed."""
        if changed := [key for key in RESTART_KEYS if getattr(config, key) != getattr(self.config, key)]:
            raise InputError(f"a change of {', '.join(changed)} needs a restart")
        check_config(config)
        previous, models = (self.config, self._models), ModelRegistry(config.models, self.out, self._interrupted)
        try:
            self._apply_config(config, models)
        except InputError, OSError:
            self._apply_config(*previous)
            raise

    def list_run_statuses(self) -> list[RunStatus]:
        return self._runs.list_statuses()

    def get_status(self) -> Status:
        runs, watched_names = self.list_run_statuses(), set(map(get_watch_run_name, self._watches))
        problems = [
            f"run {run.name}: {run.problem}"
            for run in runs
            if run.state == "stalled" or (run.state == "failed" and run.name in watched_names)
        ]
        problems += [f"run {run.name}: {text}" for run in self._runs.list_runs() if (text := run.get_source_problem())]
        return Status(
            version=__version__,
            pid=os.getpid(),
            uptime=time.monotonic() - self._start_time,
            out=str(self.out),
            listen=get_endpoints(self.config)[0],
            models=self._models.names,
            runs=runs,
            problems=self.find_stalled_components() + problems + self._sockets.problems,
        )

    def find_stalled_components(self) -> list[str]:
        """Describe each component that has work but makes no progress, which only a restart resolves."""
        heartbeats = {f"run {run.name}": run.get_heartbeat() for run in self._runs.list_runs()}
        ages = {
            name: time.monotonic() - each for name, each in (heartbeats | {"sockets": self._sockets.heartbeat}).items()
        }
        stalled = [
            f"{name}: no progress for {age:.0f} s" for name, age in ages.items() if age > self.config.stuck_after
        ]
        return stalled + ["the connection to the dask scheduler was lost"] * self._context.load.executor.is_lost

    def _apply_config(self, config: Config, models: ModelRegistry) -> None:
        self.config = self._context.config = config
        self._models, self._context.alerts.rules = models, config.alerts
        listen, feed = get_endpoints(config)
        self._sockets.listen([*listen, self.control], [*feed, f"{self.control}.events"])
        self._update_watches(config.watch)

    def _update_watches(self, watches: list[WatchConfig]) -> None:
        """Watch exactly these directories. One that is unchanged is left alone, unless its run has failed."""
        failed_names = {run.name for run in self.list_run_statuses() if run.state == "failed"}
        for watch in list(self._watches):
            if watch not in watches or get_watch_run_name(watch) in failed_names:
                self._watches = [each for each in self._watches if each != watch]
                self._runs.post(get_watch_run_name(watch), messages.UnwatchRequest())
        for watch in watches:
            if watch not in self._watches:
                self._runs.post(get_watch_run_name(watch), request := messages.WatchRequest(watch, self._models))
                request.reply.result()
                log.info("run %s: watching %s with the model %s", get_watch_run_name(watch), watch.folder, watch.model)
                self._watches = [*self._watches, watch]

    def _handle_request(self, peer: Peer, data: memoryview) -> None:
        """Runs on the socket thread, so anything slow is left to the run's thread."""
        header: wire.Request | InputError
        try:
            header, payload = wire.read_request(data)
        except InputError as error:
            header, payload = error, data[:0]
            peer.log_warning(str(error))
            peer.send(wire.Rejected(str(error)))
        try:
            self._route_request(peer, header, payload)
        except InputError as error:
            peer.refuse("a run was", str(error))

    def _route_request(self, peer: Peer, header: wire.Request | InputError, payload: memoryview) -> None:
        match header:
            case wire.AskStatus():
                peer.send(self.get_status())
            case wire.Finish():
                wire.check_run_name(header.run)
                self._runs.post(header.run, messages.FinishRequest(peer))
            case wire.Open():
                if header.version != wire.VERSION:
                    raise InputError(f"the sender uses protocol version {header.version}, the daemon {wire.VERSION}")
                wire.check_run_name(header.run)
                peer.run = header.run
                self._runs.post(header.run, messages.OpenRequest(peer, header, self._models))
            case _ if peer.run is not None:
                self._runs.post(peer.run, messages.SenderMessage(peer, header, payload))
            case wire.Message():
                peer.send(wire.Reopen())
