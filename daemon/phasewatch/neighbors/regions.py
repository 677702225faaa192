"""Connected regions of particles, by union-find over their bonds."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from phasewatch.compute import simd
from phasewatch.compute.jit import get_scratch_buffer, inlined, kernel
from phasewatch.compute.thread_pool import parallel_for
from phasewatch.neighbors.grid import Int32Array
from phasewatch.neighbors.search import BondChunk, Bonds

_CACHE_SIZE = 256  # recent pairs of roots, indexed by an 8-bit hash


def find_regions(bonds: Bonds, labels: NDArray[np.int8], included: tuple[bool, ...]) -> tuple[Int32Array, int]:
    """Return the lowest rank in each rank's region (-1 outside any region), and the size of the largest region.

    A region is a connected set of the particles whose class in `labels` (N,) is `included`.
    """
    parents, is_included = np.empty(len(bonds.rows), np.int32), _build_label_mask(included)
    if len(bonds.chunks) == 1:
        sizes = np.zeros(len(parents), np.int32)
        return parents, _join_single_chunk(
            bonds.chunks[0], bonds.point_ranks, bonds.rows, labels, is_included, parents, sizes
        )
    member_count = _mark_members(labels, is_included, bonds.rows, parents)
    if member_count < 2:
        return parents, member_count

    # A chunk writes only its own parents, so chunks are joined in parallel, and then their few roots serially.
    parallel_for(lambda chunk: _join_internal(chunk, bonds.point_ranks, parents), bonds.chunks)

    def list_root_pairs(chunk: BondChunk) -> Int32Array:
        pairs = get_scratch_buffer("root pairs", 2 * len(chunk.neighbors), np.int32)
        return pairs[: _list_root_pairs(chunk, bonds.point_ranks, parents, pairs)].copy()

    pairs = np.concatenate(parallel_for(list_root_pairs, bonds.chunks))
    return parents, _join_roots(pairs, parents, np.zeros(len(parents), np.int32))


@lru_cache(maxsize=64)
def _build_label_mask(included: tuple[bool, ...]) -> NDArray[np.bool_]:
    """Return `included` for every label, as an unsigned byte."""
    return np.frombuffer(bytes(included).ljust(256, b"\0"), bool)


@kernel
def _join_single_chunk(
    chunk: BondChunk, point_ranks: Int32Array, rows: Int32Array, labels: NDArray[np.int8], included: NDArray[np.bool_],
    parents: Int32Array, sizes: Int32Array,
) -> int:  # fmt: skip
    _mark_members(labels, included, rows, parents)
    _join_internal(chunk, point_ranks, parents)
    return _join_roots(parents[:0], parents, sizes)


@kernel
def _mark_members(labels: NDArray[np.int8], included: NDArray[np.bool_], rows: Int32Array, parents: Int32Array) -> int:
    member_count = 0
    for rank in range(len(rows)):
        is_member = included[np.uint8(labels[np.uintp(rows[rank])])]
        parents[rank] = rank if is_member else -1
        member_count += is_member
    return member_count


@inlined
def _find_root(parents: Int32Array, node: int) -> int:
    while parents[np.uintp(node)] != node:
        grandparent = parents[np.uintp(parents[np.uintp(node)])]
        parents[np.uintp(node)], node = grandparent, grandparent
    return node


@inlined
def _join_nodes(parents: Int32Array, first: int, second: int) -> int:
    first, second = _find_root(parents, first), _find_root(parents, second)
    parents[np.uintp(max(first, second))] = min(first, second)
    return min(first, second)


@kernel
def _join_internal(chunk: BondChunk, point_ranks: Int32Array, parents: Int32Array) -> None:
    """Join the bonds within `chunk`, and point each of its members at its root."""
    size = len(chunk.centers)
    for center in range(size):
        rank = chunk.start + center
        root = parents[np.uintp(rank)]
        for bond in range(chunk.first[center], chunk.first[center] + chunk.counts[center] * (root >= 0)):
            other = point_ranks[np.uintp(chunk.neighbors[np.uintp(bond)])]
            other = other if np.uintp(other - chunk.start) < np.uintp(size) else rank  # avoids a branch
            parent = parents[np.uintp(other)]
            if (parent != root) & (parent >= 0):
                root = parents[np.uintp(other)] = np.int32(_join_nodes(parents, root, other))
    for rank in range(chunk.start, chunk.start + size):
        if parents[rank] >= 0:
            parents[rank] = parents[parents[rank]]  # a parent has a lower index, so it already points at a root


@kernel
def _list_root_pairs(chunk: BondChunk, point_ranks: Int32Array, parents: Int32Array, pairs: Int32Array) -> int:
    """Write the roots at both ends of the bonds of `chunk`, omitting most duplicates. Returns the end of `pairs`."""
    last_roots, last_others = simd.stack_array(_CACHE_SIZE, np.int32), simd.stack_array(_CACHE_SIZE, np.int32)
    last_roots[:], end = -1, 0
    for center in range(len(chunk.centers)):
        root = parents[np.uintp(chunk.start + center)]
        for bond in range(chunk.first[center], chunk.first[center] + chunk.counts[center] * (root >= 0)):
            other = parents[np.uintp(point_ranks[np.uintp(chunk.neighbors[np.uintp(bond)])])]
            other = other if other >= 0 else root
            entry = np.uint32(other * 2654435761) >> 24
            if (last_roots[entry] != root) | (last_others[entry] != other):
                last_roots[entry], last_others[entry] = root, other
                pairs[end], pairs[end + 1], end = root, other, end + 2
    return end


@kernel
def _join_roots(pairs: Int32Array, parents: Int32Array, sizes: Int32Array) -> int:
    """Join `pairs`, point every member at its root, and return the largest region size."""
    for index in range(0, len(pairs), 2):
        _join_nodes(parents, pairs[index], pairs[index + 1])
    largest_size = 0
    for node in range(len(parents)):
        if parents[node] >= 0:
            root = parents[node] = parents[parents[node]]
            sizes[root] += 1
            largest_size = max(largest_size, sizes[root])
    return largest_size
