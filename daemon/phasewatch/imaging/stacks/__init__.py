"""Sphere localization in 3D confocal and STED stacks."""

from phasewatch.imaging.stacks.locate import locate_spheres

__all__ = ["locate_spheres"]
