"""Links, exports, comparisons and edge cases of the page, in real Chromium."""

import re
from dataclasses import replace

import numpy as np

from phasewatch.dashboard import serve_dashboard
from phasewatch.reporting.palette import get_label_color
from phasewatch.store import RunWriter, make_failed_result
from phasewatch_schemas.labels import Event
from phasewatch_schemas.status import RunStatus
from tests.dashboard.browser import (
    decode_image,
    download_file,
    download_rows,
    drag_lasso,
    expect,
    expect_frame,
    find_color_pixels,
    find_label_pixels,
    record_canvas_calls,
    wait_for_paint,
)
from tests.dashboard.runs import write_discovery_run, write_movie, write_nucleation, write_ramp, write_session
from tests.store.factories import FakeModel, make_result, write_run
from tests.support import wait_until


def download_colorful_fraction(page, selector):
    return np.mean(np.ptp(decode_image(download_file(page, selector)), axis=2) > 60)


def test_empty_page_without_a_daemon_gives_no_send_command(page, tmp_path):
    with serve_dashboard(tmp_path / "files") as url:
        page.goto(url)
        expect(page.locator("#empty")).to_contain_text("files has no run files")
        expect(page.locator("#usage-send")).to_be_hidden()


def test_failed_frames_frame_box_and_badge(page, tmp_path):
    results = [make_failed_result("bad") if 3 <= seed <= 7 else make_result(seed, 30) for seed in range(11)]
    write_run(tmp_path / "a.h5", results)
    with serve_dashboard(tmp_path, list_statuses=lambda: [RunStatus("a", "", "receiving")]) as url:
        page.goto(url + "#run=a&frame=9999")
        expect_frame(page, 10)
        expect(page.locator("#index")).to_have_value("10")
        expect(page.locator(".state")).to_have_text("receiving")
        wait_for_paint(page)
        box = page.locator("#chart .u-over").bounding_box()
        line_x, failed_x = (
            (find_color_pixels(page, "#chart", color)[:, 0] - box["x"]) / box["width"]
            for color in (get_label_color(0), "#a32114")
        )
        assert len(line_x) and not ((line_x > 0.22) & (line_x < 0.78)).any()
        assert set(np.round(10 * failed_x)) == {3, 4, 5, 6, 7}
        page.locator("#index").fill("9999")
        page.locator("#index").press("Enter")
        expect(page.locator("#index")).to_have_value("10")
        page.locator("#particle-id").fill("1e30")
        page.locator("#particle-id").press("Enter")
        wait_for_paint(page)
        expect(page.locator("#selection")).to_contain_text("Lasso particles")
        expect(page.locator("#problem")).to_be_hidden()
    expect(page.locator(".state")).to_have_text("offline")
    page.locator("#previous").click()
    wait_for_paint(page)
    expect(page.locator("#index")).to_have_value("10")


def test_last_frame_of_a_resumed_run(page, tmp_path):
    with RunWriter.create(tmp_path / "a.h5", FakeModel(), labels_only=True) as writer:
        for seed in range(3):
            writer.append(make_result(seed))
        writer.append(make_result(1), supersedes=1)
        writer.finish()
    with serve_dashboard(tmp_path) as url:
        page.goto(url)
        expect_frame(page, 2)
        page.goto(url + "#run=a&hidden=0")  # another link to the followed frame
        expect(page.locator("#show-all")).to_be_visible()
        expect(page.locator("#index")).to_have_value("2")


