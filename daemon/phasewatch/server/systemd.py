"""systemd integration: notifications, the watchdog and journal priorities. Each is inactive without systemd."""

import logging
import os
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

log = logging.getLogger(__name__)

_PRIORITIES = {logging.DEBUG: 7, logging.INFO: 6, logging.WARNING: 4, logging.ERROR: 3, logging.CRITICAL: 2}


def send_notification(*lines: str) -> None:
    """Send `lines` to the service manager; see sd_notify(3)."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as connection:
            connection.settimeout(1)
            target = f"\0{address[1:]}" if address.startswith("@") else address
            connection.sendto("\n".join(lines).encode(errors="replace"), target)


def notify_reloading() -> None:
    send_notification("RELOADING=1", f"MONOTONIC_USEC={time.monotonic_ns() // 1000}")


@contextmanager
def run_watchdog(find_stalled_components: Callable[[], list[str]]) -> Iterator[None]:
    """Ping the watchdog only while `find_stalled_components()` is empty, so that systemd restarts a stalled daemon."""
    is_watched = os.environ.get("WATCHDOG_PID", str(os.getpid())) == str(os.getpid())
    interval = int(os.environ.get("WATCHDOG_USEC", 0)) / 4e6 if is_watched else 0
    stopped = threading.Event()

    def send_watchdog_pings() -> None:
        while not stopped.wait(interval):
            if components := find_stalled_components():
                log.error("stalled: %s", "; ".join(components))
            else:
                send_notification("WATCHDOG=1")

    if interval:
        threading.Thread(target=send_watchdog_pings, name="watchdog", daemon=True).start()
    try:
        yield
    finally:
        stopped.set()


class _LineFormatter(logging.Formatter):
    """Escapes control characters, so that a name cannot forge a line. The journal needs a priority, but no time."""

    def __init__(self, is_journal: bool) -> None:
        super().__init__()
        self._is_journal = is_journal

    def format(self, record: logging.LogRecord) -> str:
        text = "".join(char if char.isprintable() else repr(char)[1:-1] for char in record.getMessage())
        lines = [text, *(self.formatException(record.exc_info).splitlines() if record.exc_info else ())]
        level = "" if record.levelno == logging.INFO else f"{record.levelname.lower()}: "
        prefix = (
            f"<{_PRIORITIES[record.levelno]}>" if self._is_journal else f"{self.formatTime(record, '%F %T')} {level}"
        )
        return "\n".join(prefix + line for line in lines)


def start_logging(level: int = logging.INFO) -> None:
    stream = os.fstat(sys.stderr.fileno())
    handler = logging.StreamHandler()
    handler.setFormatter(_LineFormatter(os.environ.get("JOURNAL_STREAM") == f"{stream.st_dev}:{stream.st_ino}"))
    logger = logging.getLogger("phasewatch")
    logger.handlers, logger.propagate = [handler], False
    logger.setLevel(level)
