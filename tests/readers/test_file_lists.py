"""Ordering, frame selection and per-processor dumps across several files; the cell and topology options."""

import pickle

import numpy as np
import pytest
import tifffile

import phasewatch as pw
from phasewatch.readers import Tail, TruncatedFrameError, UnreadableFileError, resolve_inputs
from phasewatch_schemas.images import ImageOptions
from phasewatch_schemas.reading import ReadOptions
from tests.readers.trajectory_samples import (
    format_dump,
    format_dump_header,
    format_sph,
    identify_steps,
    make_positions,
    write_and_read,
)


def write_files(directory, contents):
    """Write the files and return their paths in the order of `contents`."""
    for name, content in contents.items():
        (directory / name).write_text(content)
    return [directory / name for name in contents]


def get_names(paths, **options):
    return [file_input.paths[0].name for file_input in resolve_inputs(paths, ReadOptions(**options))]


@pytest.mark.parametrize("style", [format_dump, format_sph])
@pytest.mark.parametrize("pattern", ["dump.{}", "run1.{}0.out", "{}"])
def test_shell_order_is_sorted_numerically(tmp_path, style, pattern):
    paths = write_files(tmp_path, {pattern.format(step): style(step) for step in (0, 1, 2, 10, 20)})
    assert identify_steps(list(pw.read(sorted(paths, key=str)))) == [0, 1, 2, 10, 20]


def test_decimal_times_in_names_are_sorted_by_value(tmp_path):
    paths = write_files(tmp_path, {f"t_{step / 4:g}.sph": format_sph(step) for step in range(7)})
    assert (
        identify_steps(list(pw.read(tmp_path / "t_*"))) == identify_steps(list(pw.read(sorted(paths)))) == [*range(7)]
    )


@pytest.mark.parametrize(
    "contents",
    [
        {"dump.20": format_dump(20), "dump.3": format_dump(3), "dump.10": format_dump(10)},  # not alphabetical
        {"T1200": format_dump(0), "T1500": format_dump(5), "T300": format_dump(9)},  # the steps confirm the order
        {"T1200": format_sph(0), "T900": format_sph(0)},  # descending
        {"q100": format_dump(0), "q200": format_dump(0), "q50": format_dump(0)},  # independent snapshots
    ],
)
def test_deliberate_order_is_kept(tmp_path, contents):
    assert get_names(write_files(tmp_path, contents)) == list(contents)


@pytest.mark.parametrize("style", [format_dump, format_sph])
@pytest.mark.parametrize("frames", [slice(None, None, 5), slice(-1, None), slice(2, 4), slice(0, 1)])
def test_frames_selects_among_single_frame_files(tmp_path, style, frames):
    paths = write_files(tmp_path, {f"dump.{step}": style(step) for step in range(12)})
    assert identify_steps(list(pw.read(sorted(paths, key=str), frames=frames))) == [*range(12)][frames]


def test_frames_applies_to_each_trajectory_and_independent_snapshot(tmp_path):
    paths = write_files(
        tmp_path,
        {
            "a.1": format_dump(0) + format_dump(1),
            "a.2": format_dump(2) + format_dump(3),
            "b.1": format_dump(7),
            "b.2": format_dump(7),
        },
    )
    assert identify_steps(list(pw.read(paths, frames=slice(-1, None)))) == [1, 3, 7, 7]


def test_images_are_sorted_as_a_series_and_selected_by_frames(tmp_path):
    for index in (1, 2, 10):
        tifffile.imwrite(tmp_path / f"{index}.tif", np.ones((4, 4), np.uint8))
    paths = sorted(tmp_path.iterdir())
    assert get_names(paths) == ["1.tif", "10.tif", "2.tif"]
    assert get_names(paths, images=ImageOptions(series=True)) == ["1.tif", "2.tif", "10.tif"]
    assert get_names(paths, frames="::2") == ["1.tif", "10.tif"]


@pytest.mark.parametrize(("series", "step"), [(False, None), (True, 0)])
def test_single_image_of_a_series_has_a_step(tmp_path, series, step):
    tifffile.imwrite(tmp_path / "a.tif", np.ones((4, 4), np.uint8))
    (file_input,) = resolve_inputs(tmp_path / "a.tif", ReadOptions(images=ImageOptions(series=series)))
    assert [image.step for image in file_input] == [step]


