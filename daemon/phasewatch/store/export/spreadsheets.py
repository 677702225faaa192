"""Tables as CSV and as Excel workbooks."""

import codecs
import re
from collections.abc import Callable
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pandas as pd

from phasewatch.store import named_columns
from phasewatch.store.export.row_formatter import NAME, TextColumn, format_rows, make_text_columns
from phasewatch.store.export.selection import FrameSelection
from phasewatch.store.motion import list_motion_tables
from phasewatch_schemas.errors import InputError

TABLE_NAMES = "shares", "events", "assemblies", "particles", "sizes", "msd", "motion", "lifetimes"
MAX_SHEET_ROWS = 2**20 - 1  # Excel's limit, less the heading


def write_csv(selection: FrameSelection, file: BinaryIO, table_name: str) -> None:
    file.write(codecs.BOM_UTF8)  # without it, Excel assumes the locale's encoding
    if table_name == "particles":
        _write_particles(selection, file)
        return
    table = _map_texts(_build_table(selection, table_name), _escape_formula)
    file.write(table.to_csv(index=False, lineterminator="\n").encode())


def write_xlsx(selection: FrameSelection, path: Path, table_name: str | None) -> None:
    """Write the sheet `table_name`, or by default every table that the run has, except that of particles."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    run = selection.run
    is_available = {"sizes": run.is_image.any() and not run.labels_only, "shares": True, "events": run.events}
    names = [table_name] if table_name else [name for name, flag in is_available.items() if flag]
    row_counts = {"shares": len(selection.indices), "particles": run.count_rows()[selection.indices].sum()}
    if run.has_assemblies:
        row_counts["assemblies"] = run.count_rows("assemblies")[selection.indices].sum()
        if not table_name and 0 < row_counts["assemblies"] <= MAX_SHEET_ROWS:
            names.append("assemblies")
    names += [] if table_name else list_motion_tables(run, selection.indices)
    for name in names:
        _check_row_count(name, row_counts.get(name, 0))  # before a large table is built
    sheets = {name: _build_table(selection, name) for name in names}
    for name, table in sheets.items():
        _check_row_count(name, len(table))
    workbook = Workbook(write_only=True)
    for name, table in sheets.items():
        sheet = workbook.create_sheet(name)
        sheet.freeze_panes = "A2"
        for row in chain([table.columns], table.itertuples(index=False)):
            cells = [None if pd.isna(value) or value == "" else value for value in row]
            for index, value in enumerate(cells):
                if isinstance(value, str):
                    cells[index] = cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("\ufffd", value))
                    cell.data_type = "s"  # openpyxl would store text that starts with "=" as a formula
            sheet.append(cells)
    workbook.save(path)


def _check_row_count(name: str, row_count: int) -> None:
    if row_count > MAX_SHEET_ROWS:
        raise InputError(f"{name} has {row_count:,} rows, over a sheet's {MAX_SHEET_ROWS:,}; export to CSV")


def _build_table(selection: FrameSelection, name: str) -> pd.DataFrame:
    indices = selection.find_labelled_frames() if name in ("assemblies", "particles") else selection.indices
    return selection.run.to_dataframe("frames" if name == "shares" else name, indices)


def _map_texts(table: pd.DataFrame, function: Callable[[str], str]) -> pd.DataFrame:
    for name in table.columns:
        if not pd.api.types.is_numeric_dtype(table[name]):
            table[name] = table[name].map(function, na_action="ignore")
    return table.rename(columns=function)


def _write_particles(selection: FrameSelection, file: BinaryIO) -> None:
    """This table is too large for pandas, so it is streamed a frame at a time."""
    run = selection.run
    species, classes = (list(map(_format_field, names)) for names in (run.species, named_columns.get_label_names(run)))
    units = named_columns.get_length_units(run) if run.is_image.any() else None
    for number, item in enumerate(selection):
        frame = item.frame
        columns = {"frame": TextColumn(np.full(len(frame), item.index)), "id": TextColumn(item.ids)}
        columns["species"] = TextColumn(item.species, NAME, [*species, ""])
        columns |= dict(zip("xyz", make_text_columns(frame.positions), strict=True))
        (columns["radius"],) = make_text_columns(np.full(len(frame), np.nan) if frame.radii is None else frame.radii)
        columns["class"] = TextColumn(item.label, NAME, classes)
        for name, spec in selection.specs.items():
            for title, values in named_columns.flatten_columns({spec.name: item.columns[name]}).items():
                named_columns.add_columns(columns, {title: make_text_columns(values, spec.dtype, _format_field)[0]})
        if units is not None:
            for title, text in ("unit", units[item.index]), ("source", frame.source):
                named_columns.add_columns(
                    columns, {title: TextColumn(np.zeros(len(frame)), NAME, [_format_field(text)])}
                )
        if not number:
            file.write(f"{','.join(map(_format_field, columns))}\n".encode())
        for block in format_rows(list(columns.values()), ","):
            file.write(block)


def _format_field(text: str) -> str:
    text = _escape_formula(text)
    return '"{}"'.format(text.replace('"', '""')) if re.search(r'[,"\r\n]', text) else text


def _escape_formula(text: str) -> str:
    """Prefix an apostrophe to text that a spreadsheet would evaluate."""
    return f"'{text}" if re.match(r"\s*[=+\-@]|[\t\r]", text) else text
