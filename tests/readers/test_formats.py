import gzip
import pickle
import struct
import warnings

import ase.build
import ase.io
import chemfiles
import numpy as np
import pytest
from numpy.testing import assert_allclose

import phasewatch as pw
from phasewatch.readers import CutFrameWarning, is_trajectory
from tests.readers.trajectory_samples import count_frames, write_and_read, write_gsd


def make_rattled_atoms(seed):
    atoms = ase.build.bulk("SiC", "wurtzite", a=3.1, c=5.0).repeat(2)
    atoms = atoms[np.argsort(-atoms.numbers, kind="stable")]
    atoms.rattle(0.05, seed)
    atoms.wrap()
    return atoms


def write_atoms(path, atoms):
    with warnings.catch_warnings(action="ignore"):  # ASE's writers warn about calculators
        ase.io.write(path, atoms)


@pytest.mark.parametrize(
    ("name", "ase_format", "count", "options"),
    [
        ("unnamed", "extxyz", 3, {}),
        ("unnamed", "vasp", 1, {"direct": True}),
        ("CONTCAR", "vasp", 1, {"direct": False}),
        ("unnamed", "vasp-xdatcar", 3, {}),
        ("unnamed", "lammps-data", 1, {"specorder": ["Si", "C"]}),
        ("unnamed", "lammps-data", 1, {"specorder": ["Si", "C"], "atom_style": "full"}),
        ("unnamed", "traj", 3, {}),
        ("postgres@2.cif", "cif", 1, {}),
        ("a.pdb.gz", "proteindatabank", 3, {}),
        ("a.db", "db", 2, {}),
        ("a.cfg", "cfg", 1, {}),
    ],
)
def test_files_written_by_ase(tmp_path, name, ase_format, count, options):
    images = [make_rattled_atoms(seed) for seed in range(count)]
    ase.io.write(
        tmp_path / f"as.{name[2:]}".replace("@", ""), images if count > 1 else images[0], ase_format, **options
    )
    path = next(tmp_path.iterdir()).rename(tmp_path / name)
    before = path.read_bytes()
    for frame, atoms in zip(pw.read(path, species={1: "Si", 2: "C"}), images, strict=True):
        assert_allclose(frame.positions, atoms.positions, atol=2e-3)
        assert_allclose(frame.cell, atoms.cell.array, atol=2e-3)
        assert (frame.species.tolist(), frame.pbc.all()) == (list(atoms.symbols), True)
    assert (count_frames(path), is_trajectory(path), path.read_bytes()) == (count, True, before)


def test_gro_with_several_frames(tmp_path):
    frame = "water\n    1\n    1SOL      O    1   {:.3f}   0.200   0.300\n   1.0   1.0   1.0\n"
    frames = write_and_read(tmp_path, frame.format(0.1) + frame.format(0.4), "a.gro")
    assert_allclose([frame.positions[0] for frame in frames], [[1, 2, 3], [4, 2, 3]])


@pytest.mark.parametrize("start", ["2\n", "& 2\n", "&2\n", "# made by hand\n\n2\n"])
def test_sph(tmp_path, start):
    (frame,) = write_and_read(tmp_path, start + "4 5 6\na -1 2 30 0.5\n\n# small\nb 1 1 1 0.25 1 0 0 7\n")
    assert (frame.positions.tolist(), frame.radii.tolist()) == ([[-1, 2, 30], [1, 1, 1]], [0.5, 0.25])
    assert (frame.species.tolist(), frame.ids, np.diag(frame.cell).tolist()) == (["a", "b"], None, [4, 5, 6])


def test_sph_in_a_ball_is_open(tmp_path):
    (frame,) = write_and_read(tmp_path, "1\nball 4.1 4.1\na 0 0 0 0.5\n")
    assert (frame.cell, frame.pbc.any()) == (None, False)


