import runpy

import ase.io
import gsd.hoomd
import numpy as np
import pytest
from ase import units
from ase.build import bulk
from ase.calculators.emt import EMT
from ase.filters import FrechetCellFilter
from ase.md.langevin import Langevin
from ase.optimize import FIRE
from numpy.testing import assert_allclose

import phasewatch as pw
from phasewatch_client.ase import attach
from tests.clients.engines import EXAMPLES, PYTHON, assert_stopped_on_melting, run_engine
from tests.server.daemons import wait_until_finished

DEFAULT_SCALARS = "temperature", "pressure", "potential_energy", "volume"


def test_hoomd_example_matches_the_gsd_writer(tmp_path, endpoint):
    gsd_writer = 'simulation.operations.writers.append(hoomd.write.GSD(20, "reference.gsd"))\nwith attach'
    example = (EXAMPLES / "hoomd_melt.py").read_text().replace("with attach", gsd_writer)
    (tmp_path / "script.py").write_text(example + "simulation.operations.writers[0].flush()\nsimulation.run(20)\n")
    output = run_engine(tmp_path, endpoint, PYTHON, "script.py")
    run = wait_until_finished(tmp_path / "hoomd-melt.h5")
    assert_stopped_on_melting(run, output)
    with gsd.hoomd.open(tmp_path / "reference.gsd") as reference:
        for result, frame, expected in zip(run, pw.read(tmp_path / "reference.gsd"), reference, strict=False):
            assert result.frame.step == frame.step == expected.configuration.step
            assert_allclose(result.frame.positions, expected.particles.position, atol=1e-5)
            assert_allclose(result.frame.cell, frame.cell, atol=1e-5)


def test_hoomd_scalars_equal_its_log_and_the_trajectory_is_unchanged(tmp_path, endpoint):
    setup = (EXAMPLES / "hoomd_melt.py").read_text().partition("simulation = ")[0]
    script = """
def create_simulation():
    simulation = hoomd.Simulation(hoomd.device.CPU(), seed=1)
    simulation.create_state_from_snapshot(snapshot)
    simulation.state.thermalize_particle_momenta(hoomd.filter.All(), 1)
    pair = hoomd.md.pair.LJ(hoomd.md.nlist.Cell(0.4), default_r_cut=2)
    pair.params["A", "A"] = {"epsilon": 1, "sigma": 1}
    methods = [hoomd.md.methods.ConstantVolume(hoomd.filter.All())]
    simulation.operations.integrator = hoomd.md.Integrator(0.005, methods=methods, forces=[pair])
    return simulation

plain, hooked, rows = create_simulation(), create_simulation(), []
plain.operations.computes.append(thermo := hoomd.md.compute.ThermodynamicQuantities(hoomd.filter.All()))
plain.always_compute_pressure = True
for _ in range(3):
    plain.run(10)
    names = "kinetic_temperature", "pressure", "potential_energy", "volume", "kinetic_energy"
    rows.append([getattr(thermo, name) for name in names])
np.save("expected.npy", rows)
with attach(hooked, every=10, scalars=["kinetic_energy"], keep_restarts=".", restart_every=30):
    hooked.run(30)
assert np.array_equal(*(each.state.get_snapshot().particles.position for each in (plain, hooked)))
"""
    run_engine(tmp_path, endpoint, PYTHON, "-c", setup + script)
    run = wait_until_finished(tmp_path / "run.h5")
    actual = [run.scalars[name] for name in (*DEFAULT_SCALARS, "kinetic_energy")]
    assert_allclose(np.transpose(actual), np.load(tmp_path / "expected.npy"), rtol=1e-12)
    assert_allclose(next(pw.read(tmp_path / "run.rolling-30.gsd")).positions, run[-1].frame.positions, atol=1e-5)


def test_ase_scalars_equal_its_log_and_the_trajectory_is_unchanged(tmp_path, endpoint):
    def create_dynamics():
        atoms = bulk("Cu", cubic=True).repeat(2)
        atoms.calc = EMT()
        return Langevin(atoms, 5 * units.fs, temperature_K=900, friction=0.1, fixcm=False, rng=np.random.default_rng(0))

    plain, hooked = create_dynamics(), create_dynamics()
    plain.run(4)
    options = {"scalars": {"broken": lambda: 1 / 0}, "keep_restarts": ".", "restart_every": 4}
    with pytest.warns(UserWarning, match="broken"), attach(hooked, 2, to=endpoint, **options):
        hooked.run(4)
    run, atoms = wait_until_finished(tmp_path / "run.h5"), plain.atoms
    pressure = -np.trace(atoms.get_stress(voigt=False, include_ideal_gas=True)) / 3 / units.GPa
    expected = atoms.get_temperature(), pressure, atoms.get_potential_energy(), atoms.get_volume(), np.nan
    assert_allclose([run.scalars[name][-1] for name in (*DEFAULT_SCALARS, "broken")], expected, rtol=1e-12)
    assert np.array_equal(ase.io.read(tmp_path / "run.rolling-4.traj").get_momenta(), atoms.get_momenta())


def test_ase_example(tmp_path, monkeypatch, capsys, endpoint):
    monkeypatch.setenv("PHASEWATCH_ENDPOINT", endpoint)
    atoms = runpy.run_path(EXAMPLES / "ase_melt.py")["atoms"]
    run = wait_until_finished(tmp_path / "ase-melt.h5")
    assert_stopped_on_melting(run, capsys.readouterr().out)
    assert_allclose(run[-1].frame.positions, atoms.positions, atol=1e-5)
    assert (run.species, run.times[1]) == (("Cu",), pytest.approx(0.04))


def test_ase_optimizer_over_several_runs(tmp_path, endpoint):
    atoms = bulk("Cu", a=3.9, cubic=True).repeat(2)
    atoms.calc = EMT()
    optimizer = FIRE(FrechetCellFilter(atoms), logfile=None)
    with attach(optimizer, 2, to=endpoint):
        optimizer.run(steps=4)
        optimizer.run(steps=2)
    run = wait_until_finished(tmp_path / "run.h5")
    assert (run.steps.tolist(), optimizer.observers) == ([0, 2, 4, 6], [])
    assert_allclose(run[-1].frame.cell, atoms.cell.array)


@pytest.mark.parametrize(
    "options",
    [
        {"every": 0},
        {"every": 2.5},
        {"every": 1, "stop_on": "melting"},
        {"every": 1, "scalars": {"a": 1}},
        {"every": 2, "restart_every": 3},
    ],
)
def test_invalid_options_are_rejected(options):
    with pytest.raises(pw.InputError, match="must be"):
        attach(None, **options)
