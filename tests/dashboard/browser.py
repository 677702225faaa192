"""Helpers for the tests in Chromium."""

import csv
import io
from pathlib import Path

import cv2
import numpy as np

from phasewatch.reporting.palette import get_label_color, parse_hex_color
from tests.support import wait_until

try:
    from playwright.sync_api import expect, sync_playwright
except ImportError:
    expect = sync_playwright = None

# Counts the page's requests, image decodings and view throttles in progress. Longer timers do not affect the layout.
PENDING_COUNTER_SCRIPT = """
window.pendingCount = 0;
const countPending = (promise) => {
  pendingCount++;
  return promise.finally(() => pendingCount--);
};
for (const [owner, name] of [
  [window, "fetch"], [window, "createImageBitmap"], [HTMLImageElement.prototype, "decode"],
  [Response.prototype, "json"], [Response.prototype, "arrayBuffer"],
]) {
  const original = owner[name];
  owner[name] = function (...args) { return countPending(original.apply(this, args)); };
}
const originalSetTimeout = setTimeout;
window.setTimeout = (callback, delayMs) => {
  if (delayMs <= 300) countPending(new Promise((resolve) => originalSetTimeout(resolve, delayMs)));
  return originalSetTimeout(callback, delayMs);
};
"""


def expect_frame(page, index):
    expect(page.locator("#frame-info")).to_have_attribute("data-frame", str(index))


def wait_for_paint(page):
    """Wait until the views have fetched and drawn the page's current state, which takes a chain of animation frames."""
    is_idle = """async () => {
      for (let i = 0; i < 4; i++) if (await new Promise(requestAnimationFrame) && window.pendingCount) return false;
      return true;
    }"""
    wait_until(lambda: page.evaluate(is_idle), "an idle page")


def decode_image(data):
    return cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR)


def capture_pixels(page, selector):
    wait_for_paint(page)
    return decode_image(page.locator(selector).screenshot())


def record_canvas_calls(page, method):
    """Return a function that lists the first argument of each call of `method` on the canvas at a selector."""
    page.evaluate(
        """(method) => {
          const { prototype } = CanvasRenderingContext2D, original = prototype[method];
          prototype[method] = function (...args) {
            (this.canvas[`${method}Calls`] ??= []).push(args[0]);
            original.apply(this, args);
          };
        }""",
        method,
    )
    return lambda selector: page.locator(selector).evaluate(f"canvas => canvas.{method}Calls ?? []")


def download_file(page, selector):
    with page.expect_download() as download:
        page.locator(selector).click()
    return Path(download.value.path()).read_bytes()


def download_rows(page, selector):
    return list(csv.DictReader(io.StringIO(download_file(page, selector).decode())))


def find_color_pixels(page, selector, color, hue_tolerance=3, min_saturation=170):
    """Return the page coordinates at which `selector` has the hue of `color`."""
    image = capture_pixels(page, selector)
    hue, saturation, _ = cv2.split(cv2.cvtColor(image, cv2.COLOR_BGR2HSV).astype(np.int16))
    expected_hue = int(cv2.cvtColor(np.uint8([[parse_hex_color(color)]]), cv2.COLOR_RGB2HSV)[0, 0, 0])
    box = page.locator(selector).bounding_box()
    matches = (abs(hue - expected_hue) < hue_tolerance) & (saturation > min_saturation)
    return np.argwhere(matches)[:, ::-1] + (box["x"], box["y"])


def find_label_pixels(page, selector, label):
    return find_color_pixels(page, selector, get_label_color(label))


def drag_lasso(page, low, high):
    page.mouse.move(*low)
    page.mouse.down()
    for corner in (high[0], low[1]), high, (low[0], high[1]):
        page.mouse.move(*corner)
    page.mouse.up()