def test_xyz_comment_of_three_numbers_is_not_a_box(tmp_path):
    assert write_and_read(tmp_path, "1\n4 5 6\nH 0 0 0 0.5\n", "a.xyz")[0].cell is None


@pytest.mark.parametrize(
    "comment",
    [
        'Lattice="2 0 0 1 3 0 0 0 4" pbc="T F T"',
        "lattice = [[2, 0, 0], [1, 3, 0], [0, 0, 4]] PBC=[True, False, True]",
        "note=\"lattice=1 pbc=F\" bare Lattice={2 0 0 1 3 0 0 0 4} pbc='1 0 1'",
    ],
)
def test_spellings_of_the_extxyz_cell(tmp_path, comment):
    (frame,) = write_and_read(tmp_path, f"1\n{comment}\nH 0 0 0\n")
    assert (frame.cell.tolist(), frame.pbc.tolist()) == ([[2, 0, 0], [1, 3, 0], [0, 0, 4]], [True, False, True])


def test_extxyz_columns_by_name(tmp_path):
    (frame,) = write_and_read(
        tmp_path, "1\nProperties=vel:R:3:id:I:1:pos:R:3:Z:I:1 Time=0.5 step=4\n9 9 9 7 1 2 3 14\n"
    )
    assert (frame.positions.tolist(), frame.ids.tolist(), frame.species.tolist()) == ([[1, 2, 3]], [7], ["Si"])
    assert (frame.step, frame.time, frame.cell) == (4, 0.5, None)


@pytest.mark.parametrize(("comment", "step"), [("", None), ("# remark", None), (" Atoms. Timestep: 50", 50)])
def test_plain_xyz(tmp_path, comment, step):
    frames = write_and_read(tmp_path, f"2\n{comment}\n1 0 0 0\n2 1.0D+00 2 3\n" * 2 + "\n\n", species={2: "O"})
    assert [(frame.step, frame.species.tolist()) for frame in frames] == [(step, ["1", "O"])] * 2
    assert frames[1].positions[1].tolist() == [1, 2, 3]


@pytest.mark.parametrize("title", ["Si2", "", "# remark", "2"])
def test_poscar_with_volume_constraints_and_velocities(tmp_path, title):
    body = "-64\n2 0 0\n0 2 0\n0 0 2\n1 1\nSelective\nCart\n0 0 0 T T F\n1 0.5 0.25 T T T ! B\n\n0 0 0\n0 0 0\n"
    (frame,) = write_and_read(tmp_path, f"{title}\n{body}")
    assert_allclose(frame.positions[1], [2, 1, 0.5])
    assert_allclose(frame.cell, 4 * np.eye(3))
    assert frame.species.tolist() == ["1", "2"]


def test_handwritten_file_without_final_line_feed(tmp_path):
    (frame,) = write_and_read(tmp_path, "Mg\n1\n3 0 0\n0 3 0\n0 0 5\nMg\n2\nDirect\n0.3333 0.6667 0.2500\n0 0 0.5")
    assert frame.positions[1].tolist() == [0, 0, 2.5]


@pytest.mark.parametrize("between", ["Direct configuration=     2\n", "\n"])
def test_xdatcar_with_one_header(tmp_path, between):
    text = f"t\n2\n1 0 0\n0 1 0\n0 0 1\nFe_pv/1a\n1\nDirect configuration= 1\n0 0 0\n{between}0.5 0.5 0.25\n"
    (frame,) = write_and_read(tmp_path, text, frames=slice(1, None))
    assert (frame.positions.tolist(), frame.species.tolist()) == ([[1, 1, 0.5]], ["Fe"])


def test_xdatcar_without_atoms_is_rejected(tmp_path):
    with pytest.raises(pw.InputError, match="must be positive"):
        write_and_read(tmp_path, "t\n1\n1 0 0\n0 1 0\n0 0 1\nFe\n0\nDirect configuration= 1\n0 0 0\n")


