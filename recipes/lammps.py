"""Run LAMMPS from an initial configuration, and cache the trajectory."""

import hashlib
import os
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path

import ase.io
import numpy as np
from ase import Atoms

PROJECT_DIRECTORY = Path(__file__).parent.parent
CACHE_DIRECTORY = PROJECT_DIRECTORY / "build" / "recipes"
DUMP_INTERVAL = 200  # steps
_HEADER = """
units metal
dimension 3
boundary p p p
atom_style charge
read_data start.data
neighbor 1 bin
neigh_modify every 1 delay 0
compute unwrapped all property/atom xu yu zu
fix mean all ave/atom 10 15 {interval} c_unwrapped[*]
dump out all custom {interval} out.dump id type xu yu zu f_mean[*]
dump_modify out sort id delay 1
"""


def simulate(start: Atoms, script: str, files: Mapping[str, str] = {}) -> list[Atoms]:
    """Return one frame per DUMP_INTERVAL steps of a periodic simulation in metal units.

    Parameters
    ----------
    start
        The initial configuration, with a lower triangular cell. Atom types number its elements alphabetically.
    script
        The commands that follow `read_data`.
    files
        Further input files, as text by name.

    Returns
    -------
    Copies of `start` with new positions and cell. `arrays["mean_positions"]` averages over the last 150 steps.
    """
    start = start.copy()
    start.wrap()
    inputs = {"in": _HEADER.format(interval=DUMP_INTERVAL) + script, **files}
    key = repr((inputs, start.numbers.tolist(), start.positions.round(4).tolist(), start.cell.round(4).tolist()))
    cache_path = CACHE_DIRECTORY / f"{hashlib.sha256(key.encode()).hexdigest()[:20]}.npz"
    if not cache_path.exists():
        _run_lammps(start, inputs, cache_path)
    frames = []
    with np.load(cache_path) as stored:
        for cell, columns in zip(stored["cells"], stored["columns"].astype(float), strict=True):
            frames.append(start.copy())
            frames[-1].cell, frames[-1].positions = cell, columns[:, :3]
            frames[-1].set_array("mean_positions", columns[:, 3:])
    return frames


def _run_lammps(start: Atoms, inputs: Mapping[str, str], output_path: Path) -> None:
    program = shutil.which("lmp", path=PROJECT_DIRECTORY / ".engines/bin") or shutil.which("lmp")
    if program is None:
        raise SystemExit("this recipe requires LAMMPS: put lmp on the PATH, or run .ci/engines")
    environment = {"LAMMPS_POTENTIALS": "/usr/share/lammps/potentials", "OMP_NUM_THREADS": "1", **os.environ}
    with tempfile.TemporaryDirectory() as directory:
        start.write(Path(directory, "start.data"), "lammps-data", atom_style="charge")
        for name, text in inputs.items():
            Path(directory, name).write_text(text)
        command = [program, "-in", "in", "-suffix", "opt", "-log", "none"]
        process = subprocess.run(command, cwd=directory, env=environment, capture_output=True, text=True)
        if process.returncode:
            raise RuntimeError(f"LAMMPS failed:\n{process.stdout[-1000:]}{process.stderr[-1000:]}")
        frames = ase.io.read(Path(directory, "out.dump"), ":", "lammps-dump-text")
    columns = [np.column_stack([f.positions, *(f.arrays[f"f_mean[{axis}]"] for axis in (1, 2, 3))]) for f in frames]
    output_path.parent.mkdir(parents=True, exist_ok=True)
    np.savez(output_path, cells=[frame.cell.array for frame in frames], columns=np.float32(columns))
