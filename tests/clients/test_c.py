import os
import shutil
import signal
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial import cKDTree

import phasewatch as pw
from phasewatch_client.endpoints import get_default_endpoint
from phasewatch_client.keys import load_key_pair
from tests.clients.engines import EXAMPLES, ROOT, deliver_spool, find_spools, serve_models
from tests.server.daemons import DaemonProcess, find_free_port, make_endpoint, wait_until_finished
from tests.support import require_dependency, run_command

STRICT_FLAGS = ["-Wall", "-Wextra", "-Werror", "-pedantic", "-O2", f"-I{ROOT / 'clients/c'}"]
DRIVER = Path(__file__).with_name("driver.c")


def compile_program(source, program, *flags):
    probe = {"input": b"#include <zmq.h>", "capture_output": True}
    require_dependency(
        shutil.which("cc") and not subprocess.run(["cc", "-E", "-"], **probe).returncode, "cc with libzmq3-dev"
    )
    subprocess.run(["cc", "-std=c99", *STRICT_FLAGS, *flags, source, "-o", program, "-lzmq", "-lm"], check=True)
    return program


@pytest.fixture(scope="module")
def driver(tmp_path_factory):
    return compile_program(DRIVER, tmp_path_factory.mktemp("c") / "driver", "-fvisibility=hidden")