def test_link_restores_the_view_and_views_save_as_png(page, tmp_path):
    for name in "ab":
        write_run(tmp_path / f"{name}.h5", [make_result(seed, 60, cell=[1, 1, 1]) for seed in range(4)], finish=True)
    label = make_result(1, 60, cell=[1, 1, 1]).labels.label
    with serve_dashboard(tmp_path) as url:
        page.goto(url + "#run=a&frame=1")
        expect_frame(page, 1)
        expect(page.locator("#map-x option")).to_have_count(3)
        wait_for_paint(page)
        box = page.locator("#map .u-over").bounding_box()
        drag_lasso(page, (box["x"] + 2, box["y"] + 2), (box["x"] + box["width"] - 2, box["y"] + box["height"] - 2))
        page.locator("#legend").get_by_role("button", name="fcc").click()
        expect(page.locator("#selection")).to_have_text(f"{np.sum(label != 0)} selected")
        page.select_option("#cut", label="z")
        for key in "ArrowLeft", "+":
            page.locator("#scene").press(key)
        expect(page).to_have_url(re.compile(r"hidden=-2,0&cut=2&camera=[^&]+,1\.25&mapView=.+&lasso="))
        shown, pixels = page.locator("#shown").text_content(), find_label_pixels(page, "#scene", 1)
        page.reload()
        expect(page.locator("#shown")).to_have_text(shown)
        expect(page.locator("#selection")).to_have_text(f"{np.sum(label != 0)} selected")
        np.testing.assert_allclose(find_label_pixels(page, "#scene", 1).mean(axis=0), pixels.mean(axis=0), atol=0.5)
        assert download_colorful_fraction(page, "#scene-png") > 0.01
        expect(page.locator("#map-x option")).to_have_count(3)
        assert download_colorful_fraction(page, "#map-png") > 0.001
        page.locator("#scene-reset").click()
        page.locator("#show-all").click()
        expect(page.locator("#shown")).to_have_text("60 of 60 shown")
        page.select_option("#cut", label="x")
        texts = record_canvas_calls(page, "fillText")
        page.goto(url + "#run=b&camera=x&cut=9&particleId=3")
        expect(page.locator("#title")).to_have_text("b")
        expect(page.locator("#shown")).to_have_text("60 of 60 shown")
        expect(page.locator("#selection")).to_contain_text("path through 4 frames")
        wait_until(lambda: "frame 0" in texts("#map canvas"), "a frame number on the path")


def test_runs_are_compared_against_temperature_and_exported(page, tmp_path):
    write_ramp(tmp_path / "heating.h5", range(300, 1400, 100), Event("transition", "solid", "=melt", 4, 8, 6))
    write_ramp(tmp_path / "=cooling.h5", range(1300, 200, -100), Event("transition", "=melt", "solid", 7, 9, 8))
    with serve_dashboard(tmp_path) as url:
        page.goto(url + "#run=heating")
        page.select_option("#axis", label="temperature")
        texts = record_canvas_calls(page, "fillText")
        page.select_option("#compare", "=cooling")
        expect(page.locator("#compared")).to_contain_text("=cooling: dashed")
        wait_until(
            lambda: {"heating: transition", "=cooling: transition"} <= set(texts("#chart canvas")), "both events"
        )
        wait_for_paint(page)
        area = page.locator("#chart .u-over")
        area.click(position={"x": 0.2 * area.bounding_box()["width"], "y": 60})
        expect_frame(page, 2)
        expect(page.locator(".tooltip b")).to_have_text("Frame 2 · temperature 500")
        rows = [row for row in download_rows(page, "#shares-csv") if row["quantity"] == "share_solid"]
        shares = {(row["run"], row["temperature"]): float(row["value"]) for row in rows}
        assert (len(shares), shares["heating", "300"], shares["'=cooling", "300"]) == (22, 1, 0)
        svg = download_file(page, "#shares-svg").decode()
        assert all(
            f"<!-- {text} -->" in svg for text in ("temperature", "=cooling", "heating: transition at 900", "=melt")
        )
        expect(page).to_have_url(re.compile("axis=%3Atemperature&compare=%3Dcooling"))
        page.reload()
        expect(page.locator("#compared")).to_contain_text("=cooling: dashed")
        expect(page.locator("#axis")).to_have_value(":temperature")
        assert download_colorful_fraction(page, "#shares-png") > 0.001


def test_session_of_images(page, tmp_path):
    write_session(tmp_path / "a.h5")
    with serve_dashboard(tmp_path) as url:
        page.goto(url + "#run=a&frame=0&scope=run")
        expect(page.locator("#unit option")).to_have_text(["nm: 3 particles", "px: 144 particles"])
        expect(page.locator("#unit")).to_have_value("px")
        page.uncheck("#doubtful")
        expect(page.locator("#counts")).to_contain_text("47 images")
        rows = download_rows(page, "#sizes-csv")
        assert sum(int(row["count"]) for row in rows if row["quantity"] == "diameter_px") == 138
        cells = [tuple(row.values()) for row in rows]
        assert {("particles_dimer", "", "", "94"), ("assembly_size", "2", "2", "47")} <= set(cells)
        assert download_colorful_fraction(page, "#sizes-png") > 0.01
        assert b"diameter (px)" in download_file(page, "#sizes-svg")
        expect(page.locator("#strip .name").nth(12)).to_have_text(re.compile("^….*_12_"))
        expect(page.locator("#strip button")).to_have_count(41)
        page.locator("#strip button").last.scroll_into_view_if_needed()
        expect(page.locator("#strip button")).to_have_count(50)
        page.check("#flagged")
        for index in 10, 20, 49:
            page.locator("#next").click()
            expect_frame(page, index)
        page.select_option("#scope", "frame")
        expect(page.locator("#counts")).to_contain_text("This file failed")
        expect(page.locator("#overlay-error")).to_be_visible()


