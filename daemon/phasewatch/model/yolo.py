"""A YOLOv8-seg network in ONNX format, which outlines whole assemblies and does not detect particles."""

import re
import threading

import cv2
import numpy as np
import onnx
from google.protobuf.message import DecodeError
from numpy.typing import NDArray

from phasewatch.imaging.assemblies import CLASSES
from phasewatch.imaging.preprocessing import (
    convert_to_uint8,
    extract_plane,
    get_pixel_size,
    rescale_points,
    resize_image,
    validate_micrograph,
)
from phasewatch.model.monolayer import AssemblyModel, make_frame
from phasewatch.neighbors import NeighborList
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import Frame, Image
from phasewatch_schemas.images import DetectionOptions
from phasewatch_schemas.labels import Assemblies, Labels

MAX_INPUT_SIDE = 4096
_MIN_CONFIDENCE, _WARNING_CONFIDENCE = 0.25, 0.5
_NMS_THRESHOLD = 0.6  # intersection over union
_PADDING_VALUE = 114  # as in the letterboxing of ultralytics


class YoloModel(AssemblyModel):
    kind = "yolo"

    def __init__(self, data: bytes) -> None:
        self._data = data
        names_text, shape_text = _read_metadata(data)
        names = re.findall(r"'([^']*)'", names_text)
        if sorted(names) != sorted(CLASSES):
            raise InputError(f"a YOLO model must have the classes {', '.join(CLASSES)}, not {', '.join(names[:8])}")
        self._class_labels = np.array([CLASSES.index(name) for name in names], np.int8)
        self._shape = tuple(map(int, re.findall(r"\d{1,9}", shape_text)))
        if len(self._shape) != 2 or not all(0 < side <= MAX_INPUT_SIDE for side in self._shape):
            raise InputError(f"YOLO imgsz must be two sides of at most {MAX_INPUT_SIDE} pixels, got {self._shape}")
        self._lock = threading.Lock()  # cv2.dnn.Net is not thread-safe
        try:
            self._network = cv2.dnn.readNetFromONNX(np.frombuffer(data, np.uint8))
            outputs = self._forward(np.zeros((1, 1), np.uint8))
        except cv2.error as error:
            raise InputError(f"OpenCV cannot run this ONNX file: {error.err}") from None
        if [output.ndim for output in outputs] != [2, 3] or len(outputs[0]) != 4 + len(CLASSES) + len(outputs[1]):
            raise InputError("the ONNX file is not a YOLOv8-seg model: expected box and mask outputs")

    def analyse(self, item: Frame | Image, neighbors: NeighborList | None = None) -> tuple[Frame, Labels]:
        image = validate_micrograph(item)
        if image.detection != DetectionOptions(region=image.detection.region):
            raise InputError("a YOLO model does not detect particles, so polarity, diameter and contact do not apply")
        plane, origin = extract_plane(image)
        shape = plane.shape
        resized = convert_to_uint8(resize_image(plane, min(np.divide(self._shape, shape))))
        outlines, label, confidence = self._segment_assemblies(resized)
        far_corner = np.array(resized.shape[::-1]) - 1
        cut = [(outline.min() < 1) | (outline > far_corner - 1).any() for outline in outlines]
        outlines = [
            (rescale_points(outline, resized.shape, shape) + origin) * get_pixel_size(image) for outline in outlines
        ]
        assemblies = Assemblies(
            label=label,
            size=np.full(len(label), -1, np.int32),
            gyration=np.array(
                [_compute_gyration_radius(outline.astype(np.float32)) for outline in outlines], np.float32
            ),
            cut=np.array(cut, bool),
            marginal=np.zeros(len(label), bool),
            outlines=tuple(outline.astype(np.float32) for outline in outlines),
        )
        no_particles = np.zeros(0, np.int32)
        labels = Labels(
            no_particles.astype(np.int8),
            assembly=no_particles,
            assemblies=assemblies,
            doubt=_get_quality_warning(confidence),
        )
        return make_frame(image, np.zeros((0, 3))), labels

    def get_summary(self) -> dict[str, str]:
        return {"method": "YOLOv8-seg", "input": f"{self._shape[1]} x {self._shape[0]} pixels"}

    def to_bytes(self) -> bytes:
        return self._data

    def _forward(self, resized: NDArray[np.uint8]) -> list[NDArray]:
        """Return the proposals (box, class scores, mask coefficients; one per column) and the prototype masks."""
        padded = np.full((1, 3, *self._shape), _PADDING_VALUE, np.float32)
        padded[..., : resized.shape[0], : resized.shape[1]] = resized
        with self._lock:
            self._network.setInput(padded / 255)
            outputs = self._network.forward(self._network.getUnconnectedOutLayersNames())
            return sorted((np.array(output[0]) for output in outputs), key=np.ndim)

    def _segment_assemblies(self, resized: NDArray[np.uint8]) -> tuple[list[NDArray], NDArray[np.int8], NDArray]:
        proposals, prototypes = self._forward(resized)
        center, size, scores, coefficients = np.split(proposals.T, [2, 4, 4 + len(CLASSES)], axis=1)
        boxes, confidence = np.c_[center - size / 2, size], scores.max(axis=1)
        outlines, kept = [], []
        for index in cv2.dnn.NMSBoxes(boxes.tolist(), confidence.tolist(), _MIN_CONFIDENCE, _NMS_THRESHOLD):
            mask = cv2.resize(np.tensordot(coefficients[index], prototypes, 1), self._shape[::-1])
            left, top = np.floor(boxes[index, :2]).clip(0).astype(int)
            right, bottom = np.ceil(center[index] + size[index] / 2).clip(0, resized.shape[::-1]).astype(int)
            inside = (mask[top:bottom, left:right] > 0).view(np.uint8)
            if inside.any():
                contours = cv2.findContours(inside, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE, offset=(left, top))[0]
                outlines.append(max(contours, key=cv2.contourArea)[:, 0])
                kept.append(index)
        return outlines, self._class_labels[scores[kept].argmax(axis=1)], confidence[kept]


def _read_metadata(data: bytes) -> tuple[str, str]:
    """Return the `names` and `imgsz` properties that ultralytics writes."""
    try:
        properties = {entry.key: entry.value for entry in onnx.load_model_from_string(data).metadata_props}
    except DecodeError as error:
        raise InputError(f"the ONNX file is truncated or corrupt: {error}") from None
    if not {"names", "imgsz"} <= properties.keys():
        raise InputError("the ONNX file has no 'names' and 'imgsz' metadata; export it with ultralytics")
    return properties["names"], properties["imgsz"]


def _compute_gyration_radius(outline: NDArray[np.float32]) -> float:
    """Use the enclosed area, since particle centers are unknown."""
    moments = cv2.moments(outline - outline[0])
    return float(np.sqrt((moments["mu20"] + moments["mu02"]) / moments["m00"])) if moments["m00"] else 0.0


def _get_quality_warning(confidence: NDArray) -> str:
    if not len(confidence):
        return "no assemblies were found"
    uncertain_fraction = np.mean(confidence < _WARNING_CONFIDENCE)
    return (
        f"{uncertain_fraction:.0%} of the assemblies have a confidence under {_WARNING_CONFIDENCE}"
        if uncertain_fraction > 1 / 3
        else ""
    )
