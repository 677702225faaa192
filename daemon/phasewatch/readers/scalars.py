"""Per-frame scalars: their names, and log files that are joined to frames by step."""

import csv
import functools
import re
import threading
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from phasewatch.readers.line_reader import decode_text, quote_line
from phasewatch_schemas.errors import InputError

# The names that the simulation hooks use, by the names in files.
_STANDARD_NAMES = {
    alias: name
    for name, aliases in {
        "step": "timestep time_step",
        "time": "",
        "temperature": "temp kinetic_temperature",
        "pressure": "press",
        "potential_energy": "poteng pot_eng pe",
        "volume": "vol box_volume",
    }.items()
    for alias in (name, *aliases.split())
}
_MULTI_LINE_STEP = re.compile(r"-+ Step +(\d+) -+")
_MULTI_LINE_VALUE = re.compile(r"(\S+) *= *(\S+)")
_YAML_ROW = re.compile(r"(?:keywords:|-) \[(.*?),? *\]")
_STEP = re.compile(r"(?!\d{1,3}\.\d{3}$)\d+\.?\d*([eE]\+?\d+)?")  # in 1.000, the point may separate thousands
_HEAD_BYTES = 4096


@functools.lru_cache(maxsize=1024)
def normalize_scalar_name(name: str) -> str:
    """Drop a unit in parentheses, replace spaces and slashes, and map aliases such as "Temp" to standard names."""
    name = re.sub(r"[\s/\0]+", "_", re.sub(r"\s*\(.*\)$|\s+\[.*\]$", "", name.strip()))
    return _STANDARD_NAMES.get(name.lower(), name)


def parse_scalars(pairs: Iterable[tuple[str, str]]) -> dict[str, float]:
    """Return the numeric values of (name, text) `pairs` by normalized name."""
    scalars = {}
    for name, text in pairs:
        with suppress(ValueError):
            scalars[normalize_scalar_name(name)] = float(text)
    return {name: value for name, value in scalars.items() if name.strip(".")}


class ScalarLog:
    """The rows of a LAMMPS log or a table with a step column. A growing file is parsed incrementally."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._reset_state(b"")

    def _reset_state(self, head: bytes) -> None:
        self.last_step: int | None = None
        self._head, self._offset = head, 0
        self._rows: dict[int, tuple[list[str], list[str]]] = {}
        self._steps_before_reset: set[int] = set()
        self._ambiguous_steps: set[int] = set()
        self._names: list[str] = []
        self._delimiter = ""
        self._is_multi_line = self._has_dump = False

    def update(self, *, is_growing: bool) -> None:
        """Parse the new lines, or all lines if the file was rewritten."""
        with self._lock, self._path.open("rb") as file:
            head = file.read(_HEAD_BYTES)
            if not head.startswith(self._head) or file.seek(0, 2) < self._offset:
                self._reset_state(head)
            self._head = head
            file.seek(self._offset)
            for line in file:
                is_complete = line.endswith(b"\n")
                # LAMMPS flushes in the middle of lines, but a saved table may just lack its last line feed.
                if is_complete or not (is_growing or head.startswith(b"LAMMPS")):
                    for text in decode_text(line).splitlines():
                        self._parse_line(text.strip("\ufeff ").replace("\N{MINUS SIGN}", "-"))
                self._offset += len(line) * is_complete

    def get_scalars(self, step: int) -> dict[str, float]:
        """Return the last row for `step`, or {} if there is none."""
        if step in self._ambiguous_steps:
            raise InputError(f"step {step} occurs both before and after reset_timestep; keep only the dumped run")
        return parse_scalars(zip(*self._rows.get(step, ((), ())), strict=True))

    def _parse_line(self, line: str) -> None:
        if line.startswith("Loop time"):
            self._names, self._is_multi_line = [], False
        elif line.startswith("reset_timestep"):
            self._steps_before_reset = set(self._rows)
        elif re.match(r"dump\s", line) and not self._has_dump:  # no frame belongs to an earlier run
            self._has_dump, self._rows, self._steps_before_reset, self._ambiguous_steps = True, {}, set(), set()
        elif match := _MULTI_LINE_STEP.match(line):
            self._is_multi_line = True
            self._add_row(int(match[1]), [], [])
        elif self._is_multi_line and self.last_step is not None and not line.startswith("WARNING"):
            for name, value in _MULTI_LINE_VALUE.findall(line):
                self._rows[self.last_step][0].append(name)
                self._rows[self.last_step][1].append(value)
        else:
            match = _YAML_ROW.fullmatch(line)
            line = match[1].replace("'", "") if match else line
            if not self._parse_header(line) and self._names:
                self._parse_row(line)

    def _parse_header(self, line: str) -> bool:
        if "step" not in line.lower() or line.startswith("WARNING"):
            return False
        delimiter = next((character for character in "\t;," if character in line.strip()), "")
        names = [*map(normalize_scalar_name, _split_fields(line.lstrip("# "), delimiter))]
        is_header = "step" in names and not parse_scalars(zip(names, names, strict=True))
        if is_header:
            self._names, self._delimiter = names, delimiter
        return is_header

    def _parse_row(self, line: str) -> None:
        fields = _split_fields(line.replace(",", ".") if self._delimiter == ";" else line, self._delimiter)
        text = fields[self._names.index("step")].strip() if len(fields) == len(self._names) else ""
        # A log echoes its input, in which `variable s equal step` resembles a header and `variable T equal 300` a row.
        is_command = not self._delimiter and line[:1].isalpha()
        if _STEP.fullmatch(text) and not is_command and (step := float(text)).is_integer():
            self._add_row(int(step), self._names, fields)
        elif self._delimiter and len(fields) > 1 and re.match(r"\s*\d(?!.* [A-Za-z])", fields[0]):  # not "4 atoms, ..."
            raise InputError(f"expected {len(self._names)} values with an integer step, got {quote_line(line)}")

    def _add_row(self, step: int, names: list[str], values: list[str]) -> None:
        if step in self._steps_before_reset:
            self._ambiguous_steps.add(step)
        self._rows[step], self.last_step = (names, values), step


def _split_fields(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), []) if delimiter else line.split()


@functools.lru_cache(maxsize=8)
def _get_cached_log(path: Path) -> ScalarLog:
    return ScalarLog(path)


def load_log(name: str, *, is_growing: bool = False) -> ScalarLog:
    """Return the current content of the log file `name`. Unless `is_growing`, it must exist and have rows."""
    log = _get_cached_log(path := Path(name).absolute())
    if path.is_file():
        log.update(is_growing=is_growing)
    elif not is_growing:
        raise InputError("no such file")
    if log.last_step is None and not is_growing:
        raise InputError("no rows found; expected a LAMMPS log, or a UTF-8 table whose header has a Step column")
    return log
