"""GROMACS formats and PDB."""

import chemfiles
import numpy as np
import pytest
from numpy.testing import assert_allclose

import phasewatch as pw
from phasewatch.readers import CutFrameWarning, FrameError, Tail, TruncatedFrameError
from phasewatch_schemas.reading import ReadOptions
from tests.readers.trajectory_samples import make_positions, read_items, write_and_read

WATER = [("SOL", "OW"), ("SOL", "HW1"), ("SOL", "HW2"), ("SOL", "MW")] * 5
CELL = chemfiles.UnitCell([10, 11, 12], [80, 70, 60])


def format_gro(atoms, step=0, number="{:8.3f}"):
    rows = [
        f"{1:5}{residue:<5}{name:>5}{index + 1:5}" + "".join(map(number.format, position / 10)) + "\n"
        for index, ((residue, name), position) in enumerate(zip(atoms, make_positions(step, len(atoms)), strict=True))
    ]
    return f"water t= {step / 2} step= {step}\n{len(atoms)}\n{''.join(rows)}   1.00000   2.00000   3.00000\n"


def format_pdb_model(step):
    rows = [
        f"ATOM  {index + 1:5} {name:<4} {residue} A   1    {x:8.3f}{y:8.3f}{z:8.3f}  1.00  0.00\n"
        for index, ((residue, name), (x, y, z)) in enumerate(zip(WATER[:3], make_positions(step, 3), strict=True))
    ]
    return f"MODEL {step + 1}\n{''.join(rows)}TER\nENDMDL\n"


def write_trajectory(path, steps):
    with chemfiles.Trajectory(str(path), "w") as trajectory:
        for index, step in enumerate(steps):
            frame = chemfiles.Frame()
            frame.resize(len(WATER))
            frame.positions[:], frame.cell, frame.step, frame["time"] = make_positions(index), CELL, step, index / 2
            trajectory.write(frame)
    return path


@pytest.mark.parametrize(
    ("atoms", "expected"),
    [
        ([("LI", "LI"), ("NA+", "NA"), ("CA", "CA"), ("CL", "CL")], "Li Na Ca Cl"),
        (WATER[:4], "O H H MW"),
        ([("ASN", name) for name in ("N", "CA", "1HB", "ND2", "HG", "C", "OXT", "SG")], "N C H N H C O S"),
        ([("MOL", "NA"), ("MOL", "CL"), ("SIO", "SI1"), ("SIO", "OS"), ("HG", "HG")], "Na Cl Si O Hg"),
    ],
)
def test_gro_elements_follow_from_atom_and_residue_names(tmp_path, atoms, expected):
    (frame,) = write_and_read(tmp_path, format_gro(atoms))
    assert (frame.species.tolist(), frame.atom_names.tolist()) == (expected.split(), [name for _, name in atoms])


@pytest.mark.parametrize("number", ["{:8.3f}", "{:10.5f}"])
def test_gro_positions_step_and_triclinic_box(tmp_path, number):
    text = format_gro(WATER, 4, number)[:-1] + " 0 0 0.1 0 0.2 0.3\n"
    (frame,) = write_and_read(tmp_path, text, "a.gro", select="OW")
    assert_allclose(frame.positions, make_positions(4), atol=0.0051)
    assert_allclose(frame.cell, [[10, 0, 0], [1, 20, 0], [2, 3, 30]])
    assert (frame.step, frame.time, frame.selected.tolist()) == (4, 2, [True, False, False, False] * 5)


def test_pdb_cell_applies_to_every_model(tmp_path):
    header = "CRYST1   10.000   11.000   12.000  80.00  70.00  60.00 P 1           1\n"
    frames = write_and_read(tmp_path, header + format_pdb_model(0) + format_pdb_model(1) + "CONECT    1    2\nEND\n")
    assert_allclose([frame.positions for frame in frames], [make_positions(0, 3), make_positions(1, 3)], atol=5.1e-4)
    assert_allclose(frames[1].cell, CELL.matrix.T, atol=1e-9)
    assert (frames[1].species.tolist(), frames[1].atom_names.tolist()) == (["O", "H", "H"], ["OW", "HW1", "HW2"])


def test_pdb_model_after_a_truncated_one_is_a_frame_of_its_own(tmp_path):
    truncated = "".join(format_pdb_model(0).splitlines(keepends=True)[:3])
    with pytest.warns(CutFrameWarning, match="frame 0 is truncated"):
        (frame,) = write_and_read(tmp_path, truncated + format_pdb_model(1))
    assert_allclose(frame.positions, make_positions(1, 3), atol=5.1e-4)


@pytest.mark.parametrize("record", [" ATOM", "atom", "\x1b[1mATOM"])
def test_malformed_pdb_record_is_not_skipped(tmp_path, record):
    with pytest.raises(pw.InputError, match="record name in column 1"):
        write_and_read(tmp_path, format_pdb_model(0).replace("ATOM", record, 1))


@pytest.mark.parametrize(
    ("name", "format_frame", "optional_bytes"),
    [("a.pdb", format_pdb_model, len("MDL\n")), ("a.gro", lambda step: format_gro(WATER[:3], step), 1)],
)
def test_truncation_at_any_byte_is_reported(tmp_path, name, format_frame, optional_bytes):
    content, path = format_frame(0) + format_frame(1), tmp_path / name
    for size in range(len(format_frame(0)) + 1, len(content) - optional_bytes):
        path.write_text(content[:size])
        assert [type(item) for item in read_items(path)] == [pw.Frame, TruncatedFrameError], size


