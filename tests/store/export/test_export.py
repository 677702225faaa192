import codecs
import csv
import importlib.util
import io
import resource
import signal

import ase.io
import gsd.hoomd
import h5py
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import phasewatch as pw
from phasewatch.store import RunWriter, make_failed_result
from phasewatch.store.export import export_run
from phasewatch.store.export.row_formatter import HALF_PRECISION, SINGLE_PRECISION, TextColumn, format_rows
from phasewatch_schemas.labels import Event
from tests.store.factories import (
    ADDED_COLUMNS,
    MONOLAYER,
    FakeModel,
    add_values,
    make_image_result,
    make_result,
    write_run,
)
from tests.support import require_dependency, run_command

TILTED = np.array([[2, 0, 0], [-0.5, 3, 0], [0.3, 0.7, 4]])
SUFFIXES = [".xyz", ".dump", ".osph", ".gsd"]


def make_silica(seed, count=12, **frame):
    options = {"cell": TILTED, "origin": [-0.25, -0.5, 0], "species": ["Si", "O", "O"] * (count // 3)}
    options["radii"] = np.full(count, 0.25)
    return make_result(seed, count, **options | frame)


RESULTS = [make_silica(seed) for seed in range(3)]


@pytest.fixture
def export_as(tmp_path):
    def export_results(suffix, results=RESULTS, model=None, **options):
        run = tmp_path / "run.h5"
        export_run(
            run if run.exists() else write_run(run, results, model or FakeModel()), tmp_path / f"out{suffix}", **options
        )
        return tmp_path / f"out{suffix}"

    return export_results


def compute_distances(positions, cell):
    """Return all pair compute_distances, using the nearest image in fractional coordinates."""
    offsets = (positions[:, None] - positions).astype(float)
    if cell is not None:
        offsets -= np.round(offsets @ np.linalg.inv(cell)) @ cell
    return np.linalg.norm(offsets, axis=-1)


def read_csv(path):
    assert path.read_bytes().startswith(codecs.BOM_UTF8)
    return list(csv.DictReader(io.StringIO(path.read_bytes().decode("utf-8-sig"), newline="")))


@pytest.mark.parametrize("suffix", [".xyz", ".dump", ".xyz.gz"])
def test_text_reads_back_exactly(export_as, suffix):
    for frame, expected in zip(pw.read(export_as(suffix)), (result.frame for result in RESULTS), strict=True):
        assert_array_equal(frame.positions.astype(np.float32), expected.positions)
        assert_allclose([*frame.cell, frame.origin], [*expected.cell, expected.origin], atol=1e-15)
        assert (frame.step, frame.ids.tolist()) == (expected.step, expected.ids.tolist())
        assert_array_equal(frame.species, expected.species)


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize(
    "cell", [np.diag([0.9, 0.8, 0.7]), [[0, 1, 1], [1, 0, 1], [1, 1, 0]], -TILTED, None], ids=range(4)
)
def test_any_cell_keeps_its_geometry(export_as, suffix, cell):
    expected = make_silica(1, cell=cell, ids=range(12)).frame
    (frame,) = pw.read(export_as(suffix, [make_silica(1, cell=cell, ids=range(12))]))
    actual = compute_distances(frame.positions, frame.cell if frame.pbc.any() else None)
    assert_allclose(actual, compute_distances(expected.positions, expected.cell), atol=1e-5)


@pytest.mark.parametrize("suffix", [".xyz", ".dump", ".gsd"])
def test_particles_of_images_stay_in_their_plane(export_as, suffix):
    (frame,) = pw.read(export_as(suffix, [make_image_result(0)], MONOLAYER))
    assert_allclose(frame.radii, make_image_result(0).frame.radii)
    assert_allclose(
        compute_distances(frame.positions, None),
        compute_distances(make_image_result(0).frame.positions, None),
        atol=1e-6,
    )
    assert not frame.positions[:, 2].any()


@pytest.mark.parametrize("species", [["Si", "O", "O"], ["1", "3", "3"], ["big one", "#2", "A"]])
@pytest.mark.parametrize(
    ("suffix", "label", "novelty"), [(".xyz", "label", "novelty"), (".dump", "i_label", "d_novelty")]
)
def test_ase_opens_it(export_as, suffix, label, novelty, species):
    expected = make_silica(1, ids=range(1, 13), species=species * 4)
    expected.labels.novelty[0] = np.nan
    atoms = ase.io.read(export_as(suffix, [expected]))
    assert_allclose(atoms.positions, expected.frame.positions, rtol=1e-7)
    assert_allclose(atoms.cell.array, TILTED)
    assert_array_equal(atoms.arrays[label].ravel(), expected.labels.label)
    assert_array_equal(atoms.arrays[novelty].ravel(), expected.labels.novelty)
    assert species[0] != "Si" or list(atoms.symbols) == species * 4


@pytest.mark.parametrize(
    ("suffix", "label", "novelty"),
    [(".xyz", "label", "novelty"), (".dump", "i_label", "d_novelty"), (".gsd", "label", "novelty")],
)
def test_ovito_opens_it(export_as, suffix, label, novelty):
    require_dependency(importlib.util.find_spec("ovito"), "OVITO")
    from ovito.io import import_file

    expected = make_silica(2, ids=range(12))
    expected.labels.novelty[0] = np.nan
    pipeline = import_file(export_as(suffix, [make_silica(1), expected]))
    data = pipeline.compute(1)
    assert pipeline.num_frames == 2
    assert_allclose(data.cell[:, :3].T, TILTED, atol=1e-6)
    assert_allclose(
        compute_distances(data.particles.positions[...], TILTED),
        compute_distances(expected.frame.positions, TILTED),
        atol=1e-5,
    )
    assert_array_equal(data.particles[label], expected.labels.label)
    assert_array_equal(data.particles[novelty], expected.labels.novelty)
    assert data.particles.particle_types.type_by_id(data.particles.particle_types[0]).name == "Si"


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("suffix", "format"), [(".h5md", "H5MD"), (".dump", "LAMMPSDUMP"), (".gsd", "GSD"), (".xyz", "XYZ")]
)
def test_mdanalysis_opens_it(export_as, suffix, format):
    require_dependency(importlib.util.find_spec("MDAnalysis"), "MDAnalysis")
    import MDAnalysis

    path = export_as(suffix, units=("Angstrom", "ps") if format == "H5MD" else ())
    universe = MDAnalysis.Universe(str(path), format=format)
    for step, expected in zip(universe.trajectory, (result.frame for result in RESULTS), strict=True):
        order = slice(None) if format == "XYZ" else np.argsort(expected.ids)
        assert_allclose(
            compute_distances(step.positions, TILTED), compute_distances(expected.positions[order], TILTED), atol=1e-5
        )
        # MDAnalysis reads no cell from XYZ, and takes GSD's tilt factors for cosines.
        assert format in ("XYZ", "GSD") or np.allclose(step.triclinic_dimensions, TILTED, atol=1e-5)


@pytest.mark.filterwarnings("ignore")
def test_mdanalysis_opens_h5md_without_units_times_or_cell(export_as):
    require_dependency(importlib.util.find_spec("MDAnalysis"), "MDAnalysis")
    import MDAnalysis

    expected = make_silica(1, cell=None, time=None, ids=range(12))
    universe = MDAnalysis.Universe(str(export_as(".h5md", [expected])), n_atoms=12, convert_units=False)
    assert_array_equal(universe.atoms.positions, expected.frame.positions)


def test_gsd_holds_the_results_in_the_order_of_the_ids(export_as):
    with gsd.hoomd.open(export_as(".gsd")) as file:
        order = np.argsort(RESULTS[2].frame.ids)
        assert_array_equal(file[2].log["particles/embedding"], RESULTS[2].labels.embedding[order])
        assert_array_equal(np.array(file[2].particles.types)[file[2].particles.typeid], RESULTS[2].frame.species[order])


def test_h5md_pads_a_changing_number_of_particles(export_as):
    with h5py.File(export_as(".h5md", [make_silica(0, 6), make_silica(1, 3)])) as file:
        group = file["particles/trajectory"]
        assert group["id/value"][1].tolist() == [0, 1, 2, -1, -1, -1]
        assert_array_equal(
            group["label/value"][1, :3], make_silica(1, 3).labels.label[np.argsort(make_silica(1, 3).frame.ids)]
        )
        assert (group["label/step"][()].tolist(), "unit" in group["position/value"].attrs) == ([0, 10], False)


def test_osph_adds_the_results_as_columns(export_as):
    table = np.loadtxt(export_as(".osph", frames=slice(-1, None)), skiprows=2, usecols=range(1, 11))
    labels = RESULTS[-1].labels
    assert_array_equal(
        table[:, 4:], np.column_stack([labels.label, labels.confidence, labels.novelty, labels.embedding])
    )


def test_tables_keep_users_text_as_text(tmp_path, export_as):
    model = FakeModel(("=1+1", 'a,"b"'))
    with RunWriter.create(tmp_path / "run.h5", model) as writer:
        writer.append(make_silica(1, source="@cmd\nü", species=["+x"] * 12))
        writer.append(make_failed_result("-bad", step=20))
        writer.add_events([Event("transition", *model.classes, 0, 1)])
        writer.commit()
    good, bad = read_csv(export_as(".csv"))
    assert (good["source"], bad["error"], bad["share_=1+1"]) == ("'@cmd\nü", "'-bad", "")
    assert np.float32(good['share_a,"b"']) == make_silica(1).summary.share[1]
    (event,) = read_csv(export_as("-events.csv", table="events"))
    assert (event["before"], event["after"], event["confirmed_step"]) == ("'=1+1", 'a,"b"', "20")
    particles = read_csv(export_as("-particles.csv", table="particles"))
    assert [row["class"] for row in particles] == [
        ("'=1+1", 'a,"b"', "unknown")[result] for result in make_silica(1).labels.label
    ]
    assert {row["species"] for row in particles} == {"'+x"}


def test_assemblies_table(export_as):
    actual = read_csv(export_as(".csv", [make_image_result(0), make_image_result(1)], MONOLAYER, table="assemblies"))
    assert [(row["source"], row["class"], row["size"]) for row in actual[2:]] == [
        ("ü/1.tif", "isolated", "1"),
        ("ü/1.tif", "dimer", "2"),
    ]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_failed_frames_are_skipped_and_empty_ones_kept(tmp_path, suffix):
    run = write_run(
        tmp_path / "run.h5",
        [make_silica(0), make_failed_result("NaN"), make_silica(2, 0, species=None), make_silica(3, 3)],
        finish=True,
    )
    assert export_run(run, tmp_path / f"out{suffix}").failed_count == 1
    assert [len(frame) for frame in pw.read(tmp_path / f"out{suffix}")] == [12, 0, 3]


def test_a_copy_of_an_open_run_is_self_contained(export_as, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    copy = export_as(".h5").rename(tmp_path / "elsewhere/copy.h5")
    assert_array_equal(pw.open_run(copy)[2].labels.label, RESULTS[2].labels.label)


def test_the_command_overwrites_only_on_request_and_never_a_run(tmp_path):
    run, out = write_run(tmp_path / "run.h5", RESULTS), tmp_path / "out.csv"
    out.write_text("existing")
    refused = run_command("export", run, "-o", out)
    assert (refused.returncode, "--overwrite" in refused.stderr, out.read_text()) == (2, True, "existing")
    assert run_command("export", run, out, "--overwrite", "--frames", "-2:").stdout == f"{out}: 2 frames\n"
    events = run_command("export", run, out, "--overwrite", "--frames", "0", "--table", "events")
    assert events.stdout == f"{out}: the events of 1 frame\n"
    with pytest.raises(pw.InputError, match="never overwritten"):
        export_run(run, run, format="extxyz", overwrite=True)


@pytest.mark.parametrize("suffix", [*SUFFIXES, ".h5md", ".h5"])
def test_a_full_disk_leaves_nothing_behind(tmp_path, suffix):
    run = write_run(tmp_path / "run.h5", [make_silica(seed, 3000) for seed in range(3)], finish=True)
    export_run(run, tmp_path / "warm.xyz")  # numba must write its cache before the limit applies
    before, limits = set(tmp_path.iterdir()), resource.getrlimit(resource.RLIMIT_FSIZE)
    assert signal.getsignal(signal.SIGXFSZ) == signal.SIG_IGN
    resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, limits[1]))
    try:
        with pytest.raises(OSError, match=f"too large.*out{suffix}"):
            export_run(run, tmp_path / f"out{suffix}")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert set(tmp_path.iterdir()) == before


