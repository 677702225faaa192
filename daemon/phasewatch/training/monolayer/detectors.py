"""Train a detector on synthetic or annotated images and write its model file."""

import logging
import math
import os
import tempfile
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

from phasewatch.extras import require_extra
from phasewatch.model import Model
from phasewatch.model.catalog import load_shipped_model
from phasewatch.model.monolayer import NetworkDescription, NetworkModel
from phasewatch.progress import ProgressCallback, ignore_progress
from phasewatch.training.monolayer import polygons
from phasewatch.training.monolayer.annotations import read_annotated_images
from phasewatch.training.monolayer.chance import Chance
from phasewatch.training.monolayer.crops import CropSampler
from phasewatch.training.monolayer.rendering import render_random_example
from phasewatch.training.monolayer.scoring import score_assemblies
from phasewatch.training.monolayer.targets import ExampleRenderer
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.files import write_atomically

DEFAULT_STEPS, FINE_TUNING_STEPS = 30_000, 2_000
_LEARNING_RATE, _FINE_TUNING_RATE = 2.5e-3, 5e-4
_BATCH_SIZE, _GPU_BATCH_SIZE = 16, 512  # fine-tuning always uses the smaller
_VALIDATION_SIZE, _VALIDATION_COUNT = 128, 40  # crops; validations per training run
_MIN_VALIDATION_INTERVAL = 20  # steps
_SHARD_SIZE = 100  # synthetic YOLO images per worker task
_VALIDATION_SHARDS = 6
_HOLD_OUT_STRIDE = 5  # every fifth annotated image is held out

log = logging.getLogger(__name__)


def train_detector(
    kind: str,
    files: Sequence[Path],
    output_path: Path,
    *,
    start: Model | None = None,
    steps: int | None = None,
    epochs: int | None = None,
    seed: int = 0,
    progress: ProgressCallback = ignore_progress,
) -> str:
    """Train a detector and return a summary of its accuracy.

    Parameters
    ----------
    kind
        "monolayer" or "yolo".
    files
        Annotated images or their directories; for YOLO also a data set. If empty, only synthetic images are used.
    output_path
        The model file to write. For "monolayer" it holds the best model so far, if training is interrupted.
    start
        The monolayer network to fine-tune; by default the shipped one if `files` is given.
    steps, epochs
        The training length for "monolayer" and for "yolo" respectively.
    seed
        Seeds the initial weights and the images.
    progress
        Called with a description, the completed count and the total count.
    """
    if any(count is not None and count < 1 for count in (steps, epochs)) or seed < 0:
        raise InputError("--steps and --epochs must be at least 1, and --seed at least 0")
    if (start or steps) if kind == "yolo" else epochs:
        raise InputError("--start and --steps go with --detector monolayer, and --epochs with --detector yolo")
    if output_path.is_dir() or not os.access(output_path.parent, os.W_OK):  # fail before training
        raise InputError(f"{output_path}: the output must be a file in an existing, writable directory")
    if kind == "monolayer":
        return _train_network(files, output_path, start, steps, seed, progress)
    model, summary = _train_yolo(files, epochs, seed, progress)
    _write_model(output_path, model)
    return summary


def _write_model(path: Path, model: bytes) -> None:
    with write_atomically(path) as temporary_path:
        temporary_path.write_bytes(model)


