"""Event detection on the time series of frame summaries."""

from phasewatch.stages.events.detectors import Tracker

__all__ = ["Tracker"]
