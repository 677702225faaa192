import os
import re
import signal
import subprocess
from contextlib import suppress

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import phasewatch as pw
from phasewatch.readers import TruncatedFrameError
from tests.clients.engines import (
    EXAMPLES,
    LMP,
    PYTHON,
    TWO_RANKS,
    assert_stopped_on_melting,
    build_client_wheel,
    get_engine_environment,
    read_spool,
    run_engine,
)
from tests.readers.trajectory_samples import read_items, sort_by_id
from tests.server.daemons import wait_until_finished
from tests.support import PROGRAM, wait_until

CRYSTAL = """
lattice fcc 0.95
region box prism 0 4 0 4 0 4 1 0 0
create_box 3 box
create_atoms 1 box
set type 1 type/fraction 3 0.3 1
mass * 1
velocity all create 0.6 1
pair_style lj/cut 2.5
pair_coeff * * 1 1
"""
SCRIPT = f'''
from lammps import lammps
from phasewatch_client import RunRefused
from phasewatch_client.lammps import attach
def create_engine(setup="""{CRYSTAL}"""):
    lmp = lammps(cmdargs=["-log", "none", "-screen", "none"])
    lmp.commands_string(setup)
    return lmp
'''
EXACT_DUMP = "dump exact all custom 10 exact.dump id type x y z\ndump_modify exact format float %.17g time yes"
WITHOUT_PYTHON_PACKAGE = "lammps.has_style = lambda *_: False\n"
serial_and_parallel = pytest.mark.parametrize("launcher", [[], TWO_RANKS], ids=["serial", "mpi"])
all_builds = pytest.mark.parametrize(
    ("launcher", "prelude"), [([], ""), (TWO_RANKS, ""), ([], WITHOUT_PYTHON_PACKAGE)], ids=range(3)
)


@pytest.fixture
def run_script(tmp_path, endpoint):
    def run_body(body, launcher=(), status=0):
        (tmp_path / "script.py").write_text(SCRIPT + body)
        return run_engine(tmp_path, endpoint, *launcher, PYTHON, "script.py", status=status)

    return run_body


def assert_same_frames(actual_frames, expected_frames, tolerance=2e-6):
    assert [frame.step for frame in actual_frames] == [frame.step for frame in expected_frames]
    for actual, expected in zip(actual_frames, expected_frames, strict=True):
        first, second = np.argsort(actual.ids), np.argsort(expected.ids)
        assert_array_equal(actual.ids[first], expected.ids[second])
        assert_array_equal(actual.species[first], expected.species[second])
        assert_allclose(actual.positions[first], expected.positions[second], atol=tolerance)
        assert_allclose([*actual.cell, actual.origin], [*expected.cell, expected.origin], atol=1e-12)
        assert (actual.pbc.tolist(), actual.dimensions) == (expected.pbc.tolist(), expected.dimensions)


def get_frames(run):
    return [result.frame for result in run]


def test_client_wheel_is_standalone(run_script):
    metadata = next(build_client_wheel().glob("*.dist-info/METADATA")).read_text()
    assert re.findall(r"Requires-Dist: (\w+)", metadata) == ["msgspec", "numpy", "pyzmq"]
    probe = """
import importlib.util, phasewatch_client
print(phasewatch_client.__file__, *map(importlib.util.find_spec, ["phasewatch", "numba"]))
"""
    assert f"{build_client_wheel()}/phasewatch_client/__init__.py None None" in run_script(probe)


