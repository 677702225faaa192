"""Delaunay bonds, bond order, disclinations and the pair correlation of a 2D frame."""

import itertools
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import Delaunay, KDTree, QhullError

from phasewatch.stages.grains.orientation import BondGraph, Floats
from phasewatch.stages.regions import complete_basis
from phasewatch_schemas.frame import Frame

RDF_BIN_COUNT = 120
RDF_RANGE = 6.0  # in mean spacings, the square root of the area per particle
MAX_RDF_CENTERS = 4000
MAX_CIRCUMRADIUS = 1.25  # in median bond lengths; a larger triangle spans a void. A vacancy's is 1.


class PlanarPoints:
    """The `rows` of a 2D `frame`, followed by their periodic images within RDF_RANGE of the cell."""

    def __init__(self, frame: Frame, rows: NDArray[np.intp]) -> None:
        self._rows, self._particle_count, self._pbc = rows, len(frame), frame.pbc[:2]
        basis = complete_basis(frame.cell, self._pbc)
        inverse = np.linalg.inv(basis)
        scaled = frame.positions[rows, :2] @ inverse
        scaled[:, self._pbc] %= 1
        bounds = [scaled.min(axis=0), scaled.max(axis=0)] if len(rows) else np.zeros((2, 2))
        self._low, self._high = np.where(self._pbc, [[0], [1]], bounds)
        self._scaled, self._inverse, self._unit_area = scaled, inverse, abs(np.linalg.det(basis))
        area = self._unit_area * np.prod(self._high - self._low)
        # The bound keeps a particle that escaped along an open axis from multiplying the images.
        max_spacing = np.linalg.norm(basis[self._pbc], axis=1).max() if self._pbc.any() else np.inf
        self._range = RDF_RANGE * min(np.sqrt(area / (len(rows) or 1)), max_spacing)
        margins = self._range * np.linalg.norm(inverse, axis=0) * self._pbc
        points, sources = [scaled], [rows]
        for shift in itertools.product(*(range(-reach, reach + 1) for reach in np.ceil(margins).astype(int))):
            if any(shift):
                is_near = ((np.abs(scaled + shift - 0.5) < 0.5 + margins) | ~self._pbc).all(axis=1)
                points.append(scaled[is_near] + shift)
                sources.append(rows[is_near])
        self._points, self._sources = np.vstack(points) @ basis, np.concatenate(sources).astype(np.int32)

    def triangulate(self) -> tuple[BondGraph, NDArray[np.bool_]]:
        """Return the Delaunay bonds that span no void, and (N,) whether a particle is surrounded by them."""
        points, count = self._points, len(self._rows)
        try:
            triangles = Delaunay(points - points.mean(axis=0)).simplices if count >= 3 else np.empty((0, 3), int)
        except QhullError:  # all points are on one line
            triangles = np.empty((0, 3), int)
        triangles = triangles[(triangles < count).any(axis=1)]
        if len(triangles):
            triangles = triangles[self._is_compact(triangles)]
        starts, ends = triangles[:, [0, 1, 2, 1, 2, 0]].ravel(), triangles[:, [1, 2, 0, 0, 1, 2]].ravel()
        keys, triangle_counts = np.unique((starts * np.int64(len(points)) + ends)[starts < count], return_counts=True)
        starts, ends = np.divmod(keys, len(points) or 1)
        bond_counts = np.bincount(self._rows[starts], minlength=self._particle_count)
        is_interior = bond_counts > 0
        is_interior[self._rows[starts[triangle_counts == 1]]] = False
        vectors = np.pad(points[ends] - points[starts], ((0, 0), (0, 1))).astype(np.float32)
        return BondGraph(np.append(0, bond_counts.cumsum()), self._sources[ends], vectors), is_interior

    def compute_rdf(self) -> tuple[Floats, Floats]:
        """Return the bin centers and g(r). Only particles at least the largest r from an open edge are centers."""
        max_radius = min([self._range, *((self._high - self._low)[~self._pbc] / 4)])
        margins = max_radius * ~self._pbc
        is_center = ((self._scaled >= self._low + margins) & (self._scaled <= self._high - margins)).all(axis=1)
        if not max_radius > 0 or not is_center.any():
            return np.full(RDF_BIN_COUNT, np.nan), np.full(RDF_BIN_COUNT, np.nan)
        density = is_center.sum() / (self._unit_area * np.prod(self._high - self._low - 2 * margins))
        centers = np.flatnonzero(is_center)
        if len(centers) > MAX_RDF_CENTERS:
            centers = np.random.default_rng(0).choice(centers, MAX_RDF_CENTERS, replace=False)
        edges = np.linspace(0, max_radius, RDF_BIN_COUNT + 1)
        pair_counts = KDTree(self._points[centers]).count_neighbors(KDTree(self._points), edges, cumulative=False)
        return (edges[1:] + edges[:-1]) / 2, pair_counts[1:] / (len(centers) * density * np.pi * np.diff(edges**2))

    def _is_compact(self, triangles: NDArray[np.int32]) -> NDArray[np.bool_]:
        """Return which triangles have a small circumcircle, whose center is not beyond an open edge."""
        corners = (self._points @ [1, 1j])[triangles]
        one, other = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
        with np.errstate(divide="ignore", invalid="ignore"):
            offsets = (abs(one) ** 2 * other - abs(other) ** 2 * one) / (2j * (one.conj() * other).imag)
            centers = (corners[:, 0] + offsets).view(float).reshape(-1, 2) @ self._inverse
        is_inside = (((centers > self._low) & (centers < self._high)) | self._pbc).all(axis=1)
        return is_inside & (abs(offsets) < MAX_CIRCUMRADIUS * np.median(abs(np.append(one, other))))


def describe_bonds(bonds: BondGraph, is_interior: NDArray[np.bool_]) -> dict[str, Any]:
    """Return the columns `psi6`, `neighbor_count` and `defect`. Only `is_interior` particles can be defects."""
    counts = np.diff(bonds.offsets)
    owners, angles = np.repeat(np.arange(len(counts)), counts), 6 * np.arctan2(bonds.vectors[:, 1], bonds.vectors[:, 0])
    magnitudes = np.hypot(*(np.bincount(owners, function(angles), len(counts)) for function in (np.cos, np.sin)))
    return {
        "psi6": np.minimum(magnitudes / np.where(counts, counts, np.nan), 1),
        "neighbor_count": counts,
        "defect": np.where(is_interior & (counts != 6), counts.clip(max=127), 0),
    }
