"""Start and stop the web server, and store its URL."""

import logging
import os
import re
import secrets
import socket
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from phasewatch.addresses import parse_address
from phasewatch.http_server import create_listener, serve_application
from phasewatch_schemas.files import write_atomically

if TYPE_CHECKING:
    from phasewatch.dashboard.repository import StatusProvider
    from phasewatch_schemas.status import Status

log = logging.getLogger(__name__)


@contextmanager
def serve_dashboard(
    output_directory: Path,
    address: str = "127.0.0.1:0",
    list_statuses: StatusProvider = list,
    get_status: Callable[[], Status] | None = None,
) -> Iterator[str | None]:
    """Serve a daemon's `output_directory` as `serve_runs` does, or yield None if `address` is "off".

    The URL is stored in the private file `dashboard.url`. A restart reuses its port and token if possible, so that
    open pages reconnect.
    """
    if address == "off":
        yield None
        return
    url_path = output_directory / "dashboard.url"
    output_directory.mkdir(parents=True, exist_ok=True)
    previous_url = _read_private_url(url_path)
    with serve_runs(output_directory, address, list_statuses, previous_url, get_status) as url:
        if url != previous_url:  # a restart must succeed on a full disk
            with write_atomically(url_path, 0o600) as temporary_path:
                temporary_path.write_text(url + "\n", "utf-8")
        print(f"dashboard: {url if sys.stderr.isatty() else f'its URL is in {url_path}'}", file=sys.stderr, flush=True)
        yield url


@contextmanager
def serve_runs(
    path: Path,
    address: str,
    list_statuses: StatusProvider = list,
    previous_url: str = "",
    get_status: Callable[[], Status] | None = None,
) -> Iterator[str]:
    """Serve runs on a thread, and yield the URL with its token.

    Parameters
    ----------
    path
        A run file, or a directory of run files.
    address
        HOST:PORT; port 0 selects a free one.
    list_statuses
        Returns the daemon's status of each run.
    previous_url
        A URL whose port and token are reused if that port is free.
    get_status
        Returns the daemon's status, from which the empty page derives its instructions.
    """
    host, port = parse_address(address)
    previous = re.fullmatch(r"http://.+:(\d{1,5})/\?token=([\w-]{32})", previous_url)
    with create_listener("the dashboard", host, port, int(previous[1]) if previous else 0) as listener:
        bound_host, port = listener.getsockname()[:2]
        token = previous[2] if previous and int(previous[1]) == port else secrets.token_urlsafe(24)
        if not (bound_host.startswith("127.") or bound_host == "::1"):
            log.warning("the dashboard listens on %s without encryption; an SSH tunnel is safer", bound_host)

        def create_application() -> Any:
            from phasewatch.dashboard.app import create_app

            return create_app(path, list_statuses, get_status, token, host)

        url_host = socket.gethostname() if bound_host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        with serve_application(listener, create_application):
            yield f"http://{url_host}:{port}/?token={token}"


def _read_private_url(path: Path) -> str:
    """Return the file's contents, or "" if another user could have read or written it."""
    with suppress(OSError, ValueError), path.open(encoding="utf-8") as file:
        stat = os.fstat(file.fileno())
        if stat.st_uid == os.getuid() and not stat.st_mode & 0o077:
            return file.read(999).strip()
    return ""
