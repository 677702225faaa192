"""Rebuild the shipped `crystals` model: `python -m recipes.crystals`."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from ase import Atoms
from numpy.random import Generator
from scipy.spatial import KDTree

from phasewatch.descriptors import BondOrder, LocalOrder
from phasewatch.model.catalog import get_shipped_model_path
from recipes import structures, unknown_lattices, variants
from recipes.descriptions import add_descriptions
from recipes.fitting import Architecture, WeightedFrames, build_dataset, fit_model
from recipes.icosahedra import make_mackay_icosahedron
from recipes.materials import TRAINING, Material
from recipes.reference_labels import label_amorphous, label_by_bond_correlation
from recipes.simulations import read_spheres, simulate_crystals, simulate_defects, simulate_melts
from recipes.structures import convert_to_frame, get_targets, make_supercell, scale_atoms, set_targets
from recipes.variants import PARENT_LATTICES, add_jitter, add_strain

# Icosahedral centers occur in every metallic liquid, so they do not count towards a nucleus.
CLASSES = {
    name: name not in ("icosahedral", "surface", "disordered")
    for name in (
        *("fcc", "hcp", "bcc", "simple_cubic", "cubic_diamond", "hex_diamond", "graphene", "icosahedral", "a15"),
        *("laves_c14", "laves_c15", "clathrate", *PARENT_LATTICES, "surface", "disordered"),
    )
}
ARCHITECTURE = Architecture(hidden_widths=(80, 48), envelope_width=13)


def vary_species(atoms: Atoms, random: Generator) -> Atoms:
    """Keep the species of a crystal, make them random, or add substitutions to a compound."""
    is_compound = bool(set(get_targets(atoms)) & set(PARENT_LATTICES))
    choice = random.random()
    if choice < (0.3 if is_compound else 0.5):
        return variants.randomize_species(atoms, random)
    if is_compound and choice > 0.8:
        return variants.add_substitutions(atoms, random)
    return atoms


def vary_crystal(atoms: Atoms, random: Generator, strain_probability: float = 0.4) -> Atoms:
    """Apply random species, strain, vacancies and surfaces to a periodic crystal."""
    atoms = vary_species(atoms, random)
    if random.random() < 0.12:
        atoms = variants.cut_surface(atoms, random)
    if random.random() < strain_probability:
        atoms = add_strain(atoms, random)
    return variants.add_vacancies(atoms, random, random.choice([0, 0, 0, 0.01, 0.025]))


def order_species(frame: Atoms, material: Material | None, random: Generator) -> Atoms:
    """Turn a simulated cubic element into a compound on the same sites, one time in three."""
    compounds = [name for name, parent in PARENT_LATTICES.items() if material and parent == material.lattice]
    if material is None or not compounds or random.random() > 1 / 3:
        return frame
    compound = replace(material, lattice=random.choice(compounds)).make_crystal(len(frame))
    sites = KDTree(compound.get_scaled_positions() % 1, boxsize=1)
    distances, rows = sites.query(material.make_crystal(len(frame)).get_scaled_positions())
    if distances.max() > 1e-3:
        return frame
    atoms = set_targets(frame, get_targets(compound))
    atoms.numbers = compound.numbers[rows]
    return atoms


def generate_thermal(random: Generator) -> WeightedFrames:
    """Generate variants of simulated crystals, with most weight on the hottest."""
    for name, frames in simulate_crystals().items():
        for index, frame in enumerate(frames):
            is_hot = index >= 0.4 * len(frames) or name.startswith("hot")
            is_metal = set(get_targets(frame)) <= {"fcc", "hcp", "bcc", "b2"}
            yield frame, 3 if is_hot and (is_metal or "faulted" in name) else 1.5
            for _ in range(2 if is_hot else 1):
                ordered = order_species(frame, TRAINING.get(name), random)
                yield vary_crystal(ordered, random, 0.25 if is_hot else 0.8), 1
    for name in ("fcc", "hcp", "bcc"):
        frame = set_targets(read_spheres(name)[0], name)
        yield from ((vary_crystal(frame, random, 0.1), 1) for _ in range(10))


def make_ideal(random: Generator) -> Atoms:
    """Return a random perfect crystal or stacking, within the range of its free parameters."""
    cells = structures.make_known_cells()
    name = random.choice([*cells, *["stacking"] * 3, "fcc", "hcp", "bcc", "graphene", "l1_0"])
    if name == "stacking":
        return structures.make_stacking(structures.sample_shifts(random), 5, random.random() < 0.5)
    ranges = {"hcp": (0.95, 1.14), "l1_0": (0.93, 1.06), "wurtzite": (0.98, 1.01), "graphene": (0.95, 1.4)}
    height = random.uniform(*ranges.get(name, (1, 1))) if random.random() < 0.7 else 1
    atoms = make_supercell(scale_atoms(cells[name], (1, 1, height)), 450)
    if name == "graphene":
        layer = np.round(atoms.get_scaled_positions()[:, 2] * 100).astype(int)
        atoms.positions += random.normal(0, random.choice([0, 1]), (101, 3))[layer] * (1, 1, 0)
        atoms = scale_atoms(atoms, (1, 1, random.choice([1, 3])))
        if random.random() < 0.3:  # boron nitride
            nearest_x = structures.find_nearest(atoms, 3)[1][..., 1]
            atoms.numbers = 1 + ((nearest_x**3).sum(axis=1) > 0)
    return atoms


def generate_jittered(random: Generator) -> WeightedFrames:
    """Generate variants of perfect crystals with generated thermal noise, down to none."""
    for _ in range(1800):
        ideal = make_ideal(random)
        amplitude = random.choice([0, random.uniform(0, 0.04), *random.uniform(0.02, 0.085, 2)])
        noise = add_jitter(ideal, random, amplitude).positions - ideal.positions
        ideal.arrays["noise"] = noise
        atoms = vary_crystal(ideal, random, 0.6)
        atoms.positions += atoms.arrays.pop("noise")
        yield atoms, 1


def generate_amorphous(random: Generator) -> WeightedFrames:
    """Generate liquids, glasses and gases, some with surfaces or other species."""
    fluid = label_amorphous(read_spheres("fluid")[0], is_hot=True)
    for frame in itertools.chain(*simulate_melts().values(), [fluid] * 10):
        yield from [(frame, 1.6)] * 2
        atoms = variants.randomize_species(frame, random)
        yield (variants.cut_surface(set_targets(atoms, "disordered"), random) if random.random() < 0.3 else atoms), 1
    # Metallic liquids near freezing are the most easily confused with crystals.
    for name, frames in simulate_melts().items():
        if name in TRAINING and "eam" in TRAINING[name].potential:
            yield from [(frame, 2.5) for frame in frames[2:8]] * 5
    for _ in range(60):
        gas = set_targets(Atoms("H500", random.random((500, 3)), cell=np.ones(3), pbc=True), "disordered")
        gas = variants.remove_overlaps(gas, random.uniform(0, 0.09))
        yield variants.randomize_species(gas, random), 1


def generate_icosahedra(random: Generator) -> WeightedFrames:
    """Generate the icosahedral centers of glasses, which are rare among their atoms, and Mackay icosahedra."""
    for frame in itertools.chain(*simulate_melts().values()):
        is_center = get_targets(frame) == "icosahedral"
        for _ in range(2 * is_center.any()):
            atoms = frame if random.random() < 0.5 else variants.randomize_species(frame, random)
            yield set_targets(add_strain(atoms, random, 0.03), np.where(is_center, "icosahedral", "")), 1
    for _ in range(80):
        cluster = make_mackay_icosahedron(random.integers(2, 6), random, random.uniform(0, 0.06))
        atoms = Atoms(f"H{len(cluster)}", cluster.positions + 10, cell=(20, 20, 20), pbc=True)
        atoms = variants.rename_targets(set_targets(atoms, cluster.species), {"twin": "hcp", "fivefold": "disordered"})
        is_center = np.arange(len(atoms)) == np.linalg.norm(cluster.positions, axis=1).argmin()
        atoms = variants.randomize_species(atoms, random)
        yield set_targets(atoms, np.where(is_center, "", get_targets(atoms))), 1
        yield set_targets(atoms, np.where(is_center, "icosahedral", "")), 20


def generate_defective(random: Generator) -> WeightedFrames:
    """Generate simulated defects, and crystals joined to a melt, to another grain or to another lattice."""
    for frame in itertools.chain(*simulate_defects().values()):
        for _ in range(max(2, len(frame) // 400)):
            yield variants.randomize_species(frame, random) if random.random() < 0.3 else frame, 1.5
        # Calling a boundary atom crystalline is the smaller error, so the crystal beside a defect gets more weight.
        yield (
            set_targets(
                frame, np.where(np.isin(get_targets(frame), [*PARENT_LATTICES.values(), "hcp"]), get_targets(frame), "")
            ),
            3,
        )
    for frame in read_spheres("freezing"):
        atoms = label_by_bond_correlation(frame)
        is_solid = get_targets(atoms) != "disordered"
        is_interface = ~is_solid & (is_solid[structures.find_nearest(atoms, 12)[0]].sum(axis=1) >= 3)
        yield from [(set_targets(atoms, np.where(is_interface, "fcc|hcp|disordered", get_targets(atoms))), 1)] * 3
    crystals, melts = simulate_crystals(), simulate_melts()
    for frames in [*crystals.values()] * 4:
        frame = frames[random.integers(len(frames))]
        melt = list(melts.values())[random.integers(len(melts))]
        second = set_targets(melt[random.integers(len(melt))], "disordered") if random.random() < 0.6 else frame
        if "graphene" not in get_targets(frame):
            yield variants.join_frames(frame, second, random), 0.7


def generate_unknown(random: Generator) -> WeightedFrames:
    """Generate other lattices, except those that resemble a class, and molecular water."""
    descriptor = BondOrder()

    def describe(atoms: Atoms) -> np.ndarray:
        return descriptor.describe(convert_to_frame(atoms))[:, :12]

    ideal = (add_strain(make_ideal(random), random, 0.15) for _ in range(700))
    known = KDTree(np.concatenate([describe(atoms)[random.integers(len(atoms), size=6)] for atoms in ideal]))
    listed = [(cell, 16, 1.2) for cell in unknown_lattices.make_listed_cells().values()]
    unlisted = [(cell, 2, 0.5) for cell in itertools.islice(unknown_lattices.generate_random_cells(random), 900)]
    for cell, frame_count, weight in listed + unlisted:
        lattice = set_targets(make_supercell(cell, 200), "unknown")
        if frame_count == 2 and np.median(known.query(describe(lattice)[:40])[0]) < 0.07:
            continue
        for _ in range(frame_count):
            amplitude = random.choice([0, *random.uniform(0, 0.08, 3)])
            atoms = add_strain(add_jitter(lattice, random, amplitude), random, 0.04)
            if random.random() < 0.2:
                atoms = variants.randomize_species(atoms, random)
            yield variants.cut_surface(atoms, random) if random.random() < 0.05 else atoms, weight
    for frame in (*simulate_crystals()["ice Ih"], *simulate_crystals()["ice Ic"], *simulate_melts()["ice Ic"]):
        for hydrogen_bonded in (True, False):
            water = unknown_lattices.add_hydrogen(frame, random, hydrogen_bonded)
            yield add_jitter(water, random, random.choice([0, random.uniform(0, 0.1)])), 1


def generate_examples(random: Generator) -> Iterator[Atoms]:
    """Generate the frames that describe the classes, with a spacing of 1: warm crystals, and a hard-sphere fluid."""
    for cell in structures.make_known_cells().values():
        yield add_jitter(make_supercell(cell), random, 0.04)
    slab = structures.make_stacking([1] * 6)
    slab.center(vacuum=5, axis=2)
    is_outer = np.isin(np.arange(len(slab)) * 6 // len(slab), (0, 5))
    yield set_targets(add_jitter(slab, random, 0.04), np.where(is_outer, "surface", ""))
    positions = np.vstack(
        [make_mackay_icosahedron(3, random, 0.03).positions + np.array([8 * x + 4, 4, 4]) for x in range(24)]
    )
    is_center = np.linalg.norm(positions % 8 - 4, axis=1) < 0.5
    clusters = Atoms(f"H{len(positions)}", positions, cell=(8 * 24, 8, 8), pbc=True)
    yield set_targets(clusters, np.where(is_center, "icosahedral", ""))
    yield set_targets(read_spheres("fluid")[0], "disordered")


GENERATORS = (
    generate_thermal,
    generate_jittered,
    generate_amorphous,
    generate_icosahedra,
    generate_defective,
    generate_unknown,
)


if __name__ == "__main__":
    model = fit_model(LocalOrder(), build_dataset(LocalOrder(), GENERATORS), CLASSES, ARCHITECTURE, 80_000)
    add_descriptions(model, generate_examples(np.random.default_rng(0))).save(get_shipped_model_path("crystals"))
