"""The overlay of images, movies and stacks, in real Chromium."""

import re
import tarfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import phasewatch as pw
from phasewatch.dashboard import serve_runs
from phasewatch.reporting.color_scales import CYCLIC_COLORS, SEQUENTIAL_COLORS
from phasewatch.reporting.palette import get_label_color
from phasewatch.stages.grains.stage import GrainStage
from phasewatch_schemas.frame import Image
from phasewatch_schemas.labels import Assemblies, Labels
from tests.dashboard.browser import (
    capture_pixels,
    decode_image,
    download_file,
    expect,
    expect_frame,
    find_label_pixels,
    record_canvas_calls,
    wait_for_paint,
)
from tests.dashboard.runs import PICTURE_MODEL, make_picture_result, write_movie
from tests.store.factories import MONOLAYER, write_run
from tests.support import wait_until

CANVAS = "#overlay-canvas"
SPHERES = np.array([[40, 30, 40], [120, 60, 52], [50, 80, 20]])  # x, y, z in nm; their radius is 16


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    directory = tmp_path_factory.mktemp("runs")

    def write_picture(name, image, frame, **options):
        labels = Labels(np.arange(len(frame), dtype=np.int8))
        write_run(directory / f"{name}.h5", [make_picture_result(image, frame, labels)], PICTURE_MODEL, True, **options)

    slices = np.arange(21)[:, None, None] * np.ones((100, 160))  # the brightness is the slice index
    write_picture("stack", Image(slices, (4, 1, 1)), pw.Frame(SPHERES, radii=[16] * 3))
    stripes = np.zeros((2400, 3000), np.uint8)
    stripes[:, ::2] = 255  # any reduction turns these gray
    discs = pw.Frame([[600, 600], [2400, 1800]], radii=[200, 200])
    write_picture("large", Image(stripes), discs)
    write_picture("labels", Image(stripes[:50, :50]), pw.Frame([[25, 25]], radii=[15]), labels_only=True)

    frame = pw.Frame([[20, 20], [60, 20], [100, 20]], radii=[15] * 3)
    values = {"psi6": [0, 0.5, 1], "orientation": [10, 20, 30], "neighbor_count": [5, 6, 7], "defect": [5, 0, 7]}
    columns = {f"particles/{name}": np.array(row) for name, row in (values | {"grain": [2, 1, 0]}).items()}
    result = make_picture_result(Image(np.zeros((40, 120))), frame, Labels(np.zeros(3, np.int8)))
    write_run(
        directory / "crystal.h5", [replace(result, columns=columns)], PICTURE_MODEL, True, columns=GrainStage.columns
    )

    square = np.float32([[10, 10], [30, 10], [30, 30], [10, 30]])
    assemblies = Assemblies(np.ones(1, np.int8), -np.ones(1), np.ones(1), *np.zeros((2, 1), bool), (square,))
    labels = Labels(np.zeros(0, np.int8), assembly=np.zeros(0, np.int32), assemblies=assemblies)
    result = make_picture_result(Image(np.zeros((40, 40))), pw.Frame(np.zeros((0, 2))), labels, MONOLAYER)
    write_run(directory / "outlines.h5", [result], MONOLAYER, True)

    write_movie(directory / "movie.h5")
    with tarfile.open(Path(__file__).parents[1] / "server/version1.tar.xz") as archive:
        (directory / "released.h5").write_bytes(archive.extractfile("watched/images.h5").read())
    with serve_runs(directory, "127.0.0.1:0") as url:
        yield url


def open_overlay(page, url, fragment):
    page.goto(f"{url}#{fragment}")
    expect(page.locator("#title")).to_have_text(re.match(r"run=(\w+)", fragment)[1])
    expect(page.locator(CANVAS)).to_be_visible()
    wait_for_paint(page)  # the other panels change the overlay's size and position


def find_center(page, selector, label):
    return np.mean(wait_until(lambda: find_label_pixels(page, selector, label).tolist(), f"label {label}"), axis=0)


