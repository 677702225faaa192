"""The hook for an OpenMM Simulation."""

from pathlib import Path
from typing import Any

import numpy as np
import openmm
from openmm import unit

from phasewatch_client.hook import RaisingHook
from phasewatch_schemas.frame import Frame, expand_selection


class OpenMMReporter(RaisingHook):
    """A reporter in `simulation`. See `Hook` for the other parameters.

    Lengths are in angstroms and times in picoseconds. Scalars are in K, bar, kJ/mol and nm^3.
    """

    restart_suffix = ".xml"

    def __init__(self, simulation: Any, every: int, to: str | None = None, run: str = "run", **options: Any) -> None:
        selection = expand_selection(options.pop("select", None), options.get("species"))
        super().__init__(every, to, run, **options)
        self._simulation = simulation
        self._state: Any = None
        atoms = list(simulation.topology.atoms())
        species = [atom.element.symbol if atom.element else atom.name for atom in atoms]
        template = Frame(np.zeros((len(atoms), 3)), species=species, atom_names=[atom.name for atom in atoms])
        self._template = template.with_selection(selection)
        self._degrees_of_freedom = _count_degrees_of_freedom(simulation.system)
        self._open_for_rank()
        simulation.reporters.append(self)

    def describeNextReport(self, simulation: Any) -> dict[str, Any]:
        steps = self.every - simulation.currentStep % self.every
        return {"steps": steps, "periodic": None, "include": ["positions", "energy"]}

    def report(self, simulation: Any, state: Any) -> None:
        self._state = state
        self._handle_step(simulation.currentStep, self._build_frame)

    def _build_frame(self) -> Frame:
        is_periodic = self._simulation.system.usesPeriodicBoundaryConditions()
        return Frame(
            self._state.getPositions(asNumpy=True).value_in_unit(unit.angstrom),
            self._state.getPeriodicBoxVectors(asNumpy=True).value_in_unit(unit.angstrom) if is_periodic else None,
            species=self._template.species_index,
            species_names=self._template.species_names,
            selected=self._template.selected,
            step=self._simulation.currentStep,
            time=self._state.getTime().value_in_unit(unit.picosecond),
        )

    def _read_scalar(self, name: str) -> float | None:
        state, system, integrator = self._state, self._simulation.system, self._simulation.integrator
        match name:
            case "temperature" if hasattr(integrator, "computeSystemTemperature"):
                return integrator.computeSystemTemperature() / unit.kelvin
            case "temperature":
                energy = 2 * state.getKineticEnergy() / self._degrees_of_freedom
                return (energy / unit.MOLAR_GAS_CONSTANT_R).value_in_unit(unit.kelvin)
            case "pressure":
                barostats = [force for force in system.getForces() if hasattr(force, "computeCurrentPressure")]
                if not barostats:  # OpenMM computes no virial
                    return None
                pressure = barostats[0].computeCurrentPressure(self._simulation.context).value_in_unit(unit.bar)
                return float(np.mean(np.atleast_1d(pressure)[:3]))  # the diagonal, for an anisotropic barostat
            case "potential_energy":
                return state.getPotentialEnergy().value_in_unit(unit.kilojoule_per_mole)
            case "kinetic_energy":
                return state.getKineticEnergy().value_in_unit(unit.kilojoule_per_mole)
            case "volume":
                volume = state.getPeriodicBoxVolume().value_in_unit(unit.nanometer**3)
                return volume if system.usesPeriodicBoundaryConditions() else None
        return self._simulation.context.getParameter(name)

    def _write_restart(self, path: Path) -> None:
        self._simulation.saveState(str(path))

    def _detach_from_engine(self) -> None:
        self._simulation.reporters[:] = [reporter for reporter in self._simulation.reporters if reporter is not self]


def _count_degrees_of_freedom(system: Any) -> int:
    """Count as OpenMM's StateDataReporter does, so that the temperatures are equal."""
    is_mobile = [system.getParticleMass(index) > 0 * unit.dalton for index in range(system.getNumParticles())]
    constraints = map(system.getConstraintParameters, range(system.getNumConstraints()))
    constraint_count = sum(is_mobile[first] or is_mobile[second] for first, second, _ in constraints)
    removes_drift = any(isinstance(force, openmm.CMMotionRemover) for force in system.getForces())
    return 3 * sum(is_mobile) - constraint_count - 3 * removes_drift


attach = OpenMMReporter