DATA = "title\n2 atoms\n2 atom types\n0 8 xlo xhi\n0 8 ylo yhi\n0 8 zlo zhi\n\n{}Atoms{}\n\n1 {}\n2 {}\n"


@pytest.mark.parametrize(
    ("style", "row"),
    [
        ("", "T 1 2 3"),
        (" # dielectric", "1 T 0 1 2 3 0 0 1 1 0 1 1 0"),
        ("", "T 1 2 3 0 -1 0"),
        ("", "T -0.8 1 2 3"),
        ("", "1 T 1 2 3"),
        ("", "5 T 0.4 1 2 3 0 0 1 # remark"),
        ("", "T 1.0 1.0 1 2 3"),
        (" # dipole", "T 0 1 2 3 0.5 0 0"),
        (" # hybrid", "T 1 2 3 4 5"),
        (" # full", "T 1 2 3"),
        (" # tdpd", "T 1 2 3 0.5 0 0 0"),
        (" # tdpd", "T 1 2 3 0.5 0.25"),
        (" # rheo/thermal", "T 0 1.0 0.5 1 2 3"),
        (" # wavepacket", "T 0 1 0.5 7 1.0 0.0 1 2 3"),
        (" # smd", "T 1 0.1 0.1 0.3 0.2 4 5 6 1 2 3 0 0 0"),
    ],
)
def test_data_styles(tmp_path, style, row):
    (frame,) = write_and_read(tmp_path, DATA.format("", style, row.replace("T", "2"), row.replace("T", "1")))
    assert (frame.positions.tolist(), frame.species.tolist()) == ([[1, 2, 3]] * 2, ["2", "1"])


def test_an_ambiguous_data_style_is_rejected(tmp_path):
    with pytest.raises(pw.InputError, match="Atoms # full"):
        write_and_read(tmp_path, DATA.format("", "", "1 2 0 0 0", "2 1 1 1 1"))


def test_data_type_labels(tmp_path):
    text = DATA.format("Atom Type Labels\n\n1 Si\n2 O\n\n", "", "O 0 0 0", "1 1 1 1")
    assert write_and_read(tmp_path, text)[0].species.tolist() == ["O", "Si"]


@pytest.mark.parametrize("compress", [bytes, gzip.compress])
def test_gsd_inherits_from_its_first_frame(tmp_path, compress):
    write_gsd(tmp_path / "a", [[4, 6, 8, 0.5, 0, 0.25]] * 3)
    (frame,) = write_and_read(tmp_path, compress((tmp_path / "a").read_bytes()), frames=slice(-1, None))
    assert frame.cell.tolist() == [[4, 0, 0], [3, 6, 0], [0, 2, 8]]
    assert (frame.step, frame.species.tolist(), frame.radii.tolist()) == (2, ["Big", "A"], [0.5, 1])
    assert (frame.positions[0].tolist(), frame.origin.tolist()) == ([2, 0, 0], [-3.5, -4, -4])


def test_gsd_2d_and_truncated(tmp_path):
    write_gsd(tmp_path / "a", [[4, 6, 0, 0, 0, 0]])
    assert next(pw.read(tmp_path / "a")).pbc.tolist() == [True, True, False]
    with pytest.raises(pw.InputError, match="truncated or corrupt"):
        write_and_read(tmp_path, (tmp_path / "a").read_bytes()[:-9])


