"""Models that the daemon trains."""

import pytest

from phasewatch.samples import SILICA
from phasewatch_client import Sender
from phasewatch_schemas.config import ModelConfig
from phasewatch_schemas.training import Training
from tests.server.daemons import load_quartz_frames, start_daemon, wait_until_finished
from tests.support import wait_until

FAST_TRAINING = {"centre": "Si", "reducer": "pca", "dims": 2, "samples": 1000}


def test_first_frames_are_unacknowledged_until_the_model_is_trained(tmp_path):
    models = {"own": ModelConfig(train_on_first=20, training=Training(**FAST_TRAINING, classes=2))}
    frames = load_quartz_frames()[::10] + load_quartz_frames()[-5:]
    with start_daemon(tmp_path, models=models) as daemon:
        sender = Sender(daemon.endpoint, "trained").open()
        for frame in frames[:19]:
            sender.send(frame)
        wait_until(lambda: daemon.get_status().runs[0].received == 19, "19 frames")
        assert (sender.stored, daemon.get_status().runs[0].state) == (0, "training")
    with start_daemon(tmp_path, daemon.endpoint, models=models):  # the sender resends the buffered frames
        for frame in frames[19:]:
            sender.send(frame)
        assert sender.wait(300)
        assert len(wait_until(lambda: sender.classes, "classes")) == 2
        sender.close()
    run = wait_until_finished(tmp_path / "trained.h5")
    assert run.steps.tolist() == [frame.step for frame in frames]
    assert run.shares[0].argmax() != run.shares[-1].argmax()
    assert run.model_bytes == (tmp_path / "models/trained.pwm").read_bytes()


def test_failed_training_leaves_the_frames_with_the_sender(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    models = {"own": ModelConfig(train_on_first=50, training=Training(**FAST_TRAINING | {"centre": "Ge"}))}
    with (
        start_daemon(tmp_path / "out", models=models) as daemon,
        Sender(daemon.endpoint, "bad", patience=300) as sender,
    ):
        sender.send(load_quartz_frames()[0])
    assert "Ge" in sender.refusal
    assert len(list(tmp_path.glob("phasewatch-spool-bad-*/*.frames"))) == 1


def test_model_trained_at_startup_is_cached(tmp_path, monkeypatch):
    files = [f"{name}={SILICA}/train/{name}_*" for name in ("liquid", "coesite")]
    models = {"two": ModelConfig(train_on=files, training=Training(**FAST_TRAINING))}
    with start_daemon(tmp_path, models=models):
        pass
    monkeypatch.setattr("phasewatch.server.model_registry._train_in_subprocess", pytest.fail)
    with start_daemon(tmp_path, models=models) as daemon, Sender(daemon.endpoint, "run") as sender:
        assert sorted(sender.classes) == ["coesite", "liquid"]
