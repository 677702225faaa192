"""Rolling restart files, from which the state before each event is preserved."""

import glob
import shutil
from pathlib import Path

from phasewatch_schemas.labels import Event


class RollingRestarts:
    """The files RUN.rolling-STEP.SUFFIX in `directory`, written every `interval` steps.

    An event is confirmed an unknown time after its onset, so old files are thinned out rather than all deleted:
    their spacing doubles with their age, which leaves about log2(n) of n files.
    """

    def __init__(self, directory: Path, run: str, suffix: str, interval: int) -> None:
        directory.mkdir(parents=True, exist_ok=True)
        self.interval = interval
        self._directory, self._run, self._suffix = directory.resolve(), run, suffix

    def get_path(self, step: int | str) -> Path:
        return self._directory / f"{self._run}.rolling-{step}{self._suffix}"

    def delete_all(self) -> None:
        """Delete the rolling files of an earlier run with this name."""
        for step in self._find_steps():
            self.get_path(step).unlink()

    def delete_expired(self, current_step: int) -> None:
        """Delete the files that have expired at `current_step`. The earliest file never expires."""
        for step in self._find_steps()[1:]:
            index = step // self.interval
            lifetime = 2 * (index & -index)  # twice the largest power of two that divides the index
            if current_step // self.interval - index >= lifetime:
                self.get_path(step).unlink()

    def preserve_before(self, event: Event) -> Path:
        """Copy the last file from before the onset of `event`, and return the copy's path."""
        steps = [step for step in self._find_steps() if event.onset_step is not None and step < event.onset_step]
        if not steps:
            raise FileNotFoundError(f"no restart file precedes the {event.kind} at step {event.onset_step}")
        name = f"{self._run}.before-{event.kind}-{event.onset}.step-{steps[-1]}{self._suffix}"
        return shutil.copyfile(self.get_path(steps[-1]), self._directory / name)

    def _find_steps(self) -> list[int]:
        prefix = f"{self._run}.rolling-"
        paths = self._directory.glob(f"{glob.escape(prefix)}*{self._suffix}")
        return sorted(int(step) for path in paths if (step := path.stem.removeprefix(prefix)).isdecimal())
