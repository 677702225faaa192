"""Particle detection in 2D images and 3D stacks."""
