"""Pixel values in every encoding, and rejection of incomplete files."""

import struct
import zlib

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image as Pillow

from phasewatch.readers.images import ImageOptions, is_image, read_images
from phasewatch_schemas.errors import InputError
from tests.readers.images.instrument_files import build_dm, build_lif, build_obf, make_noise

GRAY = make_noise(40, 52, dtype=np.uint8)
GRAY_12_BIT = GRAY.astype(np.uint16) * 16
STACK = make_noise(6, 40, 52)
RAMP = np.tile(np.arange(256, dtype=np.uint16) * 257, (3, 1))


def make_rgb(gray):
    return np.dstack([gray] * 3)


def make_tiff_writer(pixels, **options):
    return lambda path: tifffile.imwrite(path, pixels, **options)


def make_bytes_writer(data):
    return lambda path: path.write_bytes(data)


FILES = {
    "8.png": (make_bytes_writer(imagecodecs.png_encode(GRAY)), GRAY),
    "12-in-16.png": (make_bytes_writer(imagecodecs.png_encode(GRAY_12_BIT)), GRAY_12_BIT),
    "make_rgb-16.png": (make_bytes_writer(imagecodecs.png_encode(make_rgb(GRAY_12_BIT))), GRAY_12_BIT),
    "alpha.png": (lambda path: Pillow.fromarray(GRAY).convert("RGBA").save(path), GRAY),
    "gray-alpha.png": (lambda path: Pillow.fromarray(GRAY).convert("LA").save(path), GRAY),
    "palette.png": (lambda path: Pillow.fromarray(GRAY).convert("P").save(path), GRAY),
    "8.bmp": (lambda path: Pillow.fromarray(GRAY).save(path), GRAY),
    "png-by-content.tif": (make_bytes_writer(imagecodecs.png_encode(GRAY)), GRAY),
    "32.tif": (make_tiff_writer(GRAY_12_BIT.astype(np.int32) - 99), GRAY_12_BIT.astype(np.int32) - 99),
    "float.tif": (make_tiff_writer(GRAY / np.float32(7)), GRAY / np.float32(7)),
    "big-endian.tif": (make_tiff_writer(GRAY_12_BIT, byteorder=">"), GRAY_12_BIT),
    "lzw.tif": (make_tiff_writer(GRAY_12_BIT, compression="lzw", predictor=True, rowsperstrip=8), GRAY_12_BIT),
    "tiles.tif": (make_tiff_writer(GRAY_12_BIT, compression="zlib", tile=(16, 16), bigtiff=True), GRAY_12_BIT),
    "make_rgb.tif": (make_tiff_writer(make_rgb(GRAY)), GRAY),
    "planar.tif": (make_tiff_writer(np.stack([GRAY] * 3), photometric="rgb", planarconfig="separate"), GRAY),
    "palette.tif": (make_tiff_writer(255 - GRAY, colormap=RAMP[:, ::-1]), GRAY),
    "imagej-lut.tif": (make_tiff_writer(GRAY, colormap=RAMP[:, ::-1], imagej=True), GRAY),
    "white-is-zero.tif": (make_tiff_writer(255 - GRAY, photometric="miniswhite"), GRAY),
    "mask.tif": (make_tiff_writer(GRAY > 99, photometric="minisblack"), (GRAY > 99) * 255),
    "pages.tif": (make_tiff_writer(STACK, metadata=None), STACK),
    "shaped.tif": (make_tiff_writer(STACK), STACK),
    "pages-lzw.tif": (make_tiff_writer(STACK, metadata=None, compression="lzw"), STACK),
    "imagej.tif": (make_tiff_writer(STACK, imagej=True, metadata={"axes": "ZYX"}), STACK),
    "imagej-one-page.tif": (make_tiff_writer(STACK, imagej=True, truncate=True, metadata={"axes": "ZYX"}), STACK),
    "stack.ome.tif": (make_tiff_writer(STACK, metadata={"axes": "ZYX"}), STACK),
    "zlib.ome.tif": (make_tiff_writer(STACK, compression="zlib", metadata={"axes": "ZYX"}), STACK),
    "stack.lif": (make_bytes_writer(build_lif(s=(STACK.astype(np.uint8), "ZYX", {}))), STACK),
    "stack.obf": (make_bytes_writer(build_obf([("STED", STACK, "ZYX", (1, 1, 1))])), STACK),
    "plain.msr": (make_bytes_writer(build_obf([("STED", STACK, "ZYX", (1, 1, 1))], compressed=False)), STACK),
    "image.dm3": (make_bytes_writer(build_dm(GRAY_12_BIT, 1.0, "nm", 3)), GRAY_12_BIT),
    "image.dm4": (make_bytes_writer(build_dm(GRAY_12_BIT, 1.0, "nm", 4)), GRAY_12_BIT),
}


@pytest.mark.parametrize("name", FILES)
def test_every_encoding_yields_the_same_pixels(tmp_path, name):
    save, expected = FILES[name]
    save(path := tmp_path / name)
    (image,) = read_images(path)
    np.testing.assert_array_equal(image.pixels, expected)
    assert image.pixels.dtype.isnative
    assert (image.source, image.step) == (str(path), None)


