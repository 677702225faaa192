"""Load a model by name or path."""

import os
from pathlib import Path
from typing import Literal

from phasewatch.model.archive import MAX_MODEL_BYTES
from phasewatch.model.catalog import SHIPPED, deserialize_model, get_shipped_model_path, is_model_file
from phasewatch.model.interface import Model
from phasewatch_schemas.errors import InputError, prefix_errors
from phasewatch_schemas.frame import Frame, Image


def load_model(name_or_path: str | os.PathLike[str], device: Literal["cpu", "gpu"] = "cpu") -> Model:
    """Load a shipped model or a model file.

    Parameters
    ----------
    name_or_path
        A name in `SHIPPED`, or the path of a model file.
    device
        Where structure models compute. "gpu" requires the `gpu` extra and an NVIDIA GPU.
    """
    if device == "gpu":
        from phasewatch.model.gpu import move_to_gpu

        return move_to_gpu(load_model(name_or_path))
    if device != "cpu":
        raise InputError(f"the device must be cpu or gpu, not {device!r}")
    name = os.fspath(name_or_path)
    path = Path(name)
    if isinstance(name_or_path, str) and name in SHIPPED:
        if is_model_file(path):
            raise InputError(
                f"{name} is both a shipped model and a model file in the working directory: "
                f"write ./{name}, or rename the file"
            )
        path = get_shipped_model_path(name)
    if not path.is_file():
        raise InputError(f"{name}: no such model file; the shipped models are {', '.join(SHIPPED)}")
    if (size := path.stat().st_size) > MAX_MODEL_BYTES:
        raise InputError(f"{name}: too large for a model, at {size} bytes; the limit is {MAX_MODEL_BYTES}")
    with prefix_errors(name):
        return deserialize_model(path.read_bytes())


def select_model(model: Model, first_item: Frame | Image) -> Model:
    """Return the model for a new run: `crystals-2d` in place of the shipped `crystals` for 2D input, else `model`.

    Parameters
    ----------
    model
        The requested model. A substitute is always on the CPU.
    first_item
        The run's first frame or image.
    """
    dimensions = first_item.dimensions if isinstance(first_item, Frame) else first_item.pixels.ndim
    if dimensions == 2 and model.to_bytes() == get_shipped_model_path("crystals").read_bytes():
        return deserialize_model(get_shipped_model_path("crystals-2d").read_bytes())
    return model
