"""Run the network on one view of an image, in tiles, and decode its output as votes.

A vote is a row of x, y, radius and probability. A box is (top, left, bottom, right) in pixels.
"""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from phasewatch.compute.thread_pool import parallel_for
from phasewatch.imaging.network import OUTPUT_STRIDE, REFERENCE_RADIUS, Network

type Box = tuple[int, int, int, int]

RADIUS, SCORE = 2, 3
TILE_SIZE = 896
_TILE_MARGIN = 36  # pixels of context; the network predicts radii up to 23
_GRID_STEP = 12  # pixels; boxes around candidates are aligned to this grid
_MIN_PROBABILITY = 0.12
_MIN_SHOULDER_PROBABILITY = 0.6  # of a peak next to a higher cell of another particle
_NEIGHBOR_OFFSETS = np.mgrid[-1:2, -1:2].reshape(2, -1)


class View(NamedTuple):
    """A test-time augmentation: a scale, and a `variant` whose bits select rotation, inversion and transposition."""

    half_octaves: int  # 2 * log2(zoom)
    variant: int = 0

    @property
    def zoom(self) -> float:
        return float(2 ** (self.half_octaves / 2))


def find_boxes(points: NDArray, shape: tuple[int, ...]) -> list[Box]:
    """Return boxes that contain all (N, 2) x, y `points`; the whole image of `shape` if that is no more work."""
    occupied = np.zeros(-(-np.array(shape) // _GRID_STEP), np.uint8)
    occupied[tuple((points[:, ::-1].clip(0, np.array(shape) - 1) // _GRID_STEP).astype(int).T)] = 1
    components = cv2.connectedComponentsWithStats(cv2.dilate(occupied, np.ones((3, 3))))[2][1:, :4] * _GRID_STEP
    boxes = [(top, left, top + height, left + width) for left, top, width, height in components.tolist()]
    return boxes if count_pixels(boxes, shape) < shape[0] * shape[1] else [(0, 0, shape[0], shape[1])]


def mark_boxes(boxes: list[Box], shape: tuple[int, ...]) -> NDArray[np.bool_]:
    """Return a grid of a quarter of the resolution of `shape` that is True inside `boxes`."""
    grid = np.zeros(-(-np.array(shape) // OUTPUT_STRIDE), bool)
    for top, left, bottom, right in (-(-np.array(boxes) // OUTPUT_STRIDE)).tolist():
        grid[top:bottom, left:right] = True
    return grid


def count_pixels(boxes: list[Box], shape: tuple[int, ...]) -> int:
    """Return the number of pixels that `run_tiled_inference` processes for `boxes` in an image of `shape`."""
    padded = (np.array(boxes).reshape(-1, 2, 2) + np.array([[-_TILE_MARGIN], [_TILE_MARGIN]])).clip(0, shape)
    return int(np.diff(padded, axis=1).prod(axis=2).sum())


def run_tiled_inference(network: Network, plane: NDArray[np.float32], variant: int, boxes: list[Box]) -> NDArray:
    """Return the votes whose centers lie in `boxes`, in pixels of `plane`."""
    rotated, inverted, transposed = variant & 1, (variant ^ variant >> 1) & 1, variant >> 2 & 1
    tiles = [
        (row, column, min(bottom, row + TILE_SIZE), min(right, column + TILE_SIZE))
        for top, left, bottom, right in boxes
        for row in range(top, min(bottom, plane.shape[0]), TILE_SIZE)
        for column in range(left, min(right, plane.shape[1]), TILE_SIZE)
    ]
    tile_votes = {}

    def process_tile(tile: Box) -> None:
        top, left, bottom, right = tile
        origin = np.maximum([left - _TILE_MARGIN, top - _TILE_MARGIN], 0)
        pixels = plane[origin[1] : bottom + _TILE_MARGIN, origin[0] : right + _TILE_MARGIN]
        transformed = pixels[::-1, ::-1] if rotated else pixels
        transformed = transformed.T if transposed else transformed
        votes = decode_peaks(network.predict(-transformed if inverted else transformed))
        centers = votes[:, 1::-1] if transposed else votes[:, :2]
        votes[:, :2] = origin + (np.array(pixels.shape[::-1]) - 1 - centers if rotated else centers)
        # Adjacent tiles overlap by 4 pixels, so that no center is lost between them. Duplicates are merged later.
        x, y = votes[:, :2].clip(0, plane.shape[::-1]).T
        tile_votes[tile] = votes[(left - 2 < x) & (x < right + 2) & (top - 2 < y) & (y < bottom + 2)]

    parallel_for(process_tile, tiles)
    return np.concatenate([np.zeros((0, 4)), *(tile_votes[tile] for tile in tiles)])


def decode_peaks(outputs: NDArray[np.float32]) -> NDArray:
    """Return a vote for each probability peak: the mean of the 3 x 3 cells that predict the same center."""
    probability_map = expit(outputs[..., 0])
    peak_row, peak_column = np.nonzero(probability_map > _MIN_PROBABILITY)
    row = (peak_row[:, None] + _NEIGHBOR_OFFSETS[0]).clip(0, outputs.shape[0] - 1)
    column = (peak_column[:, None] + _NEIGHBOR_OFFSETS[1]).clip(0, outputs.shape[1] - 1)
    probability, (dx, dy, log_radius) = probability_map[row, column], outputs[row, column, 1:].T.mT
    x, y = OUTPUT_STRIDE * column + REFERENCE_RADIUS * dx, OUTPUT_STRIDE * row + REFERENCE_RADIUS * dy
    radius = REFERENCE_RADIUS * np.exp(log_radius.clip(-2, 2))
    own = np.s_[:, 4:5]  # the middle of the nine cells
    distance = np.hypot(x - x[own], y - y[own]) / radius[own]
    competes = (distance < 0.8) | (probability[own] < _MIN_SHOULDER_PROBABILITY)
    is_peak = ~(competes & (probability > probability[own])).any(axis=1)
    weight = ((distance < 0.3) * probability**2)[is_peak]
    means = [(weight * values[is_peak]).sum(axis=1) / weight.sum(axis=1) for values in (x, y, radius)]
    return np.column_stack([*means, probability[own][is_peak]])
