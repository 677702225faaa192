"""`BondOrder` and `LocalOrder` on the GPU, with one thread per center. The formulas are those of the CPU.

The first kernel fills a table with one column per rank. The second sums the columns of each center's neighbors and
labels the center, so the features never reach device memory.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import cuda

from phasewatch.compute import simd
from phasewatch.descriptors import formulas
from phasewatch.descriptors import local_order_formulas as local
from phasewatch.descriptors.formulas import HARMONIC_COUNT, MAX_DEGREE, SCALE
from phasewatch.descriptors.local_order_formulas import COLUMN_COUNT, OWN_COLUMNS, SHELL_PARTS, SUMMED_COLUMNS
from phasewatch.model.gpu.bonds import Bonds
from phasewatch.model.gpu.classifier import label_particle
from phasewatch.model.gpu.device import Device, DeviceArray, device_function, gpu_kernel
from phasewatch.neighbors.sann import MAX_SHELL_SIZE

_ZERO, _ONE = np.array([0, 1], np.float32)
_WORDS_PER_PASS = 18  # harmonics whose sums are held in registers at once; it divides HARMONIC_COUNT
_SUMMED_COUNT, _FEATURE_COUNT = len(SUMMED_COLUMNS), MAX_DEGREE + 1
_FLOAT_COUNT = COLUMN_COUNT + SHELL_PARTS  # rows of the float table: the features of the first pass, then SHELL_PARTS


def label_by_bond_order(
    device: Device, bonds: Bonds, coefficients: DeviceArray, species: DeviceArray | None, model: Any, results: Any
) -> None:
    """Queue the labelling by `LocalOrder` with `species` (N,), or by `BondOrder` if that is None."""
    count, arrays = len(bonds.rows), tuple(bonds)
    words = device.get_buffer("harmonics", np.int32, HARMONIC_COUNT, count)
    floats = device.get_buffer("own features", np.float32, _FLOAT_COUNT, count)
    device.launch(_compute_harmonics, count, arrays, coefficients, words, floats)
    if species is None:
        device.launch(_label_bond_order, count, arrays, words, floats, model, results)
        return
    device.launch(_compute_local_channels, count, arrays, coefficients, species, floats)
    device.launch(_label_local_order, count, arrays, words, floats, model, results)


def _make_moment_conversion(m: int, max_degree: int) -> Callable[..., None]:
    """Return a device function from the moments to the harmonics of orders `m` and above.

    The orders form a chain of functions because the compiler does not unroll three nested loops.
    """
    convert_higher_orders = _make_moment_conversion(m + 1, max_degree) if m < max_degree else None
    min_degree = max(m, 1)

    @device_function
    def convert_moments(reals: Any, imaginaries: Any, coefficients: DeviceArray, parts: Any) -> None:
        for degree in range(min_degree, max_degree + 1):
            real = imaginary = _ZERO
            for k in range(max_degree + 1 - m):
                if k <= degree - m and (degree - m - k) % 2 == 0:
                    coefficient = coefficients[m, degree - m, k]
                    real, imaginary = real + coefficient * reals[m, k], imaginary + coefficient * imaginaries[m, k]
            index = formulas.get_harmonic_index(degree, m)
            parts[index, 0], parts[index, 1] = real, imaginary
        if convert_higher_orders is not None:
            convert_higher_orders(reals, imaginaries, coefficients, parts)

    return convert_moments


def _make_harmonic_sum(max_degree: int) -> Callable[..., None]:
    """Return a device function for degrees up to `max_degree`. Constant loop bounds keep its moments in registers."""
    order_count = max_degree + 1
    shape, convert_moments = (order_count, order_count), _make_moment_conversion(0, max_degree)

    @device_function
    def sum_harmonics(bonds: Bonds, rank: int, weights: Any, coefficients: DeviceArray, parts: Any) -> None:
        """Write to `parts` (harmonic, 2) the sums over the bonds, scaled by SCALE. `weights` is None for all ones."""
        reals, imaginaries = cuda.local.array(shape, np.float32), cuda.local.array(shape, np.float32)
        polynomials = cuda.local.array(order_count, np.float32)
        for m in range(order_count):
            for k in range(order_count):
                reals[m, k] = imaginaries[m, k] = _ZERO
        for bond in range(bonds.counts[rank]):
            scale, vector = _ONE / bonds.lengths[bond, rank], bonds.vectors[bond, :, rank]
            x, y, z = vector[0] * scale, vector[1] * scale, vector[2] * scale
            polynomials[0], polynomials[1] = _ONE, z
            for k in range(2, order_count):
                polynomials[k] = (z + z) * polynomials[k - 1] - polynomials[k - 2]
            real, imaginary = _ONE if weights is None else weights[bond], _ZERO
            for m in range(order_count):
                for k in range(order_count):
                    if m + k < order_count:
                        reals[m, k] += polynomials[k] * real
                        if m:
                            imaginaries[m, k] += polynomials[k] * imaginary
                real, imaginary = real * x - imaginary * y, real * y + imaginary * x
        convert_moments(reals, imaginaries, coefficients, parts)

    return sum_harmonics


_sum_all_harmonics, _sum_low_harmonics = _make_harmonic_sum(MAX_DEGREE), _make_harmonic_sum(local.SHELL_DEGREE)


@device_function
def _store_norms(parts: Any, max_degree: int, scale: Any, floats: DeviceArray, first_column: int, rank: int) -> None:
    for degree in range(1, max_degree + 1):
        power = _ZERO
        for index in range(formulas.get_harmonic_index(degree, 0), formulas.get_harmonic_index(degree + 1, 0)):
            power += parts[index, 0] * parts[index, 0] + parts[index, 1] * parts[index, 1]
        floats[first_column + degree - 1, rank] = simd.sqrt(power) * scale / SCALE


@gpu_kernel
def _compute_harmonics(arrays: Any, coefficients: DeviceArray, words: DeviceArray, floats: DeviceArray) -> None:
    bonds, rank = Bonds(*arrays), cuda.grid(1)
    if rank >= len(bonds.rows):
        return
    parts, count = cuda.local.array((HARMONIC_COUNT, 2), np.float32), np.float32(bonds.counts[rank])
    inverse_count, x, y, z = local.invert_sum(count), _ZERO, _ZERO, _ZERO
    _sum_all_harmonics(bonds, rank, None, coefficients, parts)
    for index in range(HARMONIC_COUNT):
        words[index, rank] = formulas.pack_harmonic(parts[index, 0] * inverse_count, parts[index, 1] * inverse_count)
    _store_norms(parts, MAX_DEGREE, inverse_count, floats, local.OWN_Q, rank)
    for bond in range(bonds.counts[rank]):
        x, y, z = x + bonds.vectors[bond, 0, rank], y + bonds.vectors[bond, 1, rank], z + bonds.vectors[bond, 2, rank]
    floats[local.DELTA_R, rank] = formulas.compute_delta_r(x, y, z, count, bonds.radii[rank])


@gpu_kernel
def _compute_local_channels(arrays: Any, coefficients: DeviceArray, species: DeviceArray, floats: DeviceArray) -> None:
    """Fill the first pass's features of the shell and unlike channels. Bond lengths become normalized shell weights."""
    bonds, rank = Bonds(*arrays), cuda.grid(1)
    if rank >= len(bonds.rows):
        return
    weights, unlike = cuda.local.array(MAX_SHELL_SIZE, np.float32), cuda.local.array(MAX_SHELL_SIZE, np.float32)
    parts, count, radius = cuda.local.array((HARMONIC_COUNT, 2), np.float32), bonds.counts[rank], bonds.radii[rank]
    min_length, unlike_count, weight_sum, square_sum = radius, _ZERO, _ZERO, _ZERO
    for bond in range(count):
        length, neighbor = bonds.lengths[bond, rank], bonds.neighbors[bond, rank]
        weight = weights[bond] = local.compute_shell_weight(length, radius)
        unlike[bond] = len(species) > 1 and species[bonds.rows[neighbor]] != species[bonds.rows[rank]]
        min_length, unlike_count = min(min_length, length), unlike_count + unlike[bond]
        weight_sum, square_sum = weight_sum + weight, square_sum + weight * weight
    local.fill_scalars(floats[:, rank], np.float32(count), radius, min_length, unlike_count, weight_sum, square_sum)

    for column in range(local.UNLIKE_Q, local.UNLIKE_Q + local.UNLIKE_DEGREE):
        floats[column, rank] = _ZERO
    if unlike_count:
        _sum_low_harmonics(bonds, rank, unlike, coefficients, parts)
        _store_norms(parts, local.UNLIKE_DEGREE, _ONE / np.float32(count), floats, local.UNLIKE_Q, rank)

    scale = local.invert_sum(weight_sum)
    _sum_low_harmonics(bonds, rank, weights, coefficients, parts)
    _store_norms(parts, local.SHELL_DEGREE, scale, floats, local.SHELL_Q, rank)
    for degree in range(3, 5):
        for m in range(degree + 1):
            index, row = formulas.get_harmonic_index(degree, m), COLUMN_COUNT + local.get_shell_part_index(degree, m)
            for part in range(2 if m else 1):
                floats[row - part, rank] = parts[index, part] * (scale / SCALE)
    for bond in range(count):
        bonds.lengths[bond, rank] = weights[bond] * scale


