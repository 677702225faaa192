"""The runs of one output directory."""

import threading

from phasewatch.server.live_run import LiveRun, RunContext
from phasewatch.server.messages import RunMessage, WakeUp
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.status import RunStatus

MAX_OPEN_RUNS = 512
MAX_ENDED_STATUSES = 100


class RunManager:
    """Routes messages to runs by name, and starts a run's thread on demand. Any thread may use it."""

    def __init__(self, context: RunContext) -> None:
        self._context = context
        self._runs: dict[str, LiveRun] = {}
        self._ended_statuses: dict[str, RunStatus] = {}
        self._lock = threading.Lock()

    def post(self, name: str, message: RunMessage) -> None:
        """Send `message` to the run `name`. Raises InputError if that would exceed MAX_OPEN_RUNS."""
        with self._lock:
            if name not in self._runs:
                if len(self._runs) >= MAX_OPEN_RUNS:
                    raise InputError(f"the daemon has reached its limit of {MAX_OPEN_RUNS} open runs")
                self._runs[name] = LiveRun(name, self._context, self._try_retire)
                self._runs[name].start()
            self._runs[name].post(message)

    def list_runs(self) -> list[LiveRun]:
        with self._lock:
            return list(self._runs.values())

    def list_statuses(self) -> list[RunStatus]:
        """Return the status of each open or recently ended run."""
        with self._lock:
            statuses, runs = dict(self._ended_statuses), list(self._runs.values())
        return list((statuses | {run.name: status for run in runs if (status := run.get_status())}).values())

    def stop(self) -> None:
        """Store the accepted frames, and wait for the runs that are being finished."""
        self._context.stopping.set()
        while runs := self.list_runs():
            for run in runs:
                run.post(WakeUp())
            for run in runs:
                run.join()

    def _try_retire(self, run: LiveRun) -> bool:
        with self._lock:
            if run.has_messages():
                return False
            del self._runs[run.name]
            if status := run.get_status():
                self._ended_statuses.pop(run.name, None)
                self._ended_statuses = dict([*self._ended_statuses.items(), (run.name, status)][-MAX_ENDED_STATUSES:])
            return True
