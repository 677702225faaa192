"""Prepare the particles of one frame for rendering."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from phasewatch.dashboard.messages import Arrays
from phasewatch.reporting.color_scales import PALETTE_ORIGINS, compute_color_range
from phasewatch.reporting.palette import CLASS_COLORS
from phasewatch.store import Run
from phasewatch.store.named_columns import flatten_columns, get_length_units
from phasewatch_schemas import layout
from phasewatch_schemas.columns import TEXT, ColumnSpec
from phasewatch_schemas.labels import SKIPPED

DEFAULT_POINTS = 200_000
MAX_POINTS = 3_000_000
MAX_TRAIL_FRAMES, MAX_TRAIL_POINTS = 30, 300_000
_HEADER_COLUMNS = "time", "source", "error", "doubt", "pixel_nm", "scale_source", "dimensions", "largest_region"
_ARRAY_DTYPES = {"position": "<f4", "radius": "<f4", "embedding": "<f2", "confidence": "<f2", "novelty": "<f2"}


def list_color_columns(run: Run) -> dict[str, ColumnSpec]:
    """Return the particle columns that stages added to `run`, with one entry for each component of a vector.

    If a stage assigned the ids, they are listed as "track".
    """
    specs = [spec for spec in run.added_columns if spec.scope == "particle"]
    columns = {name: spec for spec in specs for name in flatten_columns({spec.name: np.empty((0, *spec.shape))})}
    return ({"track": layout.ID} if layout.TRACKED.path in run.columns else {}) | columns


def convert_to_floats(spec: ColumnSpec, values: NDArray[Any]) -> NDArray[np.float64]:
    """Return the numeric `values` of the column `spec` with NaN for its fill value."""
    # Zero, the default fill value of unsigned and boolean columns, is also a valid value.
    is_missing = values == (spec.fill_value if values.dtype.kind in "ub" else spec.missing_value)
    return np.where(is_missing, np.nan, values.astype(float))


def read_frame_view(
    run: Run, index: int, max_points: int = DEFAULT_POINTS, column: str = ""
) -> tuple[dict[str, Any], Arrays]:
    """Return the header and arrays of frame `index`, with about `max_points` particles at most, wrapped into the cell.

    If `column` is in `list_color_columns(run)`, the header's `column` describes the array `column_value`.
    "track" also adds the array `trail`.
    """
    label, ids = run.read_column(index, "particles/label"), run.read_column(index, "particles/id")
    rows = _sample_rows(ids, max_points)
    counts = np.bincount(label.astype(np.intp) - SKIPPED, minlength=len(run.classes) + 2).tolist()
    header = {name: run.read_value(index, name) for name in _HEADER_COLUMNS} | {
        "index": index,
        "stored": int(run.stored[index]),
        "step": run.read_step(index),
        "unit": get_length_units(run)[index],
        "overlay": bool(run.count_rows("overlays")[index]),
        "has_pixels": bool(run.count_rows("display")[index]),
        "particles": len(label),
        "skipped": counts[0],
        "unknown": counts[1],
        "counts": counts[2:],
        "share": run.read_value(index, "share").tolist(),
    }
    arrays = {"label": label[rows], "id": _convert_ids(ids[rows])}
    for name, dtype in _ARRAY_DTYPES.items():
        if (values := run.particles(index, name)) is not None:
            arrays[name] = values[rows].astype(dtype, copy=False)
    if spec := list_color_columns(run).get(column):
        values = run.read_column(index, spec.path)[rows]
        values = flatten_columns({spec.name: values})[column] if spec.shape else values
        header["column"], arrays["column_value"] = _encode_column(column, spec, values)
        if spec == layout.ID and "position" in arrays:
            arrays["trail"] = _read_trails(run, index, ids[rows])
    if header["has_pixels"]:
        from phasewatch.imaging.overlay import find_uncertain  # lazy: imports OpenCV

        labels = run.labels(index)
        arrays["uncertain"] = find_uncertain(labels)[rows].astype(np.int8)
        if labels.assemblies and labels.assemblies.outlines:
            outlines = zip(labels.assemblies.label.tolist(), labels.assemblies.outlines, strict=True)
            header["outlines"] = [{"label": label, "vertices": vertices.tolist()} for label, vertices in outlines]
    cell, origin = run.read_value(index, "cell"), run.read_value(index, "origin")
    if "position" in arrays and np.isfinite(cell).all() and np.linalg.det(cell):
        arrays["position"], origin = _wrap_positions(arrays["position"], cell, origin, run.read_value(index, "pbc"))
        header |= {"cell": cell.tolist(), "origin": origin.tolist()}
    return header, arrays


def _read_trails(run: Run, index: int, ids: NDArray[np.int64]) -> NDArray[np.float32]:
    """Return (L, N, 3) the positions of `ids` in frame `index` and the L - 1 before it, NaN where they are absent."""
    length = np.clip(MAX_TRAIL_POINTS // max(len(ids), 1), 2, MAX_TRAIL_FRAMES)
    trails = np.full((length, len(ids), 3), np.nan, np.float32)
    for trail, earlier in zip(trails, range(index, -1, -1), strict=False):
        if all(run.read_value(frame, layout.TRACKED.name) for frame in (index, earlier)):
            _, rows, earlier_rows = np.intersect1d(ids, run.read_column(earlier, layout.ID.path), return_indices=True)
            trail[rows] = run.read_column(earlier, layout.POSITION.path)[earlier_rows]
    return trails


def _encode_column(name: str, spec: ColumnSpec, values: NDArray[Any]) -> tuple[dict[str, Any], NDArray[np.float64]]:
    """Return a description with either `categories` or `range`, and the values as numbers, NaN where missing."""
    is_categorical = spec.categorical or spec.dtype in (TEXT, "bool") or name in PALETTE_ORIGINS
    if spec.dtype == TEXT:
        texts, codes = np.unique(values, return_inverse=True)
    numbers = np.where(values == "", np.nan, codes) if spec.dtype == TEXT else convert_to_floats(spec, values)
    if not is_categorical:
        low, high, colors = compute_color_range(name, numbers)
        return {"name": name, "range": [low, high], "colors": colors}, numbers
    distinct = np.unique(numbers[np.isfinite(numbers)]).tolist()
    categories = [
        {"value": value, "name": texts[int(value)] if spec.dtype == TEXT else str(values.dtype.type(value))}
        for value in distinct[: len(CLASS_COLORS)]
    ]
    description = {"categories": categories, "category_count": len(distinct), "origin": PALETTE_ORIGINS.get(name, 0)}
    return {"name": name} | description, numbers


def _sample_rows(ids: NDArray[np.int64], max_points: int) -> Any:
    """Sample by a hash of the id, which selects the same particles in every frame and does not alias with a lattice."""
    if len(ids) <= max_points:
        return slice(None)
    hashes = ids.astype(np.uint32) * np.uint32(0x9E3779B1)
    hashes = (hashes ^ (hashes >> 15)) * np.uint32(0x85EBCA6B)
    return np.flatnonzero(hashes < 2**32 * max_points // len(ids))[: max_points + max_points // 10]


def _convert_ids(ids: NDArray[np.int64]) -> NDArray[Any]:
    narrowed = ids.astype(np.int32)
    return narrowed if (narrowed == ids).all() else ids.astype(np.float64)


def _wrap_positions(
    positions: NDArray[np.float32], cell: NDArray[np.float64], origin: NDArray[np.float64], pbc: NDArray[np.bool_]
) -> tuple[NDArray[np.float32], NDArray[np.float64]]:
    """Return the wrapped positions and the origin, which is inferred for a cell that is centered on zero."""
    inverse = np.linalg.inv(cell)
    fractions = inverse.T.astype(np.float32) @ positions.T  # (3, N), because numpy is slow along short rows
    if not origin.any() and len(positions):
        is_centered = (fractions.min(axis=1) < -0.25) & (np.abs(fractions).max(axis=1) < 0.6)
        origin = -0.5 * is_centered @ cell
    fractions -= (origin @ inverse)[:, None].astype(np.float32)
    fractions[~pbc] = 0
    return positions - np.floor(fractions).T @ cell.astype(np.float32), origin
