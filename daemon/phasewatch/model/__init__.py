"""Frozen models: a description and plain arrays, which label frames without any fitting library."""

from phasewatch.model.catalog import SHIPPED, deserialize_model
from phasewatch.model.interface import Model, get_input_kind
from phasewatch.model.loading import load_model, select_model
from phasewatch.model.structure import StructureModel

__all__ = ["SHIPPED", "Model", "StructureModel", "deserialize_model", "get_input_kind", "load_model", "select_model"]
