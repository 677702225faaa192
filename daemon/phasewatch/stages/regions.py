"""What the `clusters` and `grains` stages share: numbering regions by size, and their per-frame statistics."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from phasewatch_schemas.columns import ColumnSpec

SIZE_BIN_COUNT = 28  # bin k counts the regions of 2**k to 2**(k + 1) - 1 particles


def make_region_columns(name: str) -> tuple[ColumnSpec, ...]:
    """Return the columns of `describe_regions` for regions called `name`."""
    return (
        ColumnSpec(name, "particle", "int32", categorical=True),
        ColumnSpec(f"{name}_count", "frame", "int32"),
        ColumnSpec(f"{name}_mean_size", "frame", "float32"),
        ColumnSpec(f"{name}_max_size", "frame", "int32"),
        ColumnSpec(f"{name}_size_histogram", "frame", "int32", (SIZE_BIN_COUNT,)),
    )


def describe_regions(name: str, regions: NDArray[np.int32]) -> dict[str, Any]:
    """Return the values of `make_region_columns(name)`, with the regions numbered from 0 by decreasing size.

    `regions` (N,) holds any integer from 0 to N - 1 for each region, and -1 for particles in none.
    """
    counts = np.bincount(regions + 1, minlength=1)[1:]
    order = np.flatnonzero(counts)
    order = order[np.argsort(-counts[order], kind="stable")]
    numbers, sizes = np.full(len(counts) + 1, -1, np.int32), counts[order]
    numbers[order] = np.arange(len(order))
    return {
        name: numbers[regions],
        f"{name}_count": len(sizes),
        f"{name}_mean_size": sizes.sum() / len(sizes) if len(sizes) else np.nan,
        f"{name}_max_size": sizes.max(initial=0),
        f"{name}_size_histogram": np.bincount(np.log2(sizes).astype(int), minlength=SIZE_BIN_COUNT),
    }


def complete_basis(cell: NDArray[np.float64] | None, pbc: NDArray[np.bool_]) -> NDArray[np.float64]:
    """Return (D, D) the periodic vectors of `cell`, with orthogonal unit vectors for the axes where `pbc` is false."""
    if cell is None or not pbc.any():
        return np.eye(len(pbc))
    basis = cell[: len(pbc), : len(pbc)].copy()
    if not pbc.all():
        basis[~pbc] = np.linalg.svd(basis[pbc])[2][pbc.sum() :]
    return basis
