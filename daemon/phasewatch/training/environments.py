"""Measure the neighborhoods of particles independently of any descriptor."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from phasewatch.crystallinity import find_crystalline
from phasewatch.model import StructureModel
from phasewatch.model.catalog import load_shipped_model
from phasewatch.model.parts import Floats
from phasewatch.training.networks import compute_leaf_probabilities
from phasewatch_schemas.frame import Frame
from phasewatch_schemas.labels import UNKNOWN

_MAX_NEIGHBOR_COUNT = 112
_REFERENCE_MODELS = {3: "crystals", 2: "crystals-2d"}


@dataclass(frozen=True)
class Environments:
    """One row per particle."""

    radius: Floats
    vectors: Floats  # (particles, _MAX_NEIGHBOR_COUNT, 3) by ascending length, in units of `radius`; padded with NaN
    is_crystalline: NDArray[np.bool_]
    reference_class: NDArray[np.object_]  # the nearest class of the reference model
    is_recognized: NDArray[np.bool_]  # within the envelope of the reference model


def measure_environments(frame: Frame, rows: NDArray[np.intp]) -> Environments:
    """Measure the particles in `rows` of `frame`."""
    is_crystalline, neighbors, radius = find_crystalline(frame)
    counts = neighbors.counts[rows]
    slots = np.arange(max(counts.max(), _MAX_NEIGHBOR_COUNT))
    is_bond = slots < counts[:, None]
    vectors = np.full((*is_bond.shape, 3), np.nan, np.float32)
    vectors[is_bond] = neighbors.vectors[(neighbors.offsets[rows, None] + slots)[is_bond]] / radius
    nearest = np.argsort(np.einsum("ijk,ijk->ij", vectors, vectors), axis=1)[:, :_MAX_NEIGHBOR_COUNT, None]
    vectors = np.take_along_axis(vectors, nearest, axis=1)
    reference = _classify_by_reference(frame, rows, is_crystalline[rows])
    return Environments(np.full(len(rows), radius), vectors, is_crystalline[rows], *reference)


def _classify_by_reference(
    frame: Frame, rows: NDArray[np.intp], is_crystalline: NDArray[np.bool_]
) -> tuple[NDArray[np.object_], NDArray[np.bool_]]:
    """Return each particle's label, or if that is unknown its best class of the same order, and whether it is known."""
    model = load_shipped_model(_REFERENCE_MODELS[frame.dimensions])
    assert isinstance(model, StructureModel)
    coordinates, leaf_classes = model.coordinates(frame)[rows], np.array(model.class_table.of_leaf)
    probabilities = compute_leaf_probabilities(model.map, model.classifier, coordinates.astype(float))
    is_eligible = (leaf_classes != UNKNOWN) & (np.array(model.ordered)[leaf_classes] == is_crystalline[:, None])
    labels, nearest = model.labeller(coordinates).label, np.where(is_eligible, probabilities, -1).argmax(axis=1)
    is_recognized = labels != UNKNOWN
    return np.array(model.classes, object)[np.where(is_recognized, labels, leaf_classes[nearest])], is_recognized
