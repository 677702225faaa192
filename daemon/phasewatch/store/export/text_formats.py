"""Extended XYZ, LAMMPS dumps and .osph: a header and a table for each frame."""

import re
import string
from collections.abc import Iterable
from typing import Any, BinaryIO

import numpy as np
from ase.data import chemical_symbols
from numpy.typing import NDArray

from phasewatch.reporting.palette import get_label_color, parse_hex_color
from phasewatch.store.export.boxes import OPEN_AXIS_MARGIN, make_triangular_box
from phasewatch.store.export.row_formatter import INTEGER, NAME, TextColumn, format_rows, make_text_columns
from phasewatch.store.export.selection import ExportedFrame, FrameSelection
from phasewatch.store.named_columns import add_columns, get_label_names, read_added_frame_columns
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import Frame
from phasewatch_schemas.labels import SKIPPED, UNKNOWN

_EXTXYZ_KEYS = "Lattice", "Origin", "pbc", "step", "Time", "dimensions", "Properties"


def write_extxyz(selection: FrameSelection, file: BinaryIO) -> None:
    run = selection.run
    species, phases = _make_unique_tokens(run.species), _make_unique_tokens(get_label_names(run))
    rgb_colors = (parse_hex_color(get_label_color(label)) for label in (*range(len(run.classes)), SKIPPED, UNKNOWN))
    colors = [" ".join(f"{channel / 255:.2f}" for channel in rgb) for rgb in rgb_colors]
    species_key = "species" if _are_elements(species) else "type"  # ASE accepts only elements as species
    added = read_added_frame_columns(run)
    frame_columns = add_columns({}, dict(zip(_make_unique_tokens(added), added.values(), strict=True)), _EXTXYZ_KEYS)
    for item in selection:
        frame = item.frame
        properties = {f"{species_key}:S:1": [TextColumn(item.species, NAME, [*species, "X"])]}
        properties |= {"pos:R:3": make_text_columns(frame.positions), "id:I:1": [TextColumn(item.ids)]}
        if frame.radii is not None:
            properties["radius:R:1"] = make_text_columns(frame.radii)
        properties |= {"label:I:1": [TextColumn(item.label)], "phase:S:1": [TextColumn(item.label, NAME, phases)]}
        for name, columns in _make_result_columns(selection, item).items():
            type_code = {NAME: "S", INTEGER: "I"}.get(columns[0].style, "R")
            properties[f"{name}:{type_code}:{len(columns)}"] = columns
        properties["color:R:3"] = [TextColumn(item.label, NAME, colors)]
        keys = _format_extxyz_keys(frame, {name: values[item.index] for name, values in frame_columns.items()})
        _write_frame(file, f"{len(frame)}\n{keys} Properties={':'.join(properties)}\n", properties.values())


def _format_extxyz_keys(frame: Frame, frame_values: dict[str, Any]) -> str:
    keys = []
    if frame.cell is not None:
        keys += [f'Lattice="{_format_floats(frame.cell.flat)}"', f'Origin="{_format_floats(frame.origin)}"']
    keys += ['pbc="{} {} {}"'.format(*("T" if periodic else "F" for periodic in frame.pbc)), f"step={frame.step}"]
    keys += [] if frame.time is None else [f"Time={frame.time!r}"]
    keys += ["dimensions=2"] * (frame.dimensions == 2)
    for name, value in frame_values.items():
        if np.ndim(value):
            keys.append(f'{name}="{" ".join(map(str, value.flat))}"')
        elif str(value) not in ("", "nan"):
            keys.append(f"{name}={_make_token(str(value))}")
    return " ".join(keys)


