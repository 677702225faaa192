"""Synthetic frames for the benchmarks."""

import numpy as np
from ase import Atoms

import phasewatch as pw
from phasewatch.samples import BETA_TO_ALPHA

RANDOM = np.random.default_rng(0)
FCC = np.array([[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]]) / 2


def make_fcc(cells: tuple[int, int, int]) -> pw.Frame:
    """Return an fcc crystal of `cells` with small random displacements, sorted and with ids as an engine sends it."""
    sites = _make_fcc_sites(cells)
    return pw.Frame(sites + np.random.default_rng(0).normal(0, 0.03, sites.shape), cells, ids=np.arange(len(sites)))


def make_hot_crystal(particle_count: int) -> pw.Frame:
    """Return shuffled fcc at unit density, whose displacements grow along x from a crystal's to a glass's."""
    cells = round((particle_count / 4) ** (1 / 3))
    sites = _make_fcc_sites((cells,) * 3)
    sites += RANDOM.normal(size=sites.shape) * (0.03 + 0.07 * sites[:, :1] / cells)
    return pw.Frame(RANDOM.permutation(sites) * 4 ** (1 / 3), [cells * 4 ** (1 / 3)] * 3)


def replicate_frame(frame: pw.Frame, copies: int) -> pw.Frame:
    """Return `copies` of `frame` along each axis, sorted and with ids."""
    shifts = np.indices((copies,) * 3).reshape(3, -1).T @ frame.cell
    positions, species = (frame.positions + shifts[:, None]).reshape(-1, 3), np.tile(frame.species_index, len(shifts))
    ids = np.arange(len(positions))
    return pw.Frame(positions, frame.cell * copies, True, species, ids=ids, species_names=frame.species_names)


def make_quartz(particle_count: int) -> pw.Frame:
    """Return shuffled copies of a quartz frame, with about `particle_count` atoms."""
    frame = next(iter(pw.read(BETA_TO_ALPHA)))
    replicated = replicate_frame(frame, max(1, round((particle_count / len(frame)) ** (1 / 3))))
    order = RANDOM.permutation(len(replicated))
    return pw.Frame(
        replicated.positions[order],
        replicated.cell,
        True,
        replicated.species_index[order],
        species_names=frame.species_names,
    )


def make_irregular_frames(particle_count: int) -> dict[str, pw.Frame]:
    """Return frames of about `particle_count` particles whose shapes are unfavorable to a uniform grid."""
    box, double = make_hot_crystal(particle_count), make_hot_crystal(2 * particle_count)
    side = box.cell[0, 0]
    lattice_constant = side / round((particle_count / 4) ** (1 / 3))
    tilt = np.tril(np.ones((3, 3)), -1) * lattice_constant * round(0.45 * side / lattice_constant)
    offsets = double.positions - double.cell[0, 0] / 2
    droplet = offsets[np.linalg.norm(offsets, axis=1) < double.cell[0, 0] / 2]
    gas = RANDOM.random((particle_count, 3)) * 10 * side
    return {
        "tilted cell": pw.Frame(box.positions, box.cell + tilt),
        "slab": pw.Frame(box.positions, [side, side, 10 * side]),
        "droplet in vacuum": pw.Frame(droplet, [100 * side] * 3),
        "droplet in a gas": pw.Frame(np.vstack([droplet, gas[: particle_count // 20]]), [10 * side] * 3),
        "dilute gas": pw.Frame(gas, [10 * side] * 3),
    }


def convert_to_atoms(frame: pw.Frame) -> Atoms:
    symbols = ["Ar"] * len(frame) if frame.species is None else frame.species.tolist()
    atoms = Atoms(symbols, frame.positions, cell=frame.cell, pbc=True)
    atoms.wrap()
    return atoms


def _make_fcc_sites(cells: tuple[int, int, int]) -> np.ndarray:
    return (np.indices(cells).reshape(3, -1).T[:, None] + FCC).reshape(-1, 3)
