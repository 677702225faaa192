"""Helpers shared by the tests of several packages."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

PROGRAM = Path(sys.executable).parent / "phasewatch"


def require_dependency(is_installed, name):
    """Skip the test if the dependency is missing, but fail in CI, which installs everything."""
    if not is_installed:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")


def run_command(*args, **options):
    return subprocess.run([PROGRAM, *map(str, args)], capture_output=True, text=True, timeout=600, **options)


def wait_until(condition, description, seconds=180):
    """Return the first truthy result of `condition()`."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        if result := condition():
            return result
        time.sleep(0.02)
    return pytest.fail(f"timed out after {seconds} s waiting for: {description}")
