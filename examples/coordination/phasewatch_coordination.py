"""A stage and a descriptor in a separate package. pyproject.toml registers both as `coordination`."""

import numpy as np

import phasewatch as pw


class CoordinationStage(pw.Stage):
    """`--analyse coordination`: the number of neighbors of each particle, and its mean in each frame."""

    columns = (
        pw.ColumnSpec("coordination", "particle", "int16"),
        pw.ColumnSpec("mean_coordination", "frame", "float32"),
    )

    def compute(self, frame, labels, neighbors):
        if not neighbors.is_filled:  # the model has no descriptor
            neighbors.search(frame)
        return {"coordination": neighbors.counts, "mean_coordination": neighbors.counts.sum() / max(len(frame), 1)}


class CoordinationDescriptor(pw.Descriptor, frozen=True, tag="coordination"):
    """`train --descriptor coordination`: the number of neighbors, and the relative spread of their distances."""

    columns = ("count", "spread")

    def compute_features(self, frame, neighbors):
        neighbors.search(frame)
        centers, counts = np.repeat(np.arange(len(frame)), neighbors.counts), np.maximum(neighbors.counts, 1)
        lengths = np.linalg.norm(neighbors.vectors, axis=1)
        means = np.bincount(centers, lengths, len(frame)) / counts
        variances = np.bincount(centers, (lengths / means[centers] - 1) ** 2, len(frame)) / counts
        return np.column_stack([neighbors.counts, np.sqrt(variances)])
