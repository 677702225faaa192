"""Vectors and rotations as tuples, for kernels. A quaternion is (x, y, z, w), as in scipy and OVITO."""

import math
from typing import Any

from numpy.typing import NDArray

from phasewatch.compute.jit import inlined
from phasewatch.compute.vectors import Vector, cross, dot

type Quaternion = tuple[float, float, float, float]


@inlined
def load_vector(array: NDArray[Any], row: int) -> Vector:
    return 1.0 * array[row, 0], 1.0 * array[row, 1], 1.0 * array[row, 2]


@inlined
def load_quaternion(array: NDArray[Any], row: int) -> Quaternion:
    return array[row, 0], array[row, 1], array[row, 2], array[row, 3]


@inlined
def store_tuple(array: NDArray[Any], row: int, values: tuple[float, ...]) -> None:
    for index in range(len(values)):
        array[row, index] = values[index]


@inlined
def add_vectors(a: Vector, b: Vector, factor: float) -> Vector:
    return a[0] + factor * b[0], a[1] + factor * b[1], a[2] + factor * b[2]


@inlined
def normalize_vector(a: Vector) -> Vector:
    return add_vectors((0.0, 0.0, 0.0), a, 1 / math.sqrt(dot(a, a)))


@inlined
def dot_quaternions(a: Quaternion, b: Quaternion) -> float:
    """Return the cosine of half the angle between two unit quaternions."""
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]


@inlined
def add_quaternions(a: Quaternion, b: Quaternion, factor: float) -> Quaternion:
    return a[0] + factor * b[0], a[1] + factor * b[1], a[2] + factor * b[2], a[3] + factor * b[3]


@inlined
def normalize_quaternion(a: Quaternion) -> Quaternion:
    return add_quaternions((0.0, 0.0, 0.0, 0.0), a, 1 / math.sqrt(dot_quaternions(a, a)))


@inlined
def conjugate(a: Quaternion) -> Quaternion:
    return -a[0], -a[1], -a[2], a[3]


@inlined
def multiply(a: Quaternion, b: Quaternion) -> Quaternion:
    x, y, z = add_vectors(add_vectors(cross(a[:3], b[:3]), b[:3], a[3]), a[:3], b[3])
    return x, y, z, a[3] * b[3] - dot(a[:3], b[:3])


@inlined
def rotate_vector(rotation: Quaternion, vector: Vector) -> Vector:
    normal = cross(rotation[:3], vector)
    return add_vectors(add_vectors(vector, normal, 2 * rotation[3]), cross(rotation[:3], normal), 2.0)


@inlined
def convert_axes(x: Vector, y: Vector, z: Vector) -> Quaternion:
    """Return the rotation that takes the coordinate axes to the orthonormal `x`, `y` and `z`."""
    # Each branch is a multiple of the result; the one with the largest pivot is well conditioned.
    trace = x[0] + y[1] + z[2]
    if trace >= max(x[0], y[1], z[2]):
        return normalize_quaternion((y[2] - z[1], z[0] - x[2], x[1] - y[0], 1 + trace))
    if x[0] >= max(y[1], z[2]):
        return normalize_quaternion((1 + 2 * x[0] - trace, x[1] + y[0], z[0] + x[2], y[2] - z[1]))
    if y[1] >= z[2]:
        return normalize_quaternion((x[1] + y[0], 1 + 2 * y[1] - trace, y[2] + z[1], z[0] - x[2]))
    return normalize_quaternion((z[0] + x[2], y[2] + z[1], 1 + 2 * z[2] - trace, x[1] - y[0]))


@inlined
def align_orientation(reference: Quaternion, orientation: Quaternion, symmetries: NDArray[Any]) -> Quaternion:
    """Return the product of `orientation` and one of `symmetries` (S, 4) that is nearest to `reference`."""
    if dot_quaternions(reference, orientation) > 0.97:  # within 28 degrees, so no equivalent is nearer
        return orientation
    difference, best_index, best_cosine = multiply(conjugate(orientation), reference), 0, 0.0
    for index in range(len(symmetries)):
        cosine = dot_quaternions(difference, load_quaternion(symmetries, index))
        if abs(cosine) > abs(best_cosine):
            best_index, best_cosine = index, cosine
    aligned = multiply(orientation, load_quaternion(symmetries, best_index))
    return add_quaternions((0.0, 0.0, 0.0, 0.0), aligned, math.copysign(1.0, best_cosine))
