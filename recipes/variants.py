"""Random transformations that derive training frames from a crystal, and keep its targets valid."""

import itertools

import numpy as np
from ase import Atoms
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from recipes.structures import find_nearest, get_targets, measure_spacing, remove_overlaps, scale_atoms, set_targets

MAX_STRAIN = 0.1
# The class of each two-species class once the species are equal or random.
PARENT_LATTICES = {
    "rocksalt": "simple_cubic",
    "b2": "bcc",
    "l1_0": "fcc",
    "l1_2": "fcc",
    "zincblende": "cubic_diamond",
    "wurtzite": "hex_diamond",
}


def rename_classes(targets: np.ndarray, new_names: dict[str, str]) -> np.ndarray:
    """Return `targets` with each class name replaced according to `new_names`; "" removes a class."""
    distinct, inverse = np.unique(targets.astype(str), return_inverse=True)
    renamed = ["|".join(dict.fromkeys(filter(None, (new_names.get(n, n) for n in t.split("|"))))) for t in distinct]
    return np.array(renamed, object)[inverse]


def rename_targets(atoms: Atoms, new_names: dict[str, str]) -> Atoms:
    return set_targets(atoms, rename_classes(get_targets(atoms), new_names))


def add_alternative(atoms: Atoms, mask: np.ndarray, name: str) -> Atoms:
    """Return `atoms` with `name` as a further acceptable class where `mask` is set."""
    targets = get_targets(atoms)
    return set_targets(atoms, np.where(mask & (targets != ""), targets + f"|{name}", targets))


def find_first_shell(atoms: Atoms) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return indices (N, 16) and vectors (N, 16, 3) of the nearest atoms, and a mask of those in the first shell."""
    nearest, vectors = find_nearest(atoms, 16)
    distances = np.linalg.norm(vectors, axis=2)
    return nearest, vectors, distances < 1.27 * distances[:, :3].mean(axis=1, keepdims=True)


def add_jitter(atoms: Atoms, random: Generator, amplitude: float, dimensions: int = 3) -> Atoms:
    """Displace atoms as heat does: by about `amplitude` spacings per axis, and least along the bonds."""
    nearest, vectors, is_bond = find_first_shell(atoms)
    lengths = np.linalg.norm(vectors, axis=2)
    directions = vectors / lengths[..., None]
    shifts = random.normal(size=(len(atoms), 3)) * (np.arange(3) < dimensions)
    shifts += random.uniform(0, 2) * shifts[nearest[:, :8]].mean(axis=1)
    for _ in range(random.integers(4)):  # steepest descent of springs along the bonds
        stretch = np.einsum("nbi,nbi->nb", shifts[nearest] - shifts[:, None], directions) * is_bond
        shifts += 0.8 * np.einsum("nb,nbi->ni", stretch, directions) / (is_bond.sum(axis=1, keepdims=True) + 1)
    atoms = atoms.copy()
    atoms.positions += shifts * amplitude * np.median(lengths[:, 0]) / shifts[:, :dimensions].std()
    return atoms


def add_strain(atoms: Atoms, random: Generator, max_strain: float = MAX_STRAIN, dimensions: int = 3) -> Atoms:
    """Apply tension or compression with a random Poisson's ratio, or shear, along a cell axis or a random one."""
    principal = np.array([1, -1, 0]) * 0.6 if random.random() < 0.2 else np.array([1, *-random.uniform(0, 0.45, 2)])
    principal *= max_strain * random.choice([-1, 1]) * np.sqrt(random.random())
    axes = np.eye(3)[[*random.permutation(dimensions), 2][:3]]
    if random.random() < 0.6:
        rotation = Rotation.random(rng=random) if dimensions == 3 else Rotation.from_euler("z", random.uniform(0, 7))
        axes = rotation.as_matrix()
    return scale_atoms(atoms, np.eye(3) + axes.T @ np.diag(principal) @ axes)


def add_vacancies(atoms: Atoms, random: Generator, fraction: float) -> Atoms:
    return atoms[random.random(len(atoms)) >= fraction]


def randomize_species(atoms: Atoms, random: Generator) -> Atoms:
    """Return a pure element or a random alloy of two to five species on the same sites."""
    atoms = rename_targets(atoms, PARENT_LATTICES)
    species_count = random.choice([1, 1, 1, 2, 2, 2, 3, 5])
    atoms.numbers = 1 + random.choice(species_count, len(atoms), p=random.dirichlet([3] * species_count))
    return atoms