# In these files, zero padding is indistinguishable from pixel data.
ZEROS_ARE_VALID = {"mask.tif", "8.bmp", "palette.tif", "white-is-zero.tif"}


@pytest.mark.parametrize(
    ("name", "padded"), [(name, False) for name in FILES] + [(n, True) for n in FILES if n not in ZEROS_ARE_VALID]
)
def test_partially_written_file_is_rejected_or_complete(tmp_path, name, padded, capfd):
    save, expected = FILES[name]
    save(path := tmp_path / name)
    complete = path.read_bytes()
    for length in range(0, len(complete) * 9 // 10, len(complete) // 13):
        path.write_bytes(complete[:length].ljust(len(complete) if padded else 0, b"\0"))
        try:
            (image,) = read_images(path)
        except InputError as error:
            assert str(path) in str(error)
        else:
            written = np.count_nonzero(image.pixels)
            # Zeros that start with a row, or in the first two, look like a black margin.
            is_undetectable = padded and (written % 52 == 0 or written < 2 * 52)
            assert is_undetectable or np.array_equal(image.pixels, expected), length
    assert capfd.readouterr().err == ""


def test_jpeg_needs_its_end_marker_and_allows_trailing_data(tmp_path):
    smooth = np.add.outer(np.arange(40), np.arange(52)).astype(np.uint8)
    complete = imagecodecs.jpeg8_encode(make_rgb(smooth), level=95)
    (path := tmp_path / "a.JPG").write_bytes(complete + b"<maker's notes>")
    assert np.abs(next(read_images(path)).pixels - smooth.astype(int)).max() <= 2
    path.write_bytes(complete[:-40] + bytes(40))
    with pytest.raises(InputError, match="truncated"):
        next(read_images(path))


def test_an_aborted_abberior_scan_is_not_padded(tmp_path):
    (path := tmp_path / "a.obf").write_bytes(build_obf([("STED", STACK, "ZYX", (1, 1, 1))], written=0.5))
    with pytest.raises(InputError, match="the scan of 'STED' stops early"):
        next(read_images(path))


def test_black_margins_and_blank_images_are_complete(tmp_path):
    for pixels in (np.pad(GRAY, 9), np.pad(GRAY, ((0, 9), (0, 0))), 0 * GRAY, np.tril(GRAY.T)[::-1]):
        tifffile.imwrite(path := tmp_path / "a.tif", pixels)
        np.testing.assert_array_equal(next(read_images(path)).pixels, pixels)


def test_colors_are_averaged_or_selected(tmp_path):
    tifffile.imwrite(path := tmp_path / "a.tif", np.dstack([0 * GRAY, 0 * GRAY, GRAY]))
    np.testing.assert_allclose(next(read_images(path)).pixels, GRAY / 3, rtol=1e-6)
    np.testing.assert_array_equal(next(read_images(path, ImageOptions(channel="Blue"))).pixels, GRAY)


def test_masked_pixels_take_the_median(tmp_path):
    tifffile.imwrite(path := tmp_path / "a.tif", np.array([[1, 2], [9, np.nan]], np.float32))
    assert next(read_images(path)).pixels.tolist() == [[1, 2], [9, 2]]


def test_unsupported_format_is_named(tmp_path):
    (path := tmp_path / "scan.OIB").write_bytes(b"any content")
    assert is_image(path)
    assert not any(map(is_image, ["Thumbs.db", "notes.txt", "tif", "a.png/b"]))
    with pytest.raises(InputError, match=r"scan\.OIB: Olympus OIB files cannot be read; export it as OME-TIFF"):
        next(read_images(path))


def test_oversized_images_are_rejected_from_the_header(tmp_path):
    header = b"IHDR" + struct.pack(">IIBBBBB", 60_000, 60_000, 8, 0, 0, 0, 0)
    rest = imagecodecs.png_encode(GRAY)[33:]
    (path := tmp_path / "a.png").write_bytes(
        b"\x89PNG\r\n\x1a\n\0\0\0\r" + header + zlib.crc32(header).to_bytes(4) + rest
    )
    with pytest.raises(InputError, match="60000 x 60000; the limit is 268,435,456 pixels"):
        next(read_images(path))

    strip = zlib.compress(b"\0")
    for shape, dtype, limit in [((20, 8192, 8192), "u1", "voxels"), ((12, 8192, 8192), "f8", "4 GiB")]:
        options = {"shape": shape, "dtype": dtype, "compression": "zlib", "rowsperstrip": 8192}
        tifffile.imwrite(path := tmp_path / "a.tif", iter([strip] * shape[0]), **options)
        with pytest.raises(InputError, match=f"the limit is .*{limit}"):
            next(read_images(path))


@pytest.mark.parametrize("error", [TypeError, AttributeError])
def test_programming_error_is_not_reported_as_a_corrupt_file(tmp_path, monkeypatch, error):
    def raise_error(content):
        raise error("changed interface")

    (path := tmp_path / "a.png").write_bytes(imagecodecs.png_encode(GRAY))
    monkeypatch.setattr(imagecodecs, "png_decode", raise_error)
    with pytest.raises(error, match="changed interface"):
        next(read_images(path))
