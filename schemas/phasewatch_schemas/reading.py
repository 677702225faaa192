"""Options for reading files, shared by the command line, the TOML configuration and the Python API."""

import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from msgspec import Struct, structs

from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import Selection, SpeciesNames, normalize_species_map, parse_selection
from phasewatch_schemas.images import ImageOptions


class ReadOptions(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """How to read trajectories and images. A configuration table that inherits this class gets these keys.

    species   new names by type or old name, as in {"1": "Si"}.
    frames    one index or "START:STOP:STRIDE", counted from 0.
    select    the species or atom names to analyze, as in "O" or [1, 2].
    cell      the periodic cell of a file without one: 2 or 3 lengths, 3 lengths and 3 angles, or 3 vectors.
    topology  a file with the same atoms that supplies species and atom names.
    log       a LAMMPS log or a table with a step column, which supplies each frame's scalars.
    images    options for image files.
    """

    species: dict[str, str] | None = None
    frames: str | int | None = None
    select: str | int | tuple[str | int, ...] | None = None
    cell: tuple[float, ...] | None = None
    topology: str | None = None
    log: str | None = None
    images: ImageOptions = ImageOptions()

    def __post_init__(self) -> None:
        parse_frame_slice(self.frames)
        parse_selection(self.select)
        if self.cell is not None:
            positive = len(self.cell) == 9 or all(value > 0 for value in self.cell)
            if len(self.cell) not in (2, 3, 6, 9) or not positive or not all(map(math.isfinite, self.cell)):
                raise InputError(
                    f"cell must be 2 or 3 positive lengths, 3 lengths and 3 angles, or 9 numbers, got {self.cell}"
                )

    @classmethod
    def from_arguments(
        cls,
        *,
        species: SpeciesNames | None = None,
        frames: slice | None = None,
        select: Selection | None = None,
        cell: Sequence[Any] | None = None,
        topology: str | os.PathLike[str] | None = None,
        log: str | os.PathLike[str] | None = None,
        images: ImageOptions | None = None,
    ) -> Self:
        """Validate and convert the keyword arguments of the Python API; see `phasewatch.read`."""
        if not isinstance(frames, slice | None):
            raise InputError(f"frames must be a slice, as in slice(0, 1) for the first frame, got {frames!r}")
        bounds = () if frames is None else (frames.start, frames.stop, frames.step)
        return cls(
            species=normalize_species_map(species) or None,
            frames=":".join("" if bound is None else str(bound) for bound in bounds) or None,
            select=parse_selection(select) or None,
            cell=None if cell is None else tuple(np.asarray(cell, float).ravel().tolist()),
            topology=None if topology is None else os.fspath(topology),
            log=None if log is None else os.fspath(log),
            images=images or ImageOptions(),
        )

    @property
    def frame_slice(self) -> slice:
        return parse_frame_slice(self.frames)

    def for_model(self, inputs: Sequence[str]) -> Self:
        """Return these options for a model with these `Model.inputs`: without "stack", a series' pages are time."""
        if not self.images.series or self.images.pages or "stack" in inputs:
            return self
        return structs.replace(self, images=structs.replace(self.images, pages="time"))

    def with_absolute_paths(self, directory: Path) -> Self:
        """Return these options with their relative file names resolved against `directory`."""
        names = {"topology": self.topology, "log": self.log}
        paths = {key: str(directory / Path(name).expanduser()) for key, name in names.items() if name}
        return structs.replace(self, **paths)


def parse_frame_slice(frames: str | int | None) -> slice:
    """Convert one index or "START:STOP:STRIDE" to a slice; None selects all frames."""
    if frames is None:
        return slice(None)
    try:
        bounds = [int(part) if part.strip() else None for part in str(frames).split(":", 2)]
        result = slice(int(frames), int(frames) + 1 or None) if len(bounds) == 1 else slice(*bounds)
    except ValueError:
        raise InputError(f"frames must be one index or START:STOP:STRIDE, got {frames!r}") from None
    if result.step is not None and result.step < 1:
        raise InputError(f"the stride of frames must be at least 1, got {result.step}")
    return result
