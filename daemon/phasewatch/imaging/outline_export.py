"""Export the detections of a run as LabelMe files, which can be corrected and then used for training."""

import os
import shutil
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import numpy as np

from phasewatch.formatting import format_count
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.files import write_atomically

if TYPE_CHECKING:
    from phasewatch.store import Run


def export_outlines(run: Run, output_directory: Path) -> str:
    """Write NAME.json, with one circle per particle in pixels, for each image NAME.ext of `run`; return a summary.

    Parameters
    ----------
    run
        A run of 2D images. Frames of movies, stacks and failed frames are skipped.
    output_directory
        Receives the outlines, and a copy of each image that is still at its source path. An existing NAME.json is
        never replaced, since it may hold corrections.
    """
    sources = [Path(source) for source in run.sources]
    frame_counts = Counter(sources)
    indices = [
        index
        for index in np.flatnonzero(run.is_image).tolist()
        if not run.errors[index] and run.read_frame(index).dimensions == 2 and frame_counts[sources[index]] == 1
    ]
    if not indices or "particles/radius" not in run.columns or not run.count_rows().any():
        raise InputError("outlines need a run with particles that were detected in files of one 2D image each")
    common_directory = Path(os.path.commonpath([sources[index].absolute().parent for index in indices]))
    targets = {index: output_directory / sources[index].absolute().relative_to(common_directory) for index in indices}
    if len({path.with_suffix("") for path in targets.values()}) < len(targets):
        raise InputError("two images differ only in their extension, so they would share one outline file")
    written_count = missing_count = 0
    for index, image_path in targets.items():
        if (path := image_path.with_suffix(".json")).exists():
            continue
        image_path.parent.mkdir(parents=True, exist_ok=True)
        if not image_path.exists() and sources[index].is_file():
            shutil.copyfile(sources[index], image_path)
        missing_count += not image_path.exists()
        with write_atomically(path) as temporary_path:
            temporary_path.write_bytes(_encode_labelme(run, index, image_path.name))
        written_count += 1
    summary = f"wrote the outlines of {format_count(written_count, 'image')} to {output_directory}"
    if kept_count := len(indices) - written_count:
        summary += f"; kept {format_count(kept_count, 'existing file')}"
    return summary + (f"; could not find {format_count(missing_count, 'image')} to copy there" if missing_count else "")


def _encode_labelme(run: Run, index: int, image_name: str) -> bytes:
    frame, pixel_nm = run.read_frame(index), run.read_value(index, "pixel_nm")
    assert frame.radii is not None
    discs = np.c_[frame.positions[:, :2], frame.radii].astype(float) / (pixel_nm if np.isfinite(pixel_nm) else 1)
    discs[:, :2] += 0.5  # LabelMe's origin is the corner of the first pixel
    if "frames/pixel_height_nm" in run.columns and (stretch := run.read_value(index, "pixel_height_nm") / pixel_nm) > 0:
        discs /= (1, stretch, np.sqrt(stretch))  # the circle has the area of the particle's ellipse
    circles = (discs[:, [0, 1, 0, 1]] + np.outer(discs[:, 2], (0, 0, 1, 0))).round(2)
    shapes = [
        {"label": "particle", "shape_type": "circle", "points": points} for points in circles.reshape(-1, 2, 2).tolist()
    ]
    return msgspec.json.format(msgspec.json.encode({"shapes": shapes, "imagePath": image_name, "imageData": None}))
