import importlib.util
import runpy

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.clients.engines import EXAMPLES, assert_stopped_on_melting
from tests.server.daemons import wait_until_finished
from tests.support import require_dependency


@pytest.fixture(autouse=True)
def require_openmm(monkeypatch):
    require_dependency(importlib.util.find_spec("openmm"), "OpenMM")
    monkeypatch.setenv("OPENMM_CPU_THREADS", "1")  # for reproducible sums


def create_water_simulation():
    import openmm
    from openmm import app

    force_field, modeller = app.ForceField("tip4pew.xml"), app.Modeller(app.Topology(), [])
    modeller.addSolvent(force_field, model="tip4pew", boxSize=openmm.Vec3(1.5, 1.5, 1.5))
    system = force_field.createSystem(modeller.topology, nonbondedMethod=app.CutoffPeriodic, nonbondedCutoff=0.6)
    system.addForce(barostat := openmm.MonteCarloBarostat(1, 300, 5))
    integrator = openmm.LangevinMiddleIntegrator(300, 1, 0.001)
    barostat.setRandomNumberSeed(1)
    integrator.setRandomNumberSeed(1)
    simulation = app.Simulation(modeller.topology, system, integrator, openmm.Platform.getPlatformByName("Reference"))
    simulation.context.setPositions(modeller.positions)
    return simulation, barostat


def test_scalars_equal_the_state_data_reporter_and_the_trajectory_is_unchanged(tmp_path, endpoint):
    from openmm import app, unit

    from phasewatch_client.openmm import attach

    plain, barostat = create_water_simulation()
    plain.reporters.append(app.StateDataReporter("log.csv", 10, potentialEnergy=True, temperature=True, volume=True))
    plain.step(30)
    state = plain.context.getState(positions=True, enforcePeriodicBox=True)
    pressure = barostat.computeCurrentPressure(plain.context).value_in_unit(unit.bar)

    hooked, _ = create_water_simulation()
    with attach(hooked, 10, to=endpoint, select="O", keep_restarts=".", restart_every=30):
        hooked.step(30)
    run = wait_until_finished(tmp_path / "run.h5")
    actual = np.transpose([run.scalars[name] for name in ("potential_energy", "temperature", "volume")])
    assert_allclose(actual, np.loadtxt("log.csv", delimiter=","), rtol=1e-12)
    assert run.scalars["pressure"][-1] == pytest.approx(pressure)
    assert (run.steps.tolist(), run.times[0], hooked.reporters) == ([10, 20, 30], pytest.approx(0.01), [])
    assert_allclose(run[-1].frame.positions, state.getPositions(asNumpy=True) / unit.angstrom, atol=1e-5)
    assert_array_equal(run[-1].labels.label != -2, run[-1].frame.species == "O")
    plain.loadState("run.rolling-30.xml")


def test_example_stops_when_the_crystal_melts(tmp_path, endpoint, monkeypatch, capsys):
    monkeypatch.setenv("PHASEWATCH_ENDPOINT", endpoint)
    event = runpy.run_path(EXAMPLES / "openmm_melt.py")["hook"].stopped_by
    run = wait_until_finished(tmp_path / "openmm-melt.h5")
    assert event == assert_stopped_on_melting(run, capsys.readouterr().out)
    assert event.scalars["temperature"] == run.scalars["temperature"][event.midpoint]
