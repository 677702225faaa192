import numpy as np
import pytest

from phasewatch import InputError
from phasewatch.reporting.page import Page
from phasewatch.reporting.palette import CLASS_COLORS, parse_hex_color

VERSION_1_HEAD = """<!doctype html><html lang="en"><meta charset="utf-8"><title>run</title><style>
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2330; max-width: 58rem; margin: 2rem auto; padding: 0 1rem }"""


def test_text_is_escaped_in_every_element(tmp_path):
    text = '"><script>{{ 1 }}\udcff'
    page = Page(text)
    page.add_heading(text)
    page.add_text(text)
    page.add_table([[text]], [text])
    page.add_image(b"", text)
    page.save(tmp_path / "page.html")
    html = (tmp_path / "page.html").read_text()
    assert "<script>" not in html
    assert html.count(r"&#34;&gt;&lt;script&gt;{{ 1 }}\udcff") == 8


def test_only_a_report_is_replaced(tmp_path):
    path = tmp_path / "page.html"
    path.write_text(VERSION_1_HEAD)
    Page("first").save(path)
    Page("second").save(path)
    assert "<h1>second</h1>" in path.read_text()
    path.write_text("<!doctype html>thesis")
    with pytest.raises(InputError, match="not a phasewatch report"):
        Page("third").save(path)
    assert path.read_text() == "<!doctype html>thesis"


def test_class_colors_are_distinct_and_contrast_with_white():
    linear = ((np.array([parse_hex_color(color) for color in CLASS_COLORS]) / 255 + 0.055) / 1.055) ** 2.4
    assert len(set(CLASS_COLORS)) >= 21
    assert np.min(1.05 / (linear @ [0.2126, 0.7152, 0.0722] + 0.05)) >= 2.2
