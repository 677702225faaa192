"""Send updates to pages over a WebSocket, within a CPU budget.

Each request gets one reply with the newest data, so nothing is queued for a slow client.
"""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Annotated, Any

import msgspec
from starlette.websockets import WebSocket, WebSocketDisconnect

from phasewatch.dashboard import timeline
from phasewatch.dashboard.messages import encode_message
from phasewatch.dashboard.particles import DEFAULT_POINTS, MAX_POINTS, read_frame_view
from phasewatch.dashboard.repository import RunRepository, VersionedCache
from phasewatch_schemas.errors import InputError

POLL_SECONDS = 0.03
STATUS_SECONDS = 0.5
CPU_FRACTION = 0.04  # of one core, for all clients together
BUSY_CPU_FRACTION, BUSY_LAG_SECONDS = 0.01, 0.1  # applies while any run lags by this much
BURST_SECONDS = 1.0  # unused budget accumulates this long, so that an isolated frame is sent at once
SECONDS_PER_POLL, SECONDS_PER_BYTE = 5e-4, 1e-9  # estimated CPU time outside the measured section
MAX_DELAY_SECONDS = 5.0


class SubscriptionRequest(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Requests the run list if `run` is None; otherwise that run and, with `follow`, its newest frame."""

    run: str | None = None
    follow: bool = True
    points: Annotated[int, msgspec.Meta(ge=1, le=MAX_POINTS)] = DEFAULT_POINTS
    column: str = ""


class LiveFeed:
    def __init__(self, repository: RunRepository) -> None:
        self._repository = repository
        self._frames, self._runs = VersionedCache(4, stale_factor=30), VersionedCache(64, stale_factor=100)
        self._statuses = VersionedCache(64, stale_factor=0)
        self._throttled_until = 0.0

    async def handle_socket(self, socket: WebSocket) -> None:
        await socket.accept()
        request, is_reply_pending, polled_version = SubscriptionRequest(), False, None
        sent_hashes: dict[str, int] = {}
        receive_task = asyncio.ensure_future(socket.receive_text())
        try:
            with suppress(WebSocketDisconnect, msgspec.DecodeError, KeyError):  # KeyError: a binary request
                while True:
                    delay = max(POLL_SECONDS, self._throttled_until - time.monotonic())
                    await asyncio.wait([receive_task], timeout=delay if is_reply_pending else None)
                    if receive_task.done():
                        received = msgspec.json.decode(receive_task.result(), type=SubscriptionRequest)
                        receive_task = asyncio.ensure_future(socket.receive_text())
                        if received != request:
                            sent_hashes = {}  # the first reply to a new subscription is never throttled
                        request, is_reply_pending = received, True
                    version = self._get_version(request)
                    if sent_hashes and (version == polled_version or time.monotonic() < self._throttled_until):
                        continue
                    polled_version = version
                    if reply := await asyncio.to_thread(self._build_reply, request, sent_hashes):
                        await socket.send_bytes(reply)
                        is_reply_pending = False
        finally:
            receive_task.cancel()

    def _get_version(self, request: SubscriptionRequest) -> object:
        with suppress(InputError, OSError):
            return _get_status_tick(), request.run and self._repository.get_version(request.run)
        return _get_status_tick()

    def _build_reply(self, request: SubscriptionRequest, sent_hashes: dict[str, int]) -> bytes:
        """Concatenate the messages that differ from `sent_hashes`, and charge the CPU time to the budget."""
        start_time, changed = time.thread_time(), []
        try:
            messages = dict(self._iter_messages(request))
        except (InputError, OSError) as error:
            sent_hashes.pop("run", None)
            messages = {"problem": encode_message("problem", {"run": request.run, "problem": str(error)})}
        else:
            sent_hashes.pop("problem", None)
        for kind, message in messages.items():
            digest = hash(message[:4096] if kind == "frame" else message)  # the header identifies a frame
            if sent_hashes.get(kind) != digest:
                sent_hashes[kind] = digest
                changed.append(message)
        cpu_seconds = time.thread_time() - start_time + SECONDS_PER_POLL + SECONDS_PER_BYTE * sum(map(len, changed))
        is_busy = any(status["lag"] > BUSY_LAG_SECONDS for status in self._repository.get_statuses().values())
        now, delay = time.monotonic(), cpu_seconds / (BUSY_CPU_FRACTION if is_busy else CPU_FRACTION)
        self._throttled_until = min(max(self._throttled_until, now - BURST_SECONDS) + delay, now + MAX_DELAY_SECONDS)
        return b"".join(changed)

    def _iter_messages(self, request: SubscriptionRequest) -> Iterator[tuple[str, bytes]]:
        repository, name = self._repository, request.run
        if name is None:
            yield "runs", self._encode_status("runs", None, repository.list_summaries)
            return
        version = repository.get_version(name)
        yield "run", self._runs.get(name, version, lambda: self._encode_run(name, version))
        yield "status", self._encode_status("status", name, lambda: repository.get_statuses().get(name))
        if request.follow and (frame := self._frames.get(request, version, lambda: self._encode_frame(name, request))):
            yield "frame", frame

    def _encode_status(self, kind: str, name: str | None, compute: Callable[[], Any]) -> bytes:
        tick = _get_status_tick()
        return self._statuses.get((kind, name), tick, lambda: encode_message(kind, {"run": name, kind: compute()}))

    def _encode_run(self, name: str, version: object) -> bytes:
        with self._repository.open_run(name) as run:
            # `version` announces a commit that changes nothing else here, such as the renaming of a source file.
            header = {"run": name, "version": str(version), "series": timeline.compute_series(run)}
            return encode_message("run", header | timeline.summarize_run(run))

    def _encode_frame(self, name: str, request: SubscriptionRequest) -> bytes:
        with self._repository.open_run(name) as run:
            if not len(run):
                return b""
            index = len(run) - 1 if run.complete else int(run.stored.argmax())  # a resumed run repeats frames
            header, arrays = read_frame_view(run, index, request.points, request.column)
            return encode_message("frame", {"run": name, **header}, arrays)


def _get_status_tick() -> float:
    return time.monotonic() // STATUS_SECONDS
