"""The example extension, built as a wheel and found through its entry points."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import ase.io
import numpy as np

import phasewatch as pw
from phasewatch_client import Sender
from tests.faults.simulation import make_frame
from tests.server.daemons import DaemonProcess, assert_same_data, wait_until_finished
from tests.support import run_command

EXAMPLE = Path(__file__).parents[1] / "examples/coordination"


def write_xyz(path, frames):
    ase.io.write(path, [ase.Atoms(f"Cu{len(frame)}", frame.positions, cell=frame.cell, pbc=True) for frame in frames])


def test_stage_and_descriptor_run_live_and_offline(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=EXAMPLE, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    python_path = os.pathsep.join(filter(None, [str(tmp_path / "site"), os.environ.get("PYTHONPATH")]))
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": python_path}}
    for name, steps in ("solid", range(5)), ("melt", range(100, 105)), ("both", (9, 109)):
        write_xyz(tmp_path / f"{name}.xyz", [make_frame(0, step) for step in steps])
    for command in (
        "train solid=solid.xyz melt=melt.xyz --descriptor coordination --no-report -o own.pwm",
        "label own.pwm both.xyz --analyse coordination -o offline.h5",
        "export offline.h5 -o exported.xyz",
    ):
        process = run_command(*command.split(), **options)
        assert process.returncode == 0, process.stderr
    with DaemonProcess(tmp_path, "--model", "own.pwm", "--analyse", "coordination", **options) as daemon:
        with Sender(daemon.endpoint, "live") as sender:
            for frame in pw.read(tmp_path / "both.xyz"):
                sender.send(frame)
        run = wait_until_finished(daemon.out / "live.h5")
    assert_same_data(tmp_path / "offline.h5", run.path)
    assert [run.classes[index] for index in run.shares.argmax(axis=1)] == ["solid", "melt"]
    assert (run.particles(0, "coordination").tolist(), run.per_frame("mean_coordination")[0]) == ([12] * 108, 12)
    exported = ase.io.read(tmp_path / "exported.xyz", 1)
    np.testing.assert_array_equal(exported.arrays["coordination"], run.particles(1, "coordination"))

    without_package = run_command("label", "own.pwm", "both.xyz", "-o", "none.h5", cwd=tmp_path)
    assert (without_package.returncode, "install the package" in without_package.stderr) == (2, True)
