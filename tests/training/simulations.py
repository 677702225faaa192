"""Short Lennard-Jones simulations in LAMMPS."""

import subprocess
import tempfile
from functools import cache
from pathlib import Path

from phasewatch import read
from tests.clients.engines import LMP
from tests.support import require_dependency

SCRIPT = """
units lj
lattice fcc 0.98
region box block 0 5 0 5 0 {length}
create_box 1 box
create_atoms 1 box
mass 1 1
pair_style lj/cut 2.2
pair_coeff * * 1 1
timestep 0.006
neigh_modify every 1 delay 0
{preparation}
dump out all custom 100 out.dump id x y z
dump_modify out sort id
fix move all nve
fix heat all langevin {temperatures} 0.3 1
run {step_count}
"""
MELT_ALL_BUT_SEED = """
region melt block INF INF INF INF 1.1 INF
group melt region melt
fix move melt nve
fix heat melt langevin 5 2 0.1 1
run 500
unfix move
unfix heat
"""


def run_lammps(**values):
    require_dependency(LMP.exists(), "LAMMPS")
    with tempfile.TemporaryDirectory() as directory:
        command = [LMP, "-screen", "none"]
        subprocess.run(command, input=SCRIPT.format(**values), text=True, cwd=directory, check=True)
        return list(read(Path(directory, "out.dump")))


@cache
def simulate_melting():
    """Return 41 frames: a perfect fcc lattice, a crystal up to frame 20 at least, and a liquid from frame 35."""
    return run_lammps(length=5, preparation="", temperatures="0.2 2.6", step_count=4000)


@cache
def simulate_growth():
    """Return 51 frames in which three fcc layers grow into their undercooled melt."""
    return run_lammps(length=12, preparation=MELT_ALL_BUT_SEED, temperatures="0.8 0.8", step_count=5000)
