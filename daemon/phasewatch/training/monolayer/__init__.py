"""Training of the detectors for 2D assemblies."""

from phasewatch.training.monolayer.detectors import train_detector

__all__ = ["train_detector"]
