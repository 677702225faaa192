"""Scalars from trajectory files and from logs; run files as input."""

import gsd.hoomd
import pytest
from numpy.testing import assert_allclose

import phasewatch as pw
from phasewatch.readers import Tail, is_trajectory, tail
from phasewatch_schemas.reading import ReadOptions
from tests.readers.trajectory_samples import DUMPS, format_dump, format_sph, format_trajectory, write_and_read
from tests.support import run_command

LAMMPS = "LAMMPS (29 Aug 2024)\ntimestep 0.005\nthermo_style custom step temp pe\n"
ONE_LINE = " Step  Temp PotEng \n 0 300 -1.5 \nWARNING: step\n10 310.5 -2.5e0\nLoop time of 1\n5 5 5\n"
MULTI_LINE = "".join(
    f"------ Step  {step} ----- CPU = 0 (sec) ------\nTemp     = {temperature}\nPotEng   =   {energy}\n"
    for step, temperature, energy in [(0, 300, -1.5), (10, 310.5, -2.5)]
)
LOGS = {
    "one line": LAMMPS + ONE_LINE,
    "multi": LAMMPS + MULTI_LINE + "Loop time of 1\nTotal # of neighbors = 5\n",
    "yaml": LAMMPS + "keywords: ['Step', 'Temp', 'PotEng', ]\ndata:\n- [0, 300, -1.5, ]\n- [10, 310.5, -2.5, ]\n",
    "equilibration": LAMMPS + ONE_LINE.replace("30", "7") + "reset_timestep 0\ndump 1 all atom 5 a\n" + ONE_LINE,
    "echoed commands": LAMMPS + ONE_LINE + "variable s equal step\nvariable T equal 10\n",
    "printed header": LAMMPS + "step,temp\n  1 neighbor lists, perpetual = 1\n" + ONE_LINE,
    "restart": LAMMPS + ONE_LINE.replace("310", "7") + ONE_LINE,
    "truncated": LAMMPS + "Step Temp PotEng\n0 300 -1.5\n10 310.5 -2.5\n5 30 -1",
    "csv": "\ufeffRun 7\r\nstep,temperature,pe\r\n0,300,-1.5\r\n,,\r\n5,,\r\n10.0,310.5,-2.5",
    "spreadsheet": "Step,Temp,PotEng\r0,300,\N{MINUS SIGN}1.5\r10,310.5,-2.5\r",
    "semicolons": "Step;Temp;PotEng\n0;300;-1,5\n10;310,5;-2,5\n",
    "openmm": '#"Done (%)","Step","Temperature (K)","Potential Energy (kJ/mole)"\n0%,0,300,-1.5\n50%,10,310.5,-2.5\n',
    "ave/time": "# Time-averaged data for fix 1\n# TimeStep temp pe\n0 300 -1.5\n10 310.5 -2.5\n",
}


@pytest.mark.parametrize("style", LOGS)
def test_log_is_joined_by_step(tmp_path, style):
    (log := tmp_path / "log").write_bytes(LOGS[style].encode())
    assert [
        frame.scalars for frame in write_and_read(tmp_path, format_trajectory(format_dump, [0, 5, 10]), log=log)
    ] == [
        {"temperature": 300, "potential_energy": -1.5},
        {},
        {"temperature": 310.5, "potential_energy": -2.5},
    ]


@pytest.mark.parametrize(
    ("content", "style", "cause"),
    [
        (
            LAMMPS + "dump 1 all atom 5 a\n" + ONE_LINE + "reset_timestep 0\n" + ONE_LINE,
            format_dump,
            "before and after",
        ),
        ("time,temp\n0,300\n", format_dump, "Step column"),
        ("step,temp\n0,300,5\n", format_dump, "expected 2 values"),
        ("step;temp\n0;300\n1.000;310\n", format_dump, "integer step"),
        ("step;temp\n0;300\n1 000;310\n", format_dump, "integer step"),
        (ONE_LINE, format_sph, "no steps"),
    ],
)
def test_unusable_log_is_rejected(tmp_path, content, style, cause):
    (log := tmp_path / "log").write_text(content)
    with pytest.raises(pw.InputError, match=cause):
        write_and_read(tmp_path, style(0), log=log)


def test_growing_file_waits_for_the_log_until_the_timeout(tmp_path, monkeypatch):
    (path := tmp_path / "dump").write_bytes(format_trajectory(format_dump, [0, 10, 20]))
    follower = Tail(path, ReadOptions(log=str(log := tmp_path / "log")))
    assert (list(follower.poll()), follower.is_waiting_for_log) == ([], True)
    log.write_text("step,temp\n0,300\n10,3")
    assert [frame.scalars for frame in follower.poll()] == [{"temperature": 300}]
    log.write_text("step,temp\n0,300\n10,310\n")
    monkeypatch.setattr(tail, "LOG_TIMEOUT_SECONDS", 0)
    assert [frame.scalars for frame in follower.poll()] == [{"temperature": 310}, {}]


def test_extxyz_scalars(tmp_path):
    comment = (
        'Lattice="4 0 0 0 4 0 0 0 4" pbc=1 Step=3 Time=0.5 Temp=300 energy=-1.5 c_Q6="0.5" stress="1 2 3" kind=bulk'
    )
    (frame,) = write_and_read(tmp_path, f"1\n{comment}\nH 0 0 0\n")
    assert frame.scalars == {"temperature": 300, "energy": -1.5, "c_Q6": 0.5}


def test_gsd_log_scalars(tmp_path):
    with gsd.hoomd.open(tmp_path / "a.gsd", "w") as file:
        frame = gsd.hoomd.Frame()
        frame.log = {
            "md/compute/ThermodynamicQuantities/kinetic_temperature": [1.5],
            "md/compute/ThermodynamicQuantities/pressure_tensor": [1.0] * 6,
            "md/pair/LJ/energy": [-2.0],
            "md/bond/Harmonic/energy": [3.0],
        }
        file.append(frame)
    expected = {"temperature": 1.5, "md_pair_LJ_energy": -2, "md_bond_Harmonic_energy": 3}
    assert next(pw.read(tmp_path / "a.gsd")).scalars == expected


def test_yaml_dump_thermo_scalars(tmp_path):
    thermo = "thermo:\n  - keywords: [ Step, Temp, ]\n  - data: [ 3, 1.5, ]\n"
    header = "---\ncreator: LAMMPS\ntimestep: 3\nnatoms: 1\nboundary: [ p, p, p, p, p, p, ]\n"
    body = "box:\n" + "  - [ 0, 8 ]\n" * 3 + "keywords: [ x, y, z, ]\ndata:\n  - [ 1 , 2 , 3, ]\n...\n"
    assert write_and_read(tmp_path, header + thermo + body)[0].scalars == {"temperature": 1.5}


def test_run_file_is_read_as_a_trajectory(tmp_path):
    path = tmp_path / "run.h5"
    assert run_command("label", "spheres", DUMPS / "plain.dump", "-o", path).returncode == 0
    for stored, original in zip(pw.read(path), pw.read(DUMPS / "plain.dump"), strict=True):
        assert_allclose(stored.positions, original.positions, atol=1e-5)
        assert (stored.step, stored.source, stored.species_names) == (original.step, original.source, ("1",))
    assert not is_trajectory(path)
