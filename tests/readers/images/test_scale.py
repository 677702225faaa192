"""Vendor-specific pixel size metadata."""

import struct

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import ExifTags
from PIL import Image as Pillow

from phasewatch.cli.image_options import ImageFlags
from phasewatch.readers.images import ImageOptions, read_images
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.images import DetectionOptions
from tests.readers.images.instrument_files import (
    build_dm,
    build_interleaved_obf,
    build_lif,
    build_lsm,
    build_obf,
    make_noise,
)

PIXELS, STACK, NAN = make_noise(48, 64), make_noise(5, 48, 64), np.nan
FEI = "[Scan]\r\nPixelWidth=2.5e-009\r\nPixelHeight=2.5e-009\r\n[PrivateFei]\r\nDatabarHeight=8\r\n[Image]\r\n"
ZEISS = "0\r\n0\r\n0\r\n1.0e-009\r\nAP_PIXEL_SIZE\r\nPixel Size = 1.000 nm\r\nAP_WIDTH\r\nWidth = 1024 nm\r\n"
JEOL = "$CM_FORMAT JEOL/EO\n$CM_FULL_SIZE 64 40\n$$SM_MICRON_BAR 20\n$$SM_MICRON_MARKER 1um\n"
PHENOM = (
    '<FeiImage><pixelWidth unit="nm">4.5</pixelWidth><pixelHeight unit="um">0.0045</pixelHeight>'
    "<cropHint><right>64</right></cropHint><databarHeight>8</databarHeight></FeiImage>"
)
HITACHI = "[SemImageFile]\nInstructName=S-4800\nDataSize=64x48\nPixelSize=12.5\nMagnification=10000\n"


def make_text_tag(code, text):
    return {"extratags": [(code, "s", 0, text)]}


def make_tvips_tag(pixel_nm):
    header = np.zeros(1, tifffile.TIFF.TVIPS_HEADER_V1)
    header["Version"] = 2
    more = np.zeros(1, tifffile.TIFF.TVIPS_HEADER_V2)
    more["PixelSizeX"], more["PixelSizeY"], more["Magic"] = pixel_nm, pixel_nm, 0xAAAAAAAA
    data = header.tobytes() + more.tobytes()
    return {"extratags": [(37706, "B", len(data), data)]}


def make_gatan_tags(unit):
    units = [(code, "s", 0, unit.encode("latin-1")) for code in (65003, 65004)]
    return {"extratags": [*units, (65009, "d", 1, 0.25), (65010, "d", 1, 0.25)], "resolution": (72, 72)}


def make_imagej_options(**metadata):
    return {"imagej": True, "resolution": (1 / 0.03, 1 / 0.04), "metadata": {"axes": "ZYX", **metadata}}


OME = {"axes": "ZYX", "PhysicalSizeX": 0.03, "PhysicalSizeY": 0.04, "PhysicalSizeZ": 80, "PhysicalSizeZUnit": "nm"}


