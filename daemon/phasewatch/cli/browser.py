"""Opens the dashboard in a local browser."""

import os
import sys
import webbrowser
from html import escape
from pathlib import Path


def open_browser(url: str, directory: Path) -> None:
    """Open `url` through a private file in `directory`, because other users can read a browser's command line."""
    has_display = sys.platform == "darwin" or os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"}
    if has_display and sys.stdout.isatty():
        redirect = directory.absolute() / "dashboard.html"
        redirect.touch(0o600)
        redirect.write_text(f'<meta http-equiv="refresh" content="0;url={escape(url)}">', "utf-8")
        webbrowser.open(redirect.as_uri())
