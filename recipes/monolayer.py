"""Rebuild the shipped `monolayer` and `monolayer-threshold` models: `python -m recipes.monolayer`.

The network is trained on synthetic images only, and needs torch.
"""

from phasewatch.cli.options import show_progress_bar
from phasewatch.model.catalog import get_shipped_model_path
from phasewatch.model.monolayer import ThresholdDescription, ThresholdModel
from phasewatch.training.monolayer import train_detector

if __name__ == "__main__":
    get_shipped_model_path("monolayer-threshold").write_bytes(ThresholdModel(ThresholdDescription()).to_bytes())
    with show_progress_bar() as progress:
        print(train_detector("monolayer", [], get_shipped_model_path("monolayer"), progress=progress))