def add_substitutions(atoms: Atoms, random: Generator) -> Atoms:
    """Add a few antisite defects to a compound, or a third species on one of its sublattices."""
    atoms = atoms.copy()
    species = np.unique(atoms.numbers)
    if random.random() < 0.5:
        swapped = random.random(len(atoms)) < 0.01
        atoms.numbers[swapped] = species.sum() - atoms.numbers[swapped]
    else:
        atoms.numbers[(atoms.numbers == random.choice(species)) & (random.random(len(atoms)) < random.random())] = 99
    return atoms


def sample_region(atoms: Atoms, random: Generator, dimensions: int = 3) -> np.ndarray:
    """Return the mask of a slab, a wire, a ball, or the complement of one, in a periodic frame."""
    fractions = (atoms.get_scaled_positions()[:, :dimensions] + random.random(dimensions)) % 1 - 0.5
    if random.random() < 0.5:
        miller_indices = random.permutation([1, *random.choice([-1, 0, 0, 1], dimensions - 1)])
        return (fractions @ miller_indices + random.random()) % 1 < 0.6
    distances = np.linalg.norm(fractions[:, random.permutation(dimensions)[: random.integers(2, 4)]], axis=1)
    return distances < random.uniform(0.38, 0.46) if random.random() < 0.7 else distances > random.uniform(0.25, 0.35)


def cut_surface(atoms: Atoms, random: Generator) -> Atoms:
    """Remove part of a periodic frame. Crystalline atoms that lose a fifth of their first shell become `surface`."""
    is_kept = sample_region(atoms, random)
    nearest, _, is_bond = find_first_shell(atoms)
    lost_fraction = (is_bond & ~is_kept[nearest]).sum(axis=1) / is_bond.sum(axis=1)
    is_crystal = ~np.isin(get_targets(atoms), ["", "disordered"])
    atoms = add_alternative(atoms, is_crystal & (~is_kept[nearest]).any(axis=1), "surface")
    # One missing bond also describes the neighbor of a vacancy, so it takes several missing atoms.
    is_surface = is_crystal & (lost_fraction > 0.2) & ((~is_kept[nearest]).sum(axis=1) >= 4)
    is_surface &= ~np.isin(get_targets(atoms), ["unknown|surface"])
    return set_targets(atoms, np.where(is_surface, "surface", get_targets(atoms)))[is_kept]


def join_frames(first: Atoms, second: Atoms, random: Generator, dimensions: int = 3) -> Atoms:
    """Fill a region of `first` with randomly rotated `second`. Atoms at the interface may also be `disordered`."""
    if dimensions == 3:
        second = scale_atoms(second, (first.get_volume() / len(first) * len(second) / second.get_volume()) ** (1 / 3))
    rotation = Rotation.random(rng=random) if dimensions == 3 else Rotation.from_euler("z", random.uniform(0, 7))
    second = scale_atoms(second, rotation.as_matrix())
    shifts = np.array(list(itertools.product(*[(-2, -1, 0, 1)] * dimensions, *[(0,)] * (3 - dimensions))))
    positions = ((second.get_scaled_positions() + shifts[:, None]) @ second.cell).reshape(-1, 3)
    fractions = first.cell.scaled_positions(positions)[:, :dimensions] + 0.5
    rows = np.flatnonzero(((fractions >= 0) & (fractions < 1)).all(axis=1))
    filling = second[rows % len(second)]
    filling.positions = positions[rows]
    joined = first + filling
    joined.arrays["is_second"] = np.arange(len(joined)) >= len(first)
    joined = joined[sample_region(joined, random, dimensions) != joined.arrays["is_second"]]
    joined = remove_overlaps(joined, 0.8 * measure_spacing(first))
    is_second = joined.arrays.pop("is_second")
    # The filling is not periodic, so it has further boundaries on the faces of the cell.
    on_face = (np.abs(joined.get_scaled_positions()[:, :dimensions] - 0.5) < 1.2 / len(first) ** (1 / dimensions)).any(
        1
    )
    at_interface = (is_second[find_nearest(joined, 16 if dimensions == 3 else 6)[0]] != is_second[:, None]).any(axis=1)
    return add_alternative(joined, at_interface | (is_second & on_face), "disordered")
