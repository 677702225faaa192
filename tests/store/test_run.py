"""Round trips of results, through `open_run` and through plain h5py."""

from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from phasewatch import __version__
from phasewatch.store import RunWriter, get_run_path, make_failed_result, open_run
from phasewatch.store.export import export_run
from phasewatch_schemas import layout
from phasewatch_schemas.columns import ColumnSpec
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.labels import Event
from tests.store.factories import (
    ADDED_COLUMNS,
    MONOLAYER,
    FakeModel,
    add_values,
    assert_results_equal,
    make_image_result,
    make_result,
    write_run,
)

open_or_finished = pytest.mark.parametrize("finish", [False, True], ids=["open", "finished"])


@open_or_finished
def test_frames_of_every_kind_round_trip(tmp_path, finish):
    results = [
        make_result(0),
        make_result(1, 3, species=["Si", "O", "O"], origin=[1, 2, 3], source="a.dump"),
        make_result(2, 2, species=["Na", "O"], radii=[0.5, 0.6], pbc=[1, 0, 1]),
        make_result(3, cell=None, step=None, time=None, dimensions=2),
        make_result(5, 2, selected=[True, False]),
        make_result(4, 70_000),
    ]
    with RunWriter.create(tmp_path / "a.h5", FakeModel()) as writer:
        for result in results:  # one commit result, so that the species and radius columns start late
            writer.append(result)
            writer.commit()
        if finish:
            writer.finish()
    with open_run(tmp_path / "a.h5") as run:
        assert_results_equal(run, results)
        run.verify()
        assert (run.classes, run.complete, run.program_version) == (FakeModel().classes, finish, __version__)
        assert run.model_bytes == FakeModel().to_bytes()
        assert run.steps.tolist() == [0, 10, 20, 3, 50, 40]


@open_or_finished
@pytest.mark.parametrize("outlines", [False, True])
def test_assemblies_and_overlays_round_trip(tmp_path, finish, outlines):
    results = [make_image_result(seed, outlines) for seed in range(3)]
    with open_run(write_run(tmp_path / "a.h5", results, MONOLAYER, finish)) as run:
        assert_results_equal(run, results)
        assert run.find_flagged_frames("doubt").tolist() == [1]
        assert len(run.particle(0).frames) == 0


@open_or_finished
def test_plain_h5py_reads_it_from_any_working_directory(tmp_path, monkeypatch, finish):
    results = [
        make_result(0, source="Probe ü.dump"),
        make_failed_result("cut short", "b.dump", step=7),
        make_result(2, ids=None),
    ]
    monkeypatch.chdir(tmp_path)
    write_run(Path("out ü/a.h5"), results, finish=finish)
    monkeypatch.chdir("/")
    with h5py.File(tmp_path / "out ü/a.h5", "r") as file:
        assert (file.attrs["format_version"], file.attrs["complete"]) == (1, finish)
        assert file["classes"].asstr()[:].tolist() == ["fcc", "flüssig"]
        assert file["frames/source"].asstr()[:].tolist() == ["Probe ü.dump", "b.dump", ""]
        assert file["frames/error"].asstr()[:].tolist() == ["", "cut short", ""]
        assert file["events/kind"].asstr()[:].tolist() == []
        assert np.isnan(file["frames/share"][1]).all()
        start, stop = file["frames/offset"][2:4]
        np.testing.assert_equal(file["particles/position"][start:stop], results[2].frame.positions)
        np.testing.assert_equal(file["particles/id"][start:stop], np.arange(stop - start))
    assert len(list((tmp_path / "out ü").iterdir())) == (1 if finish else 2)


def test_columns_span_many_extents(tmp_path, monkeypatch):
    monkeypatch.setattr("phasewatch.store.data_file.DOUBLING_LIMIT_BYTES", 0)
    results = [make_result(seed, 3000 + seed) for seed in range(120)]
    with RunWriter.create(tmp_path / "a.h5", FakeModel()) as writer:
        for result in results:
            writer.append(result)
            writer.commit()
    assert_results_equal(open_run(writer.path), results)
    with h5py.File(writer.path, "r") as file:
        assert len(file["particles/position"].external) > 16
        np.testing.assert_equal(file["particles/position"][:], np.concatenate([r.frame.positions for r in results]))


def test_a_slice_is_a_list_of_results(tmp_path):
    with open_run(write_run(tmp_path / "a.h5", [make_result(seed) for seed in range(4)])) as run:
        for part in slice(1, 3), slice(None, None, -2), slice(9, None):
            assert [result.frame.step for result in run[part]] == run.steps[part].tolist()