@pytest.mark.parametrize(
    ("pixels", "options", "voxel", "source", "rows"),
    [
        (PIXELS, {"resolution": (64, 64), "resolutionunit": "inch"}, (NAN, NAN, NAN), "", 48),
        (PIXELS, {"resolution": (28.3, 28.3), "resolutionunit": "centimeter"}, (NAN, NAN, NAN), "", 48),
        (PIXELS, {"resolution": (1e5, 1e5), "resolutionunit": "centimeter"}, (NAN, 100, 100), "TIFF resolution", 48),
        (PIXELS, make_text_tag(34682, FEI + "ResolutionX=64\r\nResolutionY=40"), (NAN, 2.5, 2.5), "FEI metadata", 40),
        (PIXELS, make_text_tag(34682, FEI + "ResolutionX=64\r\nResolutionY=48"), (NAN, 2.5, 2.5), "FEI metadata", 48),
        (PIXELS, make_text_tag(34682, FEI.replace("=8", "=0") + "ResolutionY=40"), (NAN, 2.5, 2.5), "FEI metadata", 40),
        (PIXELS, make_text_tag(34682, FEI + "ResolutionX=128"), (NAN, NAN, NAN), "", 48),
        (PIXELS, make_text_tag(34118, ZEISS), (NAN, 16, 16), "Zeiss metadata", 48),
        (PIXELS, make_text_tag(34118, ZEISS[ZEISS.index("AP_") :]), (NAN, 16, 16), "Zeiss metadata", 48),
        (PIXELS, make_text_tag(34680, "[DatabarData]\r\nflMagn = 0.004"), (NAN, 4, 4), "FEI metadata", 48),
        (PIXELS, make_text_tag(34682, "[Scan]\r\nHorFieldsize=1.28e-7"), (NAN, 2, 2), "FEI metadata", 48),
        (PIXELS, make_text_tag(34683, PHENOM), (NAN, 4.5, 4.5), "Phenom metadata", 40),
        (PIXELS, make_text_tag(34683, PHENOM.replace(">64<", ">128<")), (NAN, NAN, NAN), "", 48),
        (
            STACK,
            make_imagej_options(unit="Micrometres", spacing=80, zunit="nanometers"),
            (80, 40, 30),
            "ImageJ metadata",
            48,
        ),
        (PIXELS, make_tvips_tag(1.5), (NAN, 1.5, 1.5), "TVIPS metadata", 48),
        (PIXELS, make_gatan_tags("\N{MICRO SIGN}m"), (NAN, 250, 250), "Gatan metadata", 48),
        (PIXELS, make_gatan_tags("1/nm"), (NAN, NAN, NAN), "", 48),
        (STACK, make_imagej_options(unit="um", spacing=0.08), (80, 40, 30), "ImageJ metadata", 48),
        (STACK, make_imagej_options(unit="\\u00B5m", spacing=-0.08), (80, 40, 30), "ImageJ metadata", 48),
        (STACK, make_imagej_options(unit="micron", spacing=80, zunit="nm"), (80, 40, 30), "ImageJ metadata", 48),
        (STACK, make_imagej_options(unit="micron"), (NAN, 40, 30), "ImageJ metadata", 48),
        (STACK, make_imagej_options(unit="inch", spacing=1), (NAN, NAN, NAN), "", 48),
        (STACK, {"ome": True, "metadata": OME}, (80, 40, 30), "OME metadata", 48),
    ],
)
def test_scale_in_tiff_tags(tmp_path, pixels, options, voxel, source, rows):
    tifffile.imwrite(path := tmp_path / "a.tif", pixels, **options)
    (image,) = read_images(path)
    np.testing.assert_allclose(image.voxel_nm, voxel, rtol=1e-6)
    assert image.scale_source == source
    np.testing.assert_array_equal(image.pixels, pixels[..., :rows, :])


@pytest.mark.parametrize(
    ("name", "content", "voxel"),
    [
        ("a.lif", build_lif(s=(STACK.astype("u1"), "ZYX", {"Z": 8e-8, "Y": 4e-8, "X": 3e-8})), (80, 40, 30)),
        ("a.lif", build_lif(s=(STACK.astype("u1"), "ZYX", {"Y": 4e-8, "X": 3e-8})), (NAN, 40, 30)),
        ("a.obf", build_obf([("STED", STACK, "ZYX", (8e-8, 4e-8, 3e-8))]), (80, 40, 30)),
        ("a.obf", build_obf([("STED", STACK, "ZYX", (0.08, 0.04, 0.03))]), (80, 40, 30)),
        ("a.obf", build_obf([("STED", STACK, "ZYX", (1, 4e-8, 3e-8))]), (NAN, 40, 30)),
        ("a.msr", build_interleaved_obf(STACK, (400, 1920, 1920), unit=1e-9), (80, 40, 30)),
        (
            "a.msr",
            build_interleaved_obf(STACK, (5, 1920, 1920), unit=1e-9, depths=[0, 70, 140, 210, 280]),
            (70, 40, 30),
        ),
        (
            "a.msr",
            build_interleaved_obf(STACK, (5, 1920, 1920), unit=1e-9, depths=[0, 70, 140, 210, 900]),
            (NAN, 40, 30),
        ),
        ("a.lsm", build_lsm(STACK.astype("u1")[None, :, None], (8e-8, 4e-8, 3e-8)), (80, 40, 30)),
        ("a.dm4", build_dm(PIXELS, 0.25, "\N{MICRO SIGN}m", 4), (NAN, 250, 250)),
    ],
    ids=[
        "Leica",
        "Leica without z unit",
        "Abberior",
        "micrometres",
        "no z step",
        "unit",
        "positions",
        "uneven positions",
        "LSM",
        "Gatan",
    ],
)
def test_scale_in_vendor_formats_and_voxel_override(tmp_path, name, content, voxel):
    (path := tmp_path / name).write_bytes(content)
    np.testing.assert_allclose(next(read_images(path)).voxel_nm, voxel)
    (image,) = read_images(path, ImageOptions(voxel=(3, 2, 1)))
    assert (image.voxel_nm, image.scale_source) == ((3, 2, 1), "--voxel")


