import shutil
from urllib.parse import urlsplit

import pytest

from tests.dashboard.browser import PENDING_COUNTER_SCRIPT, expect, sync_playwright
from tests.support import require_dependency


@pytest.fixture(scope="module")
def browser():
    require_dependency(sync_playwright and shutil.which("chromium"), "playwright or chromium")
    expect.set_options(timeout=180_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--enable-unsafe-swiftshader"])


@pytest.fixture
def page(browser):
    page, errors = browser.new_page(viewport={"width": 1300, "height": 900}), []
    page.set_default_timeout(180_000)
    page.add_init_script(PENDING_COUNTER_SCRIPT)
    page.on("pageerror", lambda error: errors.append(error.stack))
    page.on("request", lambda request: urlsplit(request.url).hostname == "127.0.0.1" or errors.append(request.url))
    yield page
    page.close()
    assert not errors
