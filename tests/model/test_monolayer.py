import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from scipy.spatial import KDTree

from phasewatch.imaging import inference
from phasewatch.imaging.confidence import get_quality_warnings
from phasewatch.imaging.detection import DetectionResult
from phasewatch.imaging.detector import _is_group
from phasewatch.model import deserialize_model, load_model
from phasewatch.model.archive import pack_archive
from phasewatch.model.monolayer import ThresholdDescription, ThresholdModel
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import Frame, Image
from phasewatch_schemas.images import DetectionOptions
from tests.imaging.micrographs import SCENE_CLASSES, get_class_names, make_packed_layer, make_scene, render_spheres


@pytest.fixture(scope="module", params=["monolayer", "monolayer-threshold"])
def model(request):
    return load_model(request.param)


@pytest.fixture(scope="module")
def network():
    return load_model("monolayer")


def assert_detected(frame, discs, center=0.1, radius=0.1):
    """Tolerances are in radii."""
    assert len(frame) == len(discs)
    distance, nearest = KDTree(frame.positions[:, :2]).query(discs[:, :2])
    assert (distance / discs[:, 2]).max() < center
    np.testing.assert_allclose(frame.radii[nearest], discs[:, 2], rtol=radius)


@pytest.mark.parametrize("dark", [True, False])
@pytest.mark.parametrize("radius", [10, 27, 70])
def test_size_and_polarity_are_automatic(model, radius, dark):
    pixels, discs = make_scene(radius, dark=dark)
    frame, labels = model.analyse(Image(pixels))
    assert_detected(frame, discs, radius=0.15)
    assert get_class_names(labels) == SCENE_CLASSES
    assert sorted(labels.assemblies.size) == [1, 1, 2, 3, 3]
    assert np.array_equal(labels.label, labels.assemblies.label[labels.assembly])
    assert labels.doubt == ""


def test_centers_are_unbiased(model):
    pixels, discs = make_scene(23)
    frame, _ = model.analyse(Image(pixels))
    assert frame.positions[:, :2].mean(axis=0) == pytest.approx(discs[:, :2].mean(axis=0), abs=0.3)


def test_published_threshold_method_detects_separate_particles():
    discs = np.array([[40, 50, 20], [150, 60, 20], [100, 150, 20]], float)
    frame, _ = ThresholdModel(ThresholdDescription(refined=False)).analyse(Image(render_spheres(discs, (200, 200))))
    assert_detected(frame, discs)


def test_mixed_sizes(network):
    discs = np.array([[120, 120, 80], [210, 120, 10], [300, 60, 10], [320, 250, 30], [100, 300, 6]], float)
    frame, labels = network.analyse(Image(render_spheres(discs, (360, 400))))
    assert_detected(frame, discs, center=0.15, radius=0.15)
    assert get_class_names(labels) == ["dimer", "isolated", "isolated", "isolated"]


@pytest.mark.parametrize("radius", [4, 200])
def test_the_smallest_and_largest_particles(network, radius):
    discs = radius * np.array([[1.3, 1.3, 1], [3.3, 1.3, 1]])
    frame, _ = network.analyse(Image(render_spheres(discs, (max(64, int(2.6 * radius)), max(64, int(4.6 * radius))))))
    assert_detected(frame, discs, center=0.2, radius=0.2)


@pytest.mark.parametrize("radius", [12, 30])
def test_outside_neighbor_marks_assembly_as_cut(network, radius):
    discs = radius * np.array([[-0.3, 3, 1], [1.7, 3, 1], [6, 3, 1]])
    frame, labels = network.analyse(Image(render_spheres(discs, (6 * radius, 9 * radius))))
    assert_detected(frame, discs[1:])
    assert labels.assemblies.cut[labels.assembly[np.argsort(frame.positions[:, 0])]].tolist() == [True, False]


def test_tiling_preserves_dense_layer(network, monkeypatch):
    pixels, discs = make_packed_layer(500, 11)
    monkeypatch.setattr(inference, "TILE_SIZE", 128)
    assert_detected(network.analyse(Image(pixels))[0], discs)


@pytest.mark.parametrize("vacant", [0, 0.1, 0.4])
def test_threshold_method_segments_dense_layer(vacant):
    pixels, discs = make_packed_layer(500, 11, vacant=vacant)
    assert len(load_model("monolayer-threshold").analyse(Image(pixels))[0]) == pytest.approx(len(discs), rel=0.1)


def test_sparse_particles_on_an_uneven_background_are_found(model):
    discs = np.array([[100, 80, 8], [380, 300, 8]], float)
    shading = 12 * np.prod(np.sin(np.indices((450, 450)) / 40), axis=0)
    assert_detected(model.analyse(Image(render_spheres(discs, (450, 450)) + shading))[0], discs, radius=0.2)


def test_threshold_method_gives_an_angular_speck_a_low_confidence():
    pixels, _ = make_scene(20)
    cv2.fillPoly(pixels, [np.array([[250, 20], [272, 22], [268, 36], [252, 33]])], 60)
    confidence = load_model("monolayer-threshold").find_particles(Image(pixels)).confidence
    assert confidence[0] < 0.85 < confidence[1:].min()


