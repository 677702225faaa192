"""Derive small or perturbed frames from a frame."""

import copy

import numpy as np
from numpy.typing import NDArray

from phasewatch_schemas.frame import Frame


def take_particles(frame: Frame, rows: NDArray[np.intp]) -> Frame:
    """Return a frame with the cell of `frame` and the positions, species and radii of `rows`."""
    return Frame(
        frame.positions.take(rows, axis=0),
        frame.cell,
        frame.pbc,
        None if frame.species_index is None else frame.species_index[rows],
        species_names=frame.species_names,
        dimensions=frame.dimensions,
        radii=None if frame.radii is None else frame.radii[rows],
    )


def extract_patch(frame: Frame, origin: int, size: int) -> tuple[Frame, NDArray[np.intp]]:
    """Return the `size` selected particles nearest to the row `origin`, and their rows, by ascending distance.

    The patch keeps the cell, so it stays periodic along any axis that it spans.
    """
    rows, _ = find_nearest(frame, origin, size)
    return take_particles(frame, rows), rows


def find_nearest(frame: Frame, origin: int, count: int) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Return the rows of the `count` selected particles nearest to the row `origin`, and their offsets from it."""
    rows = np.arange(len(frame)) if frame.selected is None else np.flatnonzero(frame.selected)
    offsets = frame.positions[rows].astype(np.float64) - frame.positions[origin]
    if frame.cell is not None and frame.pbc.any():
        vectors = frame.cell[frame.pbc]
        offsets -= np.round(offsets @ np.linalg.pinv(vectors)) @ vectors
    distances = np.einsum("ij,ij->i", offsets, offsets)
    nearest = np.argpartition(distances, min(count, len(rows)) - 1)[:count]
    nearest = nearest[np.argsort(distances[nearest], kind="stable")]
    return rows[nearest], offsets[nearest]


def displace_particles(frame: Frame, deviation: float) -> Frame:
    """Return `frame` with seeded Gaussian displacements of `deviation` per axis, in its length unit."""
    noise = np.random.default_rng(0).normal(0, deviation, frame.positions.shape)
    displaced = copy.copy(frame)
    displaced.positions = frame.positions + noise * (np.arange(3) < frame.dimensions)
    return displaced
