"""The hook for an ASE dynamics or optimizer."""

from pathlib import Path
from typing import Any

from ase import units
from ase.parallel import world

from phasewatch_client.hook import RaisingHook
from phasewatch_schemas.ase_atoms import convert_atoms_to_frame


class AseHook(RaisingHook):
    """An observer of `dynamics`. See `Hook` for the other parameters.

    Times are in picoseconds. Scalars are in K, GPa, eV and cubic angstroms.
    """

    restart_suffix = ".traj"

    def __init__(self, dynamics: Any, every: int, to: str | None = None, run: str = "run", **options: Any) -> None:
        super().__init__(every, to, run, **options)
        self._dynamics = dynamics
        self._atoms = getattr(dynamics.atoms, "atoms", dynamics.atoms)  # unwraps a cell filter
        self._open_for_rank(world.rank, world.size)
        dynamics.attach(self, self.every)

    def __call__(self) -> None:
        step = self._dynamics.nsteps
        time = self._dynamics.get_time() / (1000 * units.fs) if hasattr(self._dynamics, "get_time") else None
        self._handle_step(step, lambda: convert_atoms_to_frame(self._atoms, step, time))

    def _read_scalar(self, name: str) -> float | None:
        atoms = self._atoms
        if name == "temperature" and not hasattr(self._dynamics, "get_time"):
            return None
        if name in ("volume", "pressure") and atoms.cell.rank < 3:
            return None
        if name != "pressure":
            return getattr(atoms, f"get_{name}")()
        if "stress" not in getattr(atoms.calc, "implemented_properties", ()):
            return None
        return -atoms.get_stress(include_ideal_gas=True)[:3].mean() / units.GPa

    def _write_restart(self, path: Path) -> None:
        self._atoms.write(path)

    def _detach_from_engine(self) -> None:
        self._dynamics.observers[:] = [entry for entry in self._dynamics.observers if entry[0] is not self]


attach = AseHook
