"""Serves an ASGI application on a thread, for the dashboard and the metrics."""

import select
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from phasewatch_schemas.errors import InputError

if TYPE_CHECKING:
    import uvicorn

MAX_REQUEST_BYTES = 4096  # of a WebSocket message


def create_listener(name: str, host: str, port: int, preferred_port: int = 0) -> socket.socket:
    """Return a listening socket for the service `name`. If `port` is 0, `preferred_port` is tried first."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    with suppress(OSError, OverflowError):
        return socket.create_server((host, port or preferred_port), family=family)
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        raise InputError(f"{name} cannot listen on {host}:{port}: {error.strerror}") from None


@contextmanager
def serve_application(listener: socket.socket, create_application: Callable[[], Any]) -> Iterator[None]:
    """Serve on `listener`. The web libraries load at the first connection, so an unused server takes no memory."""
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # avoids a 40 ms delayed ACK in each response
    thread = _ServerThread(listener, create_application)
    thread.start()
    try:
        yield
    finally:
        thread.stop()


class _ServerThread(threading.Thread):
    def __init__(self, listener: socket.socket, create_application: Callable[[], Any]) -> None:
        super().__init__(name="http", daemon=True)
        self._listener, self._create_application = listener, create_application
        self._is_stopping = False
        self._server: uvicorn.Server | None = None

    def run(self) -> None:
        poller = select.poll()
        poller.register(self._listener, select.POLLIN)
        while not poller.poll(200):
            if self._is_stopping:
                return
        import uvicorn

        config = uvicorn.Config(
            self._create_application(),
            log_config=None,
            log_level="error",  # lower levels log URLs, which contain the dashboard's token
            access_log=False,
            lifespan="off",
            proxy_headers=False,
            ws_max_size=MAX_REQUEST_BYTES,
            ws_per_message_deflate=False,
            timeout_graceful_shutdown=1,
        )
        self._server = uvicorn.Server(config)
        if not self._is_stopping:
            self._server.run([self._listener])

    def stop(self) -> None:
        self._is_stopping = True
        if self._server:
            self._server.should_exit = True
        self.join(5 if self._server else 1)
