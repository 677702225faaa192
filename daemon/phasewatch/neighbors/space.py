"""A frame's cell in the form that the neighbor search uses."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from phasewatch.compute.jit import inlined, kernel
from phasewatch.compute.vectors import Vector, cross, dot
from phasewatch.neighbors.binning import BASIS, CORNER, DEPTH, GEOMETRY_SHAPE, INVERSE, Matrix
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import Frame

MAX_COORDINATE = 1e30  # beyond any real position in any unit; its square still fits a float64
_MIN_RELATIVE_VOLUME = 1e-9  # a cell's volume over the product of its edge lengths
_SAMPLE_SIZE = 1024
_NOT_FINITE, _SINGULAR = -1, -2


class Space(NamedTuple):
    """A reduced basis with the same periodic images as the frame's cell.

    Periodic axes come first. Open axes get unit vectors perpendicular to the others, so their cell vectors have no
    effect. Fractional coordinates are `position @ inverse - corner`, wrapped into [0, 1) on periodic axes.
    """

    geometry: Matrix  # see `binning`; DEPTH is that of a search radius of 1, and MIDDLE is unset
    periodic_count: int
    dimensions: int

    @staticmethod
    def from_frame(frame: Frame) -> Space:
        """Return the space of `frame`. Raises InputError if its periodic cell vectors are invalid."""
        cell = np.zeros((3, 3)) if frame.cell is None else frame.cell.copy()  # a read-only array would compile again
        geometry = np.zeros(GEOMETRY_SHAPE)
        periodic_count = _fill_geometry(cell, tuple(frame.pbc.tolist()), frame.dimensions, geometry)
        if periodic_count == _NOT_FINITE:
            raise InputError(f"the cell holds NaN, infinity or a value above {MAX_COORDINATE:g}")
        if periodic_count == _SINGULAR:
            vectors = cell[frame.pbc, : frame.dimensions].tolist()
            raise InputError(f"the cell is singular: its periodic vectors {vectors} enclose no volume")
        return Space(geometry, periodic_count, frame.dimensions)

    @property
    def basis(self) -> Matrix:
        """(3, 3) with vectors as rows. In 2D the third is zero, so that z is projected to 0."""
        return self.geometry[BASIS : BASIS + 3]

    @property
    def periodic(self) -> NDArray[np.bool_]:
        """(3,) whether each axis is periodic."""
        return np.arange(3) < self.periodic_count

    def sample_fractions(self, positions: NDArray[np.floating]) -> NDArray[np.float64]:
        """Return the fractional coordinates of at most 1,024 evenly spread rows of `positions` (N, 3)."""
        sample = _draw_sample(positions)
        fractions: NDArray[np.float64] = sample @ self.geometry[INVERSE : INVERSE + 3] - self.geometry[CORNER]
        return fractions - np.floor(fractions) * self.periodic

    def estimate_span(self, positions: NDArray[np.floating]) -> tuple[Vector, Vector]:
        """Return the approximate middle and range of the fractional coordinates of `positions` (N, 3), per axis."""
        if self.periodic_count == self.dimensions:
            return (0.5, 0.5, 0.5 * (self.dimensions == 3)), (1.0, 1.0, float(self.dimensions == 3))
        ordered = _draw_sample(positions) @ self.geometry[INVERSE : INVERSE + 3]
        ordered.sort(axis=0)
        middle, span, outlier_count = [0.5] * 3, [1.0] * 3, len(ordered) // 50
        for axis in range(self.periodic_count, 3):
            middle[axis] = (ordered.item(outlier_count, axis) + ordered.item(-1 - outlier_count, axis)) / 2
            span[axis] = ordered.item(-1, axis) - ordered.item(0, axis)
        return (middle[0], middle[1], middle[2]), (span[0], span[1], span[2])

    def center_on(self, positions: NDArray[np.floating]) -> Space:
        """Return this space shifted so that its faces cut as little as possible of a droplet or slab."""
        middle = np.angle(np.exp(2j * np.pi * self.sample_fractions(positions)).sum(axis=0)) / (2 * np.pi)
        geometry = self.geometry.copy()
        geometry[CORNER] += (middle - 0.5) * self.periodic
        return self._replace(geometry=geometry)


def _draw_sample(positions: NDArray[np.floating]) -> NDArray[np.floating]:
    sample = positions
    if len(positions) > _SAMPLE_SIZE:  # golden-ratio steps, which no lattice is periodic with
        sample = positions[(np.arange(_SAMPLE_SIZE) * 0.6180339887 % 1 * len(positions)).astype(np.intp)]
    check_finite(sample, positions)
    return sample


def check_finite(subset: NDArray[np.floating], positions: NDArray[np.floating]) -> None:
    """Raise InputError, naming the first invalid row of `positions`, if its `subset` has an invalid coordinate."""
    if not (np.abs(subset) < MAX_COORDINATE).all():
        positions = np.asarray(positions)
        invalid_rows = np.flatnonzero(~(np.abs(positions) < MAX_COORDINATE).all(axis=1))
        values = ", ".join(f"{value:g}" for value in positions[invalid_rows[0]])
        raise InputError(
            f"{len(invalid_rows)} of {len(positions)} positions are NaN, infinite or above {MAX_COORDINATE:g}; "
            f"the first is row {invalid_rows[0]}: {values}"
        )


@inlined
def _get_vector(geometry: Matrix, axis: int) -> Vector:
    row = np.uintp(BASIS + axis % 3)
    return geometry[row, 0], geometry[row, 1], geometry[row, 2]


@inlined
def _add_open_axes(geometry: Matrix, periodic_count: int) -> None:
    """Complete the first `periodic_count` basis vectors with perpendicular unit vectors."""
    for axis in range(periodic_count, 3):
        first = _get_vector(geometry, 0)
        if axis == 1:  # the cross product with z keeps a 2D basis in its plane
            vector = cross((0.0, 0.0, 1.0) if first[0] or first[1] else (1.0, 0.0, 0.0), first)
        else:
            vector = cross(first, _get_vector(geometry, 1)) if axis else (1.0, 0.0, 0.0)
        for column in range(3):
            geometry[BASIS + axis, column] = vector[column] / math.sqrt(dot(vector, vector))


@inlined
def _reduce_basis(geometry: Matrix, periodic_count: int) -> None:
    """Remove as much tilt as the lattice allows, since a tilted cell has more images near it."""
    is_changed = True
    while is_changed:
        is_changed = False
        for axis in range(periodic_count):
            for other_axis in range(periodic_count):
                other = _get_vector(geometry, other_axis)
                projection = dot(_get_vector(geometry, axis), other) / dot(other, other)
                if axis != other_axis and abs(projection) > 0.51:
                    is_changed = True
                    for column in range(3):
                        geometry[BASIS + axis, column] -= np.rint(projection) * other[column]


@inlined
def _compute_volume(geometry: Matrix) -> float:
    return dot(cross(_get_vector(geometry, 0), _get_vector(geometry, 1)), _get_vector(geometry, 2))


@kernel
def _fill_geometry(cell: Matrix, pbc: tuple[bool, bool, bool], dimensions: int, geometry: Matrix) -> int:
    """Fill the zeroed `geometry` of a `Space`. Returns the number of periodic axes, _NOT_FINITE or _SINGULAR."""
    periodic_count: Any = np.intp(0)  # with a literal, numba would compile each callee twice
    length_product = 1.0
    for axis in range(3):
        if pbc[axis]:
            for column in range(dimensions):
                geometry[BASIS + periodic_count, column] = cell[axis, column]
            vector = _get_vector(geometry, periodic_count)
            length = math.sqrt(dot(vector, vector))
            if not length < MAX_COORDINATE:
                return _NOT_FINITE
            periodic_count, length_product = periodic_count + 1, length_product * length
    _add_open_axes(geometry, periodic_count)
    if not abs(_compute_volume(geometry)) > _MIN_RELATIVE_VOLUME * length_product > 0:
        return _SINGULAR
    _reduce_basis(geometry, periodic_count)
    volume = _compute_volume(geometry)
    for axis in range(dimensions):
        normal = cross(_get_vector(geometry, axis + 1), _get_vector(geometry, axis + 2))
        for row in range(dimensions):
            geometry[INVERSE + row, axis] = normal[row] / volume
        if axis < periodic_count:
            geometry[DEPTH, axis] = math.sqrt(dot(normal, normal)) / abs(volume)
    if dimensions == 2:
        geometry[BASIS + 2, 2] = 0
    return periodic_count
