"""Prometheus metrics at /metrics, and a health check at /health."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from phasewatch.http_server import create_listener, serve_application
from phasewatch_schemas.status import Status

_RUN_METRICS = (
    (CounterMetricFamily, "frames_received", "received", "Frames received."),
    (CounterMetricFamily, "frames_stored", "stored", "Frames that are durable."),
    (CounterMetricFamily, "frames_failed", "failed", "Frames stored with an error and no particles."),
    (GaugeMetricFamily, "events", "events", "Events detected."),
    (GaugeMetricFamily, "lag_seconds", "lag", "Age of the oldest frame that is not durable."),
    (GaugeMetricFamily, "particles", "particles", "Particles in the newest frame."),
    (GaugeMetricFamily, "unknown_share", "unknown", "Fraction of the newest frame that is labelled unknown."),
)


class _StatusCollector(Collector):
    def __init__(self, get_status: Callable[[], Status]) -> None:
        self._get_status = get_status

    def collect(self) -> Iterator[Metric]:
        status = self._get_status()
        yield GaugeMetricFamily("phasewatch_healthy", "1 while the daemon has no problem.", not status.problems)
        for family_type, name, attribute, description in _RUN_METRICS:
            family = family_type(f"phasewatch_{name}", description, labels=["run"])
            for run in status.runs:
                family.add_metric([run.name], getattr(run, attribute))
            yield family
        states = GaugeMetricFamily("phasewatch_run_state", "1 for the state that a run is in.", labels=["run", "state"])
        shares = GaugeMetricFamily("phasewatch_share", "Share of a class in the newest frame.", labels=["run", "class"])
        scalars = GaugeMetricFamily("phasewatch_scalar", "A scalar of the newest frame.", labels=["run", "name"])
        event_scalars = GaugeMetricFamily(
            "phasewatch_event_scalar", "A scalar at the midpoint of the last event.", labels=["run", "kind", "name"]
        )
        for run in status.runs:
            for name, value in run.scalars.items():
                scalars.add_metric([run.name, name], value)
            if event := run.last_event:
                for name, value in event.scalars.items():
                    event_scalars.add_metric([run.name, event.kind, name], value)
            states.add_metric([run.name, run.state], 1)
            for name, share in zip(run.classes, run.share, strict=False):
                shares.add_metric([run.name, name], share)
        yield from (states, shares, scalars, event_scalars)


@contextmanager
def serve_metrics(address: tuple[str, int], get_status: Callable[[], Status]) -> Iterator[None]:
    """Serve the values of `get_status()` at the (host, port) `address`, on a thread."""
    registry, headers = CollectorRegistry(), {"X-Content-Type-Options": "nosniff"}
    registry.register(_StatusCollector(get_status))
    ProcessCollector(registry=registry)

    def get_metrics(_: Request) -> Response:
        return Response(generate_latest(registry), 200, headers, CONTENT_TYPE_LATEST)

    def get_health(_: Request) -> Response:
        problems = "\n".join(get_status().problems)
        return PlainTextResponse(f"{problems or 'ok'}\n".encode(errors="replace"), 503 if problems else 200, headers)

    routes = [Route("/metrics", get_metrics), Route("/health", get_health)]
    with (
        create_listener("the metrics server", *address) as listener,
        serve_application(listener, lambda: Starlette(routes=routes)),
    ):
        yield
