"""The neighbor search: any cell and density, by cutoff or SANN.

A center is a particle whose bonds are searched. Its rank is its index among the centers in grid order, so consecutive
ranks are close in space. A bond is stored as the index of a point, which is a particle or one of its periodic images.
"""

import itertools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phasewatch.compute.jit import get_scratch_buffer
from phasewatch.compute.thread_pool import parallel_for
from phasewatch.neighbors import ranks, shells
from phasewatch.neighbors.grid import SPAN, Float32Array, Grid, Int32Array, Points, build_grid
from phasewatch.neighbors.grid_hierarchy import MAX_CELL_SIZE, MIN_CELL_SIZE, GridHierarchy
from phasewatch.neighbors.shells import BOND_PADDING
from phasewatch.neighbors.small_frames import MAX_POINT_COUNT, search_small_frame
from phasewatch.neighbors.space import Space
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import Frame

# log2 of the centers per job. A job takes about a millisecond, so that threads seldom wait for the GIL.
SANN_CHUNK_BITS, CUTOFF_CHUNK_BITS = 12, 10
_NO_BYTES = np.empty(0, np.uint8)


def check_cutoff(cutoff: float | None) -> None:
    """Raise InputError unless `cutoff` is None, or a length whose square fits a float32."""
    if cutoff is not None and not MIN_CELL_SIZE < cutoff < MAX_CELL_SIZE:
        raise InputError(f"cutoff must be a length between {MIN_CELL_SIZE:g} and {MAX_CELL_SIZE:g}, got {cutoff}")


class BondChunk(NamedTuple):
    """The bonds of consecutive ranks. The center with rank `start + i` has `counts[i]` bonds from `first[i]`."""

    start: int
    centers: Int32Array  # the point of each center
    first: Int32Array
    counts: Int32Array
    radii: Float32Array  # of each center's shell; undefined without bonds
    neighbors: Int32Array  # the point at the end of each bond, then BOND_PADDING zeros if the search returned them


class Bonds(NamedTuple):
    """The bonds of a whole frame."""

    records: Points  # (points, 4): x, y, z and species
    point_ranks: Int32Array  # the rank of each point's particle, or -1 if that is not a center
    rows: Int32Array  # the frame row of each rank
    chunk_bits: int
    chunks: list[BondChunk]  # chunk i starts at rank i << chunk_bits


# Receives a chunk whose `neighbors` are valid only during the call, and the records of the points. Returns the chunk to
# keep. It may be called from several threads at once.
type ChunkProcessor = Callable[[BondChunk, Points], BondChunk]


def _copy_chunk(chunk: BondChunk, records: Points) -> BondChunk:
    return BondChunk(*chunk[:-1], chunk.neighbors.copy())


def find_bonds(
    frame: Frame, cutoff: float | None, species: NDArray[np.uint8] | None = None, center_species: int = -1,
    process_chunk: ChunkProcessor = _copy_chunk,
) -> Bonds:  # fmt: skip
    """Return the bonds of every center.

    Parameters
    ----------
    frame
        Must have at least one particle.
    cutoff
        The bond length limit, or None for SANN.
    species
        (N,) values for the last column of `records`; by default 0.
    center_species
        Only particles with this value in `species` are centers; by default all are.
    process_chunk
        Consumes each chunk while it is in the cache; by default all of its bonds are kept.
    """
    check_cutoff(cutoff)
    space, species = Space.from_frame(frame), _NO_BYTES if species is None else species
    if len(frame.positions) <= 1 << SANN_CHUNK_BITS:
        neighbors = get_scratch_buffer("bonds", shells.compute_sann_capacity(1 << SANN_CHUNK_BITS), np.int32)
        result = search_small_frame(  # with copies, since each read-only argument would compile it again
            frame.positions.astype(np.float64), space.geometry.copy(), space.estimate_span(frame.positions),
            frame.dimensions, float(cutoff or 0), species.copy(), center_species,
            get_scratch_buffer("located points", 4 * MAX_POINT_COUNT, np.float64), neighbors,
        )  # fmt: skip
        if result is not None:
            end, records, point_ranks, rows, centers, arrays = result
            chunk = process_chunk(_build_chunk(0, centers, arrays, neighbors, end), records)
            return Bonds(records, point_ranks, rows, SANN_CHUNK_BITS, [chunk])
    return NeighborSearch(frame.positions, space, cutoff, species, center_species).find_all(process_chunk)


def _build_chunk(
    start: int, centers: Int32Array, arrays: shells.CenterArrays, neighbors: Int32Array, end: int
) -> BondChunk:
    neighbors[end : end + BOND_PADDING].fill(0)
    return BondChunk(start, centers, *arrays, neighbors[: end + BOND_PADDING])


