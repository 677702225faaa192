"""Apply the reading options to a frame that a format has parsed."""

import functools
from pathlib import Path

import numpy as np

from phasewatch.readers.base import ALL_FRAMES
from phasewatch.readers.cells import convert_parameters_to_cell
from phasewatch.readers.errors import FrameError
from phasewatch.readers.formats import detect_format
from phasewatch.readers.gromacs_binary import TOPOLOGY_FORMATS, read_topology
from phasewatch.readers.scalars import ScalarLog, load_log
from phasewatch_schemas.errors import InputError, prefix_errors
from phasewatch_schemas.frame import Frame
from phasewatch_schemas.reading import ReadOptions


def apply_options(
    item: Frame | FrameError, source: str, options: ReadOptions, *, is_growing: bool = False
) -> Frame | FrameError:
    """Return `item` with its `source` and all options but `frames` applied. Raises InputError if they do not fit."""
    if isinstance(item, FrameError):
        return type(item)(f"{source}: {item}", source)
    item.source = item.source or source  # the frames of a run keep theirs, which separates its series
    if options.topology:
        item = _apply_topology(item, load_topology(options.topology), options.topology)
    if options.cell and not item.pbc.any():
        item = _apply_cell(item, options.cell)
    if options.log:
        with prefix_errors(f"log {options.log}"):
            _apply_log(item, load_log(options.log, is_growing=is_growing))
    item = item.with_species(options.species)
    return item if options.select is None else item.with_selection(options.select)


def load_topology(name: str) -> Frame:
    """Return the first frame of the topology file `name`, which is cached until the file changes."""
    with prefix_errors(f"topology {name}"):
        if not (path := Path(name)).is_file():
            raise InputError("no such file")
        return _read_topology(path.absolute(), path.stat().st_mtime_ns)


@functools.lru_cache(maxsize=4)
def _read_topology(path: Path, mtime_ns: int) -> Frame:
    if format_name := TOPOLOGY_FORMATS.get(path.suffix.lower()):
        return read_topology(path, format_name)
    frame = next(detect_format(path).read_frames(path, ALL_FRAMES[:1], {}), None)
    if not isinstance(frame, Frame) or frame.species_index is None:
        raise InputError(str(frame) if isinstance(frame, FrameError) else "the file has no species")
    if frame.ids is not None:  # DCD and XTC list atoms by id, but LAMMPS data files and dumps do not
        order = np.argsort(frame.ids)
        frame = Frame(
            frame.positions[order],
            species=frame.species_index[order],
            ids=frame.ids[order],
            species_names=frame.species_names,
        )
    return frame


def _apply_topology(frame: Frame, topology: Frame, name: str) -> Frame:
    if len(frame) != len(topology):
        raise InputError(f"the frame has {len(frame):,} atoms, but topology {name} has {len(topology):,}")
    order = slice(None) if frame.ids is None else np.argsort(np.argsort(frame.ids))
    frame.species_names, frame.species_index = topology.species_names, topology.species_index[order].copy()  # type: ignore[index]
    frame.atom_names = None if topology.atom_names is None else topology.atom_names[order]
    return frame


def _apply_log(frame: Frame, log: ScalarLog) -> None:
    if frame.step is None:
        raise InputError("the frames have no steps to join it by")
    scalars = log.get_scalars(frame.step)
    scalars.pop("step", None)
    time = scalars.pop("time", None)
    frame.time = time if frame.time is None else frame.time
    frame.scalars |= scalars


def _apply_cell(frame: Frame, values: tuple[float, ...]) -> Frame:
    if len(values) == 2:
        if len(frame) and np.ptp(frame.positions[:, 2]):
            raise InputError(f"cell={values} has two lengths, but the particles do not lie in one plane")
        frame.dimensions, values = 2, (*values, 1.0)
    if len(values) == 9:
        frame.cell = np.reshape(values, (3, 3))
    else:
        frame.cell = np.diag(values) if len(values) == 3 else convert_parameters_to_cell(values[:3], values[3:])
    frame.pbc = np.arange(3) < frame.dimensions
    return frame
