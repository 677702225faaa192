"""Accuracy and cost of the shipped models beside OVITO: `python -m benchmarks.accuracy [SECTION...]`.

No potential or lattice here is used in training. The simulations need LAMMPS, and are cached like those of the recipes.
"""

import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import numpy as np
from ase import Atoms
from numpy.typing import NDArray
from ovito import modifiers

from benchmarks.timing import measure_best_seconds, pin_to_one_core
from phasewatch import load_model
from phasewatch_schemas.labels import SKIPPED
from recipes import materials, silica_simulations
from recipes.materials import Material, format_many_body, format_salt
from recipes.planar_structures import make_crystal, simulate_planar
from recipes.reference_labels import create_template_matching, run_modifier
from recipes.structures import convert_to_frame, get_targets, make_supercell
from recipes.unknown_lattices import make_held_out_cells
from recipes.variants import PARENT_LATTICES, add_jitter

type Rows = Iterator[Sequence[str]]

_WATER = "O O O 0.297284 1.884015 2.124872 24.673877 1.207943 -0.279667 7.111598 1.991526 4.011214 0 0\n"
MATERIALS = {
    "Pt": Material("fcc", format_many_body("eam", "Pt_u3.eam"), 2.77, 1500),
    "Lennard-Jones": Material("hcp", "pair_style lj/cut 6.25\npair_coeff * * 0.1 2.5", 2.75, 750),
    "Ta": Material("bcc", format_many_body("eam/alloy", "CuTa.eam.alloy Ta"), 2.86, 3200),
    "Ge": Material("cubic_diamond", format_many_body("tersoff", "Ge.tersoff Ge"), 2.45, 2500),
    "ice": Material("hex_diamond", format_many_body("sw", "water.sw O"), 2.7, 290, files={"water.sw": _WATER}),
    "ZnS": Material("zincblende", format_many_body("sw", "CdTeZnSeHgS0.sw Zn S"), 2.34, 2200),
    "CoAl": Material("b2", format_many_body("eam/alloy", "CoAl.eam.alloy Co Al"), 2.48, 1800),
    "KCl": Material("rocksalt", format_salt(1, 2400, 0.34), 3.2, 900),
}
TEMPERATURE_RANGES = (0, 0.5), (0.5, 0.7), (0.7, 0.85), (0.85, 0.95)  # fractions of the temperature of collapse


def label_atoms(model_name: str, atoms: Atoms, dimensions: int = 3) -> NDArray[np.str_]:
    """Return the class name of each analysed atom."""
    model = load_model(model_name)
    labels = model.label(convert_to_frame(atoms, dimensions)).label
    return np.array([*model.classes, "unknown"])[labels[labels != SKIPPED]]


def format_percent(matches: Iterable[NDArray[np.bool_]]) -> str:
    return f"{100 * np.concatenate(list(matches)).mean():.1f}"


def create_peers(material: Material) -> dict[str, modifiers.StructureIdentificationModifier]:
    """Return the methods of OVITO that apply to `material`, set up for its lattice and bond length."""
    lattice = PARENT_LATTICES.get(material.lattice, material.lattice)
    peers = {"template matching": create_template_matching(lattice, 0.15)}
    if "diamond" in lattice:
        peers["identify diamond"] = modifiers.IdentifyDiamondModifier()
        peers["CHILL+"] = modifiers.ChillPlusModifier(cutoff=1.3 * material.spacing)
    elif lattice != "simple_cubic":
        peers["adaptive CNA"] = modifiers.CommonNeighborAnalysisModifier()
    return peers


