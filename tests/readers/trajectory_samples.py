"""Small trajectories in every text format, written here by plain string formatting."""

from pathlib import Path

import gsd.hoomd
import numpy as np

import phasewatch as pw
from phasewatch.readers.formats import find_format

DUMPS = Path(__file__).parent / "dumps"  # written by LAMMPS
CELL = np.diag([8.0, 9.0, 10.0])


def positions(step, count=20):
    return np.random.default_rng(step).uniform(1, 8, (count, 3)).round(6)


def _rows(step, count, template):
    return "".join(
        template.format(
            id=row + 1, type=1 + row % 2, name=("Si", "O")[row % 2], xyz="{:.6f} {:.6f} {:.6f}".format(*xyz)
        )
        + "\n"
        for row, xyz in enumerate(positions(step, count))
    )


def dump_header(columns, count, step=0, box="pp pp pp\n0 8\n0 9\n0 10"):
    return f"ITEM: TIMESTEP\n{step}\nITEM: NUMBER OF ATOMS\n{count}\nITEM: BOX BOUNDS {box}\nITEM: ATOMS {columns}\n"


def dump(step, count=20):
    return dump_header("id type x y z", count, step) + _rows(step, count, "{id} {type} {xyz}")


def sph(step, count=20):
    return f"{count}\n8 9 10\n" + _rows(step, count, "a {xyz} 0.500000")


def extxyz(step, count=20):
    comment = f'Lattice="8 0 0 0 9 0 0 0 10" Properties=species:S:1:pos:R:3 step={step}'
    return f"{count}\n{comment}\n" + _rows(step, count, "{name} {xyz}")


def xdatcar(step, count=20):
    return f"title\n1.0\n8 0 0\n0 9 0\n0 0 10\nSi\n{count}\nCartesian configuration= {step}\n" + _rows(
        step, count, "{xyz}"
    )


def data(step, count=20):
    header = f"title\n\n{count} atoms\n2 atom types\n\n0 8 xlo xhi\n0 9 ylo yhi\n0 10 zlo zhi\n\nAtoms # atomic\n\n"
    return header + _rows(step, count, "{id} {type} {xyz}")


MOVIES = [dump, sph, extxyz, xdatcar]


def movie(style, steps, count=20):
    return "".join(style(step, count) for step in steps).encode()


def steps_of(frames):
    """Which of the samples these are, told by their positions."""
    known = {positions(step)[0].tobytes(): step for step in range(40)}
    steps = [known[frame.positions[0].tobytes()] for frame in frames]
    for step, frame in zip(steps, frames, strict=True):
        np.testing.assert_array_equal(frame.positions, positions(step, len(frame)))
    return steps


def count_frames(path):
    """As negative frame numbers are found: without parsing the particles."""
    return find_format(path).count(path)


def read_text(folder, content, name="file", **options):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return list(pw.read(folder / name, **options))


def write_gsd(path, boxes):
    with gsd.hoomd.open(path, "w") as file:
        for step, box in enumerate(boxes):
            frame = gsd.hoomd.Frame()
            frame.configuration.step, frame.configuration.box = step, box
            frame.particles.N, frame.particles.types, frame.particles.typeid = 2, ["A", "Big"], [1, 0]
            frame.particles.position, frame.particles.diameter = [[step, 0, 0], [0, 1, 0]], [1, 2]
            file.append(frame)


def sort_by_id(frame):
    return frame.positions[np.argsort(frame.ids)]
