"""A model's output for one frame, and the records that a run stores."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import msgspec
import numpy as np
from numpy.typing import NDArray

from phasewatch_schemas.frame import Frame

UNKNOWN = -1  # outside the model's training distribution
SKIPPED = -2  # not analysed, such as oxygen when silicon is the center species
MAX_CLASSES = 127  # labels are int8

EventKind = Literal["transition", "nucleation", "novelty", "shift", "discovery"]


@dataclass(frozen=True)
class Assemblies:
    """The groups of touching particles in one image. Each array has shape (A,), one row an assembly.

    Attributes
    ----------
    label
        The class index.
    size
        Particle count; -1 if the model detects outlines only.
    gyration
        Radius of gyration, in the unit of the positions.
    cut
        Whether it intersects the image border.
    marginal
        Whether the class depends on a distance close to the contact threshold.
    outlines
        (V, 2) each, in the unit of the positions.
    """

    label: NDArray[np.int8]
    size: NDArray[np.int32]
    gyration: NDArray[np.float32]
    cut: NDArray[np.bool_]
    marginal: NDArray[np.bool_]
    outlines: tuple[NDArray[np.float32], ...] | None = None


@dataclass(frozen=True)
class Labels:
    """Per-particle results, in the frame's order. Scores are NaN where the label is SKIPPED.

    Attributes
    ----------
    label
        (N,) class index, UNKNOWN or SKIPPED.
    embedding
        (N, D) the position in the model's map.
    confidence
        (N,) from 0 to 1.
    novelty
        (N,); above 1, the label is UNKNOWN.
    assembly
        (N,) row index into `assemblies`.
    assemblies
        The assemblies of an image.
    doubt
        Quality warning for an image.
    largest_region
        Particle count of the largest connected ordered region; set by `analyse` only.
    columns
        The model's other columns, by `ColumnSpec.path`.
    """

    label: NDArray[np.int8]
    embedding: NDArray[np.float32] | None = None
    confidence: NDArray[np.float32] | None = None
    novelty: NDArray[np.float32] | None = None
    assembly: NDArray[np.int32] | None = None
    assemblies: Assemblies | None = None
    doubt: str = ""
    largest_region: int = 0
    columns: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Summary:
    """The per-frame statistics that event detection uses."""

    share: NDArray[np.float32]  # (K,) fraction of the analysed particles in each class; NaN if there are none
    unknown: float  # fraction labelled UNKNOWN
    analysed: int  # particle count, without SKIPPED
    largest_region: int  # particle count of the largest connected ordered region


@dataclass(frozen=True)
class Result:
    """A frame as a run stores it. A failed frame has an `error`, no particles and no summary.

    Attributes
    ----------
    frame
        The particles.
    labels
        Their labels.
    summary
        The class fractions.
    error
        Why the frame failed, or empty.
    pixel_nm
        The pixel size of an image, or NaN.
    scale_source
        The origin of `pixel_nm`.
    overlay
        PNG of the image with the detections drawn on it.
    columns
        Values from stages, by `ColumnSpec.path`.
    is_image
        Whether the particles were detected in an image or a stack.
    display_tiff
        The image in 8 bits without markings, on which the dashboard draws.
    """

    frame: Frame
    labels: Labels
    summary: Summary | None
    error: str = ""
    pixel_nm: float = np.nan
    scale_source: str = ""
    overlay: bytes = b""
    columns: Mapping[str, Any] = field(default_factory=dict)
    is_image: bool = False
    display_tiff: bytes = b""


class Event(msgspec.Struct, frozen=True, eq=False):
    """A change in a run. Events are equal if their kind, classes, onset and confirmation are.

    Attributes
    ----------
    kind, before, after
        The kind of change, and the class names before and after it.
    onset, midpoint, confirmed
        The frames at which the change began, was half complete, and was announced. `midpoint` defaults to `onset`.
    step, time, scalars
        Those of the frame `midpoint`, as far as it has them.
    onset_step, onset_time, onset_scalars
        Those of the frame `onset`.
    """

    kind: EventKind
    before: str
    after: str
    onset: int
    confirmed: int
    midpoint: int = -1
    step: int | None = None
    time: float | None = None
    scalars: dict[str, float] = {}
    onset_step: int | None = None
    onset_time: float | None = None
    onset_scalars: dict[str, float] = {}

    def __post_init__(self) -> None:
        if self.midpoint < 0:
            msgspec.structs.force_setattr(self, "midpoint", self.onset)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Event) and self._get_key() == other._get_key()

    def __hash__(self) -> int:
        return hash(self._get_key())

    def _get_key(self) -> tuple[object, ...]:
        return self.kind, self.before, self.after, self.onset, self.confirmed