@device_function
def _average_harmonics(bonds: Bonds, rank: int, words: DeviceArray, powers: Any, products: Any) -> None:
    """Fill the `powers` and, unless None, the `products` of `finish_features`."""
    totals, highs = cuda.local.array(_WORDS_PER_PASS, np.int32), cuda.local.array(_WORDS_PER_PASS, np.int32)
    count = bonds.counts[rank]
    for first in range(0, HARMONIC_COUNT, _WORDS_PER_PASS):
        for index in range(_WORDS_PER_PASS):
            totals[index] = highs[index] = 0
        for bond in range(-1, count):
            neighbor = np.uint32(bonds.neighbors[bond, rank] if bond >= 0 else rank)
            for index in range(_WORDS_PER_PASS):
                word = np.int64(words[np.uint32(first + index), neighbor])
                total, high = formulas.add_word((totals[index], highs[index]), word)
                totals[index], highs[index] = np.int32(total), np.int32(high)
        for index in range(_WORDS_PER_PASS):
            real, imaginary = formulas.unpack_sums((np.int64(totals[index]), np.int64(highs[index])), count + 1)
            powers[np.uint32(first + index)] = real * real + imaginary * imaginary
            if products is not None:
                word = np.int64(words[np.uint32(first + index), rank])
                own_real, own_imaginary = formulas.unpack_sums((word, word >> 16), 1)
                products[np.uint32(first + index)] = real * own_real + imaginary * own_imaginary


