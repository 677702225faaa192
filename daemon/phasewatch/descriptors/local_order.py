"""Bond order with unaveraged, first-shell and unlike-species channels."""

from typing import Any, ClassVar

import numpy as np

from phasewatch.compute import simd
from phasewatch.compute.jit import inlined, kernel
from phasewatch.compute.simd import WIDTH
from phasewatch.descriptors import formulas, harmonics
from phasewatch.descriptors import local_order_formulas as local
from phasewatch.descriptors.base import ChunkConsumer, Descriptor
from phasewatch.descriptors.bond_order import BondOrder, check_dimensions
from phasewatch.descriptors.formulas import MAX_DEGREE
from phasewatch.descriptors.harmonics import GROUP_SIZE, HARMONIC_WORDS, SUM_COUNT, BondGroup
from phasewatch.descriptors.local_order_formulas import COLUMN_COUNT, OWN_COLUMNS, SHELL_PARTS
from phasewatch.descriptors.two_pass import Table, run_two_passes
from phasewatch.neighbors import NeighborList
from phasewatch.neighbors.grid import Float32Array, Int32Array, Points
from phasewatch.neighbors.search import BondChunk, find_bonds
from phasewatch.neighbors.shells import load_bond_vectors
from phasewatch_schemas.frame import Frame

# A table row holds the packed q_lm, then floats: SHELL_PARTS, OWN_COLUMNS, and 1 / the sum of the shell weights.
# Neighbors read the first _SHARED_FLOATS floats.
_FLOAT_COUNT, _SHARED_FLOATS = 48, 2 * SHELL_PARTS
_INVERSE_WEIGHT_SUM = SHELL_PARTS + len(OWN_COLUMNS)
_ROW_SIZE = HARMONIC_WORDS + _FLOAT_COUNT
_SHELL_VECTORS, _SHARED_VECTORS = SHELL_PARTS // WIDTH, _SHARED_FLOATS // WIDTH


class LocalOrder(Descriptor, frozen=True, tag="local-order"):
    """64 features of the SANN shell that depend on neither the length unit nor the names of the species.

    The first 13 are those of `BondOrder`. The others add each particle's unaveraged q_l, the q_l of its nearest
    neighbors and of its bonds to other species, and their correlations with and means over its neighbors. The page on
    descriptors defines each column.

    Parameters
    ----------
    dimensions
        Of the frames: 2 or 3.
    """

    dimensions: int = 3

    standardized: ClassVar[bool] = False
    scale_free: ClassVar[bool] = True
    envelope_margin: ClassVar[float] = BondOrder.envelope_margin
    variance_floor: ClassVar[float] = BondOrder.variance_floor

    def __post_init__(self) -> None:
        check_dimensions(self.dimensions)

    @property
    def columns(self) -> tuple[str, ...]:
        return local.COLUMNS

    @property
    def default_columns(self) -> tuple[str, ...]:
        return "q4", "q6"

    def compute_chunks(self, frame: Frame, neighbors: NeighborList, consume: ChunkConsumer) -> None:
        bonds = find_bonds(frame, None, frame.species_index)
        neighbors.set_bonds(bonds, len(frame))
        run_two_passes(bonds, self.dimensions, _compute_rows, _ROW_SIZE, _combine_rows, COLUMN_COUNT, consume)


@inlined
def _fill_scalars(group: BondGroup, bond_count: int, species: Any, counts: Any, radii: Any, features: Any) -> Any:
    """Call `fill_scalars`, and return the inverse sum of the shell weights, which replace `group.lengths`."""
    min_length = radii
    unlike_count = weight_sum = square_sum = simd.splat(0, np.float32)
    for bond in range(bond_count):
        exists, length = counts > bond, group.lengths[bond]
        weight = group.lengths[bond] = simd.where(exists, local.compute_shell_weight(length, radii), 0)
        weight_sum, square_sum = weight_sum + weight, square_sum + weight * weight
        min_length = simd.where(exists, simd.minimum(length, min_length), min_length)
        is_unlike = exists & (simd.absolute(group.species[bond] - species) > 0)
        group.species[bond] = simd.where(is_unlike, simd.splat(1, np.float32), 0)
        unlike_count += group.species[bond]
    local.fill_scalars(features, counts, radii, min_length, unlike_count, weight_sum, square_sum)
    return local.invert_sum(weight_sum)


