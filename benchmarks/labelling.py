"""Labelling from positions to labels, compared with other programs and with an MD step, on one core."""

import os
import re
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

import phasewatch as pw
from benchmarks.systems import convert_to_atoms, make_hot_crystal, make_quartz
from benchmarks.timing import Measurement, measure_best_seconds, pin_to_one_core

type Job = Callable[[], object]

LAMMPS = Path(__file__).parents[1] / ".engines/bin/lmp"
LENNARD_JONES_SCRIPT = """
lattice fcc 0.8442
region box block 0 20 0 20 0 20
create_box 1 box
create_atoms 1 box
mass 1 1
velocity all create 1.44 1
pair_style lj/cut 2.5
pair_coeff 1 1 1 1
neigh_modify delay 0 every 20 check no
fix move all nve
run 100
"""


def make_pyscal_job(frame: pw.Frame) -> Job:
    import pyscal3

    atoms = convert_to_atoms(frame)

    def compute_features() -> None:
        copy = atoms.copy()
        pyscal3.find_neighbors(copy, method="cutoff", cutoff="sann")
        pyscal3.steinhardt_parameter(copy, list(range(1, 13)), averaged=True)

    return compute_features


def make_ovito_job(modifier_name: str, frame: pw.Frame) -> Job:
    from ovito import modifiers
    from ovito.data import DataCollection

    def apply_modifier() -> None:
        data = DataCollection()
        data.create_particles(count=len(frame)).create_property("Position", data=frame.positions)
        data.create_cell(np.c_[frame.cell.T, np.zeros(3)], (True,) * 3)
        data.apply(getattr(modifiers, modifier_name)())

    return apply_modifier


def make_dscribe_job(frame: pw.Frame) -> Job:
    from dscribe.descriptors import ACSF

    atoms, widths = convert_to_atoms(frame), [[eta**-2, 0] for eta in pw.Laaf().etas]
    acsf = ACSF(species=["Si", "O"], r_cut=6, g2_params=widths, periodic=True)
    return lambda: acsf.create(atoms, centers=list(np.flatnonzero(atoms.numbers == 14)))


def make_freud_job(frame: pw.Frame) -> Job:
    import freud

    system = freud.Box.from_matrix(frame.cell.T), convert_to_atoms(frame).positions - frame.cell.sum(axis=0) / 2

    def compute_features() -> None:
        shells = freud.locality.FilterSANN().compute(system, {"num_neighbors": 32, "exclude_ii": True})
        freud.order.Steinhardt(list(range(1, 13)), average=True).compute(system, shells.filtered_nlist)

    return compute_features


def measure_md_step_seconds() -> float:
    """Return the time per atom and step of LAMMPS's standard Lennard-Jones benchmark."""
    command = [str(LAMMPS), "-log", "none"]
    log = subprocess.run(command, input=LENNARD_JONES_SCRIPT, text=True, capture_output=True, check=True).stdout
    seconds, step_count, atom_count = re.findall(r"Loop time of (\S+) on 1 procs for (\d+) steps with (\d+)", log)[0]
    return float(seconds) / int(step_count) / int(atom_count)


def measure() -> Iterator[Measurement]:
    os.environ.update(OMP_NUM_THREADS="1", OVITO_THREAD_COUNT="1")
    small, large, quartz = make_hot_crystal(4000), make_hot_crystal(100_000), make_quartz(30_000)
    template_matching = partial(make_ovito_job, "PolyhedralTemplateMatchingModifier")
    common_neighbors = partial(make_ovito_job, "CommonNeighborAnalysisModifier")
    with pin_to_one_core():
        for model_name, frame, peer_name, make_peer_job in (
            ("crystals", large, "OVITO's template matching", template_matching),
            ("crystals", large, "OVITO's adaptive CNA", common_neighbors),
            ("spheres", large, "OVITO's adaptive CNA", common_neighbors),
            ("spheres", small, "pyscal3's features", make_pyscal_job),
            ("spheres", small, "freud's features", make_freud_job),
            ("silica", quartz, "DScribe's features", make_dscribe_job),
        ):
            label_frame = partial(pw.load_model(model_name).label, frame)
            peer_seconds, seconds = measure_best_seconds(make_peer_job(frame), label_frame)
            name = f"`{model_name}`, {len(frame):,} particles"
            yield Measurement(name, seconds / len(frame) * 1e9, "ns per particle")
            yield Measurement(f"{name}, against {peer_name}", peer_seconds / seconds, "times faster")
        if LAMMPS.exists():
            step_seconds = min(measure_md_step_seconds() for _ in range(3))
            yield Measurement("one Lennard-Jones step of LAMMPS", step_seconds * 1e9, "ns per particle")
