"""The kernel from coordinates to labels, with one particle per vector lane.

Every lane computes the same sums in the same order, so a particle's result depends neither on its row nor on the thread
count. The `portable` functions take arrays of float32 scalars or of `simd` vectors, and a `zero` of their item type.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from phasewatch.compute import simd
from phasewatch.compute.jit import inlined, kernel, portable
from phasewatch.compute.simd import WIDTH
from phasewatch.model.parts import MAX_COORDINATES, MAX_WIDTH
from phasewatch_schemas.labels import SKIPPED, UNKNOWN

TILE = 8  # sums that are computed at once: enough to hide the latency of a multiply-add
GAUSSIANS_PER_TILE = TILE // 2
MAX_NOVELTY = 10_000.0  # runs store novelty as float16
_ZERO, _ONE, _TWO, _MINUS_HALF, _MINUS_INFINITY = map(np.float32, [0, 1, 2, -0.5, -np.inf])
_MIN_EXPONENT, _EXPONENT_SCALE, _MAX_SQUARED_NOVELTY = map(np.float32, [-32, 1 / 32, MAX_NOVELTY**2])
_EXP_SERIES = tuple(map(np.float32, [1 / 720, 1 / 120, 1 / 24, 1 / 6, 1 / 2, 1, 1]))


class ModelTables(NamedTuple):
    """A structure model's parameters. Each table has TILE columns; see `labeller`."""

    map_table: NDArray[np.float32]
    map_widths: NDArray[np.int64]  # the input count, then each layer's unit count
    leaf_table: NDArray[np.float32]
    leaf_widths: NDArray[np.int64]  # empty if the leaves are Gaussians on the embedding
    envelope_table: NDArray[np.float32]
    envelope_count: int
    envelope_dims: int  # the envelope covers this many leading coordinates
    leaf_classes: NDArray[np.int64]  # UNKNOWN for a leaf that rejects its particles
    class_count: int


@portable
def _compute_tile(table: Any, row: int, values: Any, count: int, zero: Any) -> Any:
    """Return TILE weighted sums of `values[:count]`. `table[row]` holds their biases, and the weights follow."""
    w = table[np.uintp(row)]
    a, b, c, d = zero + w[0], zero + w[1], zero + w[2], zero + w[3]
    e, f, g, h = zero + w[4], zero + w[5], zero + w[6], zero + w[7]
    for index in range(count):
        x, w = values[index], table[np.uintp(row + 1 + index)]
        a, b, c, d = a + x * w[0], b + x * w[1], c + x * w[2], d + x * w[3]
        e, f, g, h = e + x * w[4], f + x * w[5], g + x * w[6], h + x * w[7]
    return a, b, c, d, e, f, g, h


@portable
def compute_exp(x: Any) -> Any:
    """Return exp(x) for x <= 0, to about 1e-5: the Taylor series of exp(x / 32), squared five times."""
    x = simd.maximum(x, _MIN_EXPONENT) * _EXPONENT_SCALE
    result = x * _ZERO
    for coefficient in _EXP_SERIES:
        result = result * x + coefficient
    for _ in range(5):
        result = result * result
    return result


@portable
def run_network(table: Any, widths: Any, values: Any, outputs: Any, scratch: Any, zero: Any) -> None:
    """Apply a network to `values`. Its layers write alternately to `scratch` and `outputs`, the last to `outputs`."""
    row, layer_count = 0, len(widths) - 1
    for layer in range(layer_count):
        target = outputs if (layer_count - layer) % 2 else scratch
        minimum = _MINUS_INFINITY if layer == layer_count - 1 else _ZERO
        for unit in range(0, widths[layer + 1], TILE):
            for offset, value in enumerate(_compute_tile(table, row, values, widths[layer], zero)):
                target[np.uintp(unit + offset)] = simd.maximum(value, minimum)
            row += widths[layer] + 1
        values = target


@portable
def compute_squared_distances(table: Any, count: int, values: Any, dims: int, outputs: Any, zero: Any) -> None:
    """Write the squared Mahalanobis distance of `values[:dims]` from each of `count` Gaussians, plus its constant.

    A tile holds two consecutive rows of the lower triangular whitening matrices of GAUSSIANS_PER_TILE Gaussians.
    """
    row = 0
    for gaussian in range(0, count, GAUSSIANS_PER_TILE):
        a, b, c, d, _, _, _, _ = _compute_tile(table, row, values, np.intp(0), zero)
        row += 1
        for term_count in range(2 - dims % 2, dims + 1, 2):
            p, q, r, s, t, u, v, w = _compute_tile(table, row, values, term_count, zero)
            a, b, c, d = a + p * p, b + q * q, c + r * r, d + s * s
            a, b, c, d = a + t * t, b + u * u, c + v * v, d + w * w
            row += term_count + 1
        for offset, value in enumerate((a, b, c, d)):
            outputs[np.uintp(gaussian + offset)] = value


