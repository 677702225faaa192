"""The interface of a descriptor, and the registry that finds one by name."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from phasewatch.neighbors import NeighborList
from phasewatch.patches import take_particles
from phasewatch.registry import Registry
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import Frame, require_frame

type Features = NDArray[np.floating]
type Rows = NDArray[np.intp]
# Receives the frame rows (k,) of some centers and their features, in the first k rows and leading columns of an array
# that is valid only during the call. It may be called from several threads at once.
type ChunkConsumer = Callable[[NDArray[np.int32], Features], object]
type ChunkProducer = Callable[[Frame, NeighborList, ChunkConsumer], None]

DESCRIPTORS: Registry[type[Descriptor]] = Registry(
    "descriptor",
    {
        "bond-order": "phasewatch.descriptors.bond_order:BondOrder",
        "laaf": "phasewatch.descriptors.laaf:Laaf",
        "local-order": "phasewatch.descriptors.local_order:LocalOrder",
    },
)


class Descriptor(msgspec.Struct, frozen=True):
    """Maps each particle's neighborhood to one row of features.

    A subclass declares its options as fields, sets `tag` to its name in the entry point group
    `phasewatch.descriptors`, and defines `columns` and `compute_features`. A model file stores the tag and the fields.

    Attributes
    ----------
    dtype
        The type of the features that `describe` returns.
    standardized
        Whether training scales each feature to unit variance. If false, features are only centered.
    folded
        Whether a model computes a few linear combinations of the features (see `fold`) instead of all of them.
    scale_free
        Whether the features are independent of the length unit. If false, a model checks each frame's unit.
    envelope_margin
        Novelty 1 is this multiple of the distance that contains 99% of the training particles.
    variance_floor
        Added to the variances of the novelty envelope, so that a perfect lattice accepts its own rounding errors.
    """

    dtype: ClassVar[type[np.floating]] = np.float32
    standardized: ClassVar[bool] = True
    folded: ClassVar[bool] = False
    scale_free: ClassVar[bool] = False
    envelope_margin: ClassVar[float] = 2.0
    variance_floor: ClassVar[float] = 1e-4

    @property
    def columns(self) -> tuple[str, ...]:
        """The name of each feature."""
        raise NotImplementedError

    def compute_features(self, frame: Frame, neighbors: NeighborList) -> Features:
        """Return the (centers, len(columns)) features of `frame`, in frame order.

        Parameters
        ----------
        frame
            Contains only the selected particles, at least one.
        neighbors
            Empty. Call `neighbors.search(frame, cutoff)` to fill it; otherwise stages receive the SANN bonds.
        """
        raise NotImplementedError

    def compute_chunks(self, frame: Frame, neighbors: NeighborList, consume: ChunkConsumer) -> None:
        """Pass the features of every center to `consume`, once each.

        A subclass may override this instead of `compute_features`, so that a model never holds all features at once.
        """
        rows = self.find_center_rows(frame)
        rows = np.arange(len(frame)) if rows is None else rows
        features = np.asarray(self.compute_features(frame, neighbors))
        if features.shape != (expected := (len(rows), len(self.columns))):
            raise ValueError(f"{type(self).__name__}.compute_features returned shape {features.shape}, not {expected}")
        consume(rows.astype(np.int32), features)

    def find_center_rows(self, frame: Frame) -> Rows | None:
        """Return the rows that `compute_features` describes in the same `frame`, ascending, or None for all rows."""
        return None

    @property
    def describes_every_particle(self) -> bool:
        """Whether `find_center_rows` is None for every frame."""
        return type(self).find_center_rows is Descriptor.find_center_rows

    @property
    def name(self) -> str:
        """The registered name."""
        return str(self.__struct_config__.tag)

    @property
    def default_columns(self) -> tuple[str, ...]:
        """The features that are plotted when training uses no reducer."""
        return self.columns[:2]

    def accepts_dimensions(self, dimensions: int) -> bool:
        """Return whether frames with `dimensions` (2 or 3) can be described."""
        return getattr(self, "dimensions", dimensions) == dimensions

    def describe(self, frame: Frame, neighbors: NeighborList | None = None) -> Features:
        """Compute the features of every center in `frame`.

        Parameters
        ----------
        frame
            Particles outside `frame.selected` are neither described nor counted as neighbors.
        neighbors
            An empty list, which is filled with the bonds between the centers.

        Returns
        -------
        numpy.ndarray
            (centers, len(columns)), in frame order. `select_centers` gives the row of each center.
        """
        return self.get_projection().describe(frame, neighbors)

    def get_projection(self) -> Projection:
        """Return the identity projection, whose outputs are the features."""
        return Projection(self, self.compute_chunks, len(self.columns), self.dtype)

    def select_centers(self, frame: Frame) -> Rows | None:
        """Return the rows of `frame` that `describe` returns features for, or None for all rows."""
        subset, selected = extract_selection(self, frame)
        return _compose_rows(selected, self.find_center_rows(subset))

    def fold(self, matrix: Features, offset: Features) -> Projection:
        """Return the projection whose outputs are `features @ matrix + offset` as float32.

        Parameters
        ----------
        matrix
            (len(columns), outputs)
        offset
            (outputs,)
        """

        def compute_chunks(frame: Frame, neighbors: NeighborList, consume: ChunkConsumer) -> None:
            def project(rows: NDArray[np.int32], features: Features) -> None:
                consume(rows, features[: len(rows), : len(matrix)] @ matrix + offset)

            self.compute_chunks(frame, neighbors, project)

        return Projection(self, compute_chunks, len(offset))

    @classmethod
    def from_frame(cls, frame: Frame, options: Mapping[str, Any]) -> Self:
        """Create the descriptor that training uses.

        Parameters
        ----------
        frame
            The first training frame. It sets the field `dimensions`, if there is one.
        options
            Field values that the user gave. Raises InputError if one is not a field.
        """
        for option in options:
            if option not in cls.__struct_fields__:
                raise InputError(f"--{option} does not apply to the descriptor {cls.__struct_config__.tag!r}")
        inferred = {"dimensions": frame.dimensions} if "dimensions" in cls.__struct_fields__ else {}
        return cls(**inferred | dict(options))

    def extend_to(self, frame: Frame) -> Self:
        """Return a descriptor that also covers the later training `frame`. New columns must come last."""
        return self


@dataclass(frozen=True)
class Projection:
    """Computes the features of `descriptor`, or linear combinations of them, for a frame's selected particles."""

    descriptor: Descriptor
    compute_chunks: ChunkProducer
    output_count: int
    dtype: type[np.floating] = np.float32

    def describe(self, frame: Frame, neighbors: NeighborList | None = None) -> Features:
        """Return (centers, output_count) values. The parameters are those of `Descriptor.describe`."""
        centers = self.select_centers(frame)
        outputs = np.empty((len(frame if centers is None else centers), self.output_count), self.dtype)

        def store_chunk(rows: NDArray[np.int32], values: Features) -> None:
            indices = rows if centers is None else centers.searchsorted(rows)
            outputs[indices] = values[: len(rows), : self.output_count]

        self.stream(frame, neighbors, store_chunk)
        return outputs

    def select_centers(self, frame: Frame) -> Rows | None:
        """Return the rows of `frame` that have outputs, or None for all rows."""
        return self.descriptor.select_centers(frame)

    def stream(self, frame: Frame, neighbors: NeighborList | None, consume: ChunkConsumer) -> None:
        """Pass the outputs of every center of `frame` to `consume`, and fill `neighbors` if it is given."""
        subset, selected = extract_selection(self.descriptor, frame)
        bonds = NeighborList() if neighbors is None else neighbors

        def consume_frame_rows(rows: NDArray[np.int32], values: Features) -> None:
            assert selected is not None
            consume(selected[rows].astype(np.int32), values)

        if len(subset):
            self.compute_chunks(subset, bonds, consume if selected is None else consume_frame_rows)
        if neighbors is not None and not neighbors.is_filled:
            neighbors.search(subset)
        if neighbors is not None and selected is not None:
            neighbors.map_rows(selected, len(frame))


