"""Small training sets with known classes."""

import numpy as np
from sklearn.metrics import normalized_mutual_info_score

from phasewatch import Frame, read
from phasewatch.samples import list_silica_phases
from phasewatch.training import Source
from recipes.lattices import make_bcc_frame, make_stacking_frame, perturb_frame


def make_sphere_phases(seed, jitter=0.04):
    rng = np.random.default_rng(seed)
    lattices = {
        "fcc": make_stacking_frame([1] * 6, 6),
        "hcp": make_stacking_frame([1, -1] * 3, 6),
        "bcc": make_bcc_frame(250),
    }
    crystals = {name: perturb_frame(lattice, rng, jitter) for name, lattice in lattices.items()}
    return {name: [Frame(frame.positions, frame.cell)] for name, frame in crystals.items()}


def read_silica_phases(frames):
    names = "alpha_quartz", "coesite", "stishovite"
    return {name: list(read(path, frames=frames)) for name, path in list_silica_phases() if name in names}


def make_2d_phases(seed):
    rng = np.random.default_rng(seed)
    grid = np.indices((18, 18)).reshape(2, -1).T
    bases = {"square": np.eye(2), "hexagonal": np.array([[1, 0], [0.5, 0.75**0.5]])}
    return {name: [Frame(grid @ basis + rng.normal(0, 0.04, grid.shape), 18 * basis)] for name, basis in bases.items()}


def make_sources(phases):
    return [Source(frames, name) for name, frames in phases.items()]


def compute_nmi(model, phases):
    labels = {name: np.concatenate([model.label(frame).label for frame in frames]) for name, frames in phases.items()}
    expected = np.repeat(list(labels), [len(values) for values in labels.values()])
    actual = np.concatenate(list(labels.values()))
    return normalized_mutual_info_score(expected[actual != -2], actual[actual != -2])
