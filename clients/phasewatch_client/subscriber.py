"""Receive events from the daemon's event feed."""

import math
import time
from collections.abc import Iterator
from typing import Self

import msgspec
import zmq

from phasewatch_client.endpoints import (
    connect_socket,
    create_client_socket,
    derive_feed_endpoint,
    find_watch_feeds,
    get_default_endpoint,
)
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.status import Alert

_SCAN_SECONDS = 0.25  # between scans for new `watch` processes


def encode_topic(run: str) -> bytes:
    """Return the feed topic of `run`. Run names contain no slash, so no topic is a prefix of another."""
    return f"{run}/".encode()


class Subscriber:
    """An iterator over new events, as `Alert` objects. It reconnects after a daemon restart.

    Parameters
    ----------
    endpoint
        The event feed; by default those of the default daemon and of this user's local `phasewatch watch` processes.
    run
        The run whose events to receive; by default all runs.
    """

    def __init__(self, endpoint: str | None = None, run: str | None = None) -> None:
        self._watch_feeds: set[str] | None = None if endpoint else set()
        endpoint = endpoint or derive_feed_endpoint(get_default_endpoint())
        if endpoint is None:
            raise InputError("the default endpoint uses TCP, so `endpoint` must name the daemon's event feed")
        self._context = zmq.Context()
        try:
            self._socket = create_client_socket(self._context, zmq.SUB, endpoint)
            self._socket.immediate = False  # libzmq then resubscribes after each reconnection
            self._socket.subscribe(b"" if run is None else encode_topic(run))
            connect_socket(self._socket, endpoint)
            self._connect_watch_feeds()
        except BaseException:
            self.close()
            raise

    def receive(self, timeout: float | None = None) -> Alert | None:
        """Return the next event, or None after `timeout` seconds."""
        deadline = time.monotonic() + (math.inf if timeout is None else timeout)
        while not self._socket.poll(int(1000 * min(max(deadline - time.monotonic(), 0), _SCAN_SECONDS))):
            self._connect_watch_feeds()
            if time.monotonic() >= deadline:
                return None
        return msgspec.json.decode(self._socket.recv_multipart()[1], type=Alert)

    def close(self) -> None:
        self._context.destroy(0)

    def _connect_watch_feeds(self) -> None:
        if self._watch_feeds is not None:
            for feed in find_watch_feeds() - self._watch_feeds:
                self._socket.connect(feed)
                self._watch_feeds.add(feed)

    def __iter__(self) -> Iterator[Alert]:
        return iter(self.receive, None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
