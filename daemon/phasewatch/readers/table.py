"""Parse the particle table of a text format: one row per particle."""

import functools
import re
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phasewatch.readers import row_kernel
from phasewatch.readers.errors import FrameError, TruncatedFrameError
from phasewatch.readers.line_reader import LineReader, decode_text, quote_line
from phasewatch.readers.paths import natural_sort_key
from phasewatch_schemas.frame import MAX_SPECIES, Frame

_STATUS_MESSAGES = {
    row_kernel.TOO_FEW_COLUMNS: "has fewer than {} columns",
    row_kernel.TOO_MANY_COLUMNS: "has more than {} columns",
    row_kernel.NOT_A_NUMBER: "has a non-numeric value in a numeric column",
    row_kernel.NOT_AN_INTEGER: "has a non-integer id",
    row_kernel.TOO_MANY_NAMES: f"exceeds the limit of {MAX_SPECIES} species",
}
_FIELD = re.compile(r'"[^"]*"[^\0- ]*|[^\0- ]+')  # as the kernel splits a row
_MAX_HANDWRITTEN_ROWS = 16  # a table this short may be handwritten, with varying precision
_FLOAT32_DIGITS = 9  # truncation after this many digits changes no stored position


@dataclass
class Table:
    positions: NDArray[np.float64]
    ids: NDArray[np.int64] | None
    radii: NDArray[np.float32] | None
    species: NDArray[np.uint8] | None
    names: list[str]
    first_rows: list[list[str]]  # for each name, the fields of the first row that has it

    def to_frame(self, **header: Any) -> Frame:
        """Build the frame, with the species sorted so that their order is independent of the particle order."""
        names, order = _sort_names(tuple(self.names))
        species = self.species
        if species is not None and list(names) != self.names:
            species = np.frombuffer(bytearray(species.data).translate(order), np.uint8)
        return Frame(self.positions, species=species, species_names=names, ids=self.ids, radii=self.radii, **header)


@functools.lru_cache(maxsize=64)
def _sort_names(unsorted: tuple[str, ...]) -> tuple[tuple[str, ...], bytes]:
    """Return the distinct names in order, and a translation table from old to new indices."""
    names = tuple(sorted(set(unsorted), key=natural_sort_key if len(unsorted) > 1 else None))
    return names, bytes(map(names.index, unsorted)).ljust(256)


def skip_table(reader: LineReader, count: int) -> None:
    remaining = count
    while remaining:
        if not reader.fill_buffer():
            raise TruncatedFrameError(f"the file ends after {count - remaining:,} of {count:,} particles")
        reader.cursor, remaining = row_kernel.skip_rows(reader.array, reader.cursor, reader.end, remaining)


def read_table(
    reader: LineReader,
    count: int,
    columns: Sequence[int],
    *,
    exact: bool = False,
    recover: Callable[[LineReader, int], None] = skip_table,
) -> Table:
    """Consume `count` rows. `columns` holds the kind of each column; unless `exact`, extra columns are allowed.

    After a bad row, `recover` receives the remaining row count and advances to the next frame.
    """
    positions = (np.empty if row_kernel.Z in columns else np.zeros)((count, 3))
    ids = np.empty(count * (row_kernel.ID in columns), np.int64)
    radii = np.empty(count * (row_kernel.RADIUS in columns), np.float32)
    species = np.empty(count * (row_kernel.NAME in columns), np.uint8)
    names, slots = np.zeros(1 + MAX_SPECIES, np.int64), np.zeros((row_kernel.NAME_SLOTS, 2), np.uint64)
    outputs = positions, ids, radii, species, names, slots
    kinds = np.array(columns, np.uint8)
    first_rows: list[list[str]] = []
    row = 0
    while row < count:
        if not reader.fill_buffer():
            raise TruncatedFrameError(f"the file ends after {row:,} of {count:,} particles")
        status, reader.cursor, row = row_kernel.parse_rows(
            reader.array, reader.cursor, reader.end, kinds, exact, row, outputs
        )
        if status and reader.is_unterminated:
            reader.cursor = reader.end
            raise TruncatedFrameError(f"the file ends inside particle {row + 1:,} of {count:,}")
        if status:
            cause = _STATUS_MESSAGES[status].format(len(columns))
            error = FrameError(f"row {row + 1:,} of {count:,} {cause}: {quote_line(reader.peek_line())}")
            try:
                recover(reader, count - row)
            except TruncatedFrameError:
                if reader.cursor < reader.end:
                    raise
            raise error
        for index in range(len(first_rows), names.item(0)):
            first_rows.append(_split_fields(reader.get_line_at(names.item(index + 1)), exact))
    if count and reader.is_unterminated:
        _check_last_field(reader, count, columns)
    return Table(
        positions,
        ids if row_kernel.ID in columns else None,
        radii if row_kernel.RADIUS in columns else None,
        species if row_kernel.NAME in columns else None,
        [fields[columns.index(row_kernel.NAME)] for fields in first_rows],
        first_rows,
    )


def _split_fields(line: str, exact: bool) -> list[str]:
    return line.split() if line.isascii() and (exact or '"' not in line) else _FIELD.findall(line)


def _check_last_field(reader: LineReader, count: int, columns: Sequence[int]) -> None:
    """Raise if an unterminated last value looks truncated in comparison with the previous rows."""
    *previous_lines, last = decode_text(reader.data[: reader.end - 1]).split("\n")[-count:]
    fields = last.split()
    if last[-1].isspace() or len(fields) != len(columns) or columns[-1] == row_kernel.IGNORED:
        return
    others = [row[-1] for line in previous_lines if len(row := line.split()) == len(fields)]
    if columns[-1] in (row_kernel.NAME, row_kernel.ID):
        is_complete = not any(other != fields[-1] and other.startswith(fields[-1]) for other in others)
        is_complete &= columns[-1] == row_kernel.NAME or fields[-1] not in others
    elif count <= _MAX_HANDWRITTEN_ROWS and reader.in_first_frame and len(fields[-1]) >= len(fields[-2].lstrip("-")):
        is_complete = True
    else:
        # %g drops a last zero, so one value in ten is a digit short. That is tolerated only in a
        # single-frame file, where an editor probably removed the line feed.
        is_complete = _has_same_precision(fields[-1], others or fields[-2:-1], tolerance=int(reader.in_first_frame))
    if not is_complete:
        raise TruncatedFrameError(
            f"the file seems to end inside the value {quote_line(fields[-1])} (if it is complete, add a line feed)"
        )


def _has_same_precision(value: str, others: list[str], tolerance: int) -> bool:
    if value in others and not any(other != value and other.startswith(value) for other in others):
        return True
    decimals = {len(other.partition(".")[2]) for other in others}
    if len(decimals) == 1 and min(decimals) > 2:  # a fixed format, such as %.6f or %.8e
        return len(value.partition(".")[2]) >= decimals.pop()
    if tolerance and len(value.partition(".")[2]) >= max(decimals):  # rounded to so many decimals
        return True
    return _count_significant_digits(value) >= min(
        statistics.median_high(map(_count_significant_digits, others)) - tolerance, _FLOAT32_DIGITS
    )


def _count_significant_digits(number: str) -> int:
    return len(re.sub(r"[eEdD].*|\D", "", number).lstrip("0"))
