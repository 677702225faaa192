"""Export runs to other programs' formats. docs/export.md describes each."""

from phasewatch.store.export.formats import ExportResult, export_run

__all__ = ["ExportResult", "export_run"]
