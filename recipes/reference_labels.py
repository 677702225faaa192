"""Targets for frames whose classes do not follow from construction, from the agreement of two of OVITO's methods."""

import numpy as np
from ase import Atoms
from numpy.typing import NDArray
from ovito import modifiers
from ovito.data import DataCollection
from scipy.special import sph_harm_y

from recipes.structures import find_nearest, get_targets, set_targets
from recipes.variants import PARENT_LATTICES, add_alternative, rename_targets

_COMMON_CLASSES = "disordered", "fcc", "hcp", "bcc", "icosahedral"
_CLASSES = {
    modifiers.CommonNeighborAnalysisModifier: _COMMON_CLASSES,
    modifiers.PolyhedralTemplateMatchingModifier: (
        *_COMMON_CLASSES,
        *("simple_cubic", "cubic_diamond", "hex_diamond", "graphene"),
    ),
    modifiers.IdentifyDiamondModifier: ("disordered", "cubic_diamond", *["disordered"] * 2, "hex_diamond")
    + ("disordered",) * 2,
    modifiers.ChillPlusModifier: (
        "disordered",
        "hex_diamond",
        "cubic_diamond",
        "disordered",
        "clathrate",
        "disordered",
    ),
}


def run_modifier(atoms: Atoms, modifier: modifiers.StructureIdentificationModifier) -> NDArray[np.object_]:
    """Return the class of each of the periodic `atoms` according to `modifier`, under the names of `crystals`."""
    data = DataCollection()
    data.create_particles(count=len(atoms)).create_property("Position", data=atoms.get_positions(wrap=True))
    data.create_cell(np.c_[atoms.cell.array.T, np.zeros(3)], (True,) * 3)
    data.apply(modifier)
    return np.array(_CLASSES[type(modifier)], object)[data.particles["Structure Type"][...]]


def create_template_matching(lattice: str, rmsd_cutoff: float) -> modifiers.PolyhedralTemplateMatchingModifier:
    """Return template matching with the templates that suit a material of the single-species `lattice`."""
    modifier = modifiers.PolyhedralTemplateMatchingModifier(rmsd_cutoff=rmsd_cutoff)
    for structure, name in zip(modifier.structures[1:], _CLASSES[type(modifier)][1:], strict=True):
        is_common = name in _COMMON_CLASSES and lattice in _COMMON_CLASSES
        structure.enabled = is_common or name == lattice or ("diamond" in name and "diamond" in lattice)
    return modifier


def label_by_agreement(atoms: Atoms, lattice: str) -> Atoms:
    """Return `atoms` with the class on which two methods agree as the target, or else with both classes."""
    matched = run_modifier(atoms, create_template_matching(lattice, 0.15))
    if lattice == "simple_cubic":
        second_method = create_template_matching(lattice, 0.1)
    else:
        second_method = (
            modifiers.IdentifyDiamondModifier() if "diamond" in lattice else modifiers.CommonNeighborAnalysisModifier()
        )
    second = run_modifier(atoms, second_method)
    return set_targets(atoms, np.where(matched == second, matched, matched + "|" + second))


def label_amorphous(atoms: Atoms, is_hot: bool) -> Atoms:
    """Label a liquid or glass: all `disordered` except icosahedral centers, which must be more regular if `is_hot`."""
    is_center, is_marginal = (
        run_modifier(atoms, create_template_matching("fcc", cutoff)) == "icosahedral"
        for cutoff in ((0.095, 0.11) if is_hot else (0.14, 0.155))
    )
    choices = np.array(["disordered", "icosahedral|disordered", "icosahedral"])
    return set_targets(atoms, choices[is_center.astype(int) + is_marginal])


def label_defective(atoms: Atoms, host: str, is_hot: bool) -> Atoms:
    """Label a simulated frame with boundaries, surfaces or a melt, using its time-averaged positions.

    Parameters
    ----------
    host
        The class of the perfect crystal.
    is_hot
        Whether thermal noise hides the defects, so that non-crystalline atoms next to a crystal may take its class.
    """
    averaged = atoms.copy()
    averaged.positions = atoms.arrays["mean_positions"]
    parent = PARENT_LATTICES.get(host, host)
    atoms = set_targets(atoms, get_targets(label_by_agreement(averaged, parent)))
    atoms = rename_targets(atoms, {"icosahedral": "icosahedral|disordered"})
    nearest, vectors = find_nearest(atoms, 24)
    targets = get_targets(atoms)
    is_crystal = np.array(["disordered" not in target for target in targets])
    if is_hot:
        atoms = set_targets(atoms, np.where(is_crystal, targets, "disordered"))
        for name in sorted(set(targets[is_crystal])):
            is_adjacent = ~is_crystal & ((targets == name)[nearest[:, :14]].sum(axis=1) >= 3)
            atoms = add_alternative(atoms, is_adjacent, name)
            atoms = set_targets(
                atoms, np.where(is_adjacent & (targets == f"{name}|disordered"), name, get_targets(atoms))
            )
    exposure = np.linalg.norm(vectors.mean(axis=1), axis=1) / np.linalg.norm(vectors, axis=2).mean(axis=1)
    if exposure.max() > 0.4:  # in a frame without vacuum, an off-center atom is no surface
        atoms = add_alternative(atoms, ~is_crystal & (exposure > 0.08), f"surface|{parent}")
        is_surface = ~is_crystal & (exposure > 0.3) & (is_crystal[nearest].sum(axis=1) >= 4)
        atoms = set_targets(atoms, np.where(is_surface, "surface", get_targets(atoms)))
    compounds = {"cubic_diamond": "zincblende", "hex_diamond": "wurtzite"} if "diamond" in parent else {parent: host}
    return atoms if parent == host else rename_targets(atoms, compounds)


def label_by_bond_correlation(atoms: Atoms) -> Atoms:
    """Label close-packed atoms by ten Wolde's criterion: q6 correlates above 0.7 with 7 of the 12 nearest neighbors."""
    nearest, vectors = find_nearest(atoms, 12)
    x, y, z = np.moveaxis(vectors, 2, 0)
    q6 = sph_harm_y(6, np.arange(-6, 7)[:, None, None], np.arctan2(np.hypot(x, y), z), np.arctan2(y, x)).mean(axis=2).T
    q6 /= np.linalg.norm(q6, axis=1, keepdims=True)
    is_solid = (np.einsum("im,inm->in", q6, q6[nearest].conj()).real > 0.7).sum(axis=1) >= 7
    return set_targets(atoms, np.where(is_solid, "fcc|hcp", "disordered"))
