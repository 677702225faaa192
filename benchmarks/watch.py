"""The latency from saving an image to its frame, and the idle cost of a directory of labelled files."""

import os
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from benchmarks.timing import Measurement
from phasewatch.model import load_model
from phasewatch.pipeline.recorder import Placement, Recorder
from phasewatch.server.daemon import Daemon
from phasewatch.sources.directory.debouncer import FileDebouncer
from phasewatch.sources.directory.index import IndexEntry
from phasewatch.sources.directory.scanner import Scanner
from phasewatch.store import make_failed_result
from phasewatch_schemas.config import Config
from phasewatch_schemas.watch import WatchConfig

FILES = 20_000


def draw_micrograph(seed: int) -> bytes:
    random = np.random.default_rng(seed)
    pixels = random.integers(20, 60, (768, 1024), np.uint8)
    for center in random.integers(0, 1024, (80, 2)).tolist():
        cv2.circle(pixels, center, 16, 200, -1)
    return cv2.imencode(".png", pixels)[1].tobytes()


def record_as_finished(config: Config) -> None:
    """Store a frame for each file, without the hours that labelling them would take."""
    (watch,) = config.watch
    scanner = Scanner(watch.folder)
    recorder = Recorder.create(Path(config.out, "scope.h5"), load_model(watch.model))
    for group in FileDebouncer(watch.folder, watch, scanner.stats).update_groups(*scanner.scan(), 0):
        stamp = IndexEntry(group.key, 0, 0, group.signature, is_last=True).encode()
        recorder.append(make_failed_result("not labelled", group.key), Placement(stamp=stamp))
    recorder.commit()
    recorder.close()


def measure_latency(daemon: Daemon, path: Path, seed: int) -> float:
    content, stored = draw_micrograph(seed), daemon.list_run_statuses()[0].stored
    path.write_bytes(content)
    start = time.perf_counter()
    while daemon.list_run_statuses()[0].stored == stored:
        time.sleep(0.005)
    return time.perf_counter() - start


def measure() -> Iterator[Measurement]:
    for count in (0, FILES):
        with tempfile.TemporaryDirectory() as parent:
            (directory := Path(parent) / "scope").mkdir()
            for number in range(count):
                (directory / f"{number}.png").touch()
            config = Config(out=f"{parent}/out", listen=[], watch=[WatchConfig(os.fspath(directory), "monolayer")])
            record_as_finished(config)
            start = time.perf_counter()
            with Daemon(config) as daemon:
                measure_latency(daemon, directory / "first.png", 0)
                yield Measurement(
                    f"{count:,} finished files: from the start to a new image's frame", time.perf_counter() - start, "s"
                )
                latencies = [measure_latency(daemon, directory / f"new {seed}.png", seed) for seed in range(1, 4)]
                yield Measurement(
                    f"{count:,} finished files: from saving 1024 x 768 to its durable frame, with 1 s of settling",
                    statistics.median(latencies),
                    "s",
                )
                time.sleep(3)
                cpu_start = time.process_time()
                time.sleep(4)
                yield Measurement(
                    f"{count:,} finished files: idle", (time.process_time() - cpu_start) / 4 * 100, "% of a core"
                )
                assert daemon.list_run_statuses()[0].stored == count + 4
