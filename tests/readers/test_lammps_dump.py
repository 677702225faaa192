import itertools

import ase.io
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import phasewatch as pw
from phasewatch.readers import CutFrameWarning, FrameError, TruncatedFrameError
from tests.readers.trajectory_samples import (
    DUMPS,
    count_frames,
    format_dump,
    format_dump_header,
    identify_steps,
    read_items,
    sort_by_id,
    write_and_read,
)


def read_dump(name, **options):
    return list(pw.read(DUMPS / f"{name}.dump", **options))


@pytest.mark.parametrize("name", ["plain", "changing_n", "element_only", "time_units", "restricted_triclinic"])
def test_agrees_with_ase(name):
    reference = ase.io.read(DUMPS / f"{name}.dump", ":", "lammps-dump-text")
    for frame, atoms, step in zip(read_dump(name), reference, (0, 10, 20), strict=True):
        assert_array_equal(sort_by_id(frame), atoms.positions)
        assert_allclose(frame.cell, atoms.cell.array, atol=1e-12)
        assert (frame.step, frame.dimensions, frame.pbc.all()) == (step, 3, True)
        assert frame.source.endswith(f"{name}.dump")


def test_changing_count():
    assert [len(frame) for frame in read_dump("changing_n")][::2] == [108, 100]


def test_time_is_kept():
    assert [frame.time for frame in read_dump("time_units")] == pytest.approx([0, 0.05, 0.1])


def test_scaled_unwrapped_coordinates_are_those_of_the_plain_dump():
    for scaled, plain in zip(read_dump("xsu"), read_dump("plain"), strict=True):
        shift = (sort_by_id(scaled) - sort_by_id(plain)) / plain.cell[0, 0]
        assert_allclose(shift, shift.round(), atol=1e-5)


def test_general_and_restricted_triclinic_differ_by_a_rotation():
    for general, restricted in zip(read_dump("general_triclinic"), read_dump("restricted_triclinic"), strict=True):
        assert_allclose(general.cell @ general.cell.T, restricted.cell @ restricted.cell.T, atol=1e-9)
        fractions = [sort_by_id(frame) @ np.linalg.inv(frame.cell) for frame in (general, restricted)]
        assert_allclose(*fractions, atol=1e-5)


def test_two_dimensions_without_a_z_column():
    frame = read_dump("two_d")[-1]
    assert (frame.dimensions, frame.pbc.tolist(), len(frame)) == (2, [True, True, False], 48)
    assert frame.positions[-1].tolist() == [6.31955, 6.84805, 0]


@pytest.mark.parametrize(("height", "dimensions"), [("-0.5 0.5", 2), ("0 0.1", 2), ("-20 20", 3), ("0 2", 3)])
def test_a_plane_is_2d_only_in_a_thin_box(tmp_path, height, dimensions):
    text = format_dump_header("x y z", 4, box=f"pp pp pp\n0 2\n0 2\n{height}") + "0 0 0\n1 0 0\n0 1 0\n1 1 0\n"
    assert write_and_read(tmp_path, text)[0].dimensions == dimensions


@pytest.mark.parametrize("name", ["cut_mid_frame", "cut_in_last_number"])
def test_truncated_last_frame_warns_and_is_omitted(name):
    with pytest.warns(CutFrameWarning, match=f"{name}.dump: frame 2 is truncated"):
        retained = read_dump(name)
    assert [frame.positions.tolist() for frame in retained] == [
        frame.positions.tolist() for frame in read_dump("plain")[:2]
    ]
    with pytest.warns(CutFrameWarning):
        assert [frame.step for frame in read_dump(name, frames=slice(-1, None))] == [10]


def test_elements_are_never_guessed():
    assert read_dump("plain")[0].species_names == ("1",)
    assert read_dump("plain", species={1: "Si"})[0].species_names == ("Si",)
    assert read_dump("element_only", species={1: "Si"})[0].species_names == ("Ar",)