@contextmanager
def start_driver(driver, endpoint, timeout=600, buffer_bytes=0, spool_bytes=0, select=(), status=0, **variables):
    """Yield `run_commands(commands) -> (stored, dropped, errors, last label)`; the command "t" sends SIGTERM."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    command = [driver, str(timeout), str(buffer_bytes), str(spool_bytes), *select]
    with subprocess.Popen(command, env=os.environ | {"PHASEWATCH_ENDPOINT": endpoint} | variables, **pipes) as process:

        def run_commands(commands):
            if commands == "t":
                process.terminate()
                return process.wait(120)
            process.stdin.write("\n".join(commands) + "\n")
            return [tuple(map(int, process.stdout.readline().split())) for _ in commands][-1]

        yield run_commands
    assert process.returncode == status


def assert_in_order(run, steps):
    assert run.steps.tolist() == list(steps)
    assert run.stored.tolist() == list(range(len(run)))
    np.testing.assert_allclose([result.frame.positions[0, 0] for result in run], run.steps * 1e-4, rtol=1e-6)


@pytest.mark.parametrize("transport", ["ipc", "curve", "default"])
def test_frames_labels_and_errors(driver, tmp_path, transport):
    endpoint = {
        "ipc": make_endpoint(),
        "curve": f"tcp://127.0.0.1:{find_free_port()}",
        "default": get_default_endpoint(),
    }[transport]
    with serve_models(tmp_path, endpoint):
        with start_driver(driver, "" if transport == "default" else endpoint) as run_commands:
            stored, dropped, errors, label = run_commands("snsw")
        run = wait_until_finished(tmp_path / "run.h5")
    assert (stored, dropped, errors, run.classes[label]) == (3, 0, 1, "fcc")
    assert [bool(error) for error in run.errors] == [False, True, False]
    assert (run.scalars["temperature"][2], np.isnan(run.scalars["pressure"][2])) == (2 / 3, True)
    frame = run[2].frame
    assert (frame.step, frame.time, frame.ids.tolist(), frame.pbc.all()) == (2, 1, [7, 5, 3, 1], True)
    assert (frame.species.tolist(), frame.radii.tolist()) == (["small", '"big"'] * 2, [0.5, 0.75] * 2)


def test_unknown_key_is_not_admitted(driver, tmp_path, monkeypatch):
    endpoint, server = f"tcp://127.0.0.1:{find_free_port()}", load_key_pair()[0].decode()
    with monkeypatch.context() as other_user:
        other_user.setenv("XDG_CONFIG_HOME", str(tmp_path / "other_user"))
        load_key_pair()
    variables = {"XDG_CONFIG_HOME": str(tmp_path / "other_user"), "PHASEWATCH_SERVER_KEY": server}
    with serve_models(tmp_path, endpoint), start_driver(driver, endpoint, 0.3, status=1, **variables) as run_commands:
        assert run_commands("sw")[0] == 0
    assert not (tmp_path / "run.h5").exists()


def test_frames_are_stored_exactly_once_across_daemon_restarts(driver, tmp_path):
    daemon = DaemonProcess(tmp_path, "--model", "spheres")
    with ExitStack() as last_daemon:
        with start_driver(driver, daemon.endpoint, buffer_bytes=8000) as run_commands:
            run_commands("s" * 50)
            with daemon:
                assert run_commands("w")[0] == 50
                run_commands("s" * 300)
            run_commands("s" * 50)
            last_daemon.enter_context(daemon)
        assert_in_order(wait_until_finished(daemon.out / "run.h5"), range(400))
    assert find_spools(tmp_path) == []


def test_spool_overflow_is_recorded_as_a_gap(driver, tmp_path):
    endpoint = make_endpoint()
    with start_driver(driver, endpoint, timeout=0.2, buffer_bytes=2000, spool_bytes=10_000, status=1) as run_commands:
        dropped = run_commands("s" * 100)[1]
    with serve_models(tmp_path, endpoint):
        assert run_command("send", *tmp_path.glob("phasewatch-spool-*")).returncode == 0
        run = wait_until_finished(tmp_path / "run.h5")
    assert run.steps[:-1].tolist() == list(range(100 - dropped))
    assert 70 < dropped == run.per_frame("lost")[-1] < 90


def test_sigterm_spools_all_frames(driver, tmp_path):
    endpoint = make_endpoint()
    with start_driver(driver, endpoint, timeout=0.2, buffer_bytes=5000, status=-signal.SIGTERM) as run_commands:
        assert run_commands("s" * 5)[1] == 0
        run_commands("t")
    with serve_models(tmp_path, endpoint):
        deliver_spool(tmp_path)
        assert_in_order(wait_until_finished(tmp_path / "run.h5"), range(5))


def test_sigterm_leaves_the_run_open(driver, tmp_path, endpoint):
    with start_driver(driver, endpoint, status=-signal.SIGTERM) as run_commands:
        run_commands("sws")
        run_commands("t")
    with pw.open_run(tmp_path / "run.h5") as run:
        assert not run.complete
        assert len(run) == 2 or find_spools(tmp_path)


def test_live_spool_is_locked(driver, tmp_path):
    with start_driver(driver, make_endpoint(), timeout=0.1, buffer_bytes=1, status=1) as run_commands:
        assert run_commands("sss")[1] == 0
        with pytest.raises(pw.InputError, match="still running"):
            deliver_spool(tmp_path)


@pytest.mark.parametrize(("select", "expected"), [("absent, small", (1, 0, 0, -2)), ("smal", (1, 0, 1, -9))])
def test_select(driver, endpoint, select, expected):
    with start_driver(driver, endpoint, select=[select]) as run_commands:
        assert run_commands("sw") == expected


def test_a_taken_name_is_refused_on_opening(driver, tmp_path, capfd, endpoint):
    with start_driver(driver, endpoint) as run_commands:
        run_commands("s")
    with start_driver(driver, endpoint, status=2):
        pass
    assert "resume" in capfd.readouterr().err


def test_overriding_write_is_detected(tmp_path, capfd):
    with start_driver(compile_program(DRIVER, tmp_path / "driver", "-O0"), make_endpoint(), status=2):
        pass
    assert "-fvisibility=hidden" in capfd.readouterr().err


def test_the_header_is_valid_cpp(driver):
    require_dependency(shutil.which("c++"), "c++")
    subprocess.run(
        ["c++", *STRICT_FLAGS, "-fsyntax-only", "-x", "c++", "-"], input=b'#include "phasewatch.h"', check=True
    )


def test_hard_sphere_example(tmp_path, endpoint):
    program = compile_program(EXAMPLES / "hard_spheres.c", tmp_path / "hard_spheres")
    output = subprocess.check_output([program], env=os.environ | {"PHASEWATCH_ENDPOINT": endpoint}, timeout=600)
    run = wait_until_finished(tmp_path / "hard-spheres.h5")
    last = run[-1].frame
    assert (
        output.decode() == f"stopped at time {last.time:g}: fcc to fluid at step {run.steps[run.events[-1].midpoint]}\n"
    )
    wrapped = last.positions.astype(float) % last.cell[0, 0]
    assert 1 - 1e-5 < cKDTree(wrapped, boxsize=last.cell[0, 0]).query(wrapped, 2)[0][:, 1].min() < 1.01
