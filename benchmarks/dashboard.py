"""The dashboard, against a real daemon: latency, long runs, large frames and viewer overhead; and the
cost of an image's display pixels. Needs Chromium.
"""

import multiprocessing
import shutil
import statistics
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from multiprocessing.synchronize import Event
from pathlib import Path

import numpy as np
from playwright.sync_api import Page, sync_playwright

import phasewatch as pw
from benchmarks.fixtures import run_daemon
from benchmarks.store import measure_seconds, write_run
from benchmarks.systems import make_hot_crystal
from benchmarks.timing import Measurement, measure_best_seconds
from phasewatch.imaging.overlay_pixels import encode_display_tiff
from phasewatch.pipeline.analysis import analyze_item
from phasewatch_client import Sender
from phasewatch_schemas.frame import Image
from tests.dashboard.api_client import connect_live_socket
from tests.imaging.micrographs import make_packed_layer

# Records the wall-clock times at which each frame is decoded and the views are updated.
TIMING_SCRIPT = """async () => {
  const { state, subscribe } = await import("./static/state.js");
  let frame = state.frame;
  window.timestamps = {};
  const recordFrame = (next) => (timestamps[(frame = next).index] ??= [Date.now()]);
  Object.defineProperty(state, "frame", { get: () => frame, set: recordFrame });
  subscribe(["frame"], () => (timestamps[frame.index][1] ??= Date.now()));
}"""


@contextmanager
def open_page() -> Iterator[Page]:
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--enable-unsafe-swiftshader"]
        )
        yield chromium.new_page(viewport={"width": 1440, "height": 900})


def wait_for_frame(page: Page, index: int) -> None:
    page.locator(f"#frame-info[data-frame='{index}']").wait_for(state="attached", timeout=120_000)


def measure_page(
    page: Page, output_directory: Path, url: str, sender: Sender, frame: pw.Frame
) -> Iterator[Measurement]:
    model = pw.load_model("spheres")
    write_run(
        output_directory / "long.h5", model, analyze_item(model, make_hot_crystal(32)), 100_000, group=10_000
    ).finish()
    write_run(
        output_directory / "large.h5", model, analyze_item(model, make_hot_crystal(1_000_000)), 2, group=1
    ).finish()

    def open_run_page(run: str, index: int) -> None:
        page.goto(f"{url}#run={run}")
        wait_for_frame(page, index)

    yield Measurement(
        "page of a 100,000-frame run, first visit", measure_seconds(lambda: open_run_page("long", 99_999)), "s"
    )
    yield Measurement("page of million-particle frames", measure_seconds(lambda: open_run_page("large", 1)), "s")
    time.sleep(3)
    step_seconds = measure_seconds(lambda: (page.keyboard.press(","), wait_for_frame(page, 0)))
    yield Measurement("stepping to another million-particle frame", step_seconds, "s")

    open_run_page("live", sender.sent - 1)
    page.evaluate(TIMING_SCRIPT)
    delays = []
    for _ in range(7):
        time.sleep(1.5)  # software WebGL competes with the daemon for CPU
        send_time = time.time()
        sender.send(frame)
        time.sleep(0.3)
        wait_for_frame(page, sender.sent - 1)
        delays.append([timestamp - 1e3 * send_time for timestamp in page.evaluate(f"timestamps[{sender.sent - 1}]")])
    data_delay, view_delay = map(statistics.median, zip(*delays, strict=True))
    yield Measurement("send to the page's data, 100k particles", data_delay, "ms")
    yield Measurement("send to its views' update, in software WebGL", view_delay, "ms")


def run_viewers(url: str, is_enabled: Event) -> None:
    """Run five clients that each send the next request immediately."""

    def poll_feed() -> None:
        with connect_live_socket(url) as socket:
            while is_enabled.wait():
                socket.send('{"run": "live"}')
                socket.recv()

    for _ in range(5):
        threading.Thread(target=poll_feed).start()


def measure_viewer_overhead(url: str, sender: Sender, frame: pw.Frame, count: int) -> float:
    """Return the relative increase in ingestion time with five viewers, from alternating rounds."""

    def ingest_frames() -> None:
        for _ in range(count):
            sender.send(frame)
        sender.wait()

    spawn = multiprocessing.get_context("spawn")
    is_enabled = spawn.Event()
    viewers = spawn.Process(target=run_viewers, args=(url, is_enabled), daemon=True)
    viewers.start()
    is_enabled.set()
    time.sleep(3)
    durations = {True: 0.0, False: 0.0}
    for has_viewers in [True, False, False, True] * 2:
        is_enabled.set() if has_viewers else is_enabled.clear()
        durations[has_viewers] += measure_seconds(ingest_frames)
    viewers.kill()
    return durations[True] / durations[False] - 1


def measure_display_pixels() -> Iterator[Measurement]:
    pixels = make_packed_layer(600, 10)[0]
    images = {
        "600 x 600 image": Image(pixels),
        "600 x 600 video frame": Image(pixels, step=0),
        "4,200 x 4,200 image": Image(np.tile(pixels, (7, 7))),
        "40 x 600 x 600 stack": Image(np.tile(pixels, (40, 1, 1))),
        "40 x 600 x 600 stack of a time series": Image(np.tile(pixels, (40, 1, 1)), step=0),
    }
    for name, image in images.items():
        (seconds,) = measure_best_seconds(partial(encode_display_tiff, image))
        yield Measurement(f"display pixels of a {name}, time", 1e3 * seconds, "ms")
        yield Measurement(f"display pixels of a {name}, size", len(encode_display_tiff(image)) / 1e6, "MB")


def measure() -> Iterator[Measurement]:
    yield from measure_display_pixels()
    frame = make_hot_crystal(100_000)
    with run_daemon("--model", "spheres") as (endpoint, output_directory), Sender(endpoint, "live") as sender:
        url = (output_directory / "dashboard.url").read_text().strip()
        sender.send(frame)
        sender.wait()
        with open_page() as page:
            yield from measure_page(page, output_directory, url, sender, frame)
        for size, test_frame, count in ("100k", frame, 40), ("256", make_hot_crystal(256), 5000):
            overhead = 100 * measure_viewer_overhead(url, sender, test_frame, count)
            yield Measurement(f"ingestion slowed by five viewers, frames of {size}", overhead, "%")
