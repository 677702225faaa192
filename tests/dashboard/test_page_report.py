"""Reports, as real Chromium renders them."""

import re
from dataclasses import replace

import numpy as np

import phasewatch as pw
from phasewatch.dashboard.report import write_report
from phasewatch.store import RunWriter, make_failed_result
from phasewatch_schemas.labels import Event, Summary
from tests.dashboard.browser import expect, find_color_pixels, find_label_pixels
from tests.dashboard.runs import write_ramp, write_session
from tests.store.factories import make_result


def open_report(page, run_path, *compared_paths):
    write_report(run_path, report_path := run_path.with_suffix(".html"), compared_paths)
    page.set_content(report_path.read_text())  # returns after the images have loaded


def expect_row(page, *cells):
    expect(page.locator("tr").filter(has_text=re.compile(f"^{''.join(map(re.escape, cells))}"))).to_have_count(1)


def make_nucleus_result(model, index, side):
    """A cubic grid of fluid, in which the particles within 2.5 of the center are fcc."""
    positions = np.array(list(np.ndindex(side, side, side)), np.float32)
    is_fcc = np.linalg.norm(positions - positions.mean(axis=0), axis=1) < 2.5
    label = np.where(is_fcc, 0, model.classes.index("fluid")).astype(np.int8)
    labels = make_result(index, len(label), model).labels
    return replace(
        make_result(index),
        frame=pw.Frame(positions, step=index, source="<b>quench.dump"),
        labels=replace(labels, label=label),
        summary=Summary(np.bincount(label, minlength=len(model.classes)) / len(label), 0.0, len(label), 0),
    )


def test_report_of_a_simulation(page, tmp_path):
    model = pw.load_model("spheres")
    with RunWriter.create(tmp_path / "a.h5", model) as writer:
        for index, side in enumerate([2, 12, None, 12, 12]):
            writer.append(make_nucleus_result(model, index, side) if side else make_failed_result("truncated"))
        writer.add_events([Event("novelty", "", "unknown", 0, 0), Event("nucleation", "", "fcc", 4, 4)])
        writer.finish()
    open_report(page, tmp_path / "a.h5")
    expect_row(page, "Model", "spheres (SHA")
    expect_row(page, "Source", "<b>quench.dump")
    expect_row(page, "fcc", f"{(8 + 3 * 56) / (8 + 3 * 12**3):.1%}", "100.0%")  # the mean of the frames is 27%
    expect_row(page, "novelty", "many particles are unknown")
    expect_row(page, "nucleation", "fcc", "4 (step")

    chart = "img[alt^='Share of each']"
    crosses, line = find_color_pixels(page, chart, "#a32114"), find_label_pixels(page, chart, 0)
    cross_x, cross_y = crosses[0]  # the top one is on the axis, above that of the legend
    offsets = line[line[:, 1] < cross_y + 5, 0] - cross_x
    assert offsets.min() < 0 < offsets.max() and abs(offsets).min() > 150

    # The last frame is in the right half, and the legend's fcc in the left.
    assert np.sum(find_label_pixels(page, "img[alt^='The analysed particles']", 0)[:, 0] > 700) > 2000


def test_report_compares_runs_against_temperature(page, tmp_path):
    event = Event("transition", "solid", "=melt", 0, 2, 1)
    paths = [write_ramp(tmp_path / f"{first}.h5", range(first, first + 300, 100), event) for first in (300, 700)]
    open_report(page, *paths)
    expect(page.locator("td").get_by_text("temperature")).to_have_text(["temperature 400", "temperature 800"])
    x = np.unique(find_label_pixels(page, "img[alt^='Shares against temperature']", 0)[:, 0])
    assert np.ptp(x) > 600 and np.diff(x).max() > 100  # the runs' temperature ranges are disjoint


def test_report_of_a_session(page, tmp_path):
    open_report(page, write_session(tmp_path / "<i>.h5"))
    expect(page.locator("h1")).to_have_text("<i>")
    for text in "Last written", "Model", "Source", "Pixel (nm)", "D50", "All particles":
        expect(page.locator("th, td").get_by_text(text, exact=True)).to_be_visible()
    expect_row(page, "0", "monday_sample_0_magnified.tif", "2.5", "2", "nm")
    expect_row(page, "48", "monday_sample_48_magnified.tif", "2", "px")
    widths = page.locator("img").evaluate_all("images => images.map((image) => image.naturalWidth)")
    assert len(widths) > 10 and all(widths)
    assert page.locator("table").evaluate_all("tables => tables.every((t) => t.scrollWidth <= t.clientWidth)")
