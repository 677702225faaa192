import tracemalloc

import ase.io
import numpy as np
import pytest

from phasewatch import Frame, InputError, Laaf
from phasewatch.progress import ignore_progress
from phasewatch.training import Source
from phasewatch.training.sampling import Particles, draw_sample
from phasewatch.training.sources import open_sources
from phasewatch_schemas.reading import ReadOptions
from phasewatch_schemas.training import Training


def generate_gas(frame_count, particle_count=200, species=None):
    rng = np.random.default_rng(particle_count)
    return (Frame(rng.random((particle_count, 3)) * 14, np.full(3, 14), species=species) for _ in range(frame_count))


def sample_sources(*sources, descriptor="bond-order", **settings):
    return draw_sample(
        open_sources(sources, ReadOptions()), Training(descriptor=descriptor, **settings), ignore_progress
    )


def test_inputs_get_equal_parts_and_a_long_one_is_drawn_evenly():
    sample = sample_sources(
        Source(generate_gas(200)), Source(generate_gas(1, 100)), Source(generate_gas(10)), samples=2100
    )
    particles = Particles.concatenate([sample.training, sample.validation])
    assert np.bincount(particles.input_index).tolist() == [1000, 100, 1000]
    assert np.abs(np.bincount(particles.frame_index[particles.input_index == 0] // 50) - 250).max() < 50


def test_validation_takes_whole_frames_or_a_slab():
    sample = sample_sources(Source(generate_gas(20)), Source(generate_gas(1)))
    assert set(sample.validation.frame_index[sample.validation.input_index == 0]) == {2, 7, 12, 17}
    assert not {2, 7} & set(sample.training.frame_index)
    assert np.sum(sample.validation.input_index == 1) == 40


def test_memory_does_not_grow_with_the_input():
    peaks = []
    for frame_count in (30, 30, 600):
        tracemalloc.start()
        sample_sources(Source(generate_gas(frame_count)), samples=1000)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 2 * peaks[1]


def test_a_later_input_may_add_a_species():
    pure, alloy = next(generate_gas(1, species=["Cu"] * 200)), next(generate_gas(1, species=["Cu", "Al"] * 100))
    sample = sample_sources(pure, alloy, descriptor="laaf")
    assert sample.descriptor == Laaf(None, ("Cu", "Al"))
    expected = sample.descriptor.describe(pure)
    assert all(
        np.abs(expected - row).max(axis=1).min() < 1e-9
        for row in sample.training.features[sample.training.input_index == 0]
    )


def test_a_bad_frame_is_skipped_but_a_bad_input_is_refused():
    invalid = Frame(np.full((5, 3), np.nan), source="diverged.dump")
    assert sample_sources(Source([*generate_gas(1), invalid])).skipped[0].startswith("diverged.dump, frame 1: ")
    with pytest.raises(InputError, match=r"diverged\.dump, frame 0"):
        sample_sources(Source(generate_gas(1)), invalid)
    with pytest.raises(InputError, match="2D"):
        sample_sources(Source(generate_gas(1)), Frame(np.eye(3)[:, :2]))


def test_a_function_may_name_each_particle():
    sample = sample_sources(Source(generate_gas(1), lambda frame: np.resize(["a", "", "unknown", "b"], len(frame))))
    assert (sample.names, len(sample.negatives), len(sample.training) + len(sample.validation)) == (("a", "b"), 50, 100)


def test_an_equals_sign_in_a_path_is_not_a_class_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "T=300.xyz").touch()
    inputs = open_sources(["T=300.xyz", "hot=T=300.xyz", "T=*.xyz"], ReadOptions())
    assert [name for name, _ in inputs] == [None, "hot", None]


def test_each_input_may_have_a_frame_range(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("run.xyz", "run.xyz@2"):
        ase.io.write(name, [ase.Atoms("Ar" * count) for count in range(1, 7)], format="extxyz")
    sources = ["a=run.xyz@:2", "a=run.xyz@-2:", "run.xyz@3", Source("run.xyz", "b", slice(0, None, 3)), "run.xyz"]
    inputs = open_sources(sources, ReadOptions(frames="1"))
    assert [[len(frame) for frame in frames] for _, frames in inputs] == [[1, 2], [5, 6], [4], [1, 4], [2]]
    assert [name for name, _ in inputs] == ["a", "a", None, "b", None]
    assert [name for name, _ in open_sources("c=run.xyz@2", ReadOptions())] == ["c"]


def test_snapshots_are_bounded_and_include_a_rare_structure():
    lattice = Frame(np.indices((6, 6, 6)).reshape(3, -1).T, np.full(3, 6))
    snapshots = sample_sources(Source([*generate_gas(40), lattice, *generate_gas(40)])).snapshots
    assert len(snapshots) == 24
    assert sum(len(snapshot.frame) == 216 for snapshot in snapshots) == 1
