"""Output path validation and terminal output for `train`, `edit` and `inspect`."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from rich.console import Console
from rich.table import Table

from phasewatch.model import Model, StructureModel, load_model
from phasewatch.reporting.descriptions import build_class_table
from phasewatch_schemas.errors import InputError


def check_model_path(path: Path) -> None:
    """Raise InputError if `path` is not writable, or exists and is neither empty nor a model."""
    if not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
        raise InputError(f"{path}: its directory does not exist or is not writable")
    if path.exists() and (not path.is_file() or path.stat().st_size):
        try:
            load_model(path)
        except InputError:
            raise InputError(f"{path}: exists and is not a model, so it will not be replaced") from None


def print_model(title: str, model: Model) -> None:
    print_fields(title, model.get_summary())
    if isinstance(model, StructureModel):
        print_table(*build_class_table(model.class_table))
    else:
        print_table(("Class",), [(name,) for name in model.classes])


def print_fields(title: str, fields: Mapping[str, str]) -> None:
    print(_replace_control_characters(title))
    for key, value in fields.items():
        print(_replace_control_characters(f"  {key:<{max(map(len, fields))}}  {value}"))


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(*header, box=None, padding=(0, 0, 0, 2))
    for row in rows:
        table.add_row(*map(_replace_control_characters, row))
    print()
    # A narrower console would truncate class names.
    Console(markup=False, emoji=False, highlight=False, width=1000).print(table)


def _replace_control_characters(text: str) -> str:
    """Prevent text from a file from sending escape sequences to the terminal."""
    return "".join(character if character.isprintable() else "?" for character in text)
