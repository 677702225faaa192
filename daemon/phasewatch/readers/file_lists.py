"""Resolve the files that a user names into ordered inputs, and read them."""

import functools
import itertools
import os
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import Any

from msgspec import structs

from phasewatch.readers.base import ALL_FRAMES
from phasewatch.readers.errors import FrameError, TruncatedFrameError
from phasewatch.readers.formats import HDF5_MAGIC, detect_format
from phasewatch.readers.images import group_slices, is_image
from phasewatch.readers.inputs import FileInput
from phasewatch.readers.paths import Paths, expand_paths, natural_sort_key
from phasewatch.readers.postprocessing import load_topology
from phasewatch.readers.rank_files import find_rank_field, list_rank_files, split_numbers
from phasewatch.readers.scalars import load_log
from phasewatch_schemas.errors import InputError, prefix_errors
from phasewatch_schemas.frame import Frame, Selection, SpeciesNames
from phasewatch_schemas.reading import ReadOptions

_INTEGER, _DECIMAL = re.compile(r"[0-9]+"), re.compile(r"[0-9]+(?:\.[0-9]+)?")
# Shells sort by code point or, in most locales, ignoring punctuation.
_GLOB_SORT_KEYS: list[Callable[[str], Any]] = [str, lambda name: re.sub(r"[\W_]", "", name), natural_sort_key]


class CutFrameWarning(UserWarning):
    """`read` omitted a frame that was not written completely."""


def read(
    paths: Paths,
    *,
    species: SpeciesNames | None = None,
    frames: slice | None = None,
    select: Selection | None = None,
    cell: Sequence[Any] | None = None,
    topology: str | os.PathLike[str] | None = None,
    log: str | os.PathLike[str] | None = None,
) -> Iterator[Frame]:
    """Iterate over the frames of trajectory files.

    Parameters
    ----------
    paths
        A file, a glob, or a list of either. Numbered files are read in numeric order.
    species
        New names by type or old name, as in `{1: "Si", 2: "O"}`.
    frames
        The frames to read from each file, or from a series of single-frame files. The others are not parsed.
    select
        The species or atom names to mark in `Frame.selected`, as in "O" or [1, 2].
    cell
        The periodic cell for frames that have none, in the unit of the positions: 2 or 3 lengths,
        3 lengths and 3 angles in degrees, or (3, 3) row vectors.
    topology
        A file with the same atoms that supplies species and atom names.
    log
        A LAMMPS log or a table with a step column, whose rows become `Frame.scalars`.

    Raises
    ------
    InputError
        For a bad file or frame, or if all frames are truncated. Otherwise a truncated frame is omitted with a
        CutFrameWarning.
    """
    options = ReadOptions.from_arguments(
        species=species, frames=frames, select=select, cell=cell, topology=topology, log=log
    )
    inputs = resolve_inputs(paths, options)
    if image := next((file_input for file_input in inputs if file_input.is_image), None):
        raise InputError(f"{image.paths[0]}: is an image; use phasewatch.readers.images.read_images")
    return _iter_complete_frames(inputs)


def _iter_complete_frames(inputs: list[FileInput]) -> Iterator[Frame]:
    truncated: list[TruncatedFrameError] = []
    has_frames = False
    for item in itertools.chain.from_iterable(file_input.read() for file_input in inputs):
        if isinstance(item, TruncatedFrameError):
            truncated.append(item)
        elif isinstance(item, FrameError):
            raise item
        elif isinstance(item, Frame):
            has_frames = True
            yield item
        while has_frames and truncated:
            warnings.warn(str(truncated.pop(0)), CutFrameWarning, stacklevel=2)
    if truncated:
        raise truncated[0]


def is_trajectory(path: Path) -> bool:
    """Return whether the current content of `path` has a trajectory format."""
    try:
        file_format = detect_format(path)
        with path.open("rb") as file:
            if file.read(len(HDF5_MAGIC)) == HDF5_MAGIC:  # a run is read only if the user names it
                return False
        # ASE claims names as common as *.log, *.json and *.md, so such a file must yield a frame.
        return file_format.detects_truncation or any(file_format.read_frames(path, ALL_FRAMES[:1], {}))
    except InputError, OSError:
        return False


