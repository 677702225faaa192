"""phasewatch view"""

import signal
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from phasewatch.cli.browser import open_browser


def view(
    run: Annotated[Path, Parameter(help="A run file, finished or open, or a directory of run files.")],
    /,
    *,
    dashboard: Annotated[str, Parameter(help="HOST:PORT to serve on; port 0 selects a free one.")] = "127.0.0.1:0",
    no_browser: Annotated[bool, Parameter(help="Print the URL without opening a browser.")] = False,
) -> None:
    """Open a run in the dashboard."""
    from phasewatch.dashboard import serve_runs
    from phasewatch.store import open_run

    if not run.is_dir():
        open_run(run).close()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        serve_runs(run, dashboard) as url,
        tempfile.TemporaryDirectory(prefix="phasewatch-") as private_directory,
    ):
        url_path = Path(private_directory, "dashboard.url")
        url_path.touch(0o600)
        url_path.write_text(url + "\n", "utf-8")
        print("ready:", url if sys.stdout.isatty() else f"the URL is in {url_path}", flush=True)
        if not no_browser:
            open_browser(url, Path(private_directory))
        while True:
            signal.pause()
