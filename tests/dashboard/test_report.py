import re
from dataclasses import replace
from html import unescape

import numpy as np
import pytest

from phasewatch.dashboard import report_figures, series_figures
from phasewatch.dashboard.figure_options import FigureOptions
from phasewatch.dashboard.report import write_report
from phasewatch.reporting.palette import get_label_color
from phasewatch.store import RunWriter, make_failed_result, open_run
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.labels import Event
from tests.dashboard.expected import EVENT_TEXTS
from tests.dashboard.runs import PNG, write_discovery_run, write_movie, write_ramp, write_session
from tests.store.factories import MONOLAYER, FakeModel, make_image_result, make_result, write_run
from tests.support import run_command


def test_report_is_self_contained_and_escapes_names(tmp_path):
    classes = "<script>alert(1)</script>", r"_$\broken$"
    with RunWriter.create(tmp_path / "<b>.h5", FakeModel(classes)) as writer:
        for result in make_result(0), make_failed_result('"><img src=x>', "a.dump"), make_result(2), make_result(3):
            writer.append(result)
        writer.add_events([Event("transition", *classes, 2, 3)])
        writer.commit()
    process = run_command("report", writer.path)
    assert process.returncode == 0, process.stderr
    page = (tmp_path / "<b>-report.html").read_text()
    assert not re.search(r"<script|<b>|<img src=x|(src|href)=\"(?!data:)", page)
    assert all(text in unescape(page) for text in (*classes, '"><img src=x>', "2 (step\xa020)", "4 (1 failed)"))
    directory = tmp_path / "<b>-report-figures"
    names = "shares", "largest-region", "map", "particles"
    assert {file.name for file in directory.glob("[!.]*")} == {
        f"{name}.{suffix}" for name in names for suffix in ("png", "svg")
    }
    assert get_label_color(1) in (directory / "shares.svg").read_text()


@pytest.mark.parametrize("outlines", [False, True])
def test_a_report_of_images_writes_every_overlay(tmp_path, outlines):
    results = [replace(make_image_result(seed, outlines), overlay=PNG) for seed in range(2)]
    directory = write_report(write_run(tmp_path / "a.h5", results, MONOLAYER), tmp_path / "a.html")
    assert {file.name: file.read_bytes() for file in (directory / "overlays").iterdir()} == {
        "000000-0.png": PNG,
        "000001-1.png": PNG,
    }
    assert "Doubtful: blurred" in (tmp_path / "a.html").read_text()
    assert (directory / "sizes.png").exists()


@pytest.mark.parametrize(
    ("results", "options"),
    [([], {}), ([make_failed_result("bad")], {}), ([make_result(0, 1)], {}), ([make_result(0)], {"labels_only": True})],
)
def test_report_of_a_minimal_run(tmp_path, results, options):
    write_report(write_run(tmp_path / "a.h5", results, **options), tmp_path / "a.html")
    assert f"<td>Frames</td><td>{len(results)}" in (tmp_path / "a.html").read_text()


def test_report_replaces_only_its_own_files(tmp_path):
    run_path = write_run(tmp_path / "a.h5", [make_result(0)], labels_only=True)
    report_path, figure_path = tmp_path / "a.html", tmp_path / "a-figures/shares.png"
    figure_path.parent.mkdir()
    for foreign_path in report_path, figure_path:
        foreign_path.write_text("foreign")
        with pytest.raises(InputError, match=foreign_path.name):
            write_report(run_path, report_path)
        assert foreign_path.read_text() == "foreign"
        foreign_path.unlink()
        assert not report_path.exists() and not any(figure_path.parent.iterdir())
    write_report(run_path, report_path)
    report_path.unlink()
    write_report(run_path, report_path)
    figure_path.write_text("edited")
    with pytest.raises(InputError, match=r"shares\.png"):
        write_report(run_path, report_path)
    report_path.write_text("<style>body { color: #1c2330; max-width: 58rem; margin: 2rem auto }")  # as in version 0.1
    write_report(run_path, report_path)
    assert figure_path.read_bytes().startswith(b"\x89PNG")


def test_report_describes_every_event_kind(tmp_path):
    with RunWriter.create(tmp_path / "a.h5", FakeModel(("a", "b")), labels_only=True) as writer:
        for seed in range(3):
            writer.append(make_result(seed, scalars={"temperature": 100 * seed}))
        writer.add_events([Event(kind, "a", "b", 0, 2, 1) for kind in EVENT_TEXTS])
        writer.finish()
    assert (write_report(tmp_path / "a.h5", tmp_path / "a.html") / "curve-1.svg").exists()
    html = (tmp_path / "a.html").read_text()
    for kind, text in EVENT_TEXTS.items():
        assert re.search(f"{kind}</td><td>{text}.*1 \\(step\xa010\\).*temperature 100", html)