def test_text_and_bars_are_ignored(network):
    pixels, discs = make_scene(25)
    pixels = np.vstack(
        [pixels, np.full((60, pixels.shape[1]), 200, np.uint8), np.zeros((30, pixels.shape[1]), np.uint8)]
    )
    cv2.putText(pixels, "(a)   100 nm", (10, 360), cv2.FONT_HERSHEY_SIMPLEX, 1.2, 0, 3)
    cv2.rectangle(pixels, (290, 345), (400, 357), 0, cv2.FILLED)
    cv2.putText(pixels, "5.0kV 8.0mm x60.0k SE(U)", (10, 407), cv2.FONT_HERSHEY_SIMPLEX, 0.6, 255, 1)
    assert_detected(network.analyse(Image(pixels))[0], discs)


def test_a_known_scale_gives_nanometres(model):
    pixels, _ = make_scene(12)
    plain, plain_labels = model.analyse(Image(pixels))
    frame, labels = model.analyse(Image(pixels, (np.nan, 2.5, 2.5), step=7, time=1.5, source="a.tif"))
    assert frame.positions == pytest.approx(2.5 * plain.positions)
    assert frame.radii == pytest.approx(2.5 * plain.radii)
    assert labels.assemblies.gyration == pytest.approx(2.5 * plain_labels.assemblies.gyration)
    assert (frame.dimensions, frame.cell, frame.step, frame.time, frame.source) == (2, None, 7, 1.5, "a.tif")


@pytest.mark.parametrize(
    "convert",
    [
        lambda pixels: pixels.astype(">u2") * 16 + 3000,
        lambda pixels: pixels.astype(np.uint32) + 4_000_000_000,
        lambda pixels: pixels * 1e-60,
        np.asfortranarray,
    ],
    ids=["12 bits", "a large offset", "tiny floats", "by columns"],
)
def test_result_is_invariant_to_dtype_and_range(model, convert):
    pixels, _ = make_scene(12)
    expected = model.analyse(Image(pixels))[0].positions
    assert model.analyse(Image(convert(pixels)))[0].positions == pytest.approx(expected, abs=0.1)


def test_saturated_bar_does_not_affect_normalization(network):
    pixels, discs = make_scene(20)
    bar = np.zeros((30, pixels.shape[1]), np.uint16)
    bar[10:20, 20:200] = 65535
    assert_detected(network.analyse(Image(np.vstack([pixels, bar])))[0], discs)


def test_hot_and_missing_pixels(model):
    pixels, discs = make_scene(20)
    pixels = pixels.astype(np.float32)
    pixels[5, 200], pixels[100, 7], pixels[250, 150] = 60000, np.nan, np.inf
    assert_detected(model.analyse(Image(pixels))[0], discs)


@pytest.mark.parametrize(
    "pixels",
    [np.zeros((1, 1)), np.ones((2, 700), bool), np.full((50, 60), np.nan), render_spheres([], (400, 400))],
    ids=["one pixel", "a strip", "all NaN", "noise"],
)
def test_a_blank_image_is_a_frame_without_particles(model, pixels):
    frame, labels = model.analyse(Image(pixels))
    assert len(frame) == len(labels.label) == len(labels.assemblies.label) == 0
    assert "no particles" in labels.doubt


@pytest.mark.parametrize(
    ("item", "cause"),
    [
        (Frame(np.zeros((3, 3))), "coordinates"),
        (Image(np.zeros((4, 50, 50))), "stack"),
        (Image(np.zeros((50, 50)), (np.nan, 2, 1)), "square"),
        (Image(np.broadcast_to(0, (20000, 20000))), "limit"),
    ],
)
def test_invalid_input_is_rejected(model, item, cause):
    with pytest.raises(InputError, match=cause):
        model.analyse(item)


def test_result_is_identical_across_threads_and_reload(model):
    images = [Image(make_scene(radius)[0]) for radius in (9, 14, 18, 11) * 2]
    reloaded = deserialize_model(model.to_bytes())
    assert reloaded.to_bytes() == model.to_bytes()
    with ThreadPoolExecutor(4) as pool:
        for image, (frame, _) in zip(images, pool.map(reloaded.analyse, images), strict=True):
            assert np.array_equal(frame.positions, model.analyse(image)[0].positions)


def test_weights_of_the_wrong_shape_are_refused(network):
    weights = {name: array[..., :-1].astype(np.float16) for name, array in network.weights.items()}
    with pytest.raises(InputError, match=r"down2\.kernel"):
        deserialize_model(pack_archive("monolayer", network.description, weights))