@all_builds
def test_frames_match_a_dump_and_the_trajectory_is_unchanged(tmp_path, run_script, launcher, prelude):
    """Tilted NPT cell, several runs, then gaps in the ids and fewer atoms, with none on one rank."""
    body = f'''
def simulate(lmp, name):
    lmp.commands_string("""{EXACT_DUMP}
        fix move all npt temp 0.6 0.6 0.5 tri 2 2 5
        run 25
        run 15
        unfix move
        fix move all nve
        region top block INF INF INF INF 1.2 INF
        delete_atoms region top compress no
        timestep 0.002
        run 20""".replace("exact.dump", name))
setup = """processors 1 1 *{CRYSTAL}"""
simulate(create_engine(setup), "plain.dump")
with attach(lmp := create_engine(setup), every=10):
    simulate(lmp, "hooked.dump")
lmp.command("undump exact")
lmp.command("run 10")
'''
    run_script(prelude + body, launcher)
    assert (tmp_path / "plain.dump").read_bytes() == (tmp_path / "hooked.dump").read_bytes()
    run, dumped = wait_until_finished(tmp_path / "run.h5"), list(pw.read(tmp_path / "plain.dump"))
    assert (run.steps.tolist(), any(run.errors)) == ([0, 10, 20, 30, 40, 40, 50, 60], False)
    assert run.count_rows()[4] > run.count_rows()[5] == run.count_rows()[6]
    frames = get_frames(run)
    del frames[5]  # a dump omits the changed state at a repeated step
    assert_same_frames(frames, dumped)
    assert_allclose([frame.time for frame in frames], [frame.time for frame in dumped])


@all_builds
def test_scalars_equal_thermo_output(tmp_path, run_script, launcher, prelude):
    body = '''
def simulate(lmp):
    lmp.commands_string("""fix move all npt temp 0.6 0.9 0.5 iso 2 2 5
        run 25
        run 15
        displace_atoms all random 0.01 0.01 0.01 1
        reset_timestep 0
        run 20""")
lmp = create_engine()
lmp.commands_string("""thermo_style custom step temp press pe vol density
    thermo_modify norm no format float %.17g
    thermo 10
    log thermo.log""")
simulate(lmp)
lmp.close()
with attach(lmp := create_engine(), every=10, scalars={"rho": "density", "atoms": lmp.get_natoms}):
    simulate(lmp)
'''
    run_script(prelude + body, launcher)
    lines = [
        line for line in (tmp_path / "thermo.log").read_text().splitlines() if re.fullmatch(r"( +[-+.e\d]+){6} *", line)
    ]
    expected = np.array([row for row in np.loadtxt(lines) if row[0] % 10 == 0])
    run = wait_until_finished(tmp_path / "run.h5")
    names = "temperature", "pressure", "potential_energy", "volume", "rho"
    assert_allclose(np.transpose([run.steps, *(run.scalars[name] for name in names)]), expected, rtol=1e-12)
    assert_array_equal(run.scalars["atoms"], run.count_rows())


def test_resume_from_a_restart_file(tmp_path, run_script):
    run_script(f'''
with attach(lmp := create_engine(), every=10):
    lmp.commands_list(["fix move all nve", "run 20", "write_restart checkpoint", "run 20"])
lmp = create_engine("""read_restart checkpoint
    fix move all nve
    velocity all scale 0.1
    {EXACT_DUMP}""")
with attach(lmp, every=10, resume=True):
    lmp.command("run 40")
''')
    wait_until(lambda: len(pw.open_run(tmp_path / "run.h5")) == 7, "resumed frames")
    run = wait_until_finished(tmp_path / "run.h5")
    assert run.steps.tolist() == [*range(0, 61, 10)]
    assert_same_frames(get_frames(run)[2:], list(pw.read(tmp_path / "exact.dump")))


def test_2d_disks_with_a_nonperiodic_axis(tmp_path, run_script):
    run_script(f'''
lmp = create_engine("""dimension 2
    boundary p s p
    atom_style sphere
    lattice hex 0.9
    region box block 0 5 0 3 -0.5 0.5
    create_box 1 box
    create_atoms 1 box
    set atom 1 diameter 0.5
    {EXACT_DUMP}""")
lmp.command("dump sized all custom 10 sized.dump id x y z diameter")
with attach(lmp, every=10, to="ipc://nobody", patience=0.1):
    lmp.command("run 10")
''')
    sent = read_spool(tmp_path)
    assert_same_frames(sent, list(pw.read(tmp_path / "exact.dump")))
    assert (sent[0].dimensions, sent[0].pbc.tolist()) == (2, [True, False, False])
    assert_array_equal(sent[0].radii, next(pw.read(tmp_path / "sized.dump")).radii)


