"""Training methods on data with known classes."""

from importlib.metadata import EntryPoint

import numpy as np
import pytest
import scipy.linalg
from scipy.spatial.distance import cdist
from sklearn.mixture import GaussianMixture

from phasewatch import Frame, InputError, load_model, read
from phasewatch.descriptors.base import DESCRIPTORS, Descriptor
from phasewatch.progress import ignore_progress
from phasewatch.samples import BETA_TO_ALPHA, list_silica_phases
from phasewatch.training import Source, add_frames, train
from phasewatch.training.clustering import find_clusters
from phasewatch.training.fitting import run_deterministically
from phasewatch.training.hierarchy import merge_by_entropy, suggest_class_counts
from phasewatch.training.lpp import fit_lpp
from phasewatch.training.mixtures import compute_probabilities, fit_mixture
from phasewatch.training.nearest import find_nearest_rows
from phasewatch_schemas.frame import Image
from phasewatch_schemas.training import Training
from recipes.icosahedra import make_mackay_icosahedron
from recipes.lattices import make_lattice_frame, make_other_cells, perturb_frame
from tests.imaging.stacks.synthetic import VOXEL, draw_cores
from tests.training.examples import compute_nmi, make_2d_phases, make_sources, make_sphere_phases, read_silica_phases


def test_lpp_solves_its_generalized_eigenproblem():
    points = np.random.default_rng(0).normal(size=(200, 5)) * [1, 2, 3, 4, 5]
    distances = cdist(points, points) + np.diag(np.full(200, np.inf))
    weights = np.exp(-(distances**2) / (2 * 3.0**2)) * (distances <= np.sort(distances)[:, [6]])
    weights = np.maximum(weights, weights.T)
    degree = np.diag(weights.sum(axis=1))
    expected = scipy.linalg.eigh(points.T @ (degree - weights) @ points, points.T @ degree @ points)[1][:, :3]
    (actual,), _ = fit_lpp(points, Training(reducer="lpp", dims=3, sigma=3.0), ignore_progress)
    assert np.allclose(np.abs(actual), np.abs(expected))


@pytest.mark.parametrize(("dims", "component_count"), [(1, 1), (3, 7), (16, 3)])
def test_mixture_equals_that_of_scikit_learn(dims, component_count):
    points = np.random.default_rng(0).gamma(2, size=(900, dims)) + 1000
    points[:300] = points[0]  # as in a perfect lattice
    expected = GaussianMixture(component_count, reg_covar=1e-4, random_state=5).fit(points)
    mixture, log_likelihood = fit_mixture(points, component_count, 5, 1e-4)
    assert log_likelihood == pytest.approx(expected.score_samples(points).sum(), rel=1e-5)
    assert np.allclose(compute_probabilities(mixture, points), expected.predict_proba(points), atol=1e-5)