class NeighborSearch:
    """Sorts `positions` into a grid, and searches it on several threads. See `find_bonds` for the parameters."""

    def __init__(
        self, positions: Points, space: Space, cutoff: float | None, species: NDArray[np.uint8], center_species: int
    ) -> None:
        self._cutoff, self._dimensions, self._species = cutoff, space.dimensions, species
        self._hierarchy = GridHierarchy(build_grid, positions, space, cutoff)
        self._row_ranks = np.full(len(positions), -1, np.int32)
        self._rows, self._centers = self._rank_centers(self._hierarchy.first, center_species)
        self._levels: dict[float, tuple[int, Points, Int32Array]] = {}  # by cell size: point offset, records, ranks
        self._records = self._add_level(self._hierarchy.first)
        self._chunk_bits = CUTOFF_CHUNK_BITS if cutoff else SANN_CHUNK_BITS

    def find_all(self, process_chunk: ChunkProcessor) -> Bonds:
        """Return the bonds of every center."""
        starts = range(0, len(self._rows), 1 << self._chunk_bits)
        chunks = parallel_for(lambda start: process_chunk(self.find_chunk(start), self._records), starts)
        _, records, point_ranks = zip(*self._levels.values(), strict=True)
        if len(records) == 1:
            return Bonds(records[0], point_ranks[0], self._rows, self._chunk_bits, chunks)
        return Bonds(np.concatenate(records), np.concatenate(point_ranks), self._rows, self._chunk_bits, chunks)

    def find_chunk(self, start: int) -> BondChunk:
        """Return the chunk from rank `start`. Its `neighbors` are valid until this thread's next search."""
        centers = self._centers[start : start + (1 << self._chunk_bits)]
        size = len(centers)
        arrays = np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size, np.float32)
        neighbors, end = (self._find_cutoff_bonds if self._cutoff else self._find_sann_bonds)(centers, arrays)
        return _build_chunk(start, centers, arrays, neighbors, end)

    def _rank_centers(self, grid: Grid, center_species: int) -> tuple[Int32Array, Int32Array]:
        jobs = range(0, len(grid.rows) - SPAN, ranks.POINTS_PER_JOB)
        points = np.empty(len(grid.rows), np.int32)
        arguments = grid.rows, self._species, center_species, points
        counts = parallel_for(lambda start: ranks.list_centers(start, *arguments), jobs)
        first_ranks = [0, *itertools.accumulate(counts)]
        rows, centers = np.empty(first_ranks[-1], np.int32), np.empty(first_ranks[-1], np.int32)

        def assign_ranks(job: int) -> None:
            job_points = points[jobs[job] : jobs[job] + counts[job]]
            ranks.assign_ranks(job_points, first_ranks[job], grid.rows, self._row_ranks, rows, centers)

        parallel_for(assign_ranks, range(len(jobs)))
        return rows, centers

    def _add_level(self, grid: Grid) -> Points:
        point_count = len(grid.rows)
        records, point_ranks = np.empty((point_count, 4), grid.points.dtype), np.empty(point_count, np.int32)
        arrays = grid.points, grid.rows, self._species, self._row_ranks, records, point_ranks
        parallel_for(lambda start: ranks.fill_records(start, *arrays), range(0, point_count, ranks.POINTS_PER_JOB))
        self._levels[grid.cell_size] = sum(len(level[1]) for level in self._levels.values()), records, point_ranks
        return records

    def _find_cutoff_bonds(self, centers: Int32Array, arrays: shells.CenterArrays) -> tuple[Int32Array, int]:
        grid = self._hierarchy.first
        capacity = shells.estimate_cutoff_capacity(grid.occupancy, len(centers))
        while True:
            neighbors = get_scratch_buffer("bonds", capacity, np.int32)
            grid_arrays = grid.axes, grid.starts, grid.points
            end = shells.find_cutoff_bonds(grid_arrays, self._records, centers, grid.cell_size, arrays, neighbors)
            if end >= 0:
                return neighbors, end
            capacity = 2 * len(neighbors)

    def _find_sann_bonds(self, centers: Int32Array, arrays: shells.CenterArrays) -> tuple[Int32Array, int]:
        neighbors = get_scratch_buffer("bonds", shells.compute_sann_capacity(len(centers)), np.int32)
        pending, end = np.arange(len(centers), dtype=np.int32), 0
        for grid, radius in self._hierarchy.iter_levels(self._add_level):
            point_offset, records, _ = self._levels[grid.cell_size]
            end, open_count = shells.find_sann_bonds(
                (grid.axes, grid.starts, grid.points), records, point_offset, self._records, centers, pending,
                self._dimensions, radius, arrays, neighbors, end,
            )  # fmt: skip
            if not open_count:
                break
            pending = pending[:open_count]
        return neighbors, end