def test_respa_frames_match_a_dump(tmp_path, run_script):
    run_script(f'''
with attach(lmp := create_engine(), every=10):
    lmp.commands_string("""{EXACT_DUMP}\nrun_style respa 2 2\nfix move all nve\nrun 20""")
''')
    assert_same_frames(get_frames(wait_until_finished(tmp_path / "run.h5")), list(pw.read(tmp_path / "exact.dump")))


def test_respa_without_the_python_package_is_rejected(run_script):
    body = 'lmp = create_engine()\nlmp.command("run_style respa 2 2")\nattach(lmp, every=10)'
    assert "requires a LAMMPS with the PYTHON package" in run_script(WITHOUT_PYTHON_PACKAGE + body, status=1)


def test_changed_state_at_a_repeated_step_is_sent(tmp_path, run_script):
    run_script(f'''
with attach(lmp := create_engine(), every=10):
    lmp.commands_string("""run 0
        run 0
        change_box all x scale 1.1 remap
        run 0
        displace_atoms all random 0.1 0.1 0.1 1
        {EXACT_DUMP}
        minimize 0 0 10 1000
        undump exact
        reset_timestep 0
        run 0""")
''')
    frames = get_frames(wait_until_finished(tmp_path / "run.h5"))
    assert [frame.step for frame in frames] == [0, 0, 0, 10, 0]
    assert frames[1].cell[0, 0] == pytest.approx(1.1 * frames[0].cell[0, 0])
    assert_same_frames(frames[2:4], list(pw.read(tmp_path / "exact.dump")))


def test_type_labels_name_and_select_species(tmp_path, run_script):
    run_script("""
lmp = create_engine()
lmp.command("labelmap atom 1 Cu 2 Ag 3 Au")
with attach(lmp, every=10, species={3: "gold"}, select="Au"):
    lmp.command("run 0")
""")
    result = wait_until_finished(tmp_path / "run.h5")[0]
    assert set(result.frame.species) == {"Cu", "gold"}
    assert_array_equal(result.labels.label == -2, result.frame.species == "Cu")


@serial_and_parallel
def test_labels_of_new_atoms_and_restart_files(tmp_path, run_script, launcher):
    body = '''
with attach(lmp := create_engine(), every=10, labels=True, wait=True):
    lmp.commands_string("""restart 1 periodic
        run 1
        create_atoms 1 single 0.5 0.5 0.5
        write_dump all custom created.txt id v_phasewatch modify sort id header no
        run 1
        variable skipped atom v_phasewatch==-2
        group skipped variable skipped
        write_dump skipped custom skipped.txt id modify header no
        write_restart checkpoint""")
for name in "checkpoint", "periodic.2":
    create_engine(f"read_restart {name}\\nchange_box all x scale 1.1\\nreplicate 2 1 1")
'''
    run_script(body, launcher)
    labels = np.loadtxt(tmp_path / "created.txt")[:, 1]
    assert np.flatnonzero(labels == -2).tolist() == [len(labels) - 1]
    assert int((tmp_path / "skipped.txt").read_text()) == len(labels)


def test_labels_fill_the_property_that_the_input_defines(tmp_path, run_script):
    run_script("""
(lmp := create_engine()).command("fix labels all property/atom i_phasewatch")
with attach(lmp, every=10, labels=True, wait=True, select="3"):
    lmp.command("run 0")
lmp.command("write_dump all custom labels.txt id i_phasewatch modify sort id header no")
lmp.commands_string("unfix labels\\nreplicate 2 1 1")
""")
    result = wait_until_finished(tmp_path / "run.h5")[0]
    assert_array_equal(np.loadtxt(tmp_path / "labels.txt")[:, 1], result.labels.label[np.argsort(result.frame.ids)])