@pytest.mark.parametrize(("point_count", "dims"), [(9, 1), (64, 3), (65, 3), (1500, 20)])
def test_nearest_rows_equal_brute_force(point_count, dims):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(point_count, dims)) + 4 * rng.integers(3, size=(point_count, 1))
    points[: point_count // 5] = points[0]
    queries = np.vstack([points, rng.normal(0, 9, (50, dims))])
    distances, rows = find_nearest_rows(points, queries, 9)
    expected = cdist(queries, points)
    assert np.allclose([distances, np.take_along_axis(expected, rows, 1)], np.sort(expected)[:, :9], atol=1e-5)
    assert (np.diff(np.sort(rows)) > 0).all()


def test_ts_lpp_and_kmeans_separate_eight_phases_of_silica():
    named = [Source(path, name) for name, path in list_silica_phases()]
    trained = train(named, Training(centre="Si", clustering="kmeans", classes=8, samples=6000))
    assert set(trained.model.classes) == {name for name, _ in list_silica_phases()}
    assert trained.scores().nmi > 0.97


@pytest.mark.parametrize(("clustering", "cluster_count"), [("gmm", 1), ("gmm", 5), ("kmeans", 5), ("dbscan", 5)])
def test_the_number_of_classes_is_found(clustering, cluster_count):
    rng = np.random.default_rng(0)
    angle = rng.uniform(0, 2, 1500)  # arcs, so that a mixture needs several components for each
    arcs = np.column_stack([np.cos(angle), np.sin(angle)]) + rng.normal(0, 0.1, (1500, 2))
    points = arcs + 6 * rng.integers(cluster_count, size=(1500, 1))
    with run_deterministically():
        clusters = find_clusters(points, Training(clustering=clustering), ignore_progress)
    hierarchy = merge_by_entropy(clusters.probabilities, points, [True] * clusters.probabilities.shape[1])
    assert (clusters.class_counts or suggest_class_counts(hierarchy))[0] == cluster_count


def test_single_trajectory_separates_its_two_phases():
    model = train(BETA_TO_ALPHA, Training(centre="Si", dims=2, classes=2, samples=3000)).model
    before, after = (list(read(BETA_TO_ALPHA, frames=frames)) for frames in (slice(0, 70, 7), slice(130, None, 7)))
    assert compute_nmi(model, {"beta": before, "alpha": after}) > 0.9


def test_kmeans_does_not_split_a_single_phase():
    (frames, *_) = read_silica_phases(slice(6)).values()
    assert len(train(Source(frames), Training(centre="Si")).model.classes) == 1


def test_2d_frames_train_a_2d_model():
    model = train(make_sources(make_2d_phases(0)), Training(clustering="gmm")).model
    assert (model.classes, model.ordered) == (("square", "hexagonal"), (True, True))
    assert compute_nmi(model, make_2d_phases(1)) > 0.95
    with pytest.raises(InputError, match="3D"):
        model.label(make_sphere_phases(0)["fcc"][0])


class RadialHistogram(Descriptor, frozen=True, tag="radial"):
    cutoff: float = 1.6

    @property
    def columns(self):
        return tuple(f"bin{index}" for index in range(round(50 * self.cutoff - 30)))

    def compute_features(self, frame, neighbors):
        neighbors.search(frame, self.cutoff)
        offsets = np.linalg.norm(neighbors.vectors, axis=1)[:, None] - np.linspace(0.8, self.cutoff, len(self.columns))
        return np.add.reduceat(np.exp(-((offsets / 0.1) ** 2)), neighbors.offsets[:-1])


def test_descriptor_from_an_entry_point_is_trained(monkeypatch):
    entry_point = EntryPoint("radial", f"{__name__}:RadialHistogram", "phasewatch.descriptors")
    monkeypatch.setitem(DESCRIPTORS._entry_points, "radial", entry_point)
    model = train(make_sources(make_sphere_phases(0, 0.02)), Training(descriptor="radial", cutoff=2.0)).model
    assert model.descriptor == RadialHistogram(2.0)
    for name in ("fcc", "bcc"):
        assert np.mean(model.label(make_sphere_phases(1, 0.02)[name][0]).label == model.classes.index(name)) > 0.9


def test_a_stack_is_trained_on_directly():
    stack, centers = draw_cores(1.05 * make_mackay_icosahedron(3, np.random.default_rng(0), 0.03).positions)
    trained = train(Image(stack, VOXEL), Training(classes=2))
    assert len(trained.fit.sample.training) + len(trained.fit.sample.validation) == len(centers)
    assert np.bincount(trained.model.analyse(Image(stack, VOXEL))[1].label % 3)[:2].min() > 10


def test_icosahedral_centers_are_learned_by_name():
    def make_cluster(seed):
        return make_mackay_icosahedron(3, np.random.default_rng(seed), 0.04)

    def name_particles(frame):
        radii = np.linalg.norm(frame.positions - frame.positions.mean(axis=0), axis=1)
        return np.where(radii == radii.min(), "icosahedral", "other")

    phases = make_sphere_phases(0)
    model = train([Source(map(make_cluster, range(40)), name_particles), Source(phases["fcc"], "other")]).model
    for frame in map(make_cluster, range(100, 110)):
        is_icosahedral = model.label(frame).label == model.classes.index("icosahedral")
        assert np.array_equal(is_icosahedral, name_particles(frame) == "icosahedral")


def test_constant_features_do_not_affect_the_labels():
    """All particles have 12 neighbors, and none of another species."""
    model = train(make_sources(make_sphere_phases(0))[:2]).model
    (frame,) = make_sphere_phases(1)["hcp"]
    alloy = Frame(frame.positions, frame.cell, species=np.random.default_rng(0).integers(2, size=len(frame)))
    assert np.mean(model.label(frame).label == 1) > 0.98 and np.mean(model.label(alloy).label == 1) > 0.98


def test_frames_named_unknown_are_labelled_unknown():
    phases = make_sphere_phases(0)
    model = train([Source(phases["fcc"], "fcc"), Source(phases["hcp"], "unknown")], Training(reducer="pca")).model
    assert model.classes == ("fcc",)
    assert (model.label(make_sphere_phases(1)["hcp"][0]).label == -1).all()


@pytest.mark.parametrize("kind", ["mixture", "network"])
def test_added_frames_form_a_class_and_preserve_other_labels(kind):
    settings = Training(clustering="gmm")
    old = load_model("spheres") if kind == "network" else train(make_sources(make_sphere_phases(0)), settings).model
    rng, lattice = np.random.default_rng(0), make_lattice_frame(make_other_cells()["simple cubic"], "")
    new = add_frames(old, Source([perturb_frame(lattice, rng, 0.05)], "cubic"))
    assert (new.classes, new.ordered[-1]) == ((*old.classes, "cubic"), True)
    assert np.mean(new.label(perturb_frame(lattice, rng, 0.05)).label == len(old.classes)) > 0.98
    for (frame,) in make_sphere_phases(1).values():
        before, after = old.label(frame), new.label(frame)
        assert np.array_equal(before.embedding, after.embedding)
        assert np.mean(before.label == after.label) > 0.99


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (Training(reducer="tsne"), "tsne"),
        (Training(descriptor="soap"), "unknown descriptor 'soap'"),
        (Training(descriptor="bond-order", dims=14), "more than the 13"),
        (Training(reducer="pca", sigma=1.0), "--sigma needs"),
        (Training(descriptor="bond-order", centre="Si"), "--centre needs"),
        (Training(centre="Si"), "no species Si"),
        (Training(columns=("q4", "w6")), "no column 'w6'; the columns are q1"),
        (Training(clustering="named", classes=2), "3 names"),
        (Training(classes=50, samples=100), "too few"),
    ],
)
def test_invalid_settings_raise_with_the_cause(settings, cause):
    with pytest.raises(InputError, match=cause):
        train(make_sources(make_sphere_phases(0)), settings)
