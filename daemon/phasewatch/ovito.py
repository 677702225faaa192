"""An OVITO modifier that labels particles with a phasewatch model."""

from typing import Any

import numpy as np
from ovito.pipeline import ModifierInterface
from traits.api import Str

from phasewatch.model import load_model
from phasewatch.reporting.palette import get_label_color, parse_hex_color
from phasewatch_schemas.frame import Frame
from phasewatch_schemas.labels import SKIPPED, UNKNOWN


class PhasewatchModifier(ModifierInterface):
    """Outputs the particle properties "Structure Type", "Color", "Confidence" and "Novelty".

    Structure type 0 is "unknown", 1 to K are the model's classes, and K + 1 is "skipped".
    The global attributes "Phasewatch.counts.NAME" count the particles of each type.

    Parameters
    ----------
    model
        The name of a shipped model, or the path of a model file.
    select
        The particle types to analyse, as in "O" or "1,2"; by default all.
    """

    model = Str("crystals", label="Model")
    select = Str("", label="Analyse only types")

    def modify(self, data: Any, **kwargs: Any) -> None:
        model = load_model(self.model)
        _, labels = model.analyse(_convert_to_frame(data).with_selection(self.select or None))
        type_labels = [UNKNOWN, *range(len(model.classes)), SKIPPED]
        type_ids = np.where(labels.label == SKIPPED, len(type_labels) - 1, labels.label.astype(np.int32) + 1)
        colors = np.array([parse_hex_color(get_label_color(label)) for label in type_labels]) / 255
        counts = np.bincount(type_ids, minlength=len(type_labels))

        particles = data.particles_
        if "Structure Type" in particles:  # an upstream modifier's types would otherwise remain
            del particles["Structure Type"]
        structures = particles.create_property("Structure Type", data=type_ids)
        for type_id, name in enumerate(("unknown", *model.classes, "skipped")):
            structures.add_type_id(type_id, particles, name=name).color = tuple(colors[type_id])
            data.attributes[f"Phasewatch.counts.{name}"] = int(counts[type_id])
        particles.create_property("Color", data=colors[type_ids])
        particles.create_property("Confidence", data=labels.confidence)
        particles.create_property("Novelty", data=labels.novelty)


def _convert_to_frame(data: Any) -> Frame:
    cell, types = data.cell, data.particles.particle_types
    fields: dict[str, Any] = {}
    if cell is not None:
        matrix = np.asarray(cell)  # the columns are the three vectors and the origin
        fields |= {
            "cell": matrix[:, :3].T,
            "origin": matrix[:, 3],
            "pbc": cell.pbc,
            "dimensions": 2 if cell.is2D else 3,
        }
    if types is not None:
        type_ids, indices = np.unique(types, return_inverse=True)
        names = {each.id: each.name for each in types.types}
        fields |= {"species": indices, "species_names": [names.get(each) or str(each) for each in type_ids.tolist()]}
    return Frame(np.array(data.particles.positions), **fields)
