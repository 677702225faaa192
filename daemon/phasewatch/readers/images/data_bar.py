"""Detect the data bar of instruments that do not record its height."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_MIN_BAR_ROWS = 8


def find_bar_rows(pixels: NDArray[Any]) -> int:
    """Return the height of a mostly black or white band below a full-width line in the lowest quarter, or 0."""
    darkest, brightest = float(pixels.min()), float(pixels.max())
    tolerance = 0.06 * (brightest - darkest)  # JPEG blurs the text
    bottom = pixels[-(len(pixels) // 4) - 1 :].astype(np.float32)
    is_extreme = [bottom <= darkest + tolerance, bottom >= brightest - tolerance]
    fractions = np.mean(is_extreme, axis=2)  # of black and of white pixels, per row
    starts_line = ((fractions[:, 1:] > 0.95) & (fractions[:, :-1] < 0.5)).any(axis=0)
    for top in np.flatnonzero(starts_line) + 1:
        if len(bottom) - top >= _MIN_BAR_ROWS and fractions[:, top:].sum(axis=0).mean() > 0.7:
            return int(len(bottom) - top)
    return 0
