"""The live web page, its JSON API, and the run report. All of them only read run files."""

from phasewatch.dashboard.server import serve_dashboard, serve_runs

__all__ = ["serve_dashboard", "serve_runs"]