@pytest.mark.parametrize("channels", [1, 3])
def test_an_lsm_movie_gives_its_stacks_and_times_without_its_thumbnails(tmp_path, channels):
    movie = make_noise(2, 5, channels, 12, 16, dtype=np.uint8)
    (path := tmp_path / "a.lsm").write_bytes(build_lsm(movie, (8e-8, 4e-8, 3e-8), interval=2.5))
    images = list(read_images(path, ImageOptions(channel=channels - 1)))
    np.testing.assert_array_equal([image.pixels for image in images], movie[:, :, -1])
    assert [image.time for image in images] == [0, 2.5]


@pytest.mark.parametrize("compressed", [False, True])
def test_interleaved_abberior_chunks_are_joined(tmp_path, compressed):
    (path := tmp_path / "a.msr").write_bytes(build_interleaved_obf(STACK, (1, 1, 1), compressed=compressed))
    np.testing.assert_array_equal(next(read_images(path)).pixels, STACK)


def add_data_bar(background):
    """Draw a data bar with a top line and text over rows 38 to 46."""
    pixels = PIXELS.astype(np.uint8)
    pixels[38:47] = background
    pixels[38], pixels[41:44, 5:40:2] = 0, 255 - background
    return pixels


def test_zeiss_data_bar_is_detected(tmp_path):
    tifffile.imwrite(path := tmp_path / "a.tif", add_data_bar(255), **make_text_tag(34118, ZEISS))
    np.testing.assert_array_equal(next(read_images(path)).pixels, PIXELS[:38])


@pytest.mark.parametrize(
    ("text", "pixels", "rows"),
    [
        (HITACHI + "DataDisplayCombine=1\n", add_data_bar(0), 38),
        (HITACHI + "DataDisplayCombine=0\n", add_data_bar(0), 48),
        (HITACHI.replace("x48", "x44"), PIXELS, 44),
        (HITACHI.replace("PixelSize=12.5", ""), add_data_bar(0), 38),
        (JEOL.replace("FULL_SIZE 64 40", "IMAGE_RES 64x48"), add_data_bar(0), 38),
        (HITACHI, PIXELS * (PIXELS > 240), 48),  # specks on black
        (HITACHI, PIXELS * (np.arange(48) != 38)[:, None], 48),  # a dropped line
    ],
)
def test_data_bars_of_images_with_side_files(tmp_path, text, pixels, rows):
    assert len(read_with_side_file(tmp_path, text.encode(), pixels).pixels) == rows


def read_with_side_file(directory, content, pixels=PIXELS):
    (path := directory / "a.png").write_bytes(imagecodecs.png_encode(pixels))
    (directory / "a.txt").write_bytes(content)
    return next(read_images(path))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("text", "pixel", "rows"),
    [
        (JEOL, 50, 40),
        (JEOL.replace("1um", "0.5 \N{MICRO SIGN}m"), 25, 40),
        (JEOL.replace("1um", "100nm").replace("\n", " \r\n"), 5, 40),
        (HITACHI, 12.5, 48),
        (HITACHI.replace("12.5", "12,5").replace("\n", "\r\n"), 12.5, 48),
    ],
)
def test_scale_in_side_files(tmp_path, text, pixel, rows, encoding):
    image = read_with_side_file(tmp_path, text.encode(encoding))
    assert (image.voxel_nm[1:], len(image.pixels)) == ((pixel, pixel), rows)
    assert image.scale_source.endswith("side file a.txt")


