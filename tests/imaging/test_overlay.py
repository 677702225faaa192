import io

import cv2
import numpy as np
import pytest
import tifffile

from phasewatch.imaging import overlay_pixels
from phasewatch.imaging.overlay import MAX_SIDE, draw_overlay
from phasewatch.imaging.overlay_pixels import ImageGeometry, decode_display_tiff, encode_display_tiff
from phasewatch.reporting.color_scales import SEQUENTIAL_COLORS
from phasewatch.reporting.palette import get_label_color, parse_hex_color
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import Frame, Image
from phasewatch_schemas.images import DetectionOptions
from phasewatch_schemas.labels import UNKNOWN, Assemblies, Labels


def decode_overlay(image, frame, labels):
    return cv2.imdecode(np.frombuffer(draw_overlay(image, frame, labels, ("a", "b")), np.uint8), cv2.IMREAD_COLOR_RGB)


def has_label_color(overlay, x, y, label):
    return tuple(overlay[y, x]) == parse_hex_color(get_label_color(label))


def test_circles_have_class_colors():
    frame = Frame([[200, 400], [800, 200]], radii=[100, 60])
    overlay = decode_overlay(
        Image(np.zeros((500, 600)), (np.nan, 2, 2)), frame, Labels(np.array([1, UNKNOWN], np.int8))
    )
    assert has_label_color(overlay, 150, 200, 1)
    assert has_label_color(overlay, 400, 130, UNKNOWN)
    assert not overlay[200, 100].any()


def test_stack_overlay_shows_middle_slice_intersections():
    frame = Frame([[100, 100, 80], [100, 100, 95]], radii=[50, 40])
    overlay = decode_overlay(Image(np.zeros((11, 500, 500)), (10, 1, 1)), frame, Labels(np.array([0, 1], np.int8)))
    assert has_label_color(overlay, 140, 100, 0)
    assert not overlay[75:125, 75:125].any()


def test_outlines_are_drawn():
    square = np.array([[100, 100], [300, 100], [300, 300], [100, 300]], np.float32)
    assemblies = Assemblies(np.ones(1, np.int8), -np.ones(1), np.ones(1), *np.zeros((2, 1), bool), (square,))
    labels = Labels(np.zeros(0, np.int8), assembly=np.zeros(0, np.int32), assemblies=assemblies)
    assert has_label_color(decode_overlay(Image(np.zeros((500, 500))), Frame(np.zeros((0, 2))), labels), 200, 100, 1)


@pytest.mark.parametrize("shape", [(1, 1), (3000, 2), (10, 5000)])
def test_overlay_size_is_bounded_and_includes_warning(shape):
    image, frame, no_labels = Image(np.zeros(shape)), Frame(np.zeros((0, 2))), np.zeros(0, np.int8)
    plain, flagged = (decode_overlay(image, frame, Labels(no_labels, doubt=doubt)) for doubt in ("", "nothing here"))
    assert plain.shape[1] <= MAX_SIDE
    assert len(flagged) > len(plain)


def test_each_particle_column_and_the_rdf_get_a_panel():
    image, frame = Image(np.zeros((500, 500))), Frame([[100, 200], [400, 200]], radii=[40, 40])
    columns = {
        "particles/grain": np.array([0, 1]),
        "particles/psi6": np.array([1, np.nan]),
        "particles/orientation": np.array([0.0, 30.0]),
        "frames/rdf": np.array([0.0, 3.0, 1.0]),
        "frames/rdf_radius": np.arange(3.0),
    }
    labels = Labels(np.zeros(2, np.int8))
    top = len(decode_overlay(image, frame, labels))
    png = draw_overlay(image, frame, labels, ("a", "b"), columns)
    panels = cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR_RGB)[top:]
    assert has_label_color(panels, 50, 100, 0)
    assert has_label_color(panels, 200, 100, 1)
    assert tuple(panels[100, 300]) == parse_hex_color(SEQUENTIAL_COLORS[-1])
    assert has_label_color(panels, 450, 100, -2)
    assert (panels[-250:, 250:] == parse_hex_color(get_label_color(0))).all(axis=2).sum() > 300  # the curve


@pytest.mark.parametrize("step", [None, 0])
@pytest.mark.parametrize("shape", [(1, 1), (3, 70_000), (40, 3), (1, 5, 4), (3, 30, 1), (4, 30, 50)])
def test_display_pixels_keep_the_shape_and_one_intensity_scale(shape, step):
    ramp = np.linspace(0, 255, np.prod(shape)).reshape(shape)
    data = encode_display_tiff(Image(100 * ramp - 7, (8, np.nan, 2), step=step))
    volume, geometry = decode_display_tiff(data)
    assert geometry == ImageGeometry((1, *shape)[-3:], (8, 2, 2), None)
    np.testing.assert_allclose(volume, ramp.reshape(geometry.image_shape), atol=0.51 if step is None else 6)
    np.testing.assert_array_equal(tifffile.imread(io.BytesIO(data)), volume)


def test_display_pixels_of_a_time_series_are_bounded(monkeypatch):
    monkeypatch.setattr(overlay_pixels, "MAX_SERIES_PIXELS", 5 * 20 * 40)
    pixels = np.random.default_rng(0).random((5, 60, 120))
    pixels[0, 0, 0] = np.nan
    options = DetectionOptions(region=(1, 2, 3, 4))
    still, series = (
        decode_display_tiff(encode_display_tiff(Image(pixels, step=step, detection=options))) for step in (None, 0)
    )
    assert (still.volume.shape, series.volume.shape) == ((5, 60, 120), (5, 20, 40))
    assert still.geometry == series.geometry == ImageGeometry((5, 60, 120), (1, 1, 1), (1, 2, 3, 4))


def test_display_pixels_beyond_the_limit_are_not_decoded(monkeypatch):
    data = encode_display_tiff(Image(np.eye(50)))
    monkeypatch.setattr(overlay_pixels, "MAX_STILL_IMAGE_PIXELS", 2499)
    with pytest.raises(InputError, match=r"size limit, got uint8 \(1, 50, 50\)"):
        decode_display_tiff(data)


@pytest.mark.parametrize("length", [4, 100, -30])
def test_truncated_display_pixels_are_bad_input(length):
    with pytest.raises(InputError, match="corrupt"):
        decode_display_tiff(encode_display_tiff(Image(np.random.default_rng(0).random((50, 50))))[:length])
