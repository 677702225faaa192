"""Labelling on an NVIDIA GPU, with the formulas and tables of the CPU path."""

from dataclasses import fields

from phasewatch.extras import require_extra
from phasewatch.model.interface import Model
from phasewatch.model.structure import StructureModel
from phasewatch_schemas.errors import InputError


def move_to_gpu(model: Model) -> Model:
    """Return `model` as one that labels frames on the GPU; a model that finds assemblies is returned unchanged.

    Raises InputError if the extra `gpu` or a GPU is missing.
    """
    require_extra("numba_cuda", "gpu", "labelling on a GPU")
    from numba import cuda

    if not cuda.is_available():
        raise InputError("no NVIDIA GPU was found, or its driver is missing")
    if not isinstance(model, StructureModel):
        return model
    from phasewatch.model.gpu.labelling import GpuModel

    return GpuModel(**{field.name: getattr(model, field.name) for field in fields(model)})
