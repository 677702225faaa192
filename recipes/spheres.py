"""Rebuild the shipped `spheres` model: `python -m recipes.spheres`. It learns from the frames of `crystals`."""

from collections.abc import Iterator

import numpy as np
from ase import Atoms
from numpy.random import Generator

from phasewatch import BondOrder
from phasewatch.model import StructureModel
from phasewatch.model.catalog import get_shipped_model_path
from recipes import crystals, variants
from recipes.descriptions import add_descriptions
from recipes.fitting import Architecture, Dataset, WeightedFrames, build_dataset, fit_model
from recipes.materials import TRAINING
from recipes.reference_labels import label_by_bond_correlation
from recipes.simulations import read_spheres, simulate_crystals, simulate_defects
from recipes.structures import get_targets, make_supercell, measure_spacing, scale_atoms, set_targets
from recipes.unknown_lattices import make_listed_cells

_NAMES = dict.fromkeys(crystals.CLASSES, "unknown") | {
    **{name: name for name in ("fcc", "hcp", "bcc")},
    **{"l1_0": "fcc", "l1_2": "fcc", "b2": "bcc", "disordered": "fluid", "icosahedral": "fluid", "surface": ""},
}


def generate_surfaces(random: Generator) -> WeightedFrames:
    """Generate free surfaces, whose particles keep the class of the bulk."""
    thermal = [frame for frames in simulate_crystals().values() for frame in frames]
    ideal = [variants.add_jitter(crystals.make_ideal(random), random, random.uniform(0, 0.08)) for _ in range(600)]
    for atoms in thermal + ideal:
        yield atoms[variants.sample_region(atoms, random)], 0.7


def generate_boundaries(random: Generator) -> WeightedFrames:
    """Generate grain boundaries again with more weight, because their averaged bond order resembles that of hot hcp."""
    for name, frames in simulate_defects().items():
        if name.endswith(("polycrystal", "columns")):
            host = TRAINING[name.split()[0]].lattice
            for frame in frames * 4:
                is_boundary = get_targets(frame) == "disordered"
                yield set_targets(frame, np.where(is_boundary, f"disordered|{host}", "")), 3


def generate_freezing(random: Generator) -> WeightedFrames:
    """Generate crystallizing hard spheres, in which a particle is crystalline by ten Wolde's criterion."""
    for frame in read_spheres("freezing"):
        yield from [(label_by_bond_correlation(frame), 3)] * 15


def generate_similar_lattices(random: Generator) -> WeightedFrames:
    """Generate with more weight the noisy lattices whose averaged bond order is closest to that of a class."""
    cells = make_listed_cells()
    for name in ("omega", "pyrochlore", "alpha manganese", "beta manganese"):
        lattice = set_targets(make_supercell(cells[name], 200), "unknown")
        for _ in range(40):
            atoms = variants.add_jitter(lattice, random, random.uniform(0.02, 0.07))
            yield variants.add_strain(atoms, random, 0.03), 6


def generate_examples() -> Iterator[Atoms]:
    """Generate the frames that describe the classes: the simulated spheres near melting, with a spacing of 1."""
    for name in ("fcc", "hcp", "bcc", "fluid"):
        frame = read_spheres(name)[0]
        yield set_targets(scale_atoms(frame, 1 / measure_spacing(frame)), name)


def fit_spheres(dataset: Dataset) -> StructureModel:
    """Fit to a `dataset` with the classes of `crystals`, whose other lattices become `unknown` at half the weight."""
    targets = variants.rename_classes(dataset.targets, _NAMES)
    dataset = Dataset(dataset.features, targets, dataset.weights * np.where(targets == "unknown", 0.5, 1))[
        targets != ""
    ]
    ordered = {name: name != "fluid" for name in ("fcc", "hcp", "bcc", "fluid")}
    return fit_model(BondOrder(), dataset, ordered, Architecture((40, 32), envelope_width=13), 50_000)


if __name__ == "__main__":
    generators = (
        *crystals.GENERATORS,
        generate_surfaces,
        generate_boundaries,
        generate_freezing,
        generate_similar_lattices,
    )
    model = fit_spheres(build_dataset(BondOrder(), generators))
    add_descriptions(model, generate_examples()).save(get_shipped_model_path("spheres"))
