"""The page in real Chromium, with a real daemon."""

import os
import re
import shlex
import sys
import threading
import tomllib
from contextlib import contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import cv2
import numpy as np

import phasewatch as pw
from phasewatch.dashboard import serve_dashboard
from phasewatch.reporting.palette import get_label_color, parse_hex_color
from phasewatch.server.daemon import Daemon
from phasewatch.store import RunWriter, make_failed_result
from phasewatch_client import Sender
from phasewatch_schemas.config import Config, ModelConfig
from phasewatch_schemas.labels import UNKNOWN, Event
from phasewatch_schemas.watch import WatchConfig
from tests.dashboard.browser import (
    drag_lasso,
    expect,
    expect_frame,
    find_color_pixels,
    find_label_pixels,
    wait_for_paint,
)
from tests.dashboard.expected import EVENT_TEXTS
from tests.imaging.micrographs import make_scene
from tests.server.daemons import load_quartz_frames, make_endpoint
from tests.store.factories import ADDED_COLUMNS, FakeModel, add_values, make_result, write_run
from tests.support import run_command, wait_until


@contextmanager
def open_daemon_page(page, tmp_path, **config):
    with (
        Daemon(Config(out=str(tmp_path / "out"), **config)) as daemon,
        serve_dashboard(daemon.out, list_statuses=daemon.list_run_statuses, get_status=daemon.get_status) as url,
    ):
        page.goto(url)
        expect(page.get_by_text("No runs yet") if config["listen"] else page.locator("#title")).to_be_visible()
        yield