@pytest.mark.parametrize("text", ["PixelSize=5 was my guess", JEOL.replace("64", "128"), HITACHI.replace("64", "128")])
def test_notes_and_side_files_of_resized_images_give_no_scale(tmp_path, text):
    assert np.isnan(read_with_side_file(tmp_path, text.encode()).voxel_nm).all()


@pytest.mark.parametrize(
    "text", [JEOL[:-3], JEOL.replace("BAR 20", "BAR 0"), HITACHI + "PixelSize=3", HITACHI.replace("12.5", "")]
)
def test_corrupt_side_file_is_named(tmp_path, text):
    with pytest.raises(InputError, match=r"a\.png: its side file a\.txt has no single valid"):
        read_with_side_file(tmp_path, text.encode())


@pytest.mark.parametrize("name", ["a.tif", "a.jpg"])
@pytest.mark.parametrize(("size", "pixel"), [("2.00nm", 2), ("0.5\N{GREEK SMALL LETTER MU}m", 500)])
def test_jeol_exif_note(tmp_path, name, size, pixel):
    note = f"$CM_IMAGE_SIZE=64 40\t\t$CM_PIXEL_SIZE={size}/pixel\t$SM_MICRON_MARKER=100nm\t$SM_MICRON_BAR=49\t"
    exif = Pillow.Exif()
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.MakerNote: b"UNICODE\0" + note.encode("utf-16-le")}
    Pillow.fromarray(PIXELS.astype(np.uint8)).save(tmp_path / name, exif=exif.tobytes())
    (image,) = read_images(tmp_path / name)
    assert (image.voxel_nm[1:], len(image.pixels), image.scale_source) == ((pixel, pixel), 40, "JEOL EXIF note")


def test_phenom_xml_after_a_jpeg(tmp_path):
    (path := tmp_path / "a.jpg").write_bytes(imagecodecs.jpeg8_encode(PIXELS.astype(np.uint8)) + PHENOM.encode())
    (image,) = read_images(path)
    assert (image.voxel_nm[2], len(image.pixels)) == (4.5, 40)


@pytest.mark.parametrize(("exponent", "size", "pixel"), [(-9, 0.7, 0.7), (0, 1.0, NAN)])
def test_olympus_sis(tmp_path, exponent, size, pixel):
    header = struct.pack("<4s6xhhhhh6x32sh", b"SIS0", 0, 0, 1, 0, 115, b"", 1)
    record = struct.pack("<10xhdd8xd2x34s32s", exponent, size, size, 1000.0, b"", b"")
    tifffile.imwrite(path := tmp_path / "a.tif", PIXELS, extratags=[(33560, "B", 68, header + b"OFFSET..")])
    content = path.read_bytes()
    path.write_bytes(content.replace(b"OFFSET..", struct.pack("<hhI", 1, 1, len(content))) + record)
    np.testing.assert_allclose(next(read_images(path)).voxel_nm[1:], pixel)


def test_pixel_overrides_x_and_y_only_and_detection_options_reach_the_image(tmp_path):
    tifffile.imwrite(path := tmp_path / "a.tif", STACK, **make_imagej_options(unit="um", spacing=0.08))
    (image,) = read_images(path, ImageFlags(pixel=2.5, polarity="dark", diameter="3,9", region="0,1,20,30").parse())
    assert (image.voxel_nm, image.scale_source) == ((80, 2.5, 2.5), "--pixel")
    assert image.detection == DetectionOptions(polarity="dark", diameter=(3, 9), region=(0, 1, 20, 30))


@pytest.mark.parametrize(
    "flags",
    [{"pixel": 0}, {"voxel": "2,2"}, {"diameter": "9,3"}, {"region": "0,0,0,5"}, {"region": "a"}, {"contact": 9}],
)
def test_invalid_flags_are_named(flags):
    with pytest.raises(InputError, match=f"{next(iter(flags))} must be"):
        ImageFlags(**flags).parse()
