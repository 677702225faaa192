"""End-of-step values of LAMMPS formulas.

`fix print` evaluates them when velocities are synchronized with positions, and makes LAMMPS tally the energy and
virial on those steps. Unlike `fix ave/time`, it does not forbid `reset_timestep`.
"""

import os
import tempfile
from typing import Any

from phasewatch_client.lammps_feedback import remove_fixes

_PRINT_FIX = "phasewatch_scalars"


class ScalarLog:
    """Reads `formulas`, a mapping from scalar names to equal-style formulas, every `interval` steps."""

    def __init__(self, lmp: Any, formulas: dict[str, str], interval: int) -> None:
        self._lmp, self._names = lmp, list(formulas)
        line = " ".join(f"$({formula})" for formula in ("step", *formulas.values()))
        with tempfile.NamedTemporaryFile(prefix="phasewatch-") as file:
            lmp.command(f'fix {_PRINT_FIX} all print {interval} "{line}" append "{file.name}" screen no')
            self._file = os.fdopen(os.dup(file.fileno()), "r+b")

    def read_values(self, step: int) -> dict[str, float]:
        """Return the values of the next line for `step` on rank 0, or none if there is no such line."""
        fields = next((row for row in map(bytes.split, self._file) if row[:1] == [b"%d" % step]), [])
        if not self._file.peek(1):
            self._file.seek(0)
            self._file.truncate()
        return dict(zip(self._names, map(float, fields[1:]), strict=False))

    def close(self) -> None:
        self._file.close()
        if self._lmp.lmp:
            remove_fixes(self._lmp, _PRINT_FIX)
