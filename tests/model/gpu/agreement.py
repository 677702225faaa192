"""The GPU path against the CPU's. `test_gpu.py` runs this on a GPU, or in numba's simulator."""

import os
import pickle
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numba
import numpy as np
import pytest
from numba import cuda

import phasewatch as pw
from benchmarks.systems import make_hot_crystal, make_irregular_frames, make_quartz
from phasewatch.model.gpu import move_to_gpu
from phasewatch.model.gpu.device import Device
from phasewatch.model.gpu.pinned_memory import MIN_PINNED_BYTES, PinnedMemoryPool
from phasewatch.model.parts import Gaussians, Network
from phasewatch.neighbors import NeighborList
from phasewatch.samples import BETA_TO_ALPHA

RANDOM = np.random.default_rng(0)
FCC = np.ones((3, 3)) - np.eye(3)
CLUSTER = np.indices((3, 3, 3)).reshape(3, -1).T @ FCC + RANDOM.normal(0, 0.05, (27, 3))
FRAMES = {
    "tilted and unwrapped": pw.Frame(CLUSTER + 3 * RANDOM.integers(-2, 3, (27, 3)) @ FCC, 3 * FCC),
    "one atom": pw.Frame(np.zeros((1, 3), np.float32), FCC),
    "slab of gas": pw.Frame(RANDOM.random((20, 3)) * 3, [3, 3, 3], (True, False, True)),
    "droplets far apart, and a stray": pw.Frame(np.vstack([CLUSTER, CLUSTER[:14] + 1e5, [[9, 9, 9]]])),
    "no particles": pw.Frame(np.zeros((0, 3))),
}


@pytest.fixture(autouse=True, scope="module")
def simulate_launches():
    """In the simulator, run each launch's threads in turn and record its argument types, for a real compilation."""
    if not cuda.config.ENABLE_CUDASIM:
        yield
        return
    from numba.cuda.simulator.kernelapi import FakeCUDAModule

    launches, current = set(), SimpleNamespace(index=0)

    def convert_to_host(value):
        return tuple(map(convert_to_host, value)) if isinstance(value, tuple) else getattr(value, "_ary", value)

    def launch(device, kernel, thread_count, *arguments):
        # The simulator's own launch starts one Python thread per GPU thread, which is 20 times slower.
        @cuda.jit
        def run_threads(*arguments):
            for current.index in reversed(range(thread_count + 3)):  # a block also has threads beyond the count
                body(*arguments)

        arguments, body = convert_to_host(arguments), cuda.jit(device=True)(kernel.fn)
        launches.add((kernel.fn.__module__, kernel.fn.__name__, tuple(map(numba.typeof, arguments))))
        run_threads[1, 1](*arguments)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Device, "launch", launch)
        patch.setattr(FakeCUDAModule, "grid", lambda *_: current.index)
        yield
    Path(os.environ["LAUNCHES"]).write_bytes(pickle.dumps(launches))


def assert_same(actual, expected):
    np.testing.assert_array_equal(actual.label, expected.label)
    assert actual.largest_region == expected.largest_region
    for column in ("embedding", "confidence", "novelty"):
        np.testing.assert_allclose(getattr(actual, column), getattr(expected, column), rtol=0.01, atol=0.01)


def assert_agree(model, frame):
    assert_same(move_to_gpu(model).analyse(frame)[1], model.analyse(frame)[1])


@pytest.mark.parametrize("name", FRAMES)
def test_spheres(name):
    assert_agree(pw.load_model("spheres"), FRAMES[name])


ALLOY = pw.Frame(CLUSTER, 3 * FCC, species=RANDOM.integers(1, 4, 27))


def make_feature_model(descriptor, fold=None):
    """Return a model whose embedding is its coordinates."""
    width = len(descriptor.columns) if fold is None else len(fold[1])
    identity, one_leaf = Network(((np.eye(width), np.zeros(width)),)), Network(((np.zeros((width, 1)), np.zeros(1)),))
    model = pw.load_model("spheres")
    classes = SimpleNamespace(of_leaf=(0,), names=("all",), ordered=(True,))
    envelope = Gaussians(np.zeros((1, 1, 1)), np.zeros((1, 1)), np.zeros(1))
    return replace(
        model,
        descriptor=descriptor,
        fold=fold,
        map=identity,
        classifier=one_leaf,
        envelope=envelope,
        class_table=classes,
    )


