"""Kill the daemon and its senders, fill the disk and cut connections, then check every frame.

    python -m tests.faults.campaign [--kills 500] [--senders 32] [--seed 0]

The seed fixes the order of faults and the pauses between them. Their timing within a run depends on the OS scheduler.
"""

import argparse
import itertools
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

import h5py

import phasewatch as pw
from phasewatch.pipeline.analysis import analyze_item
from phasewatch.pipeline.checkpoint import read_checkpoint
from phasewatch.pipeline.recorder import Recorder
from tests.faults import simulation
from tests.faults.relay import Relay
from tests.server.daemons import DaemonProcess, assert_same_data, find_free_port, is_complete
from tests.support import wait_until

FAULTS = (
    "daemon killed",
    "daemon killed near a finish",
    "sender killed",
    "sender killed",
    "disk full",
    "connections cut",
)


class Campaign:
    def __init__(self, directory, seed):
        self.directory, self.random, self.counts = Path(directory), random.Random(seed), Counter()
        port = find_free_port()
        self.relay = Relay(port)
        self.daemon = DaemonProcess(directory, "--model", "spheres", "--listen", f"tcp://127.0.0.1:{port}")
        self.simulations, self.numbers, self.unchecked = {}, itertools.count(), set()
        self.references = [self._create_reference(variant) for variant in range(simulation.VARIANTS)]

    def run(self, kills, senders):
        with self.daemon:
            faults = iter(())
            while self.counts["kills"] < kills:
                self._replenish_senders(senders)
                time.sleep(self.random.uniform(0, 1))
                if not (fault := next(faults, None)):
                    faults = iter(self.random.sample(FAULTS, len(FAULTS)))
                    continue
                self._inject_fault(fault)
                self._check_runs()
            wait_until(
                lambda: self._replenish_senders(0) or self._check_runs() or not self.unchecked, "end of all runs", 1200
            )
            assert self.daemon.stop() == 0
        assert not list(self.daemon.out.glob("*.open-*")), "columns were left behind"
        assert "Traceback" not in self.daemon.log.read_text(errors="replace"), self.daemon.log.read_text()
        return self.counts

    def close(self):
        self.relay.close()
        for process in self.simulations.values():
            process.kill()
            process.wait()

    def _inject_fault(self, fault):
        self.counts[fault.removesuffix(" near a finish")] += 1
        self.counts["kills"] += "killed" in fault
        if fault.startswith("daemon"):
            self._kill_daemon(near_finish="finish" in fault)
        elif fault == "sender killed":
            number = self.random.choice(sorted(self.simulations))
            self.simulations[number].kill()
            assert self.simulations[number].wait() in (0, -9), self._read_log(number)
            self._start_sender(number)
        elif fault == "disk full":  # writes past the limit fail in the kernel, some of them partially
            limit = self.random.choice([0, 4096, 50_000, 300_000]), resource.RLIM_INFINITY
            before = resource.prlimit(self.daemon.process.pid, resource.RLIMIT_FSIZE, limit)
            time.sleep(self.random.uniform(0.2, 1.5))
            self._check_runs()
            resource.prlimit(self.daemon.process.pid, resource.RLIMIT_FSIZE, before)
        else:
            self.relay.cut()

    def _kill_daemon(self, near_finish):
        assert self.daemon.process.poll() is None, self.daemon.log.read_text()
        before, deadline = self._read_acknowledged_counts(), time.monotonic() + 10
        while (
            self._read_acknowledged_counts() == before and time.monotonic() < deadline
        ):  # so that the kill interrupts work
            time.sleep(0.01)
        while near_finish and not any(self.daemon.out.glob("*/finished.draft")) and time.monotonic() < deadline - 6:
            time.sleep(0.002)
        self.daemon.kill()
        self._check_runs()
        self.counts["of those, while a run was being finished"] += any(map(self._is_ending, self.unchecked))
        self.daemon.start()

    def _replenish_senders(self, senders):
        for number, process in list(self.simulations.items()):
            if process.poll() is not None:
                assert self.simulations.pop(number).returncode == 0, self._read_log(number)
        while len(self.simulations) < senders:
            self._start_sender(next(self.numbers))

    def _start_sender(self, number):
        endpoint = f"tcp://127.0.0.1:{self.relay.port}" if number % 2 else self.daemon.endpoint
        with (self.directory / f"{number}.log").open("ab") as log:
            command = [sys.executable, simulation.__file__, endpoint, str(number)]
            self.simulations[number] = subprocess.Popen(command, cwd=self.directory, stderr=log)
        self.unchecked.add(number)

    def _check_runs(self):
        """Every file opens with plain h5py and holds what was acknowledged, once; a finished one equals `label`'s."""
        for number, acknowledged in self._read_acknowledged_counts().items():
            path, reference = self._get_run_path(number), self.references[number % simulation.VARIANTS]
            if not (acknowledged or path.exists()):
                continue
            with h5py.File(path, "r") as file, h5py.File(reference, "r") as expected:
                steps, positions = file["frames/step"][()].tolist(), file["particles/position"][()]
                assert len(steps) >= acknowledged, f"run {number} lost frames"
                assert steps == list(range(len(steps))), f"run {number} has steps {steps}"
                assert (positions == expected["particles/position"][: len(positions)]).all(), f"run {number} changed"
            self.counts["files opened"] += 1
            if number not in self.simulations and is_complete(path):
                assert_same_data(path, reference)
                self.unchecked.remove(number)
                self.counts.update({"runs": 1, "frames": len(steps)})

    def _read_acknowledged_counts(self):
        count_files = {number: self.directory / f"{number}.acknowledged" for number in self.unchecked}
        return {
            number: int((count_file.exists() and count_file.read_bytes()) or 0)
            for number, count_file in count_files.items()
        }

    def _is_ending(self, number):
        if not self._get_run_path(number).exists():
            return False
        with pw.open_run(self._get_run_path(number)) as run:
            return bool(read_checkpoint(run).end_reason) and not run.complete

    def _create_reference(self, variant):
        model, path = pw.load_model("spheres"), self.directory / f"reference-{variant}.h5"
        recorder = Recorder.create(path, model)
        for step in range(simulation.FRAMES):
            recorder.append(analyze_item(model, simulation.make_frame(variant, step)))
        recorder.finish()
        assert recorder.writer.events
        return path

    def _get_run_path(self, number):
        return self.daemon.out / f"{number}.h5"

    def _read_log(self, number):
        return (self.directory / f"{number}.log").read_text()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for option, default in (("--kills", 500), ("--senders", 32), ("--seed", 0)):
        parser.add_argument(option, type=int, default=default)
    options, start_time = parser.parse_args(), time.monotonic()
    with tempfile.TemporaryDirectory(prefix="pw-") as temporary_directory:
        os.environ.update(XDG_CONFIG_HOME=temporary_directory, XDG_RUNTIME_DIR=temporary_directory)
        with closing(Campaign(temporary_directory, options.seed)) as campaign:
            for name, count in sorted(campaign.run(options.kills, options.senders).items()):
                print(f"{name}: {count:,}")
    print(f"no acknowledged frame was lost, repeated or changed, in {time.monotonic() - start_time:.0f} s")