def test_stack_has_a_slider_side_views_and_true_sizes(page, url):
    open_overlay(page, url, "run=stack&markers=discs&slices=159,0,10")
    texts = record_canvas_calls(page, "fillText")
    expect(page.locator("#slice-text")).to_have_text("11 of 21")
    first, second = (find_center(page, CANVAS, label) for label in (0, 1))
    scale = (second - first)[0] / 80  # pixels per nm
    box = page.locator(CANVAS).bounding_box()

    def measure_radii():
        pixels = [find_label_pixels(page, CANVAS, label) for label in range(3)]
        return [np.ptp(each[:, 0]) / 2 / scale if len(each) else 0 for each in pixels]

    def measure_background():
        return capture_pixels(page, CANVAS)[int(first[1] - box["y"]), int(100 * scale), 0]

    assert measure_radii() == pytest.approx([16, np.sqrt(16**2 - 12**2), 0], abs=0.5)
    assert measure_background() == pytest.approx(255 * 10 / 20, abs=2)
    page.locator("#slice").fill("12")
    page.locator("#overlay").press("PageDown")
    expect(page.locator("#slice-text")).to_have_text("14 of 21")
    assert measure_radii() == pytest.approx([np.sqrt(16**2 - 12**2), 16, 0], abs=0.5)
    assert measure_background() == pytest.approx(255 * 13 / 20, abs=2)

    page.mouse.click(*second)
    wait_until(lambda: "zy at x = 120 nm" in texts(CANVAS), "the side views through the second sphere")
    assert {"xy at z = 52 nm", "xz at y = 60 nm"} <= set(texts(CANVAS))
    expect(page).to_have_url(re.compile("particleId=1&slices=120,60,13"))
    offsets = (find_label_pixels(page, CANVAS, 1) - second) / scale
    beside, below = offsets[offsets[:, 0] > 20].mean(axis=0), offsets[offsets[:, 1] > 20].mean(axis=0)
    # Each side view starts after the rest of the xy section and a gap, and z counts from the first slice's center.
    assert beside == pytest.approx([39.5 + 8 / scale + 2 + 52, 0], abs=1)
    assert below == pytest.approx([0, 39.5 + 20 / scale + 2 + 52], abs=1)


def test_3d_view_of_a_stack_is_oriented_like_its_sections(page, url):
    open_overlay(page, url, "run=stack&size=0.4")
    for key, axes in {"Escape": [0, 1], "x": [2, 1], "y": [0, 2], "z": [0, 1]}.items():  # first the initial view
        page.locator("#scene").press(key)
        drawn = np.array([find_center(page, "#scene", label) for label in range(3)])
        drawn, expected = drawn[1:] - drawn[0], (SPHERES[1:] - SPHERES[0])[:, axes]
        tolerance = 0.2 if key == "Escape" else 0.02
        assert drawn / np.linalg.norm(drawn) == pytest.approx(expected / np.linalg.norm(expected), abs=tolerance)


def test_markers_follow_the_chips_and_a_large_image_has_full_resolution(page, url):
    open_overlay(page, url, "run=large")
    texts = record_canvas_calls(page, "fillText")
    assert all(len(find_label_pixels(page, CANVAS, label)) > 100 for label in (0, 1))
    page.locator("#legend").get_by_role("button", name="b 50").click()
    assert [len(find_label_pixels(page, CANVAS, label)) > 0 for label in (0, 1)] == [True, False]
    saved = decode_image(download_file(page, "#overlay-png"))
    assert saved.shape[1] == 2 * page.locator(CANVAS).bounding_box()["width"]
    assert (np.ptp(saved[:-80], axis=2) > 100).sum() > 400
    page.select_option("#markers", "none")
    assert not len(find_label_pixels(page, CANVAS, 0))
    assert not texts(CANVAS)  # no scale bar without a scale

    def has_stripes():
        row = capture_pixels(page, CANVAS)[100, :, 0]
        return min(np.mean(row < 30), np.mean(row > 225)) > 0.4

    assert not has_stripes()
    expect(page).to_have_url(re.compile("hidden=-2,1&markers=none"))
    page.goto(page.url + "&overlayView=32,0.5,0.5,0.5")
    wait_for_paint(page)
    page.locator("#overlay").evaluate(  # both keys precede the next paint
        "area => ['+', 'ArrowRight'].forEach((key) => area.dispatchEvent(new KeyboardEvent('keydown', { key })))"
    )
    wait_until(has_stripes, "single pixels")
    expect(page).to_have_url(re.compile(r"overlayView=40,0\.501"))


