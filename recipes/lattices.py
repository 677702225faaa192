"""Generated structures as frames whose species are the true classes, which bond order ignores."""

import itertools
from pathlib import Path

import numpy as np
from ase import Atoms
from numpy.random import Generator
from numpy.typing import ArrayLike

from phasewatch import Frame
from recipes.structures import get_targets, make_known_cells, make_stacking, make_supercell
from recipes.unknown_lattices import make_listed_cells

# Event-driven hard spheres; bcc is a Yukawa crystal from LAMMPS.
SPHERES_DIRECTORY = Path(__file__).parent / "data" / "spheres"


def get_true_classes(frame: Frame) -> ArrayLike:
    return frame.species


def assign_classes(frame: Frame, names: ArrayLike) -> Frame:
    """Return `frame` with `names`, one or one per particle, as its species."""
    return Frame(frame.positions, frame.cell, frame.pbc, np.broadcast_to(names, len(frame)))


def make_lattice_frame(cell: Atoms, name: str, particle_count: int = 500) -> Frame:
    """Return a supercell of about `particle_count` particles of the class `name`, with spacing 1."""
    atoms = make_supercell(cell, particle_count)
    return assign_classes(Frame(atoms.positions, atoms.cell.array), name)


def make_bcc_frame(particle_count: int = 500) -> Frame:
    return make_lattice_frame(make_known_cells()["bcc"], "bcc", particle_count)


def make_stacking_frame(shifts: ArrayLike, row_length: int = 7) -> Frame:
    """Return `structures.make_stacking` as a frame."""
    atoms = make_stacking(shifts, row_length)
    return Frame(atoms.positions, atoms.cell.array, species=get_targets(atoms).astype(str))


def make_other_cells() -> dict[str, Atoms]:
    """Return unit cells that are not fcc, hcp or bcc, by name."""
    known = make_known_cells()
    names = "simple_cubic", "cubic_diamond", "hex_diamond", "graphene", "a15", "laves_c14", "laves_c15"
    return {name.replace("_", " "): known[name] for name in names} | make_listed_cells()


def perturb_frame(frame: Frame, random: Generator, jitter: float, strain: float = 0, vacancies: float = 0) -> Frame:
    """Apply Gaussian displacements of `jitter` per axis and a random strain of about `strain`, and remove particles."""
    transform = np.eye(3) + random.normal(0, strain, (3, 3)) * (0.5 + 0.5 * np.eye(3))
    is_kept = random.random(len(frame)) >= vacancies
    positions = (frame.positions + random.normal(0, jitter, frame.positions.shape)) @ transform
    cell = None if frame.cell is None else frame.cell @ transform
    return Frame(positions[is_kept], cell, frame.pbc, frame.species[is_kept])


def cut_cluster(frame: Frame, random: Generator) -> Frame:
    """Return a ball, possibly with one flat face, cut from a periodic frame and placed in open space."""
    shifts = np.array(list(itertools.product((-1, 0, 1), repeat=3))) @ frame.cell
    fractions = (frame.positions @ np.linalg.inv(frame.cell) + random.random(3)) % 1 - 0.5
    positions = (fractions @ frame.cell + shifts[:, None]).reshape(-1, 3)
    radius = (random.uniform(200, 900) * abs(np.linalg.det(frame.cell)) / len(frame) / 4.19) ** (1 / 3)
    normal = random.choice([0, 0, 1, 1, random.random()], 3)
    normal[2] += 1e-9
    heights = positions @ normal / np.linalg.norm(normal)
    is_kept = (np.linalg.norm(positions, axis=1) < radius) & (heights < random.uniform(0.1, 1.2) * radius)
    return Frame(positions[is_kept], species=np.tile(frame.species, len(shifts))[is_kept])