def test_movie_is_selected_by_frames_and_split_into_bounded_chunks(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", np.ones((30, 4, 4), np.uint8), imagej=True, metadata={"axes": "TYX"})
    (movie,) = resolve_inputs(tmp_path / "a.tif", ReadOptions(frames="::5"))
    assert [[image.step for image in chunk] for chunk in movie.split(2**20)] == [[0, 5, 10, 15], [20, 25]]


def test_chunks_are_readable_from_another_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_files(tmp_path, {"a.dump": format_dump(0) + format_dump(1) + "ITEM: TIMESTEP\nbad\n"})
    tifffile.imwrite("b.tif", np.ones((4, 4), np.uint8))
    inputs = resolve_inputs(["a.dump", "b.tif"], ReadOptions())
    chunks = pickle.dumps([chunk for file_input in inputs for chunk in file_input.split(2**20)])
    monkeypatch.chdir("/")
    items = [item for chunk in pickle.loads(chunks) for item in chunk]
    assert [item.source for item in items] == ["a.dump"] * 3 + ["b.tif"]
    assert isinstance(items[2], UnreadableFileError)


def format_rank(step, rank, columns="id type x y z"):
    """Format the atoms of one of three slabs along x; rank 2 is empty."""
    rows = [
        f"{index + 1} {rank + 1} {x} {y} {z}\n" if "id" in columns else f"{rank + 1} {x} {y} {z}\n"
        for index, (x, y, z) in enumerate(make_positions(step, 40))
        if int(x > 4.5) == rank
    ]
    return format_dump_header(columns, len(rows), step) + "".join(rows)


@pytest.mark.parametrize("columns", ["id type x y z", "type x y z"])
@pytest.mark.parametrize("pattern", ["run7.{rank}.dump", "dump.{rank}.{step}", "dump.{step}.{rank}"])
def test_per_processor_dumps_are_joined(tmp_path, pattern, columns):
    for step in (0, 1, 2, 10):
        for rank in range(3):
            with (tmp_path / pattern.format(rank=rank, step=step)).open("a") as file:
                file.write(format_rank(step, rank, columns))
    frames = list(pw.read(sorted(tmp_path.iterdir(), key=str), frames=slice(1, None)))
    assert [frame.step for frame in frames] == [1, 2, 10]
    for frame in frames:
        assert sorted(frame.positions.tolist()) == sorted(make_positions(frame.step, 40).tolist())
        assert frame.species.tolist() == ["2" if x > 4.5 else "1" for x in frame.positions[:, 0]]


def test_incomplete_per_processor_dump_is_rejected(tmp_path):
    paths = write_files(tmp_path, {f"dump.{rank}": format_rank(0, min(rank, 2)) for rank in (0, 1, 3)})
    with pytest.raises(pw.InputError, match=r"only one processor's atoms; also name .*dump\.0"):
        pw.read(paths[1])
    with pytest.raises(pw.InputError, match=r"lacks dump\.2"):
        pw.read(paths)


def test_replicas_are_not_joined(tmp_path):
    assert len(list(pw.read(write_files(tmp_path, {"run.0": format_dump(0), "run.1": format_dump(0)})))) == 2


def test_growing_per_processor_dump_yields_only_joined_frames(tmp_path):
    first, second = write_files(tmp_path, {"dump.0": format_rank(0, 0) + format_rank(1, 0), "dump.1": ""})
    tail = Tail(first)
    assert list(tail.poll()) == []
    second.write_text(format_rank(0, 1) + format_rank(1, 1)[:-3])
    assert [(frame.step, len(frame)) for frame in tail.poll()] == [(0, 40)]
    assert [type(item) for item in tail.poll(final=True)] == [TruncatedFrameError]
    second.write_text(format_rank(0, 1) + format_rank(1, 1))
    assert [(frame.step, len(frame)) for frame in tail.poll()] == [(1, 40)]
    assert list(Tail(second).poll(final=True)) == []


@pytest.mark.parametrize(
    ("cell", "expected", "dimensions"),
    [
        ((4, 5, 6), np.diag([4, 5, 6]), 3),
        ((4, 5), np.diag([4, 5, 1]), 2),
        ((2, 2, 3, 90, 90, 60), [[2, 0, 0], [1, 3**0.5, 0], [0, 0, 3]], 3),
        ([[2, 0, 0], [-1, 3, 0], [0, 0, 4]], [[2, 0, 0], [-1, 3, 0], [0, 0, 4]], 3),
    ],
)
def test_cell_applies_only_to_frames_without_one(tmp_path, cell, expected, dimensions):
    (frame,) = write_and_read(tmp_path, "2\n\nH 0 0 0\nH 1 1 0\n", cell=cell)
    np.testing.assert_allclose(frame.cell, expected, atol=1e-12)
    assert frame.dimensions == frame.pbc.sum() == dimensions
    assert np.diag(write_and_read(tmp_path, format_dump(0), cell=cell)[0].cell).tolist() == [8, 9, 10]


@pytest.mark.parametrize("cell", [(4,), (4, 0, 4), (4, np.nan, 4), (4, 4), (1, 1, 1, 90, 10, 10)])
def test_invalid_cell_is_rejected(tmp_path, cell):
    with pytest.raises(pw.InputError, match="cell"):
        write_and_read(tmp_path, "2\n\nH 0 0 0\nH 1 1 1\n", cell=cell)


def test_topology_is_matched_by_id(tmp_path):
    (topology,) = write_files(
        tmp_path, {"start": format_dump_header("id element x y z", 2) + "2 O 0 0 0\n1 Si 1 1 1\n"}
    )
    assert write_and_read(tmp_path, "2\n\n0 0 0\n1 1 1\n", topology=topology)[0].species.tolist() == ["Si", "O"]
    unsorted = format_dump_header("id x y z", 2) + "2 0 0 0\n1 1 1 1\n"
    assert write_and_read(tmp_path, unsorted, topology=topology)[0].species.tolist() == ["O", "Si"]
    with pytest.raises(pw.InputError, match=r"has 20 atoms, but topology .*start has 2"):
        write_and_read(tmp_path, format_dump(0), topology=topology)
