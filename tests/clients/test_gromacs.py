"""Following the XTC file of a running GROMACS simulation."""

import itertools
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose

import phasewatch as pw
from tests.clients.engines import BIN
from tests.support import PROGRAM, require_dependency, wait_until

TOPOLOGY = """[ defaults ]
1 2
[ atomtypes ]
AR 39.95 0 A 0.34 0.996
[ moleculetype ]
AR 0
[ atoms ]
1 AR 1 AR AR 1
[ system ]
argon
[ molecules ]
AR 500
"""
PARAMETERS = "dt=0.01\nnsteps=400\nnstxout-compressed=20\ngen-vel=yes\ngen-temp=60\ngen-seed=1\n"


def write_inputs():
    sites = 0.27 * np.array([site for site in itertools.product(range(10), repeat=3) if sum(site) % 2 == 0])
    rows = [f"{n:5}AR      AR{n:5}{x:8.3f}{y:8.3f}{z:8.3f}" for n, (x, y, z) in enumerate(sites, 1)]
    Path("start.gro").write_text("\n".join(["argon", "500", *rows, "2.7 2.7 2.7\n"]))
    Path("topol.top").write_text(TOPOLOGY)
    Path("grompp.mdp").write_text(PARAMETERS)


def test_following_a_growing_xtc(tmp_path, endpoint):
    gmx = shutil.which("gmx", path=f"{BIN}{os.pathsep}{os.environ['PATH']}")
    require_dependency(gmx, "GROMACS")
    write_inputs()
    subprocess.run([gmx, "grompp", "-c", "start.gro", "-o", "argon.tpr"], check=True)
    mdrun = [gmx, "mdrun", "-deffnm", "argon", "-ntomp", "1", "-nt", "1"]
    options = ["--follow", "--topology", "start.gro", "--select", "AR", "--to", endpoint, "--model", "spheres"]
    path, environment = tmp_path / "argon.h5", os.environ | {"OMP_NUM_THREADS": "1"}
    with subprocess.Popen([PROGRAM, "send", "argon.xtc", *options]) as follower:
        try:
            for arguments, last_step in (["-nsteps", "200"], 200), (["-cpi"], 400):
                subprocess.run([*mdrun, *arguments], env=environment, check=True)
                wait_until(lambda step=last_step: path.exists() and step in pw.open_run(path).steps, "new frames")
        finally:
            follower.terminate()
    with pw.open_run(path) as run:
        assert (run.steps.tolist(), run.species) == (list(range(0, 401, 20)), ("Ar",))
        assert not run.per_frame("restarts").any()
        assert set(run[-1].labels.label) == {run.classes.index("fcc")}
        shifts = (run[-1].frame.positions - next(pw.read("argon.gro")).positions) / 27
    assert_allclose(shifts, shifts.round(), atol=1e-3)