@pytest.mark.parametrize(
    ("descriptor", "frame"),
    [
        (pw.BondOrder(cutoff=2.1), FRAMES["tilted and unwrapped"]),
        (pw.BondOrder(), FRAMES["slab of gas"]),
        (pw.BondOrder(dimensions=2), pw.Frame(RANDOM.random((12, 2)), [1, 1])),
        (pw.LocalOrder(), ALLOY),
        (pw.LocalOrder(), ALLOY.with_selection("1,2")),
        (pw.LocalOrder(), FRAMES["droplets far apart, and a stray"]),
        (pw.LocalOrder(dimensions=2), pw.Frame(RANDOM.random((12, 2)), [1, 1])),
        (pw.Laaf("1", ("1", "2", "3"), 2.2, 1.6), ALLOY),
    ],
)
def test_features(descriptor, frame):
    fold = (RANDOM.normal(0, 0.1, (150, 7)), np.arange(7.0)) if descriptor.folded else None
    model = make_feature_model(descriptor, fold)
    actual, expected = move_to_gpu(model).analyse(frame)[1], model.analyse(frame)[1]
    np.testing.assert_allclose(
        actual.embedding, expected.embedding, atol=1e-3 if len(descriptor.columns) == 64 else 8e-5
    )
    np.testing.assert_array_equal(actual.label, expected.label)
    assert actual.largest_region == expected.largest_region


def test_stages_receive_the_neighbors():
    model, frame = pw.load_model("spheres"), FRAMES["tilted and unwrapped"]
    move_to_gpu(model).analyse(frame, actual := NeighborList())
    model.analyse(frame, expected := NeighborList())
    np.testing.assert_array_equal(actual.indices, expected.indices)


def test_silica():
    whole = next(iter(pw.read(BETA_TO_ALPHA)))
    near = np.argsort(np.linalg.norm(whole.positions - whole.positions.mean(axis=0), axis=1))[:24]
    assert_agree(pw.load_model("silica"), pw.Frame(whole.positions[near], [7.5, 7.5, 8], True, whole.species[near]))


@pytest.mark.skipif(cuda.config.ENABLE_CUDASIM, reason="races need a real GPU")
def test_large_frames_agree():
    spheres, silica = pw.load_model("spheres"), pw.load_model("silica")
    cases = [(spheres, frame) for frame in (make_hot_crystal(300_000), *make_irregular_frames(100_000).values())]
    cases += [(silica, make_quartz(300_000)), (pw.load_model("crystals"), cases[0][1])]
    results = [move_to_gpu(model).analyse(frame)[1] for model, frame in cases]  # later frames must not overwrite these
    for (model, frame), actual in zip(cases, results, strict=True):
        assert np.mean(actual.label == model.label(frame).label) > 0.9995
        model.coordinates(frame, neighbors := NeighborList())
        assert actual.largest_region == pytest.approx(
            neighbors.measure_largest_region(actual.label, model.ordered), abs=3
        )
        np.testing.assert_allclose(move_to_gpu(model).label(frame).embedding, actual.embedding, atol=1e-4)
    np.testing.assert_array_equal(move_to_gpu(spheres).label(cases[0][1]).embedding, results[0].embedding)


def test_pinned_memory_is_reused_only_after_every_view_is_deleted():
    pool = PinnedMemoryPool()
    view = pool.allocate(MIN_PINNED_BYTES, np.float32)[::2]
    address = view.ctypes.data
    assert not np.shares_memory(other := pool.allocate(MIN_PINNED_BYTES, np.float32), view)
    del view
    assert pool.allocate(MIN_PINNED_BYTES, np.float32).ctypes.data == address != other.ctypes.data


def test_positions_already_on_the_device():
    model, frame = pw.load_model("spheres"), FRAMES["one atom"]
    assert_same(
        move_to_gpu(model).label_on_device(cuda.to_device(frame.positions), cell=frame.cell), model.label(frame)
    )
    with pytest.raises(pw.InputError, match="on the GPU"):
        move_to_gpu(model).label_on_device(frame.positions)


def test_bad_positions_are_named():
    with pytest.raises(pw.InputError, match=r"NaN.*row 1"):
        move_to_gpu(pw.load_model("spheres")).label(pw.Frame([[0, 0, 0], [0, np.nan, 0]], [2, 2, 2]))
