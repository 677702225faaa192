"""Models that detect round particles in a 2D image and group them into assemblies."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, cast

import msgspec
import numpy as np
from numpy.typing import NDArray

from phasewatch.imaging import network, threshold
from phasewatch.imaging.assemblies import CLASSES, crosses_border, find_assemblies, has_center_inside
from phasewatch.imaging.confidence import compute_particle_confidence, estimate_class_stability, get_quality_warnings
from phasewatch.imaging.detection import MIN_PROBABILITY, Constraints, DetectionResult, ImageParticles
from phasewatch.imaging.detector import find_discs
from phasewatch.imaging.polar import build_pyramid, is_illumination, measure_elongation
from phasewatch.imaging.preprocessing import extract_plane, get_pixel_size, validate_micrograph
from phasewatch.model.archive import Archive, pack_archive
from phasewatch.model.catalog import load_shipped_model
from phasewatch.neighbors import NeighborList
from phasewatch_schemas.columns import ColumnSpec
from phasewatch_schemas.frame import Frame, Image
from phasewatch_schemas.labels import Labels
from phasewatch_schemas.layout import ASSEMBLY_COLUMNS, CONFIDENCE

CUT = ColumnSpec("cut", "particle", "bool")
ELONGATION = ColumnSpec("elongation", "particle", "float16")


class AssemblyModel:
    """Base class of the network, threshold and YOLO models."""

    classes = CLASSES
    ordered = (False,) * len(CLASSES)
    dims = 0
    inputs = ("image",)
    columns: tuple[ColumnSpec, ...] = ASSEMBLY_COLUMNS


def make_frame(image: Image, discs: NDArray) -> Frame:
    """Convert (N, 3) `discs` in pixels to a non-periodic 2D frame in the length unit of `image`."""
    scaled = (discs * get_pixel_size(image)).astype(np.float32)
    return Frame(scaled[:, :2], radii=scaled[:, 2], step=image.step, time=image.time, source=image.source)


class _RegionDetection(NamedTuple):
    """Discs are in pixels of the region of interest; `frame` is in the coordinates of the image."""

    frame: Frame
    particles: DetectionResult  # sorted by y
    candidates: DetectionResult  # the particles, followed by the rejected candidates
    outside_discs: NDArray
    shape: tuple[int, ...]


class DiscModel(AssemblyModel, ABC):
    """A model that detects particles and applies the contact rule."""

    columns = (*ASSEMBLY_COLUMNS, CONFIDENCE, CUT, ELONGATION)

    @abstractmethod
    def detect_discs(self, pyramid: list[NDArray], constraints: Constraints) -> tuple[NDArray, NDArray]:
        """Return the (N, 3) candidate discs in the `pyramid` of a normalized image, and their (N,) probabilities."""

    def find_particles(self, image: Image) -> ImageParticles:
        """Detect the particles of a 2D `image` without grouping them."""
        region = self._detect_in_region(image)
        confidence = compute_particle_confidence(region.particles).astype(np.float32)
        doubt = get_quality_warnings(region.candidates, confidence, "particles")
        return ImageParticles(region.frame, confidence, crosses_border(region.particles.discs, region.shape), doubt)

    def analyse(self, item: Frame | Image, neighbors: NeighborList | None = None) -> tuple[Frame, Labels]:
        image = validate_micrograph(item)
        frame, particles, candidates, outside_discs, shape = self._detect_in_region(image)
        contact = image.detection.contact
        assembly_index, assemblies = find_assemblies(particles.discs, shape, outside_discs, contact)
        label = assemblies.label[assembly_index]
        confidence = compute_particle_confidence(particles) * estimate_class_stability(candidates, label, contact)
        assembly_confidence = np.bincount(assembly_index, confidence, len(assemblies.size)) / assemblies.size
        return frame, Labels(
            label,
            confidence=confidence.astype(np.float32),
            assembly=assembly_index,
            assemblies=replace(assemblies, gyration=assemblies.gyration * np.float32(get_pixel_size(image))),
            doubt=get_quality_warnings(candidates, assembly_confidence, "assemblies"),
            columns={CUT.path: crosses_border(particles.discs, shape), ELONGATION.path: particles.elongation},
        )

    def _detect_in_region(self, image: Image) -> _RegionDetection:
        plane, origin = extract_plane(image)
        constraints = Constraints.from_options(image.detection, get_pixel_size(image))
        pyramid = build_pyramid(plane)
        discs, probability = self.detect_discs(pyramid, constraints)
        detection = DetectionResult(discs, probability, measure_elongation(pyramid, discs))
        is_rejected = detection.probability < MIN_PROBABILITY
        is_inside = has_center_inside(detection.discs, plane.shape)
        order = np.lexsort([*detection.discs[:, :2].T, is_rejected])
        candidates = detection.select_rows(order[is_inside[order]])
        particles = candidates.select_rows(candidates.probability >= MIN_PROBABILITY)
        frame = make_frame(image, particles.discs + np.append(origin, 0))
        return _RegionDetection(frame, particles, candidates, detection.discs[~is_inside & ~is_rejected], plane.shape)


def find_particles(image: Image) -> ImageParticles:
    """Detect the particles of a stack, or those of a 2D image with the shipped network, for a structure model."""
    if image.pixels.ndim == 3:
        from phasewatch.imaging.stacks.locate import find_spheres  # imported late: 2D runs do not need its kernels

        return find_spheres(image)
    return cast(DiscModel, load_shipped_model("monolayer")).find_particles(image)


class NetworkDescription(msgspec.Struct, frozen=True):
    history: tuple[str, ...]  # one entry per training run


@dataclass(frozen=True, eq=False)
class NetworkModel(DiscModel):
    kind = "monolayer"
    description: NetworkDescription
    weights: network.Weights

    def detect_discs(self, pyramid: list[NDArray], constraints: Constraints) -> tuple[NDArray, NDArray]:
        return find_discs(self._network, pyramid, constraints)

    @cached_property
    def _network(self) -> network.Network:
        return network.Network(self.weights)

    def get_summary(self) -> dict[str, str]:
        weight_count = sum(array.size for array in self.weights.values())
        return {"method": f"a network of {weight_count:,} weights", "trained": "; then ".join(self.description.history)}

    def to_bytes(self) -> bytes:
        return pack_archive(
            self.kind, self.description, {name: self.weights[name].astype(np.float16) for name in self.weights}
        )


class ThresholdDescription(msgspec.Struct, frozen=True):
    refined: bool = True  # False selects the published method


@dataclass(frozen=True)
class ThresholdModel(DiscModel):
    kind = "monolayer-threshold"
    description: ThresholdDescription

    def detect_discs(self, pyramid: list[NDArray], constraints: Constraints) -> tuple[NDArray, NDArray]:
        method = threshold.find_discs_refined if self.description.refined else threshold.find_discs_published
        discs, probability = method(pyramid[0], constraints)
        is_particle = ~is_illumination(pyramid, discs)
        return discs[is_particle], probability[is_particle]

    def get_summary(self) -> dict[str, str]:
        return {"method": "Otsu's threshold and watershed, " + ("refined" if self.description.refined else "plain")}

    def to_bytes(self) -> bytes:
        return pack_archive(self.kind, self.description, {})


def from_archive(archive: Archive) -> NetworkModel | ThresholdModel:
    if archive.kind == ThresholdModel.kind:
        return ThresholdModel(archive.decode_description(ThresholdDescription))
    weights = {}
    for name, layer in network.LAYERS.items():
        shape = layer.kernel, layer.kernel, layer.inputs, layer.outputs
        weights[f"{name}.kernel"] = archive.get_array(f"{name}.kernel", np.float16, *shape).astype(np.float32)
        weights[f"{name}.bias"] = archive.get_array(f"{name}.bias", np.float16, layer.outputs).astype(np.float32)
    return NetworkModel(archive.decode_description(NetworkDescription), weights)
