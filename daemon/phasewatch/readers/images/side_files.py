"""Parse the text metadata of JEOL and Hitachi microscopes, from a `.txt` side file or an EXIF note."""

import re
from pathlib import Path

from phasewatch.readers.images.scene import Scale, convert_to_nanometers
from phasewatch_schemas.errors import InputError

SIDE_SUFFIXES = (".txt", ".TXT")
_MAX_BYTES = 1 << 16  # real files have about 1 kB
_NUMBER = r"((?=[0.,]*[1-9])\d+(?:[.,]\d*)?(?:e[-+]?\d+)?)"  # nonzero; the decimal mark depends on the locale


def read_side_file_scale(image: Path, width: int, height: int) -> Scale | None:
    """Return the scale in the side file of `image`, whose size is given in pixels, or None if there is none."""
    for path in filter(Path.is_file, map(image.with_suffix, SIDE_SUFFIXES)):
        with path.open("rb") as file:
            if scale := _parse_scale(file.read(_MAX_BYTES), f"side file {path.name}", width, height):
                return scale
    return None


def parse_maker_note(note: object, width: int, height: int) -> Scale | None:
    """Return the scale in a JEOL EXIF maker note, which holds the entries of a side file separated by tabs."""
    if not isinstance(note, bytes):
        return None
    # The micro sign is U+03BC in UTF-16; like any non-ASCII byte, its first byte then stands for it.
    note = note.removeprefix(b"UNICODE")
    return _parse_scale(note.replace(b"\xbc\x03", b"\xbc").replace(b"\t", b"\n"), "EXIF note", width, height)


def _parse_scale(content: bytes, source: str, width: int, height: int) -> Scale | None:
    # Only ASCII keys and numbers are needed, which any code page and UTF-16 reduce to.
    text = content.replace(b"\0", b"").decode("ascii", "replace").lower()
    if "[semimagefile]" in text:
        return _parse_hitachi(text, source, width, height)
    return _parse_jeol(text, source, width, height) if "$sm_micron_bar" in text or "$cm_pixel_size" in text else None


def _parse_hitachi(text: str, source: str, width: int, height: int) -> Scale:
    columns, rows = _parse_size(text, source, "DataSize") or (width, height)
    if columns != width:
        return _reject_resized(source)
    bar_rows = max(height - rows, 0) or (0 if re.search(r"datadisplaycombine\s*=\s*0", text) else None)
    if "pixelsize" not in text:  # the magnification is not a scale: it refers to an unspecified print size
        return Scale(f"none: {source} gives no PixelSize", bar_rows=bar_rows)
    pixel = convert_to_nanometers(_parse_entry(text, source, "PixelSize", rf"{_NUMBER}\s*(?:nm)?")[0], "nm")
    return Scale(f"Hitachi {source}", pixel, pixel, bar_rows=bar_rows)


def _parse_jeol(text: str, source: str, width: int, height: int) -> Scale:
    def parse_length(key: str) -> float:
        length, prefix = _parse_entry(text, source, key, rf"{_NUMBER}\s*([num]|\ufffd+)m(?:/pixel)?")
        return convert_to_nanometers(length, f"{prefix}m" if prefix.isascii() else "um")

    if re.search(r"\$cm_pixel_size.*m/pixel", text):
        pixel = parse_length("$CM_PIXEL_SIZE")
    else:  # less precise, since the bar's length is rounded to pixels
        pixel = parse_length("$SM_MICRON_MARKER") / float(_parse_entry(text, source, "$SM_MICRON_BAR", _NUMBER)[0])
    sizes = (_parse_size(text, source, key) for key in ("$CM_FULL_SIZE", "$CM_IMAGE_SIZE", "$CM_IMAGE_RES"))
    columns, rows = next(filter(None, sizes), (width, height))
    if columns != width:
        return _reject_resized(source)
    return Scale(f"JEOL {source}", pixel, pixel, bar_rows=max(height - rows, 0) or None)


def _parse_size(text: str, source: str, key: str) -> tuple[int, ...]:
    """Return (columns, rows), or () if `key` is absent."""
    return tuple(map(int, _parse_entry(text, source, key, r"(\d+)[\sx]+(\d+)"))) if key.lower() in text else ()


def _reject_resized(source: str) -> Scale:
    return Scale(f"none: {source} is for an image of another width")  # cropping and resizing look alike


def _parse_entry(text: str, source: str, key: str, value: str) -> list[str]:
    values = set(
        re.findall(rf"(?<![a-z_]){re.escape(key.lower())}(?![a-z_])[ \t=]*([^\r\n]*?)[ \t]*(?:[\r\n]|$)", text)
    )
    match = re.fullmatch(value, next(iter(values))) if len(values) == 1 else None
    if match is None:
        raise InputError(f"its {source} has no single valid {key}; correct or remove it")
    return [part.replace(",", ".") for part in match.groups()]
