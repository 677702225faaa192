"""The columns of `LocalOrder` and their formulas, for float32 scalars or `simd` vectors.

`features` is an array with one item per column. The first pass fills OWN_COLUMNS from a particle's own bonds, and
`finish_features` fills the others from sums over its neighbors.
"""

from typing import Any

import numpy as np

from phasewatch.compute import simd
from phasewatch.compute.jit import portable
from phasewatch.descriptors import formulas
from phasewatch.descriptors.formulas import MAX_DEGREE, SCALE

SHELL_DEGREE, UNLIKE_DEGREE = 6, 4  # the highest l of these channels
ALIGNMENT_DEGREES = (4, 6, 8, 10, 12)
_MEANS = (
    "delta_r", "own_q2", "own_q4", "own_q6", "shell_q2", "shell_q3", "shell_q4", "shell_q6", "coordination", "count",
    "nearest", "unlike", "unlike_q1", "unlike_q2", "unlike_q4",
)  # fmt: skip
COLUMNS = (
    *(f"q{degree}" for degree in range(1, MAX_DEGREE + 1)),
    "delta_r",
    *(f"own_q{degree}" for degree in range(1, MAX_DEGREE + 1)),
    *(f"shell_q{degree}" for degree in range(1, SHELL_DEGREE + 1)),
    *("coordination", "count", "nearest", "unlike"),
    *(f"unlike_q{degree}" for degree in range(1, UNLIKE_DEGREE + 1)),
    *(f"alignment{degree}" for degree in ALIGNMENT_DEGREES),
    *("shell_neighbor_q3", "shell_neighbor_q4", "shell_alignment3", "shell_alignment4"),
    *(f"mean_{name}" for name in _MEANS),
    "size",
)
COLUMN_COUNT = len(COLUMNS)
DELTA_R, OWN_Q, SHELL_Q, COORDINATION, COUNT, NEAREST, UNLIKE, UNLIKE_Q = map(
    COLUMNS.index, ("delta_r", "own_q1", "shell_q1", "coordination", "count", "nearest", "unlike", "unlike_q1")
)
ALIGNMENT, SHELL_NEIGHBOR_Q, SHELL_ALIGNMENT, MEANS, SIZE = map(
    COLUMNS.index, ("alignment4", "shell_neighbor_q3", "shell_alignment3", "mean_delta_r", "size")
)
# The columns that are summed over neighbors. In the first pass, SIZE holds the shell radius.
SUMMED_COLUMNS = (*map(COLUMNS.index, _MEANS), SIZE)
OWN_COLUMNS = (*SUMMED_COLUMNS, *(column for column in range(DELTA_R, ALIGNMENT) if column not in SUMMED_COLUMNS))
SHELL_PARTS = 16  # real numbers in the shell channel's q_3m and q_4m
_ZERO, _ONE, _PER_SIXTEEN, _ALIGNMENT_FLOOR = map(np.float32, [0, 1, 1 / 16, 0.01])


@portable
def compute_shell_weight(length: Any, radius: Any) -> Any:
    """Return the unnormalized weight of a bond in the shell channel."""
    gap = _ONE - length / radius
    return gap * gap


@portable
def invert_sum(value: Any) -> Any:
    """Return 1 / `value`, or 0 for an empty sum."""
    return simd.where(value > _ZERO, _ONE / value, _ZERO)


@portable
def get_shell_part_index(degree: int, m: int) -> int:
    """Return the index among SHELL_PARTS of the real part of q_lm, l = 3 or 4. An imaginary part precedes it."""
    return (degree - 3) * 7 + 2 * m


@portable
def fill_scalars(
    features: Any, bond_count: Any, radius: Any, min_length: Any, unlike_count: Any, weight_sum: Any, square_sum: Any
) -> None:
    """Fill the columns of the first pass that need no directions. `square_sum` is that of the shell weights."""
    features[COORDINATION] = weight_sum * weight_sum * invert_sum(square_sum) * _PER_SIXTEEN
    features[COUNT] = bond_count * _PER_SIXTEEN
    features[NEAREST] = simd.where(bond_count > _ZERO, min_length / radius, _ZERO)
    features[UNLIKE] = unlike_count * invert_sum(bond_count)
    features[SIZE] = simd.where(bond_count > _ZERO, radius, _ZERO)


@portable
def finish_features(
    features: Any, bond_count: Any, powers: Any, products: Any, column_sums: Any, own_shell: Any, neighbor_shell: Any
) -> None:
    """Fill the columns that depend on the neighbors.

    Parameters
    ----------
    features
        Holds OWN_COLUMNS.
    bond_count
        As a float.
    powers, products
        Per harmonic: |S|^2 and Re(S conj(q_lm)), where S sums q_lm over the particle and its neighbors, all scaled by
        SCALE.
    column_sums
        The sums of SUMMED_COLUMNS over the particle and its neighbors.
    own_shell, neighbor_shell
        SHELL_PARTS of the particle, and their mean over its neighbors with the normalized shell weights; not scaled.
    """
    inverse_count = _ONE / (bond_count + _ONE)
    for degree in range(1, MAX_DEGREE + 1):
        features[degree - 1] = formulas.compute_averaged_q(powers, degree, bond_count)
    for index, degree in enumerate(ALIGNMENT_DEGREES):
        product = formulas.sum_over_m(products, degree) * inverse_count * (_ONE / (SCALE * SCALE))
        features[ALIGNMENT + index] = product / (features[OWN_Q + degree - 1] * features[degree - 1] + _ALIGNMENT_FLOOR)
    for degree in range(3, 5):
        first = get_shell_part_index(degree, 0)
        power = product = bond_count * _ZERO
        for part in range(first, first + 2 * degree + 1):
            power = power + neighbor_shell[part] * neighbor_shell[part]
            product = product + neighbor_shell[part] * own_shell[part]
        features[SHELL_NEIGHBOR_Q + degree - 3], features[SHELL_ALIGNMENT + degree - 3] = simd.sqrt(power), product
    for index in range(SIZE - MEANS):
        features[MEANS + index] = column_sums[index] * inverse_count
    mean_radius = column_sums[SIZE - MEANS] * inverse_count
    features[SIZE] = simd.where(bond_count > _ZERO, features[SIZE] / mean_radius, _ONE)
