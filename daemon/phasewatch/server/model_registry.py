"""The models that a daemon offers by name, including those that it trains."""

import hashlib
import logging
import threading
from collections.abc import Mapping
from concurrent.futures import BrokenExecutor, wait
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from phasewatch import __version__
from phasewatch.executors.processes import create_process_pool
from phasewatch.formatting import format_count
from phasewatch.model import SHIPPED, Model, load_model, select_model
from phasewatch.model.interface import InputKind
from phasewatch.pipeline.source import FrameSource
from phasewatch.readers import expand_paths, split_named_path
from phasewatch.sources.socket import MAX_BUFFER_BYTES
from phasewatch.store import Run
from phasewatch_schemas.config import DEFAULT_MODEL, ModelConfig
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import Frame
from phasewatch_schemas.training import split_frame_range

log = logging.getLogger(__name__)


class ShutdownError(Exception):
    """The daemon is stopping before the operation could complete."""


class TrainingError(InputError):
    """The frames gave no model, and resending them would not help."""


@dataclass(frozen=True)
class DeferredTraining:
    """A model that is trained on the first frames of each run, and saved in `directory`."""

    config: ModelConfig
    directory: Path
    inputs: tuple[InputKind, ...] = ("frame",)
    classes: tuple[str, ...] = ()

    def prefetch_frames(self, source: FrameSource) -> bool:
        """Return whether `source` has queued enough frames."""
        return len(source.queue) >= (self.config.train_on_first or 0) or source.queued_bytes >= MAX_BUFFER_BYTES

    def create_model(self, source: FrameSource, run_name: str, stopping: threading.Event) -> Model:
        items = [item for submission in source.queue for item in submission.items if isinstance(item, Frame)]
        frames = [frame for frame in items[: self.config.train_on_first] if np.isfinite(frame.positions).all()]
        log.info("run %s: training on its first %s", run_name, format_count(len(frames), "frame"))
        return _train_in_subprocess(self.config, frames, self.directory / f"{run_name}.pwm", stopping)


class DeferredSelection:
    """`model`, or its variant for two dimensions if the run's first frame needs that."""

    def __init__(self, model: Model, variant: Model) -> None:
        self.candidates, self.classes = (model, variant), model.classes
        self.inputs = (*model.inputs, *variant.inputs)

    def prefetch_frames(self, source: FrameSource) -> bool:
        """Return whether `source` has queued enough frames."""
        return source.peek_item() is not None or source.queued_bytes >= MAX_BUFFER_BYTES

    def create_model(self, source: FrameSource, run_name: str, stopping: threading.Event) -> Model:
        item = source.peek_item()
        return select_model(self.candidates[0], item) if item else self.candidates[0]


type DeferredModel = DeferredTraining | DeferredSelection


class ModelRegistry:
    """Senders choose a model by name only, so they cannot make the daemon open a file.

    Attributes
    ----------
    names
        Those of `configs`, the first being the default; without any, the shipped models.
    """

    def __init__(self, configs: Mapping[str, ModelConfig], output_directory: Path, stopping: threading.Event) -> None:
        self.names, self._configs = list(configs or SHIPPED), configs
        self._models = {
            name: _load_or_train(each, output_directory / "models", stopping) for name, each in configs.items()
        }

    def choose_model(self, name: str | None) -> tuple[str, Model | DeferredModel]:
        """Return the name and model for a sender that asks for `name`. Raises InputError."""
        if name is None:
            name = next(iter(self._configs), DEFAULT_MODEL)
        if name not in self.names:
            raise InputError(f"the daemon has no model {name!r}: ask for one of {', '.join(self.names)}")
        return name, self.load_for_directory(name)

    def load_for_directory(self, name_or_path: str) -> Model | DeferredModel:
        """Return the configured, shipped or stored model. Never pass a name from a sender that is not in `names`."""
        model = self._models.get(name_or_path) or load_model(name_or_path)
        if isinstance(model, DeferredTraining) or (variant := select_model(model, Frame(np.empty((0, 2))))) is model:
            return model
        return DeferredSelection(model, variant)

    def check_resumable(self, name: str | None, run: Run, for_directory: bool = False) -> None:
        """Raise InputError unless `run`, which continues with its stored model, may be resumed under `name`.

        An upgrade retrains shipped and `train_on` models, so those need only have the run's kind and classes.
        """
        if name is None and not self._configs:
            return
        name, model = (name, self.load_for_directory(name)) if name and for_directory else self.choose_model(name)
        if isinstance(model, DeferredTraining):
            return
        config = self._configs.get(name) or ModelConfig(name)
        is_retrainable = config.file in SHIPPED or bool(config.train_on)
        for candidate in model.candidates if isinstance(model, DeferredSelection) else [model]:
            is_retrained = is_retrainable and set(run.classes) <= set(candidate.classes)
            if candidate.to_bytes() == run.model_bytes or (is_retrained and run.model().kind == candidate.kind):
                return
        raise InputError(f"{run.path} was made with another model, so it cannot be resumed with {name!r}")


def _load_or_train(config: ModelConfig, directory: Path, stopping: threading.Event) -> Model | DeferredTraining:
    if config.file:
        return load_model(config.file)
    if config.train_on_first:
        return DeferredTraining(config, directory)
    # The file name is a hash of all inputs, so that a restart finds the same model.
    files = [path for text in config.train_on for path in expand_paths(split_named_path(split_frame_range(text)[0])[1])]
    statuses = {str(path): path.stat() for path in files + (expand_paths(config.topology) if config.topology else [])}
    inputs = __version__, config, [(name, status.st_size, status.st_mtime_ns) for name, status in statuses.items()]
    path = directory / f"trained-{hashlib.sha256(repr(msgspec.to_builtins(inputs)).encode()).hexdigest()[:12]}.pwm"
    if path.exists():
        return load_model(path)
    log.info("training %s on %s", path, format_count(len(files), "file"))
    return _train_in_subprocess(config, [], path, stopping)


def _train_in_subprocess(config: ModelConfig, frames: list[Frame], path: Path, stopping: threading.Event) -> Model:
    """Use a subprocess, so that the memory and threads of the fitting libraries are released afterwards."""
    path.parent.mkdir(exist_ok=True)
    pool = create_process_pool(1)
    try:
        future = pool.submit(_train_model, config, frames, path)
        while not wait([future], 0.1).done and not stopping.is_set():
            pass
        if not future.done() or (future.exception() and stopping.is_set()):
            raise ShutdownError("training was interrupted")
        future.result()
    except (InputError, OSError, BrokenExecutor) as error:
        raise TrainingError(f"training failed: {error}") from None
    except ShutdownError:
        raise
    except Exception as error:
        log.exception("training failed")
        raise TrainingError(f"training failed with an internal error (a bug in phasewatch): {error!r}") from None
    finally:
        pool.kill_workers()
    return load_model(path)


def _train_model(config: ModelConfig, frames: list[Frame], path: Path) -> None:
    from phasewatch.training import Source, train

    train(config.train_on or Source(frames), config.training, reading=config).save(path)
