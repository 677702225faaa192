"""How the values of a particle column map to colors, in the dashboard and in overlay files."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# Viridis ends at three quarters, because its yellow is unreadable on white.
SEQUENTIAL_COLORS = "#440154", "#472d7b", "#3b528b", "#2c728e", "#21918c", "#28ae80", "#5ec962"
CYCLIC_COLORS = "#d9443f", "#c98a12", "#58a83a", "#12a5a5", "#3f78e0", "#b254d1", "#d9443f"
# Neighbor counts are categories, and the palette starts at six, so that five and seven get contrasting colors.
PALETTE_ORIGINS = {"neighbor_count": 6, "defect": 6}


class ColorRange(NamedTuple):
    low: float
    high: float
    colors: tuple[str, ...] = SEQUENTIAL_COLORS  # evenly spaced, and interpolated linearly


def compute_color_range(name: str, values: NDArray[np.floating]) -> ColorRange:
    """Return the range of the colormap for the column `name`, whose missing `values` are NaN."""
    valid = values[np.isfinite(values)]
    if name == "psi6":
        return ColorRange(0, 1)
    if name == "orientation":  # degrees; the period is 90 in a square lattice
        return ColorRange(0, 60 if valid.max(initial=0) <= 60 else 90, CYCLIC_COLORS)
    return ColorRange(valid.min().item(), valid.max().item()) if len(valid) else ColorRange(0, 0)
