"""Validation and conversion of Frame arguments."""

import numpy as np
import pytest

from phasewatch import Frame, InputError

PAIR = [[0, 0, 0], [1, 0, 0]]


@pytest.mark.parametrize("pbc", ["ppf", ["p", "p", "f"], ["T", "T", "F"]])
def test_boundary_letters_are_rejected(pbc):
    with pytest.raises(InputError, match="true or false"):
        Frame(PAIR, cell=[5, 5, 5], pbc=pbc)


@pytest.mark.parametrize(
    ("species", "expected"), [([b"Si", b"O"], ["Si", "O"]), ([2.0, 1.0], ["2", "1"]), (np.uint8([2, 1]), ["2", "1"])]
)
def test_species_are_converted_to_strings(species, expected):
    assert Frame(PAIR, species=species).species.tolist() == expected


@pytest.mark.parametrize(("select", "expected"), [("H", [False, True]), ("OW", [True, False]), ("O, H", [True, True])])
def test_selection_matches_species_and_atom_names(select, expected):
    frame = Frame(PAIR, species=["O", "H"], atom_names=["OW", "HW1"])
    assert frame.with_selection(select).selected.tolist() == expected


def test_empty_selection_lists_the_choices():
    with pytest.raises(InputError, match="has 1, 2"):
        Frame(PAIR, species=[1, 2]).with_selection("O")
