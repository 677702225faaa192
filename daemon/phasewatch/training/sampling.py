"""Draw a uniform sample of particles from any number of frames, in one pass and bounded memory.

Each particle gets a random key, and each input keeps the particles with its smallest keys. Inputs keep equal numbers
if they can, so that a long trajectory does not outweigh a short one. The sample is independent of the training seed,
so a refit with another seed equals a rerun.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phasewatch.descriptors.base import DESCRIPTORS, Descriptor
from phasewatch.model.classes import NO_CLASS, check_name
from phasewatch.model.structure import StructureModel, extract_particles
from phasewatch.model.units import check_units, compute_nearest_distances
from phasewatch.progress import ProgressCallback
from phasewatch.readers import FrameError
from phasewatch.training.snapshots import Snapshot, SnapshotReservoir, pad_columns
from phasewatch.training.sources import ClassName, Input
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import Frame
from phasewatch_schemas.training import Training

_VALIDATION_STRIDE = 5  # frames
_MIN_STRIDED_FRAME_COUNT = 20  # a shorter input gives a slab of each frame, since one frame may be a whole phase


@dataclass(frozen=True)
class Particles:
    """A table with one row per particle."""

    features: NDArray[np.float64]
    input_index: NDArray[np.intp]
    frame_index: NDArray[np.intp]  # within the input
    name: NDArray[np.object_]  # of the class, or ""
    is_in_slab: NDArray[np.bool_]
    key: NDArray[np.float64]

    def __len__(self) -> int:
        return len(self.key)

    def __getitem__(self, rows: Any) -> Particles:
        return Particles(*(getattr(self, field.name)[rows] for field in fields(self)))

    @classmethod
    def concatenate(cls, tables: Sequence[Particles]) -> Particles:
        width = max(table.features.shape[1] for table in tables)
        tables = [replace(table, features=pad_columns(table.features, width)) for table in tables]
        return cls(*(np.concatenate([getattr(table, field.name) for table in tables]) for field in fields(cls)))


@dataclass(frozen=True)
class Sample:
    descriptor: Descriptor
    training: Particles  # in random order, so that every prefix is a uniform sample
    validation: Particles
    negatives: Particles  # named "unknown"
    names: tuple[str, ...]  # in input order
    input_titles: tuple[str, ...]
    frame_counts: tuple[int, ...]  # by input
    snapshots: list[Snapshot]
    spacing: float | None  # nearest-neighbor distance, unless the descriptor is scale-free
    skipped: tuple[str, ...]  # one error message per unusable frame


def draw_sample(
    inputs: Sequence[Input], settings: Training, progress: ProgressCallback, model: StructureModel | None = None
) -> Sample:
    """Describe `inputs` with the descriptor of `model`, if given, or else with the one that `settings` names."""
    sampler, skipped, titles = _Sampler(settings, model), [], []
    for input_index, (name, items) in enumerate(inputs):
        sampler.start_input()
        errors, title = [], f"input {input_index + 1}"
        for frame_index, item in enumerate(items):
            progress("reading", input_index, len(inputs))
            if isinstance(item, FrameError):
                errors.append(str(item))
                continue
            title = item.source or title
            try:
                sampler.add_frame(extract_particles(item), name)
            except InputError as error:
                errors.append(f"{title}, frame {frame_index}: {error}")
        if not sampler.frame_counts[-1]:
            raise InputError(errors[0] if errors else f"{title} has no frames")
        skipped += errors
        titles.append(title)
    particles = sampler.discard_excess()
    assert sampler.descriptor is not None
    has_many_frames = np.array(sampler.frame_counts)[particles.input_index] >= _MIN_STRIDED_FRAME_COUNT
    is_validation = np.where(has_many_frames, particles.frame_index % _VALIDATION_STRIDE == 2, particles.is_in_slab)
    is_negative = particles.name == NO_CLASS
    return Sample(
        sampler.descriptor,
        particles[~is_validation & ~is_negative],
        particles[is_validation & ~is_negative],
        particles[is_negative],
        tuple(name for name in sampler.names if name not in ("", NO_CLASS)),
        tuple(titles),
        tuple(sampler.frame_counts),
        sampler.reservoir.snapshots,
        float(np.median(sampler.spacings)) if sampler.spacings else None,
        tuple(skipped),
    )


class _Sampler:
    def __init__(self, settings: Training, model: StructureModel | None) -> None:
        self.settings, self.model = settings, model
        self.descriptor: Descriptor | None = model.descriptor if model else None
        self.rng = np.random.default_rng(0)
        self.reservoir = SnapshotReservoir()
        self.tables: list[Particles] = []
        self.row_count = 0
        self.max_key = 1.0  # a particle of the current input with a larger key cannot be kept
        self.frame_counts: list[int] = []  # by input
        self.names: dict[str, None] = {}
        self.spacings: list[float] = []

    def start_input(self) -> None:
        self.frame_counts.append(0)
        self.max_key = 1.0

    def add_frame(self, frame: Frame, name: ClassName) -> None:
        descriptor, is_first_frame = self._get_descriptor(frame), not self.frame_counts[-1]
        if is_first_frame and self.model:
            self.model.label(frame)  # raises InputError for another length unit
        elif is_first_frame and self.spacings:
            check_units(frame, self.spacings[0], same_species=False)
        centers = descriptor.select_centers(frame)
        centers = np.arange(len(frame)) if centers is None else centers
        if not len(centers):
            raise InputError(f"the frame has no particles{' of the central species' if len(frame) else ''}")
        names, keys = _get_particle_names(frame, name)[centers], self.rng.random(len(centers))
        is_usable = names != "" if callable(name) else np.ones(len(names), bool)
        rows = np.flatnonzero((keys < self.max_key) & is_usable)
        if len(rows):
            rows = rows[np.argsort(keys[rows])[: self.settings.samples]]
            features, x = descriptor.describe(frame), frame.positions[centers, 0]
            order = self.rng.permutation(np.flatnonzero(is_usable & (names != NO_CLASS)))
            if len(order):
                self.reservoir.add_frame(frame, centers, order, features, names)
            table = Particles(
                features[rows].astype(np.float64),
                np.full(len(rows), len(self.frame_counts) - 1),
                np.full(len(rows), self.frame_counts[-1]),
                names[rows].astype(object),
                x[rows] > np.quantile(x, 1 - 1 / _VALIDATION_STRIDE),
                keys[rows],
            )
            self.tables.append(table)
            self.row_count += len(rows)
            self.names.update(dict.fromkeys(sorted(set(table.name))))
            if is_first_frame and not descriptor.scale_free and len(frame) > 1:
                self.spacings += filter(None, [float(np.median(compute_nearest_distances(frame)))])
        self.descriptor = descriptor
        self.frame_counts[-1] += 1
        if self.row_count > 2 * self.settings.samples:
            self.discard_excess()

    def discard_excess(self) -> Particles:
        """Reduce the collected rows to the sample size and return them in random order."""
        if not self.tables:
            raise InputError("no particle was given a name")
        particles = Particles.concatenate(self.tables)
        particles = particles[np.lexsort((particles.key, particles.input_index))]
        rank = np.arange(len(particles)) - np.searchsorted(particles.input_index, particles.input_index)
        kept, discarded = np.split(np.lexsort((particles.key, rank)), [self.settings.samples])
        is_current = particles.input_index[discarded] == len(self.frame_counts) - 1
        self.max_key = particles.key[discarded][is_current].min(initial=self.max_key)
        self.tables, self.row_count = [particles[self.rng.permutation(kept)]], len(kept)
        return self.tables[0]

    def _get_descriptor(self, frame: Frame) -> Descriptor:
        if self.descriptor is not None:
            return self.descriptor if self.model else self.descriptor.extend_to(frame)
        options = {name: value for name in ("centre", "cutoff", "average") if (value := getattr(self.settings, name))}
        return DESCRIPTORS.load(str(self.settings.descriptor)).from_frame(frame, options)


def _get_particle_names(frame: Frame, name: ClassName) -> NDArray[Any]:
    if not callable(name):
        return np.full(len(frame), name or "", object)
    names = np.asarray(name(frame), str)
    if names.shape != (len(frame),):
        raise InputError(f"expected {len(frame)} particle names, got an array of shape {names.shape}")
    for unique_name in set(np.unique(names).tolist()) - {""}:
        check_name(unique_name)
    return names
