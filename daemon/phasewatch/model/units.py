"""Diagnose why a model recognizes nothing in a frame: another length unit, or molecules that need a selection."""

import numpy as np
from numpy.typing import NDArray

from phasewatch.patches import find_nearest
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import Frame

# Below 1.89, the ratio of angstroms to bohrs, and above the effect of temperature or pressure on a bond.
MAX_SPACING_RATIO = 1.6
MAX_CHEMICAL_RATIO = 4.0  # applies if the species differ too
_PATCH_SIZE = 512
_MAX_MOLECULE_SIZE = 20


def compute_nearest_distances(frame: Frame) -> NDArray[np.float64]:
    """Return the nearest-neighbor distances of up to 512 particles around the first particle of `frame`."""
    from scipy.spatial import KDTree

    offsets = find_nearest(frame, 0, _PATCH_SIZE)[1]
    return KDTree(offsets).query(offsets, 2)[0][:, 1]


def check_units(frame: Frame, spacing: float, same_species: bool) -> None:
    """Raise InputError if all bonds of `frame` are far shorter or longer than in training.

    Parameters
    ----------
    spacing
        The nearest-neighbor distance in training.
    same_species
        Whether `frame` has the species of the training frames; if not, bond lengths may differ more.
    """
    max_ratio = MAX_SPACING_RATIO if same_species else MAX_CHEMICAL_RATIO
    is_finite = np.isfinite(frame.positions).all() and (frame.cell is None or np.isfinite(frame.cell).all())
    if len(frame) < 2 or not is_finite:
        return
    shortest, median, longest = np.quantile(compute_nearest_distances(frame), (0.1, 0.5, 0.9))
    is_bonded = 0 < shortest <= longest < MAX_SPACING_RATIO * shortest  # a gas has no typical distance in any unit
    if is_bonded and not 1 / max_ratio < median / spacing < max_ratio:
        raise InputError(
            f"the frame seems to be in other units than the model's: its nearest neighbours are {median:.3g} apart,"
            f" and were {spacing:.3g} apart in training"
        )


def suggest_selection(frame: Frame) -> str:
    """Return advice to select one atom per molecule if `frame` consists of equal small molecules, else ""."""
    from ase.data import atomic_numbers
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components
    from scipy.spatial import KDTree

    if frame.species_index is None or len(frame.species_names) < 2 or frame.selected is not None or len(frame) < 20:
        return ""
    rows, offsets = find_nearest(frame, 0, _PATCH_SIZE)
    tree = KDTree(offsets)
    max_bond_length = 1.25 * np.quantile(tree.query(offsets, 2)[0][:, 1], 0.75)
    pairs = tree.query_pairs(max_bond_length, output_type="ndarray")
    molecules = connected_components(coo_array((np.ones(len(pairs)), pairs.T), (len(rows),) * 2), directed=False)[1]
    sizes = np.bincount(molecules)[molecules]
    size = np.bincount(sizes).argmax()
    # The patch's boundary cuts some molecules.
    if not 2 <= size <= _MAX_MOLECULE_SIZE or np.mean(sizes == size) < 0.6:
        return ""
    counts = np.bincount(frame.species_index[rows[sizes == size]]) * size / np.sum(sizes == size)
    candidates = [frame.species_names[index] for index in np.flatnonzero(np.abs(counts - 1) < 0.05)]
    # The heaviest element first, so that the massless site of a water model, such as MW or EP, is never suggested.
    candidates.sort(key=lambda name: -atomic_numbers.get(name, atomic_numbers.get(name[:1], 0)))
    example = f", as with --select {candidates[0]}" if candidates else " with --select"
    return f"the frame consists of molecules of {size} atoms: analyse one atom of each{example}"
