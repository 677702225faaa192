"""Lattice orientations and grains. docs/grains.md describes the method and the columns."""