def write_dump(selection: FrameSelection, file: BinaryIO) -> None:
    species = _make_unique_tokens(selection.run.species)
    are_types = all(re.fullmatch("[1-9][0-9]{0,8}", name) for name in species)
    types = np.array([*map(int, species), 1] if are_types else [*range(1, len(species) + 1), 1])
    for item in selection:
        frame, box = item.frame, make_triangular_box(item.frame)
        columns = {"id": TextColumn(item.ids), "type": TextColumn(types[item.species])}
        if species and _are_elements(species):
            columns["element"] = TextColumn(item.species, NAME, [*species, "X"])
        columns |= dict(zip("xyz", make_text_columns(box.positions), strict=True))
        if frame.radii is not None:
            (columns["radius"],) = make_text_columns(frame.radii)
        # ASE keeps only columns with the prefixes of LAMMPS's custom properties.
        for name, components in ({"label": [TextColumn(item.label)]} | _make_result_columns(selection, item)).items():
            if components[0].style == NAME:  # readers of dumps accept only numbers
                continue
            prefix = f"{'d' if components[0].style > 0 else 'i'}_{name}"
            has_suffix = name != "label" and bool(selection.specs[name].shape)
            add_columns(columns, {prefix + f"_{n}" * has_suffix: column for n, column in enumerate(components, 1)})
        header = f"ITEM: TIMESTEP\n{frame.step}\nITEM: NUMBER OF ATOMS\n{len(frame)}\n"
        header += f"ITEM: BOX BOUNDS {_format_bounds(box.cell, box.origin, frame.pbc)}\n"
        _write_frame(file, f"{header}ITEM: ATOMS {' '.join(columns)}\n", [columns.values()])


def _format_bounds(cell: NDArray[np.float64], origin: NDArray[np.float64], pbc: NDArray[np.bool_]) -> str:
    flags = " ".join("pp" if periodic else "ff" for periodic in pbc)
    tilts = cell[1, 0], cell[2, 0], cell[2, 1]
    low, high = origin + np.minimum(cell, 0).sum(axis=0), origin + np.maximum(cell, 0).sum(axis=0)
    if any(tilts):
        return "\n".join([f"xy xz yz {flags}", *map(_format_floats, zip(low, high, tilts, strict=True))])
    return "\n".join([flags, *map(_format_floats, zip(low, high, strict=True))])


def write_osph(selection: FrameSelection, file: BinaryIO, radius: float | None) -> None:
    """`radius` is for frames without radii, in the unit of the positions."""
    letters = list(selection.run.species)
    if len(letters) > len(string.ascii_letters):
        raise InputError(f".osph has one letter for each species, and the run has {len(letters)} species")
    if not set(letters) <= set(string.ascii_letters):
        letters = list(string.ascii_letters[: len(letters)])
    for item in selection:
        frame = item.frame
        if frame.radii is None and radius is None and len(frame):
            raise InputError(f".osph requires radii, and frame {item.index} has none; give --radius")
        radii = np.full(len(frame), radius, float) if frame.radii is None else frame.radii
        positions, box_line = _make_osph_box(frame, radii)
        columns = [TextColumn(item.species, NAME, [*letters, "a"]), *make_text_columns(positions)]
        columns += [*make_text_columns(radii), TextColumn(item.label)]
        _write_frame(file, f"{len(frame)}\n{box_line}\n", [columns, *_make_result_columns(selection, item).values()])


def _make_osph_box(frame: Frame, radii: NDArray[np.floating]) -> tuple[NDArray[np.floating], str]:
    positions, cell = frame.positions, frame.cell
    if cell is None or not frame.pbc.any():
        return positions, f"ball {(np.linalg.norm(positions, axis=1) + radii).max(initial=0):g}"
    if not frame.pbc[: frame.dimensions].all():
        positions, cell, _ = make_triangular_box(frame, margin=OPEN_AXIS_MARGIN)
    cell = cell * [[1], [1], [frame.dimensions == 3]]
    return positions, _format_floats(cell.flat if np.count_nonzero(cell - np.diag(np.diag(cell))) else np.diag(cell))


def _make_result_columns(selection: FrameSelection, item: ExportedFrame) -> dict[str, list[TextColumn]]:
    specs = selection.specs
    return {name: make_text_columns(values, specs[name].dtype, _make_token) for name, values in item.columns.items()}


def _write_frame(file: BinaryIO, header: str, column_groups: Iterable[Iterable[TextColumn]]) -> None:
    file.write(header.encode())
    for block in format_rows([column for group in column_groups for column in group]):
        file.write(block)


def _format_floats(values: Iterable[float]) -> str:
    return " ".join(repr(float(value)) for value in values)


def _make_token(text: str) -> str:
    """Return `text` as one field that no reader parses as a comment, a quote or a header."""
    return re.sub(r"[^\w.+-]", "_", text) or "_"


def _make_unique_tokens(names: Iterable[str]) -> list[str]:
    tokens: dict[str, None] = {}
    for name in names:
        add_columns(tokens, {_make_token(name): None})
    return list(tokens)


def _are_elements(names: list[str]) -> bool:
    return set(names) <= set(chemical_symbols)
