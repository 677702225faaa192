"""A run's columns as arrays with unique names, for tables, exports and the dashboard. It does not import pandas."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from phasewatch.store.run import Run


def get_length_units(run: Run) -> NDArray[np.object_]:
    """Return (F,) "nm" or "px" for images, and "" for frames in their source's unit."""
    return np.select([np.isfinite(run.per_frame("pixel_nm")), run.is_image], ["nm", "px"], "").astype(object)


def get_label_names(run: Run) -> tuple[str, ...]:
    """Return the names that labels index, including the negative labels."""
    return *run.classes, "skipped", "unknown"


def read_added_frame_columns(run: Run) -> dict[str, NDArray[Any]]:
    """Return the scalars and the frame columns of stages, by name."""
    added = {spec.name: run.per_frame(spec.name) for spec in run.added_columns if spec.scope == "frame"}
    return add_columns(dict(run.scalars), added)


def add_columns[T](columns: dict[str, T], added: Mapping[str, T], reserved: Iterable[str] = ()) -> dict[str, T]:
    """Add `added` to `columns` and return it. A name that is taken or `reserved` gets a trailing underscore."""
    for name, values in added.items():
        while name in columns or name in reserved:
            name += "_"
        columns[name] = values
    return columns


def flatten_columns(columns: Mapping[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
    """Split each column with several values a row, such as `embedding`, into `embedding_1` and so on."""
    flat: dict[str, NDArray[Any]] = {}
    for name, values in columns.items():
        components = (values[:, *index] for index in np.ndindex(values.shape[1:]))
        add_columns(flat, {name + f"_{n}" * (values.ndim > 1): column for n, column in enumerate(components, 1)})
    return flat
