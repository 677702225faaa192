"""Append results and events to a run."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from msgspec.structs import astuple
from numpy.typing import NDArray

from phasewatch import __version__
from phasewatch.store import rows
from phasewatch.store.data_file import WriteTransaction
from phasewatch.store.header import Header
from phasewatch.store.journal import Journal
from phasewatch.store.run_file import RunFile
from phasewatch_schemas import layout
from phasewatch_schemas.columns import ColumnSpec
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.labels import Event, Result

if TYPE_CHECKING:  # reading a run must not load numba
    from phasewatch.model.interface import Model

# A column that every run with rows of that scope has.
_REFERENCE_PATHS = {"frame": "frames/step", "particle": "particles/id", "assembly": "assemblies/label"}
_OPTIONAL_FRAME_ATTRIBUTES = [
    (spec.path, spec, attribute)
    for spec, attribute in ((layout.SPECIES, "species_index"), (layout.RADIUS, "radii"), (layout.SELECTED, "selected"))
]


class RunWriter:
    """The single writer of a run, for one thread at a time. Nothing reaches the disk before `commit`."""

    def __init__(self, journal: Journal) -> None:
        self.path, self._journal = journal.path, journal
        with RunFile(journal.path) as source:
            self.columns, events = source.columns, source.read_events()
            self._species_names = source.read_list("species")
        self._species_indices = {name: index for index, name in enumerate(self._species_names)}
        self._pending: list[rows.PendingFrame] = []
        self._renames: dict[int, str] = {}
        self._scalar_paths: dict[str, str] = {}
        self.events: list[Event] = []
        self._committed_events = self.add_events(events)

    @classmethod
    def create(
        cls,
        path: str | Path,
        model: Model,
        *,
        columns: Iterable[ColumnSpec] = (),
        labels_only: bool = False,
        state: bytes = b"",
    ) -> Self:
        """Start a run.

        Parameters
        ----------
        path
            The run file, which must not exist.
        model
            Its classes, columns and file are stored in the run.
        columns
            Further columns, such as those of stages.
        labels_only
            Whether to omit positions, species, radii, scores and display pixels.
        state
            The caller's initial checkpoint.
        """
        has_assemblies = any(spec.scope == "assembly" for spec in model.columns)
        specs = {spec.path: spec for spec in layout.make_required_columns(len(model.classes))}
        _merge_specs(specs, (layout.POSITION, *model.columns, *columns), labels_only, has_assemblies)
        tables = layout.RUN_TABLES | (layout.ASSEMBLY_TABLES if has_assemblies else {})

        def initialize(transaction: WriteTransaction) -> None:
            for table_path, (dtype, row_shape) in tables.items():
                transaction.create_dataset(table_path, dtype, row_shape)
                if table_path in layout.OFFSETS:
                    transaction.append_rows(table_path, np.zeros(1, int))
            transaction.append_rows("classes", rows.encode_texts(model.classes))
            transaction.append_rows("model", np.frombuffer(model.to_bytes(), np.uint8))
            _create_columns(transaction, specs.values())

        dims = next((spec.shape[0] for spec in model.columns if spec.path == "particles/embedding"), 0)
        path = Path(path).parent.resolve() / Path(path).name
        return cls(Journal.create(path, Header(__version__, dims, labels_only), state, initialize))

    @classmethod
    def resume(cls, path: str | Path, model: Model | None = None, *, columns: Iterable[ColumnSpec] = ()) -> Self:
        """Continue a run that is open, crashed, moved or finished.

        Parameters
        ----------
        path
            The run file.
        model
            If given, it must equal the stored model.
        columns
            As for `add_columns`.
        """
        columns = (*(model.columns if model else ()), *columns)
        with RunFile(Path(path)) as source:
            if model and source.read_rows("model").tobytes() != model.to_bytes():
                raise InputError(f"{path} was made with another model, so it cannot be resumed with this one")
            _merge_specs(dict(source.columns), columns, False, True)  # reject a conflict before modifying the file
            journal = Journal.recover(source.path, source.directory) if source.manifest else Journal.reopen(source)
        writer = cls(journal)
        writer.add_columns(columns)
        return writer

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def committed_count(self) -> int:
        """The number of committed frames."""
        return self._journal.manifest.datasets["frames/step"].row_count

    @property
    def frame_count(self) -> int:
        """The number of committed and pending frames."""
        return self.committed_count + len(self._pending)

    @property
    def state(self) -> bytes:
        """The checkpoint of the last commit."""
        return self._journal.state

    def add_columns(self, specs: Iterable[ColumnSpec]) -> None:
        """Start the columns in `specs` that the run lacks. Earlier rows get the fill value."""
        _merge_specs(self.columns, specs, self._journal.header.labels_only, "assemblies/label" in self.columns)

    def append(self, result: Result, *, supersedes: int | None = None, restarts: bool = False, stamp: str = "") -> int:
        """Queue a result for the next commit, and return its stored index. Raises InputError if it cannot be stored.

        Parameters
        ----------
        result
            Its arrays must not change until the commit.
        supersedes
            The stored index of an earlier frame that this one replaces in the timeline.
        restarts
            Whether event detection restarts at this frame.
        stamp
            The caller's own text, such as the version of the source file.
        """
        frame, index = result.frame, self.frame_count
        if len(result.labels.label) != len(frame):
            raise ValueError(f"expected {len(frame)} labels, got {len(result.labels.label)}")
        if supersedes is not None and not 0 <= supersedes < index:
            raise ValueError(f"supersedes must be from 0 to {index - 1}, got {supersedes}")
        if not -(2**63) <= (frame.step or 0) < 2**63:
            raise InputError(f"step {frame.step} does not fit in 64 bits")
        superseded_index = -1 if supersedes is None else supersedes
        pending = rows.PendingFrame(result, {}, frame.step is not None, superseded_index, restarts, stamp)
        if result.columns or result.labels.columns:
            self._add_column_values(pending)
        for name, value in frame.scalars.items():
            pending.values[self._get_scalar_path(name)] = value
        if frame.step is None:
            pending.values["frames/step"] = index
        if frame.species_index is not None:
            pending.values["particles/species"] = self._index_species(frame.species_names, frame.species_index)
        for path, spec, attribute in _OPTIONAL_FRAME_ATTRIBUTES:
            if path not in self.columns and getattr(frame, attribute) is not None:
                self.add_columns([spec])
        self._pending.append(pending)
        return index

    def append_gap(self, count: int) -> int:
        """Record `count` frames that never arrived as one failed frame, and return its stored index."""
        if not 0 < count < 2**63:
            raise InputError(f"the frame count of a gap must be a positive 64-bit integer, got {count}")
        index = self.append(rows.make_failed_result(f"gap: the sender had to drop {count} frame{'s' * (count > 1)}"))
        self._pending[-1].lost = count
        return index

    def rename_source(self, index: int, source: str) -> None:
        """Queue a new `source` for the stored frame `index`."""
        self._renames[index] = source

    def add_events(self, events: Iterable[Event]) -> list[Event]:
        """Queue `events`, whose frames are stored indices, and return them with steps, times and scalars."""
        added = [rows.add_frame_values(event, self.columns, self._read_value) for event in events]
        self.events += added
        return added

    def replace_events(self, events: Iterable[Event]) -> list[Event]:
        """Discard all events so far, as after frames were superseded, and call `add_events`."""
        self.events = []
        return self.add_events(events)

    def commit(self, state: bytes | None = None) -> None:
        """Make all queued changes durable, with the checkpoint `state`. After an OSError they remain queued."""
        state = self.state if state is None else state
        kept_count = self._count_unchanged_events()
        has_same_events = kept_count == len(self.events) == len(self._committed_events)
        if has_same_events and not (self._pending or self._renames) and state == self.state:
            return
        with self._journal.commit(state) as transaction, np.errstate(over="ignore"):
            _create_columns(transaction, self.columns.values())
            self._write_events(transaction, kept_count)
            if self._pending:
                self._write_frames(transaction)
            if self._renames:
                self._write_renames(transaction)
        self._pending, self._renames, self._committed_events = [], {}, list(self.events)

    def finish(self, grace: float = 0.0) -> None:
        """Commit, make the run one self-contained file, and close. After an OSError the run is still open.

        The data directory remains for `grace` seconds, for readers that have the last index open.
        """
        self.commit()
        self._journal.finish(grace)

    def close(self) -> None:
        """Release the lock and leave the run open. Uncommitted changes are discarded."""
        self._journal.close()

    def _add_column_values(self, pending: rows.PendingFrame) -> None:
        result = pending.result
        for path, values in {**result.labels.columns, **result.columns}.items():
            if path in self.columns and values is not None:
                pending.values[path] = rows.validate_values(self.columns[path], values, pending)
            elif path in result.columns and path not in self.columns and not path.startswith("_"):
                raise InputError(f"{path} is not a declared column")
        if "particles/id" in result.columns:
            self.add_columns([layout.TRACKED])
            pending.values[layout.TRACKED.path] = True

    def _read_value(self, index: int, path: str) -> Any:
        if index < self.committed_count:
            return self._journal.read_value(path, index)
        return (
            rows.get_values(path, [self._pending[index - self.committed_count]])[0]
            if index < self.frame_count
            else None
        )

    def _get_scalar_path(self, name: str) -> str:
        """Return the path of the scalar `name`, whose column starts if it is new."""
        if name not in self._scalar_paths:
            spec = layout.make_scalar_column(name)
            other_count = sum(path.startswith(layout.SCALARS_PREFIX) for path in self.columns.keys() - {spec.path})
            if other_count >= layout.MAX_RUN_SCALARS:
                raise InputError(f"scalar {name!r} exceeds the limit of {layout.MAX_RUN_SCALARS} names in a run")
            self.add_columns([spec])
            self._scalar_paths[name] = spec.path
        return self._scalar_paths[name]

    def _index_species(self, names: tuple[str, ...], indices: NDArray[np.uint8]) -> NDArray[Any]:
        """Return each particle's index into the run's species, adding new names."""
        for name in names:
            if name not in self._species_indices:
                if len(self._species_names) == layout.MAX_RUN_SPECIES:
                    raise InputError(f"the run has reached its limit of {layout.MAX_RUN_SPECIES} species")
                self._species_indices[name] = len(self._species_names)
                self._species_names.append(name)
        mapping = [self._species_indices[name] for name in names]
        is_identity = mapping == list(range(len(mapping)))
        return indices if is_identity else np.array(mapping, np.int16).take(indices)

    def _count_unchanged_events(self) -> int:
        """Return the number of committed events if they all remain, and otherwise 0."""
        count = len(self._committed_events)
        return count * (list(map(astuple, self.events[:count])) == list(map(astuple, self._committed_events)))

    def _write_events(self, transaction: WriteTransaction, kept_count: int) -> None:
        for spec in layout.EVENT_COLUMNS:
            if kept_count < len(self._committed_events):
                transaction.create_dataset(spec.path, rows.get_storage_dtype(spec))
            values = [getattr(event, spec.name) for event in self.events[kept_count:]]
            transaction.append_rows(spec.path, rows.convert_rows(spec, values))

    def _write_renames(self, transaction: WriteTransaction) -> None:
        for path, (dtype, _) in layout.RENAME_TABLES.items():
            if path not in transaction.datasets:
                transaction.create_dataset(path, dtype)
        transaction.append_rows("renames/frame", np.array(list(self._renames)))
        transaction.append_rows("renames/source", rows.encode_texts(self._renames.values()))

    def _write_frames(self, transaction: WriteTransaction) -> None:
        def append_offsets(path: str, child_path: str, counts: list[int]) -> None:
            transaction.append_rows(path, transaction.datasets[child_path].row_count + np.cumsum(counts, dtype=int))

        def append_files(offset_path: str, path: str, files: list[bytes]) -> None:
            append_offsets(offset_path, path, list(map(len, files)))
            transaction.append_rows(path, np.frombuffer(b"".join(files), np.uint8))

        results = [pending.result for pending in self._pending]
        new_species = self._species_names[transaction.datasets["species"].row_count :]
        transaction.append_rows("species", rows.encode_texts(new_species))
        append_offsets("frames/offset", "particles/id", [len(result.frame) for result in results])
        append_files("overlays/offset", "overlays/png", [result.overlay for result in results])
        labels_only = self._journal.header.labels_only
        append_files("display/offset", "display/tiff", [b"" if labels_only else each.display_tiff for each in results])
        if spec := self.columns.get("assemblies/label"):
            append_offsets(
                "assemblies/offset", spec.path, [pending.row_counts["assembly"] for pending in self._pending]
            )
            empty = np.empty((0, 2), np.float32)
            assemblies = filter(None, (result.labels.assemblies for result in results))
            outlines = [outline for item in assemblies for outline in item.outlines or [empty] * len(item.label)]
            append_offsets("outlines/offset", "outlines/vertex", [len(outline) for outline in outlines])
            transaction.append_rows("outlines/vertex", np.concatenate([empty, *outlines]))
        for path, spec in self.columns.items():
            for block in () if spec.scope == "event" else rows.iter_new_rows(spec, self._pending):
                transaction.append_rows(path, block)


def _merge_specs(
    columns: dict[str, ColumnSpec], specs: Iterable[ColumnSpec], labels_only: bool, has_assemblies: bool
) -> None:
    """Add to `columns` those of `specs` that apply to the run."""
    for spec in specs:
        if stored := columns.get(spec.path):
            if (stored.dtype, stored.shape) != (spec.dtype, spec.shape):
                raise InputError(f"{spec.path} is {stored.dtype} {stored.shape}, not {spec.dtype} {spec.shape}")
        elif spec.scope == "event":
            raise InputError(f"{spec.path}: added columns must have the scope frame, particle or assembly")
        elif labels_only and spec.path in layout.OMITTED_WITH_LABELS_ONLY:
            continue
        elif has_assemblies or spec.scope != "assembly":
            columns[spec.path] = spec


def _create_columns(transaction: WriteTransaction, specs: Iterable[ColumnSpec]) -> None:
    """Create the datasets of `specs` that do not exist, with fill values for the rows so far."""
    for spec in specs:
        if spec.path not in transaction.datasets:
            reference = transaction.datasets.get(_REFERENCE_PATHS.get(spec.scope, ""))
            transaction.create_dataset(spec.path, rows.get_storage_dtype(spec), spec.shape)
            transaction.append_rows("column_specs", rows.encode_specs([spec]))
            for remaining in range(reference.row_count if reference else 0, 0, -rows.MIN_WRITE_ROWS):
                block = rows.make_missing_rows(spec, min(remaining, rows.MIN_WRITE_ROWS))
                transaction.append_rows(spec.path, rows.convert_rows(spec, block))
