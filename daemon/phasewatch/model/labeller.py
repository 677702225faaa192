"""A structure model's parameters in the kernel's layout, and the calls that run the kernel on several threads."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from phasewatch.compute.thread_pool import parallel_for
from phasewatch.descriptors import Projection
from phasewatch.model.kernel import GAUSSIANS_PER_TILE, TILE, ModelTables, fill_skipped, label_rows
from phasewatch.model.parts import Floats, Gaussians, Network
from phasewatch.neighbors import NeighborList
from phasewatch_schemas.frame import Frame
from phasewatch_schemas.labels import Labels

_ROWS_PER_JOB = 8192  # about half a millisecond, well above the cost of waking a thread
_FILLED_ROWS_PER_JOB = 8 * _ROWS_PER_JOB

type _Results = tuple[NDArray[np.int8], NDArray[np.float32], NDArray[np.float32], NDArray[np.float32]]


class Labeller:
    """Computes labels, embeddings, confidence and novelty from W coordinates per particle.

    Parameters
    ----------
    embedding_map
        From the coordinates to the embedding.
    classifier
        Scores the leaves: a network on the coordinates, or a mixture on the embedding.
    envelope
        On the leading coordinates, up to W. The smallest distance from one of its Gaussians is the novelty.
    leaf_classes
        The class of each leaf, or UNKNOWN.
    """

    def __init__(
        self, embedding_map: Network, classifier: Network | Gaussians, envelope: Gaussians, leaf_classes: Sequence[int]
    ) -> None:
        if isinstance(classifier, Network):
            leaves = _tabulate_network(classifier)
        else:
            leaves = _tabulate_gaussians(classifier, -2 * classifier.log_height), np.empty(0, np.int64)
        self.tables = ModelTables(
            *_tabulate_network(embedding_map),
            *leaves,
            _tabulate_gaussians(envelope, np.zeros(len(envelope))),
            len(envelope),
            envelope.shift.shape[1],
            np.array(leaf_classes, np.int64),
            max(leaf_classes) + 1,
        )
        self._width, self._dims = int(self.tables.map_widths[0]), embedding_map.outputs

    def __call__(self, coordinates: Floats) -> Labels:
        """Label each row of `coordinates` (n, W)."""
        count = len(coordinates)
        if np.shape(coordinates) != (count, self._width):
            raise ValueError(f"expected coordinates of shape (n, {self._width}), got {np.shape(coordinates)}")
        results = self._allocate_results(count)
        rows = np.arange(count, dtype=np.int32)
        jobs = [slice(start, start + _ROWS_PER_JOB) for start in range(0, count, _ROWS_PER_JOB)]
        parallel_for(lambda job: self._label_chunk(rows[job], coordinates[job], results), jobs)
        return Labels(*results)

    def label_frame(
        self, projection: Projection, frame: Frame, neighbors: NeighborList | None, ordered: tuple[bool, ...]
    ) -> Labels:
        """Label `frame` while `projection` computes its coordinates. Particles that are not centers get SKIPPED.

        If `neighbors` is given, it is filled, and the largest region of the `ordered` classes is measured.
        """
        if projection.output_count != self._width:
            raise ValueError(f"expected a projection with {self._width} outputs, got {projection.output_count}")
        results = self._allocate_results(len(frame))
        if frame.selected is not None or not projection.descriptor.describes_every_particle:
            parallel_for(
                lambda start: fill_skipped(start, start + _FILLED_ROWS_PER_JOB, results),
                range(0, len(frame), _FILLED_ROWS_PER_JOB),
            )
        projection.stream(frame, neighbors, lambda rows, coordinates: self._label_chunk(rows, coordinates, results))
        largest_region = 0 if neighbors is None else neighbors.measure_largest_region(results[0], ordered)
        return Labels(*results, largest_region=largest_region)

    def _label_chunk(self, rows: NDArray[np.int32], coordinates: Floats, results: _Results) -> None:
        label_rows(np.ascontiguousarray(coordinates, np.float32), rows, self.tables, results)

    def _allocate_results(self, count: int) -> _Results:
        return (
            np.empty(count, np.int8),
            np.empty((count, self._dims), np.float32),
            np.empty(count, np.float32),
            np.empty(count, np.float32),
        )


def _split_into_tiles(rows: Floats) -> NDArray[np.float32]:
    """Return the columns of `rows` in strips of TILE, one strip below the other."""
    padded = np.pad(rows, ((0, 0), (0, -rows.shape[1] % TILE)))
    return np.ascontiguousarray(np.concatenate(np.hsplit(padded, padded.shape[1] // TILE)), np.float32)


def _tabulate_network(network: Network) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
    widths = [len(network.layers[0][0])] + [len(bias) for _, bias in network.layers]
    table = np.concatenate([_split_into_tiles(np.vstack([bias, weights])) for weights, bias in network.layers])
    return table, np.array(widths, np.int64)


def _tabulate_gaussians(gaussians: Gaussians, constants: Floats) -> NDArray[np.float32]:
    """Return the table of `compute_squared_distances`. An odd number of whitening rows is preceded by one of zeros."""
    count, dims = gaussians.shift.shape
    rows = np.concatenate([gaussians.shift[..., None], gaussians.whitening], axis=2)  # the shift is a row's bias
    rows = np.pad(rows, ((0, -count % GAUSSIANS_PER_TILE), (dims % 2, 0), (0, 0)))
    tiles = []
    for first in range(0, count, GAUSSIANS_PER_TILE):
        group = slice(first, first + GAUSSIANS_PER_TILE)
        tiles.append(_split_into_tiles(constants[None, group]))
        for row in range(0, dims, 2):
            tiles.append(rows[group, row : row + 2, : row + 3 - dims % 2].T.reshape(-1, TILE))
    return np.ascontiguousarray(np.concatenate(tiles), np.float32)
