"""A structure model that labels on the GPU."""

import threading
from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

import numpy as np
from numba import cuda

from phasewatch.descriptors import BondOrder, Laaf, LocalOrder
from phasewatch.descriptors.base import extract_selection
from phasewatch.descriptors.formulas import build_coefficients
from phasewatch.model.gpu.bond_order import label_by_bond_order
from phasewatch.model.gpu.bonds import Bonds, find_bonds
from phasewatch.model.gpu.device import Device, DeviceArray, DevicePositions
from phasewatch.model.gpu.grid import GridBuilder
from phasewatch.model.gpu.laaf import label_by_laaf
from phasewatch.model.gpu.regions import find_largest_region
from phasewatch.model.structure import StructureModel
from phasewatch.neighbors import NeighborList
from phasewatch.neighbors.space import Space
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import Frame
from phasewatch_schemas.labels import SKIPPED, Labels

# One frame fills a GPU, so all models share one set of buffers and run one at a time.
_device_lock, _get_device = threading.Lock(), cache(Device)
_RESULT_COLUMNS = {"label": (np.int8, SKIPPED)} | dict.fromkeys(
    ("embedding", "confidence", "novelty"), (np.float32, np.nan)
)


class _DeviceFrame(Frame):
    """A frame whose positions are in device memory."""

    def __init__(self, positions: DeviceArray, **options: Any) -> None:
        self.device_positions, self._options = positions, options
        super().__init__(np.zeros(positions.shape, np.float32), **options)  # its pages are never touched

    def download(self) -> Frame:
        with _device_lock:
            return Frame(np.array(DevicePositions(_get_device(), self.device_positions)), **self._options)


class GpuModel(StructureModel):
    """A `StructureModel` whose built-in descriptor runs on the GPU. Any other descriptor runs on the CPU."""

    def label_on_device(self, positions: Any, **options: Any) -> Labels:
        """Return `label(Frame(positions, **options))` for (N, 3) `positions` in a CuPy, PyTorch or numba GPU array."""
        if hasattr(positions, "__cuda_array_interface__"):
            positions = cuda.as_cuda_array(positions)
        if not hasattr(positions, "copy_to_host") or positions.shape[1:] != (3,) or positions.dtype.kind != "f":
            raise InputError("positions must be an (N, 3) array of floats on the GPU")
        frame = _DeviceFrame(positions, **options)
        return self.label(frame if frame.selected is None and self._queue_labelling else frame.download())

    def _check_units(self, frame: Frame) -> None:
        super()._check_units(frame.download() if isinstance(frame, _DeviceFrame) and self.spacing else frame)

    def _compute(self, frame: Frame, neighbors: NeighborList | None) -> Labels:
        subset, selected = extract_selection(self.descriptor, frame)
        if not (len(subset) and self._queue_labelling):
            return super()._compute(frame, neighbors)
        with _device_lock:
            columns = self._label_subset(_get_device(), subset, neighbors is not None)
        if selected is not None:
            for index, (_, fill_value) in enumerate(_RESULT_COLUMNS.values()):
                values = columns[index]
                columns[index] = np.full((len(frame), *values.shape[1:]), fill_value, values.dtype)
                columns[index][selected] = values
        label, embedding, confidence, novelty, *largest = columns
        if neighbors is not None:
            neighbors.defer(lambda unfilled: self.coordinates(frame, unfilled))
        return Labels(label, embedding, confidence, novelty, largest_region=int(largest[0][0]) if largest else 0)

    def _label_subset(self, device: Device, frame: Frame, find_region: bool) -> list[Any]:
        """Return the four result columns, and the (1,) size of the largest region if `find_region`."""
        assert self._queue_labelling
        has_skipped, results = getattr(self.descriptor, "centre", None) is not None, []
        for name, (dtype, fill_value) in _RESULT_COLUMNS.items():
            shape = (len(frame), self.dims) if name == "embedding" else (len(frame),)
            results.append(
                device.get_filled_buffer(name, dtype, fill_value, *shape)
                if has_skipped
                else device.get_buffer(name, dtype, *shape)
            )
        bonds = self._queue_labelling(device, frame, tuple(results))
        regions = [find_largest_region(device, bonds, results[0], self._ordered_on_device)] if find_region else []
        return device.download(*results, *regions)

    @cached_property
    def _queue_labelling(self) -> Callable[[Device, Frame, Any], Bonds] | None:
        """The function that queues the kernels of this model's descriptor, or None if there are none."""
        descriptor = self.descriptor
        tables = tuple(cuda.to_device(part) if isinstance(part, np.ndarray) else part for part in self.labeller.tables)
        if type(descriptor) is Laaf and self.fold is not None:
            radial: Any = descriptor.fold(*self.fold).compute_chunks
            table = cuda.to_device(radial.table)

            def queue_laaf(device: Device, frame: Frame, results: Any) -> Bonds:
                species = device.upload("species", descriptor.index_species(frame))
                cutoff = max(descriptor.cutoff, descriptor.average)
                bonds = _search(device, frame, species, descriptor.center_index, cutoff)
                label_by_laaf(device, bonds, radial, table, species, tables, results)
                return bonds

            return queue_laaf
        if (type(descriptor) is BondOrder or type(descriptor) is LocalOrder) and self.fold is None:
            coefficients = cuda.to_device(build_coefficients(descriptor.dimensions))
            is_local, one_species = type(descriptor) is LocalOrder, cuda.to_device(np.zeros(1, np.uint8))

            def queue_bond_order(device: Device, frame: Frame, results: Any) -> Bonds:
                species = one_species
                if is_local and len(frame.species_names) > 1 and frame.species_index is not None:
                    species = device.upload("species", frame.species_index)
                bonds = _search(device, frame, species, -1, getattr(descriptor, "cutoff", None))
                label_by_bond_order(device, bonds, coefficients, species if is_local else None, tables, results)
                return bonds

            return queue_bond_order
        return None

    @cached_property
    def _ordered_on_device(self) -> DeviceArray:
        return cuda.to_device(np.array(self.ordered, np.uint8))


def _search(device: Device, frame: Frame, species: DeviceArray, center_species: int, cutoff: float | None) -> Bonds:
    positions: Any
    if isinstance(frame, _DeviceFrame):
        on_device, positions = frame.device_positions, DevicePositions(device, frame.device_positions)
    else:
        on_device, positions = device.upload("positions", frame.positions), frame.positions
    return find_bonds(
        GridBuilder(device, on_device, species, center_species), positions, Space.from_frame(frame), cutoff
    )
