"""Compress beta quartz until it transforms to alpha quartz, and receive the event while LAMMPS runs.

phasewatch serve --model silica &
python lammps_quartz.py
"""

from lammps import lammps

from phasewatch_client.lammps import attach

X = 0.2078  # the one free coordinate of beta quartz, space group P6(2)22
SILICON = [(1 / 2, 0, 0), (0, 1 / 2, 2 / 3), (1 / 2, 1 / 2, 1 / 3)]
OXYGEN = [(s * a * X, s * b * X, z) for s in (1, -1) for a, b, z in ((1, 2, 1 / 2), (-2, -1, 1 / 6), (1, -1, 5 / 6))]
A, C = 5.065, 5.48  # angstroms

lmp = lammps(cmdargs=["-log", "none", "-screen", "none"])
basis = " ".join(f"basis {x % 1} {y % 1} {z}" for x, y, z in SILICON + OXYGEN)
lmp.commands_string(f"""
    units metal
    atom_style charge
    lattice custom 1 a1 {A} 0 0 a2 {-A / 2} {A * 3**0.5 / 2} 0 a3 0 0 {C} {basis} origin 0.01 0.02 0.03
    region box block 0 {4 * A} 0 {2 * A * 3**0.5} 0 {3 * C} units box
    create_box 2 box
    create_atoms 2 box basis 1 1 basis 2 1 basis 3 1
    mass 1 28.085
    mass 2 15.999

    # The BKS potential, with damped shifted-force Coulomb and a core that is purely repulsive.
    set type 1 charge 2.4
    set type 2 charge -1.2
    pair_style hybrid/overlay buck 8 coul/dsf 0.25 8 lj/cut 2
    pair_coeff * * coul/dsf
    pair_coeff 1 2 buck 18003.7572 {1 / 4.87318} 133.5381
    pair_coeff 2 2 buck 1388.7730 {1 / 2.76} 175.0
    pair_coeff 1 2 lj/cut 1 1.15 {1.15 * 2 ** (1 / 6)}
    pair_coeff 2 2 lj/cut 1 1.65 {1.65 * 2 ** (1 / 6)}
    neighbor 1 bin
    neigh_modify every 1 delay 0

    timestep 0.002
    velocity all create 1000 1 mom yes
    fix thermostat all nvt temp 500 500 0.1
""")


def report_event(event):
    print(f"step {lmp.extract_global('ntimestep')}: {event.kind} from {event.before} to {event.after}")
    return event.after == "alpha_quartz"


with attach(lmp, every=25, run="quartz", model="silica", species={1: "Si", 2: "O"}, stop_on=report_event):
    lmp.command("run 500")
    lmp.command("unfix thermostat")
    lmp.command("fix barostat all npt temp 500 500 0.1 aniso 11000 11000 1.0")  # 1.1 GPa
    lmp.command("run 10000")
print(f"ended at step {lmp.extract_global('ntimestep')}")
