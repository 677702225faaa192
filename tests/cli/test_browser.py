import sys
import webbrowser

import pytest

from phasewatch.cli.browser import open_browser

URL = "http://127.0.0.1:1/?token=secret"


@pytest.fixture
def opened_urls(monkeypatch):
    urls = []
    monkeypatch.setattr(webbrowser, "open", urls.append)
    monkeypatch.setenv("DISPLAY", ":0")
    return urls


def test_token_reaches_the_browser_only_through_a_private_file(opened_urls, tmp_path, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    open_browser(URL, tmp_path)
    (redirect,) = tmp_path.iterdir()
    assert opened_urls == [redirect.as_uri()]
    assert URL in redirect.read_text() and redirect.stat().st_mode & 0o077 == 0


def test_no_browser_opens_without_a_terminal(opened_urls, tmp_path, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: False)
    open_browser(URL, tmp_path)
    assert not opened_urls and not list(tmp_path.iterdir())
