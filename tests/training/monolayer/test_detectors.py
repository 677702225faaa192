from importlib.util import find_spec

import cv2
import numpy as np
import pytest

from phasewatch.imaging.network import INPUT_GAIN, Network
from phasewatch.model import load_model
from phasewatch.training.monolayer import train_detector
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import Image
from tests.imaging.micrographs import make_scene
from tests.support import require_dependency


def test_torch_and_numba_compute_the_same_network():
    require_dependency(find_spec("torch"), "torch")
    import torch

    from phasewatch.training.monolayer.fitting import TorchUNet

    weights = load_model("monolayer").weights
    plane = np.random.default_rng(0).uniform(-0.5, 0.5, (48, 80)).astype(np.float32)
    expected = TorchUNet(weights)(torch.tensor(INPUT_GAIN * plane)[None, None])[0].permute(1, 2, 0).detach()
    np.testing.assert_allclose(Network(weights).predict(plane), expected, atol=2e-3)


def test_fine_tuning_adapts_to_annotated_radii(tmp_path):
    require_dependency(find_spec("torch"), "torch")
    pixels, discs = make_scene(20)
    cv2.imwrite(tmp_path / "a.png", pixels)
    np.savetxt(tmp_path / "a.csv", discs * (1, 1, 0.8), delimiter=",", header="x,y,radius", comments="")
    summary = train_detector("monolayer", [tmp_path], tmp_path / "tuned.pwm", steps=30)
    before, after = (load_model(name).analyse(Image(pixels))[0] for name in ("monolayer", tmp_path / "tuned.pwm"))
    assert len(after) == len(discs)
    assert after.radii.mean() < 0.95 * before.radii.mean()
    assert "before" in summary
    assert "1 annotated" in load_model(tmp_path / "tuned.pwm").get_summary()["trained"]


def test_interrupted_training_keeps_the_best_model(tmp_path, monkeypatch, caplog):
    require_dependency(find_spec("torch"), "torch")
    from phasewatch.training.monolayer.fitting import Trainer

    losses = iter([2.0, 1.0, 3.0])
    monkeypatch.setattr(Trainer, "evaluate_loss", lambda *_: next(losses))
    for name, value in {"_MIN_VALIDATION_INTERVAL": 1, "_VALIDATION_SIZE": 1, "_BATCH_SIZE": 1}.items():
        monkeypatch.setattr(f"phasewatch.training.monolayer.detectors.{name}", value)

    def interrupt_at_step_3(description, step, total):
        if step == 3:
            assert "loss 3.000, best saved 1.000" in description
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_detector("monolayer", [], tmp_path / "m.pwm", steps=10, progress=interrupt_at_step_3)
    assert load_model(tmp_path / "m.pwm").get_summary()["trained"].startswith("2 steps")
    assert "m.pwm holds the best model so far: 2 steps" in caplog.text


@pytest.mark.parametrize(
    ("kind", "name", "options", "cause"),
    [
        ("monolayer", "m.pwm", {"steps": 0}, "at least 1"),
        ("monolayer", "m.pwm", {"epochs": 3}, "--epochs with"),
        ("yolo", "m.onnx", {"steps": 3}, "--steps go with"),
        ("monolayer", "missing/m.pwm", {}, "writable directory"),
    ],
)
def test_invalid_arguments_are_rejected_before_training(tmp_path, kind, name, options, cause):
    with pytest.raises(InputError, match=cause):
        train_detector(kind, [], tmp_path / name, **options)
    assert not list(tmp_path.iterdir())
