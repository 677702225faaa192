"""Scheduling of a descriptor that computes one table row per center, and then combines the rows of neighbors.

Every row is computed once. A whole frame's rows would take about 500 bytes per particle, so the table holds only the
chunks that a remaining second pass reads. In grid order those are a few layers of cells.
"""

from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from phasewatch.compute import simd
from phasewatch.compute.jit import get_scratch_buffer, kernel
from phasewatch.compute.thread_pool import get_thread_count, parallel_for
from phasewatch.descriptors.base import ChunkConsumer
from phasewatch.descriptors.formulas import build_coefficients
from phasewatch.neighbors.grid import Int32Array
from phasewatch.neighbors.search import BondChunk, Bonds
from phasewatch.neighbors.shells import BOND_PADDING

_POINTS_PER_JOB = 1 << 18


class Table(NamedTuple):
    """The rows of the first pass."""

    words: Int32Array
    point_rows: Int32Array  # the row of each point's particle, while the table holds it


class _Job(NamedTuple):
    chunk: int
    is_second_pass: bool


def run_two_passes(
    bonds: Bonds, dimensions: int, compute_rows: Callable[..., Any], row_size: int, combine_rows: Callable[..., Any],
    column_count: int, consume: ChunkConsumer,
) -> None:  # fmt: skip
    """Compute the features of every center.

    Parameters
    ----------
    bonds
        Of a frame in which every particle is a center.
    dimensions
        Of the frame.
    compute_rows
        The kernel (chunk, records, dimensions, coefficients, rows), which writes `row_size` int32 words per center.
    combine_rows
        The kernel (chunk, records, table, features), which writes `column_count` float32 features per center.
    consume
        Receives each chunk's features.
    """
    capacity, coefficients = simd.round_up(len(bonds.chunks[0].centers)), build_coefficients(dimensions).ravel()

    def run_second_pass(chunk: BondChunk, table: Table) -> None:
        features = get_scratch_buffer("features", capacity * column_count, np.float32)[: capacity * column_count]
        combine_rows(chunk, bonds.records, table, features)
        consume(bonds.rows[chunk.start : chunk.start + len(chunk.centers)], features.reshape(capacity, -1))

    if len(bonds.chunks) == 1:
        words = get_scratch_buffer("table", capacity * row_size, np.int32)
        compute_rows(bonds.chunks[0], bonds.records, dimensions, coefficients, words)
        run_second_pass(bonds.chunks[0], Table(words, bonds.point_ranks))
        return
    jobs, prerequisites, slots = _schedule_jobs(bonds)
    words = get_scratch_buffer("table", (max(slots) + 1) * capacity * row_size, np.int32)
    table = Table(words, _find_point_rows(bonds, slots))

    def run_pass(job: _Job) -> None:
        chunk, first_word = bonds.chunks[job.chunk], slots[job.chunk] * capacity * row_size
        if job.is_second_pass:
            run_second_pass(chunk, table)
        else:
            compute_rows(chunk, bonds.records, dimensions, coefficients, words[first_word:])

    parallel_for(run_pass, jobs, prerequisites)


def _find_point_rows(bonds: Bonds, slots: list[int]) -> Int32Array:
    ranks, rows, slot_array = bonds.point_ranks, np.empty_like(bonds.point_ranks), np.array(slots)
    jobs = [slice(start, start + _POINTS_PER_JOB) for start in range(0, len(ranks), _POINTS_PER_JOB)]
    parallel_for(lambda job: _convert_ranks_to_rows(ranks[job], bonds.chunk_bits, slot_array, rows[job]), jobs)
    return rows


def _list_source_chunks(chunk: BondChunk, bonds: Bonds) -> list[int]:
    """Return the indices of the chunks whose rows the second pass of `chunk` reads."""
    is_source = np.zeros(len(bonds.chunks), bool)
    is_source[chunk.start >> bonds.chunk_bits] = True
    _mark_chunks(chunk.neighbors[:-BOND_PADDING], bonds.point_ranks, bonds.chunk_bits, is_source)
    return np.flatnonzero(is_source).tolist()


def _schedule_jobs(bonds: Bonds) -> tuple[list[_Job], list[list[int]], list[int]]:
    """Return the jobs in order, the indices of each job's prerequisites, and each chunk's slot in the table."""
    chunk_count = len(bonds.chunks)
    sources = parallel_for(lambda chunk: _list_source_chunks(chunk, bonds), bonds.chunks)
    readers: list[list[int]] = [[] for _ in range(chunk_count)]
    for reader, chunks in enumerate(sources):
        for chunk in chunks:
            readers[chunk].append(reader)

    lag = get_thread_count() - 1  # steps between a job and its prerequisites, so that threads seldom wait
    jobs: dict[_Job, int] = {}  # with their indices
    prerequisites, slots, slot_count, released = [], [-1] * chunk_count, 0, deque[int]()

    def add_job(job: _Job, other_chunks: list[int]) -> None:
        prerequisites.append([jobs[_Job(chunk, not job.is_second_pass)] for chunk in other_chunks])
        jobs[job] = len(jobs)

    for step in range(chunk_count + lag):
        for chunk in sources[step] if step < chunk_count else ():
            if slots[chunk] >= 0:
                continue
            if released and readers[released[0]][-1] + 2 * lag < step:
                previous = released.popleft()
                slots[chunk], previous_readers = slots[previous], readers[previous]
            else:
                slots[chunk], previous_readers, slot_count = slot_count, [], slot_count + 1
            add_job(_Job(chunk, False), previous_readers)
        if (reader := step - lag) >= 0:
            add_job(_Job(reader, True), sources[reader])
            released.extend(chunk for chunk in sources[reader] if readers[chunk][-1] == reader)
    return list(jobs), prerequisites, slots


@kernel
def _mark_chunks(points: Int32Array, point_ranks: Int32Array, chunk_bits: int, is_marked: NDArray[np.bool_]) -> None:
    for index in range(len(points)):
        chunk = np.uintp(point_ranks[np.uintp(points[index])] >> chunk_bits)
        if not is_marked[chunk]:  # a store to a computed address would delay the following loads
            is_marked[chunk] = True


@kernel
def _convert_ranks_to_rows(ranks: Int32Array, chunk_bits: int, slots: NDArray[np.int64], rows: Int32Array) -> None:
    for point in range(len(ranks)):
        rows[point] = slots[np.uintp(ranks[point] >> chunk_bits)] << chunk_bits | ranks[point] & (1 << chunk_bits) - 1
