"""Silica frames for the demo and the tests, made with LAMMPS and the BKS potential.

silica/train/PHASE_TEMPERATURE*.dump.gz   eight phases
silica/train_extra/                       quartz at constant pressure, up to just below melting
silica/beta_to_alpha.dump.gz              200 frames of 432 atoms; beta turns to alpha between frames 86 and 111
"""

import re
from pathlib import Path

SILICA = Path(__file__).parent / "silica"
BETA_TO_ALPHA = SILICA / "beta_to_alpha.dump.gz"


def list_silica_phases(directory: str = "train") -> list[tuple[str, Path]]:
    """Return the phase name and the path of each file in the subdirectory `directory` of SILICA."""
    return [(re.split(r"_\d+K", path.name)[0], path) for path in sorted((SILICA / directory).iterdir())]
