"""Derive species from the atom and residue names of molecular formats."""

import functools
import re
from collections import defaultdict
from typing import Any

import numpy as np
from ase.data import atomic_numbers
from numpy.typing import NDArray

from phasewatch.readers.line_reader import decode_text
from phasewatch.readers.paths import natural_sort_key

type Atom = tuple[str, str, str]  # residue name, atom name, and element if the file gives it


def build_species_arguments(residues: NDArray[np.bytes_], names: NDArray[np.bytes_], elements: Any = b"") -> Any:
    """Return the Frame arguments `species`, `species_names` and `atom_names`, given (N,) byte strings."""
    keys = residues + b"\n" + names + b"\n" + elements
    return _index_atoms(keys.tobytes(), keys.dtype)


@functools.lru_cache(maxsize=1)  # consecutive frames have the same atoms
def _index_atoms(keys: bytes, dtype: np.dtype[np.bytes_]) -> dict[str, Any]:
    distinct, inverse = np.unique(np.frombuffer(keys, dtype), return_inverse=True)
    atoms: list[Any] = [[field.strip() for field in decode_text(key).split("\n")] for key in distinct.tolist()]
    symbols = _guess_elements(atoms)
    species_names = sorted(set(symbols), key=natural_sort_key)
    return {
        "species": np.array([*map(species_names.index, symbols)], int)[inverse],
        "species_names": species_names,
        "atom_names": np.array([name for _, name, _ in atoms], np.str_)[inverse],
    }


def _guess_elements(atoms: list[Atom]) -> list[str]:
    letters_by_residue = defaultdict(set)
    for residue, name, _ in atoms:
        letters_by_residue[residue].add(_get_letters(name))
    return [
        element.capitalize() or _guess_element(name, letters_by_residue[residue]) for residue, name, element in atoms
    ]


def _guess_element(name: str, siblings: set[str]) -> str:
    """CA is calcium as an ion or in a salt, but carbon in an amino acid. A name without an element is kept."""
    letters = _get_letters(name)
    if letters in atomic_numbers:
        is_organic = any(other == "C" or (other[:1] == "C" and other not in atomic_numbers) for other in siblings)
        prefixes = "HOCNPS" if is_organic else "HO" if len(siblings) > 1 else ""
        if letters in name or letters in ("Cl", "Si", "Se") or letters[0] not in prefixes:
            return letters
    return letters[0] if letters[:1] in set("HBCNOFPS") else name


def _get_letters(name: str) -> str:
    return match[0].capitalize() if (match := re.search("[A-Za-z]+", name)) else ""
