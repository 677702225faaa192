"""The description of each class of a run's model, and of each structure that the run discovered."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from phasewatch.model import Model, StructureModel, load_model
from phasewatch.reporting.descriptions import build_class_table, plot_description
from phasewatch.reporting.figures import create_figure
from phasewatch.reporting.palette import get_label_color
from phasewatch.stages.discovery import get_model_path
from phasewatch.store import Run
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.training import ClassDescription

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class ClassCard(NamedTuple):
    name: str
    label: int
    fields: dict[str, str]
    description: ClassDescription | None

    def plot_description(self) -> Figure | None:
        return plot_description(create_figure(9, 1.7), self.description, self.label) if self.description else None

    def to_json(self) -> dict[str, Any]:
        color = get_label_color(self.label)
        return {"name": self.name, "color": color, "fields": self.fields, "has_figure": bool(self.description)}


def list_class_cards(run: Run) -> list[ClassCard]:
    """Return a card for each class of `run`, then one for each discovery whose model file is beside it."""
    cards = []
    with suppress(InputError):
        cards += _describe_classes(run.model())
    for event in run.events:
        if event.kind == "discovery" and event.after.isidentifier():  # it becomes part of a path
            path = get_model_path(run.path, event.after)
            origin = {"Discovered at frame": f"{event.confirmed:,}", "Model": path.name}
            with suppress(InputError):
                matches = [card for card in _describe_classes(load_model(path)) if card.name == event.after]
                cards += [card._replace(fields=origin | card.fields) for card in matches]
    return cards


def _describe_classes(model: Model) -> list[ClassCard]:
    if not isinstance(model, StructureModel):
        return []
    header, rows = build_class_table(model.class_table)
    return [
        ClassCard(
            row[0], label, {key: text for key, text in zip(header[1:], row[1:], strict=True) if text}, leaf.description
        )
        for label, (row, leaf) in enumerate(zip(rows, model.class_table.sum_by_class(), strict=True))
    ]
