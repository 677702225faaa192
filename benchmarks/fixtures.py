"""Input files and daemons for the benchmarks."""

import gzip
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import phasewatch as pw
from tests.support import PROGRAM


def write_dump(path: Path, rows: str, box: Iterable[float], frames: int, columns: str = "x y z") -> None:
    """Write a LAMMPS dump that repeats `rows` (id, type and `columns`) in every frame."""
    particle_count, bounds = rows.count("\n"), "".join(f"0 {length}\n" for length in box)
    header = (
        f"ITEM: NUMBER OF ATOMS\n{particle_count}\nITEM: BOX BOUNDS pp pp pp\n{bounds}ITEM: ATOMS id type {columns}\n"
    )
    with gzip.open(path, "wt", 4) if path.suffix == ".gz" else path.open("w") as file:
        file.writelines(f"ITEM: TIMESTEP\n{step}\n{header}{rows}" for step in range(frames))


def write_frame_dump(path: Path, frame: pw.Frame, count: int) -> None:
    rows = "".join(f"{index} 1 {x:g} {y:g} {z:g}\n" for index, (x, y, z) in enumerate(frame.positions.tolist(), 1))
    write_dump(path, rows, frame.cell.diagonal(), count)


@contextmanager
def run_daemon(*options: str, cores: set[int] | None = None) -> Iterator[tuple[str, Path]]:
    """Start a daemon with the shipped models on `cores`, and yield its endpoint and output directory."""
    with tempfile.TemporaryDirectory(prefix="pw-") as directory:
        endpoint = f"ipc://{directory}/frames"
        command = [PROGRAM, "serve", "--listen", endpoint, "--out", directory, *options]
        pinned = ["taskset", "-c", ",".join(map(str, cores))] if cores else []
        with subprocess.Popen([*pinned, *command], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as daemon:
            try:
                assert daemon.stdout and daemon.stdout.readline().startswith(b"ready")
                yield endpoint, Path(directory)
            finally:
                daemon.kill()
