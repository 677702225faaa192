"""Decides whether a resuming sender simulates the same system as the stored run."""

import numpy as np

from phasewatch.store import Run
from phasewatch_schemas.frame import Frame

SAME_CELL_TOLERANCE = 0.02  # relative change of a cell length that counts as a barostat's fluctuation
MAX_CELL_CHANGE = 0.25  # relative, beyond the range within the run
MAX_COUNT_CHANGE = 0.25  # relative, in an unchanged cell, beyond the range within the run


def find_system_mismatch(run: Run, frame: Frame) -> str:
    """Return how `frame` differs from the frame of `run` nearest in step, or "" if it may continue that run."""
    counts = run.count_rows()
    indices = np.flatnonzero(counts)
    if not len(indices) or not len(frame):
        return ""
    distances = np.abs(run.steps[indices] - float(frame.step)) if frame.step is not None else -indices
    nearest = int(indices[::-1][distances[::-1].argmin()])
    if (dimensions := run.read_value(nearest, "dimensions")) != frame.dimensions:
        return f"the run is {dimensions}D and the frame {frame.dimensions}D"
    old_species, new_species = set(run.species), set(frame.species_names)
    if not (old_species <= new_species or new_species <= old_species):
        return f"the run has the species {', '.join(run.species)} and the frame {', '.join(frame.species_names)}"
    is_same_cell = True
    if frame.cell is not None and (axes := frame.pbc & run.read_value(nearest, "pbc")).any():
        lengths = np.linalg.norm(run.per_frame("cell")[:, axes], axis=2)
        new_lengths = np.linalg.norm(frame.cell[axes], axis=1)
        change = (np.abs(new_lengths - lengths[nearest]) - np.ptp(lengths[indices], axis=0)) / lengths[nearest]
        if change.max() > MAX_CELL_CHANGE:
            return f"the run has the cell lengths {lengths[nearest].round(3)} and the frame {new_lengths.round(3)}"
        is_same_cell = not change.max() > SAME_CELL_TOLERANCE
    if abs(len(frame) - counts[nearest]) > np.ptp(counts[indices]) + is_same_cell * MAX_COUNT_CHANGE * counts[nearest]:
        return f"the run has {counts[nearest]:,} particles and the frame {len(frame):,}"
    return ""
