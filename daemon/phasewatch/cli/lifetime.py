"""Runs a daemon from start-up to shutdown, for `serve`, `watch` and `demo`."""

import logging
import signal
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING

from phasewatch.addresses import parse_address
from phasewatch.cli.signals import SignalFlag
from phasewatch_schemas.errors import InputError

if TYPE_CHECKING:
    from phasewatch.server.daemon import Daemon
    from phasewatch_schemas.config import Config

log = logging.getLogger(__name__)


def run_daemon(load_config: Callable[[], Config], job: Callable[[Daemon, SignalFlag], None] | None = None) -> None:
    """Serve until SIGTERM or Ctrl-C, or until `job` returns. SIGHUP calls `load_config` again."""
    stop = SignalFlag()
    reload = threading.Event() if job else SignalFlag(signal.SIGHUP)
    from phasewatch.compute.allocator import reuse_freed_memory
    from phasewatch.dashboard import serve_dashboard
    from phasewatch.server import systemd
    from phasewatch.server.daemon import Daemon
    from phasewatch.server.model_registry import ShutdownError

    reuse_freed_memory()
    systemd.start_logging(logging.WARNING if job else logging.INFO)
    config = load_config()
    with suppress(ShutdownError), Daemon(config, stop) as daemon, ExitStack() as stack:
        stack.enter_context(serve_dashboard(daemon.out, config.dashboard, daemon.list_run_statuses, daemon.get_status))
        if config.metrics != "off":
            from phasewatch.server.metrics import serve_metrics

            stack.enter_context(serve_metrics(parse_address(config.metrics), daemon.get_status))
        stack.enter_context(systemd.run_watchdog(daemon.find_stalled_components))
        stack.callback(systemd.send_notification, "STOPPING=1")
        sources = [*daemon.get_status().listen, *(watch.folder for watch in config.watch)]
        print(f"ready: {', '.join(sources) or daemon.control} -> {daemon.out}", flush=True)
        systemd.send_notification("READY=1")
        if job:
            job(daemon, stop)
        while not (job or stop.is_set()):
            time.sleep(0.05)
            if reload.is_set():
                reload.clear()
                _reload_config(daemon, load_config)


def _reload_config(daemon: Daemon, load_config: Callable[[], Config]) -> None:
    from phasewatch.server import systemd

    systemd.notify_reloading()
    try:
        daemon.reload(load_config())
        log.info("the configuration was reloaded")
    except (InputError, OSError) as error:
        log.error("the configuration was not reloaded: %s", error)
    systemd.send_notification("READY=1")
