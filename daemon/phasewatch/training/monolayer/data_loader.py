"""Render training batches in worker processes, and augment them on the training device."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import cv2
import torch
from torch.utils.data import DataLoader

from phasewatch.compute.thread_pool import get_thread_count
from phasewatch.imaging.network import INPUT_GAIN
from phasewatch.training.monolayer.chance import Chance
from phasewatch.training.monolayer.targets import CROP_SIDE, SMALL_CROP_SIDE, ExampleRenderer, make_batch

type Batch = list[tuple[torch.Tensor, torch.Tensor]]  # images and targets, for each crop size

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
WORKER_COUNT = min(max(1, get_thread_count() - 1), 16)
_MIN_REUSE_COUNT = 4  # per image
_MAX_NEW_IMAGES = 32  # per step, so that rendering keeps up with a GPU
_POOL_BATCHES = 128  # size of the replay pool


def map_in_workers[Value](function: Callable[[int], Value], count: int) -> Iterator[Value]:
    """Yield `function(0)` to `function(count - 1)`, prefetched in worker processes."""
    cv2.setNumThreads(0)  # OpenCV's threads do not survive a fork
    yield function(0)  # in this process, so that the kernels are compiled only once
    indices: Any = range(1, count)
    collate: Any = function
    yield from DataLoader(indices, None, collate_fn=collate, num_workers=WORKER_COUNT, pin_memory=DEVICE != "cpu")


def generate_batches(render: ExampleRenderer, seed: tuple[int, ...], batch_size: int, steps: int) -> Iterator[Batch]:
    """Yield at least `steps` batches on DEVICE. They do not depend on the worker count."""
    generator = torch.Generator(DEVICE).manual_seed(Chance(*seed).integer(1 << 31))
    reuse_count = max(_MIN_REUSE_COUNT, batch_size // _MAX_NEW_IMAGES)
    render_batch = partial(_render_batch, render, seed, batch_size)
    pools: list[torch.Tensor] = []
    for index, tensors in enumerate(map_in_workers(render_batch, -(-steps // reuse_count))):
        pools = pools or [tensor.new_empty(_POOL_BATCHES, *tensor.shape, device=DEVICE) for tensor in tensors]
        for pool, tensor in zip(pools, tensors, strict=True):
            pool[index % _POOL_BATCHES].copy_(tensor, non_blocking=True)
        filled = [pool[: index + 1] for pool in pools]
        for repetition in range(reuse_count):
            yield [_sample_pool(filled[i], filled[i + 1], generator, repetition % 2 == 1) for i in (0, 2)]


def make_validation_batch(render: ExampleRenderer, seed: tuple[int, ...], batch_size: int) -> Batch:
    """Return a batch without augmentation, from a seed that `generate_batches` does not use."""
    tensors = [tensor.to(DEVICE, torch.float32) for tensor in _render_batch(render, (*seed, 0), batch_size, 1)]
    return [(INPUT_GAIN * images, targets) for images, targets in (tensors[:2], tensors[2:])]


def _sample_pool(
    images: torch.Tensor, targets: torch.Tensor, generator: torch.Generator, transpose: bool
) -> tuple[torch.Tensor, torch.Tensor]:
    batch_count, batch_size = images.shape[:2]
    selected = torch.randint(batch_count * batch_size, (batch_size,), generator=generator, device=DEVICE)
    images, targets = (pool.flatten(0, 1)[selected].float() for pool in (images, targets))
    if transpose:
        images, targets = images.mT, torch.cat([targets[:, :1], targets[:, 1:3].flip(1), targets[:, 3:]], 1).mT
    # Inference normalizes by the whole image, so the gain and offset of a crop vary.
    sign, gain, offset = torch.randn(3, batch_size, 1, 1, 1, generator=generator, device=DEVICE)
    return INPUT_GAIN * sign.sign() * (0.12 + 0.22 * gain).exp() * (images + 0.1 * offset), targets


def _render_batch(render: ExampleRenderer, seed: tuple[int, ...], batch_size: int, index: int) -> list[torch.Tensor]:
    random = Chance(*seed, index)
    large = make_batch(render, random, batch_size, CROP_SIDE)
    small = make_batch(render, random, max(1, batch_size // 4), SMALL_CROP_SIDE)
    return [torch.from_numpy(array) for array in (*large, *small)]