@inlined
def _store_shell_parts(sums: Any, words: Any) -> None:
    for degree in range(3, 5):
        for m in range(degree + 1):
            real, imaginary = harmonics.get_sum(sums, degree, m)
            index = HARMONIC_WORDS + local.get_shell_part_index(degree, m)
            words[index] = simd.reinterpret(real * (1 / formulas.SCALE), np.int32)
            if m:
                words[index - 1] = simd.reinterpret(imaginary * (1 / formulas.SCALE), np.int32)


@kernel
def _compute_rows(
    chunk: BondChunk, records: Points, dimensions: int, coefficients: Float32Array, rows: Int32Array
) -> None:
    group, sums = harmonics.allocate_group(), simd.vector_array(SUM_COUNT, np.float32)
    words, features = simd.vector_array(_ROW_SIZE, np.int32), simd.vector_array(COLUMN_COUNT, np.float32)
    harmonics.clear_vectors(sums)
    for begin in range(0, len(chunk.centers), WIDTH):
        center, counts, radii, bond_count = harmonics.load_centers(chunk, records, begin)
        batch_rows, no_rows = (rows, begin * _ROW_SIZE, WIDTH * _ROW_SIZE), (rows, np.intp(0), np.intp(0))
        sum_x, sum_y, sum_z = harmonics.load_group(chunk, records, begin, center, counts, 0, bond_count, group)
        features[local.DELTA_R] = formulas.compute_delta_r(sum_x, sum_y, sum_z, counts, radii)
        inverse_weight_sum = _fill_scalars(
            group, bond_count, simd.convert(center[3], np.float32), counts, radii, features
        )
        inverse_count = local.invert_sum(counts)

        for bond in range(bond_count):
            group.weights[bond] = simd.where(counts > bond, inverse_count, 0)
        harmonics.sum_harmonics(group, bond_count, MAX_DEGREE, dimensions, coefficients, sums, batch_rows)
        harmonics.pack_harmonics(sums, words)
        for degree in range(1, MAX_DEGREE + 1):
            features[local.OWN_Q + degree - 1] = harmonics.compute_norm(sums, degree)

        for bond in range(bond_count):
            group.weights[bond] = group.lengths[bond] * inverse_weight_sum
        harmonics.sum_harmonics(group, bond_count, local.SHELL_DEGREE, dimensions, coefficients, sums, no_rows)
        _store_shell_parts(sums, words)
        for degree in range(1, local.SHELL_DEGREE + 1):
            features[local.SHELL_Q + degree - 1] = harmonics.compute_norm(sums, degree)

        harmonics.clear_vectors(features[local.UNLIKE_Q : local.ALIGNMENT])
        if simd.to_bits(features[local.UNLIKE] > 0):
            for bond in range(bond_count):
                group.weights[bond] = group.species[bond] * inverse_count
            harmonics.sum_harmonics(group, bond_count, local.UNLIKE_DEGREE, dimensions, coefficients, sums, no_rows)
            for degree in range(1, local.UNLIKE_DEGREE + 1):
                features[local.UNLIKE_Q + degree - 1] = harmonics.compute_norm(sums, degree)

        for index, column in enumerate(OWN_COLUMNS):
            words[HARMONIC_WORDS + SHELL_PARTS + index] = simd.reinterpret(features[column], np.int32)
        words[HARMONIC_WORDS + _INVERSE_WEIGHT_SUM] = simd.reinterpret(inverse_weight_sum, np.int32)
        harmonics.store_rows(words, rows, begin)


