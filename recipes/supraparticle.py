"""Rebuild the shipped `supraparticle` model: `python -m recipes.supraparticle`. It takes about a minute.

UMAP and a Gaussian mixture cluster the sites of jittered Mackay icosahedra without supervision. The true classes
only name the clusters, and clusters with equal names are merged. Finally, labelled frames add what a faceted
icosahedron lacks: unstrained fcc, isolated twin planes, rounded surfaces, and other phases as negative examples.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from ase import Atoms
from numpy.random import Generator
from scipy.spatial import KDTree

from phasewatch import Frame
from phasewatch.model import StructureModel
from phasewatch.model.catalog import get_shipped_model_path
from phasewatch.training import Source, Trained, add_frames, train
from phasewatch_schemas.training import Training
from recipes.descriptions import add_descriptions
from recipes.icosahedra import make_mackay_icosahedron
from recipes.lattices import (
    SPHERES_DIRECTORY,
    assign_classes,
    cut_cluster,
    get_true_classes,
    make_bcc_frame,
    make_stacking_frame,
    perturb_frame,
)
from recipes.structures import set_targets

SHELL_COUNTS = 4, 5, 6, 7, 9, 10, 13  # 309 to 8,217 particles; 8 shells are left for testing
JITTER_RANGES = (0.03, 0.045, 0.06), (0.045, 0.06, 0.08)  # lower and upper bounds: three frames per size


def train_unsupervised() -> Trained:
    random = np.random.default_rng(0)
    frames = [
        make_mackay_icosahedron(shells, random, jitter)
        for shells in SHELL_COUNTS
        for jitter in random.uniform(*JITTER_RANGES)
    ]
    return train(
        [Source([frame], get_true_classes) for frame in frames],
        Training(descriptor="bond-order", reducer="umap", clustering="gmm"),
    )


def merge_equal_names(model: StructureModel) -> StructureModel:
    table = model.class_table.with_names({name: name.split("_")[0] for name in model.classes})
    return replace(model, class_table=table.with_ordered(dict.fromkeys(table.names, True)))


def label_surface(frame: Frame) -> Frame:
    """Assign `surface` to the particles of a perfect cluster that have fewer than 12 neighbors."""
    neighbor_counts = KDTree(frame.positions).query_ball_point(frame.positions, 1.2, return_length=True) - 1
    return assign_classes(frame, np.where(neighbor_counts < 12, "surface", frame.species))


def add_labelled_frames(model: StructureModel) -> StructureModel:
    random = np.random.default_rng(1)
    fcc, twinned = make_stacking_frame([1] * 9), make_stacking_frame([1] * 5 + [-1] * 5)
    twinned = assign_classes(twinned, np.where(twinned.species == "hcp", "twin", "fcc"))
    frames = [fcc, twinned] * 3 + [label_surface(cut_cluster(crystal, random)) for crystal in (fcc, twinned) * 5]
    for shells in (3, 4, 5, 6, 7, 9):
        icosahedron = make_mackay_icosahedron(shells, random, 0)
        for radius in (0.8, 0.87, 1.1):  # of the corners' distance; the faces are at 0.79
            is_kept = np.linalg.norm(icosahedron.positions, axis=1) < radius * shells
            frames.append(label_surface(Frame(icosahedron.positions[is_kept], species=icosahedron.species[is_kept])))
    frames += [assign_classes(crystal, "unknown") for crystal in (make_stacking_frame([1, -1] * 4), make_bcc_frame())]
    sources = [
        Source([perturb_frame(frame, random, j) for j in random.uniform(0, 0.08, 2)], get_true_classes)
        for frame in frames
    ]
    negative_examples = [
        Source(SPHERES_DIRECTORY / f"{phase}.*", "unknown") for phase in ("fluid",) * 6 + ("hcp", "bcc") * 2
    ]
    return add_frames(model, sources + negative_examples)


def generate_examples(random: Generator) -> Iterator[Atoms]:
    """Generate the frames that describe the classes: warm icosahedra with a radial spacing of 1."""
    for shell_count in (5, 6, 7):
        frame = make_mackay_icosahedron(shell_count, random, 0.04)
        yield set_targets(Atoms(f"H{len(frame)}", frame.positions), frame.species)


if __name__ == "__main__":
    model = add_labelled_frames(merge_equal_names(train_unsupervised().model))
    add_descriptions(model, generate_examples(np.random.default_rng(0))).save(get_shipped_model_path("supraparticle"))
