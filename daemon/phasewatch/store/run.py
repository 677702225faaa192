"""Read a run."""

import operator
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, cast, overload

import msgspec
import numpy as np
from numpy.typing import ArrayLike, NDArray

from phasewatch.store.hdf5 import CorruptRunError
from phasewatch.store.rows import add_frame_values, decode_texts
from phasewatch.store.run_file import RunFile
from phasewatch_schemas import layout
from phasewatch_schemas.columns import GROUPS, TEXT, ColumnSpec
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import Frame
from phasewatch_schemas.labels import Assemblies, Event, Labels, Result, Summary

if TYPE_CHECKING:  # reading a run must not load numba
    from pandas import DataFrame

    from phasewatch.model.interface import Model

_SEARCH_BATCH_ROWS = 1 << 20
_OFFSET_PATHS = {children: path for path, (_, children) in layout.OFFSETS.items()}
_LABELS_COLUMNS = (*layout.LABELS_COLUMNS, *layout.make_score_columns(1), layout.ASSEMBLY)
_SUMMARY_COLUMNS = layout.make_summary_columns(1)


@dataclass(frozen=True)
class Track:
    """One particle through time, with a row for each frame that has it. Columns that the run lacks are None."""

    frames: NDArray[np.int64]
    label: NDArray[np.int8]
    position: NDArray[np.float32] | None
    embedding: NDArray[np.float32] | None
    confidence: NDArray[np.float32] | None
    novelty: NDArray[np.float32] | None


