"""Add to a model the class descriptions that the dashboard and `inspect` show."""

from collections.abc import Iterable
from dataclasses import replace

import msgspec
import numpy as np
from ase import Atoms

from phasewatch.model import StructureModel
from phasewatch.progress import ignore_progress
from phasewatch.training.descriptions import index_snapshot_names, summarize_leaves
from phasewatch.training.sampling import draw_sample
from phasewatch.training.sources import Input
from phasewatch_schemas.training import Training
from recipes.structures import convert_to_frame, get_targets


def add_descriptions(model: StructureModel, examples: Iterable[Atoms]) -> StructureModel:
    """Return `model` with each class described by the atoms of `examples` whose target is exactly that class."""

    def create_input(atoms: Atoms) -> Input:
        names = [target if target in model.classes else "" for target in get_targets(atoms)]
        return lambda _: names, iter([convert_to_frame(atoms, getattr(model.descriptor, "dimensions", 3))])

    sample, table = draw_sample([*map(create_input, examples)], Training(), ignore_progress, model), model.class_table
    weights = sample.training.name[:, None] == np.array(sample.names, object)
    measured = summarize_leaves(sample, sample.training, weights, index_snapshot_names(sample, sample.names), False)
    # Only the first leaf of a class stores the description, which keeps the file small.
    descriptions = {
        table.of_leaf.index(table.index(name)): leaf.description
        for name, leaf in zip(sample.names, measured, strict=True)
    }
    leaves = tuple(
        msgspec.structs.replace(leaf, description=descriptions.get(index)) for index, leaf in enumerate(table.leaves)
    )
    return replace(model, class_table=msgspec.structs.replace(table, leaves=leaves))
