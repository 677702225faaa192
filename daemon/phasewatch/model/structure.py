"""The model that labels each particle by its neighborhood.

frame -> descriptor -> coordinates -> map -> embedding
                             |                   |
                             |-> classifier, or a mixture on the embedding -> leaves -> class, confidence
                             '-> envelope -> novelty
"""

import os
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, ClassVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from phasewatch.descriptors.base import Descriptor, Projection, decode_descriptor
from phasewatch.model.archive import Archive, pack_archive, unpack_archive
from phasewatch.model.catalog import is_model_file
from phasewatch.model.classes import Classes
from phasewatch.model.interface import InputKind, get_input_kind
from phasewatch.model.labeller import Labeller
from phasewatch.model.parts import MAX_COORDINATES, Arrays, Floats, Gaussians, Network, check_count
from phasewatch.model.units import check_units, suggest_selection
from phasewatch.neighbors import NeighborList
from phasewatch_schemas.columns import ColumnSpec
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.files import write_atomically
from phasewatch_schemas.frame import Frame, Image, require_frame
from phasewatch_schemas.labels import UNKNOWN, Labels
from phasewatch_schemas.layout import make_score_columns
from phasewatch_schemas.training import MAX_DIMS, MAX_SAMPLES


class _Description(msgspec.Struct, frozen=True):
    descriptor: dict[str, Any]
    classes: Classes
    spacing: Annotated[float, msgspec.Meta(gt=0)] | None
    notes: dict[str, str]


