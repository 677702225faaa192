"""Stream one long run from a sender that is far too fast, and measure resource growth.

python -m tests.faults.soak [--frames 1000000]
"""

import argparse
import os
import tempfile
import time
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import psutil

import phasewatch as pw
from phasewatch_client import Sender
from tests.faults.simulation import make_frame
from tests.server.daemons import DaemonProcess, is_complete
from tests.support import wait_until

SAMPLE_COUNT = 10


class Sample(NamedTuple):
    frames: int
    cpu_seconds: float
    megabytes: int
    files: int
    sender_megabytes: int


def run_soak(directory, frames):
    """Return the daemon's resource use after each tenth of the run, and the sender's speed over the daemon's."""
    frame, samples, send_seconds = make_frame(0, 0, cells=2), [], 0.0
    with DaemonProcess(directory, "--model", "spheres") as daemon_process:
        daemon, start_time = psutil.Process(daemon_process.process.pid), time.monotonic()
        with Sender(daemon_process.endpoint, "soak", buffer_bytes=frames * 10) as sender:
            for sample_index in range(SAMPLE_COUNT):
                send_seconds -= time.monotonic()
                for frame.step in range(sender.sent, (sample_index + 1) * frames // SAMPLE_COUNT):
                    sender.send(frame)
                send_seconds += time.monotonic()
                sender_megabytes = psutil.Process().memory_info().rss >> 20
                assert sender.wait()
                processes = [daemon, *daemon.children()]
                cpu = sum(sum(each.cpu_times()[:2]) for each in processes)
                memory = sum(each.memory_info().rss for each in processes) >> 20
                samples.append(
                    Sample(sender.stored, cpu, memory, sum(each.num_fds() for each in processes), sender_megabytes)
                )
        speed_ratio = (time.monotonic() - start_time) / send_seconds
        wait_until(lambda: is_complete(daemon_process.out / "soak.h5"), "finished run", 1200)
    with pw.open_run(daemon_process.out / "soak.h5") as run:
        run.verify()
        assert run.steps.tolist() == list(range(frames))
    return samples, speed_ratio


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=1_000_000)
    frames = parser.parse_args().frames
    with tempfile.TemporaryDirectory(prefix="pw-") as temporary_directory:
        os.environ.update(XDG_RUNTIME_DIR=temporary_directory)
        os.chdir(temporary_directory)
        samples, speed_ratio = run_soak(Path(temporary_directory), frames)
    print(
        "| Frames | Daemon's CPU per frame, µs | Its memory, MB | Its open files | Sender's memory, MB |",
        "|---" * 5 + "|",
        sep="\n",
    )
    for before, now in pairwise(samples):
        cost = 1e6 * (now.cpu_seconds - before.cpu_seconds) / (now.frames - before.frames)
        print(f"| {now.frames:,} | {cost:.0f} | {now.megabytes} | {now.files} | {now.sender_megabytes} |")
    print(f"The sender was {speed_ratio:.0f} times too fast, and every frame was stored once.")
