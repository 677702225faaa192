"""Train YOLOv8-seg through ultralytics, offline, and export it to ONNX."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib

from phasewatch.training.monolayer.data_loader import DEVICE, WORKER_COUNT
from phasewatch.training.monolayer.yolo_loss import patch_trainer


class TrainingPlan(NamedTuple):
    architecture: str
    side: int  # of the training images
    input_side: int  # of the exported model, to which every image is scaled
    images: int  # number of synthetic images
    epochs: int
    batch: int = 16


PUBLISHED_PLAN = TrainingPlan("yolov8m-seg.yaml", 640, 640, 0, 100)
GPU_PLAN = TrainingPlan("yolov8s-seg.yaml", 320, 448, 40_000, 20, batch=64)
CPU_PLAN = TrainingPlan("yolov8n-seg.yaml", 160, 256, 16_000, 12)


def get_default_plan(synthetic: bool) -> TrainingPlan:
    """Return the plan for DEVICE. Annotated data sets are small, so they always use the published size and epochs."""
    if DEVICE == "cuda":
        return GPU_PLAN if synthetic else PUBLISHED_PLAN
    return CPU_PLAN if synthetic else PUBLISHED_PLAN._replace(architecture=CPU_PLAN.architecture)


def fit_yolo(
    data: Path, plan: TrainingPlan, work_directory: Path, seed: int, on_epoch: Callable[[int, float], None]
) -> bytes:
    """Train on the data.yaml `data`, calling `on_epoch(epoch, validation mask mAP50)`, and return the ONNX file."""
    _configure_offline(work_directory / "settings")
    from ultralytics import YOLO
    from ultralytics.utils import SETTINGS

    SETTINGS.update({name: False for name, value in SETTINGS.items() if value is True})  # analytics and loggers

    def report_epoch(trainer: Any) -> None:
        on_epoch(min(trainer.epoch + 1, plan.epochs), trainer.metrics["metrics/mAP50(M)"])

    network = YOLO(plan.architecture, task="segment")
    network.add_callback("on_train_start", patch_trainer)
    network.add_callback("on_fit_epoch_end", report_epoch)
    network.train(
        data=str(data),
        project=str(work_directory / "runs"),
        imgsz=plan.side,
        epochs=plan.epochs,
        seed=seed,
        optimizer="AdamW",
        lr0=0.00125,
        batch=plan.batch,
        nbs=plan.batch,
        workers=WORKER_COUNT,
        warmup_epochs=0.5,
        warmup_bias_lr=0.0,
        amp=False,  # the AMP check downloads a model; patch_trainer enables autocast
        pretrained=False,
        deterministic=False,
        plots=False,
        close_mosaic=0,
        flipud=0.5,
        mosaic=0.0,  # these augmentations would cut assemblies and invalidate their classes
        scale=0.0,
        translate=0.0,
    )
    return Path(network.export(format="onnx", imgsz=plan.input_side, opset=17, simplify=False)).read_bytes()


def _configure_offline(settings_directory: Path) -> None:
    """Disable analytics, package installation and unsafe unpickling; this must precede importing ultralytics."""
    (settings_directory / "Ultralytics").mkdir(parents=True)
    os.environ.update(YOLO_OFFLINE="1", YOLO_AUTOINSTALL="false", ULTRALYTICS_SAFE_LOAD="1")
    os.environ.update(YOLO_CONFIG_DIR=str(settings_directory), YOLO_VERBOSE=os.environ.get("YOLO_VERBOSE", "false"))
    from ultralytics.utils import USER_CONFIG_DIR

    # ultralytics downloads this font, even in offline mode, unless the file exists.
    USER_CONFIG_DIR.mkdir(parents=True, exist_ok=True)
    shutil.copy(Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf"), USER_CONFIG_DIR / "Arial.ttf")
