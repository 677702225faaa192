"""The HTTP routes, which docs/dashboard.md documents."""

import functools
import hmac
import re
import shlex
import socket
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from fastapi import APIRouter, Depends, FastAPI, Query, Request, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from phasewatch.dashboard import embedding, images, timeline
from phasewatch.dashboard.access import AccessMiddleware
from phasewatch.dashboard.figure_options import FigureOptions
from phasewatch.dashboard.live import LiveFeed
from phasewatch.dashboard.messages import encode_message
from phasewatch.dashboard.particles import DEFAULT_POINTS, MAX_POINTS, read_frame_view
from phasewatch.dashboard.repository import RunRepository, StatusProvider, VersionedCache
from phasewatch.dashboard.sections import SectionOptions, extract_section
from phasewatch.store import Run
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.status import Status

STATIC_DIRECTORY = Path(__file__).parent / "static"
MAX_TRACK_FRAMES = 400
MAX_TRACK_SEARCH_IDS = 40_000_000  # reduces the number of track frames where frames are large

router = APIRouter(prefix="/api/runs")


def create_app(
    path: Path, list_statuses: StatusProvider, get_status: Callable[[], Status] | None, token: str, host: str
) -> AccessMiddleware:
    """Return the ASGI application for the runs at `path`, which requires `token` and is bound to `host`."""
    app = FastAPI(openapi_url=None)
    app.state.repository = RunRepository(path, list_statuses)
    app.state.decoded_pixels = VersionedCache(2, stale_factor=0)
    app.include_router(router)
    app.add_api_websocket_route("/api/live", LiveFeed(app.state.repository).handle_socket)
    app.mount("/static", StaticFiles(directory=STATIC_DIRECTORY))
    for error_type, status_code in (InputError, 400), (OSError, 500), (FileNotFoundError, 404):
        app.add_exception_handler(error_type, functools.partial(_handle_error, status_code=status_code))

    @app.get("/")
    def get_page() -> Response:
        return FileResponse(STATIC_DIRECTORY / "index.html")

    @app.get("/proof")
    def prove_token(nonce: str) -> Response:
        """Lets a reconnecting page authenticate the server before it sends the token."""
        return Response(hmac.digest(token.encode(), nonce.encode(), "sha256"))

    @app.get("/api/usage")
    def get_usage() -> Response:
        return _encode_json(
            {"directory": _escape_surrogates(path.absolute())} | (_describe_daemon(get_status()) if get_status else {})
        )

    return AccessMiddleware(app, token, host)


def _describe_daemon(status: Status) -> dict[str, Any]:
    if not status.listen:
        return {"models": status.models}
    endpoint = re.sub(r"^tcp://(\*|0\.0\.0\.0|\[::\]):", f"tcp://{socket.gethostname()}:", status.listen[0])
    command = shlex.join(["phasewatch", "send", "run.dump", "--to", endpoint, "--model", status.models[0]])
    return {"endpoint": endpoint, "models": status.models, "command": command}


def _escape_surrogates(value: object) -> str:
    return str(value).encode(errors="backslashreplace").decode()


def _handle_error(_: Request, error: Exception, status_code: int) -> Response:
    return _encode_json({"detail": _escape_surrogates(error)}, status_code)


def _encode_json(value: object, status_code: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status_code, media_type="application/json")  # NaN becomes null


def _convert_to_lists(arrays: dict[str, Any]) -> dict[str, Any]:
    return {name: values.tolist() for name, values in arrays.items() if values is not None}


def _open_run(request: Request, name: str) -> Iterator[Run]:
    with request.app.state.repository.open_run(name) as run:
        yield run


OpenRun = Annotated[Run, Depends(_open_run)]


def _resolve_index(run: OpenRun, index: int) -> int:
    if not -len(run) <= index < len(run):
        raise FileNotFoundError(f"frame {index} is out of range: the run has {len(run)} frames")
    return index % len(run)


FrameIndex = Annotated[int, Depends(_resolve_index)]
NonNegative = Annotated[int, Query(ge=0, lt=2**62)]


@router.get("")
def list_runs(request: Request) -> Response:
    return _encode_json(request.app.state.repository.list_summaries())


@router.get("/{name}")
def get_run(request: Request, name: str, run: OpenRun) -> Response:
    status = request.app.state.repository.get_statuses().get(name, {})
    return _encode_json({"name": name} | timeline.summarize_run(run) | status)


