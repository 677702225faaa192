from importlib.util import find_spec

import numpy as np

from phasewatch.imaging.assemblies import crosses_border
from phasewatch.imaging.inference import decode_peaks
from phasewatch.model import load_model
from phasewatch.training.monolayer.annotations import AnnotatedImage
from phasewatch.training.monolayer.chance import Chance
from phasewatch.training.monolayer.crops import CropSampler
from phasewatch.training.monolayer.layout import Layout, generate_aggregates
from phasewatch.training.monolayer.rendering import render_micrograph, render_random_example
from phasewatch.training.monolayer.scoring import score_assemblies
from phasewatch.training.monolayer.targets import make_batch
from tests.imaging.micrographs import make_scene, render_spheres
from tests.support import require_dependency


def test_rendering_is_deterministic():
    first, repeated, other = (render_random_example(Chance(seed), 128)[0] for seed in (1, 1, 2))
    assert np.array_equal(first, repeated)
    assert not np.array_equal(first, other)


def render_one_disc(random, side):
    disc = np.array([[30.3, 81.6, 9]])
    return render_spheres(disc, (side, side), noise=0), disc


def decode_target(target):
    return decode_peaks(np.dstack([20 * target[0] - 10, *target[1:4]]).astype(np.float32))


def test_augmented_targets_decode_to_the_disc():
    require_dependency(find_spec("torch"), "torch")
    from phasewatch.training.monolayer.data_loader import generate_batches

    for (images, targets), _ in generate_batches(render_one_disc, (0,), 4, 8):
        for (image,), target in zip(images.numpy(force=True), targets.numpy(force=True), strict=True):
            weight = np.abs(image - np.median(image))
            centroid = [np.average(axis, weights=weight) for axis in np.indices(image.shape)[::-1]]
            peaks = decode_target(target)
            assert len(peaks)
            np.testing.assert_allclose(peaks, np.tile([*centroid, 9, 1], (len(peaks), 1)), atol=0.1)


def test_border_cells_encode_outside_center():
    _, targets = make_batch(
        lambda _, side: (np.zeros((side, side), np.uint8), np.array([[-6, 60, 15.0]])), Chance(0), 8, 128
    )
    assert {round(decode_target(target)[0, 0]) for target in targets} == {-6, 133}


def test_crops_keep_outlines_on_their_particles(monkeypatch):
    monkeypatch.setattr("phasewatch.training.monolayer.crops._SYNTHETIC_FRACTION", 0)
    pixels, discs = make_scene(45, noise=0)
    crops, random = CropSampler([AnnotatedImage(pixels, discs, np.zeros(len(discs), bool))]), Chance(0)
    for _ in range(30):
        crop, crop_discs = crops.sample_crop(random, 128)
        assert np.mean((crop < 128) != (render_spheres(crop_discs, crop.shape, noise=0) < 125)) < 0.02


def test_shipped_network_detects_synthetic_particles():
    random, images = Chance(12345), []
    for _ in range(30):
        radius = random.log_uniform(8, 25)
        pixels, discs = render_micrograph(
            random, 256, Layout(generate_aggregates(random, 256, radius, 0.2, 0.15)), radius
        )
        images.append(AnnotatedImage(pixels, discs, crosses_border(discs, pixels.shape)))
    assert score_assemblies(load_model("monolayer"), images).f1 > 0.85


def test_scores_count_wrong_classes_and_false_assemblies():
    pixels, discs = make_scene(15)
    network = load_model("monolayer")
    assert (
        score_assemblies(network, [AnnotatedImage(pixels, discs, np.zeros(10, bool))]).compute_accuracy(
            count_false=True
        )
        == 1
    )
    # Removing one isolated particle and half of the dimer gives one false and one misclassified assembly.
    result = score_assemblies(network, [AnnotatedImage(pixels, np.delete(discs, [0, 2], axis=0), np.zeros(8, bool))])
    assert (result.compute_accuracy(), result.compute_accuracy(count_false=True)) == (3 / 4, 3 / 5)
    assert result.f1 == 16 / 18
