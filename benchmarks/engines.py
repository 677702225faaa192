"""The overhead of the LAMMPS hook. Requires `.ci/engines`."""

import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

from benchmarks.fixtures import run_daemon
from benchmarks.timing import Measurement

ROOT = Path(__file__).parents[1]
# Measures the fraction of the CPU time spent in the callback; run-to-run noise exceeds the overhead.
SCRIPT = '''
import sys, time
from lammps import lammps
from phasewatch_client.lammps import LammpsHook

class TimedHook(LammpsHook):
    seconds = 0
    def _on_end_of_step(self):
        start = time.thread_time()
        super()._on_end_of_step()
        self.seconds += time.thread_time() - start

endpoint, cells, steps = sys.argv[1:]
lmp = lammps(cmdargs=["-log", "none", "-screen", "none"])
lmp.commands_string(f"""
    lattice fcc 0.95
    region box block 0 {cells} 0 {cells} 0 {cells}
    create_box 1 box
    create_atoms 1 box
    mass 1 1
    velocity all create 0.6 1
    pair_style lj/cut 2.5
    pair_coeff 1 1 1 1
    fix move all nve""")
with TimedHook(lmp, 50, endpoint, cells) as hook:
    start = time.thread_time()
    lmp.command(f"run {steps}")
    print(hook.seconds / (time.thread_time() - start))
'''


def measure() -> Iterator[Measurement]:
    environment = {"OMP_NUM_THREADS": "1", "PYTHONPATH": f"{ROOT / 'clients'}:{ROOT / 'schemas'}"}
    with run_daemon("--model", "spheres") as (endpoint, directory):
        for cells, steps in (5, 5000), (10, 1000), (30, 150):
            command = [ROOT / ".engines/bin/python", "-c", SCRIPT, endpoint, str(cells), str(steps)]
            fraction = float(subprocess.check_output(command, cwd=directory, env=os.environ | environment))
            title = f"LAMMPS, Lennard-Jones, {4 * cells**3:,} atoms, every 50 steps: time in the hook"
            yield Measurement(title, 100 * fraction, "%")
