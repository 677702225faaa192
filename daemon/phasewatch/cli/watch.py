"""`phasewatch watch`."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter, validators

from phasewatch.cli.image_options import ImageFlags
from phasewatch.cli.lifetime import run_daemon
from phasewatch.cli.options import Analyse, Dashboard, parse_names
from phasewatch.cli.read_options import ReadFlags


def watch(
    folder: str,
    /,
    *,
    model: str = "monolayer",
    out: Annotated[str, Parameter(name=["--out", "-o"])] = "runs",
    run: str | None = None,
    dashboard: Dashboard = "127.0.0.1:0",
    settle: Annotated[float, Parameter(validator=validators.Number(gt=0, lte=86_400))] = 1.0,
    analyse: Analyse = None,
    device: Literal["cpu", "gpu"] = "cpu",
    reading: ReadFlags = ReadFlags(),  # noqa: B008
    images: ImageFlags = ImageFlags(),  # noqa: B008
) -> None:
    """Label what a microscope or simulation writes into a directory.

    Parameters
    ----------
    folder
        Watched with its subdirectories, and never written to.
    model
        A model file, or monolayer or monolayer-threshold for images, or crystals, spheres or supraparticle for stacks
        and trajectories.
    out
        The directory for NAME.h5, and for NAME-overlays with a PNG for each image. An existing run is resumed.
    run
        The run's NAME; by default the directory's.
    settle
        Seconds for which a complete file must stay unchanged before it is labelled.
    device
        Where structure models run.
    """
    from msgspec.structs import asdict

    from phasewatch.server.config import check_watch
    from phasewatch_client.endpoints import get_watch_feed_endpoint
    from phasewatch_schemas.config import Config
    from phasewatch_schemas.watch import WatchConfig

    watched = WatchConfig(folder, model, run, settle, parse_names(analyse), **asdict(reading.parse(images.parse())))
    feed = [get_watch_feed_endpoint(Path(out))]
    config = Config(out=out, listen=[], feed=feed, watch=[watched], dashboard=dashboard, device=device)
    check_watch(watched, config)  # the daemon's check would prefix the error with a TOML key
    run_daemon(lambda: config)
