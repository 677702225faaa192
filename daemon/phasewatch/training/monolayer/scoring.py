"""Score a model's assemblies against those of annotated particles."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from phasewatch.imaging.assemblies import CLASSES, find_assemblies
from phasewatch.model import Model
from phasewatch.training.monolayer.annotations import AnnotatedImage
from phasewatch_schemas.frame import Frame, Image
from phasewatch_schemas.labels import Labels


@dataclass(frozen=True)
class Score:
    """Counts with one row per image. Assemblies and particles that the border cuts are not scored."""

    correct: NDArray  # (images, classes) true assemblies that share most of their particles with one of their class
    true: NDArray  # (images, classes)
    false: NDArray  # assemblies found on no true particle
    particles: NDArray  # (images, 3) true positives, false positives, false negatives
    flagged: NDArray

    def compute_accuracy(self, count_false: bool = False) -> float:
        """Return the mean accuracy over the images that contain an uncut assembly."""
        correct, true = self.correct.sum(axis=1), self.true.sum(axis=1)
        return float(np.mean(correct[true > 0] / (true + count_false * self.false)[true > 0])) if true.any() else np.nan

    @property
    def f1(self) -> float:
        true_positives, false_positives, false_negatives = self.particles.sum(axis=0)
        return (
            float(2 * true_positives / (2 * true_positives + false_positives + false_negatives))
            if true_positives
            else np.nan
        )

    def __str__(self) -> str:
        classes = zip(CLASSES, self.correct.sum(axis=0), self.true.sum(axis=0), strict=True)
        return (
            f"accuracy {self.compute_accuracy():.3f}, counting false assemblies {self.compute_accuracy(True):.3f}, "
            f"particle F1 {self.f1:.3f}; " + ", ".join(f"{name} {correct}/{true}" for name, correct, true in classes)
        )


def score_assemblies(model: Model, images: Iterable[AnnotatedImage]) -> Score:
    rows = (_score_image(truth, *model.analyse(Image(truth.pixels))) for truth in images)
    return Score(*map(np.array, zip(*rows, strict=True)))


def _score_image(truth: AnnotatedImage, frame: Frame, labels: Labels) -> tuple[NDArray, NDArray, int, NDArray, bool]:
    assert labels.assemblies is not None
    found = labels.assemblies
    if found.outlines is None:
        found_index, size, real_count, particles = _match_particles(truth, frame, labels)
    else:
        found_index, size, real_count, particles = _match_outlines(truth, found.outlines)
    assembly_index, true = find_assemblies(truth.discs, truth.pixels.shape)
    is_uncut = np.bincount(assembly_index, truth.cut, len(true.label)) == 0
    (true_indices, found_indices), shared_count = np.unique(
        np.array([assembly_index, found_index])[:, found_index >= 0], axis=1, return_counts=True
    )
    correct = (
        is_uncut[true_indices]
        & (true.label[true_indices] == found.label[found_indices])
        & (2 * shared_count > np.maximum(true.size[true_indices], size[found_indices]))
    )
    correct_count, true_count = (
        np.bincount(true.label[selection], minlength=len(CLASSES)) for selection in (true_indices[correct], is_uncut)
    )
    return correct_count, true_count, len(found.label) - real_count, particles, bool(labels.doubt)


def _match_particles(truth: AnnotatedImage, frame: Frame, labels: Labels) -> tuple[NDArray, NDArray, int, NDArray]:
    """Return each true particle's found assembly or -1, the assembly sizes, the real count and particle counts."""
    assert labels.assembly is not None and labels.assemblies is not None
    distance = cdist(truth.discs[:, :2], frame.positions[:, :2]) / truth.discs[:, 2:]
    allowed = distance <= np.where(truth.cut, 1, 0.5)[:, None]
    pairs = np.array(linear_sum_assignment(np.where(allowed, distance, 1e6)))
    true_indices, found_indices = pairs[:, allowed[tuple(pairs)]]
    found_index = np.full(len(truth.discs), -1)
    found_index[true_indices] = labels.assembly[found_indices]
    true_positives = np.count_nonzero(~truth.cut[true_indices])
    particles = np.array(
        [true_positives, len(frame) - len(found_indices), np.count_nonzero(~truth.cut) - true_positives]
    )
    return found_index, labels.assemblies.size, len(np.unique(labels.assembly[(distance <= 1).any(axis=0)])), particles


def _match_outlines(truth: AnnotatedImage, outlines: tuple[NDArray, ...]) -> tuple[NDArray, NDArray, int, NDArray]:
    """Match by containment of the true centers; earlier outlines have higher confidence and take priority."""
    centers = truth.discs[:, :2].tolist()
    depth = np.array([[cv2.pointPolygonTest(outline, center, True) for center in centers] for outline in outlines])
    depth = depth.reshape(len(outlines), len(centers))
    found_index = np.vstack([np.zeros(len(centers), bool), depth >= 0]).argmax(axis=0) - 1
    return found_index, (depth >= 0).sum(axis=1), (depth > -truth.discs[:, 2]).any(axis=1).sum(), np.zeros(3, int)
