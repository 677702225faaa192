"""Heat copper until it melts and cool it until it freezes. Print both temperatures, and plot the hysteresis loop.

phasewatch serve --model crystals &
python lammps_hysteresis.py            # requires matplotlib; writes hysteresis.png
"""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from lammps import lammps

from phasewatch_client.lammps import attach

EVERY = 200
# Name, initial and final temperature in kelvin, and steps. Cooling is slow where nuclei form, or a glass would result.
RAMPS = [("heating", 500, 1750, 20_000), ("quenching", 1750, 800, 6000), ("cooling", 800, 500, 60_000)]


def write_potential(path):
    """Tabulate the tight-binding potential of Cleri and Rosato (1993) for copper, with a smooth cutoff."""
    distance, density = np.linspace(0, 5, 2001), np.linspace(0, 100, 2001)
    fraction = np.clip(5 - distance, 0, 1)
    taper, strain = fraction**3 * (10 - 15 * fraction + 6 * fraction**2), distance / 2.556 - 1
    pair_energy = 2 * 0.0855 * np.exp(-10.96 * strain) * taper
    columns = [-np.sqrt(density), 1.224**2 * np.exp(-2 * 2.278 * strain) * taper, distance * pair_energy]
    header = f"\n\n\n1 Cu\n2001 {density[1]} 2001 {distance[1]} 5\n29 63.546 3.615 fcc"
    np.savetxt(path, np.concatenate(columns), header=header, comments="")


write_potential(Path("copper.eam.alloy"))
lmp = lammps(cmdargs=["-log", "none", "-screen", "none"])
lmp.commands_string("""
    units metal
    lattice fcc 3.63
    region box block 0 5 0 5 0 5
    create_box 1 box
    create_atoms 1 box
    pair_style eam/alloy
    pair_coeff * * copper.eam.alloy Cu
    neighbor 1 bin
    timestep 0.006
    velocity all create 1000 1 mom yes
    fix barostat all npt temp 500 500 0.3 iso 0 0 3
    run 1000
    reset_timestep 0
""")

figure, (energy_axes, fraction_axes) = plt.subplots(2, sharex=True, figsize=(6, 6), layout="constrained")
with attach(lmp, every=EVERY, run="hysteresis", model="crystals", labels=True, wait=True) as hook:
    for name, initial, final, step_count in RAMPS:
        start = lmp.extract_global("ntimestep")
        stop = start + step_count
        lmp.command(f"fix barostat all npt temp {initial} {final} 0.3 iso 0 0 3")
        rows = []
        for _ in range(start, stop, EVERY):
            lmp.command(f"run {EVERY} start {start} stop {stop} post no")
            if hook.sender.labels is None:
                raise SystemExit("no labels arrived; start `phasewatch serve --model crystals` first")
            crystal_labels = [hook.sender.classes.index(lattice) for lattice in ("fcc", "hcp", "bcc")]
            crystal_fraction = np.isin(hook.sender.labels.label, crystal_labels).mean()
            rows.append((lmp.get_thermo("temp"), lmp.get_thermo("pe") / lmp.get_natoms(), crystal_fraction))
        temperatures, energies, crystal_fractions = np.transpose(rows)
        energy_axes.plot(temperatures, energies, ".", label=name)
        fraction_axes.plot(temperatures, crystal_fractions, ".")

for event in hook.events:
    if event.kind == "transition":
        temperature = event.scalars["temperature"]
        print(f"{event.before} to {event.after} at {temperature:.0f} K (step {event.step})")
        for axes in (energy_axes, fraction_axes):
            axes.axvline(temperature, color="gray", linestyle="--")
energy_axes.set(ylabel="potential energy (eV/atom)")
energy_axes.legend()
fraction_axes.set(xlabel="temperature (K)", ylabel="fraction fcc, hcp or bcc")
figure.savefig("hysteresis.png", dpi=150)
