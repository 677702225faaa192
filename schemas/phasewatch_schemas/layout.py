"""The built-in datasets of a run file. docs/runs.md describes them."""

import re

from phasewatch_schemas.columns import TEXT, ColumnSpec

FORMAT_VERSION = 1
MAX_TEXT_BYTES = 4096  # longer text is truncated
MAX_RUN_SPECIES = 32767  # distinct names over all frames
MAX_RUN_SCALARS = 1024  # likewise
SCALARS_PREFIX = "frames/scalars/"

# Each group of columns holds the attributes of the same names of one type.
FRAME_COLUMNS = (
    ColumnSpec("step", "frame", "int64"),
    ColumnSpec("time", "frame", "float64"),
    ColumnSpec("cell", "frame", "float64", (3, 3), is_length=True),
    ColumnSpec("origin", "frame", "float64", (3,), is_length=True),
    ColumnSpec("pbc", "frame", "bool", (3,)),
    ColumnSpec("dimensions", "frame", "int8"),
    ColumnSpec("source", "frame", TEXT),
)
RESULT_COLUMNS = (
    ColumnSpec("error", "frame", TEXT),
    ColumnSpec("pixel_nm", "frame", "float64"),
    ColumnSpec("scale_source", "frame", TEXT),
    IS_IMAGE := ColumnSpec("is_image", "frame", "bool"),
)
SEQUENCE_COLUMNS = (
    ColumnSpec("has_step", "frame", "bool"),
    ColumnSpec("stamp", "frame", TEXT),
    ColumnSpec("lost", "frame", "int64"),
    ColumnSpec("supersedes", "frame", "int64"),
    ColumnSpec("restarts", "frame", "bool"),
)
LABELS_COLUMNS = (ColumnSpec("doubt", "frame", TEXT), ColumnSpec("label", "particle", "int8", categorical=True))
EVENT_COLUMNS = (
    ColumnSpec("kind", "event", TEXT),
    ColumnSpec("before", "event", TEXT),
    ColumnSpec("after", "event", TEXT),
    ColumnSpec("onset", "event", "int64"),
    ColumnSpec("confirmed", "event", "int64"),
    MIDPOINT := ColumnSpec("midpoint", "event", "int64"),
)

ID = ColumnSpec("id", "particle", "int64", categorical=True)
POSITION = ColumnSpec("position", "particle", "float32", (3,), is_length=True)
SPECIES = ColumnSpec("species", "particle", "int16", categorical=True)
RADIUS = ColumnSpec("radius", "particle", "float32", is_length=True)
SELECTED = ColumnSpec("selected", "particle", "bool", fill_value=1)
TRACKED = ColumnSpec("tracked", "frame", "bool")  # a stage assigned the ids, so those of an image identify particles
CONFIDENCE = ColumnSpec("confidence", "particle", "float16")
ASSEMBLY = ColumnSpec("assembly", "particle", "int32", categorical=True)
ASSEMBLY_COLUMNS = (
    RADIUS,
    ASSEMBLY,
    ColumnSpec("label", "assembly", "int8", categorical=True),
    ColumnSpec("size", "assembly", "int32"),
    ColumnSpec("gyration", "assembly", "float32", is_length=True),
    ColumnSpec("cut", "assembly", "bool"),
    ColumnSpec("marginal", "assembly", "bool"),
)

# Datasets that are no column: the storage type ("S1" is text) and the shape of a row.
TableLayout = dict[str, tuple[str, tuple[int, ...]]]
RUN_TABLES: TableLayout = {
    "classes": ("S1", ()),
    "species": ("S1", ()),
    "model": ("u1", ()),
    "column_specs": ("S1", ()),
    "frames/offset": ("<i8", ()),
    "overlays/offset": ("<i8", ()),
    "overlays/png": ("u1", ()),
    "display/offset": ("<i8", ()),
    "display/tiff": ("u1", ()),
}
ASSEMBLY_TABLES: TableLayout = {
    "assemblies/offset": ("<i8", ()),
    "outlines/offset": ("<i8", ()),
    "outlines/vertex": ("<f4", (2,)),
}
# Present once a source file was renamed: a stored frame index, and the name that replaces its `frames/source`.
RENAME_TABLES: TableLayout = {"renames/frame": ("<i8", ()), "renames/source": ("S1", ())}
# Each dataset of offsets: the group of the parent rows, and the group of the child rows that it partitions.
OFFSETS = {
    "frames/offset": ("frames", "particles"),
    "overlays/offset": ("frames", "overlays"),
    "display/offset": ("frames", "display"),
    "assemblies/offset": ("frames", "assemblies"),
    "outlines/offset": ("assemblies", "outlines"),
}


def make_summary_columns(class_count: int) -> tuple[ColumnSpec, ...]:
    """Return the columns of a `Summary` for a model with `class_count` classes."""
    return (
        ColumnSpec("share", "frame", "float32", (class_count,)),
        ColumnSpec("unknown", "frame", "float64"),
        ColumnSpec("analysed", "frame", "int64", fill_value=0),
        ColumnSpec("largest_region", "frame", "int64", fill_value=0),
    )


def make_score_columns(dims: int) -> tuple[ColumnSpec, ...]:
    """Return the columns of a structure model whose embedding has `dims` components."""
    novelty = ColumnSpec("novelty", "particle", "float16")
    return CONFIDENCE, novelty, ColumnSpec("embedding", "particle", "float16", (dims,))


def make_scalar_column(name: str) -> ColumnSpec:
    """Return the column of the scalar `name`. Characters that a dataset's name cannot have become underscores."""
    return ColumnSpec("scalars/" + re.sub(r"[/\0\ud800-\udfff]|^\.?\Z", "_", name[:256]), "frame", "float64")


def make_required_columns(class_count: int) -> tuple[ColumnSpec, ...]:
    """Return the columns that every run has, for a model with `class_count` classes."""
    summary_columns = make_summary_columns(class_count)
    return *FRAME_COLUMNS, *summary_columns, *RESULT_COLUMNS, *SEQUENCE_COLUMNS, ID, *LABELS_COLUMNS, *EVENT_COLUMNS


def make_builtin_columns(class_count: int, dims: int) -> tuple[ColumnSpec, ...]:
    """Return every column that `Result` or `Event` has a field for, given the model's class count and `dims`."""
    optional = POSITION, SPECIES, SELECTED, TRACKED, *make_score_columns(dims), *ASSEMBLY_COLUMNS
    return *make_required_columns(class_count), *optional


BUILTIN_PATHS = frozenset(spec.path for spec in make_builtin_columns(1, 1))
OMITTED_WITH_LABELS_ONLY = frozenset(
    spec.path for spec in (POSITION, SPECIES, RADIUS, SELECTED, *make_score_columns(1))
)
