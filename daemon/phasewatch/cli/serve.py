"""`phasewatch serve`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from phasewatch.cli.lifetime import run_daemon
from phasewatch.cli.options import Analyse, parse_names

if TYPE_CHECKING:
    from phasewatch_schemas.config import Config


def serve(
    config: Path | None = None,
    /,
    *,
    model: list[str] | None = None,
    listen: list[str] | None = None,
    feed: list[str] | None = None,
    out: Annotated[str | None, Parameter(name=["--out", "-o"])] = None,
    dashboard: str | None = None,
    metrics: str | None = None,
    dask: str | None = None,
    device: Literal["cpu", "gpu"] | None = None,
    analyse: Analyse = None,
    labels_only: bool = False,
    check: bool = False,
) -> None:
    """Take frames from running simulations.

    Parameters
    ----------
    config
        A TOML file, read again on SIGHUP. Options override it.
    model
        A model file or shipped name; may repeat, and the first is the default. By default all shipped ones,
        with crystals as the default.
    listen
        ipc://PATH or tcp://HOST:PORT; may repeat. By default a socket that only you can reach.
    feed
        Where to publish events; may repeat. By default each ipc endpoint with .events added.
    out
        The directory for NAME.h5; by default ./runs.
    dashboard
        HOST:PORT of the dashboard, or off. By default a free port on this machine.
    metrics
        HOST:PORT for /metrics and /health; by default off.
    dask
        Label on a dask cluster: local, a scheduler's address, or a scheduler file.
    device
        Where structure models run; by default cpu.
    labels_only
        Store labels and shares, but no positions or scores.
    check
        Check the configuration and exit.
    """

    def load_config() -> Config:
        from msgspec.structs import replace

        from phasewatch.server.config import name_model_files, read_config
        from phasewatch_schemas.config import Config

        options = {
            "listen": listen,
            "feed": feed,
            "out": out,
            "dashboard": dashboard,
            "metrics": metrics,
            "dask": dask,
        } | {
            "analyse": parse_names(analyse) or None,
            "device": device,
            "labels_only": labels_only or None,
            "models": model and name_model_files(model),
        }
        base = read_config(config) if config else Config()
        return replace(base, **{key: value for key, value in options.items() if value is not None})

    if not check:
        return run_daemon(load_config)
    from phasewatch.server.config import check_config

    check_config(load_config())
    return print(f"{config or 'the configuration'} is valid")
