"""The declaration of one dataset of a run."""

import re
from typing import Any, Literal

import msgspec
import numpy as np

Scope = Literal["frame", "particle", "assembly", "event"]
GROUPS: dict[Scope, str] = {"frame": "frames", "particle": "particles", "assembly": "assemblies", "event": "events"}
TEXT = "str"


class ColumnSpec(msgspec.Struct, frozen=True, omit_defaults=True):
    """A column of a run. It is stored in the run, and drives the writer, the reader, exports and the dashboard.

    Parameters
    ----------
    name
        The dataset's name within the group of its scope: letters, digits and underscores.
    scope
        What one row belongs to.
    dtype
        The name of a numpy integer, float or bool type, such as "int32"; or "str" for one text a row.
    shape
        The shape of one row; () for a scalar.
    fill_value
        Stands for a missing value. By default NaN for floats, -1 for signed integers, else zero or empty.
    categorical
        Whether the values are identifiers, such as grain numbers, and not magnitudes.
    is_length
        Whether the values have the unit of the positions.
    """

    name: str
    scope: Scope
    dtype: str
    shape: tuple[int, ...] = ()
    fill_value: int | float | None = None
    categorical: bool = False
    is_length: bool = False

    def __post_init__(self) -> None:
        if self.scope not in GROUPS:
            raise ValueError(f"scope must be one of {', '.join(GROUPS)}, got {self.scope!r}")
        pattern = r"\w+|scalars/(?!\.\Z)[^/\0]+" if self.scope == "frame" else r"\w+"
        if self.name == "offset" or not re.fullmatch(pattern, self.name):
            raise ValueError(f"name must be letters, digits and underscores, and not 'offset', got {self.name!r}")
        if not re.fullmatch(r"str|bool|u?int(8|16|32|64)|float(16|32|64)", self.dtype):
            raise ValueError(f"dtype must be 'str', 'bool' or a sized type such as 'float32', got {self.dtype!r}")
        if min(self.shape, default=1) < 1 or (self.shape and self.dtype == TEXT):
            raise ValueError(f"shape must have positive sizes, and be () for text, got {self.shape}")

    @property
    def path(self) -> str:
        """The dataset's path in the run file, such as "particles/grain"."""
        return f"{GROUPS[self.scope]}/{self.name}"

    @property
    def missing_value(self) -> Any:
        """`fill_value`, or its default for `dtype`."""
        if self.dtype == TEXT:
            return ""
        default = {"f": np.nan, "i": -1}.get(np.dtype(self.dtype).kind, 0)
        return default if self.fill_value is None else self.fill_value
