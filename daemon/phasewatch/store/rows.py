"""Convert results to the rows that they add to each column."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from operator import attrgetter
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from phasewatch_schemas import layout
from phasewatch_schemas.columns import TEXT, ColumnSpec
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import Frame
from phasewatch_schemas.labels import Event, Labels, Result

MIN_WRITE_ROWS = 1 << 16  # smaller arrays are concatenated, to amortize the overhead of a write


@dataclass(slots=True)
class PendingFrame:
    """A result that is appended and not yet committed. `values` overrides the result's attributes, by path."""

    result: Result
    values: dict[str, Any]
    has_step: bool
    supersedes: int
    restarts: bool
    stamp: str
    lost: int = 0
    row_counts: dict[str, int] = field(init=False)  # by scope

    def __post_init__(self) -> None:
        assemblies = self.result.labels.assemblies
        self.row_counts = {"particle": len(self.result.frame), "assembly": len(assemblies.label) if assemblies else 0}


def _make_getters(owner: str, specs: Iterable[ColumnSpec]) -> dict[str, Callable[[PendingFrame], Any]]:
    return {spec.path: attrgetter(f"{owner}{spec.name}") for spec in specs}


def _get_assembly_rows(name: str, item: PendingFrame) -> Any:
    return getattr(item.result.labels.assemblies, name, None)


def _get_summary_value(name: str, item: PendingFrame) -> Any:
    return getattr(item.result.summary, name, None)


_GETTERS: dict[str, Callable[[PendingFrame], Any]] = {
    **{spec.path: partial(_get_assembly_rows, spec.name) for spec in layout.ASSEMBLY_COLUMNS},
    **{spec.path: partial(_get_summary_value, spec.name) for spec in layout.make_summary_columns(1)},
    **_make_getters("", layout.SEQUENCE_COLUMNS),
    **_make_getters("result.", layout.RESULT_COLUMNS),
    **_make_getters("result.frame.", (*layout.FRAME_COLUMNS, layout.SELECTED)),
    **_make_getters("result.labels.", (*layout.LABELS_COLUMNS, *layout.make_score_columns(1), layout.ASSEMBLY)),
    layout.ID.path: lambda item: np.arange(len(item.result.frame)) if (ids := item.result.frame.ids) is None else ids,
    layout.POSITION.path: attrgetter("result.frame.positions"),
    layout.RADIUS.path: attrgetter("result.frame.radii"),
}


def make_failed_result(error: str, source: str = "", step: int | None = None, time: float | None = None) -> Result:
    """Return a result without particles, with the message `error` and the frame's `source`, `step` and `time`."""
    frame = Frame(np.empty((0, 3), np.float32), step=step, time=time, source=source)
    return Result(frame, Labels(np.empty(0, np.int8)), None, error)


def add_frame_values(event: Event, paths: Iterable[str], read_value: Callable[[int, str], Any]) -> Event:
    """Return `event` with the step, time and finite scalars of its onset and its midpoint.

    `paths` are the run's columns, and `read_value(frame, path)` returns a value of one, or None.
    """
    fields: dict[str, Any] = {}
    scalar_paths = [path for path in paths if path.startswith(layout.SCALARS_PREFIX)]
    for prefix, index in ("", event.midpoint), ("onset_", event.onset):
        values = {path: read_value(index, path) for path in ("frames/time", *scalar_paths)}
        finite = {path: float(value) for path, value in values.items() if value is not None and np.isfinite(value)}
        has_step = read_value(index, "frames/has_step")
        fields[f"{prefix}step"] = int(read_value(index, "frames/step")) if has_step else None
        fields[f"{prefix}time"] = finite.pop("frames/time", None)
        fields[f"{prefix}scalars"] = {path.removeprefix(layout.SCALARS_PREFIX): value for path, value in finite.items()}
    return msgspec.structs.replace(event, **fields)