def measure_temperature() -> Rows:
    yield "Material", "Method", *(f"{low} to {high}" for low, high in TEMPERATURE_RANGES), "Melt"
    for name, material in MATERIALS.items():
        crystal = material.make_crystal(500)
        frames = material.simulate(crystal, material.format_stage(0.02, 1.8, 8000))
        collapse = int(np.argmin([*(materials.measure_bragg_order(frames, crystal) > 0.5), False]))
        assert collapse < len(frames), f"{name} did not melt"
        groups = [frames[round(low * collapse) : round(high * collapse)] for low, high in TEMPERATURE_RANGES]
        groups.append(materials.simulate_quench(material, 1200)[3:7])
        methods = {"`crystals`": partial(label_atoms, "crystals")}
        methods |= {peer: partial(run_modifier, modifier=modifier) for peer, modifier in create_peers(material).items()}
        title = f"{name}, `{material.lattice}`, {1.8 * material.melting_point * (collapse + 1) / len(frames):,.0f} K"
        for index, (method, label) in enumerate(methods.items()):
            lattice = PARENT_LATTICES.get(material.lattice, material.lattice) if index else material.lattice
            expected = [lattice] * len(TEMPERATURE_RANGES) + ["disordered"]
            cells = (format_percent(label(f) == e for f in group) for group, e in zip(groups, expected, strict=True))
            yield "" if index else title, method, *cells


def measure_unknown() -> Rows:
    amplitudes, random = (0, 0.03, 0.06), np.random.default_rng(0)
    yield "Lattice", *(f"Noise {amplitude}" for amplitude in amplitudes), "Commonest other label"
    for name, cell in make_held_out_cells().items():
        labels = [label_atoms("crystals", add_jitter(make_supercell(cell, 600), random, a)) for a in amplitudes]
        names, counts = np.unique([label for label in np.concatenate(labels) if label != "unknown"], return_counts=True)
        other = f"`{names[counts.argmax()]}`" if len(names) else ""
        yield name, *(format_percent([frame == "unknown"]) for frame in labels), other


def measure_silica() -> Rows:
    yield "Potential", "Phase", "Correct", "Unknown"
    for potential, material in silica_simulations.HELD_OUT.items():
        by_target: dict[str, list[NDArray[np.str_]]] = {}
        for frames in silica_simulations.simulate_phases(material).values():
            for frame in frames:
                by_target.setdefault(get_targets(frame)[0], []).append(label_atoms("silica", frame))
        for target, labels in sorted(by_target.items()):
            if "|" not in target:
                cells = (format_percent(frame == name for frame in labels) for name in (target, "unknown"))
                yield potential, f"`{target}`", *cells


def measure_planar() -> Rows:
    material = Material("hexagonal", "pair_style morse 5.5\npair_coeff * * 0.1 2 2.7", 2.8, 750, "")
    frames = simulate_planar(material, make_crystal("hexagonal", 1000), (0.05, 0.7, 2000), (4, 3, 1000))
    yield "Morse disks", "Correct"
    for name, expected, group in (("crystal", "hexagonal", frames[:10]), ("liquid", "disordered", frames[-3:])):
        yield name, format_percent(label_atoms("crystals-2d", frame, 2) == expected for frame in group)


def measure_cost() -> Rows:
    yield "Material", "Method", "Microseconds per atom", "Relative"
    random = np.random.default_rng(0)
    for name in ("Pt", "ice"):
        material = MATERIALS[name]
        atoms = material.simulate(material.make_crystal(500), material.format_stage(0.02, 1.8, 8000))[18].repeat(5)
        atoms = atoms[random.permutation(len(atoms))]
        jobs = {"`crystals`": partial(load_model("crystals").label, convert_to_frame(atoms))}
        jobs |= {peer: partial(run_modifier, atoms, modifier) for peer, modifier in create_peers(material).items()}
        with pin_to_one_core():
            seconds = measure_best_seconds(*jobs.values(), rounds=2)
        for method, duration in zip(jobs, seconds, strict=True):
            yield (
                f"{name}, {len(atoms):,} atoms",
                method,
                f"{1e6 * duration / len(atoms):.2f}",
                f"{duration / seconds[0]:.1f}",
            )


SECTIONS = {
    "temperature": measure_temperature,
    "unknown": measure_unknown,
    "silica": measure_silica,
    "planar": measure_planar,
    "cost": measure_cost,
}

if __name__ == "__main__":
    for section in sys.argv[1:] or SECTIONS:
        header, *rows = SECTIONS[section]()
        print(
            f"\n### {section}\n",
            *(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows)),
            sep="\n",
        )
