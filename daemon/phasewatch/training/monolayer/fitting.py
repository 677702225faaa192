"""Train the U-Net with torch."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch.nn import functional
from torch.utils._pytree import tree_map_only

from phasewatch.imaging.network import LAYERS, Weights, forward
from phasewatch.training.monolayer.data_loader import DEVICE, Batch


class TorchUNet(torch.nn.Module):
    """The network, with kernels stored as (outputs, rows * columns * inputs) matrices for the Muon optimizer."""

    def __init__(self, initial_weights: Weights) -> None:
        super().__init__()
        self.kernels, self.biases = torch.nn.ParameterDict(), torch.nn.ParameterDict()
        for name in LAYERS:
            self.kernels[name] = torch.tensor(initial_weights[f"{name}.kernel"]).flatten(0, 2).T.contiguous()
            self.biases[name] = torch.tensor(initial_weights[f"{name}.bias"])

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        return forward(
            images, self._convolve, lambda fine, coarse: fine + functional.interpolate(coarse, scale_factor=2)
        )

    def _convolve(self, name: str, maps: torch.Tensor) -> torch.Tensor:
        layer = LAYERS[name]
        kernel = self.kernels[name].unflatten(1, (layer.kernel, layer.kernel, -1)).permute(0, 3, 1, 2)
        maps = functional.conv2d(maps, kernel, self.biases[name], layer.stride, layer.kernel // 2)
        return maps.relu_() if layer.relu else maps

    def export_weights(self) -> Weights:
        arrays = {}
        for name, layer in LAYERS.items():
            kernel = self.kernels[name].numpy(force=True).T
            arrays[f"{name}.kernel"] = kernel.reshape(layer.kernel, layer.kernel, -1, kernel.shape[1]).copy()
            arrays[f"{name}.bias"] = self.biases[name].numpy(force=True).copy()
        return arrays


def wrap_autocast(layers: Callable[[torch.Tensor], Any]) -> Callable[[torch.Tensor], Any]:
    """Wrap `layers` to run in bfloat16 where supported and to return float32."""
    use_bfloat16 = _has_bfloat16()

    def run(images: torch.Tensor) -> Any:
        with torch.autocast(images.device.type, torch.bfloat16, enabled=use_bfloat16):
            outputs = layers(images.contiguous(memory_format=torch.channels_last))
        return tree_map_only(torch.Tensor, lambda tensor: tensor.float().contiguous(), outputs)

    return run


def _has_bfloat16() -> bool:
    if DEVICE == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()


def initialize_weights(rng: np.random.Generator) -> Weights:
    weights = {}
    for name, layer in LAYERS.items():
        std = math.sqrt((2 if layer.relu else 0.3) / (layer.kernel**2 * layer.inputs))
        shape = layer.kernel, layer.kernel, layer.inputs, layer.outputs
        weights[f"{name}.kernel"] = rng.normal(0, std, shape).astype(np.float32)
        weights[f"{name}.bias"] = np.zeros(layer.outputs, np.float32)
    weights["answer.bias"][0] = -3  # prior: most cells contain no center
    return weights


class Trainer:
    """Optimizes a `TorchUNet` on DEVICE, starting from `initial_weights`, with a peak `learning_rate`."""

    def __init__(self, initial_weights: Weights, learning_rate: float) -> None:
        self.network = network = TorchUNet(initial_weights).to(DEVICE)
        self._predict, self._learning_rate = wrap_autocast(network), learning_rate
        hidden_kernels = [network.kernels[name] for name in list(LAYERS)[1:-1]]
        other_parameters = [network.kernels["down2"], network.kernels["answer"], *network.biases.values()]
        self._optimizers = (
            torch.optim.Muon(hidden_kernels, weight_decay=0.03, momentum=0.9, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(other_parameters, betas=(0.9, 0.99), weight_decay=0),
        )

    def run_step(self, batch: Batch, completed_fraction: float) -> None:
        """Take one step. The learning rate rises over the first 2% of training and falls over the last 70%."""
        self.network.zero_grad()
        self._compute_batch_loss(batch).backward()
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 2.0)
        rate = self._learning_rate * min(1, completed_fraction / 0.02, (1 - completed_fraction) / 0.7)
        for optimizer in self._optimizers:
            optimizer.param_groups[0]["lr"] = rate
            optimizer.step()

    @torch.no_grad()
    def evaluate_loss(self, batch: Batch) -> float:
        return float(self._compute_batch_loss(batch))

    def _compute_batch_loss(self, batch: Batch) -> torch.Tensor:
        large, small = (_compute_loss(self._predict(images), targets) for images, targets in batch)
        return large + 0.1 * small


def _compute_loss(outputs: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    center_weight, geometry_weight = targets[:, 4], targets[:, 5]
    center_loss = functional.binary_cross_entropy_with_logits(outputs[:, 0], targets[:, 0], center_weight)
    error = functional.smooth_l1_loss(outputs[:, 1:], targets[:, 1:4], reduction="none", beta=0.02)
    error = error[:, 0] + error[:, 1] + 2 * error[:, 2]  # a contact depends on two radii
    # Normalize per image, so that dense images do not dominate.
    normalized_weight = geometry_weight / (geometry_weight.sum((1, 2), keepdim=True) + 10).sqrt()
    return 10 * center_loss + 2 * (error * normalized_weight).sum() / (7 * len(outputs))
