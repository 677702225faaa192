"""The stage that computes class fractions, the input of event detection."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from phasewatch.compute.jit import kernel
from phasewatch.model import Model
from phasewatch.neighbors import NeighborList
from phasewatch.stages.base import Stage
from phasewatch_schemas.frame import Frame, Image
from phasewatch_schemas.labels import SKIPPED, UNKNOWN, Labels, Result, Summary


class SummaryStage(Stage):
    uses_neighbors = False

    def apply(self, result: Result, item: Frame | Image, neighbors: NeighborList) -> Result:
        fields: dict[str, Any] = vars(result) | {"summary": summarize_labels(self.model, result.frame, result.labels)}
        return Result(**fields)  # faster than `dataclasses.replace`


def summarize_labels(model: Model, frame: Frame, labels: Labels) -> Summary:
    """Return the class fractions of the particles in `frame`, or of the assemblies if `model` detects outlines only."""
    label = labels.assemblies.label if labels.assemblies and not len(frame) else labels.label
    shares = np.empty(len(model.classes), np.float32)  # the stored dtype, so a replay finds the same events
    unknown, analysed = _compute_shares(label, np.zeros(256, np.int64), shares)
    return Summary(shares, unknown, analysed, labels.largest_region)


@kernel
def _compute_shares(label: NDArray[np.int8], counts: NDArray[np.int64], shares: NDArray[np.float32]) -> tuple[Any, int]:
    """Fill `shares`, and return the unknown share and the analysed count. `counts` (256,) must be zero."""
    for index in range(len(label)):
        counts[np.uint8(label[index])] += 1  # negative labels index from the end
    analysed = len(label) - counts[SKIPPED]
    for index in range(len(shares)):
        shares[index] = counts[index] / analysed  # NaN if none was analysed
    return np.float32(counts[UNKNOWN] / analysed), analysed
