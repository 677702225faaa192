"""The hook for HOOMD-blue."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import hoomd

from phasewatch_client.hook import RaisingHook
from phasewatch_schemas.frame import Frame
from phasewatch_schemas.hoomd_box import convert_box_to_cell


class _CallbackAction(hoomd.custom.Action):
    flags = (hoomd.custom.Action.Flags.PRESSURE_TENSOR,)

    def __init__(self, callback: Callable[[int], None]) -> None:
        super().__init__()
        self._callback = callback

    def act(self, timestep: int) -> None:
        self._callback(timestep)


class HoomdHook(RaisingHook):
    """A writer in `simulation`. Particles are sent in tag order. See `Hook` for the other parameters."""

    restart_suffix = ".gsd"

    def __init__(self, simulation: Any, every: int, to: str | None = None, run: str = "run", **options: Any) -> None:
        super().__init__(every, to, run, **options)
        self._simulation = simulation
        self._open_for_rank(simulation.device.communicator.rank, simulation.device.communicator.num_ranks)
        self._thermo: Any = None
        if hoomd.version.md_built:
            self._thermo = hoomd.md.compute.ThermodynamicQuantities(hoomd.filter.All())
            simulation.operations.computes.append(self._thermo)
        self._writer = hoomd.write.CustomWriter(self.every, _CallbackAction(self._write_frame))
        simulation.operations.writers.append(self._writer)

    def _write_frame(self, step: int) -> None:
        snapshot = self._simulation.state.get_snapshot()  # an MPI collective
        self._handle_step(step, lambda: _convert_snapshot(snapshot, step))

    def _read_scalar(self, name: str) -> float | None:
        if name == "volume":
            return self._simulation.state.box.volume
        if self._thermo is None or not isinstance(self._simulation.operations.integrator, hoomd.md.Integrator):
            return None
        return getattr(self._thermo, "kinetic_temperature" if name == "temperature" else name)

    def _write_restart(self, path: Path) -> None:
        hoomd.write.GSD.write(self._simulation.state, str(path), mode="wb")

    def _detach_from_engine(self) -> None:
        operations = self._simulation.operations
        for container, operation in (operations.writers, self._writer), (operations.computes, self._thermo):
            if operation in container:
                container.remove(operation)


def _convert_snapshot(snapshot: Any, step: int) -> Frame:
    cell, origin = convert_box_to_cell(snapshot.configuration.box)
    return Frame(
        snapshot.particles.position,
        cell,
        species=snapshot.particles.typeid,
        species_names=snapshot.particles.types,
        step=step,
        origin=origin,
        dimensions=snapshot.configuration.dimensions,
    )


attach = HoomdHook
