"""`phasewatch edit`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from phasewatch.cli.image_options import ImageFlags
from phasewatch.cli.options import show_progress_bar
from phasewatch.cli.read_options import ReadFlags
from phasewatch_schemas.errors import InputError

Repeated = Annotated[tuple[str, ...], Parameter(consume_multiple=False, show_default=False)]


def edit(
    model: str,
    /,
    *files: str,
    out: Annotated[Path, Parameter(name=["--out", "-o"])],
    classes: int | None = None,
    rename: Repeated = (),
    join: Repeated = (),
    ordered: Repeated = (),
    disordered: Repeated = (),
    reading: ReadFlags = ReadFlags(),  # noqa: B008
    images: ImageFlags = ImageFlags(),  # noqa: B008
) -> None:
    """Rename, join or add to a model's classes without refitting its map. Options apply in the order listed.

    Parameters
    ----------
    model
        A model file, or the name of a shipped model.
    files
        NAME=FILE: frames to add to a class, to a new class, or to `unknown`. They are added after any renaming.
    out
        The model file to write.
    classes
        Cut the merge hierarchy at this number of classes, which undoes earlier renaming and joining.
    rename
        OLD=NEW; may be repeated. A class renamed `unknown` is removed, and its particles become unknown.
    join
        A,B,...=NEW; may be repeated. Names may contain the wildcards * and ?.
    ordered
        A class that counts towards a nucleus; may be repeated.
    disordered
        A class that does not; may be repeated.
    """
    from dataclasses import replace

    from phasewatch.cli.model_output import check_model_path, print_model
    from phasewatch.model import StructureModel, load_model

    check_model_path(out)
    edited = load_model(model)
    if not isinstance(edited, StructureModel):
        raise InputError(f"{model}: is not a structure model, so its classes are fixed")
    table = edited.class_table if classes is None else edited.class_table.cut(classes)
    table = table.with_names(dict(_parse_assignment(text, "--rename OLD=NEW") for text in rename))
    for old, new in (_parse_assignment(text, "--join A,B=NEW") for text in join):
        matches = (name for pattern in old.split(",") for name in table.match_names(pattern.strip()))
        table = table.with_names(dict.fromkeys(matches, new))
    edited = replace(edited, class_table=table)
    if files:
        from phasewatch.training import add_frames

        with show_progress_bar() as progress:
            edited = add_frames(edited, files, reading=reading.parse(images.parse()), progress=progress)
    is_ordered = dict.fromkeys(ordered, True) | dict.fromkeys(disordered, False)
    edited = replace(edited, class_table=edited.class_table.with_ordered(is_ordered))
    edited.save(out)
    print_model(str(out), edited)


def _parse_assignment(text: str, syntax: str) -> tuple[str, str]:
    old, _, new = (part.strip() for part in text.rpartition("="))
    if not (old and new):
        raise InputError(f"expected {syntax}, got {text!r}")
    return old, new