class Run:
    """A snapshot of a run: a sequence of F frames. `run[i]`, `run[i:j]` and iteration give `Result`s.

    Frame indices count along the timeline, in which a frame replaces the one that it supersedes.

    Attributes
    ----------
    classes, species
        The names that `particles/label` and `particles/species` index.
    columns
        The `ColumnSpec` of every column, by dataset path.
    stored
        (F,) each frame's row in the file.
    complete, labels_only, program_version, dims
        The file's attributes. `dims` is the number of components of the embedding, or 0.
    """

    def __init__(self, path: str | Path) -> None:
        self._file = file = RunFile(Path(path))
        self.path, self.state, self.columns = file.path, file.state, file.columns
        self.complete, self.program_version = file.header.complete, file.header.program_version
        self.dims, self.labels_only = file.header.dims, file.header.labels_only
        self.classes: tuple[str, ...] = tuple(file.read_list("classes"))
        self.species: tuple[str, ...] = tuple(file.read_list("species"))
        self.stored, self._timeline_indices = self._build_timeline()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __del__(self) -> None:
        if hasattr(self, "_file"):
            self.close()

    def close(self) -> None:
        """Release the file. Nothing more can be read afterwards."""
        self._file.close()

    def __repr__(self) -> str:
        return f"<{'Finished' if self.complete else 'Open'} run {self.path.name!r} of {len(self)} frames>"

    def __len__(self) -> int:
        return len(self.stored)

    def __iter__(self) -> Iterator[Result]:
        return (self[index] for index in range(len(self)))

    @overload
    def __getitem__(self, index: int) -> Result: ...

    @overload
    def __getitem__(self, index: slice) -> list[Result]: ...

    def __getitem__(self, index: int | slice) -> Result | list[Result]:
        if isinstance(index, slice):
            return [self[frame_index] for frame_index in range(len(self))[index]]
        return Result(
            self.read_frame(index),
            self.labels(index),
            self.read_summary(index),
            overlay=self.overlay(index),
            display_tiff=self.read_display_tiff(index),
            columns={spec.path: self.read_column(index, spec.path) for spec in self.added_columns},
            **self._read_fields(index, layout.RESULT_COLUMNS),
        )

    @cached_property
    def added_columns(self) -> list[ColumnSpec]:
        """The columns that are neither built in nor scalars, such as those of stages."""
        excluded = {*layout.BUILTIN_PATHS, *self._scalar_paths.values()}
        return [spec for path, spec in self.columns.items() if path not in excluded]

    @cached_property
    def scalars(self) -> dict[str, NDArray[np.float64]]:
        """(F,) values by name, such as "temperature"; NaN for frames that lack one."""
        return {name: self.per_frame(f"scalars/{name}") for name in self._scalar_paths}

    @cached_property
    def _scalar_paths(self) -> dict[str, str]:
        prefix = layout.SCALARS_PREFIX
        return {path.removeprefix(prefix): path for path in self.columns if path.startswith(prefix)}

    @property
    def has_assemblies(self) -> bool:
        """Whether the model groups touching particles, as the monolayer models do."""
        return "assemblies/label" in self.columns

    @cached_property
    def steps(self) -> NDArray[np.int64]:
        """(F,) the step of each frame, or its stored index if it had none."""
        return self.per_frame("step")

    @cached_property
    def times(self) -> NDArray[np.float64]:
        """(F,) the time of each frame in the source's unit, or NaN."""
        return self.per_frame("time")

    @cached_property
    def shares(self) -> NDArray[np.float32]:
        """(F, K) the fraction of the analysed particles in each class; NaN for a failed frame."""
        return self.per_frame("share")

    @cached_property
    def unknown(self) -> NDArray[np.float64]:
        """(F,) the fraction of the analysed particles that is unknown."""
        return self.per_frame("unknown")

    @cached_property
    def sources(self) -> list[str]:
        """The file that each frame was read from, under its latest name; empty for frames from a sender."""
        return self.per_frame("source").tolist()

    @cached_property
    def errors(self) -> list[str]:
        """Why each frame failed; empty for a labelled frame."""
        return self.per_frame("error").tolist()

    @cached_property
    def is_image(self) -> NDArray[np.bool_]:
        """(F,) whether the particles were detected in an image or a stack."""
        return self.per_frame("is_image")

    @cached_property
    def events(self) -> list[Event]:
        """The events, with frame indices along the timeline."""
        events = []
        for event in self._file.read_events():
            rows = {"onset": event.onset, "midpoint": event.midpoint, "confirmed": event.confirmed}
            if not all(0 <= row < len(self._timeline_indices) for row in rows.values()):
                raise CorruptRunError(self.path, f"{event} refers to a frame that does not exist")
            indices = {name: int(self._timeline_indices[row]) for name, row in rows.items()}
            events.append(add_frame_values(msgspec.structs.replace(event, **indices), self.columns, self.read_column))
        return events

    @cached_property
    def model_bytes(self) -> bytes:
        """The contents of the model's file."""
        return self._file.read_rows("model").tobytes()

    def model(self) -> Model:
        """Return the model that labelled the run."""
        from phasewatch.model import deserialize_model

        return deserialize_model(self.model_bytes)

    def per_frame(self, name: str) -> NDArray[Any]:
        """Return the column `frames/{name}` with shape (F, ...). Text is an array of `str` objects."""
        if (spec := self.columns.get(f"frames/{name}")) is None:
            names = ", ".join(spec.name for spec in self.columns.values() if spec.scope == "frame")
            raise InputError(f"frames have no {name!r}; they have {names}")
        is_text = spec.dtype == TEXT
        values = np.array(self._file.read_list(spec.path), object) if is_text else self._file.read_rows(spec.path)
        if name == "source":
            values[list(self._renames)] = list(self._renames.values())
        return values if len(values) == len(self) else values[self.stored]

    def find_flagged_frames(self, name: str) -> NDArray[np.int64]:
        """Return the indices of the frames whose text column `name`, such as "error" or "doubt", is not empty."""
        masks = [block != b"" for block in self._file.iter_blocks(f"frames/{name}")]
        return np.flatnonzero(np.concatenate(masks or [np.empty(0, bool)])[self.stored])

    def count_rows(self, group: str = "particles") -> NDArray[np.int64]:
        """Return (F,) each frame's row count in `group`: "particles", "assemblies"; bytes for "overlays", "display"."""
        return np.diff(self._file.read_rows(_OFFSET_PATHS[group]))[self.stored]

    def read_value(self, index: int, name: str) -> Any:
        """Return the value of the column `frames/{name}` in frame `index`, or None if the run lacks the column."""
        return self.read_column(index, f"frames/{name}")

    def read_step(self, index: int) -> int | None:
        """Return the step of frame `index`, or None if its source gave none."""
        return self.read_value(index, "step") if self.read_value(index, "has_step") else None

    def particles(self, index: int, name: str) -> NDArray[Any] | None:
        """Return (N, ...) the column `particles/{name}` in frame `index`, or None if the run lacks the column."""
        return self.read_column(index, f"particles/{name}")

    def read_column(self, index: int, path: str) -> Any:
        """Return the value or rows of the column at `path` in frame `index`, or None if the run lacks the column."""
        if (spec := self.columns.get(path)) is None:
            return None
        if spec.scope != "frame":
            return _decode_rows(self._file.read_rows(path, *self._get_row_range(index, GROUPS[spec.scope])))
        row = self._get_stored_index(index)
        if path == "frames/source" and row in self._renames:
            return self._renames[row]
        values = _decode_rows(self._file.read_rows(path, row, row + 1))
        return values[0] if spec.shape else values.item()

    def read_pooled_rows(self, path: str, frames: NDArray[np.integer]) -> NDArray[Any]:
        """Return the rows of the particle or assembly column at `path` in the given `frames`, in stored order."""
        offsets = self._file.read_rows(_OFFSET_PATHS[path.partition("/")[0]])
        rows = np.unique(self.stored[frames])
        ranges = np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1) if len(rows) else []
        blocks = [self._file.read_rows(path, offsets[rows[0]], offsets[rows[-1] + 1]) for rows in ranges]
        return _decode_rows(np.concatenate([self._file.read_rows(path, 0, 0), *blocks]))

    def read_frame(self, index: int) -> Frame:
        """Return the particles of frame `index`. Raises InputError if the run has no positions."""
        if (positions := self.particles(index, "position")) is None:
            raise InputError(f"{self.path} stores labels only, so its frames have no positions")
        arguments = self._read_fields(index, layout.FRAME_COLUMNS)
        arguments["step"] = self.read_step(index)
        if np.isnan(arguments["cell"]).all() and not arguments["pbc"].any():
            del arguments["cell"]
        if np.isnan(arguments["time"]):
            del arguments["time"]
        ids, species, radii, selected = (
            self.particles(index, name) for name in ("id", "species", "radius", "selected")
        )
        if species is not None and len(species) and species.min() >= 0:
            is_present = np.bincount(species) > 0
            arguments["species_names"] = [self.species[species_index] for species_index in np.flatnonzero(is_present)]
            arguments["species"] = (is_present.cumsum() - 1)[species]
        if radii is not None and not (len(radii) and np.isnan(radii).all()):
            arguments["radii"] = radii
        if selected is not None and not selected.all():
            arguments["selected"] = selected
        scalars = {name: self.read_column(index, path) for name, path in self._scalar_paths.items()}
        arguments["scalars"] = {name: value for name, value in scalars.items() if not np.isnan(value)}
        return Frame(positions, ids=ids, **arguments)

    def labels(self, index: int) -> Labels:
        """Return the labels and scores of frame `index`."""
        values = self._read_fields(index, _LABELS_COLUMNS)
        return Labels(
            assemblies=self.assemblies(index), largest_region=self.read_value(index, "largest_region"), **values
        )

    def read_summary(self, index: int) -> Summary | None:
        """Return the summary of frame `index`, or None for a failed frame."""
        return None if self.read_value(index, "error") else Summary(**self._read_fields(index, _SUMMARY_COLUMNS))

    def iter_summaries(self) -> Iterator[Summary | None]:
        """Yield the summary of each frame, or None for a failed frame."""
        scalar_columns = (self.per_frame(spec.name).tolist() for spec in _SUMMARY_COLUMNS[1:])
        for error, *row in zip(self.errors, self.shares, *scalar_columns, strict=True):
            yield None if error else Summary(*row)

    def assemblies(self, index: int) -> Assemblies | None:
        """Return the assemblies of frame `index`, or None if the model finds none."""
        if not self.has_assemblies:
            return None
        start, stop = self._get_row_range(index, "assemblies")
        offsets = self._file.read_rows("outlines/offset", start, stop + 1)
        vertices = self._file.read_rows("outlines/vertex", offsets[0], offsets[-1])
        outlines = tuple(np.split(vertices, offsets[1:-1] - offsets[0])) if len(vertices) else None
        specs = [spec for spec in layout.ASSEMBLY_COLUMNS if spec.scope == "assembly"]
        return Assemblies(outlines=outlines, **self._read_fields(index, specs))

    def overlay(self, index: int) -> bytes:
        """Return the PNG of frame `index` with its detections drawn on it; empty if it has none."""
        return self._file.read_rows("overlays/png", *self._get_row_range(index, "overlays")).tobytes()

    def read_display_tiff(self, index: int) -> bytes:
        """Return the TIFF of frame `index` without markings, in 8 bits for display; empty if it has none."""
        return self._file.read_rows("display/tiff", *self._get_row_range(index, "display")).tobytes()

    def count_overlay_versions(self) -> NDArray[np.int64]:
        """Return (F,) the number of overlays of each frame, including those of the frames that it supersedes."""
        has_overlay = np.diff(self._file.read_rows("overlays/offset")) > 0
        return np.bincount(self._timeline_indices[has_overlay], minlength=len(self))

    def particle(self, id: int, frames: Iterable[int] | None = None) -> Track:
        """Return the track of particle `id` through the indices `frames`, by default all.

        Images are skipped unless their particles were tracked, since their ids identify nothing.
        """
        indices = np.arange(len(self)) if frames is None else np.fromiter(map(operator.index, frames), np.int64)
        is_tracked = self.per_frame("tracked") if layout.TRACKED.path in self.columns else False
        indices = indices[(~self.is_image | is_tracked)[indices]]
        rows = self._find_particle_rows(id, self.stored[indices])
        indices, rows = indices[rows >= 0], rows[rows >= 0]
        columns: dict[str, Any] = dict.fromkeys(field.name for field in fields(Track)[1:])
        for name in columns:
            if (path := f"particles/{name}") in self.columns:
                columns[name] = _decode_rows(self._file.take_rows(path, rows))
        return Track(indices, **columns)

    def to_dataframe(self, table: str = "frames", frames: slice | ArrayLike | None = None) -> DataFrame:
        """Return part of the run as a pandas table. docs/export.md lists the columns.

        Parameters
        ----------
        table
            What a row is: "frames", "events", "particles", "assemblies", or "sizes" for the statistics of images.
            For tracked particles also "msd", "motion" (diffusion constant, merges, splits) or "lifetimes".
        frames
            The frames to include; by default all.
        """
        from phasewatch.store.tables import build_table  # lazy: pandas takes long to import

        indices = np.arange(len(self))
        return build_table(self, table, indices if frames is None else np.unique(indices[cast(Any, frames)]))

    def _repr_html_(self) -> str:
        from phasewatch.store.notebook import render_run

        return render_run(self)

    def verify(self) -> None:
        """Read every dataset, and raise InputError if a checksum does not match."""
        for path in self._file.datasets:
            for _ in self._file.iter_blocks(path):
                pass

    @cached_property
    def _renames(self) -> dict[int, str]:
        """The latest name of each renamed source, by stored index."""
        if not self._file.datasets.keys() & layout.RENAME_TABLES:
            return {}
        renames = dict(zip(*map(self._file.read_list, layout.RENAME_TABLES), strict=True))
        if not all(0 <= row < len(self._timeline_indices) for row in renames):
            raise CorruptRunError(self.path, "renames/frame refers to a frame that does not exist")
        return renames

    def _build_timeline(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Return the stored index of each timeline index, and the timeline index of each stored index."""
        supersedes = self._file.read_rows("frames/supersedes")
        is_new = supersedes < 0
        stored, timeline_indices = np.flatnonzero(is_new), np.cumsum(is_new) - 1
        for row in np.flatnonzero(~is_new).tolist():
            if supersedes[row] >= row:
                raise CorruptRunError(self.path, f"frame {row} supersedes the later frame {supersedes[row]}")
            timeline_indices[row] = timeline_indices[supersedes[row]]
            stored[timeline_indices[row]] = row
        return stored, timeline_indices

    def _find_particle_rows(self, id: int, stored: NDArray[np.int64]) -> NDArray[np.int64]:
        """Return the row of `id` in `particles/` for each of the `stored` frames, or -1."""
        offsets = self._file.read_rows("frames/offset")
        starts, stops = offsets[stored], offsets[stored + 1]
        rows, guess = np.full(len(stored), -1), 0
        for batch in np.split(np.arange(len(stored)), np.flatnonzero(np.diff(starts // _SEARCH_BATCH_ROWS)) + 1):
            # A particle usually keeps its position within the frame, so that is tried before a search.
            tried = batch[starts[batch] + guess < stops[batch]]
            hits = tried[self._file.take_rows("particles/id", starts[tried] + guess) == id]
            rows[hits] = starts[hits] + guess
            if len(missed := batch[rows[batch] < 0]):
                start, stop = starts[missed].min(), stops[missed].max()
                matches = np.append(
                    start + np.flatnonzero(self._file.read_rows("particles/id", start, stop) == id), stop
                )
                candidates = matches[np.searchsorted(matches, starts[missed])]
                rows[missed] = np.where(candidates < stops[missed], candidates, -1)
                guess = max(rows[batch[-1]] - starts[batch[-1]], 0)
        return rows

    def _get_stored_index(self, index: int) -> int:
        if not -len(self) <= operator.index(index) < len(self):
            raise IndexError(f"frame {index} is out of range: {self.path.name} has {len(self)} frames")
        return self.stored[index]

    def _get_row_range(self, index: int, group: str) -> tuple[int, int]:
        """Return the rows that frame `index` has in `group`."""
        row, offset_path = self._get_stored_index(index), _OFFSET_PATHS[group]
        start, stop = self._file.read_rows(offset_path, row, row + 2).tolist()
        if not 0 <= start <= stop:
            raise CorruptRunError(self.path, f"{offset_path} decreases at row {row}")
        return start, stop

    def _read_fields(self, index: int, specs: Iterable[ColumnSpec]) -> dict[str, Any]:
        return {spec.name: self.read_column(index, spec.path) for spec in specs}


def open_run(path: str | Path) -> Run:
    """Open the run file at `path`, finished or still being written. Open it again to see newer frames."""
    return Run(path)


def _decode_rows(values: NDArray[Any]) -> NDArray[Any]:
    return values.astype(np.float32) if values.dtype == np.float16 else decode_texts(values)
