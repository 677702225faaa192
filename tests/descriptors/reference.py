"""Slow float64 implementations of the descriptors, written directly from their definitions."""

import itertools

import numpy as np
from scipy.optimize import brentq
from scipy.special import sph_harm_y


def iter_sorted_bonds(frame, search_radius):
    """Yield each particle's neighbor rows, bond vectors and lengths, over all images within `search_radius`."""
    positions, shifts = frame.positions.astype(float), np.zeros((1, 3))
    if frame.pbc.any():
        inverse = np.linalg.inv(frame.cell)
        positions = positions - (np.floor(positions @ inverse) * frame.pbc) @ frame.cell
        counts = np.ceil(search_radius * np.linalg.norm(inverse, axis=0)).astype(int) * frame.pbc
        shifts = np.array(list(itertools.product(*(range(-n, n + 1) for n in counts)))) @ frame.cell
    images = (positions + shifts[:, None]).reshape(-1, 3)
    rows = np.tile(np.arange(len(positions)), len(shifts))
    for position in positions:
        lengths = np.linalg.norm(images - position, axis=1)
        order = np.argsort(lengths)
        order = order[lengths[order] > 0]
        yield rows[order], images[order] - position, lengths[order]


def compute_sann_radius(lengths, dimensions):
    for m in range(3, min(len(lengths), 64) + 1):
        shell = lengths[:m]
        if dimensions == 3:
            radius = shell.sum() / (m - 2)
        else:
            radius = brentq(lambda r, d=shell: np.arccos(np.minimum(d / r, 1)).sum() - np.pi, shell[0], 3 * shell[-1])
        if m == len(lengths) or radius < lengths[m]:
            return radius
    return 0.0


def find_shells(frame, search_radius, cutoff=None):
    """Return each particle's neighbor rows, bond vectors and shell radius."""
    shells = []
    for rows, vectors, lengths in iter_sorted_bonds(frame, search_radius):
        radius = cutoff or compute_sann_radius(lengths, frame.dimensions)
        assert radius <= search_radius or not frame.pbc.any()
        shells.append((rows[lengths < radius], vectors[lengths < radius], radius))
    return shells


def compute_harmonics(vectors, degree, dimensions):
    azimuth = np.arctan2(vectors[:, 1], vectors[:, 0])
    if dimensions == 2:
        return np.exp(1j * degree * azimuth)[None]
    polar = np.arccos(vectors[:, 2] / np.linalg.norm(vectors, axis=1))
    orders = np.arange(-degree, degree + 1)[:, None]
    return sph_harm_y(degree, orders, polar, azimuth) * np.sqrt(4 * np.pi / (2 * degree + 1))


def compute_local_order(frame, search_radius, cutoff=None):
    """Return the columns of LocalOrder by name. Those of BondOrder come first."""
    rows, vectors, radii = zip(*find_shells(frame, search_radius, cutoff), strict=True)
    radii, counts = np.array(radii), np.array([len(neighbors) for neighbors in rows])
    radii[counts == 0] = 0
    ratios = [np.linalg.norm(bonds, axis=1) / radius for bonds, radius in zip(vectors, radii, strict=True)]
    weights = [(1 - ratio) ** 2 / ((1 - ratio) ** 2).sum() for ratio in ratios]
    species = np.zeros(len(frame)) if frame.species is None else frame.species
    unlike = [(species[neighbors] != species[i]) / len(neighbors) for i, neighbors in enumerate(rows)]

    def sum_bonds(bond_weights, degree):
        pairs = zip(vectors, bond_weights, strict=True)
        return np.array([compute_harmonics(bonds, degree, frame.dimensions) @ weight for bonds, weight in pairs])

    def average(values):
        return np.array([values[[i, *neighbors]].mean(axis=0) for i, neighbors in enumerate(rows)])

    def norm(values):
        return np.linalg.norm(values, axis=1)

    own = {degree: sum_bonds([np.ones(count) / count for count in counts], degree) for degree in range(1, 13)}
    shell = {degree: sum_bonds(weights, degree) for degree in range(1, 7)}
    columns = {f"q{degree}": norm(average(own[degree])) for degree in own}
    columns["delta_r"] = [np.linalg.norm(v.mean(axis=0)) / r if r else 1 for v, r in zip(vectors, radii, strict=True)]
    columns |= {f"own_q{degree}": norm(own[degree]) for degree in own}
    columns |= {f"shell_q{degree}": norm(shell[degree]) for degree in shell}
    columns["coordination"] = [1 / (weight**2).sum() / 16 if len(weight) else 0 for weight in weights]
    columns["count"] = counts / 16
    columns["nearest"] = [ratio.min() if len(ratio) else 0 for ratio in ratios]
    columns["unlike"] = [fractions.sum() for fractions in unlike]
    columns |= {f"unlike_q{degree}": norm(sum_bonds(unlike, degree)) for degree in range(1, 5)}
    for degree in (4, 6, 8, 10, 12):
        product = np.vecdot(own[degree], average(own[degree])).real
        columns[f"alignment{degree}"] = product / (columns[f"own_q{degree}"] * columns[f"q{degree}"] + 0.01)
    around = {
        d: np.array([w @ shell[d][neighbors] for w, neighbors in zip(weights, rows, strict=True)]) for d in (3, 4)
    }
    columns |= {f"shell_neighbor_q{degree}": norm(around[degree]) for degree in around}
    columns |= {f"shell_alignment{degree}": np.vecdot(shell[degree], around[degree]).real for degree in around}
    for name in (
        *("delta_r", "own_q2", "own_q4", "own_q6", "shell_q2", "shell_q3", "shell_q4", "shell_q6"),
        *("coordination", "count", "nearest", "unlike", "unlike_q1", "unlike_q2", "unlike_q4"),
    ):
        columns[f"mean_{name}"] = average(np.array(columns[name]))
    columns["size"] = [radius / mean if radius else 1 for radius, mean in zip(radii, average(radii), strict=True)]
    return columns


def compute_bond_order(frame, search_radius, cutoff=None):
    return np.column_stack(list(compute_local_order(frame, search_radius, cutoff).values())[:13])


def compute_laaf(frame, center, species, average=6.0):
    etas = 0.45 * (6 / 0.45) ** (np.arange(50) / 50)
    names, bonds = frame.species, list(iter_sorted_bonds(frame, max(6.0, average)))
    is_center = np.full(len(frame), True) if center is None else names == center
    own = np.zeros((len(frame), len(species), 50))
    for (i, (rows, _, lengths)), (b, name) in itertools.product(enumerate(bonds), enumerate(species)):
        r = lengths[(lengths < 6) & (names[rows] == name), None]
        own[i, b] = (np.exp(-((r / etas) ** 2)) * (np.cos(np.pi * r / 6) + 1) / 2).sum(axis=0)
    means = [own[[i, *rows[(r < average) & is_center[rows]]]].mean(axis=0) for i, (rows, _, r) in enumerate(bonds)]
    return np.reshape(means, (len(frame), -1))[is_center]
