"""Announces events in the log, on the feed and to the user's commands."""

import fcntl
import hashlib
import logging
import os
import re
import shutil
import signal
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from concurrent.futures import wait as wait_for_futures
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import BinaryIO

import msgspec

from phasewatch.formatting import format_event
from phasewatch.pipeline.checkpoint import RunCheckpoint
from phasewatch.server.socket_server import SocketServer
from phasewatch.store import open_run
from phasewatch_client.subscriber import encode_topic
from phasewatch_schemas.config import AlertConfig
from phasewatch_schemas.labels import Event
from phasewatch_schemas.status import Alert
from phasewatch_schemas.wire import encode_json

RECONNECT_SECONDS = 0.5  # for subscribers to find a restarted daemon
MAX_CONCURRENT_COMMANDS = 4

# The wrapper's standard output is a locked receipt file. It outlives a killed daemon, holds the lock while the command
# runs and then writes to the file, so the next daemon repeats only a command that was itself killed.
_WRAPPER = "/bin/sh", "-c", '"$@" >&2; status=$?; echo $status; exit $status', "phasewatch-alert"

log = logging.getLogger(__name__)


class AlertDispatcher:
    """Shared by all runs. `rules` is replaced by a reload."""

    def __init__(self, sockets: SocketServer) -> None:
        self.rules: list[AlertConfig] = []
        self._sockets = sockets
        self._pool = ThreadPoolExecutor(MAX_CONCURRENT_COMMANDS, thread_name_prefix="alert")

    def dispatch(self, alert: Alert, receipt_directory: Path) -> Future[None] | None:
        """Log and publish `alert`, and start the matching commands. Return their future, if there are any."""
        key = hashlib.sha256(encode_json(alert)).hexdigest()[:16]
        if not any(receipt_directory.glob(f"{key}-*")):  # otherwise an earlier daemon has published it
            log.info("run %s: %s", alert.run, format_event(alert))
            time.sleep(max(0.0, self._sockets.bind_time + RECONNECT_SECONDS - time.monotonic()))
            self._sockets.publish(encode_topic(alert.run), encode_json(alert))
        rules = [rule for rule in self.rules if alert.kind in rule.kinds and fnmatchcase(alert.run, rule.runs)]
        return self._pool.submit(_run_commands, rules, alert, receipt_directory / key) if rules else None

    def close(self) -> None:
        self._pool.shutdown()


class RunAlerts:
    """Keeps an event in the checkpoint of one run until its commands have ended. `notify` is then called."""

    def __init__(self, dispatcher: AlertDispatcher, name: str, path: Path, notify: Callable[[], None]) -> None:
        self._dispatcher, self._name, self._path, self._notify = dispatcher, name, path, notify
        self._receipt_directory = path.with_name(f".{path.stem}.alerts")
        self._running: list[tuple[Event, Future[None] | None]] = []
        self._has_receipts = True  # those that a killed daemon left would suppress equal events of a later run

    def announce(self, checkpoint: RunCheckpoint, wait: bool = False) -> None:
        """Dispatch the new events of `checkpoint`, which must just have been committed."""
        if self._has_receipts and not checkpoint.unannounced:
            shutil.rmtree(self._receipt_directory, ignore_errors=True)
            self._has_receipts = False
        for event in checkpoint.unannounced:
            if all(event != running for running, _ in self._running):
                future = self._dispatcher.dispatch(self._create_alert(event), self._receipt_directory)
                self._running.append((event, future))
                if future:
                    self._has_receipts = True
                    future.add_done_callback(lambda _: self._notify())
        if wait:
            wait_for_futures([future for _, future in self._running if future])
            self.remove_completed(checkpoint)

    def remove_completed(self, checkpoint: RunCheckpoint) -> bool:
        """Remove the events whose commands have ended from `checkpoint`, and return whether there were any."""
        completed = [event for event, future in self._running if future is None or future.done()]
        if completed:
            self._running = [(event, future) for event, future in self._running if event not in completed]
            checkpoint.unannounced = [event for event in checkpoint.unannounced if event not in completed]
        return bool(completed)

    def _create_alert(self, event: Event) -> Alert:
        fields = {key: value for key, value in msgspec.structs.asdict(event).items() if key in Alert.__struct_fields__}
        with open_run(self._path) as run:
            for key, row in ("onset_step", event.onset), ("confirmed_step", event.confirmed):
                indices = (run.stored == row).nonzero()[0]
                fields[key] = run.read_step(indices[0]) if len(indices) else fields.get(key)
        return Alert(self._name, str(self._path), **fields)


def _run_commands(rules: list[AlertConfig], alert: Alert, receipt_prefix: Path) -> None:
    fields: dict[str, str] = {}
    for key, value in msgspec.structs.asdict(alert).items():
        if isinstance(value, dict):  # senders choose these names
            fields |= {f"{key}_{re.sub(r'[^0-9A-Za-z]', '_', name)}": str(each) for name, each in value.items()}
        else:
            fields[key] = "" if value is None else str(value)
    inherited = {key: value for key, value in os.environ.items() if not key.startswith(("NOTIFY_SOCKET", "WATCHDOG_"))}
    environment = inherited | {f"PHASEWATCH_{key.upper()}": value for key, value in fields.items()}
    for index, rule in enumerate(rules):
        # One pass, so that braces in a run's name are not substituted.
        arguments = [
            re.sub(r"\{(\w+)\}", lambda match: fields.get(match[1], "" if "scalars_" in match[1] else match[0]), text)
            for text in rule.command[1:]
        ]
        try:
            with _lock_receipt(Path(f"{receipt_prefix}-{index}"), rule.timeout) as receipt:
                if not os.fstat(receipt.fileno()).st_size:
                    _run_command([rule.command[0], *arguments], environment, encode_json(alert), rule.timeout, receipt)
        except (OSError, ValueError, subprocess.SubprocessError) as error:
            log.error("run %s: the alert command failed: %s", alert.run, error)


def _lock_receipt(path: Path, timeout: float) -> BinaryIO:
    try:
        path.parent.mkdir(exist_ok=True)
        receipt = path.open("ab")
    except OSError:  # a full disk must not suppress the alert
        return Path(os.devnull).open("wb")
    deadline = time.monotonic() + timeout
    with suppress(OSError):  # a file system without locks
        while time.monotonic() < deadline:
            with suppress(BlockingIOError):
                fcntl.flock(receipt, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            time.sleep(0.05)
    return receipt


def _run_command(
    command: list[str], environment: dict[str, str], text: bytes, timeout: float, receipt: BinaryIO
) -> None:
    with subprocess.Popen(
        [*_WRAPPER, *command], stdin=subprocess.PIPE, stdout=receipt, env=environment, start_new_session=True
    ) as process:
        try:
            process.communicate(text + b"\n", timeout)
        except subprocess.TimeoutExpired:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            raise subprocess.TimeoutExpired(command, timeout) from None
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
