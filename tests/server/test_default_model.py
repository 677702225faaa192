"""`crystals` as the default, `crystals-2d` for 2D frames, and `pw.label`."""

import gc

import numpy as np
import pytest

import phasewatch as pw
from phasewatch.cli.label import label as label_command
from phasewatch.offline import label
from phasewatch_client import Sender
from phasewatch_schemas.watch import WatchConfig
from tests.server.daemons import assert_same_data, start_daemon, wait_until_finished
from tests.support import wait_until


def write_lattice(path, dimensions):
    """Write a square or simple cubic lattice as a LAMMPS dump."""
    path.parent.mkdir(exist_ok=True)
    positions = np.indices([6] * dimensions).reshape(dimensions, -1).T
    box = "0 6\n0 6\n" + ("0 6\n" if dimensions == 3 else "-0.5 0.5\n")
    header = f"ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n{len(positions)}\nITEM: BOX BOUNDS pp pp pp\n{box}"
    np.savetxt(path, positions, "%d", header=header + f"ITEM: ATOMS {'x y z'[: 2 * dimensions - 1]}", comments="")
    return path


@pytest.mark.parametrize(("dimensions", "expected"), [(2, "square"), (3, "simple_cubic")])
def test_default_model_follows_the_dimensions(tmp_path, dimensions, expected):
    dump = write_lattice(tmp_path / "dumps/lattice.dump", dimensions)
    label_command(str(dump), out=tmp_path / "offline.h5")
    run = pw.open_run(tmp_path / "offline.h5")
    assert run.classes[run.shares[0].argmax()] == expected
    watch = WatchConfig(str(dump.parent), "crystals", settle=0.1)
    for is_resumed in (False, True):
        with start_daemon(tmp_path / "out", models={}, watch=[watch]) as daemon:
            with Sender(daemon.endpoint, "live", model="crystals" if is_resumed else None, resume=is_resumed) as sender:
                sender.send(next(pw.read(dump)))
                assert sender.wait()
                assert sender.classes == run.classes
            wait_until(lambda: all(status.stored for status in daemon.get_status().runs), "watched frame")
        for name in ("live", "dumps"):
            stored = wait_until_finished(tmp_path / f"out/{name}.h5")
            assert (stored.model_bytes, stored.shares.tolist()) == (run.model_bytes, run.shares.tolist())


def test_python_label_matches_the_command_and_accepts_a_run_file(tmp_path):
    dump = write_lattice(tmp_path / "lattice.dump", 3)
    label_command("spheres", str(dump), out=tmp_path / "command.h5")
    run = label(dump, "spheres")
    assert_same_data(run.path, tmp_path / "command.h5")
    np.testing.assert_array_equal(label(run.path, "spheres", out=tmp_path / "again.h5").shares, run.shares)
    directory = run.path.parent
    del run
    gc.collect()
    assert not directory.exists()


def test_python_label_warns_about_failed_frames(tmp_path):
    dump = write_lattice(tmp_path / "lattice.dump", 3)
    dump.write_text((2 * dump.read_text())[:-100])
    with pytest.warns(UserWarning, match="1 of 2 frames failed"):
        assert len(label(dump, "spheres")) == 2
