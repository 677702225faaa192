"""The largest connected region, by a union-find in which every center joins its neighbors concurrently."""

from typing import Any

import numpy as np
from numba import cuda

from phasewatch.model.gpu.bonds import Bonds
from phasewatch.model.gpu.device import Device, DeviceArray, device_function, gpu_kernel

_RANKS_PER_THREAD = 32  # consecutive ranks mostly share a root, so one atomic addition counts them all


def find_largest_region(device: Device, bonds: Bonds, labels: DeviceArray, included: DeviceArray) -> DeviceArray:
    """Queue the search among the centers whose class in `labels` (N,) is `included`. Returns the size as (1,)."""
    count = len(bonds.rows)
    parents, sizes = device.get_buffer("parents", np.int32, count), device.get_buffer("region sizes", np.int32, count)
    largest = device.get_buffer("largest region", np.int32, 1)
    device.launch(_initialize_regions, count, bonds.rows, labels, included, parents, sizes, largest)
    device.launch(_join_regions, count, bonds.counts, bonds.neighbors, parents)
    device.launch(_count_regions, -(-count // _RANKS_PER_THREAD), parents, sizes, largest)
    return largest


@device_function
def _find_root(parents: DeviceArray, node: int) -> Any:
    root = np.intp(node)
    while parents[root] != root:
        grandparent = parents[parents[root]]
        parents[root], root = grandparent, np.intp(grandparent)
    return root


@gpu_kernel
def _initialize_regions(
    rows: DeviceArray, labels: DeviceArray, included: DeviceArray, parents: DeviceArray, sizes: DeviceArray,
    largest: DeviceArray,
) -> None:  # fmt: skip
    rank = cuda.grid(1)
    if rank < len(rows):
        label = labels[rows[rank]]
        parents[rank], sizes[rank] = rank if label >= 0 and included[label] else -1, 0
    if rank == 0:
        largest[0] = 0


@gpu_kernel
def _join_regions(counts: DeviceArray, neighbors: DeviceArray, parents: DeviceArray) -> None:
    rank = root = cuda.grid(1)
    if rank >= len(parents) or parents[rank] < 0:
        return
    for bond in range(counts[rank]):
        other = parents[neighbors[bond, rank]]
        while other >= 0 and other != root:
            root, other = _find_root(parents, root), _find_root(parents, other)
            root, higher = min(root, other), max(root, other)
            # If another thread has linked `higher` in the meantime, its new parent must be joined instead.
            previous = higher if higher == root else cuda.atomic.cas(parents, higher, higher, root)
            other = root if previous == higher else previous


@gpu_kernel
def _count_regions(parents: DeviceArray, sizes: DeviceArray, largest: DeviceArray) -> None:
    first, root, count = cuda.grid(1) * _RANKS_PER_THREAD, -1, 0
    end = min(first + _RANKS_PER_THREAD, len(parents))
    for rank in range(first, end + 1):
        if rank < end and parents[rank] < 0:
            continue
        next_root = _find_root(parents, rank) if rank < end else -1
        if next_root != root and count:
            size, count = cuda.atomic.add(sizes, root, count) + count, 0
            if size > largest[0]:
                cuda.atomic.max(largest, 0, size)
        root, count = next_root, count + 1
