"""The bonds of one frame, as stages and descriptors use them."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from phasewatch.compute.jit import kernel
from phasewatch.compute.thread_pool import parallel_for
from phasewatch.neighbors.grid import Float32Array, Int32Array, Points
from phasewatch.neighbors.regions import find_regions
from phasewatch.neighbors.search import BondChunk, Bonds, find_bonds
from phasewatch_schemas.frame import Frame

_NO_BONDS = Bonds(np.empty((0, 4), np.float32), np.empty(0, np.int32), np.empty(0, np.int32), 0, [])


class NeighborList:
    """The bonds of one frame. Pass an empty list to `Descriptor.describe` or `Model.analyse`, or call `search`.

    The bonds of the particle in row i are `offsets[i]:offsets[i + 1]`. Bonds need not be mutual, and a small periodic
    cell gives several bonds between one pair. Particles that were not described have none. The arrays are built on
    first access.
    """

    def __init__(self) -> None:
        self.is_filled = False
        self._fill: Callable[[NeighborList], object] | None = None
        self._stored_bonds, self._particle_count = _NO_BONDS, 0

    def search(self, frame: Frame, cutoff: float | None = None) -> None:
        """Fill this list with the bonds of `frame`: those shorter than `cutoff`, or by default the SANN shells."""
        self.set_bonds(find_bonds(frame, cutoff) if len(frame) else None, len(frame))

    def set_bonds(self, bonds: Bonds | None, particle_count: int) -> None:
        """Fill this list with `bonds`, which join only centers, of a frame with `particle_count` particles."""
        vars(self).clear()  # of the cached arrays
        self.is_filled, self._fill = True, None
        self._stored_bonds, self._particle_count = bonds or _NO_BONDS, particle_count

    def defer(self, fill: Callable[[NeighborList], object]) -> None:
        """Mark this list as filled, and call `fill(self)` to fill it when its bonds are first read."""
        self.is_filled, self._fill = True, fill

    def map_rows(self, rows: NDArray[np.intp], particle_count: int) -> None:
        """Renumber a list that was filled for the subset `rows` of a frame with `particle_count` particles."""
        self.set_bonds(self._bonds._replace(rows=rows[self._bonds.rows].astype(np.int32)), particle_count)

    @cached_property
    def counts(self) -> Int32Array:
        """(N,) bond count of each particle."""
        bonds, counts = self._bonds, np.zeros(self._particle_count, np.int32)
        for chunk in bonds.chunks:
            counts[bonds.rows[chunk.start : chunk.start + len(chunk.counts)]] = chunk.counts
        return counts

    @cached_property
    def offsets(self) -> NDArray[np.int64]:
        """(N + 1,) index of each particle's first bond, then the total bond count."""
        return np.cumulative_sum(self.counts, dtype=np.int64, include_initial=True)

    @cached_property
    def indices(self) -> Int32Array:
        """(bonds,) frame row of each bond's neighbor."""
        indices = np.empty(self.offsets[-1], np.int32)
        self._export(indices, np.empty((0, 3), np.float32))
        return indices

    @cached_property
    def vectors(self) -> Float32Array:
        """(bonds, 3) vector from the particle to the neighbor's periodic image, in the frame's length unit."""
        vectors = np.empty((self.offsets[-1], 3), np.float32)
        self._export(np.empty(0, np.int32), vectors)
        return vectors

    def measure_largest_region(self, labels: NDArray[np.int8], included: tuple[bool, ...]) -> int:
        """Return the size of the largest connected set of particles whose class in `labels` (N,) is `included`."""
        return find_regions(self._bonds, labels, included)[1]

    def label_regions(self, labels: NDArray[np.int8], included: tuple[bool, ...]) -> Int32Array:
        """Return for each particle (N,) the row of one representative of its region, or -1 if it is in none.

        A region is a connected set of particles whose class in `labels` (N,) is `included`.
        """
        rows, regions = self._bonds.rows, np.full(self._particle_count, -1, np.int32)
        regions[rows] = np.append(rows, np.int32(-1))[find_regions(self._bonds, labels, included)[0]]
        return regions

    @property
    def _bonds(self) -> Bonds:
        if fill := self._fill:
            self.is_filled, self._fill = False, None
            fill(self)
        return self._stored_bonds

    def _export(self, indices: Int32Array, vectors: Float32Array) -> None:
        bonds = self._bonds
        arrays = bonds.records, bonds.point_ranks, bonds.rows, self.offsets, indices, vectors
        parallel_for(lambda chunk: _export_chunk(chunk, *arrays), bonds.chunks)


@kernel
def _export_chunk(
    chunk: BondChunk, records: Points, point_ranks: Int32Array, rows: Int32Array, offsets: NDArray[np.int64],
    indices: Int32Array, vectors: Float32Array,
) -> None:  # fmt: skip
    """Write one chunk's part of `indices` and `vectors`, skipping either if it is empty."""
    for center in range(len(chunk.centers)):
        offset, origin = offsets[np.uintp(rows[chunk.start + center])], np.uintp(chunk.centers[center])
        for bond in range(chunk.counts[center]):
            point, target = np.uintp(chunk.neighbors[np.uintp(chunk.first[center] + bond)]), np.uintp(offset + bond)
            if len(indices):
                indices[target] = rows[np.uintp(point_ranks[point])]
            if len(vectors):
                for axis in range(3):
                    vectors[target, axis] = records[point, axis] - records[origin, axis]
