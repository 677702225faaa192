"""The networks and Gaussians of a structure model, and their serialization."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phasewatch.model.archive import Archive
from phasewatch_schemas.errors import InputError

MAX_LAYERS = 8
MAX_WIDTH = 256  # units in a layer, and Gaussians in a set
MAX_COORDINATES = 64

Floats = NDArray[Any]  # float64 while fitting, narrower once saved
Arrays = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Network:
    """Dense layers `x @ weights + bias` with ReLU between them. One layer is a linear map."""

    layers: tuple[tuple[Floats, Floats], ...]

    @property
    def outputs(self) -> int:
        return len(self.layers[-1][1])

    def with_input_transform(self, matrix: Floats, offset: Floats) -> Network:
        """Return this network applied to `x @ matrix + offset`."""
        (weights, bias), *rest = self.layers
        return Network(((matrix @ weights, offset @ weights + bias), *rest))

    def with_output_transform(self, matrix: Floats, offset: Floats) -> Network:
        """Return this network followed by `y @ matrix + offset`."""
        *rest, (weights, bias) = self.layers
        return Network((*rest, (weights @ matrix, bias @ matrix + offset)))

    def to_arrays(self, name: str) -> Arrays:
        return {
            f"{name}/{depth}/{part}": array.astype(np.float32)
            for depth, layer in enumerate(self.layers)
            for part, array in zip(("weights", "bias"), layer, strict=True)
        }

    @classmethod
    def from_archive(cls, archive: Archive, name: str, input_count: int) -> Network:
        layers: list[tuple[Floats, Floats]] = []
        while not layers or f"{name}/{len(layers)}/weights" in archive.arrays:
            weights = archive.get_array(f"{name}/{len(layers)}/weights", np.float32, input_count, None)
            input_count = weights.shape[1]
            layers.append((weights, archive.get_array(f"{name}/{len(layers)}/bias", np.float32, input_count)))
            check_count(f"{name} layers", len(layers), MAX_LAYERS)
            check_count(f"units in a {name} layer", input_count, MAX_WIDTH)
        return cls(tuple(layers))


@dataclass(frozen=True)
class Gaussians:
    """M Gaussians in D dimensions. The distance of x from the m-th is |whitening[m] @ x + shift[m]|."""

    whitening: Floats  # (M, D, D), lower triangular
    shift: Floats  # (M, D)
    log_height: Floats  # (M,) log of the weighted density at the mean, up to a common constant

    def __len__(self) -> int:
        return len(self.shift)

    @classmethod
    def from_moments(cls, means: Floats, covariances: Floats, weights: Floats) -> Gaussians:
        """Create Gaussians from (M, D) `means`, (M, D, D) `covariances` and (M,) mixture `weights`."""
        whitening = np.tril(np.linalg.inv(np.linalg.cholesky(covariances)))
        log_height = np.log(weights) + np.log(np.diagonal(whitening, axis1=1, axis2=2)).sum(axis=1)
        return cls(whitening, -np.einsum("mij,mj->mi", whitening, means), log_height)

    def __add__(self, other: Gaussians) -> Gaussians:
        return Gaussians(
            *(np.concatenate(pair) for pair in zip(vars(self).values(), vars(other).values(), strict=True))
        )

    def to_arrays(self, name: str) -> Arrays:
        return {f"{name}/{part}": array.astype(np.float32) for part, array in vars(self).items()}

    @classmethod
    def from_archive(cls, archive: Archive, name: str, dims: int) -> Gaussians:
        whitening = archive.get_array(f"{name}/whitening", np.float32, None, dims, dims)
        check_count(f"Gaussians in its {name}", len(whitening), MAX_WIDTH)
        if np.triu(whitening, 1).any() or not np.diagonal(whitening, axis1=1, axis2=2).all():
            raise InputError(f"the model's array '{name}/whitening' is not lower triangular and invertible")
        shift = archive.get_array(f"{name}/shift", np.float32, len(whitening), dims)
        return cls(whitening, shift, archive.get_array(f"{name}/log_height", np.float32, len(whitening)))


def check_count(noun: str, count: int, limit: int) -> None:
    """Raise InputError unless the model has 1 to `limit` of the items that `noun` names."""
    if not 1 <= count <= limit:
        raise InputError(f"the model has {count} {noun}; it must have 1 to {limit}")
