"""Reads and validates the daemon's TOML configuration."""

import glob
import re
import shutil
import tomllib
from pathlib import Path

import msgspec
from msgspec.structs import replace

from phasewatch.addresses import parse_address
from phasewatch.model import SHIPPED, load_model
from phasewatch.readers import expand_paths, split_named_path
from phasewatch.stages import STAGES
from phasewatch_client.endpoints import check_endpoint, derive_feed_endpoint, get_default_endpoint
from phasewatch_schemas.config import AlertConfig, Config, ModelConfig
from phasewatch_schemas.errors import InputError, prefix_errors
from phasewatch_schemas.training import split_frame_range
from phasewatch_schemas.watch import WatchConfig
from phasewatch_schemas.wire import check_run_name


def read_config(path: Path) -> Config:
    """Return the configuration in `path`, with absolute paths. An InputError names the file and the key."""
    try:
        table = tomllib.loads(path.read_text("utf-8-sig"))
        if isinstance(table.get("models"), dict):  # individually, because msgspec omits dict keys from its errors
            for name, model in table["models"].items():
                _convert_table(model, ModelConfig, f"models.{name}")
        return _resolve_paths(_convert_table(table, Config, ""), path.absolute().parent)
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None


def name_model_files(files: list[str]) -> dict[str, ModelConfig]:
    """Return the models of the command line by name, which is the stem of each of `files`."""
    models = {Path(file).stem: ModelConfig(file) for file in files}
    if len(models) < len(files):
        raise InputError(f"two of the models {', '.join(files)} have the same name")
    return models


def get_endpoints(config: Config) -> tuple[list[str], list[str]]:
    """Return the endpoints of `config` for frames, and those for the event feed."""
    listen = [get_default_endpoint()] if config.listen is None else config.listen
    return listen, [feed for feed in map(derive_feed_endpoint, listen) if feed] if config.feed is None else config.feed


def get_watch_run_name(watch: WatchConfig) -> str:
    return watch.run or Path(watch.folder).resolve().name


def check_config(config: Config) -> None:
    """Raise InputError for an invalid endpoint, or a missing model, stage, file, directory or program."""
    _check_addresses(config)
    _check_stages(config.analyse)
    for name, model in config.models.items():
        with prefix_errors(f"models.{name}"):
            if model.file:
                load_model(model.file)
            expand_paths(split_named_path(split_frame_range(source)[0])[1] for source in model.train_on)
    for index, watch in enumerate(config.watch):
        with prefix_errors(f"watch[{index}]"):
            check_watch(watch, config)
    for index, alert in enumerate(config.alerts):
        if not shutil.which(alert.command[0]):
            raise InputError(f"alerts[{index}].command: there is no program {alert.command[0]!r}")


def _check_stages(names: list[str]) -> None:
    with prefix_errors("analyse"):
        for name in names:
            STAGES.load(name)


def _check_addresses(config: Config) -> None:
    listen, feed = get_endpoints(config)
    for key, endpoints in (("listen", listen), ("feed", feed)):
        for endpoint in endpoints:
            with prefix_errors(key):
                check_endpoint(endpoint)
                if (listen + feed).count(endpoint) > 1:
                    raise InputError(f"{endpoint} is given twice")
    for key in ("dashboard", "metrics"):
        with prefix_errors(key):
            if (address := getattr(config, key)) != "off":
                parse_address(address)


def check_watch(watch: WatchConfig, config: Config) -> None:
    """Raise InputError unless `watch`, which is one of `config.watch`, can start."""
    check_run_name(get_watch_run_name(watch))
    _check_stages(watch.analyse)
    if watch.frames is not None:
        raise InputError("`frames` is not supported: every frame of a watched directory is labelled")
    if watch.topology and not Path(watch.topology).is_file():
        raise InputError(f"`topology` must be an existing file, got {watch.topology!r}")
    if [get_watch_run_name(other) for other in config.watch].count(get_watch_run_name(watch)) > 1:
        raise InputError(f"two directories would write the run {get_watch_run_name(watch)!r}: set `run`")
    if not Path(watch.folder).is_dir():
        raise InputError(f"the watched `folder` must be an existing directory, got {watch.folder!r}")
    if Path(config.out).resolve().is_relative_to(Path(watch.folder).resolve()):
        raise InputError(f"--out must be outside the watched directory {watch.folder}")
    for overlays in Path(config.out).glob(f"{glob.escape(get_watch_run_name(watch))}-overlays*"):
        if overlays.resolve().is_relative_to(Path(watch.folder).resolve()):
            raise InputError(f"{overlays} would be written inside the watched directory: choose another --out")
    if watch.model not in config.models:
        load_model(watch.model)
    elif config.models[watch.model].train_on_first:
        raise InputError(f"a watched directory needs a trained model, but {watch.model!r} has `train_on_first`")


def _convert_table[T](table: object, target_type: type[T], key: str) -> T:
    try:
        return msgspec.convert(table, target_type)
    except msgspec.ValidationError as error:
        message, _, location = str(error).partition(" - at `$")
        location = (key + location.removesuffix("`")).lstrip(".")
        raise InputError(f"{location}: {message}" if location else message) from None


def _resolve_paths(config: Config, directory: Path) -> Config:
    def resolve_path(text: str) -> str:
        return str(directory / Path(text).expanduser())

    def resolve_endpoints(endpoints: list[str] | None) -> list[str] | None:
        return endpoints and [
            f"ipc://{resolve_path(text[6:])}" if re.match("ipc://[^@]", text) else text for text in endpoints
        ]

    def resolve_model(model: ModelConfig) -> ModelConfig:
        pairs = (split_named_path(text, directory) for text in model.train_on)
        train_on = [resolve_path(file) if name is None else f"{name}={resolve_path(file)}" for name, file in pairs]
        file = resolve_path(model.file) if model.file and model.file not in SHIPPED else model.file
        return replace(model.with_absolute_paths(directory), file=file, train_on=train_on)

    def resolve_watch(watch: WatchConfig) -> WatchConfig:
        model = watch.model if watch.model in (*config.models, *SHIPPED) else resolve_path(watch.model)
        return replace(watch.with_absolute_paths(directory), folder=resolve_path(watch.folder), model=model)

    def resolve_alert(alert: AlertConfig) -> AlertConfig:
        program, *arguments = alert.command
        return replace(alert, command=[resolve_path(program) if "/" in program else program, *arguments])

    return replace(
        config,
        out=resolve_path(config.out),
        listen=resolve_endpoints(config.listen),
        feed=resolve_endpoints(config.feed),
        models={name: resolve_model(model) for name, model in config.models.items()},
        watch=list(map(resolve_watch, config.watch)),
        alerts=list(map(resolve_alert, config.alerts)),
    )