def test_failed_frames_are_gaps_and_a_nucleus_is_not_hidden(tmp_path):
    path = write_run(tmp_path / "a.h5", [make_result(0, 90), make_failed_result("bad"), make_result(2, 90)])
    with open_run(path) as run:
        *shares, failed = series_figures.plot_shares([run], FigureOptions()).axes[0].lines
        assert all(np.isnan(line.get_ydata()).tolist() == [False, True, False] for line in shares)
        assert (len(shares), failed.get_xdata().tolist()) == (3, [10])
        widths = report_figures.plot_particles(run, [0], [0]).axes[0].collections[0].get_widths()
        assert np.sum(widths > 5 * widths.min()) == np.sum(run.labels(0).label == 0)


def test_report_compares_runs_against_a_scalar(tmp_path):
    event = Event("transition", "solid", "=melt", 0, 2, 1)
    temperatures = {"heating": [300, 400, 500], "cooling": [500, 320, 350]}
    paths = [write_ramp(tmp_path / f"{name}.h5", values, event) for name, values in temperatures.items()]
    svg = (write_report(paths[0], tmp_path / "a.html", paths[1:]) / "comparison.svg").read_text()
    assert all(f"<!-- {text} -->" in svg for text in ("temperature", "cooling", "cooling: transition at 320"))
    assert re.search("Events of cooling.*temperature 320", (tmp_path / "a.html").read_text(), re.DOTALL)
    with open_run(paths[0]) as heating, open_run(paths[1]) as cooling:
        lines = series_figures.plot_shares([heating, cooling], FigureOptions(axis=":temperature")).axes[0].lines
    assert [line.get_marker() for line in lines[-4:]] == ["", "", "o", "o"]  # points only against a fluctuating axis
    with pytest.raises(InputError, match="no axis 'pressure'; it has frame, step, time, temperature"):
        write_report(paths[0], tmp_path / "a.html", axis="pressure")


def test_pooled_shares_are_weighted_by_particle_count(tmp_path):
    results = [make_result(0, 1), make_result(1, 999)]
    write_report(write_run(tmp_path / "a.h5", results, labels_only=True), tmp_path / "a.html")
    share = np.mean(np.concatenate([result.labels.label for result in results]) == 0)
    assert f"<td>fcc</td><td>{share:.1%}" in (tmp_path / "a.html").read_text()


def test_report_of_a_session_has_both_units_and_a_row_for_each_image(tmp_path):
    directory = write_report(write_session(tmp_path / "a.h5"), tmp_path / "a.html")
    assert "diameter (px)" in (directory / "sizes.svg").read_text()
    assert "diameter (nm)" in (directory / "sizes-nm.svg").read_text()
    html = (tmp_path / "a.html").read_text()
    assert re.search(r"Last written</td><td>\d{4}-", html)
    assert re.search(r"<td>0</td><td>monday_sample_0_magnified.tif</td><td>2.5</td><td>2</td><td>nm</td><td>\d", html)
    assert "<td>48</td><td>monday_sample_48" in html


def test_report_names_the_model_and_shows_discoveries_and_motion(tmp_path):
    write_discovery_run(tmp_path / "a.h5")
    write_report(tmp_path / "a.h5", tmp_path / "a.html")
    html = (tmp_path / "a.html").read_text()
    assert "<td>Model</td><td>spheres (SHA" in html and "discovery_1. Discovered at frame: 1" in html
    with open_run(write_movie(tmp_path / "movie.h5")) as run:
        track_axes, msd_axes, _ = report_figures.plot_motion(run).axes
    assert len(track_axes.collections[0].get_segments()) == 3 * 4
    assert track_axes.lines[0].get_xdata().tolist() == [58] * 3  # the ends
    np.testing.assert_allclose(msd_axes.lines[0].get_ydata(), (12 * np.arange(1, 5)) ** 2)


def test_a_report_cannot_replace_a_run(tmp_path):
    path = write_run(tmp_path / "a.h5", [])
    process = run_command("report", path, "-o", path)
    assert (process.returncode, "must end in .html" in process.stderr) == (2, True)
