"""Group discs into assemblies by the contact rule.

Throughout the package, `discs` is an (N, 3) array of x, y and radius in pixels, and `shape` is (rows, columns).
"""

from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from phasewatch_schemas.labels import Assemblies

CLASSES = ("isolated", "dimer", "chain", "cluster")
ISOLATED, DIMER, CHAIN, CLUSTER = range(4)
DEFAULT_CONTACT = 1.1  # maximum center distance of touching particles, divided by the sum of their radii
CONTACT_MARGIN = 0.04  # typical error of that ratio; a class that changes within it is marginal
_NO_DISCS = np.zeros((0, 3))


def find_points_within(points: NDArray, search_radius: NDArray) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray]:
    """Return (i, j, distance) for all i != j with `points[j]` within `search_radius[i]` of `points[i]`."""
    matches = KDTree(points, balanced_tree=False).query_ball_point(points, search_radius, return_sorted=False)
    i = np.repeat(np.arange(len(points)), np.fromiter(map(len, matches), np.intp))
    j = np.fromiter(chain.from_iterable(matches), np.intp)
    i, j = i[i != j], j[i != j]
    return i, j, np.hypot(*(points[i] - points[j]).T)


def find_disc_pairs(discs: NDArray, max_relative_distance: float) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray]:
    """Return (larger index, smaller index, distance / sum of radii) for pairs up to `max_relative_distance`."""
    radius = discs[:, 2]
    # Query from the larger disc of each pair, so that one large disc does not increase every search radius.
    i, j, distance = find_points_within(discs[:, :2], 2 * max_relative_distance * radius * (1 + 1e-6))
    relative_distance = distance / (radius[i] + radius[j])
    is_pair = ((radius[i] > radius[j]) | ((radius[i] == radius[j]) & (i < j))) & (
        relative_distance <= max_relative_distance
    )
    return i[is_pair], j[is_pair], relative_distance[is_pair]


def find_assemblies(
    discs: NDArray, shape: tuple[int, ...], outside_discs: NDArray = _NO_DISCS, contact: float = DEFAULT_CONTACT
) -> tuple[NDArray[np.int32], Assemblies]:
    """Classify the connected groups of touching discs.

    Parameters
    ----------
    discs
        (N, 3) discs with centers inside the image.
    shape
        Image shape; assemblies that cross its border are marked `cut`.
    outside_discs
        (M, 3) discs with centers outside the image. They only mark the assemblies that they touch as `cut`.
    contact
        Maximum distance / sum of radii of touching discs.

    Returns
    -------
    The (N,) assembly index of each disc, and the assemblies, with the radius of gyration in pixels.
    """
    i, j, relative_distance = find_disc_pairs(discs, contact + CONTACT_MARGIN)
    (assembly_index, label), *alternatives = (
        classify_components(
            len(discs), i[relative_distance <= max_relative_distance], j[relative_distance <= max_relative_distance]
        )
        for max_relative_distance in (
            contact,
            contact - CONTACT_MARGIN,
            contact + CONTACT_MARGIN,
        )
    )
    changes_class = np.any(
        [other_label[other_index] != label[assembly_index] for other_index, other_label in alternatives], axis=0
    )

    def sum_by_assembly(values: NDArray) -> NDArray:
        return np.bincount(assembly_index, values, len(label))

    cut = crosses_border(discs, shape)
    if len(outside_discs):
        pairs = np.sort(find_disc_pairs(np.vstack([discs, outside_discs]), contact)[:2], axis=0)
        cut[pairs[0, (pairs[0] < len(discs)) & (pairs[1] >= len(discs))]] = True
    size = np.bincount(assembly_index, minlength=len(label))
    squared_distance = sum(
        sum_by_assembly((axis - (sum_by_assembly(axis) / size)[assembly_index]) ** 2) for axis in discs[:, :2].T
    )
    return assembly_index, Assemblies(
        label=label,
        size=size.astype(np.int32),
        gyration=np.sqrt(squared_distance / size).astype(np.float32),
        cut=sum_by_assembly(cut) > 0,
        marginal=sum_by_assembly(changes_class) > 0,
    )


def crosses_border(discs: NDArray, shape: tuple[int, ...]) -> NDArray[np.bool_]:
    x, y, radius = discs.T
    crosses: NDArray[np.bool_] = np.min([x, y, shape[1] - 1 - x, shape[0] - 1 - y], axis=0) + 0.5 < radius
    return crosses


def has_center_inside(discs: NDArray, shape: tuple[int, ...]) -> NDArray[np.bool_]:
    return ~crosses_border(discs * (1, 1, 0), shape)


def classify_components(disc_count: int, i: NDArray, j: NDArray) -> tuple[NDArray[np.int32], NDArray[np.int8]]:
    """Return the component index of each disc and the class of each component, given contacts (i, j)."""
    component_count, assembly_index = connected_components(
        coo_array((np.ones(len(i)), (i, j)), (disc_count, disc_count)), directed=False
    )
    degree = np.bincount(np.r_[i, j], minlength=disc_count)
    size, end_count, branch_count = (
        np.bincount(assembly_index, weights, component_count) for weights in (None, degree == 1, degree > 2)
    )
    label = np.select([size == 1, size == 2, (end_count == 2) & (branch_count == 0)], [ISOLATED, DIMER, CHAIN], CLUSTER)
    return assembly_index.astype(np.int32), label.astype(np.int8)
