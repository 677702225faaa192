"""Folded `Laaf` on the GPU, from the CPU's table of radial functions."""

from typing import Any

import numpy as np
from numba import cuda

from phasewatch.descriptors.laaf import RadialTable
from phasewatch.descriptors.laaf_kernels import GROUP_WIDTH, evaluate_cubic, locate_interval
from phasewatch.model.gpu.bonds import Bonds
from phasewatch.model.gpu.classifier import label_particle
from phasewatch.model.gpu.device import Device, DeviceArray, gpu_kernel
from phasewatch.model.parts import MAX_COORDINATES


def label_by_laaf(
    device: Device,
    bonds: Bonds,
    radial: RadialTable,
    table: DeviceArray,
    species: DeviceArray,
    model: Any,
    results: Any,
) -> None:
    """Queue the labelling. `table` is `radial.table` on the device. Only the bonds that are averaged over remain."""
    count, column_count, arrays = len(bonds.rows), len(radial.offset), tuple(bonds)
    sums = device.get_buffer("fingerprints", np.float32, count, column_count)
    offset = device.upload("fingerprint offset", radial.offset)
    device.launch(_sum_fingerprints, count * column_count, arrays, species, table, np.float32(radial.laaf.cutoff), sums)
    device.launch(_label_fingerprints, count, arrays, sums, offset, np.float32(radial.laaf.average), model, results)


@gpu_kernel
def _sum_fingerprints(arrays: Any, species: DeviceArray, table: DeviceArray, cutoff: Any, sums: DeviceArray) -> None:
    """One thread per center and output, so that adjacent threads read adjacent table entries."""
    bonds, (rank, column) = Bonds(*arrays), divmod(cuda.grid(1), sums.shape[1])
    if rank >= len(sums):
        return
    interval_count, total = np.float32(table.shape[2] - 1), np.float32(0)
    cubics, intervals_per_length = table[column // GROUP_WIDTH, :, :, :, column % GROUP_WIDTH], interval_count / cutoff
    for bond in range(bonds.counts[rank]):
        tag = bonds.neighbors[bond, rank]
        kind = ~tag if tag < 0 else np.int32(species[bonds.rows[tag]])
        interval, t = locate_interval(bonds.lengths[bond, rank], intervals_per_length, interval_count)
        cubic = cubics[np.uint32(kind), np.uint32(interval)]
        total += evaluate_cubic(cubic[0], cubic[1], cubic[2], cubic[3], np.float32(t))
    sums[rank, column] = total


@gpu_kernel
def _label_fingerprints(
    arrays: Any, sums: DeviceArray, offset: DeviceArray, average_radius: Any, model: Any, results: Any
) -> None:
    bonds, rank = Bonds(*arrays), cuda.grid(1)
    if rank >= len(sums):
        return
    count, coordinates = 0, cuda.local.array(MAX_COORDINATES, np.float32)
    for bond in range(bonds.counts[rank]):
        if bonds.neighbors[bond, rank] >= 0 and bonds.lengths[bond, rank] < average_radius:
            bonds.neighbors[count, rank] = bonds.neighbors[bond, rank]
            count += 1
    bonds.counts[rank] = count
    for column in range(len(offset)):
        total = sums[rank, column]
        for bond in range(count):
            total += sums[np.uint32(bonds.neighbors[bond, rank]), column]
        coordinates[column] = total / np.float32(count + 1) + offset[column]
    label_particle(coordinates, bonds.rows[rank], model, results)