def test_the_network_is_small_and_runs_without_torch(network):
    assert len(network.to_bytes()) < 5e6
    program = """
import sys, numpy
from phasewatch.model import load_model
from phasewatch_schemas.frame import Image
load_model("monolayer").analyse(Image(numpy.eye(64)))
assert not {"torch", "sklearn"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("falloff", [-0.8, 0.5, 1.5, 4])
def test_vignetted_empty_field_has_no_particles(model, falloff):
    y, x = np.mgrid[-0.7:0.8:300j, -1:1:400j]
    pixels = np.random.default_rng(0).poisson(2000 * np.exp(-falloff * (x**2 + y**2) / 2))
    assert len(model.analyse(Image(pixels))[0]) == 0


@pytest.mark.parametrize("aspect_ratio", [1.6, 2.2, 3])
def test_rods_get_a_low_confidence_and_a_warning(network, aspect_ratio):
    pixels = np.full((240, 240), 190, np.uint8)
    for index, center in enumerate(40 + 80 * np.indices((3, 3)).reshape(2, -1).T):
        half_axis = np.round(10 * (aspect_ratio - 1) * np.array([np.cos(index), np.sin(index)])).astype(int)
        cv2.line(pixels, (center - half_axis).tolist(), (center + half_axis).tolist(), 70, 20, cv2.LINE_AA)
    _, labels = network.analyse(Image(pixels + np.random.default_rng(0).normal(0, 6, pixels.shape)))
    assert "elongated" in labels.doubt
    assert np.median(labels.confidence) < 0.3


def test_marginal_contact_lowers_the_confidence(network):
    discs = np.array([[40, 40, 20], [84.3, 40, 20], [200, 40, 20], [40, 120, 20], [79, 120, 20]], float)
    frame, labels = network.analyse(Image(render_spheres(discs, (160, 250))))
    confidence = labels.confidence[KDTree(frame.positions[:, :2]).query(discs[:, :2])[1]]
    assert confidence[:2].max() < 0.85 < confidence[2:].min()
    assert "assemblies are wrong or missing" in labels.doubt


def test_pile_and_tiny_particles_are_flagged():
    for discs, reason in (([[20, 20, 10], [30, 20, 10]], "pile"), ([[20, 20, 2]], "only 2.0 pixels")):
        ones = np.ones(len(discs))
        assert reason in get_quality_warnings(DetectionResult(np.array(discs, float), ones, ones), ones, "particles")


def test_region_keeps_image_coordinates_and_marks_cut_particles(model):
    pixels, discs = make_scene(15)
    frame, labels = model.analyse(Image(pixels, detection=DetectionOptions(region=(125, 65, 500, 94))))
    assert_detected(frame, discs[[1, 7, 8, 9]], center=0.4, radius=0.2)
    assert labels.columns["particles/cut"].tolist() == [False, False, False, True]
    with pytest.raises(InputError, match="outside the image"):
        model.analyse(Image(pixels, detection=DetectionOptions(region=(900, 0, 10, 10))))


def test_polarity_selects_one_population(model):
    bright, dark = np.array([[40, 40, 15], [120, 120, 15.0]]), np.array([[120, 40, 15], [40, 120, 15.0]])
    pixels = render_spheres(dark, (160, 160)).astype(float) - render_spheres(bright, (160, 160), seed=1)
    for polarity, expected in (("bright", bright), ("dark", dark)):
        frame, _ = model.analyse(Image(pixels, detection=DetectionOptions(polarity=polarity)))
        assert_detected(frame, expected, radius=0.2)


def test_diameter_range_is_in_the_unit_of_positions(model):
    discs = np.array([[50, 50, 30], [150, 50, 12], [50, 150, 12], [140, 140, 30]], float)
    image = Image(render_spheres(discs, (200, 200)), (np.nan, 2, 2), detection=DetectionOptions(diameter=(30, 70)))
    assert_detected(model.analyse(image)[0], 2 * discs[1:3], radius=0.15)


def test_contact_distance_can_be_set(model):
    pixels = render_spheres(np.array([[40, 40, 15], [82, 40, 15]]), (100, 140))
    assert get_class_names(model.analyse(Image(pixels))[1]) == ["isolated", "isolated"]
    assert get_class_names(model.analyse(Image(pixels, detection=DetectionOptions(contact=1.6)))[1]) == ["dimer"]


def test_non_square_pixels_are_resampled(network):
    pixels, discs = make_scene(20)
    squeezed = cv2.resize(pixels, None, fx=1, fy=0.8, interpolation=cv2.INTER_AREA)
    assert_detected(network.analyse(Image(squeezed, (np.nan, 1.25, 1)))[0], discs)


def test_group_of_clear_particles_is_not_one_particle():
    inner = np.c_[30 * np.indices((3, 3)).reshape(2, -1).T, np.full(9, 7), np.full(9, 0.99)]
    assert _is_group(np.vstack([[30, 30, 60, 0.9], inner])).tolist() == [True] + [False] * 9
    assert not _is_group(np.vstack([[30, 30, 60, 0.995], inner])).any()  # a porous particle


def test_clean_bright_field_frame_is_not_flagged(network):
    centers = np.array([[40, 50], [150, 40], [100, 120], [200, 170], [50, 200]])
    distance = KDTree(centers).query(np.indices((240, 240)).T)[0]
    pixels = 100 + 130 * np.exp(-((distance / 4.5) ** 2)) - 70 * np.exp(-(((distance - 9) / 2.5) ** 2))
    frame, labels = network.analyse(Image(pixels + np.random.default_rng(0).normal(0, 1.5, pixels.shape)))
    assert (len(frame), labels.doubt) == (5, "")
