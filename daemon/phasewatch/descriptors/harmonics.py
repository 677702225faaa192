"""Kernel loops that sum spherical harmonics over bonds, and average the sums over neighbors. See `formulas`.

A batch is WIDTH consecutive centers, one per lane. Only the averaging takes one center at a time, with one table word
per lane.
"""

from typing import Any, NamedTuple

import numpy as np

from phasewatch.compute import simd
from phasewatch.compute.jit import expanded, inlined
from phasewatch.compute.simd import WIDTH
from phasewatch.descriptors import formulas
from phasewatch.descriptors.formulas import MAX_DEGREE, MOMENT_COUNT
from phasewatch.descriptors.two_pass import Table
from phasewatch.neighbors.grid import Float32Array, Int32Array, Points
from phasewatch.neighbors.sann import MAX_SHELL_SIZE
from phasewatch.neighbors.search import BondChunk
from phasewatch.neighbors.shells import load_bond_vectors

GROUP_SIZE = MAX_SHELL_SIZE  # bonds of each center that are summed at once
HARMONIC_WORDS = 96  # HARMONIC_COUNT, padded to whole vectors
_PREFETCH_DISTANCE = 24  # bonds between the prefetch of a neighbor's row and its use; less than BOND_PADDING
_SHARED_WORDS = 128  # neighbors read at most this much of a row
SUM_COUNT = 2 * formulas.HARMONIC_COUNT
_ORDER_COUNT = MAX_DEGREE + 1  # values of m, and of k
_MOMENT_PARTS = 2 * _ORDER_COUNT
# Pairs of registers for one pass over the bonds: 12 of AVX2's 16, or 28 of 32. Advancing the phases takes one pair.
_MAX_TILE = 6 if WIDTH == 8 else 14
_INDEX_COUNT, _POLYNOMIAL_COUNT, _PAIR_COUNT = GROUP_SIZE * WIDTH, GROUP_SIZE * _ORDER_COUNT, 2 * GROUP_SIZE


class BondGroup(NamedTuple):
    """Vector arrays of up to GROUP_SIZE bonds of each center of a batch."""

    directions: Any  # x and y of each unit vector
    polynomials: Any  # T_k(z) for k = 0..MAX_DEGREE, per bond; T_0 is unset
    lengths: Any
    species: Any
    weights: Any  # the caller's input to `sum_harmonics`; 0 where a lane has no such bond


@expanded
def allocate_group() -> BondGroup:
    """Return an uninitialized group."""
    return BondGroup(
        simd.vector_array(_PAIR_COUNT, np.float32),
        simd.vector_array(_POLYNOMIAL_COUNT, np.float32),
        simd.vector_array(GROUP_SIZE, np.float32),
        simd.vector_array(GROUP_SIZE, np.float32),
        simd.vector_array(GROUP_SIZE, np.float32),
    )


@inlined
def clear_vectors(vectors: Any) -> None:
    """Set every float32 vector in `vectors` to zero."""
    for index in range(len(vectors)):
        vectors[index] = simd.splat(0, np.float32)


@inlined
def load_rows(rows: Any, start: int, stride: int, columns: Any) -> None:
    """Transpose WIDTH rows of `rows`, from the flat index `start`, into the vector array `columns`."""
    for column in range(0, len(columns), WIDTH):
        simd.transpose(rows, start + column, stride, simd.flatten(columns), column * WIDTH, WIDTH)


@inlined
def store_rows(columns: Any, rows: Any, first_row: int) -> None:
    """Transpose the vector array `columns` into WIDTH rows of `rows`, which are len(columns) long."""
    stride = len(columns)
    for column in range(0, stride, WIDTH):
        simd.transpose(simd.flatten(columns), column * WIDTH, WIDTH, rows, first_row * stride + column, stride)


@inlined
def load_centers(chunk: BondChunk, records: Points, begin: int) -> tuple[Any, Any, Any, int]:
    """Return a batch's records, bond counts and radii, and its largest count (at least 1). The last center repeats."""
    points, values = simd.stack_array(WIDTH, np.int32), simd.vector_array(2, np.float32)
    max_count, lanes = 1, simd.flatten(values)
    for lane in range(WIDTH):
        center = np.uintp(min(begin + lane, len(chunk.centers) - 1))
        points[lane], lanes[lane], lanes[WIDTH + lane] = (
            chunk.centers[center],
            chunk.counts[center],
            chunk.radii[center],
        )
        max_count = max(max_count, chunk.counts[center])
    return simd.gather_records(records, points, 0, 1), values[0], values[1], max_count


