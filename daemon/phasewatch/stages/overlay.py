"""The stage that draws the detections and earlier stages' columns onto an image, and keeps its display pixels."""

from dataclasses import replace

from phasewatch.neighbors import NeighborList
from phasewatch.stages.base import Stage
from phasewatch_schemas.frame import Frame, Image
from phasewatch_schemas.labels import Result


class OverlayStage(Stage):
    uses_neighbors = False
    images_only = True

    def apply(self, result: Result, item: Frame | Image, neighbors: NeighborList) -> Result:
        from phasewatch.imaging.overlay import draw_overlay  # imports OpenCV
        from phasewatch.imaging.overlay_pixels import encode_display_tiff

        assert isinstance(item, Image)
        overlay = draw_overlay(item, result.frame, result.labels, self.model.classes, result.columns)
        return replace(result, overlay=overlay, display_tiff=encode_display_tiff(item))
