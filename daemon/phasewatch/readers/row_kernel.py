"""The kernel that parses the particle rows of every text format.

It loads up to 32 bytes per instruction. The text must end with a line feed followed by PADDING readable
bytes: a line feed terminates every loop, so no bounds checks are needed.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic
from numpy.typing import NDArray

from phasewatch.compute.jit import inlined, kernel
from phasewatch_schemas.frame import MAX_SPECIES

PADDING = 32

# Column kinds. X, Y and Z also index the positions.
X, Y, Z, ID, RADIUS, NAME, IGNORED = range(7)
# Status codes.
OK, TOO_FEW_COLUMNS, TOO_MANY_COLUMNS, NOT_A_NUMBER, NOT_AN_INTEGER, TOO_MANY_NAMES = range(6)

NAME_SLOTS = 2 * MAX_SPECIES  # a power of two
_LINE_FEED, _SPACE, _TAB, _RETURN, _HASH, _PLUS, _MINUS, _POINT, _E, _D, _QUOTE = b'\n \t\r#+-.ed"'
_NAN, _INF = (int.from_bytes(word, "little") for word in (b"nan", b"inf"))
_POWERS_OF_TEN = 10.0 ** np.arange(309)
_MAX_DIGITS = 200  # more would overflow the mantissa

Bytes = NDArray[np.uint8]
u64 = np.uint64


def _emit_load(context: Any, builder: Any, signature: Any, args: Any, kind: Any) -> Any:
    start = builder.gep(context.make_array(signature.args[0])(context, builder, args[0]).data, [args[1]])
    return builder.load(builder.bitcast(start, kind.as_pointer()), align=1)


@intrinsic
def _load_word(context: Any, text: Any, offset: Any) -> Any:
    """Load eight bytes as a little-endian integer."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _emit_load(context, builder, signature, args, ir.IntType(64))

    return types.uint64(text, types.int64), generate


