"""Two-dimensional lattices, and their labelled simulations."""

import numpy as np
from ase import Atoms

from recipes.materials import RELAXATION, Material
from recipes.structures import find_nearest, scale_atoms, set_targets

SYMMETRIES = {"hexagonal": 6, "square": 4, "honeycomb": 3}  # equal to the number of nearest neighbors


def make_lattice(basis: list[tuple[float, float]], sides: tuple[float, float], target: str, count: int = 500) -> Atoms:
    """Repeat a rectangular cell with fractional `basis` into a near-square of about `count` atoms."""
    cell = Atoms(f"H{len(basis)}", scaled_positions=np.pad(basis, ((0, 0), (0, 1))), cell=(*sides, 40), pbc=True)
    repeats = np.round(np.sqrt(count * np.prod(sides) / len(basis)) / sides).astype(int)
    return set_targets(cell.repeat((*repeats, 1)), target)


def make_crystal(name: str, count: int = 500) -> Atoms:
    """Return the lattice of the class `name`, with spacing 1."""
    basis, sides = {
        "hexagonal": ([(0, 0), (0.5, 0.5)], (1, 3**0.5)),
        "square": ([(0, 0)], (1, 1)),
        "honeycomb": ([(0, 0), (0, 1 / 3), (0.5, 0.5), (0.5, 5 / 6)], (3**0.5, 3)),
    }[name]
    return make_lattice(basis, sides, name, count)


def make_kagome() -> Atoms:
    basis = [(0, 0), (0.5, 0), (0.25, 0.25), (0, 0.5), (0.5, 0.5), (0.75, 0.75)]
    return make_lattice(basis, (2, 2 * 3**0.5), "unknown")


def label_by_bond_angles(atoms: Atoms, name: str) -> Atoms:
    """Label by psi_n of the time-averaged positions, where n is the symmetry of the lattice `name`.

    An atom is crystalline if its psi_n is large and agrees with its neighbors'. In a frame with few such atoms they
    are a liquid's fluctuations, and in a frame with nearly all, the exceptions are a crystal's.
    """
    symmetry, averaged = SYMMETRIES[name], atoms.copy()
    averaged.positions = atoms.arrays["mean_positions"]
    nearest, vectors = find_nearest(averaged, 9)
    psi = np.exp(1j * symmetry * np.arctan2(vectors[:, :symmetry, 1], vectors[:, :symmetry, 0])).mean(axis=1)
    psi = psi**2 if symmetry == 3 else psi  # the two sublattices of a honeycomb have opposite signs
    order = (psi[nearest[:, : 9 if symmetry == 3 else 6]].mean(axis=1) * psi.conj()).real
    targets = np.array(["disordered", f"{name}|disordered", name], object)[np.digitize(order, (0.35, 0.62))]
    crystal_fraction = np.mean(targets == name)
    if crystal_fraction < 0.2:
        targets = np.where(order > 0.62, f"{name}|disordered", "disordered")
    elif crystal_fraction > 0.85 and np.mean(targets == "disordered") < 0.02:
        targets = np.where(order > 0.35, name, f"{name}|disordered")
    return set_targets(atoms, targets)


def simulate_planar(material: Material, start: Atoms, *stages: tuple[float, float, int]) -> list[Atoms]:
    """Return the labelled frames of `stages`, each a start and end temperature and a step count."""
    start = scale_atoms(start, material.spacing)
    script = RELAXATION
    for stage in stages:  # the thermostat's forces along z are cancelled
        script += material.format_stage(*stage).replace("run ", "fix plane all setforce NULL NULL 0\nrun ")
        script += "unfix plane\n"
    frames = material.simulate(start, script)[1:]
    return [label_by_bond_angles(frame, material.lattice) for frame in frames]
