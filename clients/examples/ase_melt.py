"""Heat copper in ASE, and stop when it melts.

phasewatch serve --model spheres &
python ase_melt.py
"""

import numpy as np
from ase import units
from ase.build import bulk
from ase.calculators.emt import EMT
from ase.md.langevin import Langevin

from phasewatch_client.ase import attach

atoms = bulk("Cu", a=3.75, cubic=True).repeat(3)
atoms.calc = EMT()
dynamics = Langevin(
    atoms, 8 * units.fs, temperature_K=4000, friction=0.001 / units.fs, fixcm=False, rng=np.random.default_rng(1)
)

with attach(dynamics, every=5, run="ase-melt", model="spheres", stop_on="transition", wait=True) as hook:
    dynamics.run(2000)
print(f"stopped at step {dynamics.nsteps} by {hook.stopped_by}")