@inlined
def _sum_shared_floats(
    chunk: BondChunk, center: int, records: Points, table: Table, out: Float32Array, lane: int
) -> None:
    """Write to row `lane` of `out` the neighbors' weighted SHELL_PARTS, then the sums of SUMMED_COLUMNS."""
    floats, weights = table.words.view(np.float32), simd.stack_array(GROUP_SIZE, np.float32)
    own = harmonics.find_row(table, chunk.centers, center, _ROW_SIZE)
    first, count, point = chunk.first[center], chunk.counts[center], np.uintp(chunk.centers[center])
    origin = records[point, 0], records[point, 1], records[point, 2]
    for bond in range(0, count, WIDTH):
        x, y, z, _ = load_bond_vectors(records, chunk.neighbors, first + bond, 1, origin)
        weight = local.compute_shell_weight(simd.sqrt(x * x + y * y + z * z), chunk.radii[center])
        simd.store(weights, bond, weight * floats[np.uintp(own + HARMONIC_WORDS + _INVERSE_WEIGHT_SUM)])
    sums = simd.vector_array(_SHARED_VECTORS, np.float32)  # LLVM keeps these in registers
    for index in range(_SHELL_VECTORS):
        sums[index] = simd.splat(0, np.float32)
        sums[_SHELL_VECTORS + index] = simd.load(floats, own + HARMONIC_WORDS + SHELL_PARTS + index * WIDTH)
    for bond in range(count):
        start = harmonics.find_row(table, chunk.neighbors, first + bond, _ROW_SIZE) + HARMONIC_WORDS
        for index in range(_SHELL_VECTORS):
            sums[index] += simd.load(floats, start + index * WIDTH) * weights[bond]
            sums[_SHELL_VECTORS + index] += simd.load(floats, start + SHELL_PARTS + index * WIDTH)
    for index in range(_SHARED_VECTORS):
        simd.store(out, lane * _SHARED_FLOATS + index * WIDTH, sums[index])


@kernel
def _combine_rows(chunk: BondChunk, records: Points, table: Table, out: Float32Array) -> None:
    powers, products = simd.vector_array(HARMONIC_WORDS, np.float32), simd.vector_array(HARMONIC_WORDS, np.float32)
    sums, own_floats = simd.vector_array(_SHARED_FLOATS, np.float32), simd.vector_array(_FLOAT_COUNT, np.float32)
    lane_powers = simd.flatten(simd.vector_array(HARMONIC_WORDS, np.float32))
    lane_products = simd.flatten(simd.vector_array(HARMONIC_WORDS, np.float32))
    lane_sums = simd.flatten(simd.vector_array(_SHARED_FLOATS, np.float32))
    features, floats = simd.vector_array(COLUMN_COUNT, np.float32), table.words.view(np.float32)
    for begin in range(0, len(chunk.centers), WIDTH):
        first_row = harmonics.find_row(table, chunk.centers, begin, _ROW_SIZE)
        for lane in range(WIDTH):
            center = min(begin + lane, len(chunk.centers) - 1)
            for column in range(0, COLUMN_COUNT, simd.LINE_WORDS):
                simd.prefetch(out, center * COLUMN_COUNT + column, True)
            simd.prefetch(floats, first_row + (lane + 1) * _ROW_SIZE - 1, False)
            harmonics.average_harmonics(chunk, center, table, _ROW_SIZE, lane_powers, lane_products, lane)
            _sum_shared_floats(chunk, center, records, table, lane_sums, lane)
        harmonics.load_rows(lane_powers, 0, HARMONIC_WORDS, powers)
        harmonics.load_rows(lane_products, 0, HARMONIC_WORDS, products)
        harmonics.load_rows(lane_sums, 0, _SHARED_FLOATS, sums)
        harmonics.load_rows(floats, first_row + HARMONIC_WORDS, _ROW_SIZE, own_floats)
        for index, column in enumerate(OWN_COLUMNS):
            features[column] = own_floats[SHELL_PARTS + index]
        counts = features[local.COUNT] * 16
        local.finish_features(features, counts, powers, products, sums[SHELL_PARTS:], own_floats, sums)
        harmonics.store_rows(features, out, begin)
