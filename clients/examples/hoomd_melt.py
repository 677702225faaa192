"""Melt a hard-sphere crystal with HOOMD-blue's Monte Carlo, and stop on the transition event.

phasewatch serve --model spheres &
python hoomd_melt.py
"""

import itertools
import math

import hoomd
import numpy as np

from phasewatch_client.hoomd import attach

CELLS, PACKING = 5, 0.46
sites = np.array([site for site in itertools.product(range(2 * CELLS), repeat=3) if sum(site) % 2 == 0])
length = (len(sites) * math.pi / 6 / PACKING) ** (1 / 3)

snapshot = hoomd.Snapshot()
snapshot.configuration.box = [length, length, length, 0, 0, 0]
snapshot.particles.N, snapshot.particles.types = len(sites), ["A"]
snapshot.particles.position[:] = ((sites + 0.5) / (2 * CELLS) - 0.5) * length

simulation = hoomd.Simulation(hoomd.device.CPU(), seed=1)
simulation.create_state_from_snapshot(snapshot)
simulation.operations.integrator = hoomd.hpmc.integrate.Sphere(default_d=0.05, nselect=1)
simulation.operations.integrator.shape["A"] = {"diameter": 1.0}

with attach(simulation, every=20, run="hoomd-melt", model="spheres", stop_on="transition", wait=True) as hook:
    simulation.run(50_000)
print(f"stopped at step {simulation.timestep} by {hook.stopped_by}")