def test_crystal_columns_color_the_overlay(page, url):
    open_overlay(page, url, "run=crystal&markers=discs")
    five, six, seven = map(get_label_color, (23, 0, 1))
    for name, key, colors in [
        ("psi6", "01", SEQUENTIAL_COLORS[::3]),
        ("orientation", "060", CYCLIC_COLORS[1:4]),
        ("neighbor_count", "567", [five, six, seven]),
        ("defect", "57", [five, get_label_color(-2), seven]),
        ("grain", "012", [get_label_color(label) for label in (2, 1, 0)]),
    ]:
        page.select_option("#overlay-coloring", label=name)
        expect(page.locator("#overlay-key")).to_have_text(name + key)

        def has_colors(colors=colors):
            pixels = capture_pixels(page, CANVAS)
            drawn = pixels[len(pixels) // 2, pixels.shape[1] * np.array([1, 3, 5]) // 6, ::-1]
            return np.allclose(drawn, [list(bytes.fromhex(color[1:])) for color in colors], atol=4)

        wait_until(has_colors, f"the colors of {name}")


def test_movie_shows_trails_and_a_directed_path(page, url):
    open_overlay(page, url, "run=movie&frame=4&coloring=:track")
    expect(page.locator("#overlay-key")).to_have_text("track012")
    expect(page.locator("#overlay-note")).to_contain_text("A dot marks an uncertain class")
    scale = page.locator(CANVAS).bounding_box()["height"] / 100
    trail = wait_until(lambda: find_label_pixels(page, CANVAS, 1).tolist(), "the second particle's color")
    assert np.ptp(trail, axis=0) / scale == pytest.approx([4 * 12 + 3, 2 * 3], abs=1)
    rotations, texts = (record_canvas_calls(page, name) for name in ("rotate", "fillText"))
    page.mouse.click(*(np.max(trail, axis=0) - 3 * scale))
    wait_until(lambda: {"frame 0", "frame 4"} <= set(texts(CANVAS)), "frame numbers on the path")
    assert set(rotations(CANVAS)) == {0}  # the arrowheads point along +x
    page.keyboard.press("Escape")
    page.locator("#timeline").fill("0")
    expect_frame(page, 0)
    wait_until(lambda: np.ptp(find_label_pixels(page, CANVAS, 1)[:, 0]) < 8 * scale, "no trail in the first frame")


def test_outlines_follow_the_chips(page, url):
    open_overlay(page, url, "run=outlines")
    extent = np.ptp(find_label_pixels(page, CANVAS, 1), axis=0)
    assert extent == pytest.approx([page.locator(CANVAS).bounding_box()["width"] / 2] * 2, abs=3)
    page.locator("#legend").get_by_role("button", name="dimer").click()
    assert not len(find_label_pixels(page, CANVAS, 1))


def test_runs_without_display_pixels_show_the_drawn_overlay(page, url):
    for name in "released", "labels":
        open_overlay(page, url, f"run={name}&frame=0")
        expect(page.locator("#overlay-note")).to_have_text("Only the drawn overlay is stored.")
        expect(page.locator("#markers")).to_be_disabled()
        assert len(find_label_pixels(page, CANVAS, 0)) > 50
        assert download_file(page, "#overlay-png").startswith(b"\x89PNG")