@serial_and_parallel
def test_sigterm_spools_all_frames(tmp_path, launcher):
    script = f'''{CRYSTAL}
python attach_hook input 1 SELF format p here """
def attach_hook(lmp):
    from phasewatch_client.lammps import attach
    import os, pathlib
    pathlib.Path(f"{{os.getpid()}}.pid").touch()
    attach(lmp, every=1000, to="ipc://nobody", patience=0.1)
"""
python attach_hook invoke
run 1000
print started file started.txt
run 100000000
'''
    (tmp_path / "in").write_text(script)
    command = [*launcher, LMP, "-log", "none", "-screen", "none", "-in", "in"]
    with subprocess.Popen(command, env=get_engine_environment("")) as process:
        try:
            wait_until((tmp_path / "started.txt").exists, "first run")
            for path in tmp_path.glob("*.pid"):  # as Slurm does; mpirun would follow with SIGKILL within a second
                with suppress(ProcessLookupError):
                    os.kill(int(path.stem), signal.SIGTERM)
            process.wait(180)
        finally:
            process.terminate()
    assert process.returncode != 0
    assert [frame.step for frame in read_spool(tmp_path)][:2] == [0, 1000]


def test_a_refusal_is_raised_on_every_rank(run_script):
    body = """
try:
    attach(lmp := create_engine(), every=10, model="absent")
except RunRefused as error:
    print("refused:", "absent" in str(error) and not lmp.has_id("fix", "phasewatch"))
"""
    assert run_script(body, TWO_RANKS).count("True") == 2


def test_simulation_continues_without_a_daemon(tmp_path, run_script):
    body = """
with attach(lmp := create_engine(), every=10, to="ipc://nobody", patience=0.2, wait=True, stop_on="transition"):
    lmp.command("run 30")
print("reached", lmp.extract_global("ntimestep"))
"""
    output = run_script(body)
    assert "reached 30" in output
    assert "4 frames are not stored yet" in output


def test_sigint_raises_keyboard_interrupt(tmp_path, run_script):
    body = """
import os, signal, time
lmp = create_engine()
def interrupt():
    if lmp.extract_global("ntimestep") == 500:
        os.kill(os.getpid(), signal.SIGINT)
with attach(lmp, every=100, scalars={"interrupt": interrupt}):
    lmp.command("run 2000")
    time.sleep(60)
"""
    assert "KeyboardInterrupt" in run_script(body, status=-signal.SIGINT)
    assert len(wait_until_finished(tmp_path / "run.h5")) == 21


def test_example_stops_when_the_crystal_melts(tmp_path, endpoint):
    example = (EXAMPLES / "lammps_melt.py").read_text()
    epilogue = """lmp.command("run 7")
print("continued to", lmp.extract_global("ntimestep"), "timeout kept:", 0 < lmp.get_thermo("timeremain") < 3600)"""
    example = example.replace("mass 1 1", "mass 1 1\ntimer timeout 1:00:00")
    example = example.replace("wait=True", 'wait=True, keep_restarts="my restarts", restart_every=100')
    epilogue += """
lmp.commands_list(["clear", f'read_restart "{hook.restart_files[hook.stopped_by]}"'])
print("restart step", lmp.extract_global("ntimestep"))"""
    (tmp_path / "script.py").write_text(example + epilogue)
    output = run_engine(tmp_path, endpoint, PYTHON, "script.py")
    run = wait_until_finished(tmp_path / "lammps-melt.h5")
    event = assert_stopped_on_melting(run, output)
    assert f"continued to {run.steps[-1] + 7} timeout kept: True" in output
    assert 0 < int(output.partition("restart step")[2].split()[0]) < run.steps[event.onset]
    assert len(list(tmp_path.glob("my restarts/*.rolling-*"))) <= np.log2(run.steps[-1] / 100) + 4


