"""The labelled simulations from which `crystals` and `spheres` learn."""

from functools import cache

import numpy as np
from ase import Atoms

from phasewatch import read
from recipes import materials
from recipes.lattices import SPHERES_DIRECTORY
from recipes.materials import TRAINING
from recipes.reference_labels import label_amorphous, label_defective
from recipes.variants import PARENT_LATTICES, rename_targets

type Runs = dict[str, list[Atoms]]


def read_spheres(name: str) -> list[Atoms]:
    """Return the frames of the run `name` in SPHERES_DIRECTORY."""
    return [
        Atoms(f"H{len(frame)}", frame.positions, cell=frame.cell, pbc=True)
        for frame in read(SPHERES_DIRECTORY / f"{name}.*")
    ]


@cache
def simulate_crystals() -> Runs:
    """Return perfect and faulted crystals from near 0 K to past the melting point."""
    random = np.random.default_rng(0)
    runs = {name: materials.simulate_heating(material) for name, material in TRAINING.items()}
    for name in ("Cu", "Au", "Mg", "Co", "Zr", "Fe", "V", "W", "dense Cu", "Yukawa"):
        stages = TRAINING[name].format_stage(0.88, 1.08 if name in ("Cu", "Au", "V", "Yukawa") else 0.98, 4000)
        runs[f"hot {name}"] = materials.simulate_heating(TRAINING[name], stages=stages)[1:]
    for name in ("Cu", "Co", "Al", "soft fcc", "Si", "ice Ic", "ice Ih", "CdTe"):
        frames = materials.simulate_faults(TRAINING[name], random)
        runs[f"faulted {name}"] = frames if name == "CdTe" else [rename_targets(f, PARENT_LATTICES) for f in frames]
    return runs


@cache
def simulate_melts() -> Runs:
    """Return liquids that are cooled to glasses."""
    names = "Cu", "Al", "soft fcc", "Mg", "Fe", "W", "Yukawa", "Si", "Tersoff Si", "ice Ic", "soft C15", "NaCl", "MgO"
    steps = dict.fromkeys((*names, "NiAl", "CdTe", "GaN", "SiC", "V", "Co", "Zr", "Ni3Al"), 2400) | {
        "CuZr": 7000,
        "Cu2Zr C15": 7000,
    }
    runs = {name: materials.simulate_quench(TRAINING[name], steps[name]) for name in steps}
    runs = {name: [label_amorphous(f, index < 8) for index, f in enumerate(frames)] for name, frames in runs.items()}
    # Annealing near the glass transition multiplies the icosahedra.
    alloy = TRAINING["Cu2Zr C15"]
    stages = alloy.format_stage(0.62, 0.48, 18_000, "iso 0 0 {damping}") + alloy.format_stage(0.45, 0.1, 2000)
    annealed = alloy.simulate(runs["Cu2Zr C15"][-8], stages)[20:]
    return runs | {"annealed Cu2Zr": [label_amorphous(frame, False) for frame in annealed]}


@cache
def simulate_defects() -> Runs:
    """Return melting crystals and fronts, and polycrystals and wires under tension."""
    random, runs = np.random.default_rng(1), {}

    def add_run(kind: str, name: str, frames: list[Atoms], hot_frame_count: int) -> None:
        host = TRAINING[name].lattice
        runs[f"{name} {kind}"] = [label_defective(f, host, i < hot_frame_count) for i, f in enumerate(frames)]

    for name in ("Cu", "soft fcc", "Mg", "Fe", "Si", "ice Ic", "ice Ih", "NaCl", "NiAl"):
        frames = materials.simulate_front(TRAINING[name], 6000 if "ice" in name else 2000)
        add_run("front", name, frames, len(frames))
    for name in ("Cu", "Al", "Mg", "Fe"):  # melting from within, which creates no stacking faults
        material = TRAINING[name]
        frames = material.simulate(material.make_crystal(900), material.format_stage(1.1, 1.45, 3000))
        add_run("melting", name, frames, len(frames))
        other_lattices = dict.fromkeys({"fcc", "hcp", "bcc"}, f"{material.lattice}|disordered") | {
            material.lattice: material.lattice
        }
        runs[f"{name} melting"] = [rename_targets(frame, other_lattices) for frame in runs[f"{name} melting"]]
    for name, columnar in [*((name, False) for name in ("Cu", "Al", "Mg", "Fe", "Si")), ("Cu", True), ("Au", True)]:
        frames = materials.simulate_polycrystal(TRAINING[name], random, columnar)
        add_run("columns" if columnar else "polycrystal", name, frames, 3)
    for name, temperature, is_round in (
        ("Cu", 0.25, True),
        ("Au", 0.3, False),
        ("Al", 0.6, True),
        ("Fe", 0.2, True),
        ("Co", 0.2, False),
        ("Si", 0.4, True),
    ):
        frames = materials.simulate_wire(TRAINING[name], temperature, is_round)
        add_run("wire", name, frames, len(frames) if temperature > 0.5 else 0)
    return runs
