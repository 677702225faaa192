"""Synthetic models and results, so that the store's tests need no labelling."""

from dataclasses import dataclass, fields, is_dataclass, replace

import numpy as np

from phasewatch.store import RunWriter
from phasewatch_schemas import layout
from phasewatch_schemas.columns import ColumnSpec
from phasewatch_schemas.frame import Frame
from phasewatch_schemas.labels import Assemblies, Labels, Result, Summary


@dataclass(frozen=True)
class FakeModel:
    classes: tuple = ("fcc", "flüssig")
    dims: int = 3

    @property
    def columns(self):
        return layout.make_score_columns(self.dims) if self.dims else layout.ASSEMBLY_COLUMNS

    def to_bytes(self):
        return repr(self).encode()


MONOLAYER = FakeModel(("isolated", "dimer", "chain", "cluster"), 0)


def make_result(seed, count=None, model=FakeModel(), **frame):
    """Scores are multiples of 1/16, which float16 represents exactly."""
    rng = np.random.default_rng(seed)
    count = rng.integers(1, 40) if count is None else count
    arguments = {"cell": rng.random((3, 3)), "ids": rng.permutation(count), "step": 10 * seed, "time": seed / 2} | frame
    label = rng.integers(-1, len(model.classes), count).astype(np.int8)
    scores = rng.integers(0, 16, (count, model.dims + 2)).astype(np.float32) / 16
    share = np.bincount(label + 1, minlength=len(model.classes) + 1) / max(count, 1)
    return Result(
        Frame(rng.random((count, 3), np.float32), **arguments),
        Labels(label, scores[:, 2:], scores[:, 0], scores[:, 1], largest_region=seed),
        Summary(share[1:].astype(np.float32), share[0], count, seed),
    )


def make_image_result(seed, outlines=False):
    rng = np.random.default_rng(seed)
    count = 0 if outlines else 3
    assemblies = Assemblies(
        np.array([0, 1], np.int8),
        np.array([-1, -1] if outlines else [1, 2], np.int32),
        rng.random(2, np.float32),
        np.array([True, False]),
        np.array([False, True]),
        (rng.random((3, 2), np.float32), rng.random((5, 2), np.float32)) if outlines else None,
    )
    frame = Frame(rng.random((count, 2), np.float32), ids=range(count), radii=rng.random(count), source=f"ü/{seed}.tif")
    membership = np.array([0, 1, 1][:count], np.int32)
    labels = Labels(
        membership.astype(np.int8), assembly=membership, assemblies=assemblies, doubt="blurred" * (seed % 2)
    )
    summary = Summary(np.float32([0.25, 0.75, 0, 0]), 0.0, count, 0)
    return Result(
        frame,
        labels,
        summary,
        "",
        2.5,
        "FEI metadata",
        rng.bytes(50 + seed),
        is_image=True,
        display_tiff=rng.bytes(9 + seed),
    )


def write_run(path, results, model=FakeModel(), finish=False, **options):
    with RunWriter.create(path, model, **options) as writer:
        for result in results:
            writer.append(result)
        writer.finish() if finish else writer.commit()
    return path


def to_builtins(value):
    """Convert a result to nested dictionaries, for `np.testing.assert_equal`."""
    if isinstance(value, Frame):
        return {k: v for k, v in vars(value).items() if not k.startswith(("species", "_"))} | {"species": value.species}
    if is_dataclass(value):
        return {field.name: to_builtins(getattr(value, field.name)) for field in fields(value)}
    return [to_builtins(item) for item in value] if isinstance(value, list) else value


def assert_results_equal(run, results):
    np.testing.assert_equal(to_builtins(list(run)), to_builtins(list(results)))


ADDED_COLUMNS = (
    ColumnSpec("grain", "particle", "int32", categorical=True),
    ColumnSpec("strain", "particle", "float32", (2, 2)),
    ColumnSpec("is_defect", "particle", "bool"),
    ColumnSpec("site", "particle", "str"),
    ColumnSpec("histogram", "frame", "uint16", (3,)),
    ColumnSpec("note", "frame", "str"),
)


def add_values(result):
    """Return `result` with values for ADDED_COLUMNS."""
    index = np.arange(len(result.frame))
    values = [
        index,
        np.float32(index[:, None, None] + [[0, 1], [2, 3]]),
        index % 2 == 0,
        np.full(len(index), "=a b", object),
    ]
    values += [np.array([1, 2, 3]), "ü"]
    return replace(result, columns={spec.path: value for spec, value in zip(ADDED_COLUMNS, values, strict=True)})