def build_dcd(order, cell, frames):
    def record(layout, *values):
        body = struct.pack(order + layout, *values)
        return struct.pack(order + "i", len(body)) + body + struct.pack(order + "i", len(body))

    control = [0, 100, 10, *[0] * 7, 1, *[0] * 8, 24]
    header = record("4s20i", b"CORD", *control) + record("i80s", 1, b"title") + record("i", 2)
    axes = b"".join(record("2f", axis, 0.5) for axis in range(3))
    return header + (record("6d", *cell) + axes) * frames


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("cell", [(2, 60, 2, 90, 90, 4), (2, 0.5, 2, 0, 0, 4)])
def test_dcd(tmp_path, order, cell):
    with pytest.warns(CutFrameWarning, match="frame 2"):
        first, last = write_and_read(tmp_path, build_dcd(order, cell, 3)[:-5])
    assert (first.step, last.step, last.positions.tolist()) == (100, 110, [[0, 1, 2], [0.5] * 3])
    assert_allclose(last.cell, [[2, 0, 0], [1, 3**0.5, 0], [0, 0, 4]], atol=1e-12)


class PickleProbe:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


@pytest.mark.parametrize("name", ["a.traj", "a.pkl", "a.gpw", "a.bundletrajectory"])
@pytest.mark.parametrize("start", [b"", b"PickleTrajectory"])
def test_nothing_is_unpickled(tmp_path, name, start):
    with pytest.raises(pw.InputError):
        write_and_read(tmp_path, start + pickle.dumps(PickleProbe(tmp_path / "executed")), name)
    assert not (tmp_path / "executed").exists()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("press.1.sph", "0.5 11.2\n1.0 11.3\n"),
        ("log.lammps", "LAMMPS\nReading data file ...\n  4000 atoms\n"),
        ("run.log", "started\n"),
        ("notes.md", "# notes\n"),
        ("settings.json", "{}"),
        ("empty.dump", ""),
    ],
)
def test_other_files_are_not_trajectories(tmp_path, name, text):
    with pytest.raises(pw.InputError, match=name):
        write_and_read(tmp_path, text, name)
    assert not is_trajectory(tmp_path / name)


@pytest.mark.parametrize(("option", "cause"), [({"frames": 0}, "a slice"), ({"species": ["Si", "C"]}, "map types")])
def test_options_of_the_wrong_kind_are_rejected(tmp_path, option, cause):
    ase.io.write(tmp_path / "a.xyz", [make_rattled_atoms(0), make_rattled_atoms(1)])
    with pytest.raises(pw.InputError, match=cause):
        list(pw.read(tmp_path / "a.xyz", **option))


def test_poscar_with_interleaved_species(tmp_path):
    atoms = ase.build.bulk("NiAl", "cesiumchloride", a=2.9).repeat(6)
    ase.io.write(tmp_path / "POSCAR", atoms)
    assert next(pw.read(tmp_path / "POSCAR")).species.tolist() == list(atoms.symbols)


def test_extxyz_with_quoted_strings_and_fortran_exponents(tmp_path):
    comment = 'Lattice="4.0d0 0 0 0 4 0 0 0 4" Properties=note:S:1:species:S:1:pos:R:3 time=1.5D1'
    (frame,) = write_and_read(tmp_path, f'2\n{comment}\n"a b" H 0 0 0\n"#c" "He" 1 2 3\n')
    assert (frame.species.tolist(), frame.positions[1].tolist()) == (["H", "He"], [1, 2, 3])
    assert (frame.cell[0, 0], frame.time) == (4, 15)


@pytest.mark.parametrize(
    ("row", "velocity", "radii"),
    [
        ("1 1 2 3 0.8 1.9 0 0 0 0", "0 0 0 0 0 0", [0.4] * 2),
        ("1 1 2 3 7 0.8 1.9", "0 0 0 0 0 0", [0.4] * 2),  # molecule id first
        ("1 1 2 3 0.8 7", "0 0 0", None),  # charge and molecule id
    ],
)
def test_hybrid_data_has_radii_only_with_spheres(tmp_path, row, velocity, radii):
    (frame,) = write_and_read(tmp_path, DATA.format("", " # hybrid", row, row) + f"\nVelocities\n\n1 {velocity}\n")
    assert frame.radii is None if radii is None else frame.radii.tolist() == pytest.approx(radii)


