"""The U-Net that predicts particle centers and radii."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phasewatch.imaging.convolution import Convolution, FeatureMaps

type Weights = Mapping[str, NDArray[np.float32]]  # NAME.kernel (size, size, inputs, outputs) and NAME.bias

OUTPUT_STRIDE = 4  # pixels per output cell
INPUT_GAIN = 4.0  # applied to the normalized intensity
REFERENCE_RADIUS = 10.0  # pixels; the unit of predicted offsets and radii


class Layer(NamedTuple):
    inputs: int
    outputs: int
    kernel: int = 3
    stride: int = 1
    relu: bool = True


LAYERS = {  # the keys name the arrays in model files
    "down2": Layer(1, 16, kernel=5, stride=2),
    "down4": Layer(16, 32, stride=2),
    "see4": Layer(32, 32),
    "down8": Layer(32, 64, stride=2),
    "see8": Layer(64, 64),
    "down16": Layer(64, 96, stride=2),
    "see16": Layer(96, 96),
    "widen16": Layer(96, 96),
    "up8": Layer(96, 64, kernel=1, relu=False),
    "join8": Layer(64, 64),
    "up4": Layer(64, 32, kernel=1, relu=False),
    "join4": Layer(32, 32),
    "mix4": Layer(32, 32, kernel=1),
    "answer": Layer(32, 4, kernel=1, relu=False),  # center logit, x offset, y offset, log radius
}


def forward[Tensor](
    image: Tensor, apply_layer: Callable[[str, Tensor], Tensor], add_upsampled: Callable[[Tensor, Tensor], Tensor]
) -> Tensor:
    """Evaluate the graph, which training (torch) and inference (numba) share."""
    fine = apply_layer("see4", apply_layer("down4", apply_layer("down2", image)))
    medium = apply_layer("see8", apply_layer("down8", fine))
    coarse = apply_layer("widen16", apply_layer("see16", apply_layer("down16", medium)))
    medium = apply_layer("join8", add_upsampled(medium, apply_layer("up8", coarse)))
    fine = apply_layer("join4", add_upsampled(fine, apply_layer("up4", medium)))
    return apply_layer("answer", apply_layer("mix4", fine))


class Network:
    def __init__(self, weights: Weights) -> None:
        self._layers = {
            name: Convolution(weights[f"{name}.kernel"], weights[f"{name}.bias"], layer.stride, layer.relu)
            for name, layer in LAYERS.items()
        }

    def predict(self, plane: NDArray[np.float32]) -> NDArray[np.float32]:
        """Return the outputs (rows, columns, channels); cell (i, j) is at pixel OUTPUT_STRIDE * (i, j) of `plane`."""
        image = FeatureMaps(plane.shape[0], plane.shape[1], 1)
        np.multiply(plane, INPUT_GAIN, out=image.values[..., 0])
        outputs = forward(image, lambda name, maps: self._layers[name](maps), FeatureMaps.add_upsampled)
        return outputs.values[..., : LAYERS["answer"].outputs]
