"""Locally averaged atomic fingerprints (LAAF), evaluated from tables of their radial functions."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, ClassVar, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from phasewatch.compute.jit import allocate_aligned, get_scratch_buffer
from phasewatch.compute.thread_pool import parallel_for
from phasewatch.descriptors.base import ChunkConsumer, Descriptor, Features, Projection, Rows
from phasewatch.descriptors.laaf_kernels import GROUP_WIDTH, average_fingerprints, sum_fingerprints
from phasewatch.neighbors import NeighborList
from phasewatch.neighbors.grid import Float64Array, Points
from phasewatch.neighbors.grid_hierarchy import MAX_CELL_SIZE
from phasewatch.neighbors.search import BondChunk, check_cutoff, find_bonds
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import MAX_SPECIES, Frame

_WIDTH_COUNT = 50  # Gaussians per species
_MIN_WIDTH = 0.45  # at the paper's cutoff of 6; the widths scale with the cutoff
_EXACT_INTERVALS = 768  # cubic pieces that give the features to 1e-8
_FOLDED_INTERVALS = 96  # enough for float32 precision, and few enough for the L1 cache


class Laaf(Descriptor, frozen=True, tag="laaf"):
    """Locally averaged atomic fingerprints (Tamura et al., Phys. Rev. B 105, 075107).

    V_i(b, eta) is the sum of exp(-(r / eta)^2) (cos(pi r / cutoff) + 1) / 2 over the atoms of species b within `cutoff`
    of atom i, for 50 widths eta. A center's features are the mean of V over the centers within `average` of it, itself
    included. Every periodic image counts. An atom without neighbors has zeros.

    Parameters
    ----------
    centre
        The species that is described; by default every atom.
    species
        The species in column order. If empty, all atoms count as one species.
    cutoff, average
        Radii in the frame's length unit. The defaults suit angstroms.
    """

    centre: str | None = None
    species: tuple[str, ...] = ()
    cutoff: float = 6.0
    average: float = 6.0

    dtype: ClassVar[type[np.floating]] = np.float64
    folded: ClassVar[bool] = True

    def __post_init__(self) -> None:
        msgspec.structs.force_setattr(self, "species", tuple(self.species))
        check_cutoff(self.cutoff)
        if not 0 <= self.average < MAX_CELL_SIZE:
            raise InputError(f"average must be a length between 0 and {MAX_CELL_SIZE:g}, got {self.average}")
        if len(self.species) > MAX_SPECIES:
            raise InputError(f"the descriptor has {len(self.species)} species; the limit is {MAX_SPECIES}")
        if len(set(self.species)) < len(self.species):
            raise InputError(f"species must be unique, got {', '.join(self.species)}")
        if self.centre is not None and self.centre not in self.species:
            raise InputError(f"the centre {self.centre} is not among the species: {', '.join(self.species) or 'none'}")

    @property
    def etas(self) -> Float64Array:
        """(50,) widths of the Gaussians."""
        return np.geomspace(_MIN_WIDTH * self.cutoff / 6, self.cutoff, _WIDTH_COUNT, endpoint=False)

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(f"{name} {eta:.3g}".strip() for name in self.species or ("",) for eta in self.etas)

    @property
    def default_columns(self) -> tuple[str, ...]:
        return tuple(
            name for index, name in enumerate(self.columns) if _WIDTH_COUNT - index % _WIDTH_COUNT in (1, 11, 21)
        )

    def accepts_dimensions(self, dimensions: int) -> bool:
        return dimensions == 3

    @property
    def describes_every_particle(self) -> bool:
        return self.centre is None

    def find_center_rows(self, frame: Frame) -> Rows | None:
        return None if self.centre is None else np.flatnonzero(self.index_species(frame) == self.center_index)

    def compute_chunks(self, frame: Frame, neighbors: NeighborList, consume: ChunkConsumer) -> None:
        _build_exact_table(self)(frame, neighbors, consume)

    def fold(self, matrix: Features, offset: Features) -> Projection:
        """Tabulate the linear combinations as radial functions, so that the features are never formed."""
        return Projection(self, RadialTable.build(self, matrix, offset, _FOLDED_INTERVALS, np.float32), len(offset))

    @classmethod
    def from_frame(cls, frame: Frame, options: Mapping[str, Any]) -> Self:
        """Take the species from `frame`, the central one first. `average` defaults to `cutoff`."""
        center = options.get("centre")
        if center is not None and center not in frame.species_names:
            raise InputError(
                f"the frame has no species {center}, only {', '.join(frame.species_names) or 'unnamed ones'}; "
                f"name numeric types as in --species 1={center}"
            )
        species = tuple(sorted(_list_selected_species(frame), key=lambda name: (name != center, name)))
        return super().from_frame(frame, {"species": species, "average": options.get("cutoff", 6.0), **options})

    def extend_to(self, frame: Frame) -> Self:
        """Append the new species of `frame`, unless that mixes numeric types with names."""
        added = sorted(_list_selected_species(frame) - set(self.species))
        compatible = {name.isdigit() for name in added} == {name.isdigit() for name in self.species}
        return msgspec.structs.replace(self, species=(*self.species, *added)) if compatible else self

    @property
    def center_index(self) -> int:
        """The index of `centre` in `species`, or -1 if every atom is a center."""
        return -1 if self.centre is None else self.species.index(self.centre)

    def index_species(self, frame: Frame) -> NDArray[np.uint8]:
        """Return the (N,) index in `species` of each atom of `frame`. Raises InputError for any other species."""
        if not self.species or not len(frame) or (frame.species_index is None and len(self.species) == 1):
            return np.zeros(len(frame), np.uint8)
        if frame.species_index is None:
            raise InputError(f"the frame names no species, and the model needs {', '.join(self.species)}")
        translation, other_species = _build_translation(self.species, frame.species_names)
        for index, name in other_species:
            if (frame.species_index == index).any():
                known = ", ".join(self.species)
                hint = f"; name numeric types, as in --species {name}={self.species[0]}" if name.isdigit() else ""
                raise InputError(f"the frame has species {name}, and the model knows only {known}{hint}")
        return np.frombuffer(bytearray(frame.species_index).translate(translation), np.uint8)  # 5x numpy's indexing


@dataclass(frozen=True)
class RadialTable:
    """Linear combinations of LAAF features, as one piecewise cubic radial function per species and output.

    An instance is a `ChunkProducer`.
    """

    laaf: Laaf
    table: NDArray[Any]  # [group, species, interval, cubic coefficient from t^3 down, output in the group]
    offset: NDArray[Any]  # padded to whole groups

    @classmethod
    def build(cls, laaf: Laaf, matrix: Features, offset: Features, interval_count: int, dtype: type) -> Self:
        """Tabulate `features @ matrix + offset` in `interval_count` intervals, and one of zeros beyond the cutoff."""
        nodes = (1 - np.cos(np.pi * np.arange(4) / 3)) / 2
        r = (np.arange(interval_count)[:, None, None] + nodes[:, None]) * laaf.cutoff / interval_count
        values = np.exp(-((r / laaf.etas) ** 2)) * (np.cos(np.pi * r / laaf.cutoff) + 1) / 2
        cubics = np.pad(np.linalg.inv(np.vander(nodes)) @ values, ((0, 1), (0, 0), (0, 0)))
        padding = 0, -len(offset) % GROUP_WIDTH
        weights = np.pad(np.asarray(matrix, float), ((0, 0), padding))
        weights = weights.reshape(len(laaf.species) or 1, _WIDTH_COUNT, -1, GROUP_WIDTH)
        folded = np.einsum("ipe,segl->gsipl", cubics, weights)  # unlike BLAS, one summation order on every machine
        table = allocate_aligned(folded.size, dtype).reshape(folded.shape)
        table[...] = folded
        return cls(laaf, table, np.pad(offset, padding).astype(dtype))

    def __call__(self, frame: Frame, neighbors: NeighborList, consume: ChunkConsumer) -> None:
        """Pass the outputs to `consume`, and fill `neighbors` with the bonds between centers within `average`."""
        laaf, dtype, column_count = self.laaf, self.table.dtype.type, len(self.offset)
        species = laaf.index_species(frame)
        center_count = len(species) if laaf.centre is None else int(np.count_nonzero(species == laaf.center_index))
        sums = get_scratch_buffer("fingerprints", center_count * column_count, dtype)
        sums = sums[: center_count * column_count].reshape(-1, column_count)
        options = float(laaf.cutoff), laaf.center_index, float(laaf.average)

        def sum_chunk(chunk: BondChunk, records: Points) -> BondChunk:
            near_points = get_scratch_buffer("near points", len(chunk.neighbors), np.int32)
            end = sum_fingerprints(chunk, records, self.table, *options, sums, near_points)
            return BondChunk(*chunk[:-1], near_points[:end].copy())

        bonds = find_bonds(frame, max(laaf.cutoff, laaf.average), species, laaf.center_index, sum_chunk)
        neighbors.set_bonds(bonds, len(frame))

        def average_chunk(chunk: BondChunk) -> None:
            outputs = np.empty((len(chunk.centers), column_count), dtype)
            average_fingerprints(chunk, bonds.point_ranks, sums, self.offset, outputs)
            consume(bonds.rows[chunk.start : chunk.start + len(outputs)], outputs)

        parallel_for(average_chunk, bonds.chunks)


def _list_selected_species(frame: Frame) -> set[str]:
    if frame.selected is None or frame.species_index is None:
        return set(frame.species_names)
    return {frame.species_names[index] for index in np.unique(frame.species_index[frame.selected])}


@lru_cache(maxsize=64)
def _build_translation(species: tuple[str, ...], names: tuple[str, ...]) -> tuple[bytes, list[tuple[int, str]]]:
    """Return the index in `species` of each of `names`, as 256 bytes, and the indices and names that it lacks."""
    table = bytes(species.index(name) if name in species else 0 for name in names).ljust(256, b"\0")
    return table, [(index, name) for index, name in enumerate(names) if name not in species]


@lru_cache(maxsize=2)
def _build_exact_table(laaf: Laaf) -> RadialTable:
    column_count = len(laaf.columns)
    return RadialTable.build(laaf, np.eye(column_count), np.zeros(column_count), _EXACT_INTERVALS, np.float64)
