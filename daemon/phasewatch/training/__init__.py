"""Model fitting. Only this package imports scikit-learn, umap-learn or torch."""

from phasewatch.training.api import Trained, train
from phasewatch.training.editing import add_frames
from phasewatch.training.sources import Source

__all__ = ["Source", "Trained", "add_frames", "train"]