@pytest.mark.parametrize("name", ["a.xtc", "a.trr"])
def test_binary_trajectory_with_topology(tmp_path, name):
    (topology := tmp_path / "a.gro").write_text(format_gro(WATER))
    path = write_trajectory(tmp_path / name, [0, 100, 200]).rename(tmp_path / "unnamed")
    frames = list(pw.read(path, topology=topology, select="O"))
    assert [(frame.step, frame.time) for frame in frames] == [(0, 0), (100, 0.5), (200, 1)]
    assert_allclose(frames[2].positions, make_positions(2), atol=0.0051)
    assert_allclose(frames[2].cell, CELL.matrix.T, atol=1e-5)
    assert frames[2].atom_names[frames[2].selected].tolist() == ["OW"] * 5
    with pytest.warns(CutFrameWarning, match="frame 2 is truncated"):
        assert len(write_and_read(tmp_path, path.read_bytes()[:-9])) == 2
    with pytest.warns(CutFrameWarning, match="ends in zeros"):
        assert len(write_and_read(tmp_path, path.read_bytes()[:-50] + bytes(5000))) == 2


@pytest.mark.parametrize("spread", [1, 30, 1e6])  # runs of differences, isolated atoms, separately encoded axes
def test_corrupt_xtc_frame_is_an_error_and_the_next_frame_is_read(tmp_path, spread):
    generator, path = np.random.default_rng(0), tmp_path / "a.xtc"
    frame = chemfiles.Frame()
    frame.resize(60)
    frame.positions[:] = np.repeat(generator.uniform(0, spread, (20, 3)), 3, 0) + generator.normal(0, 0.5, (60, 3))
    with chemfiles.Trajectory(str(path), "w") as trajectory:
        trajectory.write(frame)
    content, error_count = path.read_bytes(), 0
    for offset in [*range(4, 8), *range(52, 88), *range(92, len(content))]:  # 88 to 91 locate the next frame
        corrupt = bytearray(content)
        corrupt[offset] ^= 0xFF
        path.write_bytes(content + corrupt + content)
        first, second, third = read_items(path)
        assert_allclose([first.positions, third.positions], [frame.positions] * 2, rtol=1e-6, atol=0.0051)
        error_count += isinstance(second, FrameError) and "frame 1 is corrupt" in str(second)
    assert error_count > 20  # the format has no checksum, so a changed coordinate is undetectable


@pytest.mark.parametrize("offset", [0, 12, 64], ids=["magic", "version", "atom count"])
def test_corrupt_trr_header_is_an_error(tmp_path, offset):
    content = bytearray(write_trajectory(path := tmp_path / "a.trr", [1, 2, 3]).read_bytes())
    content[len(content) // 3 + offset] = 0x7F
    path.write_bytes(content)
    with pytest.raises(pw.InputError, match="frame 1"):
        list(pw.read(path))


def test_constant_xtc_steps_are_dropped(tmp_path):
    assert [frame.step for frame in pw.read(write_trajectory(tmp_path / "a.xtc", [0, 0]))] == [None, None]


def test_trr_frames_without_positions_are_skipped(tmp_path):
    content = bytearray(write_trajectory(tmp_path / "a.trr", [1, 2, 3]).read_bytes())
    sizes = len(content) // 3 + 52  # of the positions and the velocities of the second frame
    content[sizes : sizes + 8] = content[sizes + 4 : sizes + 8] + content[sizes : sizes + 4]
    assert [frame.step for frame in write_and_read(tmp_path, bytes(content))] == [1, 3]


@pytest.mark.parametrize("name", ["a.xtc", "a.trr"])
def test_growing_binary_trajectory_yields_each_frame_once(tmp_path, name):
    (topology := tmp_path / "a.gro").write_text(format_gro(WATER))
    content = write_trajectory(tmp_path / name, [0, 100, 200]).read_bytes()
    path, bookmark, frames = tmp_path / "growing", "", []
    for size in [*range(0, len(content), 13), len(content)]:
        path.write_bytes(content[:size])
        tail = Tail(path, ReadOptions(topology=str(topology)), bookmark)
        frames += tail.poll()
        bookmark = tail.bookmark
    assert [(frame.step, frame.species[0]) for frame in frames] == [(0, "O"), (100, "O"), (200, "O")]
    write_trajectory(tmp_path / name, [7]).rename(path)
    assert ([frame.step for frame in tail.poll()], tail.rewind_count) == ([7], 1)


def test_psf_topology(tmp_path):
    atoms = "".join(
        f"{index + 1:8} W    1    {residue:4} {name:4} X      0.000000        1.0000           0\n"
        for index, (residue, name) in enumerate(WATER)
    )
    (topology := tmp_path / "a.psf").write_text(
        f"PSF\n\n       1 !NTITLE\n* water\n\n      20 !NATOM\n{atoms}\n       0 !NBOND: bonds\n\n"
    )
    frame = next(pw.read(write_trajectory(tmp_path / "a.xtc", [0]), topology=topology))
    assert np.array_equal(frame.atom_names, [name for _, name in WATER])
    assert frame.species_names == ("H", "MW", "O")
