"""The `grains` stage."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from phasewatch.model import Model
from phasewatch.neighbors import NeighborList
from phasewatch.stages.base import Stage
from phasewatch.stages.grains.lattices import LATTICES, select_lattices
from phasewatch.stages.grains.orientation import BondGraph, fit_orientations
from phasewatch.stages.grains.planar import RDF_BIN_COUNT, PlanarPoints, describe_bonds
from phasewatch.stages.grains.segmentation import segment_grains
from phasewatch.stages.regions import describe_regions, make_region_columns
from phasewatch_schemas.columns import ColumnSpec
from phasewatch_schemas.frame import Frame
from phasewatch_schemas.labels import SKIPPED, Labels

MIN_GRAIN_SIZES = {2: 20, 3: 100}  # particles, by dimensions; at most half of the frame
_PERIODS_DEGREES = np.array([60 if lattice.is_hexagonal else 90 for lattice in LATTICES])
_NOT_SIXFOLD_CLASSES = "square", "honeycomb", "graphene"


class GrainStage(Stage):
    """docs/grains.md describes the columns."""

    columns = (
        *make_region_columns("grain"),
        ColumnSpec("lattice_rotation", "particle", "float16", (4,)),
        ColumnSpec("orientation", "particle", "float16"),
        ColumnSpec("psi6", "particle", "float16"),
        ColumnSpec("neighbor_count", "particle", "int16"),
        ColumnSpec("defect", "particle", "int8", fill_value=0, categorical=True),
        ColumnSpec("defect_count", "frame", "int32"),
        ColumnSpec("rdf", "frame", "float32", (RDF_BIN_COUNT,)),
        ColumnSpec("rdf_radius", "frame", "float32", (RDF_BIN_COUNT,), is_length=True),
    )

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._masks = {dimensions: select_lattices(model.classes, model.ordered, dimensions) for dimensions in (2, 3)}
        self._not_sixfold_labels = [label for label, name in enumerate(model.classes) if name in _NOT_SIXFOLD_CLASSES]

    def compute(self, frame: Frame, labels: Labels, neighbors: NeighborList) -> Mapping[str, Any]:
        rows, values = np.flatnonzero(labels.label != SKIPPED), {}
        if frame.dimensions == 2:
            points = PlanarPoints(frame, rows)
            bonds, is_interior = points.triangulate()
            values = describe_bonds(bonds, is_interior & ~np.isin(labels.label, self._not_sixfold_labels))
            values["defect_count"] = np.count_nonzero(values["defect"])
            values["rdf_radius"], values["rdf"] = points.compute_rdf()
        else:
            if not neighbors.is_filled:
                neighbors.search(frame)
            bonds = BondGraph(neighbors.offsets, neighbors.indices, neighbors.vectors)
        lattices, rotations = fit_orientations(bonds, self._masks[frame.dimensions][labels.label.view(np.uint8)])
        if frame.dimensions == 2:
            angles, periods = np.degrees(2 * np.arctan2(rotations[:, 2], rotations[:, 3])), _PERIODS_DEGREES[lattices]
            values["orientation"] = (angles % periods).astype(np.float16) % periods  # rounding may reach the period
        else:
            values["lattice_rotation"] = rotations
        min_size = min(MIN_GRAIN_SIZES[frame.dimensions], len(rows) // 2)
        return values | describe_regions("grain", segment_grains(bonds, lattices, rotations, min_size))
