"""Heat an argon crystal in OpenMM, and stop when it melts.

phasewatch serve --model spheres &
python openmm_melt.py
"""

import itertools

import numpy as np
import openmm
from openmm import app

from phasewatch_client.openmm import attach

CELLS, LATTICE_CONSTANT = 4, 0.56  # nm
sites = np.array([site for site in itertools.product(range(2 * CELLS), repeat=3) if sum(site) % 2 == 0])

system, topology, force = openmm.System(), app.Topology(), openmm.NonbondedForce()
system.setDefaultPeriodicBoxVectors(*np.eye(3) * CELLS * LATTICE_CONSTANT)
force.setNonbondedMethod(force.CutoffPeriodic)
force.setCutoffDistance(0.85)
residue = topology.addResidue("AR", topology.addChain())
for _ in sites:
    topology.addAtom("AR", app.element.argon, residue)
    system.addParticle(39.95)
    force.addParticle(0, 0.34, 0.996)
system.addForce(force)
system.addForce(barostat := openmm.MonteCarloBarostat(500, 150))
integrator = openmm.LangevinMiddleIntegrator(150, 0.2, 0.01)
barostat.setRandomNumberSeed(1)
integrator.setRandomNumberSeed(1)

simulation = app.Simulation(topology, system, integrator)
simulation.context.setPositions(sites * LATTICE_CONSTANT / 2)

with attach(simulation, every=50, run="openmm-melt", model="spheres", stop_on="transition", wait=True) as hook:
    simulation.step(20_000)
print(f"stopped at step {simulation.currentStep} by {hook.stopped_by}")