@portable
def choose_class(scores: Any, gain: Any, leaf_classes: Any, class_count: int, odds: Any, zero: Any) -> Any:
    """Return the most probable class under softmax(gain * scores), its probability, and a rejection score.

    The rejection score is above 1 if the UNKNOWN leaves outweigh that class. `odds` is scratch.
    """
    max_score = scores[0] * gain
    for leaf in range(1, len(leaf_classes)):
        max_score = simd.maximum(scores[leaf] * gain, max_score)
    for index in range(class_count + 1):  # index 0 is UNKNOWN
        odds[index] = zero
    for leaf in range(len(leaf_classes)):
        odds[np.uintp(leaf_classes[leaf] - UNKNOWN)] += compute_exp(scores[leaf] * gain - max_score)
    rejected = total = odds[0]
    label = best = zero
    for index in range(class_count):
        value = odds[np.uintp(index + 1)]
        label = simd.where(value > best, np.float32(index), label)
        best, total = simd.maximum(value, best), total + value
    return label, best / total, _TWO * rejected / (rejected + best)


@portable
def classify(tables: ModelTables, values: Any, embedding: Any, scores: Any, scratch: Any, zero: Any) -> Any:
    """Write the `embedding` of the coordinates `values`, and return the label (as a float), confidence and novelty.

    `embedding`, `scores` and `scratch` must each hold the widest layer, padded to a multiple of TILE.
    """
    run_network(tables.map_table, tables.map_widths, values, embedding, scratch, zero)
    if len(tables.leaf_widths):
        run_network(tables.leaf_table, tables.leaf_widths, values, scores, scratch, zero)
    else:
        leaf_count, dims = len(tables.leaf_classes), tables.map_widths[-1]
        compute_squared_distances(tables.leaf_table, leaf_count, embedding, dims, scores, zero)
    gain = _ONE if len(tables.leaf_widths) else _MINUS_HALF
    label, confidence, rejection = choose_class(scores, gain, tables.leaf_classes, tables.class_count, scratch, zero)
    compute_squared_distances(tables.envelope_table, tables.envelope_count, values, tables.envelope_dims, scores, zero)
    min_squared = zero + _MAX_SQUARED_NOVELTY  # also the result for NaN
    for index in range(tables.envelope_count):
        min_squared = simd.minimum(scores[index], min_squared)
    novelty = simd.maximum(rejection, simd.sqrt(min_squared))
    return simd.where(novelty > _ONE, np.float32(UNKNOWN), label), confidence, novelty


@inlined
def _load_batch(coordinates: NDArray[np.float32], begin: int, row_count: int, width: int, values: Any) -> None:
    stride, lanes = coordinates.shape[1], simd.flatten(values)
    if (begin + WIDTH) * stride + WIDTH <= coordinates.size:  # a tile may extend into the next row
        for index in range((begin + WIDTH) * stride, (begin + 2 * WIDTH) * stride, simd.LINE_WORDS):
            simd.prefetch(coordinates, index, False)
        for column in range(0, width, WIDTH):
            simd.transpose(coordinates, begin * stride + column, stride, lanes, column * WIDTH, WIDTH)
        return
    for lane in range(WIDTH):
        for column in range(width):
            lanes[np.uintp(column * WIDTH + lane)] = coordinates[np.uintp(min(begin + lane, row_count - 1)), column]


@kernel
def label_rows(coordinates: NDArray[np.float32], rows: NDArray[np.int32], tables: ModelTables, results: Any) -> None:
    """Label `coordinates[i]` into row `rows[i]` of the arrays `results`."""
    labels, embeddings, confidences, novelties = results
    values, embedding = simd.vector_array(MAX_COORDINATES, np.float32), simd.vector_array(MAX_WIDTH, np.float32)
    scores, scratch = simd.vector_array(MAX_WIDTH, np.float32), simd.vector_array(MAX_WIDTH, np.float32)
    zero, dims = simd.splat(-0.0, np.float32), embeddings.shape[1]  # unlike 0.0, LLVM may omit adding -0.0
    for begin in range(0, len(rows), WIDTH):
        batch = rows[begin : begin + WIDTH]
        for row in batch:  # the rows are in random order if the frame is not sorted in space
            simd.prefetch(labels, row, True)
            simd.prefetch(embeddings, row * dims, True)
            simd.prefetch(confidences, row, True)
            simd.prefetch(novelties, row, True)
        _load_batch(coordinates, begin, len(rows), tables.map_widths[0], values)
        scores[0], scores[1], scores[2] = classify(tables, values, embedding, scores, scratch, zero)
        lanes, embedding_lanes = simd.flatten(scores), simd.flatten(embedding)
        for lane in range(len(batch)):
            row = np.uintp(batch[lane])
            labels[row], confidences[row], novelties[row] = lanes[lane], lanes[WIDTH + lane], lanes[2 * WIDTH + lane]
            for column in range(dims):
                embeddings[row, column] = embedding_lanes[np.uintp(column * WIDTH + lane)]


@kernel
def fill_skipped(start: int, stop: int, results: Any) -> None:
    """Mark the rows `start:stop` of the arrays `results` as SKIPPED, with NaN scores."""
    labels, embeddings, confidences, novelties = results
    labels[start:stop], embeddings[start:stop] = SKIPPED, np.nan
    confidences[start:stop], novelties[start:stop] = np.nan, np.nan
