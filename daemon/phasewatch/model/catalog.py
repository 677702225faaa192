"""The registered kinds of model, and the shipped models."""

import os
import pkgutil
from collections.abc import Callable
from functools import cache
from pathlib import Path

from phasewatch.model.archive import MAGIC, Archive, unpack_archive
from phasewatch.model.interface import Model
from phasewatch.registry import Registry

SHIPPED = ("crystals", "crystals-2d", "silica", "spheres", "supraparticle", "monolayer", "monolayer-threshold")
_ONNX_PREFIX = b"\x08"  # the protobuf tag of ir_version, the first field of every ONNX file

MODEL_LOADERS: Registry[Callable[[Archive], Model]] = Registry(
    "model",
    {
        "structure": "phasewatch.model.structure:StructureModel.from_archive",
        "monolayer": "phasewatch.model.monolayer:from_archive",
        "monolayer-threshold": "phasewatch.model.monolayer:from_archive",
    },
)


def deserialize_model(data: bytes) -> Model:
    """Return the model whose `to_bytes` gave `data`. Raises InputError if `data` is not a valid model file."""
    if data.startswith(_ONNX_PREFIX):  # a YOLO model is a plain ONNX file, not an archive
        return pkgutil.resolve_name("phasewatch.model.yolo:YoloModel")(data)
    archive = unpack_archive(data)
    return MODEL_LOADERS.load(archive.kind)(archive)


def is_model_file(path: Path) -> bool:
    """Return whether `path` is a readable file that starts like a model file, even a corrupt one."""
    if not (path.is_file() and os.access(path, os.R_OK)):
        return False
    with path.open("rb") as file:
        return file.read(len(MAGIC)).startswith((MAGIC, _ONNX_PREFIX))


def get_shipped_model_path(name: str) -> Path:
    """Return the file of the shipped model `name`."""
    return Path(__file__).parent / "shipped" / f"{name}.pwm"


@cache
def load_shipped_model(name: str) -> Model:
    """Return the shipped model `name`, reading its file only once."""
    return deserialize_model(get_shipped_model_path(name).read_bytes())