@router.get("/{name}/series")
def get_series(
    run: OpenRun,
    first: NonNegative = 0,
    last: NonNegative = 2**62 - 1,
    points: Annotated[int, Query(ge=1, le=100_000)] = timeline.DEFAULT_BINS,
) -> Response:
    return _encode_json(timeline.compute_series(run, first, last, points))


@router.get("/{name}/map")
def get_map(run: OpenRun) -> Response:
    if not run.dims:
        raise FileNotFoundError("the run's model has no embedding")
    return _encode_json(embedding.compute_map(run))


@router.get("/{name}/frames")
def list_frames(
    run: OpenRun, around: NonNegative = 0, flagged: bool = False, count: NonNegative = images.NEARBY_FRAME_COUNT
) -> Response:
    return _encode_json(images.list_nearby_frames(run, around, flagged, count))


@router.get("/{name}/frames/{index}")
def get_frame(
    name: str,
    run: OpenRun,
    frame_index: FrameIndex,
    points: Annotated[int, Query(ge=1, le=MAX_POINTS)] = DEFAULT_POINTS,
    binary: bool = False,
    column: str = "",
) -> Response:
    header, arrays = read_frame_view(run, frame_index, points, column)
    if binary:
        return Response(encode_message("frame", {"run": name, **header}, arrays), media_type="application/octet-stream")
    return _encode_json(header | _convert_to_lists(arrays))


@router.get("/{name}/frames/{index}/overlay")
def get_overlay(
    run: OpenRun, frame_index: FrameIndex, side: Annotated[int | None, Query(ge=1, le=4096)] = None
) -> Response:
    if not (png := run.overlay(frame_index)):
        raise FileNotFoundError(f"frame {frame_index} has no overlay")
    return Response(images.make_thumbnail(png, side) if side else png, media_type="image/jpeg" if side else "image/png")


@router.get("/{name}/frames/{index}/pixels")
def get_section(
    request: Request, run: OpenRun, frame_index: FrameIndex, options: Annotated[SectionOptions, Query()]
) -> Response:
    from phasewatch.imaging.overlay_pixels import decode_display_tiff  # lazy: imports OpenCV and tifffile

    if not (tiff := run.read_display_tiff(frame_index)):
        raise FileNotFoundError(f"frame {frame_index} has no display pixels")
    pixels = request.app.state.decoded_pixels.get(hash(tiff), None, lambda: decode_display_tiff(tiff))
    header, section = extract_section(pixels, options)
    return Response(encode_message("pixels", header, {"pixels": section}), media_type="application/octet-stream")


@router.get("/{name}/motion")
def get_motion(run: OpenRun) -> Response:
    return _encode_json({name: run.to_dataframe(name).to_dict("records") for name in ("motion", "msd")})


@router.get("/{name}/statistics")
def get_statistics(
    run: OpenRun, frame: int | None = None, unit: Literal["", "nm", "px"] = "", doubtful: bool = True
) -> Response:
    index = None if frame is None else _resolve_index(run, frame)
    return _encode_json(images.compute_statistics(run, index, unit, doubtful))


@router.get("/{name}/classes")
def list_classes(run: OpenRun) -> Response:
    from phasewatch.dashboard.class_cards import list_class_cards  # lazy: imports the model package

    return _encode_json([card.to_json() for card in list_class_cards(run)])


@router.get("/{name}/figures/{kind}.{file_format}")
def get_figure(
    request: Request,
    run: OpenRun,
    kind: str,
    file_format: Literal["svg", "png"],
    options: Annotated[FigureOptions, Query()],
) -> Response:
    from phasewatch.dashboard.figure_export import render_named_figure  # lazy: imports matplotlib

    with ExitStack() as stack:
        other_runs = [stack.enter_context(request.app.state.repository.open_run(name)) for name in options.compare]
        data = render_named_figure([run, *other_runs], kind, file_format, options)
    return Response(data, media_type="image/svg+xml" if file_format == "svg" else "image/png")


@router.get("/{name}/particles/{particle_id}")
def get_track(run: OpenRun, particle_id: int) -> Response:
    frame_count = int(np.clip(MAX_TRACK_SEARCH_IDS // run.count_rows().max(initial=1), 8, MAX_TRACK_FRAMES))
    indices = timeline.select_evenly(np.arange(len(run)), frame_count)
    return _encode_json({"id": particle_id} | _convert_to_lists(vars(run.particle(particle_id, indices))))
