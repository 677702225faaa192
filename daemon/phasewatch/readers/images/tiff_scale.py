"""Read the scale of a TIFF from the vendor-specific tags."""

import math
from collections.abc import Callable
from typing import Any
from xml.etree.ElementTree import fromstring

from tifffile import RESUNIT

from phasewatch.readers.images.scene import Scale, convert_to_nanometers
from phasewatch.readers.images.side_files import parse_maker_note

_FEI_XML_TAG = 34683
_MAX_RESOLUTION_NM = 5_000  # a coarser standard resolution tag is meant for printers
_ZEISS_COLUMNS = 1024  # the recorded pixel size assumes this image width


def read_embedded_scale(tiff: Any, page: Any, ome: Scale | None) -> Scale | None:
    """Return the first valid scale. Calibrations that a user may have corrected precede the instrument's."""
    readers: list[Callable[[], Scale | None]] = [
        lambda: ome,
        lambda: _read_imagej(tiff, page),
        lambda: _read_fei(tiff, page),
        lambda: parse_fei_xml(str(page.tags.valueof(_FEI_XML_TAG, "")), page.imagewidth),
        lambda: _read_zeiss(tiff, page),
        lambda: parse_maker_note(page.tags.valueof("ExifTag", {}).get("MakerNote"), page.imagewidth, page.imagelength),
        lambda: _read_olympus(tiff),
        lambda: _read_tvips(tiff),
        lambda: _read_gatan(page),
        lambda: _read_resolution(page),
    ]
    scales = (read_scale() for read_scale in readers)  # lazily, so that an unused source cannot fail the file
    return next((scale for scale in scales if scale and math.isfinite(scale.x * scale.y)), None)


def _get_pixel_size(page: Any, tag: str) -> float:
    pixels, length = page.tags.valueof(tag, (0, 0))
    return length / pixels if pixels else math.nan


def _read_imagej(tiff: Any, page: Any) -> Scale:
    metadata = tiff.imagej_metadata or {}
    unit = str(metadata.get("unit", ""))
    if unit == "cm":  # ImageJ converts any resolution tag to cm
        return Scale()
    return Scale(
        "ImageJ metadata",
        convert_to_nanometers(_get_pixel_size(page, "XResolution"), unit),
        convert_to_nanometers(_get_pixel_size(page, "YResolution"), metadata.get("yunit", unit)),
        convert_to_nanometers(abs(metadata.get("spacing", 0)), metadata.get("zunit", unit)),
    )


def _read_fei(tiff: Any, page: Any) -> Scale:
    metadata = tiff.fei_metadata or {}
    if "DatabarData" in metadata and "Scan" not in metadata:  # XL30 and Sirion
        pixel = convert_to_nanometers(metadata["DatabarData"].get("flMagn"), "um")
        is_video_raster = page.imagewidth * 484 == page.imagelength * 712  # covers a 4:3 field with non-square pixels
        return Scale("FEI metadata", pixel, pixel * (0.75 * 712 / 484 if is_video_raster else 1))
    scan, image = metadata.get("Scan", {}), metadata.get("Image", {})
    if image.get("ResolutionX", page.imagewidth) != page.imagewidth:
        return Scale()  # cropped or resized by a program that kept the tag
    bar = metadata.get("PrivateFei", {}).get("DatabarHeight") or 0  # some versions write 0 despite a data bar
    beam = metadata.get(metadata.get("Beam", {}).get("Beam")) or metadata.get("EBeam") or metadata.get("IRBeam", {})
    width = scan.get("PixelWidth") or float(scan.get("HorFieldsize") or beam.get("HFW") or 0) / page.imagewidth
    return Scale(
        "FEI metadata",
        convert_to_nanometers(width, "m"),
        convert_to_nanometers(scan.get("PixelHeight") or width, "m"),
        bar_rows=int(page.imagelength - image["ResolutionY"] if image.get("ResolutionY") else bar),
    )


def parse_fei_xml(xml: str, width: int) -> Scale | None:
    """Return the scale in the XML of a Phenom or Thermo Fisher TEM image that is `width` pixels wide."""
    if not xml.lstrip().startswith("<"):
        return None
    root = fromstring(xml.strip())
    if int(root.findtext("cropHint/right") or root.findtext(".//ImageSize/X") or width) != width:
        return None  # cropped or resized by a program that kept the metadata

    def get_step(*paths: str) -> float:
        element = next((element for path in paths for element in root.iterfind(path)), None)
        return math.nan if element is None else convert_to_nanometers(element.text, element.get("unit", "m"))

    x, y = get_step("pixelWidth", ".//PixelSize/X"), get_step("pixelHeight", ".//PixelSize/Y")
    vendor = "Phenom" if root.tag == "FeiImage" else "FEI"
    return Scale(f"{vendor} metadata", x, y, bar_rows=int(root.findtext("databarHeight") or 0))


def _read_olympus(tiff: Any) -> Scale:
    x, y = (convert_to_nanometers((tiff.sis_metadata or {}).get(f"pixelsize{axis}"), "m") for axis in "xy")
    return Scale("Olympus SIS metadata", x, y) if x < 1e6 else Scale()  # uncalibrated images have 1 m per pixel


def _read_zeiss(tiff: Any, page: Any) -> Scale:
    if tiff.is_lsm:
        return Scale(
            "Zeiss LSM metadata", *(convert_to_nanometers(tiff.lsm_metadata[f"VoxelSize{a}"], "m") for a in "XYZ")
        )
    metadata = tiff.sem_metadata or {}
    if len(unnamed := metadata.get("", ())) > 3:  # the same as the named entries, but not rounded to four digits
        width = convert_to_nanometers(unnamed[3], "m") * _ZEISS_COLUMNS
    else:
        width = convert_to_nanometers(*metadata.get("ap_width", ("", None, ""))[1:])
    return Scale("Zeiss metadata", width / page.imagewidth, width / page.imagewidth, bar_rows=None)


def _read_tvips(tiff: Any) -> Scale:
    metadata = tiff.tvips_metadata or {}
    return Scale(
        "TVIPS metadata",
        convert_to_nanometers(metadata.get("PixelSizeX"), "nm"),
        convert_to_nanometers(metadata.get("PixelSizeY"), "nm"),
    )


def _read_gatan(page: Any) -> Scale:
    def get_step(unit_tag: int, size_tag: int) -> float:
        unit, size = page.tags.valueof(unit_tag), page.tags.valueof(size_tag)
        return convert_to_nanometers(size, unit) if isinstance(unit, str) and isinstance(size, float) else math.nan

    return Scale("Gatan metadata", get_step(65003, 65009), get_step(65004, 65010), get_step(65005, 65011))


def _read_resolution(page: Any) -> Scale:
    x, y = (convert_to_nanometers(_get_pixel_size(page, tag), "cm") for tag in ("XResolution", "YResolution"))
    is_calibrated = page.tags.valueof("ResolutionUnit") == RESUNIT.CENTIMETER and x < _MAX_RESOLUTION_NM
    return Scale("TIFF resolution", x, y) if is_calibrated else Scale()
