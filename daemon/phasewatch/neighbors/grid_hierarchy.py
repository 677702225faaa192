"""The grids of one search: one for the dense phase, and coarser ones for particles whose SANN shell is larger."""

import math
import threading
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from phasewatch.compute.jit import kernel, portable
from phasewatch.compute.vectors import Vector
from phasewatch.neighbors.binning import DEPTH, Matrix
from phasewatch.neighbors.grid import Grid, Points
from phasewatch.neighbors.sann import MAX_SHELL_SIZE
from phasewatch.neighbors.space import Space
from phasewatch_schemas.errors import InputError

MAX_OCCUPANCY = 1000  # particles in a cube of the cutoff, which is about 4,000 neighbors each

SECOND_RADIUS = 1.3  # cells that are searched for the remaining particles, before a coarser grid is built
_COARSE_SCALES = (5.2, 41.6, 332.8)  # cell sizes relative to the first; each grid is searched to 1/2, 1 and 2 cells
_MIN_SAMPLED_FRAME = 20_000  # particles from which testing a sample costs much less than building an unsuitable grid
MIN_CELL_SIZE, MAX_CELL_SIZE = 1e-14, 1e14  # squared lengths must fit a float32

type GridBuilder = Callable[[Points, Space, float, float, Any], Grid]


class GridHierarchy:
    """The grids of one frame.

    Parameters
    ----------
    build
        A function like `build_grid`.
    positions
        (N, 3)
    space
        The frame's cell.
    cutoff
        The bond length limit, or None for SANN.
    """

    def __init__(self, build: GridBuilder, positions: Points, space: Space, cutoff: float | None) -> None:
        self._build, self._positions, self._space = build, positions, space
        self.first = self._build_cutoff_grid(float(cutoff)) if cutoff else self._build_sann_grid()
        self._coarse_grids: dict[float, Grid] = {}
        self._lock = threading.Lock()

    def iter_levels(self, prepare: Callable[[Grid], object]) -> Iterator[tuple[Grid, float]]:
        """Yield (grid, search radius) with increasing radii. A coarser grid is built and passed to `prepare` once."""
        yield self.first, self.first.cell_size
        yield self.first, SECOND_RADIUS * self.first.cell_size
        for cell_size in (scale * self.first.cell_size for scale in _COARSE_SCALES):
            with self._lock:
                if cell_size not in self._coarse_grids:
                    dtype = self.first.points.dtype.type
                    grid = self._build(self._positions, self._space, cell_size, 2 * cell_size, dtype)
                    prepare(grid)
                    self._coarse_grids[cell_size] = grid
            for cell_count in (0.5, 1, 2):
                yield self._coarse_grids[cell_size], cell_count * cell_size

    def _build_cutoff_grid(self, cutoff: float) -> Grid:
        grid = self._build(self._positions, self._space, cutoff, cutoff, None)
        if grid.occupancy > MAX_OCCUPANCY:
            raise InputError(
                f"particles have about {4 * grid.occupancy:.0f} neighbours within the cutoff of {cutoff:g}, "
                f"and the limit is {4 * MAX_OCCUPANCY}; check the frame's length unit"
            )
        return grid

    def _build_sann_grid(self) -> Grid:
        """Start from the mean density, and shrink the cells until their occupancy is that of a uniform system."""
        positions, dimensions = self._positions, self._space.dimensions
        span = self._space.estimate_span(positions)[1]
        cell_size = estimate_cell_size(self._space.geometry, span, dimensions, len(positions))
        target_occupancy = _get_target_occupancy(dimensions)
        is_clustered = len(positions) >= _MIN_SAMPLED_FRAME and _is_clustered(positions, self._space)
        if is_clustered:
            cell_size = min(cell_size, self._fit_dense_phase())
        for attempt in range(12):
            if not MIN_CELL_SIZE < cell_size < MAX_CELL_SIZE:
                break
            grid = self._build(positions, self._space, cell_size, SECOND_RADIUS * cell_size, None)
            if is_uniform(grid.occupancy, dimensions) or (attempt > 3 and grid.occupancy < MAX_SHELL_SIZE):
                return grid
            cell_size *= (target_occupancy / grid.occupancy) ** (1 / dimensions)
            if attempt == 0 and not is_clustered and grid.occupancy > 3 * target_occupancy:
                cell_size = min(cell_size, self._fit_dense_phase())  # one cell may contain a whole droplet
        raise InputError("the particles lie on top of each other, or their distances span too many orders of magnitude")

    def _fit_dense_phase(self) -> float:
        """Center the space on the particles, and return the cell size for their median local density."""
        self._space = self._space.center_on(self._positions)
        return _get_spacings_per_cell(self._space.dimensions) * _estimate_local_spacing(self._positions, self._space)


def _is_clustered(positions: Points, space: Space) -> bool:
    """Return whether a sample of the particles fills less than half of the cell along the periodic axes."""
    octiles = (space.sample_fractions(positions)[:, space.periodic] * 8).astype(np.intp) % 8
    axis_count = octiles.shape[1]
    counts = np.bincount(octiles @ 8 ** np.arange(axis_count))
    return bool(8**axis_count * (counts @ (counts - 1)) > 2 * len(octiles) ** 2)


@portable
def _get_spacings_per_cell(dimensions: int) -> float:
    """Return the cell size, in mean spacings, that contains nearly every SANN shell of a dense phase."""
    return 1.9 if dimensions == 2 else 1.6


@portable
def _get_target_occupancy(dimensions: int) -> float:
    return _get_spacings_per_cell(dimensions) ** dimensions + 0.5


@portable
def is_uniform(occupancy: float, dimensions: int) -> bool:
    """Return whether the `occupancy` of a SANN grid is near that of a uniform system, so that its cell size suits."""
    return occupancy < 1.6 * _get_target_occupancy(dimensions)


@kernel
def estimate_cell_size(geometry: Matrix, span: Vector, dimensions: int, particle_count: int) -> float:
    """Return the SANN cell size for the mean density in the `span` of a `Space`, without sides below the spacing."""
    a, b, c = (
        span[0] / (geometry[DEPTH, 0] or 1),
        span[1] / (geometry[DEPTH, 1] or 1),
        span[2] / (geometry[DEPTH, 2] or 1),
    )
    shortest, median, longest = min(a, b, c), max(min(a, b), min(max(a, b), c)), max(a, b, c)
    for side, volume, rank in ((shortest, a * b * c, 3), (median, median * longest, 2), (longest, longest, 1)):
        spacing: float = (volume / particle_count) ** (1 / rank)
        if side >= spacing > 0:
            return _get_spacings_per_cell(dimensions) * spacing
    return _get_spacings_per_cell(dimensions)


def _estimate_local_spacing(positions: Points, space: Space) -> float:
    """Return the median spacing, estimated from the distance to the eighth neighbor within a sample."""
    sample = space.sample_fractions(positions) @ space.basis
    squared_distances = sum((column[:32, None] - column) ** 2 for column in sample.T)
    rank = min(8, len(sample) - 1)
    radius = math.sqrt(np.median(np.partition(squared_distances, rank)[:, rank]))
    unit_ball = math.pi if space.dimensions == 2 else 4 * math.pi / 3
    volume_ratio = unit_ball * len(sample) / (max(rank, 1) * len(positions))
    return float(radius * volume_ratio ** (1 / space.dimensions)) or math.inf
