"""Training options, and the description of a class that training stores in a model."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

import msgspec
import numpy as np
from msgspec import Meta

from phasewatch_schemas.labels import MAX_CLASSES

MAX_DIMS = 32
MAX_SAMPLES = 200_000
RDF_BIN_COUNT = 64
MAX_EXAMPLE_COUNT = 3

Reducer = Literal["none", "pca", "mnf", "autoencoder", "umap", "lpp", "ts-lpp"]
Clustering = Literal["named", "gmm", "kmeans", "dbscan"]
Criterion = Literal["bic", "aic"]
Positive = Annotated[float, Meta(gt=0, le=1e30)]


class Training(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The options of `phasewatch train`, and of a daemon's configuration. None means chosen from the data."""

    descriptor: str | None = None  # a registered name; laaf with `centre`, bond-order with `cutoff`, else local-order
    centre: str | None = None  # laaf: the species to label; by default all
    cutoff: Positive | None = None  # bond-order: a plain cutoff in place of SANN; laaf: 6
    average: Positive | None = None  # laaf: the radius of the average; by default the cutoff
    reducer: Reducer | None = None  # ts-lpp for laaf, umap or (with names) pca for bond-order, else mnf
    dims: Annotated[int, Meta(ge=1, le=MAX_DIMS)] | None = None
    columns: tuple[str, ...] = ()  # none: the features that form the map
    sigma: Positive | None = None  # lpp and ts-lpp: the width of the weights
    middle_dims: Annotated[int, Meta(ge=1)] | None = None  # ts-lpp: dimensions after the first stage
    clustering: Clustering | None = None  # named if every input has a name; else gmm, or kmeans for laaf
    classes: Annotated[int, Meta(ge=1, le=MAX_CLASSES)] | None = None
    criterion: Criterion = "bic"  # gmm: selects the number of components
    samples: Annotated[int, Meta(ge=100, le=MAX_SAMPLES)] = 20_000  # the maximum particle count
    seed: Annotated[int, Meta(ge=0, lt=2**31)] = 0


def split_frame_range(text: str) -> tuple[str, str | None]:
    """Split "[NAME=]FILE@START:STOP:STRIDE" at the "@", unless there is no range or a file has the whole name."""
    match = re.fullmatch(r"(.+)@([-:\d]+)", text)
    if match is None or any(map(os.path.exists, (text, text.partition("=")[2]))):
        return text, None
    return match[1], match[2]


class ClassDescription(msgspec.Struct, frozen=True, kw_only=True):
    """Physical properties of the training particles of a class. Lengths are in the unit of the training frames.

    coordination         the mean neighbor count within the first minimum of g(r).
    q4, q6               the mean Steinhardt order of those neighbors; |psi_4| and |psi_6| in 2D.
    rdf                  g(r) in RDF_BIN_COUNT equal bins from 0 to `rdf_radius`.
    rdf_radius           the radius that contains about 64 neighbors, or 32 in 2D.
    reference_fractions  the fraction of particles by their nearest class of `crystals` or `crystals-2d`.
    recognized_fraction  the fraction that is within that model's envelope, and so not unknown to it.
    examples             typical neighborhoods, each as the vectors to the neighbors within the first minimum.
    timeline             the class's fraction of the particles, in equal bins of the training frames in input order.
    """

    coordination: float
    q4: float
    q6: float
    rdf: Annotated[tuple[float, ...], Meta(min_length=RDF_BIN_COUNT, max_length=RDF_BIN_COUNT)]
    rdf_radius: float
    reference_fractions: dict[str, float]
    recognized_fraction: float
    examples: tuple[tuple[tuple[float, float, float], ...], ...]
    timeline: tuple[float, ...] = ()

    @property
    def nearest_class(self) -> str:
        """The most common reference class, with the suffix "-like" if most particles are not recognized."""
        name = max(self.reference_fractions, key=self.reference_fractions.__getitem__, default="")
        return f"{name}-like" if name and self.recognized_fraction < 0.5 else name

    @classmethod
    def merge(cls, descriptions: Sequence[Self | None], sizes: Sequence[float]) -> Self | None:
        """Describe the union of groups with these `descriptions` and particle counts; None if none has one."""
        groups = [(item, size + 1e-9) for item, size in zip(descriptions, sizes, strict=True) if item is not None]
        if not groups:
            return None
        items, weights = zip(*sorted(groups, key=lambda group: -group[1]), strict=True)
        fractions: Counter[str] = Counter()
        for item, weight in groups:
            fractions.update({name: value * weight / sum(weights) for name, value in item.reference_fractions.items()})
        timelines = [item.timeline for item in items if len(item.timeline) == max(len(i.timeline) for i in items)]
        means: dict[str, Any] = {
            name: np.average([getattr(item, name) for item in items], axis=0, weights=weights).tolist()
            for name in ("coordination", "q4", "q6", "rdf", "rdf_radius", "recognized_fraction")
        }
        means["rdf"] = tuple(means["rdf"])
        return cls(
            **means,
            reference_fractions=dict(fractions),
            examples=tuple(example for item in items for example in item.examples)[:MAX_EXAMPLE_COUNT],
            timeline=tuple(np.sum(timelines, axis=0).tolist()),
        )