def test_named_types_override_the_element_column(tmp_path):
    text = format_dump_header("type element x y z", 3) + "2 C 0 0 0\n1 C 1 1 1\n3 H 2 2 2\n"
    assert write_and_read(tmp_path, text)[0].species.tolist() == ["C", "C", "H"]
    assert write_and_read(tmp_path, text, species={1: "Si", 2: "O"})[0].species.tolist() == ["O", "Si", "H"]


def test_any_order_of_columns(tmp_path):
    row = {"id": "7", "type": "2", "x": "1", "yu": "2", "z": "3", "ix": "-1"}
    for order in list(itertools.permutations(row))[::17]:
        (frame,) = write_and_read(
            tmp_path, format_dump_header(" ".join(order), 1) + " ".join(map(row.get, order)) + "\n"
        )
        assert (frame.positions.tolist(), frame.ids.tolist(), frame.species.tolist()) == ([[1, 2, 3]], [7], ["2"])


def test_scaled_coordinates_in_a_tilted_open_box(tmp_path):
    box = "xy xz yz pp ff sm\n-1 6 -2\n2 6.5 1\n3 7 0.5"
    (frame,) = write_and_read(tmp_path, format_dump_header("xs ys zs diameter", 1, box=box) + "0.5 0.25 1 3\n")
    assert frame.cell.tolist() == [[4, 0, 0], [-2, 4, 0], [1, 0.5, 4]]
    assert (frame.positions.tolist(), frame.radii.tolist()) == ([[3.5, 3.5, 7]], [1.5])
    assert frame.pbc.tolist() == [True, False, False]


def test_a_frame_without_atoms(tmp_path):
    assert [len(frame) for frame in write_and_read(tmp_path, format_dump(0) + format_dump(1, 0) + format_dump(2))] == [
        20,
        0,
        20,
    ]


@pytest.mark.parametrize("retained", [15, 20, 60, 200, -5, -1])
def test_restarted_run_appending_to_a_truncated_frame(tmp_path, retained):
    path = tmp_path / "run"
    path.write_text(format_dump(0) + format_dump(1)[:retained] + format_dump(2) + format_dump(3))
    first, cut, *rest = read_items(path)
    assert isinstance(cut, TruncatedFrameError)
    assert identify_steps([first, *rest]) == [0, 2, 3]
    assert (count_frames(path), identify_steps(list(read_items(path, frames=slice(2, None))))) == (4, [2, 3])


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1 1 0 0", "fewer than 5 columns"),
        ("1 1 0 0 0 0", "more than 5 columns"),
        ("1 1 0,5 0 0", "numeric column"),
        ("1.5 1 0 0 0", "non-integer id"),
    ],
)
def test_bad_row_fails_only_its_frame(tmp_path, row, cause):
    with pytest.raises(pw.InputError, match=f"file: frame 1: row 1 of 2 .*{cause}: '{row}'"):
        write_and_read(
            tmp_path, format_dump(0) + format_dump_header("id type x y z", 2) + f"{row}\n2 1 0 0 0\n" + format_dump(2)
        )
    first, bad, last = read_items(tmp_path / "file")
    assert (type(bad), identify_steps([first, last])) == (FrameError, [0, 2])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (format_dump_header("id vx vy vz", 1) + "1 0 0 0\n", "no x and y"),
        (format_dump_header("x y z", 1) + "0 0 0\n1 1 1\n", "more atoms than declared"),
        (format_dump_header("x y z", 10**12) + "0 0 0\n", "the limit is 100,000,000"),
        (format_dump_header("x y z", 1, box="pp pp pp\n0 8\n0\n0 8") + "0 0 0\n", "two bounds"),
        (format_dump_header("x y z", 1).replace("ATOMS", "ENTRIES") + "0 0 0\n", "local or grid dump"),
        (
            format_dump_header("type x y z", 300) + "".join(f"{type} 0 0 0\n" for type in range(300)),
            "limit of 256 species",
        ),
    ],
    ids=range(6),
)
def test_errors_name_the_cause(tmp_path, text, cause):
    with pytest.raises(pw.InputError, match=cause):
        write_and_read(tmp_path, text)