@serial_and_parallel
def test_stock_input_halts_and_dumps_its_labels(tmp_path, endpoint, launcher):
    # `quit` exits without finalizing Python, and must still finish the run.
    (tmp_path / "in").write_text((EXAMPLES / "in.melt").read_text() + ("" if launcher else "quit\n"))
    output = run_engine(tmp_path, endpoint, *launcher, LMP, "-log", "none", "-in", "in")
    run = wait_until_finished(tmp_path / "melt.h5")
    assert f"met on step {run.steps[-1]} " in output
    assert "transitions: 1" in output
    rows = np.loadtxt((tmp_path / "melt.dump").read_text().splitlines()[-500:])
    labels = run.particles(-1, "label")[np.argsort(run.particles(-1, "id"))]
    assert_array_equal(rows[np.argsort(rows[:, 0]), 4], labels)
    assert np.mean(labels == run.classes.index("fluid")) > 0.5


def test_quartz_example_receives_its_transition(tmp_path, endpoint):
    output = run_engine(tmp_path, endpoint, PYTHON, EXAMPLES / "lammps_quartz.py")
    assert "transition from beta_quartz to alpha_quartz" in output
    assert 500 < wait_until_finished(tmp_path / "quartz.h5").steps[-1] < 10_000


def test_following_a_dump_that_lammps_is_writing(tmp_path, endpoint):
    (tmp_path / "in").write_text(f"{CRYSTAL}{EXACT_DUMP} flush no buffer no\nfix move all nve\nrun 1000\n")
    command = [PROGRAM, "send", "exact.dump", "--follow", "--run", "followed", "--model", "spheres"]
    options = {"cwd": tmp_path, "env": get_engine_environment(endpoint) | {"PYTHONPATH": ""}}
    path = tmp_path / "followed.h5"
    with subprocess.Popen(command, **options) as first:
        try:
            wait_until(path.exists, "open run")
            with subprocess.Popen([LMP, "-log", "none", "-screen", "none", "-in", "in"], **options):
                wait_until(lambda: len(pw.open_run(path)), "first frame")
                first.kill()
        finally:
            first.kill()
    with subprocess.Popen(command, **options) as second:
        try:
            wait_until(lambda: len(pw.open_run(path)) >= 101, "all frames")
        finally:
            second.terminate()
    run = pw.open_run(path)
    assert run.stored.tolist() == list(range(101))
    assert_same_frames(get_frames(run), list(pw.read(tmp_path / "exact.dump")))


def test_all_dump_styles_and_data_files_give_equal_frames(tmp_path):
    styles = {
        "atom.dump": "atom 10 {}\ndump_modify D image yes",
        "atom.bin": "atom 10 {}",
        "custom.bin": "custom 10 {} vx z y x type id\ndump_modify D time yes units yes",
        "scaled.dump.gz": "custom 10 {} type xs ys zs id",
        "step.*": "custom 10 {} id type x y z ix iy iz",
        "all.yaml": "yaml 10 {} id type x y z\ndump_modify D time yes units yes thermo yes",
    }
    dumps = [f"dump D all {style.format(name)}".replace("D", f"d{n}") for n, (name, style) in enumerate(styles.items())]
    epilogue = "dump dcd all dcd 10 all.dcd\nfix move all nve\nrun 100\nwrite_data last\n"
    (tmp_path / "in").write_text("\n".join([CRYSTAL, EXACT_DUMP, *dumps, epilogue]))
    run_engine(tmp_path, "", *TWO_RANKS, LMP, "-log", "none", "-in", "in")
    exact = list(pw.read(tmp_path / "exact.dump"))
    for name in styles:
        assert_same_frames(list(pw.read(tmp_path / name)), exact, 1e-4)
    for frame, expected in zip(pw.read(tmp_path / "all.dcd"), exact, strict=True):
        assert_allclose([*frame.cell, *frame.positions], [*expected.cell, *sort_by_id(expected)], atol=1e-5)
        assert frame.step == expected.step
    (last,) = pw.read(tmp_path / "last")
    shift = (sort_by_id(last) - sort_by_id(exact[-1])) @ np.linalg.inv(last.cell)
    assert_allclose(shift, shift.round(), atol=1e-12)
    (tmp_path / "cut.bin").write_bytes((tmp_path / "custom.bin").read_bytes()[:-3])
    assert [type(item) for item in read_items(tmp_path / "cut.bin", frames=slice(9, None))] == [
        pw.Frame,
        TruncatedFrameError,
    ]
