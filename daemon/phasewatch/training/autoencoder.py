"""An autoencoder with one hidden layer on each side. The encoder is the map."""

import numpy as np
import torch
from torch.nn import Linear, ReLU, Sequential, Tanh

from phasewatch.model.parts import Floats, Network
from phasewatch.progress import ProgressCallback

_HIDDEN_WIDTH = 64
_STEP_COUNT = 1200
_BATCH_SIZE = 256
_WEIGHT_DECAY = 3e-4


def fit_encoder(inputs: Floats, dims: int, seed: int, progress: ProgressCallback) -> Network:
    """Return a network from the centered (particles, columns) `inputs` to `dims` outputs."""
    scale, width = inputs.std(), inputs.shape[1]
    thread_count = torch.get_num_threads()
    torch.set_num_threads(1)  # a fixed summation order makes the result reproducible
    try:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            encoder = _train_layers(torch.from_numpy(inputs / scale).float(), dims, progress)
    finally:
        torch.set_num_threads(thread_count)
    layers = [(layer.weight.detach().double().numpy().T, layer.bias.detach().double().numpy()) for layer in encoder]
    return Network(tuple(layers)).with_input_transform(np.eye(width) / scale, np.zeros(width))


def _train_layers(data: torch.Tensor, dims: int, progress: ProgressCallback) -> list[Linear]:
    encoder = [Linear(data.shape[1], _HIDDEN_WIDTH), Linear(_HIDDEN_WIDTH, dims)]
    decoder = Linear(dims, _HIDDEN_WIDTH), Tanh(), Linear(_HIDDEN_WIDTH, data.shape[1])
    autoencoder = Sequential(encoder[0], ReLU(), encoder[1], *decoder)
    optimizer = torch.optim.Adam(autoencoder.parameters(), weight_decay=_WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.01, total_steps=_STEP_COUNT)
    for step in range(_STEP_COUNT):
        if step % 100 == 0:
            progress("fitting the autoencoder", step, _STEP_COUNT)
        batch = data[torch.randint(len(data), (_BATCH_SIZE,))]
        optimizer.zero_grad()
        torch.nn.functional.mse_loss(autoencoder(batch), batch).backward()
        optimizer.step()
        schedule.step()
    return encoder
