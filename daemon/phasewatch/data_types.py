"""The types of `phasewatch_schemas` that the top-level package exports. lazy_loader can only import submodules."""

from phasewatch_schemas.columns import ColumnSpec
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import Frame

__all__ = ["ColumnSpec", "Frame", "InputError"]