def test_live_simulation_in_every_view(page, tmp_path):
    frames, endpoint = load_quartz_frames()[50:130], make_endpoint()
    alpha, beta = map(pw.load_model("silica").classes.index, ("alpha_quartz", "beta_quartz"))
    with (
        open_daemon_page(page, tmp_path, listen=[endpoint], models={"m": ModelConfig("silica")}),
        Sender(endpoint, "q") as sender,
    ):
        sender.send(frames[0])
        expect(page.locator(".card")).to_contain_text(re.compile(r"frames/s.*lag.*beta_quartz.*No events"))
        page.locator(".card").click()
        expect_frame(page, 0)
        wait_until(lambda: len(find_label_pixels(page, "#scene", beta)) > 3000, "beta quartz in 3D")
        for frame in frames[1:]:
            sender.send(frame)
        expect_frame(page, 79)
        expect(page.locator("#events")).to_contain_text(re.compile("Transition.*beta_quartz → alpha_quartz"))
        for view in "#scene", "#map", "#chart":
            wait_until(lambda view=view: len(find_label_pixels(page, view, alpha)) > 200, f"alpha quartz in {view}")

        page.locator("#events button").click()
        expect_frame(page, pw.open_run(tmp_path / "out/q.h5").events[0].onset)
        page.locator("#timeline").fill("3")
        expect_frame(page, 3)
        sender.send(pw.Frame(np.full((3, 3), np.nan), species=["Si"] * 3))
        expect(page.locator("#metrics")).to_contain_text("1 failed")
        expect_frame(page, 3)
        page.keyboard.press("f")
        expect(page.locator("#note")).to_contain_text("Frame 80 failed")
        page.keyboard.press(",")
        expect_frame(page, 79)

        def select_left_half():
            """The map may still be refitted to the new class, which moves the points; the caller then retries."""
            page.keyboard.press("Escape")  # an earlier attempt's selection fades the other points
            if len(points := find_label_pixels(page, "#map", alpha)):
                drag_lasso(page, points.min(axis=0) - 5, (np.median(points[:, 0]), points[:, 1].max() + 5))
                wait_for_paint(page)
            return re.match(r"[2-9]\d selected", page.locator("#selection").text_content())

        pixel_count = len(find_label_pixels(page, "#scene", alpha))
        wait_until(select_left_half, "a selection")
        assert 0 < len(find_label_pixels(page, "#scene", alpha)) < 0.95 * pixel_count
        page.keyboard.press("Escape")
        expect(page.locator("#clear")).to_be_disabled()
        sphere_pixels = find_label_pixels(page, "#scene", alpha)
        page.mouse.click(*sphere_pixels[len(sphere_pixels) // 2])
        expect(page.locator("#selection")).to_contain_text(re.compile(r"Particle \d+: alpha.*path through 80 frames"))
        wait_until(lambda: len(find_label_pixels(page, "#map", beta)) > 20, "the path's start in beta quartz")

        expect(page.locator("#shown")).to_have_text("144 of 432 shown")
        for cut in "z", "radial":
            page.select_option("#cut", label=cut)
            expect(page.locator("#shown")).to_have_text(re.compile(r"^\d\d of 432"))
        page.select_option("#coloring", "novelty")
        expect(page.locator("#color-key")).to_contain_text("novelty")
        page.locator("#legend").get_by_role("button", name="alpha_quartz").click()
        expect(page.locator("#shown")).to_have_text("0 of 432 shown")


def test_following_the_empty_page_stores_frames(page, tmp_path):
    endpoint = make_endpoint() + " and a space"
    rows = "".join(f"{index} 1 {x} {y} {z}\n" for index, (x, y, z) in enumerate(np.ndindex(4, 4, 4)))
    header = "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n64\nITEM: BOX BOUNDS pp pp pp\n" + "0 4\n" * 3
    (tmp_path / "run.dump").write_text(f"{header}ITEM: ATOMS id type x y z\n{rows}")
    models = {"mine": ModelConfig("spheres"), "other": ModelConfig("silica")}
    with open_daemon_page(page, tmp_path, listen=[endpoint], models=models):
        expect(page.locator("#empty")).to_contain_text("models: mine, other")
        expect(page.locator("#usage-python")).to_contain_text(f'to="{endpoint}", run="quench", model="mine"')
        program, *arguments = shlex.split(page.locator("#usage-command").text_content())
        process = run_command(*arguments, cwd=tmp_path)
        assert (program, process.returncode) == ("phasewatch", 0), process.stderr
        expect(page.locator(".card")).to_contain_text("1 frame")
        assert pw.open_run(tmp_path / "out/run.h5").count_rows().tolist() == [64]


def test_watched_directory(page, tmp_path):
    directory = tmp_path / "scope"
    directory.mkdir()
    cv2.imwrite(str(directory / "first.png"), make_scene(14)[0])
    with open_daemon_page(page, tmp_path, listen=[], watch=[WatchConfig(str(directory), "monolayer", settle=0.2)]):
        page.goto(page.url.partition("#")[0] + "#run=scope")
        expect(page.locator("#counts")).to_contain_text("isolated22dimer12chain13cluster13")
        expect(page.locator("#histograms canvas")).to_have_count(2)
        wait_until(lambda: len(find_label_pixels(page, "#overlay", 1)) > 100, "the dimer's rings")
        cv2.imwrite(str(directory / "<i>blank.png"), np.zeros((64, 64), np.uint8))
        expect(page.locator("#strip button")).to_have_text(["first.png", "<i>blank.pngdoubtful"])
        expect(page.locator("#doubt")).to_contain_text("Doubtful")
        page.select_option("#scope", "run")
        expect(page.locator("#counts")).to_contain_text("2 images")
        page.locator("#strip button").first.click()
        expect(page.locator("#image-name")).to_have_text("first.png")
        (directory / "first.png").rename(directory / "<b>renamed.png")
        expect(page.locator("#strip button").first).to_have_text("<b>renamed.png")
        expect(page.locator("#image-name")).to_have_text("<b>renamed.png")
        page.check("#flagged")
        expect(page.locator("#strip button")).to_have_count(1)


def test_unknown_particles_of_a_stack_have_their_color_in_the_counts(page, tmp_path):
    write_run(tmp_path / "a.h5", [replace(make_result(1, 30), pixel_nm=30.0, is_image=True)], finish=True)
    with serve_dashboard(tmp_path) as url:
        page.goto(url)
        swatch = page.locator("#counts tr", has_text="unknown").locator(".swatch")
        expect(swatch).to_have_css("background-color", f"rgb{parse_hex_color(get_label_color(UNKNOWN))}")


def test_escaping_and_keyboard_navigation_in_a_narrow_window(page, tmp_path):
    name = "<img src=x onerror=alert(1)>&#" + "long" * 20
    with RunWriter.create(tmp_path / f"{name}.h5", FakeModel((name, "b"))) as writer:
        for result in make_failed_result(name, name), make_result(1, 30), make_result(2, 30):
            writer.append(result)
        writer.add_events([Event("transition", "b", name, 0, 1)])
        writer.commit()
    page.set_viewport_size({"width": 380, "height": 700})
    with serve_dashboard(tmp_path) as url:
        page.goto(url)  # the only run opens automatically
        expect_frame(page, 2)
        expect(page.locator("#map-x option")).to_have_count(3)
        focused_ids = set()
        for _ in range(40):
            page.keyboard.press("Tab")
            focused_ids.add(page.evaluate("document.activeElement.id"))
        assert focused_ids >= {"play", "timeline", "follow", "map", "map-x", "particle-id", "scene", "cut", "coloring"}
        for key in "ArrowLeft", "Enter":
            page.locator("#map").press(key)
        expect(page.locator("#selection")).to_contain_text("path through 2 frames")
        page.keyboard.press("[")
        for selector in "#note", "#title", "#legend", "#events", "#frame-info":
            expect(page.locator(selector)).to_contain_text(name)
        assert page.evaluate("document.documentElement.scrollWidth") <= 380
        page.locator("#home").press("Enter")
        expect(page.locator(".card h2")).to_have_text(name)
        assert page.locator("img[src=x]").count() == 0


def test_zooming_into_and_playing_a_long_2d_run(page, tmp_path):
    write_run(tmp_path / "a.h5", [make_result(seed, 9, dimensions=2, cell=[1, 1]) for seed in range(3000)], finish=True)
    with serve_dashboard(tmp_path) as url:
        page.goto(url + "#run=a&frame=7")
        expect_frame(page, 7)
        expect(page.locator("#chart-hint")).to_contain_text("Means of 3 frames")
        wait_for_paint(page)
        box = page.locator("#chart .u-over").bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + 50
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(x + box["width"] / 10, y, steps=3)
        page.mouse.up()
        expect(page.locator("#chart-hint")).to_contain_text("Click to seek")
        expect_frame(page, 7)
        page.mouse.click(x, y)
        expect(page.locator("#frame-info")).to_have_attribute("data-frame", re.compile("^16[45][0-9]$"))
        page.locator("#timeline").fill("2980")
        page.get_by_role("button", name="Play").click()
        expect_frame(page, 2999)
        expect(page.locator("#play")).to_have_text("Play")
        wait_until(lambda: len(find_label_pixels(page, "#scene", 1)) > 100, "discs")


def test_page_reconnects_only_to_a_server_with_the_token(page, tmp_path):
    requested_paths = []

    class OtherHandler(BaseHTTPRequestHandler):
        def do_GET(self):
            requested_paths.append(self.path)
            self.send_error(404)

    path = write_run(tmp_path / "a.h5", [make_result(0)])
    with serve_dashboard(tmp_path) as url:
        page.goto(url)
        expect(page.locator("#map-x option")).to_have_count(3)
    expect(page.locator("#offline")).to_contain_text("connection to phasewatch is lost")
    with ThreadingHTTPServer(("127.0.0.1", urlsplit(url).port), OtherHandler) as other_server:
        threading.Thread(target=other_server.serve_forever).start()
        try:
            expect(page.locator("#offline")).to_contain_text("Another program")
        finally:
            other_server.shutdown()
    assert url[-32:] not in "".join(requested_paths)
    with RunWriter.resume(path) as writer, serve_dashboard(tmp_path):
        writer.append(make_result(1))
        writer.commit()
        expect_frame(page, 1)
        expect(page.locator("#offline")).to_be_hidden()


def test_columns_of_an_installed_stage_appear_on_the_page(page, tmp_path):
    example = Path(__file__).parents[2] / "examples/coordination"
    entry_point = tomllib.loads((example / "pyproject.toml").read_text())["project"]["entry-points"][
        "phasewatch.stages"
    ]
    (metadata := tmp_path / "example-1.dist-info").mkdir()
    (metadata / "METADATA").write_text("Name: example\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text(f"[phasewatch.stages]\ncoordination = {entry_point['coordination']}\n")
    positions = np.random.default_rng(0).random((3, 200, 3)) * 6
    lines = ["200\n\n" + "".join(f"C {x} {y} {z}\n" for x, y, z in frame) for frame in positions]
    (tmp_path / "gas.xyz").write_text("".join(lines))
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), str(example), *sys.path])}
    arguments = "spheres", tmp_path / "gas.xyz", "--analyse", "coordination", "-o", tmp_path / "a.h5"
    process = run_command("label", *arguments, env=environment)
    assert process.returncode == 0, process.stderr
    with pw.open_run(tmp_path / "a.h5") as run, serve_dashboard(tmp_path) as url:
        counts = run.read_column(2, "particles/coordination")
        page.goto(url)
        page.select_option("#coloring", label="coordination")
        expect(page.locator("#color-key")).to_have_text(f"coordination{counts.min()}{counts.max()}")
        wait_until(lambda: len(find_color_pixels(page, "#scene", "#2c728e", 12, 90)) > 100, "colormap colors")
        page.select_option("#curve", "mean_coordination")
        wait_for_paint(page)
        page.locator("#chart .u-over").hover(position={"x": 2, "y": 50})
        expect(page.locator(".tooltip")).to_contain_text(
            f"mean_coordination {run.read_value(0, 'mean_coordination'):.5g}"
        )


def test_categorical_columns_scalars_and_every_event_kind(page, tmp_path):
    with RunWriter.create(tmp_path / "a.h5", FakeModel(("a", "b")), columns=ADDED_COLUMNS) as writer:
        for seed in range(3):
            writer.append(add_values(make_result(seed, 4, scalars={"temperature": 100 * seed})))
        writer.add_events([Event(kind, "a", "b", 0, 2, 1) for kind in EVENT_TEXTS])
        writer.finish()
    with serve_dashboard(tmp_path) as url:
        page.goto(url + "#run=a&frame=1")
        expected = [re.compile(f"{text}.*midpoint 1.*temperature\\s100") for text in reversed(EVENT_TEXTS.values())]
        expect(page.locator("#events li")).to_have_text(expected)
        expect(page.locator("#curve")).to_contain_text("temperature")
        page.select_option("#coloring", label="grain")
        expect(page.locator("#color-key span")).to_have_text(["0", "1", "2", "3"])
        wait_until(lambda: len(find_label_pixels(page, "#scene", 2)) > 50, "the third color, which no class has")
