"""The contract of a trained model, for every descriptor, reducer and clustering."""

import importlib.util
import itertools
from typing import get_args

import numpy as np
import pytest

from phasewatch import Frame
from phasewatch.model import deserialize_model
from phasewatch.training import train
from phasewatch.training.evaluation import compute_umap_agreement
from phasewatch_schemas.training import Clustering, Reducer, Training
from recipes.lattices import make_lattice_frame, make_other_cells, perturb_frame
from tests.support import require_dependency
from tests.training.examples import compute_nmi, make_sources, make_sphere_phases, read_silica_phases

COLUMNS = "label", "embedding", "confidence", "novelty"
# Each reducer and each clustering is combined with both descriptors.
CASES = [
    (descriptor, reducer, get_args(Clustering)[(row + column) % 4])
    for (row, descriptor), (column, reducer) in itertools.product(
        enumerate(("local-order", "laaf")), enumerate(get_args(Reducer))
    )
]


class Case:
    def __init__(self, descriptor, reducer, clustering):
        require_dependency(reducer != "autoencoder" or importlib.util.find_spec("torch"), "torch")
        self.is_laaf = descriptor == "laaf"
        training_phases, self.test_phases = (
            map(read_silica_phases, (slice(5), slice(7, 9))) if self.is_laaf else map(make_sphere_phases, (0, 1))
        )
        self.sources = make_sources(training_phases)
        self.settings = Training(
            centre="Si" if self.is_laaf else None, reducer=reducer, clustering=clustering, classes=3
        )
        self.trained = train(self.sources, self.settings)
        self.model, self.frame = self.trained.model, next(iter(self.test_phases.values()))[0]


@pytest.fixture(scope="module", params=CASES, ids=" ".join)
def case(request):
    return Case(*request.param)


def test_phases_are_recognized_in_new_frames(case):
    assert set(case.model.classes) == set(case.test_phases)
    assert compute_nmi(case.model, case.test_phases) > 0.95


def test_frozen_map_matches_fitted_map(case):
    fit = case.trained.fit
    if case.settings.reducer == "umap":
        assert compute_umap_agreement(fit, case.trained.scores())[0] > 0.98
    elif case.settings.clustering != "dbscan":  # which removes noise points from the stored sample
        points, expected = case.model.training_map[0], fit.reduction.embedding
        assert np.abs(points - expected[: len(points)]).max() < 0.02 * expected.std()


def test_serialization_round_trip(case):
    data = case.model.to_bytes()
    before, after = case.model.label(case.frame), deserialize_model(data).label(case.frame)
    assert deserialize_model(data).to_bytes() == data
    assert all(np.array_equal(getattr(before, c), getattr(after, c), equal_nan=True) for c in COLUMNS)


def test_labels_are_independent_of_the_batch(case):
    coordinates = case.model.coordinates(case.frame)
    rows = np.random.default_rng(0).permutation(len(coordinates))[:21]
    full, subset = case.model.labeller(coordinates), case.model.labeller(coordinates[rows])
    assert all(np.array_equal(getattr(full, c)[rows], getattr(subset, c)) for c in COLUMNS)


def test_reordering_a_frame_reorders_its_labels(case):
    frame, order = case.frame, np.random.default_rng(0).permutation(len(case.frame))
    shuffled = Frame(frame.positions[order], frame.cell, species=frame.species[order] if case.is_laaf else None)
    assert np.array_equal(case.model.label(shuffled).label, case.model.label(frame).label[order])


def test_the_same_seed_gives_the_same_file(case):
    assert train(case.sources, case.settings).model.to_bytes() == case.model.to_bytes()


def test_unseen_structure_is_unknown(case):
    cubic = perturb_frame(make_lattice_frame(make_other_cells()["simple cubic"], "Si"), np.random.default_rng(0), 0.05)
    labels = case.model.label(Frame(3 * cubic.positions, 3 * cubic.cell, species=cubic.species))
    assert (labels.label == -1).all() and (labels.novelty > 1).all()