@pytest.mark.parametrize(
    ("suffix", "options", "cause"),
    [
        (".pdb", {}, "suffix must be one of"),
        (".xyz", {"table": "events"}, "--table does not apply"),
        (".gsd.gz", {}, ".gz does not apply"),
        (".xyz", {"frames": slice(9, None)}, "no labelled frame"),
        (".csv", {"table": "assemblies"}, "no assemblies"),
    ],
)
def test_invalid_options_are_refused(export_as, tmp_path, suffix, options, cause):
    with pytest.raises(pw.InputError, match=cause):
        export_as(suffix, **options)
    assert not (tmp_path / f"out{suffix}").exists()


@settings(max_examples=50)
@given(seed=st.integers(0, 99), special=st.floats(width=32), integer=st.integers(-(2**63), 2**63 - 1))
def test_formatted_numbers_read_back(seed, special, integer):
    values = np.random.default_rng(seed).integers(0, 0x7F80_0000, 5000).astype(np.uint32).view(np.float32)
    values[:2500] = 10 ** np.random.default_rng(seed).uniform(-5, 10, 2500)
    values[0], values[1::2] = special, -values[1::2]
    columns = [
        TextColumn(values, SINGLE_PRECISION),
        TextColumn(values, HALF_PRECISION),
        TextColumn(np.full(len(values), integer)),
    ]
    single, half, integers = np.reshape(b"".join(map(bytes, format_rows(columns))).split(), (-1, 3)).T
    assert_array_equal(single.astype(float).astype(np.float32), values)
    assert_allclose(half.astype(float), values.astype(float), rtol=5.1e-4)
    assert set(integers) == {str(integer).encode()}


