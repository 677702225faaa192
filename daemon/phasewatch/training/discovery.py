"""Decide whether sampled unknown particles are a new structure, and add it to a model.

The discovery stage runs this module as a process: pickled arguments in, the model file or nothing out.
"""

import pickle
import sys
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components

from phasewatch.model import StructureModel
from phasewatch.model.archive import unpack_archive
from phasewatch.model.parts import Floats
from phasewatch.model.units import compute_nearest_distances
from phasewatch.neighbors import NeighborList
from phasewatch.patches import displace_particles, take_particles
from phasewatch.progress import ignore_progress
from phasewatch.training.editing import add_frames
from phasewatch.training.fitting import fit_model
from phasewatch.training.networks import compute_leaf_probabilities
from phasewatch.training.sampling import draw_sample
from phasewatch.training.sources import Source, open_sources
from phasewatch.training.thermal import is_on_path
from phasewatch_schemas.frame import Frame
from phasewatch_schemas.labels import UNKNOWN
from phasewatch_schemas.reading import ReadOptions
from phasewatch_schemas.training import Training

_MIN_CONTACT_FRACTION = 0.2  # clusters with this fraction of mutual bonds are sites of one structure
_MIN_MEMBER_COUNT = 10  # in every patch
_MAX_EXTENSION_NOVELTY = 2.0  # particles this close to a discovered class extend it
_PROBE_DISPLACEMENT = 0.04  # in nearest-neighbor distances
_PROBE_MULTIPLES = np.linspace(-6, 6, 241)  # of the mean square of _PROBE_DISPLACEMENT

type MarkedFrame = tuple[Frame, NDArray[np.bool_]]


def learn_structure(
    model: StructureModel, patches: Sequence[MarkedFrame], names: Sequence[str]
) -> StructureModel | None:
    """Return `model` extended by the main structure among the marked particles, or None if there is no new one.

    Parameters
    ----------
    model
        The model to which the marked particles are unknown.
    patches
        Frames, each with an (N,) mask of its unknown crystalline particles.
    names
        The classes that were discovered so far, followed by the name for a new one.
    """
    patches = _select_main_structure(model, patches)
    if min(mask.sum() for _, mask in patches) < _MIN_MEMBER_COUNT:
        return None
    coordinates = np.vstack([_compute_coordinates(model, frame, mask) for frame, mask in patches])
    leaf = compute_leaf_probabilities(model.map, model.classifier, coordinates).sum(axis=0).argmax()
    similar_class = (*model.classes, "")[model.class_table.of_leaf[leaf]]
    novelty = model.labeller(coordinates).novelty
    assert novelty is not None
    if similar_class in names and np.median(novelty) < _MAX_EXTENSION_NOVELTY:
        return add_frames(model, _make_sources(patches, similar_class))
    if _is_known_at_other_temperature(model, *patches[-1]):
        return None
    extended = add_frames(model, _make_sources(patches, names[-1]))
    return None if _has_known_reference_class(extended) else extended


def _select_main_structure(model: StructureModel, patches: Sequence[MarkedFrame]) -> list[MarkedFrame]:
    """Cluster the marked particles, join the clusters that interpenetrate, and keep the largest result."""
    settings = Training(reducer="mnf", clustering="gmm")
    inputs = open_sources(_make_sources(patches, "sample"), ReadOptions())
    clusterer = fit_model(draw_sample(inputs, settings, ignore_progress, model), settings).model
    contacts, labels = np.zeros((len(clusterer.classes),) * 2), []
    for frame, mask in patches:
        neighbors = NeighborList()
        labels.append(label := np.where(mask, clusterer.analyse(frame, neighbors)[1].label, -1))
        pairs = np.array([np.repeat(label, neighbors.counts), label[neighbors.indices]])
        np.add.at(contacts, tuple(pairs[:, pairs.min(axis=0) >= 0]), 1)
    bond_counts = contacts.sum(axis=1)
    _, structures = connected_components(contacts > _MIN_CONTACT_FRACTION * bond_counts[:, None], directed=False)
    members = np.flatnonzero(structures == np.bincount(structures, bond_counts).argmax())
    return [(frame, np.isin(label, members)) for (frame, _), label in zip(patches, labels, strict=True)]


def _has_known_reference_class(extended: StructureModel) -> bool:
    """Whether the reference model recognizes the last class as a structure that an earlier class has."""
    *earlier, added = [counts.description for counts in extended.class_table.sum_by_class()]
    known = {*extended.classes, *(description.nearest_class for description in earlier if description)}
    return added is not None and added.recognized_fraction >= 0.5 and added.nearest_class in known


def _is_known_at_other_temperature(model: StructureModel, frame: Frame, mask: NDArray[np.bool_]) -> bool:
    """Extrapolate the effect of thermal noise in both directions, and look for an ordered class on that line."""
    spacing = np.median(compute_nearest_distances(take_particles(frame, np.flatnonzero(mask))))
    coordinates = _compute_coordinates(model, frame, mask)
    heated = _compute_coordinates(model, displace_particles(frame, _PROBE_DISPLACEMENT * spacing), mask)
    path = coordinates.mean(axis=0) + _PROBE_MULTIPLES[:, None] * (heated - coordinates).mean(axis=0)
    labels = model.training_map[1]
    means = [
        model.sample[labels == label].mean(axis=0, dtype=float)
        for label in set(labels) - {UNKNOWN}
        if model.ordered[label]
    ]
    return any(is_on_path(path, mean, coordinates.var(axis=0)) for mean in means)


def _compute_coordinates(model: StructureModel, frame: Frame, mask: NDArray[np.bool_]) -> Floats:
    centers = model.descriptor.select_centers(frame)
    return model.coordinates(frame)[mask if centers is None else mask[centers]]


def _make_sources(patches: Sequence[MarkedFrame], name: str) -> list[Source]:
    return [Source([frame], lambda _, mask=mask: np.where(mask, name, "")) for frame, mask in patches]  # type: ignore[misc]


if __name__ == "__main__":
    model_bytes, *arguments = pickle.load(sys.stdin.buffer)
    if result := learn_structure(StructureModel.from_archive(unpack_archive(model_bytes)), *arguments):
        sys.stdout.buffer.write(result.to_bytes())
