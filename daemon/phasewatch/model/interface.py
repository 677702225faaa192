"""The interface that every kind of model implements."""

from typing import Literal, Protocol

from phasewatch.neighbors import NeighborList
from phasewatch_schemas.columns import ColumnSpec
from phasewatch_schemas.frame import Frame, Image
from phasewatch_schemas.labels import Labels

type InputKind = Literal["frame", "image", "stack"]


class Model(Protocol):
    """An immutable model, which any number of threads may use concurrently."""

    @property
    def kind(self) -> str:
        """The kind of model, such as "structure". The loader of a model file is registered under its kind."""

    @property
    def inputs(self) -> tuple[InputKind, ...]:
        """What `analyse` accepts: frames of particles, 2D images or 3D stacks."""

    @property
    def columns(self) -> tuple[ColumnSpec, ...]:
        """The columns of a run whose values are in the `Labels` from `analyse`."""

    @property
    def classes(self) -> tuple[str, ...]:
        """The class names. A label is an index into them."""

    @property
    def ordered(self) -> tuple[bool, ...]:
        """For each class, whether it is crystalline and therefore counts towards a nucleus."""

    @property
    def dims(self) -> int:
        """The number of dimensions of the embedding; 0 if the model has none."""

    def analyse(self, item: Frame | Image, neighbors: NeighborList | None = None) -> tuple[Frame, Labels]:
        """Label the particles of a frame, or those detected in an image.

        Parameters
        ----------
        item
            One of `inputs`; anything else raises InputError. Particles outside `Frame.selected` get the label -2.
        neighbors
            An empty list. A model that searches for neighbors fills it, so that stages can reuse the bonds.

        Returns
        -------
        tuple[Frame, Labels]
            The frame of N particles, and its labels with N rows.
        """

    def get_summary(self) -> dict[str, str]:
        """Return a human-readable description, as text by heading."""

    def to_bytes(self) -> bytes:
        """Return the model file, which `deserialize_model` reads. Equal models give equal bytes."""


def get_input_kind(item: Frame | Image) -> InputKind:
    """Return the entry of `Model.inputs` that `item` requires."""
    if isinstance(item, Frame):
        return "frame"
    return "image" if item.pixels.ndim == 2 else "stack"
