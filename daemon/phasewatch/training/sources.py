"""Training inputs: files or frames, optionally with a class name."""

import itertools
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from operator import attrgetter

import msgspec
from numpy.typing import ArrayLike

from phasewatch.model.classes import check_name
from phasewatch.readers import resolve_inputs, split_named_path
from phasewatch.readers.inputs import Item
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import Frame, Image
from phasewatch_schemas.reading import ReadOptions, parse_frame_slice
from phasewatch_schemas.training import split_frame_range

type ClassName = str | Callable[[Frame], ArrayLike] | None
type Input = tuple[ClassName, Iterator[Item]]


@dataclass(frozen=True)
class Source:
    """A training input. Every input gets an equal part of the sample.

    Parameters
    ----------
    items
        Frames or images, which count as one input; or a path or glob, of which each file is an input.
    name
        The class of all particles, or a function from a frame to its (N,) class names. "" excludes a particle.
    frames
        Which frames of these files to read, in place of the option for all inputs.
    """

    items: Iterable[Item] | str | os.PathLike[str]
    name: ClassName = None
    frames: slice | None = None

    def __post_init__(self) -> None:
        if isinstance(self.name, str):
            check_name(self.name)
        if self.frames is not None and not isinstance(self.items, str | os.PathLike):
            raise InputError("frames applies only to files; slice a sequence of frames directly")


type SourceLike = Source | Frame | Image | str | os.PathLike[str]


def open_sources(sources: Iterable[SourceLike] | SourceLike, options: ReadOptions) -> list[Input]:
    """Return the name and a lazy iterator of each input."""
    if isinstance(sources, Source | Frame | Image | str | os.PathLike):
        sources = [sources]
    inputs: list[Input] = []
    for (name, frames), group in itertools.groupby(map(_convert_to_source, sources), attrgetter("name", "frames")):
        frame_range = ReadOptions.from_arguments(frames=frames).frames
        file_options = options if frames is None else msgspec.structs.replace(options, frames=frame_range)
        paths = []  # resolved together, since one stack or dump may span several files
        for source in group:
            if isinstance(source.items, str | os.PathLike):
                paths.append(source.items)
            else:
                inputs.append((name, _apply_options(source.items, options)))
        inputs += [(name, file_input.read()) for file_input in resolve_inputs(paths, file_options)]
    if not inputs:
        raise InputError("there is nothing to train on: name at least one file")
    return inputs


def _apply_options(items: Iterable[Item], options: ReadOptions) -> Iterator[Item]:
    for item in items:
        yield item.with_species(options.species).with_selection(options.select) if isinstance(item, Frame) else item


def _convert_to_source(source: SourceLike) -> Source:
    if isinstance(source, str):
        text, frames = split_frame_range(source)
        name, path = split_named_path(text)
        return Source(path, name, None if frames is None else parse_frame_slice(frames))
    if isinstance(source, Frame | Image):
        return Source([source])
    return source if isinstance(source, Source) else Source(source)
