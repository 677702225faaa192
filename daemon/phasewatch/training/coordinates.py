"""Linear transforms from features to a reducer's input and to the coordinates that a frozen model computes."""

import math
from dataclasses import dataclass

import numpy as np

from phasewatch.descriptors.base import Descriptor
from phasewatch.model.parts import Floats, Network
from phasewatch_schemas.errors import InputError

_RANK_TOLERANCE = 1e-7  # relative to the largest singular value
_MIN_DEVIATION = 1e-5  # a smaller standard deviation is rounding error
FOLD_WIDTH = 16  # a multiple of every SIMD width
_MIN_EXTRA_COORDINATES = 4  # beyond the map's dimensions, for novelty detection

type Fold = tuple[Floats, Floats]  # coordinates = features @ matrix + offset


@dataclass(frozen=True)
class Scaling:
    """Centers features, and standardizes them if the descriptor asks for that."""

    mean: Floats
    matrix: Floats
    columns: tuple[str, ...]  # the columns that are kept

    @classmethod
    def fit(cls, descriptor: Descriptor, features: Floats, required_columns: tuple[str, ...] = ()) -> Scaling:
        deviation, names = features.std(axis=0), np.array(descriptor.columns)
        is_kept, scale = np.ones(len(names), bool), np.ones(len(names))
        if descriptor.standardized:
            is_kept = (deviation**2 >= descriptor.variance_floor) | np.isin(names, required_columns)
            scale = np.maximum(deviation, _MIN_DEVIATION)
        if deviation[is_kept].max(initial=0) < _MIN_DEVIATION:
            hint = "" if descriptor.scale_free else "; if lengths are not in angstroms, give --cutoff"
            raise InputError(f"all particles have identical features, so there is nothing to learn{hint}")
        return cls(features.mean(axis=0), np.diag(1 / scale)[:, is_kept], tuple(names[is_kept].tolist()))

    def apply(self, features: Floats) -> Floats:
        return (features - self.mean) @ self.matrix


def compute_principal_axes(scaled: Floats) -> tuple[Floats, Floats]:
    """Return the singular values above rounding error, descending, and their axes as columns."""
    _, singular_values, axes = np.linalg.svd(np.linalg.qr(scaled, mode="r"), full_matrices=False)
    is_kept = singular_values > _RANK_TOLERANCE * singular_values[0]
    return singular_values[is_kept], normalize_signs(axes[is_kept].T)


def normalize_signs(vectors: Floats) -> Floats:
    """Make the largest entry of each column positive, since the sign of an eigenvector is arbitrary."""
    return vectors * np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(vectors.shape[1])])


def choose_fold(scaling: Scaling, scaled: Floats, map_network: Network) -> Fold:
    """Return whitened directions in feature space: those of a linear map, then those of the largest variance."""
    width = math.ceil((map_network.outputs + _MIN_EXTRA_COORDINATES) / FOLD_WIDTH) * FOLD_WIDTH
    map_directions = map_network.layers[0][0][:, : width if len(map_network.layers) == 1 else 0]
    basis = np.empty((scaled.shape[1], 0))
    for direction in np.hstack([map_directions, compute_principal_axes(scaled)[1]]).T:  # Gram-Schmidt
        values = scaled @ direction
        direction = direction - basis @ (values @ scaled @ basis) / len(scaled)
        deviation = (scaled @ direction).std()
        if deviation > 1e-4 * values.std():
            basis = np.column_stack([basis, direction / deviation])
        if basis.shape[1] == width:
            break
    matrix = scaling.matrix @ basis
    return matrix, -scaling.mean @ matrix


def apply_fold(features: Floats, fold: Fold | None) -> Floats:
    return features if fold is None else features @ fold[0] + fold[1]