@pytest.mark.parametrize(("height", "dimensions"), [(1, 2), (50, 3)])
def test_planar_dcd_is_2d_in_a_thin_box(tmp_path, height, dimensions):
    with chemfiles.Trajectory(str(tmp_path / "a.dcd"), "w") as trajectory:
        frame = chemfiles.Frame()
        frame.resize(4)
        frame.positions[:, :2], frame.cell = [[0, 0], [0, 1], [1, 0], [1, 1]], chemfiles.UnitCell([2, 2, height])
        trajectory.write(frame)
    assert next(pw.read(tmp_path / "a.dcd")).dimensions == dimensions


@pytest.mark.parametrize("name", ["a.cif", "a.xsf", "a.cfg", "a.gen", "geometry.in", "a.pdb", "a.cell"])
def test_file_truncated_inside_a_row_is_rejected(tmp_path, name):
    write_atoms(tmp_path / name, make_rattled_atoms(0).repeat(2))
    content = (tmp_path / name).read_text()
    size = content.index("\n", len(content) * 2 // 3) - 12
    with pytest.raises(pw.InputError, match="truncated"):
        write_and_read(tmp_path, content[:size], name)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["a.cif", "a.res", "a.car", "a.mol", "a.sdf", "a.cell"])
def test_file_truncated_between_rows_is_rejected(tmp_path, name):
    write_atoms(tmp_path / name, make_rattled_atoms(0))
    assert len(next(pw.read(tmp_path / name))) == 32
    with pytest.raises(pw.InputError, match="truncated"):
        write_and_read(tmp_path, "".join((tmp_path / name).read_text().splitlines(keepends=True)[:-8]), name)


@pytest.mark.parametrize(
    ("formula", "last_lines"), [("Si16 C16 H40", ""), ("Si16 C16 O5", "_refine_ls_R_factor_all 0.1\n")]
)
def test_cif_may_omit_hydrogen_and_solvent(tmp_path, formula, last_lines):
    write_atoms(tmp_path / "a.cif", make_rattled_atoms(0))
    content = (tmp_path / "a.cif").read_text().replace("Si16 C16", formula) + last_lines
    assert len(write_and_read(tmp_path, content, "a.cif")[0]) == 32


def test_yaml_dump_with_rotated_positions_is_rejected(tmp_path):
    def format_yaml(positions):
        box = "  - [ 0, 12 ]\n  - [ 0, 8 ]\n  - [ 0, 8 ]\n  - [ 4, 0, 0 ]\n"
        rows = "".join(f"  - [ {x}, {y}, {z}, ]\n" for x, y, z in positions)
        header = f"timestep: 0\nnatoms: {len(positions)}\nboundary: [ p, p, p, p, p, p, ]\nbox:\n{box}"
        return f"---\ncreator: LAMMPS\n{header}keywords: [ x, y, z, ]\ndata:\n{rows}...\n"

    positions = np.random.default_rng(0).uniform(-0.01, 1.01, (500, 3)) @ [[8, 0, 0], [4, 8, 0], [0, 0, 8]]
    assert_allclose(write_and_read(tmp_path, format_yaml(positions))[0].positions, positions)
    with pytest.raises(pw.InputError, match="triclinic/general"):
        write_and_read(tmp_path, format_yaml(positions[:, [1, 2, 0]]))


def test_binary_dump_with_only_an_element_column(tmp_path):
    header = struct.pack("<q10siiqqi6i6dii?", -10, b"DUMPCUSTOM", 1, 2, 5, 2, *[0] * 7, *[0, 8] * 3, 4, 0, False)
    content = header + struct.pack("<i13sii8d", 13, b"element x y z", 1, 8, 2, 0, 0, 0, 1, 1, 2, 3)
    (frame,) = write_and_read(tmp_path, content)
    assert (frame.step, frame.species.tolist(), frame.positions[1].tolist()) == (5, ["2", "1"], [1, 2, 3])
