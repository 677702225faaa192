"""Formulas of the bond-order descriptors, for float32 scalars or `simd` vectors.

On the unit sphere a spherical harmonic is a polynomial in z times (x + iy)^m. A bond therefore only adds to the moments
T_k(z) (x + iy)^m, and a constant matrix converts a particle's moments to its q_lm. Chebyshev polynomials T_k replace
the powers z^k, whose sums would lose float32 precision by cancellation.

Averaging over neighbors is limited by memory traffic, so each complex q_lm is packed into one 32-bit word as two 16-bit
fractions. That changes a q_l by less than 8e-5, typically 3e-6, and makes the sums exact in any order.
"""

import math
from functools import cache
from typing import Any

import numpy as np
from numpy.polynomial import Chebyshev, Legendre
from numpy.typing import NDArray

from phasewatch.compute import simd
from phasewatch.compute.jit import portable

MAX_DEGREE = 12
HARMONIC_COUNT = 90  # complex q_lm with l = 1..12 and m = 0..l
MOMENT_COUNT = 16  # k = 0..12, padded
SCALE = np.float32(32760)  # the packed value of 1; |q_lm| <= 1, and the rest of the 16-bit range absorbs rounding
_BIAS = 1 << 15  # keeps the low half of a word positive, so that it never borrows from the high half
_ROUNDING_BIAS = np.float32(_BIAS + 0.5)
_ZERO, _ONE = map(np.float32, [0, 1])


@cache
def build_coefficients(dimensions: int) -> NDArray[np.float32]:
    """Return [m, l - m, k]: the weight of the moment (m, k) in q_lm, such that (SCALE q_l)^2 = sum of |q_lm|^2, m >= 0.

    A weight is zero unless k <= l - m, with equal parity.
    """
    coefficients = np.zeros((MAX_DEGREE + 1, MOMENT_COUNT, MOMENT_COUNT))
    for degree in range(1, MAX_DEGREE + 1):
        if dimensions == 2:  # psi_l is the moment m = l, k = 0
            coefficients[degree, 0, 0] = 1
            continue
        for m in range(degree + 1):
            norm = math.sqrt((2 if m else 1) * math.factorial(degree - m) / math.factorial(degree + m))
            series = Legendre.basis(degree).deriv(m).convert(kind=Chebyshev).coef
            coefficients[m, degree - m, : len(series)] = np.multiply(norm, series)
    return (SCALE * coefficients).astype(np.float32)


@portable
def get_harmonic_index(degree: int, m: int) -> int:
    """Return the index of q_lm among the HARMONIC_COUNT."""
    return degree * (degree + 1) // 2 + m - 1


@portable
def pack_harmonic(real: Any, imaginary: Any) -> Any:
    """Return the int32 word of a q_lm whose parts are scaled by SCALE."""
    high, low = simd.convert(real + _ROUNDING_BIAS, np.int32), simd.convert(imaginary + _ROUNDING_BIAS, np.int32)
    return simd.convert(((high - _BIAS) << 16) + low, np.int32)


@portable
def add_word(sums: tuple[Any, Any], word: Any) -> tuple[Any, Any]:
    """Add a packed `word` to `sums`: that of whole words, which may overflow, and that of their high halves."""
    return sums[0] + word, sums[1] + (word >> 16)


@portable
def unpack_sums(sums: tuple[Any, Any], term_count: int) -> tuple[Any, Any]:
    """Return the real and imaginary parts, scaled by SCALE, of the `add_word` sums of `term_count` words."""
    words, highs = sums
    lows = simd.convert(words - (highs << 16) - _BIAS * term_count, np.int32)
    return simd.convert(highs, np.float32), simd.convert(lows, np.float32)


@portable
def sum_over_m(values: Any, degree: int) -> Any:
    """Return the sum over m of `values`, an array with one item per harmonic."""
    total = values[get_harmonic_index(degree, 0)]
    for m in range(1, degree + 1):
        total = total + values[get_harmonic_index(degree, m)]
    return total


@portable
def compute_averaged_q(powers: Any, degree: int, bond_count: Any) -> Any:
    """Return q_l from `powers`, the squared moduli of the scaled sums of q_lm over a particle and its neighbors."""
    return simd.sqrt(sum_over_m(powers, degree)) / ((bond_count + _ONE) * SCALE)


@portable
def compute_delta_r(sum_x: Any, sum_y: Any, sum_z: Any, bond_count: Any, radius: Any) -> Any:
    """Return delta_r from the sum of a particle's bond vectors and the `radius` of its shell."""
    length = simd.sqrt(sum_x * sum_x + sum_y * sum_y + sum_z * sum_z)
    return simd.where(bond_count > _ZERO, length / (bond_count * radius), _ONE)