def validate_values(spec: ColumnSpec, values: Any, pending: PendingFrame) -> NDArray[Any]:
    """Return one frame's `values` of a column as an array. Invalid values would make every later commit fail."""
    array = np.asarray(values)
    shape = spec.shape if spec.scope == "frame" else (pending.row_counts[spec.scope], *spec.shape)
    valid_kinds = "UO" if spec.dtype == TEXT else "biuf" if spec.dtype.startswith("float") else "biu"
    if array.shape != shape or (array.size and array.dtype.kind not in valid_kinds):
        raise InputError(f"{spec.path} must be {spec.dtype} of shape {shape}, got {array.dtype} {array.shape}")
    is_narrowed = "int" in spec.dtype and not np.can_cast(array.dtype, spec.dtype)
    if is_narrowed and not np.array_equal(array.astype(spec.dtype), array):
        raise InputError(f"{spec.path} has values from {array.min()} to {array.max()}, beyond {spec.dtype}")
    return array


def iter_new_rows(spec: ColumnSpec, frames: Sequence[PendingFrame]) -> Iterator[NDArray[Any]]:
    """Yield the rows that `frames` add to a column, in blocks that are small enough to stay in the CPU cache."""
    values = get_values(spec.path, frames)
    if spec.scope == "frame":
        missing = make_missing_rows(spec, 1)[0]
        yield convert_rows(spec, [missing if value is None else value for value in values])
        return
    batch, batch_rows, scope, last_frame = [], 0, spec.scope, frames[-1]
    for frame, value in zip(frames, values, strict=True):
        if row_count := frame.row_counts[scope]:
            batch.append(make_missing_rows(spec, row_count) if value is None else value)
            batch_rows += row_count
        if batch and (batch_rows >= MIN_WRITE_ROWS or frame is last_frame):
            yield convert_rows(spec, np.concatenate(batch) if len(batch) > 1 else batch[0])
            batch, batch_rows = [], 0


def get_values(path: str, frames: Sequence[PendingFrame]) -> list[Any]:
    """Return each frame's value or rows of the column at `path`, or None where it has none."""
    get_attribute = _GETTERS.get(path, lambda _: None)
    return [frame.values[path] if path in frame.values else get_attribute(frame) for frame in frames]


def make_missing_rows(spec: ColumnSpec, row_count: int) -> NDArray[Any]:
    return np.full((row_count, *spec.shape), spec.missing_value, spec.dtype)


def convert_rows(spec: ColumnSpec, values: Any) -> NDArray[Any]:
    """Return `values` in the storage type of `spec`."""
    if spec.dtype == TEXT:
        return encode_texts(values)
    if spec.dtype == "float16":
        from phasewatch.store.float16 import convert_to_float16  # lazy: reading a run must not load numba

        return convert_to_float16(np.asarray(values))
    return np.asarray(values, spec.dtype)


def get_storage_dtype(spec: ColumnSpec) -> str:
    return "S1" if spec.dtype == TEXT else spec.dtype


def encode_specs(specs: Iterable[ColumnSpec]) -> NDArray[np.bytes_]:
    return np.array([msgspec.json.encode(spec) for spec in specs], "S")


def encode_texts(texts: Iterable[str]) -> NDArray[np.bytes_]:
    encode_text = cache(_encode_text)  # consecutive frames mostly have the same source
    return np.array([encode_text(str(text)) if text else b"" for text in texts], "S")


def decode_texts(values: NDArray[Any]) -> NDArray[Any]:
    """Return stored text as an array of `str` objects, and any other array unchanged."""
    if values.dtype.kind != "S":
        return values
    return np.array([text.decode(errors="replace") for text in values.tolist()], object)


def _encode_text(text: str) -> bytes:
    """Return valid UTF-8 without NUL, even for a file name that has surrogates."""
    encoded = text.replace("\0", r"\x00").encode(errors="backslashreplace")
    return encoded[: layout.MAX_TEXT_BYTES].decode(errors="ignore").encode()
