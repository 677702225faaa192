"""Brownian trajectories of hard discs or spheres, with known identities."""

import numpy as np
from scipy.spatial import KDTree


def simulate_trajectories(side_count, frame_count, *, spacing=36.0, radius=7.0, step=1.5, drift=0.0, dimensions=2):
    """Return (frames, particles, dimensions) positions from a jittered lattice; overlapping moves are rejected."""
    rng = np.random.default_rng(0)
    lattice = spacing * (np.indices((side_count,) * dimensions).reshape(dimensions, -1).T + 1)
    frames = [lattice + (spacing / 2 - radius) * rng.uniform(-1, 1, lattice.shape)]
    while len(frames) < frame_count:
        moved = frames[-1] + rng.normal(0, step, lattice.shape)
        is_blocked = KDTree(moved).query(moved, [2])[0] < 2 * radius
        frames.append(np.where(is_blocked, frames[-1], moved) + drift)
    return np.array(frames)


def compute_link_accuracy(ids):
    """Return the fraction of links between successive detections that keep the id; -1 in `ids` is undetected."""
    return np.mean(np.concatenate([np.diff(column[column >= 0]) == 0 for column in ids.T]))
