"""Format columns as rows of text in a kernel, many times faster than Python's formatting."""

import functools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from phasewatch.compute.jit import inlined, kernel

# A column's style. A positive style is a number of significant digits.
INTEGER, NAME = 0, -1
HALF_PRECISION = 4
SINGLE_PRECISION = 9  # round-trips a float32; 7 digits are written where they suffice

_BLOCK_ROWS = 4096
_MAX_NUMBER_BYTES = 24
_EXPONENT_BIAS = 80
_POWERS_OF_TEN = 10.0 ** np.arange(-_EXPONENT_BIAS, _EXPONENT_BIAS + 1)
_NEWLINE, _MINUS, _POINT, _ZERO, _E, _N, _A, _I, _F = b"\n-.0enaif"

Bytes = NDArray[np.uint8]


class TextColumn(NamedTuple):
    values: NDArray[Any]  # for NAME, indices into `names`; negative ones count from the end
    style: int = INTEGER
    names: Sequence[str] = ()


def make_text_columns(
    values: NDArray[Any], dtype: str = "float32", escape: Callable[[str], str] = str
) -> list[TextColumn]:
    """Return a column for each component of `values`. `dtype` is the stored type, and `escape` is applied to text."""
    if values.dtype.kind == "O":
        names, indices = np.unique(values, return_inverse=True)
        return [TextColumn(indices, NAME, [escape(name) for name in names])]
    style = INTEGER if values.dtype.kind != "f" else HALF_PRECISION if dtype == "float16" else SINGLE_PRECISION
    return [TextColumn(column, style) for column in values.reshape(len(values), math.prod(values.shape[1:])).T]


def format_rows(columns: Sequence[TextColumn], separator: str = " ") -> Iterator[memoryview]:
    """Yield the text of the rows in blocks, each of which is valid until the next is requested."""
    key = tuple((column.style, tuple(column.names)) for column in columns)
    styles, name_bytes, name_offsets, first_names, max_row_bytes = _compile_layout(key)
    block_rows = min(len(columns[0].values), _BLOCK_ROWS)
    text, cells = np.empty(block_rows * max_row_bytes, np.uint8), np.empty((len(columns), block_rows), np.int64)
    floats = cells.view(np.float64)
    for start in range(0, len(columns[0].values), _BLOCK_ROWS):
        for index, (values, style, names) in enumerate(columns):
            values = values[start : start + _BLOCK_ROWS]
            if style == NAME:
                values = values.astype(np.int64) % len(names) + first_names[index]
            (floats if style > 0 else cells)[index, : len(values)] = values
        length = _write_rows(cells, floats, len(values), styles, name_bytes, name_offsets, ord(separator), text)
        yield text.data[:length]


@functools.lru_cache(maxsize=4)
def _compile_layout(columns: tuple[tuple[int, tuple[str, ...]], ...]) -> tuple[Any, Bytes, Any, list[int], int]:
    names = [[name.encode() for name in names] for _, names in columns]
    all_names = [name for column in names for name in column]
    return (
        np.array([style for style, _ in columns]),
        np.frombuffer(bytearray(b"".join(all_names)), np.uint8),
        np.cumsum([0, *map(len, all_names)]),
        np.cumsum([0, *map(len, names)]).tolist(),
        sum(1 + max(map(len, column), default=_MAX_NUMBER_BYTES) for column in names),
    )


@inlined
def _write_digits(text: Bytes, offset: int, value: Any, decimals: int) -> int:
    """Write the unsigned `value` with a point before its last `decimals` digits, and return the end offset."""
    digit_count, bound = 1, np.uint64(10)
    while digit_count < 19 and value >= bound:
        digit_count, bound = digit_count + 1, bound * np.uint64(10)
    digit_count = max(digit_count, decimals + 1)
    end = offset + digit_count + (decimals > 0)
    text[np.uint64(end - 1 - decimals)] = _POINT
    for digit in range(digit_count):
        text[np.uint64(end - 1 - digit - (0 < decimals <= digit))] = np.uint64(_ZERO) + value % np.uint64(10)
        value //= np.uint64(10)
    return end


@inlined
def _write_integer(text: Bytes, offset: int, value: int) -> int:
    text[np.uint64(offset)] = _MINUS
    return _write_digits(text, offset + (value < 0), np.uint64(abs(value)), 0)


@inlined
def _write_float(text: Bytes, offset: int, value: float, digits: int) -> int:
    text[np.uint64(offset)] = _MINUS
    offset, value = offset + (value < 0), np.float64(np.float32(abs(value)))
    if not value < np.inf:
        text[offset], text[offset + 1], text[offset + 2] = (_I, _N, _F) if value == np.inf else (_N, _A, _N)
        return offset + 3
    if value == 0:
        return _write_integer(text, offset, 0)
    exponent = (((np.float64(value).view(np.int64) >> 52) - 1023) * 1233) >> 12  # log10(2) is 1233 / 4096
    exponent += value >= _POWERS_OF_TEN[np.uint64(_EXPONENT_BIAS + exponent + 1)]
    decimals = min(digits, 7) - 1 - exponent
    scale = _POWERS_OF_TEN[np.uint64(_EXPONENT_BIAS + decimals)]
    rounded = np.rint(value * scale)
    if digits == SINGLE_PRECISION and np.float32(rounded / scale) != value:
        decimals += 2
        rounded = np.rint(value * _POWERS_OF_TEN[np.uint64(_EXPONENT_BIAS + decimals)])
    mantissa = np.uint64(rounded)
    while mantissa % np.uint64(10) == 0 and decimals > 0:
        mantissa, decimals = mantissa // np.uint64(10), decimals - 1
    if 0 <= decimals <= 14:
        return _write_digits(text, offset, mantissa, decimals)
    offset = _write_digits(text, offset, mantissa, 0)
    text[offset] = _E
    return _write_integer(text, offset + 1, -decimals)


@kernel
def _write_rows(
    integers: NDArray[np.int64],
    floats: NDArray[np.float64],
    row_count: int,
    styles: NDArray[np.int64],
    name_bytes: Bytes,
    name_offsets: NDArray[np.int64],
    separator: int,
    text: Bytes,
) -> int:
    offset = 0
    for row in range(row_count):
        for column in range(len(styles)):
            if styles[column] == NAME:
                for index in range(name_offsets[integers[column, row]], name_offsets[integers[column, row] + 1]):
                    text[np.uint64(offset)] = name_bytes[np.uint64(index)]
                    offset += 1
            elif styles[column] == INTEGER:
                offset = _write_integer(text, offset, integers[column, row])
            else:
                offset = _write_float(text, offset, floats[column, row], styles[column])
            text[np.uint64(offset)] = separator
            offset += 1
        text[offset - 1] = _NEWLINE
    return offset
