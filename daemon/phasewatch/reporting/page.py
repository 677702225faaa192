"""The self-contained HTML page of every report."""

import base64
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2

from phasewatch_schemas.errors import InputError
from phasewatch_schemas.files import write_atomically

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ENVIRONMENT = jinja2.Environment(loader=jinja2.PackageLoader(__package__, ""), autoescape=True, trim_blocks=True)
# Reports of version 0.1 have no generator tag, but a distinctive style rule.
_SIGNATURES = b'<meta name="generator" content="phasewatch">', b"color: #1c2330; max-width: 58rem; margin: 2rem auto"
_SIGNATURE_SEARCH_BYTES = 4096


class Page:
    """A page named `title` that loads no other file and runs no script. All text is escaped."""

    def __init__(self, title: str) -> None:
        self._title = title
        self._elements: list[dict[str, Any]] = []

    def add_heading(self, text: str) -> None:
        self._elements.append({"kind": "heading", "text": text})

    def add_text(self, text: str) -> None:
        self._elements.append({"kind": "text", "text": text})

    def add_table(self, rows: Iterable[Sequence[object]], header: Sequence[str] = ()) -> None:
        self._elements.append({"kind": "table", "rows": list(rows), "header": header})

    def add_image(self, data: bytes, caption: str, media_type: str = "image/svg+xml", *, small: bool = False) -> None:
        """Embed the image file `data` above `caption`. Consecutive `small` images share a row."""
        url = f"data:{media_type};base64,{base64.b64encode(data).decode()}"
        self._elements.append({"kind": "image", "url": url, "text": caption, "small": small})

    def add_figure(self, figure: Figure, caption: str, *, small: bool = False) -> None:
        """Embed `figure` as SVG; see `add_image`."""
        from phasewatch.reporting.figures import render_figure

        self.add_image(render_figure(figure), caption, small=small)

    def save(self, path: Path) -> None:
        """Write the page to `path` atomically, after `check_report_path`."""
        html = _ENVIRONMENT.get_template("page.html.jinja").render(title=self._title, elements=self._elements)
        check_report_path(path)
        with write_atomically(path) as temporary_path:
            temporary_path.write_text(html, "utf-8", "backslashreplace")


def check_report_path(path: Path) -> None:
    """Raise InputError if `path` exists and is neither empty nor a phasewatch report."""
    if path.is_file():
        with path.open("rb") as file:
            head = file.read(_SIGNATURE_SEARCH_BYTES)
        if not head or any(signature in head for signature in _SIGNATURES):
            return
    if path.exists():
        raise InputError(f"{path}: exists and is not a phasewatch report, so it will not be replaced")