@open_or_finished
def test_a_run_without_frames(tmp_path, finish):
    with open_run(write_run(tmp_path / "a.h5", [], finish=finish)) as run:
        assert (len(run), run.events, run.errors, run.shares.shape) == (0, [], [], (0, 2))


@given(st.lists(st.text(st.characters(exclude_characters="\0", exclude_categories=["Cs"]), max_size=70), max_size=4))
def test_text_of_growing_length_is_kept(tmp_path_factory, texts):
    path = tmp_path_factory.mktemp("text") / "a.h5"
    with RunWriter.create(path, FakeModel()) as writer:
        for text in texts:
            writer.append(make_failed_result("bad", source=text), stamp=text[::-1])
            writer.commit()
    with open_run(path) as run:
        assert (run.sources, run.per_frame("stamp").tolist()) == (texts, [text[::-1] for text in texts])


def test_text_that_is_not_unicode_or_too_long_stays_readable(tmp_path):
    with h5py.File(write_run(tmp_path / "a.h5", [make_failed_result("€" * 5000, "caf\udce9\0.png")]), "r") as file:
        assert file["frames/error"].asstr()[0] == "€" * (layout.MAX_TEXT_BYTES // 3)
        assert file["frames/source"].asstr()[0] == r"caf\udce9\x00.png"


def test_scores_round_as_float16_but_never_to_infinity(tmp_path):
    rng = np.random.default_rng(0)
    scores = np.float32([0, -0.0, np.nan, 1e9, -1e9, 6e-8, 1e-9, *rng.normal(size=999) * 10 ** rng.uniform(-9, 4, 999)])
    result = make_result(0, len(scores))
    with open_run(
        write_run(tmp_path / "a.h5", [replace(result, labels=replace(result.labels, novelty=scores))])
    ) as run:
        np.testing.assert_equal(run.particles(0, "novelty"), scores.clip(-65504, 65504).astype("f2").astype("f4"))


@open_or_finished
def test_later_frames_replace_those_they_supersede(tmp_path, finish):
    with RunWriter.create(tmp_path / "a.h5", FakeModel()) as writer:
        for seed in range(4):
            writer.append(make_result(seed))
        writer.add_events([Event("novelty", "", "unknown", 0, 1), Event("transition", "fcc", "flüssig", 2, 3)])
        writer.commit()
        assert writer.append(make_result(12), supersedes=2) == 4
        writer.append(make_result(13), supersedes=3)
        writer.append(make_result(22), supersedes=4)
        writer.append(make_result(4))
        writer.replace_events([writer.events[0], Event("nucleation", "flüssig", "fcc", 5, 7)])
        writer.finish() if finish else writer.commit()
    with open_run(tmp_path / "a.h5") as run, h5py.File(run.path, "r") as file:
        assert_results_equal(run, map(make_result, [0, 1, 22, 13, 4]))
        assert [summary.largest_region for summary in run.iter_summaries()] == [0, 1, 22, 13, 4]
        assert [(e.kind, e.onset, e.confirmed) for e in run.events] == [("novelty", 0, 1), ("nucleation", 3, 4)]
        assert file["frames/step"][:].tolist() == [0, 10, 20, 30, 120, 130, 220, 40]
        assert file["events/onset"][:].tolist() == [0, 5]


def test_a_gap_is_one_failed_frame(tmp_path):
    with RunWriter.create(tmp_path / "a.h5", FakeModel()) as writer:
        writer.append(make_result(0))
        writer.append_gap(37)
        writer.commit()
    with open_run(tmp_path / "a.h5") as run:
        assert run.per_frame("lost").tolist() == [0, 37]
        assert "37 frames" in run[1].error
        assert run[1].summary is None


@open_or_finished
def test_one_particle_through_reordered_frames_that_may_lack_it(tmp_path, finish):
    results = [make_result(0, 9), make_result(1, 9), make_result(2, 4), make_failed_result("bad"), make_result(4, 30)]
    track = open_run(write_run(tmp_path / "a.h5", results, finish=finish)).particle(7)
    assert track.frames.tolist() == [0, 1, 4]
    for row, index in enumerate(track.frames):
        mask = results[index].frame.ids == 7
        np.testing.assert_equal(track.position[row], results[index].frame.positions[mask][0])
        np.testing.assert_equal(track.embedding[row], results[index].labels.embedding[mask][0])


@open_or_finished
def test_frames_read_in_any_order_are_independent_copies(tmp_path, monkeypatch, finish):
    monkeypatch.setattr("phasewatch.store.run_file.READ_AHEAD_BYTES", 2000)
    results = [make_result(seed) for seed in range(60)]
    with open_run(write_run(tmp_path / "a.h5", results, finish=finish)) as run:
        for index in [*range(60), *range(59, -1, -1), *np.random.default_rng(0).integers(0, 60, 60)]:
            assert_results_equal([result := run[index]], [results[index]])
            result.frame.positions[:] = result.frame.cell[:] = 0


def test_invalid_arguments_are_not_reported_as_corruption(tmp_path):
    with open_run(write_run(tmp_path / "a.h5", [make_result(0)])) as run:
        for index, error in (1, IndexError), (0.5, TypeError):
            with pytest.raises(error):
                run[index]
        with pytest.raises(InputError, match=r"they have.*step"):
            run.per_frame("steps")
    with pytest.raises(ValueError, match="has been closed"):
        run[0]


def test_labels_only(tmp_path):
    result = make_result(0, 50_000, ids=None, species=np.zeros(50_000, int))
    with open_run(write_run(tmp_path / "a.h5", [result], finish=True, labels_only=True)) as run:
        np.testing.assert_equal(run.labels(0).label, result.labels.label)
        assert run.particle(5).position is None
        with pytest.raises(InputError, match="labels only"):
            run[0]
    assert (tmp_path / "a.h5").stat().st_size < 200_000


def test_labels_only_omits_display_pixels(tmp_path):
    with open_run(write_run(tmp_path / "a.h5", [make_image_result(0)], MONOLAYER, labels_only=True)) as run:
        assert (run.read_display_tiff(0), run.overlay(0)) == (b"", make_image_result(0).overlay)


def test_an_opened_run_is_a_snapshot_that_outlives_finishing(tmp_path):
    with RunWriter.create(tmp_path / "a.h5", FakeModel()) as writer:
        writer.append(make_result(0))
        writer.commit()
        run = open_run(writer.path)
        export_run(writer.path, tmp_path / "copy.h5")
        writer.append(make_result(1, source="a longer name"))
        writer.finish()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.h5", "copy.h5"]
    assert_results_equal(run, [make_result(0)])
    assert_results_equal(open_run(tmp_path / "copy.h5"), [make_result(0)])
    with pytest.raises(InputError, match="never overwritten"):
        export_run(tmp_path / "copy.h5", tmp_path / "a.h5")


def test_a_step_beyond_64_bits_is_refused_before_it_can_block_commits(tmp_path):
    with RunWriter.create(tmp_path / "a.h5", FakeModel()) as writer, pytest.raises(InputError, match="64 bits"):
        writer.append(make_result(0, step=2**63))


@pytest.mark.parametrize("name", ["", " ", "..", "../a", "/a", "a/b", "a\\b", ".a", "a\0", "a\nb", "\udce9", "ü" * 65])
def test_names_that_could_escape_the_directory_are_refused(tmp_path, name):
    with pytest.raises(InputError, match="name"):
        get_run_path(tmp_path, name)


@pytest.mark.parametrize("name", ["T=300 K <b>", "a.b[0]*", "ü" * 64])
def test_unusual_names_work(tmp_path, name):
    assert len(open_run(write_run(get_run_path(tmp_path, name), [make_result(0)]))) == 1
    assert (tmp_path / f"{name}.h5").exists()


@open_or_finished
def test_added_columns_round_trip_with_their_specs(tmp_path, finish):
    results = [add_values(make_result(seed)) for seed in range(3)]
    with open_run(write_run(tmp_path / "a.h5", results, finish=finish, columns=ADDED_COLUMNS)) as run:
        assert_results_equal(run, results)
        assert tuple(run.added_columns) == ADDED_COLUMNS
        assert (run.particles(0, "cluster"), run.read_value(0, "energy")) == (None, None)


@open_or_finished
def test_a_column_that_starts_late_has_fill_values_before(tmp_path, finish):
    path = write_run(tmp_path / "a.h5", [make_result(0, 70_000)], finish=finish)
    with RunWriter.resume(path, columns=ADDED_COLUMNS) as writer:
        writer.append(add_values(make_result(1, 2)))
        writer.append(make_result(2, 1))
        writer.commit()
    with open_run(path) as run:
        assert run.read_pooled_rows("particles/grain", np.arange(3)).tolist() == [-1] * 70_000 + [0, 1, -1]
        assert run.per_frame("note").tolist() == ["", "ü", ""]
    with pytest.raises(InputError, match="particles/grain is int32"):
        RunWriter.resume(path, columns=[ColumnSpec("grain", "particle", "float32")])


@pytest.mark.parametrize(
    "values",
    [{"particles/grain": [1]}, {"particles/grain": [0.5, 1]}, {"frames/histogram": [-1, 0, 0]}, {"frames/x": 1}],
)
def test_invalid_column_values_are_refused_before_they_can_block_commits(tmp_path, values):
    with RunWriter.create(tmp_path / "a.h5", FakeModel(), columns=ADDED_COLUMNS) as writer:
        with pytest.raises(InputError, match=next(iter(values))):
            writer.append(replace(make_result(0, 2), columns=values))
        writer.finish()


def test_a_deleted_optional_column_is_absent_and_not_corrupt(tmp_path):
    path = write_run(tmp_path / "a.h5", [add_values(make_result(0))], finish=True, columns=ADDED_COLUMNS)
    with h5py.File(path, "r+") as file:
        del file["particles/embedding"], file["particles/grain"]
    assert open_run(path)[0].labels.embedding is None
    with RunWriter.resume(path, FakeModel()) as writer:
        writer.append(make_result(1))
        writer.commit()
    with open_run(path) as run:
        assert (np.isnan(run.labels(0).embedding).all(), "particles/grain" in run.columns) == (True, False)


@pytest.mark.parametrize("error", [TypeError, KeyError, ValueError, RuntimeError])
def test_a_programming_error_is_not_reported_as_corruption(tmp_path, monkeypatch, error):
    def raise_error(*_):
        raise error

    path = write_run(tmp_path / "a.h5", [])
    monkeypatch.setattr("phasewatch.store.run_file.read_header", raise_error)
    with pytest.raises(error) as caught:
        open_run(path)
    assert not isinstance(caught.value, InputError)


@open_or_finished
def test_scalars_may_start_late_and_reach_events(tmp_path, finish):
    results = [make_result(0), make_result(1, scalars={"T": 300}), make_result(2, scalars={"T": 310, "c_ü[1]": -2})]
    with RunWriter.create(tmp_path / "a.h5", FakeModel()) as writer:
        for result in results:
            writer.commit()
            writer.append(result)
        (announced,) = writer.add_events([Event("discovery", "fcc", "new", 1, 2, midpoint=2)])
        writer.finish() if finish else writer.commit()
    with open_run(writer.path) as run, h5py.File(writer.path, "r") as file:
        assert_results_equal(run, results)
        np.testing.assert_equal(run.scalars, {"T": [np.nan, 300, 310], "c_ü[1]": [np.nan, np.nan, -2]})
        assert (file["frames/scalars/T"][1], file["events/midpoint"][0]) == (300, 2)
        events = [announced, *run.events]
    with RunWriter.resume(writer.path) as writer:
        for event in *events, *writer.events:
            assert (event.midpoint, event.step, event.time, event.scalars) == (2, 20, 1, {"T": 310, "c_ü[1]": -2})
            assert (event.onset_step, event.onset_time, event.onset_scalars) == (10, 0.5, {"T": 300})


def test_scalar_names_that_hdf5_cannot_hold_are_escaped(tmp_path):
    path = write_run(tmp_path / "a.h5", [make_result(0, scalars={"E/atom": 1, ".": 2, "offset": 3})], finish=True)
    assert open_run(path)[0].frame.scalars == {"E_atom": 1, "_": 2, "offset": 3}


@open_or_finished
def test_a_track_crosses_chunks_batches_and_superseded_frames(tmp_path, monkeypatch, finish):
    monkeypatch.setattr("phasewatch.store.packing.CHUNK_BYTES", 500)
    monkeypatch.setattr("phasewatch.store.run._SEARCH_BATCH_ROWS", 100)
    results = [make_result(seed, **({"count": 12, "ids": None} if seed % 20 > 5 else {})) for seed in range(60)]
    with RunWriter.resume(write_run(tmp_path / "a.h5", results)) as writer:
        results[3] = make_result(99, 30)
        writer.append(results[3], supersedes=3)
        writer.finish() if finish else writer.commit()
    with open_run(writer.path) as run:
        for frames in None, [50, 3, 8, 8]:
            track, selected = run.particle(9, frames), [(index, run[index]) for index in frames or range(60)]
            expected = [(i, result.frame.positions[result.frame.ids == 9]) for i, result in selected]
            assert track.frames.tolist() == [index for index, position in expected if len(position)]
            np.testing.assert_equal(track.position, np.concatenate([position for _, position in expected]))
        assert len(run.particle(1000).frames) == len(run.particle(9, []).frames) == 0


def test_tracked_images_have_tracks(tmp_path):
    results = [replace(make_image_result(seed), columns={"particles/id": np.roll([5, 6, 7], seed)}) for seed in (0, 1)]
    assert open_run(write_run(tmp_path / "a.h5", results, MONOLAYER)).particle(5).label.tolist() == [0, 1]
