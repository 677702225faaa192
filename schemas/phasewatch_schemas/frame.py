"""The input types: a configuration of particles, and an image in which to detect particles."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from phasewatch_schemas.errors import InputError
from phasewatch_schemas.images import DetectionOptions

SpeciesNames = Mapping[int, str] | Mapping[str, str]
Selection = str | int | Sequence[str | int]
MAX_SPECIES = 256  # a particle's species is stored and sent as one byte


class Frame:
    """One configuration of particles.

    Only shapes are validated here. Values are validated on labelling, so that a diverged simulation
    can still send its frame and have the error recorded.

    Parameters
    ----------
    positions
        (N, 3), or (N, 2) for a 2D frame; wrapped or unwrapped. float32 is preserved.
    cell
        (3, 3) with vectors as rows, or (3,) box lengths, in the unit of `positions`; None for an open system.
    pbc
        (3,) bool: which cell vectors are periodic. By default all are, if there is a cell.
    species
        (N,) names or numeric types; with `species_names`, indices into those.
    ids
        (N,) integers that identify particles across frames.
    step
        The simulation's step number.
    time
        In the simulation's unit.
    species_names
        The names that `species` indexes.
    dimensions
        2 or 3; by default the width of `positions`. A 2D frame lies in the xy plane.
    origin
        (3,) the cell's corner. Descriptors ignore it.
    radii
        (N,) in the unit of `positions`.
    source
        The file that the frame was read from.
    scalars
        Named per-frame values, such as `{"temperature": 300.0}`.
    atom_names
        (N,) names such as "OW", for selecting atoms.
    selected
        (N,) bool: the particles that are analysed and count as neighbors; None for all.
    """

    def __init__(
        self,
        positions: ArrayLike,
        cell: ArrayLike | None = None,
        pbc: ArrayLike | None = None,
        species: ArrayLike | None = None,
        ids: ArrayLike | None = None,
        step: int | None = None,
        time: float | None = None,
        *,
        species_names: Sequence[str] | None = None,
        dimensions: int | None = None,
        origin: ArrayLike | None = None,
        radii: ArrayLike | None = None,
        source: str = "",
        scalars: Mapping[str, float] | None = None,
        atom_names: ArrayLike | None = None,
        selected: ArrayLike | None = None,
    ) -> None:
        coordinates = np.asarray(positions)
        if coordinates.ndim != 2 or coordinates.shape[1] not in (2, 3) or coordinates.dtype.kind not in "fiu":
            raise InputError(f"positions must be (N, 3) or (N, 2) numbers, not {coordinates.dtype} {coordinates.shape}")
        self.dimensions = coordinates.shape[1] if dimensions is None else dimensions
        if self.dimensions not in (2, 3):
            raise InputError(f"dimensions must be 2 or 3, not {dimensions!r}")
        if coordinates.shape[1] == 2:
            coordinates = np.pad(coordinates, ((0, 0), (0, 1)))
        dtype = np.float32 if coordinates.dtype == np.float32 else np.float64
        self.positions: NDArray[np.floating] = np.ascontiguousarray(coordinates, dtype)
        shape = (len(coordinates),)
        self.cell = _convert_cell(cell, self.dimensions)
        self.pbc = _convert_pbc(pbc, self.cell, self.dimensions)
        self.origin = np.zeros(3) if origin is None else _convert_array("origin", origin, (3,), np.float64)
        self.species_names, self.species_index = _index_species(species, species_names, len(coordinates))
        self.ids = None if ids is None else _convert_array("ids", ids, shape, np.int64)
        self.radii = None if radii is None else _convert_array("radii", radii, shape, np.float32)
        self.step = None if step is None else int(step)
        self.time = None if time is None else float(time)
        self.source = source
        self.scalars = {name: float(value) for name, value in scalars.items()} if scalars else {}
        self.atom_names = None if atom_names is None else _convert_array("atom_names", atom_names, shape, str)
        self.selected = None if selected is None else _convert_array("selected", selected, shape, bool)

    def __len__(self) -> int:
        return len(self.positions)

    def __bool__(self) -> bool:
        return True  # a frame without particles is still a frame

    def __repr__(self) -> str:
        return f"<Frame of {len(self)} particles, species {self.species_names}, step {self.step}>"

    @property
    def species(self) -> NDArray[np.str_] | None:
        """(N,) names; unnamed numeric types are "1", "2" and so on."""
        if self.species_index is None:
            return None
        return np.array(self.species_names, np.str_)[self.species_index]

    def with_species(self, names: SpeciesNames | None) -> "Frame":
        """Return this frame with its types renamed by `names`, as in `{1: "Si", 2: "O"}`. Types may share a name."""
        if not names or self.species_index is None:
            return self
        name_map = normalize_species_map(names)
        new_names = [name_map.get(old, old) for old in self.species_names]
        renamed = copy.copy(self)
        renamed.species_names = tuple(dict.fromkeys(new_names))
        if len(renamed.species_names) < len(new_names):
            merged = np.array([renamed.species_names.index(name) for name in new_names], np.uint8)
            renamed.species_index = merged[self.species_index]
        return renamed

    def with_selection(self, select: Selection | None) -> "Frame":
        """Return this frame with `selected` set to the particles whose species or atom name is in `select`."""
        if not (names := parse_selection(select)):
            return self
        selected = np.zeros(len(self), bool)
        if self.species_index is not None:
            selected |= np.array([name in names for name in self.species_names], bool)[self.species_index]
        if self.atom_names is not None:
            selected |= np.isin(self.atom_names, names)
        if len(self) and not selected.any():
            available = dict.fromkeys([*self.species_names, *([] if self.atom_names is None else self.atom_names)])
            choices = ", ".join(list(available)[:20]) or "no species or atom names"
            raise InputError(f"select={','.join(names)} matches no particle; the frame has {choices}")
        frame = copy.copy(self)
        frame.selected = selected if self.selected is None else selected & self.selected
        return frame


@dataclass(frozen=True)
class Image:
    """A micrograph (Y, X) or a stack (Z, Y, X) of one channel, without the instrument's data bar.

    Attributes
    ----------
    pixels
        The intensities.
    voxel_nm
        The z, y and x size of a voxel; NaN where unknown.
    scale_source
        The origin of `voxel_nm`, such as "FEI metadata" or "--voxel".
    step
        The index in a time series; None for any other image.
    time
        In seconds.
    source
        The file that the image was read from.
    detection
        Overrides for particle detection.
    """

    pixels: NDArray[Any]
    voxel_nm: tuple[float, float, float] = (np.nan, np.nan, np.nan)
    scale_source: str = ""
    step: int | None = None
    time: float | None = None
    source: str = ""
    detection: DetectionOptions = DetectionOptions()  # noqa: RUF009  # immutable


def require_frame(value: object) -> Frame:
    """Return `value` if it is a Frame. Otherwise raise InputError; users often pass bare positions."""
    if not isinstance(value, Frame):
        raise InputError(f"this call takes a Frame(positions, cell, ...), not {type(value).__name__}")
    return value


def parse_selection(select: Selection | None) -> tuple[str, ...]:
    """Return the names in `select`, which is given as "O", "1,2", 1 or ["Si", 2]."""
    if select is None:
        return ()
    parts = select if isinstance(select, Sequence) and not isinstance(select, str) else str(select).split(",")
    names = tuple(str(part).strip() for part in parts)
    if not all(names):
        raise InputError(f"select must list species or atom names, as in 'O' or '1,2', got {select!r}")
    return names


def expand_selection(select: Selection | None, species: SpeciesNames | None) -> tuple[str, ...]:
    """Return the names in `select` and the types that `species` renames to them, to select before renaming."""
    names = parse_selection(select)
    return names + tuple(old for old, new in normalize_species_map(species).items() if new in names)


def normalize_species_map(species: SpeciesNames | None) -> dict[str, str]:
    """Return `species` with its keys converted to strings."""
    if species is None:
        return {}
    if not isinstance(species, Mapping):
        raise InputError(f"species must map types to names, as in {{1: 'Si', 2: 'O'}}, not {species!r}")
    return {str(old): new for old, new in species.items()}


def _convert_array(name: str, values: ArrayLike, shape: tuple[int, ...], dtype: type) -> NDArray[Any]:
    try:
        array: NDArray[Any] = np.ascontiguousarray(values, dtype)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be numbers: {error}") from None
    if array.shape != shape:
        raise InputError(f"{name} must have shape {shape}, not {array.shape}")
    return array


def _convert_cell(cell: ArrayLike | None, dimensions: int) -> NDArray[np.float64] | None:
    if cell is None:
        return None
    vectors = np.asarray(cell)
    if vectors.ndim == 1:
        vectors = np.diag(vectors)
    if dimensions == 2 and vectors.shape == (2, 2):
        vectors = np.pad(vectors, (0, 1)) + np.diag([0, 0, 1])
    return _convert_array("cell", vectors, (3, 3), np.float64)


def _convert_pbc(pbc: ArrayLike | None, cell: NDArray[np.float64] | None, dimensions: int) -> NDArray[np.bool_]:
    flags = np.array(cell is not None if pbc is None else pbc)
    if flags.dtype.kind not in "biuf":  # any string would convert to True, including LAMMPS's "f"
        raise InputError(f"pbc must be true or false for each axis, not {pbc!r}")
    axes = flags.astype(bool)
    if axes.ndim == 0:
        axes = np.full(3, axes)
    if dimensions == 2 and axes.shape in ((2,), (3,)):
        axes = np.append(axes[:2], False)  # engines declare z periodic in 2D, which has no meaning
    if cell is None and axes.any():
        raise InputError("a periodic frame needs a cell")
    return _convert_array("pbc", axes, (3,), bool)


def _format_species(value: object) -> str:
    if isinstance(value, bytes):  # h5py returns strings as bytes
        return value.decode(errors="replace")
    return f"{value:g}" if isinstance(value, float) else str(value)


def _is_within(indices: NDArray[Any], stop: int) -> bool:
    """Return whether all `indices` are from 0 to `stop` - 1. argmax has a fifth of the call overhead of max."""
    return indices.item(indices.argmax()) < stop and indices.item(indices.argmin()) >= 0


def _index_species(
    species: ArrayLike | None, names: Sequence[str] | None, count: int
) -> tuple[tuple[str, ...], NDArray[np.uint8] | None]:
    if species is None:
        return (), None
    index = np.asarray(species)
    if index.shape != (count,):
        raise InputError(f"species must have shape {(count,)}, not {index.shape}")
    if names is None:
        distinct, index = np.unique(index, return_inverse=True)
        names = [_format_species(value) for value in distinct.tolist()]
    elif count and (index.dtype.kind not in "iu" or not _is_within(index, len(names))):
        raise InputError(f"species must be indices into the {len(names)} species names")
    if len(names) > MAX_SPECIES:
        raise InputError(f"the frame has {len(names)} species; the limit is {MAX_SPECIES}")
    return tuple(names), np.ascontiguousarray(index, np.uint8)