def test_osph_requires_radii(export_as):
    results = [make_silica(0, radii=None)]
    with pytest.raises(pw.InputError, match="--radius"):
        export_as(".osph", results)
    assert set(next(iter(pw.read(export_as(".osph", radius=1.5)))).radii) == {1.5}


def test_osph_keeps_a_slab_apart_from_its_images(export_as):
    (frame,) = pw.read(export_as(".osph", [make_silica(0, cell=[1, 1, 1], origin=None, pbc=[1, 1, 0])]))
    assert np.diag(frame.cell).tolist() == [1, 1, 2]


def test_h5md_never_calls_steps_times(export_as):
    results = [make_silica(1, time=None), make_silica(2, time=None)]
    with h5py.File(export_as(".h5md", results, units=("Angstrom", "ps"))) as file:
        assert np.isnan(file["particles/trajectory/position/time"]).all()
    with h5py.File(export_as("2.h5md", units=("Angstrom", "ps"), timestep=0.5)) as file:
        assert file["particles/trajectory/position/time"][:].tolist() == [5, 10]


def test_names_that_differ_only_in_punctuation_stay_distinct(export_as):
    atoms = ase.io.read(export_as(".xyz", [make_silica(0, species=["a b", "a#b", "a_b"] * 4)]))
    assert len(set(atoms.arrays["type"])) == 3


