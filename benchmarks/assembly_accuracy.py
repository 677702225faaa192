"""Score models on annotated images: `python -m benchmarks.assembly_accuracy DIRECTORY [MODEL...]`."""

import sys
from pathlib import Path

from phasewatch.model import load_model
from phasewatch.model.monolayer import ThresholdDescription, ThresholdModel
from phasewatch.training.monolayer.annotations import read_annotated_images
from phasewatch.training.monolayer.scoring import score_assemblies

if __name__ == "__main__":
    images = read_annotated_images([Path(sys.argv[1])])
    models = {name: load_model(name) for name in ("monolayer", "monolayer-threshold", *sys.argv[2:])}
    models["threshold, as published"] = ThresholdModel(ThresholdDescription(refined=False))
    for name, model in models.items():
        result = score_assemblies(model, images)
        is_inaccurate = result.correct.sum(axis=1) < 0.9 * (result.true.sum(axis=1) + result.false)
        print(f"{name}: {result}")
        print(
            f"  doubts {sum(result.flagged & is_inaccurate)} of {sum(is_inaccurate)} images under 90% right,"
            f" and {sum(result.flagged & ~is_inaccurate)} of {sum(~is_inaccurate)} others"
        )
