"""The last step of every descriptor's kernel: from one particle's coordinates to its results."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import cuda
from numba.extending import intrinsic

from phasewatch.model.gpu.device import device_function
from phasewatch.model.kernel import TILE, ModelTables, classify
from phasewatch.model.parts import MAX_WIDTH


@intrinsic
def _declare_tile_layout(typing_context: Any, table: Any) -> Any:
    """Return `table` with aligned rows of constant length, so that one instruction loads four weights."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array, int64 = context.make_array(table)(context, builder, arguments[0]), ir.IntType(64)
        address = builder.and_(builder.ptrtoint(array.data, int64), int64(-4 * TILE))
        array.data = builder.inttoptr(address, array.data.type)
        array.shape = builder.insert_value(array.shape, int64(TILE), 1)
        array.strides = array.strides.type([int64(4 * TILE), int64(4)])
        return array._getvalue()

    return table(table), generate


_assume_tiled: Any = (lambda table: table) if cuda.config.ENABLE_CUDASIM else _declare_tile_layout


@device_function
def label_particle(coordinates: Any, row: int, tables: Any, results: Any) -> None:
    """Write the label, embedding, confidence and novelty of `coordinates` to `row` of the arrays in `results`."""
    labels, embeddings, confidences, novelties = results
    embedding, scores = cuda.local.array(MAX_WIDTH, np.float32), cuda.local.array(MAX_WIDTH, np.float32)
    scratch, given = cuda.local.array(MAX_WIDTH, np.float32), ModelTables(*tables)
    model = ModelTables(
        _assume_tiled(given.map_table), given.map_widths, _assume_tiled(given.leaf_table), given.leaf_widths,
        _assume_tiled(given.envelope_table), *tables[5:],
    )  # fmt: skip
    labels[row], confidences[row], novelties[row] = classify(
        model, coordinates, embedding, scores, scratch, np.float32(0)
    )
    for column in range(embeddings.shape[1]):
        embeddings[row, column] = embedding[column]
