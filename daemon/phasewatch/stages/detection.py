"""Store the columns that any model produces for images only, and therefore does not declare."""

import math

from phasewatch.neighbors import NeighborList
from phasewatch.stages.base import Stage
from phasewatch_schemas.columns import ColumnSpec
from phasewatch_schemas.frame import Frame, Image
from phasewatch_schemas.labels import Result

CUT = ColumnSpec("cut", "particle", "bool")
PIXEL_HEIGHT = ColumnSpec("pixel_height_nm", "frame", "float64")  # only where it differs from the width, `pixel_nm`


class DetectionStage(Stage):
    columns = (CUT, PIXEL_HEIGHT)
    uses_neighbors = False
    images_only = True

    def apply(self, result: Result, item: Frame | Image, neighbors: NeighborList) -> Result:
        assert isinstance(item, Image)
        values: dict[str, object] = {path: column for path, column in result.labels.columns.items() if path == CUT.path}
        _, height, width = item.voxel_nm
        if math.isfinite(height / width) and not math.isclose(height, width, rel_tol=1e-5):
            values[PIXEL_HEIGHT.path] = height
        return self.add_values(result, values)