def decode_descriptor(fields: Mapping[str, Any]) -> Descriptor:
    """Return the descriptor that msgspec encoded as `fields`, whose item "type" is the registered name.

    Raises InputError if the name is not registered or a field is invalid.
    """
    descriptor_type = DESCRIPTORS.load(str(fields.get("type")))
    try:
        return msgspec.convert(fields, descriptor_type)
    except msgspec.ValidationError as error:
        raise InputError(f"invalid options for the descriptor {fields['type']!r}: {error}") from None


def extract_selection(descriptor: Descriptor, frame: Frame) -> tuple[Frame, Rows | None]:
    """Return a frame of only the selected particles, and their rows; `frame` and None if all are selected.

    Raises InputError if `descriptor` does not accept `frame`.
    """
    if not descriptor.accepts_dimensions(require_frame(frame).dimensions):
        raise InputError(f"the frame is {frame.dimensions}D, but the descriptor is for {5 - frame.dimensions}D frames")
    if frame.selected is None or frame.selected.all():
        return frame, None
    rows = np.flatnonzero(frame.selected)
    return take_particles(frame, rows), rows


def _compose_rows(outer: Rows | None, inner: Rows | None) -> Rows | None:
    if inner is None:
        return outer
    return inner if outer is None else outer[inner]