@intrinsic
def _count_bytes_above(context: Any, text: Any, offset: Any, limit: Any) -> Any:
    """Count the leading bytes greater than `limit`, up to PADDING."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = ir.VectorType(ir.IntType(8), PADDING)
        first = builder.insert_element(vector(None), args[2], ir.IntType(32)(0))
        limits = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), PADDING)(None))
        low = builder.icmp_unsigned("<=", _emit_load(context, builder, signature, args, vector), limits)
        count = builder.cttz(builder.bitcast(low, ir.IntType(PADDING)), ir.Constant(ir.IntType(1), 0))
        return builder.zext(count, ir.IntType(64))

    return types.int64(text, types.int64, types.uint8), generate


@inlined
def _get_byte(text: Bytes, offset: int) -> Any:
    return text[u64(offset)]  # unsigned, so that numba omits the negative-index check


@inlined
def _ends_row(byte: Any) -> bool:
    return (byte == _LINE_FEED) | (byte == _HASH)


@inlined
def _count_bytes_before_flag(flags: Any) -> int:
    """Count the bytes before the first one whose top bit is set; 8 if there is none."""
    return np.int64(trailing_zeros(flags & u64(0x8080808080808080)) >> u64(3))  # type: ignore[return-value]


@inlined
def _skip_spaces(text: Bytes, offset: int) -> int:
    while _get_byte(text, offset) == _SPACE or _get_byte(text, offset) == _TAB or _get_byte(text, offset) == _RETURN:
        offset += 1
    return offset


@inlined
def _skip_line(text: Bytes, offset: int) -> int:
    while _get_byte(text, offset) != _LINE_FEED:
        offset += 1 + _count_bytes_above(text, offset + 1, _LINE_FEED)
    return offset + 1


@inlined
def _find_field_end(text: Bytes, offset: int) -> int:
    while True:
        count = _count_bytes_above(text, offset, _SPACE)
        offset += count
        if count < PADDING:
            return offset


@inlined
def _skip_quoted_string(text: Bytes, offset: int) -> int:
    """Return the offset of the closing quote, or `offset` if the line has none."""
    end = offset + 1
    while _get_byte(text, end) != _QUOTE and _get_byte(text, end) != _LINE_FEED:
        end += 1
    return end if _get_byte(text, end) == _QUOTE else offset


@inlined
def _parse_digits(text: Bytes, offset: int, value: float) -> tuple[float, int]:
    """Append consecutive digits to `value`. Exact up to 2**53."""
    while True:
        word = _load_word(text, offset) ^ u64(0x3030303030303030)
        count = _count_bytes_before_flag((word + u64(0x7676767676767676)) | word)  # the top bit is set above 9
        half = u64(32 - 4 * count)
        word = (word << half) << half  # one shift by 64 would be undefined
        # Three multiplications join the digits in pairs, fours and eights.
        word = (word * u64(10 * 2**8 + 1) >> u64(8)) & u64(0x00FF00FF00FF00FF)
        word = (word * u64(100 * 2**16 + 1) >> u64(16)) & u64(0x0000FFFF0000FFFF)
        word = word * u64(10000 * 2**32 + 1) >> u64(32)
        value = value * _POWERS_OF_TEN[u64(count)] + np.int64(word)
        offset += count
        if count < 8:
            return value, offset


@inlined
def _hash_name(text: Bytes, offset: int, end: int) -> Any:
    """Hash `text[offset:end]`. Names of up to eight bytes cannot collide."""
    key = u64(0)
    while offset < end:
        word = _load_word(text, offset) << u64(64 - 8 * min(end - offset, 8))
        key = (key ^ (key >> u64(29))) * u64(0x9E3779B97F4A7C15) + word
        offset += 8
    return key


@inlined
def _parse_number_suffix(
    text: Bytes, start: int, offset: int, value: float, digits: int, decimals: int
) -> tuple[float, int]:
    """Parse an exponent, nan or inf. The returned end is -1 for an invalid number."""
    if offset == start:
        letters = (_load_word(text, offset) | u64(0x202020)) & u64(0xFFFFFF)
        end = _find_field_end(text, offset)
        if letters == _NAN and (
            end == offset + 3 or _get_byte(text, offset + 3) == ord("(")
        ):  # Windows prints nan(ind)
            return np.nan, end
        return np.inf, end if letters == _INF and end - offset in (3, 8) else -1
    if not 0 < digits <= _MAX_DIGITS:
        return value, -1
    power = -float(decimals)
    letter = _get_byte(text, offset) | 0x20
    if letter in (_E, _D):  # Fortran writes 1.0D+00
        sign = _get_byte(text, offset + 1)
        first = offset + 1 + ((sign == _MINUS) | (sign == _PLUS))
        exponent, offset = _parse_digits(text, first, 0.0)
        if offset == first:
            return value, -1
        power += -exponent if sign == _MINUS else exponent
    if power < -308:
        value = value / 1e308 / _POWERS_OF_TEN[int(min(-power - 308, 308))]
    elif value != 0:
        value = (
            np.inf
            if power > 308
            else value * _POWERS_OF_TEN[int(power)]
            if power >= 0
            else value / _POWERS_OF_TEN[int(-power)]
        )
    return value, offset


@inlined
def _parse_number(text: Bytes, offset: int) -> tuple[float, int]:
    """Return the value and its end (-1 if invalid). Up to 15 digits times 1e±22 round exactly as in `float`."""
    sign = _get_byte(text, offset)
    start = offset + ((sign == _MINUS) | (sign == _PLUS))
    value, offset = _parse_digits(text, start, 0.0)
    digits, decimals = offset - start, 0
    if _get_byte(text, offset) == _POINT:
        first = offset + 1
        value, offset = _parse_digits(text, first, value)
        decimals = offset - first
        digits += decimals
    if _get_byte(text, offset) <= _SPACE and 0 < digits <= _MAX_DIGITS:
        value /= _POWERS_OF_TEN[u64(decimals)]
    else:
        value, offset = _parse_number_suffix(text, start, offset, value, digits, decimals)
    return -value if sign == _MINUS else value, offset


@inlined
def _get_name_index(key: Any, line: int, names: NDArray[np.int64], slots: NDArray[np.uint64]) -> int:
    """Return the index of a name, adding it if it is new; -1 beyond MAX_SPECIES."""
    slot = ((key ^ (key >> u64(32))) * u64(0x9E3779B97F4A7C15) >> u64(40)) % u64(NAME_SLOTS)
    while slots[slot, 1] and slots[slot, 0] != key:
        slot = (slot + u64(1)) % u64(NAME_SLOTS)
    if not slots[slot, 1] and names[0] < MAX_SPECIES:
        names[0] += 1
        names[names[0]] = line
        slots[slot, 0], slots[slot, 1] = key, names[0]
    return np.int64(slots[slot, 1]) - 1  # type: ignore[return-value]


@inlined
def _store_field(text: Bytes, offset: int, end: int, line: int, column: int, row: Any, outputs: Any) -> int:
    """Parse and store `text[offset:end]` according to its column kind. Returns a status code."""
    positions, ids, radii, species, names, slots = outputs
    if column == IGNORED:
        return OK
    if column == NAME:
        species[row] = index = _get_name_index(_hash_name(text, offset, end), line, names, slots)
        return TOO_MANY_NAMES if index < 0 else OK
    value, offset = _parse_number(text, offset)
    if offset != end:
        return NOT_A_NUMBER
    if column <= Z:
        positions[row, column] = value
    elif column == RADIUS:
        radii[row] = value
    elif abs(value) < 2.0**53 and np.int64(value) == value:
        ids[row] = np.int64(value)
    else:
        return NOT_AN_INTEGER
    return OK


@kernel
def parse_rows(
    text: Bytes, offset: int, stop: int, columns: Bytes, exact: bool, row: int, outputs: Any
) -> tuple[int, ...]:
    """Parse the lines of `text[offset:stop]` as the rows from `row` on, skipping blank and comment lines.

    `outputs` holds positions, ids, radii, species; the name count followed by the start of each name's first
    line; and a hash table of (key, index + 1) for the names. Unless `exact`, a line may have extra columns and
    quoted strings. Returns a status code, the start of the first unconsumed line, and the next row.
    """
    while row < len(outputs[0]) and offset < stop:
        line = offset
        offset = _skip_spaces(text, offset)
        if not _ends_row(_get_byte(text, offset)):
            for index in range(len(columns)):
                # Finding the end independently of parsing lets the CPU overlap several fields.
                end = _find_field_end(text, offset)
                if not exact and _get_byte(text, offset) == _QUOTE:
                    end = _find_field_end(text, _skip_quoted_string(text, offset))
                if end == offset:
                    return TOO_FEW_COLUMNS, line, row
                status = _store_field(text, offset, end, line, columns[u64(index)], u64(row), outputs)
                if status:
                    return status, line, row
                offset = _skip_spaces(text, end)
            if exact and not _ends_row(_get_byte(text, offset)):
                return TOO_MANY_COLUMNS, line, row
            row += 1
        offset = _skip_line(text, offset)
    return OK, offset, row


@kernel
def skip_rows(text: Bytes, offset: int, stop: int, row_count: int) -> tuple[int, int]:
    """Skip up to `row_count` rows as `parse_rows` counts them. Returns the new position and the remaining count."""
    while row_count and offset < stop:
        row_count -= not _ends_row(_get_byte(text, _skip_spaces(text, offset)))
        offset = _skip_line(text, offset)
    return offset, row_count