@inlined
def load_group(
    chunk: BondChunk,
    records: Points,
    begin: int,
    center: Any,
    counts: Any,
    skip: int,
    bond_count: int,
    group: BondGroup,
) -> tuple[Any, Any, Any]:
    """Fill `group`, except its weights, with the bonds from `skip` of a batch. Returns the sum of the bond vectors."""
    indices = simd.stack_array(_INDEX_COUNT, np.int32)
    for lane in range(WIDTH):
        first = chunk.first[np.uintp(min(begin + lane, len(chunk.centers) - 1))] + skip
        first = min(first, len(chunk.neighbors) - GROUP_SIZE)
        for bond in range(0, bond_count, WIDTH):
            simd.store(indices, lane * GROUP_SIZE + bond, simd.load(chunk.neighbors, first + bond))
    sum_x = sum_y = sum_z = simd.splat(0, np.float32)
    for bond in range(bond_count):
        x, y, z, group.species[bond] = load_bond_vectors(records, indices, bond, GROUP_SIZE, center)
        exists = counts > skip + bond
        x, y, z = simd.where(exists, x, 0), simd.where(exists, y, 0), simd.where(exists, z, 0)
        sum_x, sum_y, sum_z = sum_x + x, sum_y + y, sum_z + z
        length = group.lengths[bond] = simd.sqrt(x * x + y * y + z * z)
        scale = simd.where(exists, 1 / length, 0)
        group.directions[np.uintp(2 * bond)], group.directions[np.uintp(2 * bond + 1)] = x * scale, y * scale
        group.polynomials[np.uintp(bond * _ORDER_COUNT + 1)] = z * scale
    for bond in range(bond_count):  # a separate loop, so that the long dependency chains of several bonds overlap
        start = bond * _ORDER_COUNT
        previous, current = simd.splat(1, np.float32), group.polynomials[np.uintp(start + 1)]
        twice_z = current + current
        for k in range(2, _ORDER_COUNT):
            previous, current = current, twice_z * current - previous
            group.polynomials[np.uintp(start + k)] = current
    return sum_x, sum_y, sum_z


@inlined
def _add_moments(group: BondGroup, bond: int, phase: Any, m: int, first: int, stop: int, moments: Any) -> None:
    """Add T_k(z) `phase` of one bond to the `moments` with `first` <= k < `stop`."""
    for k in range(_ORDER_COUNT):  # a constant range, which LLVM unrolls before it knows `first` and `stop`
        if first <= k < stop:
            polynomial = group.polynomials[np.uintp(bond * _ORDER_COUNT + k)]
            moments[2 * k] += polynomial * phase[0] if k else phase[0]
            if m:
                moments[2 * k + 1] += polynomial * phase[1] if k else phase[1]


@inlined
def _sum_later_tile(
    index: int, tile_count: int, group: BondGroup, bond_count: int, phases: Any, m: int, count: int, moments: Any
) -> None:
    """Add the tile `index + 1`, if there is one, of `count` moments that are split evenly into `tile_count`."""
    first, stop = count * (index + 1) // tile_count, count * (index + 2) // tile_count
    for bond in range(bond_count if index + 1 < tile_count else 0):
        _add_moments(group, bond, (phases[np.uintp(2 * bond)], phases[np.uintp(2 * bond + 1)]), m, first, stop, moments)


@inlined
def _convert_moments(offset: int, m: int, count: int, moments: Any, coefficients: Float32Array, sums: Any) -> None:
    """Write the q_lm with l = m + `offset` to `sums`, if `offset` is below `count`."""
    if offset < count and m + offset:
        real = imaginary = simd.splat(-0.0, np.float32)  # unlike 0.0, LLVM may omit adding -0.0
        for k in range(_ORDER_COUNT):
            if k <= offset and (offset - k) & 1 == 0:
                weight = coefficients[np.uintp((m * MOMENT_COUNT + offset) * MOMENT_COUNT + k)]
                real, imaginary = real + weight * moments[2 * k], imaginary + weight * moments[2 * k + 1]
        index = 2 * formulas.get_harmonic_index(m + offset, m)
        sums[np.uintp(index)] = real
        if m:
            sums[np.uintp(index + 1)] = imaginary