def test_added_columns_reach_every_format(tmp_path, export_as):
    result = add_values(make_silica(0, ids=range(1, 13)))
    write_run(tmp_path / "run.h5", [result], columns=ADDED_COLUMNS)
    strain = result.columns["particles/strain"].reshape(12, 4)
    atoms = ase.io.read(export_as(".xyz"))
    assert_array_equal(atoms.arrays["strain"], strain)
    assert (atoms.arrays["site"][0], atoms.info["histogram"].tolist(), atoms.info["note"]) == ("_a_b", [1, 2, 3], "ü")
    assert_array_equal(ase.io.read(export_as(".dump")).arrays["d_strain_2"].ravel(), strain[:, 1])
    assert_array_equal(np.loadtxt(export_as(".osph"), skiprows=2, usecols=11), range(12))
    with gsd.hoomd.open(export_as(".gsd")) as file:
        assert_array_equal(file[0].log["particles/strain"], strain)
        assert file[0].log["histogram"].tolist() == [1, 2, 3]
    with h5py.File(export_as(".h5md")) as file:
        assert file["particles/trajectory/site/value"][0, 0] == b"=a b"
        assert file["observables/histogram/value"][0].tolist() == [1, 2, 3]
    particle, (frame,) = read_csv(export_as("1.csv", table="particles"))[2], read_csv(export_as("2.csv"))
    assert [particle[name] for name in ("grain", "strain_4", "is_defect", "site")] == ["2", "5", "1", "'=a b"]
    assert (frame["histogram_3"], frame["note"]) == ("3", "ü")
