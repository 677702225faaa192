"""Neighbor search for any cell and density, by cutoff or SANN."""

from phasewatch.neighbors.neighbor_list import NeighborList

__all__ = ["NeighborList"]