@inlined
def _sum_order(
    m: int, group: BondGroup, bond_count: int, max_degree: int, max_count: int, phases: Any, coefficients: Float32Array,
    sums: Any, prefetched: Any,
) -> None:  # fmt: skip
    """Write at most `max_count` q_lm of the order `m`, and advance each bond's phase, weight (x + iy)^m, to m + 1."""
    count = min(max_degree + 1 - m, max_count)
    if count < 1:
        return
    rows, first_word, word_count = prefetched
    for word in range(m * simd.LINE_WORDS, word_count, _ORDER_COUNT * simd.LINE_WORDS):
        simd.prefetch(rows, first_word + word, True)
    moments = simd.vector_array(_MOMENT_PARTS, np.float32)  # LLVM keeps these in registers
    for part in range(_MOMENT_PARTS):
        moments[part] = simd.splat(0, np.float32)
    tile_count = count // _MAX_TILE + 1 if m else 1
    simd.unroll(2, _sum_later_tile, (tile_count, group, bond_count, phases, m, count, moments))
    for bond in range(bond_count):
        first, second = np.uintp(2 * bond), np.uintp(2 * bond + 1)
        real, imaginary = phases[first] if m else group.weights[bond], phases[second]
        _add_moments(group, bond, (real, imaginary), m, np.intp(0), count // tile_count, moments)
        if m < max_degree:
            x, y = group.directions[first], group.directions[second]
            phases[first] = real * x - imaginary * y if m else real * x
            phases[second] = real * y + imaginary * x if m else real * y
    simd.unroll(_ORDER_COUNT, _convert_moments, (m, count, moments, coefficients, sums))


@expanded
def sum_harmonics(
    group: BondGroup, bond_count: int, max_degree: int, dimensions: int, coefficients: Float32Array, sums: Any,
    prefetched: Any,
) -> None:  # fmt: skip
    """Write the weighted sums of Y_lm over `group` to the SUM_COUNT vectors `sums`, which were zeroed before first use.

    `prefetched` is (array, start, count): memory that the caller writes next. It is loaded meanwhile, because these
    loops use no memory bandwidth.
    """
    phases = simd.vector_array(_PAIR_COUNT, np.float32)
    if dimensions == 3:  # each order gets loops of exactly its size
        arguments = group, bond_count, max_degree, _ORDER_COUNT, phases, coefficients, sums, prefetched
        simd.unroll(_ORDER_COUNT, _sum_order, arguments)
    else:
        for m in range(max_degree + 1):
            _sum_order(m, group, bond_count, np.intp(max_degree), np.intp(1), phases, coefficients, sums, prefetched)


@inlined
def get_sum(sums: Any, degree: int, m: int) -> tuple[Any, Any]:
    """Return the real and imaginary parts of one harmonic in the result of `sum_harmonics`, scaled by SCALE."""
    index = 2 * formulas.get_harmonic_index(degree, m)
    return sums[np.uintp(index)], sums[np.uintp(index + 1)]


@inlined
def compute_norm(sums: Any, degree: int) -> Any:
    """Return the q_l of the result of `sum_harmonics`."""
    real_power = imaginary_power = simd.splat(0, np.float32)
    for m in range(degree + 1):
        real, imaginary = get_sum(sums, degree, m)
        real_power, imaginary_power = real_power + real * real, imaginary_power + imaginary * imaginary
    return simd.sqrt(real_power + imaginary_power) * (1 / formulas.SCALE)


@inlined
def pack_harmonics(sums: Any, words: Any) -> None:
    """Pack the result of `sum_harmonics` into the first HARMONIC_COUNT of `words`."""
    for index in range(formulas.HARMONIC_COUNT):
        words[index] = formulas.pack_harmonic(sums[2 * index], sums[2 * index + 1])


@inlined
def find_row(table: Table, points: Int32Array, index: int, row_size: int) -> int:
    """Return the index in `table.words` of the row of the particle at `points[index]`."""
    return table.point_rows[np.uintp(points[np.uintp(index)])] * row_size


@inlined
def average_harmonics(
    chunk: BondChunk, center: int, table: Table, row_size: int, powers: Any, products: Any, lane: int
) -> None:
    """Sum the packed q_lm of `center` and of its neighbors.

    Row `lane` of `powers` receives |sum|^2, and that of `products`, unless it is None, Re(sum conj(own q_lm)).
    """
    words, first, count = table.words, chunk.first[np.uintp(center)], chunk.counts[np.uintp(center)]
    own_row, zero = find_row(table, chunk.centers, center, row_size), (simd.splat(0, np.int32), simd.splat(0, np.int32))
    for column in range(0, HARMONIC_WORDS, 6 * WIDTH):  # twelve sums fit the sixteen registers of AVX2
        a = b = c = d = e = f = zero
        for bond in range(first - 1, first + count):
            start = column + (find_row(table, chunk.neighbors, bond, row_size) if bond >= first else own_row)
            if column == 0:
                upcoming_row = find_row(table, chunk.neighbors, bond + _PREFETCH_DISTANCE, row_size)
                for offset in range(0, min(row_size, _SHARED_WORDS), simd.LINE_WORDS):
                    simd.prefetch(words, upcoming_row + offset, False)
            a = formulas.add_word(a, simd.load(words, start))
            b = formulas.add_word(b, simd.load(words, start + WIDTH))
            c = formulas.add_word(c, simd.load(words, start + 2 * WIDTH))
            d = formulas.add_word(d, simd.load(words, start + 3 * WIDTH))
            e = formulas.add_word(e, simd.load(words, start + 4 * WIDTH))
            f = formulas.add_word(f, simd.load(words, start + 5 * WIDTH))
        for index, sums in enumerate((a, b, c, d, e, f)):
            offset = column + index * WIDTH
            real, imaginary = formulas.unpack_sums(sums, count + 1)
            simd.store(powers, lane * HARMONIC_WORDS + offset, real * real + imaginary * imaginary)
            if products is not None:
                own_sums = formulas.add_word(zero, simd.load(words, own_row + offset))
                own_real, own_imaginary = formulas.unpack_sums(own_sums, 1)
                simd.store(products, lane * HARMONIC_WORDS + offset, real * own_real + imaginary * own_imaginary)
