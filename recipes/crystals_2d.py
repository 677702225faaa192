"""Rebuild the shipped `crystals-2d` model: `python -m recipes.crystals_2d`."""

from collections.abc import Iterator

import numpy as np
from ase import Atoms
from numpy.random import Generator
from scipy.spatial import KDTree

from phasewatch.descriptors import LocalOrder
from phasewatch.model.catalog import get_shipped_model_path
from recipes import variants
from recipes.descriptions import add_descriptions
from recipes.fitting import Architecture, WeightedFrames, build_dataset, fit_model
from recipes.materials import Material, format_soft_spheres
from recipes.planar_structures import (
    SYMMETRIES,
    label_by_bond_angles,
    make_crystal,
    make_kagome,
    make_lattice,
    simulate_planar,
)
from recipes.structures import get_targets, scale_atoms, set_targets

CLASSES = {"hexagonal": True, "square": True, "honeycomb": True, "disordered": False}
SPACING = 2.75  # angstroms
MATERIALS = (
    Material("hexagonal", format_soft_spheres(), 2.72, 2100, ""),
    Material("hexagonal", "pair_style lj/cut 6.25\npair_coeff * * 0.1 2.5", 2.85, 1200, ""),
    Material("hexagonal", "pair_style yukawa 1.2 7\npair_coeff * * 250", SPACING, 4500, ""),
    Material(
        "honeycomb",
        "pair_style sw\npair_coeff * * bonds.sw H",
        SPACING,
        500,
        "",
        files={"bonds.sw": "H H H 0.3 2.45 1.8 23 1.2 -0.5 7.049556277 0.6022245584 4 0 0\n"},
    ),
)


def vary_frame(atoms: Atoms, random: Generator) -> Atoms:
    """Apply random species, strain, vacancies and edges."""
    atoms = variants.randomize_species(atoms, random)
    if random.random() < 0.3:  # particles at the edge of an image or of an island keep their class
        atoms = atoms[variants.sample_region(atoms, random, dimensions=2)]
    if random.random() < 0.5:
        atoms = variants.add_strain(atoms, random, dimensions=2)
    return variants.add_vacancies(atoms, random, random.choice([0, 0, 0, 0.02]))


def generate_simulated(random: Generator) -> WeightedFrames:
    """Generate crystals that melt, liquids that freeze into polycrystals, and annealed bicrystals."""
    for material in MATERIALS:
        crystal = make_crystal(material.lattice, 1000)
        frames = simulate_planar(material, crystal, (0.05, 1.3, 4000), (4, 2, 1000), (2, 0.5, 2000), (0.5, 0.1, 1000))
        for seed in range(3):
            grains = variants.join_frames(crystal, crystal, np.random.default_rng(seed), dimensions=2)
            frames += simulate_planar(material, grains, (0.6, 0.1, 1600))
        for frame in frames:
            yield from ((atoms, 2) for atoms in (frame, *(vary_frame(frame, random) for _ in range(3))))


def generate_jittered(random: Generator) -> WeightedFrames:
    """Generate perfect lattices with noise, also with two species, and their boundaries."""
    for name in list(SYMMETRIES) * 200:
        ideal = make_crystal(name, 400)
        amplitude = random.choice([0, *random.uniform(0, 0.1, 3)])
        atoms = variants.add_jitter(ideal, random, amplitude, dimensions=2)
        if random.random() < 0.25:
            atoms = variants.join_frames(atoms, atoms, random, dimensions=2)
            atoms.arrays["mean_positions"] = atoms.positions
            is_disordered = get_targets(label_by_bond_angles(atoms, name)) == "disordered"
            atoms = set_targets(
                atoms, np.where(is_disordered & (get_targets(atoms) != name), "disordered", get_targets(atoms))
            )
        elif random.random() < 0.3:  # ordered species, as in boron nitride or a checkerboard
            x, y = np.round(ideal.positions[:, :2] * 2).astype(int).T
            atoms.numbers = 1 + {"square": (x + y) // 2 % 2, "honeycomb": y % 3 == 2, "hexagonal": y // 2 % 2}[name]
            yield atoms, 1
            continue
        yield vary_frame(atoms, random), 1


def generate_fluids(random: Generator) -> WeightedFrames:
    """Generate gases and random packings of disks."""
    for _ in range(150):
        positions = np.pad(random.random((1500, 2)), ((0, 0), (0, 1)))
        gas = set_targets(Atoms("H1500", positions, cell=(1, 1, 1), pbc=True), "disordered")
        pairs = KDTree(positions, boxsize=1).query_pairs(random.uniform(0, 0.04), output_type="ndarray")
        is_kept = np.ones(len(gas), bool)
        for first, second in sorted(pairs.tolist()):
            is_kept[second] &= not is_kept[first]
        yield variants.randomize_species(gas[is_kept], random), 1


def generate_other_lattices(random: Generator) -> Iterator[Atoms]:
    """Generate the kagome lattice, elongated lattices, and tilings of squares with triangles or octagons."""
    a, b = 0.183, 1 / (2 + 2**0.5)
    yield from [make_kagome()] * 4
    yield from [make_lattice([(a, 0.5 + a), (-a, 0.5 - a), (0.5 + a, -a), (0.5 - a, a)], (1.932, 1.932), "unknown")] * 3
    yield from [make_lattice([(b, 0), (-b, 0), (0, b), (0, -b)], (2.414, 2.414), "unknown")] * 3
    yield from [make_lattice([(0, 0), (0, 0.268), (0.5, 0.5), (0.5, 0.768)], (1, 3.732), "unknown")] * 2
    yield from [make_lattice([(0, 0), (0.5, 0), (0, 0.5)], (2, 2), "unknown")] * 2
    for _ in range(6):
        yield make_lattice([(0, 0)], (1, random.uniform(1.4, 2.2)), "unknown")
        yield make_lattice([(0, 0), (0.5, 0.5)], (1, random.uniform(2.6, 4)), "unknown")


def generate_unknown(random: Generator) -> WeightedFrames:
    for lattice in generate_other_lattices(random):
        for amplitude in (0, *random.uniform(0, 0.08, 6)):
            yield vary_frame(variants.add_jitter(lattice, random, amplitude, dimensions=2), random), 0.7


def generate_examples(random: Generator) -> Iterator[Atoms]:
    """Generate the frames that describe the classes, with a spacing of 1: warm crystals, and a liquid of soft disks."""
    for name in SYMMETRIES:
        yield variants.add_jitter(make_crystal(name), random, 0.04, dimensions=2)
    liquid = simulate_planar(MATERIALS[0], make_crystal("hexagonal"), (4, 2, 2000))[-1]
    yield set_targets(scale_atoms(liquid, 1 / MATERIALS[0].spacing), "disordered")


if __name__ == "__main__":
    descriptor, generators = (
        LocalOrder(dimensions=2),
        (generate_simulated, generate_jittered, generate_fluids, generate_unknown),
    )
    model = fit_model(
        descriptor, build_dataset(descriptor, generators), CLASSES, Architecture((48, 24), 13, map_dims=2), 15_000
    )
    add_descriptions(model, generate_examples(np.random.default_rng(0))).save(get_shipped_model_path("crystals-2d"))