def test_class_cards_and_motion(page, tmp_path):
    classes = write_discovery_run(tmp_path / "a.h5")
    write_movie(tmp_path / "movie.h5")

    def wait_for_image(locator):
        wait_until(lambda: locator.evaluate("image => (image.scrollIntoView(), image.naturalWidth)"), "the image")

    with serve_dashboard(tmp_path) as url:
        page.goto(url + "#run=a")
        page.get_by_text("Classes and discoveries").click()
        expect(page.locator("#class-cards h3")).to_have_text([*classes[:-1], "discovery_1", classes[-1]])
        expect(page.locator("#class-cards article").nth(-2)).to_contain_text(re.compile("Discovered at frame: 1.*q6"))
        expect(page.locator("#class-cards article").first).to_contain_text(re.compile(r"fcc.*Coordination: 12.*q6: 0"))
        for image in page.locator("#class-cards img").first, page.locator("#class-cards img").nth(-2):
            wait_for_image(image)
        page.goto(url + "#run=movie")
        page.get_by_text("Tracks and mean squared displacement").click()
        wait_for_image(page.locator("#motion"))
        assert [float(row["msd"]) for row in download_rows(page, "#motion-csv")] == [144, 576, 1296, 2304]
        assert download_file(page, "#motion-png").startswith(b"\x89PNG")
        assert b"MSD" in download_file(page, "#motion-svg")
        expect(page).to_have_url(re.compile("isMotionOpen=true"))
        page.reload()
        wait_for_image(page.locator("#motion"))


def test_nucleus_growth_shows_size_and_composition(page, tmp_path):
    write_nucleation(tmp_path / "a.h5")
    with serve_dashboard(tmp_path) as url:
        page.goto(url)
        page.select_option("#quantity", label="Nucleus growth")
        expect(page.locator("#chart-hint")).to_contain_text("by class")
        counts = {}
        for row in download_rows(page, "#shares-csv"):
            counts.setdefault(row["quantity"], []).append(float(row["value"]))
        assert counts == {"nucleus_total": [0, 10, 20, 30], "nucleus_fcc": [0, 7, 14, 21], "nucleus_hcp": [0, 3, 6, 9]}
        fcc_top, hcp_top = (find_label_pixels(page, "#chart", label)[:, 1].min() for label in (0, 1))
        assert fcc_top < hcp_top - 20
        assert b"largest ordered cluster" in download_file(page, "#shares-svg")
        expect(page).to_have_url(re.compile("quantity=nucleus"))

        page.select_option("#coloring", "confidence")
        gradient = page.locator("#color-key .colorbar").evaluate("bar => getComputedStyle(bar).backgroundImage")
        colors = np.array(re.findall(r"rgb\((\d+), (\d+), (\d+)\)", gradient), float) / 255
        luminances = ((colors + 0.055) / 1.055) ** 2.4 @ [0.2126, 0.7152, 0.0722]
        assert len(colors) > 2 and (1.05 / (luminances + 0.05) > 2).all()  # WCAG's contrast ratio against white


def test_absent_classes_are_omitted_unless_a_compared_run_has_them(page, tmp_path):
    model = FakeModel(tuple("abcdefghij"))
    result = make_result(0, model=model, scalars={"temperature": 1})
    result = replace(result, summary=replace(result.summary, share=np.eye(10)[0], unknown=0.0))
    write_run(tmp_path / "a.h5", [result] * 2, model, finish=True)
    write_ramp(tmp_path / "b.h5", [1, 3, 2])
    with serve_dashboard(tmp_path) as url:
        page.goto(url + "#run=a")
        expect(page.locator("#absent")).to_have_text("10 other classes are absent")
        expect(page.locator("#legend button")).to_have_text(["a 100.0%"])
        page.select_option("#compare", "b")
        expect(page.locator("#compared")).to_have_text(re.compile("b: dashed .$"))
        expect(page.locator("#legend button")).to_contain_text(["a", "solid", "=melt"])
        page.select_option("#axis", label="temperature")
        expect(page.locator("#compared")).to_contain_text("b: dashed, hollow")  # its temperature fluctuates
