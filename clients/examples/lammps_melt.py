"""Heat a Lennard-Jones crystal, and stop when it melts.

phasewatch serve --model spheres &
python lammps_melt.py                  # or: mpirun -np 2 python lammps_melt.py
"""

from lammps import lammps

from phasewatch_client.lammps import attach

lmp = lammps(cmdargs=["-log", "none", "-screen", "none"])
lmp.commands_string("""
    lattice fcc 0.95
    region box block 0 5 0 5 0 5
    create_box 1 box
    create_atoms 1 box
    mass 1 1
    velocity all create 0.6 1
    pair_style lj/cut 2.5
    pair_coeff 1 1 1 1
    neigh_modify every 1 delay 0
    fix heat all nvt temp 0.3 9.0 0.5
""")

with attach(lmp, every=50, run="lammps-melt", model="spheres", stop_on="transition", wait=True) as hook:
    lmp.command("run 10000")

if hook.sender:  # the first MPI rank
    print(f"stopped at step {lmp.extract_global('ntimestep')} by {hook.stopped_by}")
