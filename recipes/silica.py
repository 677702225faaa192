"""Rebuild the shipped `silica` model: `python -m recipes.silica`."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from ase import Atoms
from numpy.random import Generator

from phasewatch import Laaf, read
from phasewatch.model.catalog import get_shipped_model_path
from phasewatch.samples import list_silica_phases
from recipes import silica_simulations, structures, unknown_lattices, variants
from recipes.descriptions import add_descriptions
from recipes.fitting import Architecture, WeightedFrames, build_dataset, fit_model
from recipes.silica_simulations import make_coesite, make_cristobalite, make_quartz, make_stishovite, make_tridymite
from recipes.structures import find_nearest, get_targets, scale_atoms, set_targets

CLASSES = {
    name: name not in ("glass", "liquid")
    for name in (
        *("alpha_quartz", "beta_quartz", "alpha_cristobalite", "beta_cristobalite", "beta_tridymite"),
        *("coesite", "stishovite", "glass", "liquid"),
    )
}
ARCHITECTURE = Architecture(hidden_widths=(64, 48), envelope_width=16, fold_width=16, map_dims=7)
BOND_LENGTH = 1.6  # angstroms


@cache
def load_frames() -> list[Atoms]:
    """Return the simulations of every training potential, and the bundled BKS frames."""
    runs = [run for m in silica_simulations.TRAINING.values() for run in silica_simulations.simulate_phases(m).values()]
    random = np.random.default_rng(0)
    for name in ("BKS", "Tersoff", "Vashishta 1990", "Vashishta 1990") * 6:
        runs.append(silica_simulations.simulate_collapse(silica_simulations.TRAINING[name], random))
    for name, path in list_silica_phases("train") + list_silica_phases("train_extra"):
        runs.append([set_targets(Atoms(f.species, f.positions, cell=f.cell, pbc=True), name) for f in read(path)])
    return [frame for run in runs for frame in run]


def vary_lengths(atoms: Atoms, random: Generator) -> Atoms:
    """Apply the differences between potentials: a few percent of strain, and of the Si-O-Si angle."""
    return variants.add_strain(scale_atoms(atoms, random.uniform(0.975, 1.025)), random, 0.025)


def generate_simulated(random: Generator) -> WeightedFrames:
    for frame in load_frames():
        yield frame, 2
        yield vary_lengths(variants.add_jitter(frame, random, random.uniform(0, 0.02)), random), 1


def generate_voids(random: Generator) -> WeightedFrames:
    """Generate surfaces and voids. Beside one, a crystal may be called glass, but a glass is never a crystal."""
    for frame in load_frames():
        is_amorphous = not CLASSES[get_targets(frame)[0].split("|")[0]]
        if random.random() < (0.7 if is_amorphous else 0.1):
            atoms = variants.add_alternative(frame, np.ones(len(frame), bool), "glass" if is_amorphous else "unknown")
            if not is_amorphous and "quartz" in get_targets(frame)[0]:
                atoms = set_targets(atoms, "alpha_quartz|beta_quartz|unknown")
            yield vary_lengths(atoms[variants.sample_region(atoms, random)], random), 1


def generate_ideal(random: Generator) -> WeightedFrames:
    """Generate the crystallographic structures, with a range of tilts and with generated noise."""
    for _ in range(60):
        small_tilt, large_tilt = random.choice([0, random.uniform(0, 0.25)]), random.uniform(0.6, 1.3)
        for name, atoms in (
            ("alpha_quartz", make_quartz(large_tilt)),
            ("beta_quartz", make_quartz(small_tilt)),
            ("alpha_cristobalite", make_cristobalite(large_tilt)),
            ("beta_cristobalite", scale_atoms(make_cristobalite(small_tilt), random.uniform(1, 1.04))),
            ("beta_tridymite", scale_atoms(make_tridymite(), random.uniform(1, 1.04))),
            ("coesite", make_coesite()),
            ("stishovite", make_stishovite()),
        ):
            amplitude = random.choice([0, *random.uniform(0, 0.08, 2)])
            yield set_targets(vary_lengths(variants.add_jitter(atoms, random, amplitude), random), name), 0.6


def make_framework(net: Atoms, random: Generator) -> Atoms:
    """Return silica with silicon on the four-connected `net`, and oxygen near the middle of each link."""
    silicon = structures.make_supercell(net, 150, random.uniform(3.02, 3.15))
    silicon.numbers[:] = 14
    nearest, vectors = find_nearest(silicon, 4)
    rows, columns = np.nonzero(nearest > np.arange(len(silicon))[:, None])
    links = vectors[rows, columns]
    normals = np.cross(links, random.normal(size=links.shape))
    offsets = random.uniform(0.1, 0.45) * normals / np.linalg.norm(normals, axis=1, keepdims=True)
    positions = np.vstack([silicon.positions, silicon.positions[rows] + links / 2 + offsets])
    return set_targets(Atoms(f"Si{len(silicon)}O{len(rows)}", positions, cell=silicon.cell, pbc=True), "unknown")


def generate_unknown(random: Generator) -> WeightedFrames:
    """Generate zeolite-like frameworks, the fluorite structure, and wrong densities."""
    known, listed = structures.make_known_cells(), unknown_lattices.make_listed_cells()
    for _ in range(20):
        frames = [make_framework(net, random) for net in (known["clathrate I"], listed["sodalite"], listed["BC8"])]
        fluorite = structures.make_supercell(listed["fluorite"], 400, random.uniform(1.75, 1.95))
        fluorite.numbers = np.where(fluorite.numbers == 1, 14, 8)
        frames.append(set_targets(fluorite, "unknown"))
        yield from ((variants.add_jitter(atoms, random, random.uniform(0, 0.06)), 0.5) for atoms in frames)
    for frame in load_frames()[::8]:  # far from any density of silica, and a gas
        factor = random.choice([random.uniform(0.7, 0.87), random.uniform(1.15, 2)])
        yield set_targets(scale_atoms(frame, factor), "unknown"), 0.3
        gas = scale_atoms(frame, random.uniform(1, 6))
        gas.set_scaled_positions(random.random((len(gas), 3)))
        yield set_targets(gas, "unknown"), 0.3


def generate_examples(random: Generator) -> Iterator[Atoms]:
    """Generate the frames that describe the classes: the bundled BKS frames, and the one phase that they lack."""
    for name, path in dict(list_silica_phases("train")).items():
        frame = next(read(path))
        yield set_targets(Atoms(frame.species, frame.positions, cell=frame.cell, pbc=True), name)
    yield set_targets(variants.add_jitter(make_cristobalite(1), random, 0.05), "alpha_cristobalite")


GENERATORS = generate_simulated, generate_voids, generate_ideal, generate_unknown

if __name__ == "__main__":
    descriptor = Laaf("Si", ("Si", "O"))
    model = fit_model(descriptor, build_dataset(descriptor, GENERATORS), CLASSES, ARCHITECTURE, 40_000, BOND_LENGTH)
    add_descriptions(model, generate_examples(np.random.default_rng(0))).save(get_shipped_model_path("silica"))
