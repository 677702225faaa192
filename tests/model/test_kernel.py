"""Compare the classifier kernel with numpy and scipy."""

import itertools

import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import multivariate_normal

from phasewatch.model.labeller import Labeller
from phasewatch.model.parts import MAX_COORDINATES, MAX_WIDTH, Gaussians, Network
from phasewatch.training.networks import compute_activations


def make_network(random, *widths):
    pairs = itertools.pairwise(widths)
    return Network(tuple((random.normal(size=(a, b)) / a**0.5, random.normal(size=b)) for a, b in pairs))


def make_moments(random, count, dims):
    roots = random.normal(size=(count, dims, dims)) / dims**0.5
    return random.normal(size=(count, dims)), roots @ roots.mT + np.eye(dims), random.uniform(0.1, 1, count)


@pytest.mark.parametrize(
    ("width", "map_layers", "hidden", "leaf_count", "particle_count"),
    [
        (1, (1,), None, 2, 1),
        (13, (3,), None, 11, 37),
        (13, (48, 48, 3), (32, 32), 5, 16),
        (16, (9, 7), (), 9, 100),
        (MAX_COORDINATES, (MAX_WIDTH, 32), (MAX_WIDTH,) * 3, MAX_WIDTH, 33),
    ],
)
def test_every_output_matches_the_reference(width, map_layers, hidden, leaf_count, particle_count):
    random = np.random.default_rng(0)
    points, embedding_map = random.normal(size=(particle_count, width)), make_network(random, width, *map_layers)
    embedding = compute_activations(embedding_map, points)[-1]
    if hidden is None:
        mixture = make_moments(random, leaf_count, map_layers[-1])
        classifier = Gaussians.from_moments(*mixture)
        scores = [multivariate_normal(m, c).logpdf(embedding) + np.log(w) for m, c, w in zip(*mixture, strict=True)]
        scores = np.reshape(scores, (leaf_count, particle_count)).T
    else:
        classifier = make_network(random, width, *hidden, leaf_count)
        scores = compute_activations(classifier, points)[-1]
    means, covariances, weights = make_moments(random, leaf_count, envelope_dims := min(width, 14))
    covariances *= 1.5 * envelope_dims
    leaf_classes = np.arange(1, leaf_count + 1) % min(leaf_count, 4) - 1

    actual = Labeller(
        embedding_map, classifier, Gaussians.from_moments(means, covariances, weights), leaf_classes.tolist()
    )(points)

    rejected, *odds = (
        softmax(scores, axis=1)[:, leaf_classes == label].sum(axis=1) for label in np.unique(leaf_classes)
    )
    best, offsets = np.max(odds, axis=0), points[:, None, :envelope_dims] - means
    distance = np.sqrt(np.einsum("nmi,mij,nmj->nm", offsets, np.linalg.inv(covariances), offsets).min(axis=1))
    novelty = np.maximum(distance, 2 * rejected / (rejected + best))
    assert np.allclose(actual.embedding, embedding, atol=1e-4)
    assert np.allclose(actual.confidence, best, atol=1e-4)
    assert np.allclose(actual.novelty, novelty, atol=1e-4)
    assert np.array_equal(actual.label, np.where(novelty > 1, -1, np.argmax(odds, axis=0)))
