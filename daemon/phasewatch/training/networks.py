"""Fit small dense networks with numpy, so that training needs no torch.

scikit-learn's perceptrons support neither soft targets nor mixup, and return a partial fit when interrupted.
"""

import itertools
from collections.abc import Callable

import numpy as np
from scipy.special import softmax

from phasewatch.model.parts import Floats, Gaussians, Network
from phasewatch.training.mixtures import compute_probabilities

_BATCH_SIZE = 256
_MIXUP_COUNT = _BATCH_SIZE // 8  # examples per batch that are interpolated between two real ones
_LEARNING_RATE = 0.01
_WEIGHT_DECAY = 0.02  # smooths decision boundaries far from the examples
_STEP_COUNT = 6000  # for a sample of the default size
_AUGMENTED_ROW_COUNT = 150_000
_HUBER_DELTA = 0.05
_MIN_RELATIVE_DEVIATION = 1e-4

type LossGradient = Callable[[Floats, Floats], Floats]  # of the outputs and the targets


def fit_classifier(
    inputs: Floats,
    probabilities: Floats,
    seed: int,
    has_label_noise: bool = False,
    hidden_widths: tuple[int, ...] = (32, 32),
) -> Network:
    """Return a network whose softmax approximates `probabilities`.

    With `has_label_noise`, inputs are augmented with within-class noise, so that misassigned rows have little effect.
    """
    step_count = max(_count_steps(inputs), 0 if has_label_noise else len(inputs) // 3)
    if has_label_noise:
        means = probabilities.T @ inputs / (probabilities.sum(axis=0)[:, None] + 1e-9)
        covariance = np.atleast_2d(np.cov((inputs - means[probabilities.argmax(axis=1)]).T))
        shape = -(-_AUGMENTED_ROW_COUNT // len(inputs)), len(inputs)
        noise = np.random.default_rng(seed).multivariate_normal(0 * inputs[0], covariance, shape, check_valid="ignore")
        inputs, probabilities = np.concatenate(inputs + noise), np.tile(probabilities.astype(np.float32), (shape[0], 1))
    return _fit_network(inputs, probabilities, hidden_widths, step_count, seed, _differentiate_log_loss)


def fit_regressor(inputs: Floats, targets: Floats, hidden_widths: tuple[int, ...], seed: int) -> Network:
    """Return a network that approximates `targets`. The Huber loss limits the effect of outliers."""
    mean, scale = targets.mean(axis=0), targets.std()
    targets = (targets - mean) / scale
    network = _fit_network(inputs, targets, hidden_widths, _count_steps(inputs), seed, _differentiate_huber)
    return network.with_output_transform(np.eye(len(mean)) * scale, mean)


def compute_activations(network: Network, inputs: Floats) -> list[Floats]:
    """Return `inputs`, followed by the output of each layer."""
    activations = [inputs]
    for depth, (weights, bias) in enumerate(network.layers, 1):
        output = activations[-1] @ weights + bias
        activations.append(output if depth == len(network.layers) else np.maximum(output, 0))
    return activations


def compute_leaf_probabilities(map_network: Network, classifier: Network | Gaussians, coordinates: Floats) -> Floats:
    """Return the (particles, leaves) output of a model's classifier."""
    if isinstance(classifier, Network):
        return softmax(compute_activations(classifier, coordinates)[-1], axis=1)
    return compute_probabilities(classifier, compute_activations(map_network, coordinates)[-1])


def _count_steps(inputs: Floats) -> int:
    return min(1000 + 2 * len(inputs), _STEP_COUNT)


def _differentiate_log_loss(outputs: Floats, targets: Floats) -> Floats:
    return softmax(outputs, axis=1) - targets


def _differentiate_huber(outputs: Floats, targets: Floats) -> Floats:
    return np.clip(outputs - targets, -_HUBER_DELTA, _HUBER_DELTA)


def _fit_network(
    inputs: Floats, targets: Floats, hidden_widths: tuple[int, ...], step_count: int, seed: int, loss: LossGradient
) -> Network:
    """Train by AdamW, with a short warm-up and a linear decay of the learning rate."""
    rng = np.random.default_rng(seed)
    mean, scale = inputs.mean(axis=0), inputs.std(axis=0)
    # Standardizing a constant column would give it weights that overwhelm the others in the frozen model's float32.
    scale[scale <= _MIN_RELATIVE_DEVIATION * np.maximum(np.abs(mean), np.median(scale))] = np.inf
    examples = np.hstack([(inputs - mean) / scale, targets]).astype(np.float32)
    widths = (len(mean), *hidden_widths, targets.shape[1])
    sizes = [size for fan_in, fan_out in itertools.pairwise(widths) for size in (fan_in * fan_out, fan_out)]
    parameters, gradient, first_moment, second_moment = np.zeros((4, sum(sizes)), np.float32)

    def view_as_network(flat: Floats) -> Network:
        arrays = np.split(flat, np.cumsum(sizes)[:-1])
        return Network(tuple((w.reshape(-1, len(b)), b) for w, b in itertools.batched(arrays, 2, strict=True)))

    network, gradients = view_as_network(parameters), view_as_network(gradient)
    for weights, _ in network.layers:
        weights[:] = rng.normal(0, len(weights) ** -0.5, weights.shape)
    for step in range(1, step_count + 1):
        batch = examples[rng.integers(len(examples), size=_BATCH_SIZE)]
        mixed = batch[:_MIXUP_COUNT]
        mixed += rng.random((_MIXUP_COUNT, 1), np.float32) * (batch[-_MIXUP_COUNT:] - mixed)
        *activations, outputs = compute_activations(network, batch[:, : widths[0]])
        error = loss(outputs, batch[:, widths[0] :])
        for depth, activation in reversed(list(enumerate(activations))):
            weight_gradient, bias_gradient = gradients.layers[depth]
            weight_gradient[:], bias_gradient[:] = activation.T @ error, error.sum(axis=0)
            if depth:
                error = (error @ network.layers[depth][0].T) * (activation > 0)
        first_moment += 0.1 * (gradient - first_moment)
        second_moment += 0.01 * (gradient**2 + 1e-12 - second_moment)
        rate = _LEARNING_RATE * min(step / 100, 1 - (step - 1) / step_count)
        parameters -= rate * (first_moment / np.sqrt(second_moment) + _WEIGHT_DECAY * parameters)
    return network.with_input_transform(np.diag(1 / scale), -mean / scale)