def _train_network(
    files: Sequence[Path],
    output_path: Path,
    start: Model | None,
    steps: int | None,
    seed: int,
    progress: ProgressCallback,
) -> str:
    require_extra("torch", "torch", "Training the monolayer network")
    annotated = read_annotated_images(files) if files else []
    start = start or (load_shipped_model("monolayer") if files else None)
    if start is not None and not isinstance(start, NetworkModel):
        raise InputError("--start must be a monolayer network, such as 'monolayer'")
    from phasewatch.training.monolayer.data_loader import DEVICE, generate_batches, make_validation_batch
    from phasewatch.training.monolayer.fitting import Trainer, initialize_weights

    history = start.description.history if start else ()
    seeds = seed, len(history)  # continued training gets new images
    batch_size = _GPU_BATCH_SIZE if DEVICE == "cuda" and not files else _BATCH_SIZE
    steps = steps or (FINE_TUNING_STEPS if start else DEFAULT_STEPS)
    render: ExampleRenderer = CropSampler(annotated).sample_crop if files else render_random_example
    weights = start.weights if start else initialize_weights(Chance(*seeds).rng)
    trainer = Trainer(weights, _FINE_TUNING_RATE if files else _LEARNING_RATE)
    progress("preparing the images", 0, None)
    validation = make_validation_batch(render, seeds, _VALIDATION_SIZE)
    data = f"{len(annotated)} annotated images and synthetic images" if files else "synthetic images"
    status, best_loss, summary = "training", math.inf, ""
    try:
        for step, batch in zip(range(1, steps + 1), generate_batches(render, seeds, batch_size, steps), strict=False):
            trainer.run_step(batch, step / (steps + 1))
            if step == steps or step % max(_MIN_VALIDATION_INTERVAL, steps // _VALIDATION_COUNT) == 0:
                if (loss := trainer.evaluate_loss(validation)) < best_loss:
                    best_loss, summary = loss, f"{step:,} steps of {batch_size}, on {data}"
                    model = NetworkModel(NetworkDescription((*history, summary)), trainer.network.export_weights())
                    _write_model(output_path, model.to_bytes())
                status = f"training; loss {loss:.3f}, best saved {best_loss:.3f}"
            progress(status, step, steps)
    except KeyboardInterrupt, SystemExit:
        if summary:
            log.warning("%s holds the best model so far: %s", output_path, summary)
        raise
    if not summary:
        raise RuntimeError("training diverged: the validation loss was never finite")
    if start and files:
        before, after = score_assemblies(start, annotated), score_assemblies(model, annotated)
        summary += f". On those annotated images\nbefore: {before}\nafter:  {after}"
    return summary


def _train_yolo(files: Sequence[Path], epochs: int | None, seed: int, progress: ProgressCallback) -> tuple[bytes, str]:
    require_extra("ultralytics", "yolo", "Training YOLO")
    from phasewatch.training.monolayer import yolo

    plan = yolo.get_default_plan(synthetic=not files)
    plan = plan._replace(epochs=epochs or plan.epochs)
    splits = _read_splits(files) if files else ((), ())
    map_by_epoch: dict[int, float] = {}

    def report_epoch(epoch: int, precision: float) -> None:
        map_by_epoch.setdefault(epoch, precision)
        progress(f"training; mask mAP50 {precision:.3f}", epoch, plan.epochs)

    with tempfile.TemporaryDirectory(prefix="phasewatch-yolo-") as work_directory:
        progress("writing the data set", 0, None)
        data = polygons.write_data_set(Path(work_directory, "data"), *splits)
        if not files:
            _render_data_set(data.parent, seed, plan.side, plan.images, progress)
        progress("training", 0, plan.epochs)
        onnx = yolo.fit_yolo(data, plan, Path(work_directory), seed, report_epoch)
    return onnx, "Mask mAP50 on held-out images, by epoch: " + " ".join(
        f"{value:.3f}" for value in map_by_epoch.values()
    )


def _render_data_set(directory: Path, seed: int, side: int, count: int, progress: ProgressCallback) -> None:
    from phasewatch.training.monolayer.data_loader import map_in_workers

    shards = _VALIDATION_SHARDS + count // _SHARD_SIZE
    for done_count, _ in enumerate(map_in_workers(partial(_render_shard, directory, seed, side), shards), 1):
        progress("drawing the data set", done_count, shards)


def _render_shard(directory: Path, seed: int, side: int, index: int) -> None:
    examples = polygons.drawn_examples(Chance(seed, index), side, _SHARD_SIZE)
    polygons.write_examples(directory, "val" if index < _VALIDATION_SHARDS else "train", examples, index * _SHARD_SIZE)


def _read_splits(files: Sequence[Path]) -> Sequence[Iterable[polygons.PolygonExample]]:
    if len(files) == 1 and (files[0] / "data.yaml").is_file():
        return polygons.read_data_set(files[0] / "data.yaml")
    if len(files) == 1 and files[0].suffix in (".yaml", ".yml"):
        return polygons.read_data_set(files[0])
    images = [
        (pixels, list(polygons.trace_assembly_polygons(discs, pixels.shape)))
        for pixels, discs, _ in read_annotated_images(files)
    ]
    if len(images) < 2:
        raise InputError("YOLO needs at least two outlined images, since some are held out")
    return [image for index, image in enumerate(images) if index % _HOLD_OUT_STRIDE], images[::_HOLD_OUT_STRIDE]