def resolve_inputs(paths: Paths, options: ReadOptions) -> list[FileInput]:
    """Return the inputs for a file, a glob or a list of either, in reading order.

    Per-processor dumps and the slices of a stack become one input each. Consecutive inputs whose names differ
    only in numbers form a series: an alphabetical series is sorted numerically, and `options.frames` selects
    among the inputs of a series that has one frame each. Otherwise the given order is kept.
    """
    if options.topology:
        load_topology(options.topology)  # fail before any frame is processed
    if options.log:
        with prefix_errors(f"log {options.log}"):
            load_log(options.log)
    groups: list[tuple[Path, ...]] = []
    for are_images, files in itertools.groupby(expand_paths(paths), is_image):
        groups += (group_slices if are_images else _group_rank_files)(list(files))
    inputs = (FileInput(group, options) for group in groups)
    all_series = itertools.groupby(inputs, lambda file_input: _get_template(file_input.paths[0]))
    return [file_input for _, series in all_series for file_input in _select_frames(_sort_series(list(series)))]


def _get_template(path: Path) -> list[str]:
    return [part for part in split_numbers(str(path))[::2] if part != "."]  # t_1 and t_1.5 are alike


def _group_rank_files(files: list[Path]) -> Iterator[tuple[Path, ...]]:
    get_given = functools.cache(lambda: set(files))  # hashing paths is slow, and rarely needed
    joined: set[Path] = set()
    for _, series in itertools.groupby(
        files, lambda path: (str(path).removesuffix(path.name), split_numbers(path.name)[::2])
    ):
        paths = list(series)
        field = find_rank_field(paths[0])
        for path in paths:
            if field is None:
                yield (path,)
            elif path not in joined:
                with prefix_errors(path):
                    ranks = list_rank_files(path, field)
                    if missing := next((rank for rank in ranks if rank not in get_given()), None):
                        raise InputError(f"holds only one processor's atoms; also name {missing} and any other ranks")
                joined.update(ranks)
                yield ranks


def _sort_series(series: list[FileInput]) -> list[FileInput]:
    """Sort numerically what a shell or a glob has sorted, unless the steps or the user chose that order."""
    names = [str(file_input.paths[0]) for file_input in series]
    # t_0.25 precedes t_0.5, but run1.50 precedes run1.100, whose trailing zero shows that it is not a fraction.
    fractions = re.findall(r"[0-9]\.([0-9]+)", "\n".join(names))
    has_decimals = bool(fractions) and not any(len(digits) > 1 and digits[-1] == "0" for digits in fractions)
    orders = [_sort_by_numbers(series, pattern) for pattern in ([_DECIMAL] * has_decimals + [_INTEGER])]
    if all(order == series for order in orders) or not any(names == sorted(names, key=key) for key in _GLOB_SORT_KEYS):
        return series
    steps: list[Any] = [None]
    for order in orders:
        if mismatch := next((pair for pair in zip(order, series, strict=True) if pair[0] is not pair[1]), None):
            steps = list(map(_read_first_step, mismatch))
            if None not in steps and steps[0] < steps[1]:
                return order
    if (None not in steps and steps[0] > steps[1]) or orders[0] == series[::-1]:  # T1200 T900 is a cooling run
        return series
    options = series[0].options
    is_stepless_trajectory = None in steps and not series[0].is_image
    return orders[0] if is_stepless_trajectory or options.images.series or options.frames is not None else series


def _sort_by_numbers(series: list[FileInput], pattern: re.Pattern[str]) -> list[FileInput]:
    return sorted(series, key=lambda file_input: [*map(Decimal, pattern.findall(str(file_input.paths[0])))])


def _select_frames(series: list[FileInput]) -> list[FileInput]:
    """Apply `options.frames` across a series with one frame per input."""
    options = series[0].options
    if options.frames is None or len(series) < 2 or any(map(_has_several_items, series[:2] + series[2:][-1:])):
        return series
    if [0][options.frame_slice] and (options.frame_slice.step or 1) == 1:
        steps = list(map(_read_first_step, series[:2]))
        if steps[0] is not None and steps[0] == steps[1]:  # independent snapshots: 0 or -1 means each file's frame
            return series
    all_frames = structs.replace(options, frames=None)
    return [replace(file_input, options=all_frames) for file_input in series[options.frame_slice]]


def _has_several_items(file_input: FileInput) -> bool:
    with suppress(InputError):  # reported when the file is read
        return file_input.count_items() > 1
    return False


def _read_first_step(file_input: FileInput) -> int | None:
    if file_input.is_image:
        return None
    return next((item.step for item in replace(file_input, options=ReadOptions(frames=0))), None)
