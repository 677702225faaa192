"""Conversion from ASE's Atoms, shared by the file reader and the ASE hook."""

from typing import Any

import numpy as np

from phasewatch_schemas.frame import Frame


def convert_atoms_to_frame(atoms: Any, step: int | None = None, time: float | None = None) -> Frame:
    """Return `atoms` as a Frame at `step` and `time`. An axis without a cell vector is not periodic."""
    _, first_atoms, species_index = np.unique(atoms.numbers, return_index=True, return_inverse=True)
    has_vector = atoms.cell.array.any(axis=1)
    return Frame(
        atoms.positions,
        atoms.cell.complete().array if has_vector.any() else None,
        atoms.pbc & has_vector,
        species_index,
        step=step,
        time=time,
        species_names=[atoms.symbols[int(atom)] for atom in first_atoms],
    )