@gpu_kernel
def _label_bond_order(arrays: Any, words: DeviceArray, floats: DeviceArray, model: Any, results: Any) -> None:
    bonds, rank = Bonds(*arrays), cuda.grid(1)
    if rank >= len(bonds.rows):
        return
    powers, features = cuda.local.array(HARMONIC_COUNT, np.float32), cuda.local.array(_FEATURE_COUNT, np.float32)
    _average_harmonics(bonds, rank, words, powers, None)
    for degree in range(1, MAX_DEGREE + 1):
        features[degree - 1] = formulas.compute_averaged_q(powers, degree, np.float32(bonds.counts[rank]))
    features[local.DELTA_R] = floats[local.DELTA_R, rank]
    label_particle(features, bonds.rows[rank], model, results)


@gpu_kernel
def _label_local_order(arrays: Any, words: DeviceArray, floats: DeviceArray, model: Any, results: Any) -> None:
    bonds, rank = Bonds(*arrays), cuda.grid(1)
    if rank >= len(bonds.rows):
        return
    powers, products = cuda.local.array(HARMONIC_COUNT, np.float32), cuda.local.array(HARMONIC_COUNT, np.float32)
    sums, neighbor_shell = cuda.local.array(_SUMMED_COUNT, np.float32), cuda.local.array(SHELL_PARTS, np.float32)
    features, count = cuda.local.array(COLUMN_COUNT, np.float32), bonds.counts[rank]
    _average_harmonics(bonds, rank, words, powers, products)
    for column in OWN_COLUMNS:
        features[column] = floats[column, rank]
    for index in range(_SUMMED_COUNT):
        sums[index] = floats[SUMMED_COLUMNS[index], rank]
    for part in range(SHELL_PARTS):
        neighbor_shell[part] = _ZERO
    for bond in range(count):
        neighbor, weight = np.uint32(bonds.neighbors[bond, rank]), bonds.lengths[bond, rank]
        for index in range(_SUMMED_COUNT):
            sums[index] += floats[SUMMED_COLUMNS[index], neighbor]
        for part in range(SHELL_PARTS):
            neighbor_shell[part] += weight * floats[COLUMN_COUNT + part, neighbor]
    own_shell = floats[COLUMN_COUNT:, rank]
    local.finish_features(features, np.float32(count), powers, products, sums, own_shell, neighbor_shell)
    label_particle(features, bonds.rows[rank], model, results)
