"""Write GROMACS input that heats 360 TIP4P molecules of hexagonal ice until they melt: start.gro, ice.top, ice.mdp."""

from pathlib import Path

import numpy as np
from ase.build import bulk
from ase.neighborlist import neighbor_list

TOPOLOGY = """
#include "oplsaa.ff/forcefield.itp"
#include "oplsaa.ff/tip4p.itp"
[ system ]
ice
[ molecules ]
SOL 360
"""
PARAMETERS = """
dt = 0.004
nsteps = 15000
nstxout-compressed = 150
coulombtype = reaction-field
rcoulomb = 0.85
rvdw = 0.85
gen-vel = yes
gen-temp = 200
gen-seed = 1
ld-seed = 1
tcoupl = v-rescale
tc-grps = System
tau-t = 0.5
ref-t = 200
annealing = single
annealing-npoints = 2
annealing-time = 0 60
annealing-temp = 200 420
"""

# The oxygen atoms form a wurtzite lattice; here O and S mark its two sublattices. Lengths are in nanometers.
lattice = bulk("OS", "wurtzite", a=0.45, c=0.735, u=0.375, orthorhombic=True).repeat((5, 3, 3))
centers, bonds = neighbor_list("iD", lattice, 0.3)
# Ice rules: one sublattice donates the bonds in the yz plane, and the other donates the rest.
is_donated = (np.abs(bonds[:, 0]) < 0.01) == (lattice.symbols == "O")[centers]
hydrogen_offsets = 0.35 * bonds[is_donated].reshape(-1, 2, 3)

rows = []
for molecule, (oxygen, offsets) in enumerate(zip(lattice.positions, hydrogen_offsets, strict=True), 1):
    sites = {"OW": oxygen, "HW1": oxygen + offsets[0], "HW2": oxygen + offsets[1], "MW": oxygen + 0.128 * sum(offsets)}
    for name, (x, y, z) in sites.items():
        rows.append(f"{molecule:5}SOL  {name:>5}{len(rows) + 1:5}{x:8.3f}{y:8.3f}{z:8.3f}")
box = " ".join(f"{length:.4f}" for length in lattice.cell.lengths())
Path("start.gro").write_text("\n".join(["ice", str(len(rows)), *rows, box, ""]))
Path("ice.top").write_text(TOPOLOGY)
Path("ice.mdp").write_text(PARAMETERS)