@dataclass(frozen=True, eq=False)
class StructureModel:
    """A descriptor, and the functions that turn its features into labels. It implements `Model`.

    Attributes
    ----------
    descriptor
        Computes F features per particle.
    fold
        (F, W) matrix and (W,) offset that give the W coordinates; None if the coordinates are the features.
    map
        From the coordinates to the embedding.
    classifier
        Scores the leaves: a network on the coordinates, or a mixture on the embedding.
    envelope
        Gaussians on the leading coordinates, scaled so that a distance above 1 means unknown.
    class_table
        The classes and their leaves.
    sample
        (n, W) coordinates of some training particles.
    spacing
        The nearest-neighbor distance in training, if the descriptor depends on the length unit.
    notes
        How the model was made, as text by heading.
    """

    kind: ClassVar[str] = "structure"

    descriptor: Descriptor
    fold: tuple[Floats, Floats] | None
    map: Network
    classifier: Network | Gaussians
    envelope: Gaussians
    class_table: Classes
    sample: Floats
    spacing: float | None
    notes: dict[str, str]

    def __repr__(self) -> str:
        return f"<Model of {', '.join(self.classes)}, by {self.descriptor}>"

    @property
    def inputs(self) -> tuple[InputKind, ...]:
        kinds: dict[InputKind, int] = {"image": 2, "stack": 3}
        return "frame", *(kind for kind in kinds if self.descriptor.accepts_dimensions(kinds[kind]))

    @property
    def columns(self) -> tuple[ColumnSpec, ...]:
        return make_score_columns(self.dims)

    @property
    def classes(self) -> tuple[str, ...]:
        return self.class_table.names

    @property
    def ordered(self) -> tuple[bool, ...]:
        return self.class_table.ordered

    @property
    def dims(self) -> int:
        return self.map.outputs

    def label(self, frame: Frame) -> Labels:
        """Return the class, embedding, confidence and novelty of each particle of `frame`. Raises InputError."""
        return self._label_frame(require_frame(frame), None)

    def analyse(self, item: Frame | Image, neighbors: NeighborList | None = None) -> tuple[Frame, Labels]:
        neighbors = NeighborList() if neighbors is None else neighbors
        if not isinstance(item, Image):
            return item, self._label_frame(extract_particles(item), neighbors)
        if get_input_kind(item) == "image" and "image" not in self.inputs:
            raise InputError("this model takes stacks, not 2D images; use 'crystals-2d' or 'monolayer'")
        from phasewatch.model.monolayer import CUT, find_particles  # imported late, because it imports OpenCV

        particles = find_particles(item)
        labels = self._label_frame(particles.frame, neighbors)
        assert labels.confidence is not None
        confidence = labels.confidence * particles.confidence
        return particles.frame, replace(
            labels, confidence=confidence, doubt=particles.doubt, columns={CUT.path: particles.cut}
        )

    def _label_frame(self, frame: Frame, neighbors: NeighborList | None) -> Labels:
        if frame.dimensions == 2 and not self.descriptor.accepts_dimensions(2):
            raise InputError("the frame is 2D, but this model is for 3D frames; use 'crystals-2d'")
        try:
            labels = self._compute(frame, neighbors)
        except InputError:
            self._check_units(frame)  # the more likely cause of too many neighbors
            raise
        has_species = len(frame.species_names) > 1
        if self.spacing is None and not has_species:
            return labels
        unknown_count = int(np.count_nonzero(labels.label == UNKNOWN))
        if unknown_count and labels.label.max() == UNKNOWN:
            self._check_units(frame)
        if has_species and unknown_count > len(frame) / 4:
            return replace(labels, doubt=suggest_selection(frame))
        return labels

    def _compute(self, frame: Frame, neighbors: NeighborList | None) -> Labels:
        return self.labeller.label_frame(self._describer, frame, neighbors, self.ordered)

    def coordinates(self, frame: Frame, neighbors: NeighborList | None = None) -> Floats:
        """Return the (centers, W) input of the map, classifier and envelope. See `Descriptor.describe`."""
        return self._describer.describe(frame, neighbors)

    @cached_property
    def training_map(self) -> tuple[NDArray[np.float32], NDArray[np.int8]]:
        """The (n, dims) embedding and (n,) labels of `sample`."""
        labels = self.labeller(self.sample)
        assert labels.embedding is not None
        return labels.embedding, labels.label

    @cached_property
    def labeller(self) -> Labeller:
        return Labeller(self.map, self.classifier, self.envelope, self.class_table.of_leaf)

    @cached_property
    def _describer(self) -> Projection:
        return self.descriptor.get_projection() if self.fold is None else self.descriptor.fold(*self.fold)

    def _check_units(self, frame: Frame) -> None:
        if self.spacing is not None:
            same_species = set(frame.species_names) == set(getattr(self.descriptor, "species", ()))
            check_units(frame, self.spacing, same_species)

    def get_summary(self) -> dict[str, str]:
        options = ", ".join(
            f"{name} {' '.join(map(str, value)) if isinstance(value, tuple) else value}"
            for name, value in msgspec.structs.asdict(self.descriptor).items()
            if value is not None
        )
        max_count = self.class_table.max_class_count
        return {
            "Descriptor": f"{self.descriptor.name}: {options}",
            **self.notes,
            "Classes": f"{len(self.classes)}" + (f"; `edit --classes` gives 1 to {max_count}" if max_count > 1 else ""),
        }

    def to_bytes(self) -> bytes:
        arrays: Arrays = {
            **self.map.to_arrays("map"),
            **self.classifier.to_arrays("classifier" if isinstance(self.classifier, Network) else "mixture"),
            **self.envelope.to_arrays("envelope"),
            "sample": self.sample.astype(np.float16),
        }
        if self.fold is not None:
            arrays["fold/matrix"], arrays["fold/offset"] = self.fold
        description = _Description(msgspec.to_builtins(self.descriptor), self.class_table, self.spacing, self.notes)
        return pack_archive(self.kind, description, arrays)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model file to `path` atomically. Raises InputError if that would replace another kind of file."""
        path = Path(path)
        if path.exists() and path.stat().st_size and not is_model_file(path):
            raise InputError(f"{path}: exists and is not a model, so it will not be replaced")
        with write_atomically(path) as temporary_path:
            temporary_path.write_bytes(self.to_bytes())

    def round_trip(self) -> StructureModel:
        """Return this model after a round trip through its file: validated, and rounded to the stored precision."""
        return self.from_archive(unpack_archive(self.to_bytes()))

    @classmethod
    def from_archive(cls, archive: Archive) -> StructureModel:
        """Load the model in `archive`, validating every shape and index because the kernel checks none."""
        description = archive.decode_description(_Description)
        descriptor = decode_descriptor(description.descriptor)
        fold, width = None, len(descriptor.columns)
        if descriptor.folded or "fold/matrix" in archive.arrays:
            matrix = archive.get_array("fold/matrix", np.float64, width, None)
            width = matrix.shape[1]
            fold = matrix, archive.get_array("fold/offset", np.float64, width)
        check_count("coordinates", width, MAX_COORDINATES)
        map_network = Network.from_archive(archive, "map", width)
        check_count("dimensions in its map", map_network.outputs, MAX_DIMS)
        classifier: Network | Gaussians
        if "mixture/whitening" in archive.arrays:
            classifier = Gaussians.from_archive(archive, "mixture", map_network.outputs)
        else:
            classifier = Network.from_archive(archive, "classifier", width)
        classes = description.classes
        leaf_count = classifier.outputs if isinstance(classifier, Network) else len(classifier)
        if leaf_count != len(classes.leaves):
            raise InputError(f"the model scores {leaf_count} leaves but describes {len(classes.leaves)}")
        envelope_width = archive.get_array("envelope/shift", np.float32, None, None).shape[1]
        check_count("coordinates in its envelope", envelope_width, width)
        envelope = Gaussians.from_archive(archive, "envelope", envelope_width)
        sample = archive.get_array("sample", np.float16, None, width)
        check_count("sample particles", len(sample), MAX_SAMPLES)
        return cls(
            descriptor, fold, map_network, classifier, envelope, classes, sample, description.spacing, description.notes
        )


def extract_particles(item: Frame | Image) -> Frame:
    """Return `item` if it is a frame, or else the particles detected in the stack or image."""
    if isinstance(item, Frame):
        return item
    if not isinstance(item, Image):
        raise InputError(f"a model takes a phasewatch.Frame or an image, not {type(item).__name__}")
    from phasewatch.model.monolayer import find_particles

    return find_particles(item).frame
