"""The JSON API and the live feed, over a real server."""

import shutil
import subprocess
import sys
from dataclasses import replace
from urllib.parse import quote

import numpy as np
import pytest

from phasewatch.dashboard import embedding, serve_runs
from phasewatch.store import RunWriter, make_failed_result
from phasewatch_schemas.frame import Frame, Image
from phasewatch_schemas.labels import Event, Labels
from phasewatch_schemas.status import RunStatus
from tests.dashboard.api_client import connect_live_socket, create_client, decode_messages, wait_for_message
from tests.dashboard.runs import PICTURE_MODEL, make_picture_result
from tests.store.factories import (
    ADDED_COLUMNS,
    MONOLAYER,
    FakeModel,
    add_values,
    make_image_result,
    make_result,
    write_run,
)


@pytest.fixture
def url(tmp_path):
    with serve_runs(tmp_path, "127.0.0.1:0", lambda: [RunStatus("pending", "", "training", rate=2.5)]) as url:
        yield url


@pytest.fixture
def fetch(url):
    with create_client(url) as http:
        yield lambda path="", **query: http.get(f"/api/runs{path}", params=query or None)


def test_run_list_includes_stored_pending_and_corrupt_runs(tmp_path, fetch):
    write_run(tmp_path / "a?#% ü.h5", [make_result(0), make_result(1), make_failed_result("bad")], finish=True)
    write_run(tmp_path / "empty.h5", [])
    shutil.copy(write_run(tmp_path / "elsewhere/b.h5", []), tmp_path)
    (tmp_path / "notes.h5").write_text("not a run")
    cards = {card["name"]: card for card in fetch().json()}
    states = {"a?#% ü": "complete", "empty": "open", "b": "failed", "pending": "training"}
    assert {name: card["state"] for name, card in cards.items()} == states
    assert "index of an open run" in cards["b"]["problem"]
    summary = fetch("/" + quote("a?#% ü")).json()
    assert (summary["frames"], summary["failed"]) == (3, 1)
    np.testing.assert_allclose(summary["share"], make_result(1).summary.share, atol=1e-5)


def test_series_is_binned_without_failed_frames(tmp_path, fetch):
    results = [
        make_result(0),
        make_result(1),
        make_failed_result("bad"),
        make_result(3),
        make_failed_result("bad"),
        make_failed_result("bad"),
        make_result(6),
    ]
    write_run(tmp_path / "a.h5", results)
    series = fetch("/a/series", points=4).json()
    first = [results[index].summary.share[0] for index in (0, 1, 3, 6)]
    assert series["shares"][0] == pytest.approx([np.mean(first[:2]), first[2], None, first[3]], abs=1e-5)
    assert series["largest_region"] == [1, 3, None, 6]
    assert series["axes"] == {"frame": [0, 2, 4, 6], "step": [0, 20, 40, 60], "time": [0, 1, 2, 3]}
    assert fetch("/a/series", first=1, last=3).json()["axes"]["frame"] == [1, 2]
    assert fetch("/a/series", first=99).json()["unknown"] == []


def test_non_increasing_step_is_not_an_axis(tmp_path, fetch):
    write_run(tmp_path / "a.h5", [make_result(0), make_result(1), make_result(2, step=0)])
    assert list(fetch("/a/series").json()["axes"]) == ["frame", "time"]


def test_a_frame_is_the_same_in_json_and_binary_and_is_wrapped(tmp_path, fetch):
    result = make_result(0, 30, cell=[0.5, 0.5, 0.5], pbc=[1, 1, 0], ids=np.arange(30) + 2**40)
    write_run(tmp_path / "a.h5", [result])
    as_json, binary = fetch("/a/frames/-1").json(), decode_messages(fetch("/a/frames/0", binary=True).content)["frame"]
    for frame in as_json, binary:
        np.testing.assert_allclose(frame["position"], result.frame.positions % [0.5, 0.5, 9], atol=1e-6)
        np.testing.assert_array_equal(frame["embedding"], result.labels.embedding)
        np.testing.assert_array_equal(frame["id"], result.frame.ids)
        assert frame["counts"] == [np.sum(result.labels.label == label) for label in (0, 1)]


def test_added_columns_of_every_type_are_served(tmp_path, fetch):
    results = [add_values(make_result(0, 4, scalars={"temperature": 300})), make_result(1, 4)]
    write_run(tmp_path / "a.h5", results, columns=ADDED_COLUMNS)
    strain_names = [f"strain_{number}" for number in range(1, 5)]
    assert fetch("/a").json()["color_columns"] == ["grain", *strain_names, "is_defect", "site"]
    curves = fetch("/a/series").json()["curves"]
    assert list(curves) == ["temperature", "histogram_1", "histogram_2", "histogram_3"]
    assert curves["temperature"] == [300, None]
    strain = fetch("/a/frames/0", column="strain_4").json()
    assert (strain["column"]["range"], strain["column_value"]) == ([3, 6], [3, 4, 5, 6])
    for name, expected in {"grain": ["0", "1", "2", "3"], "is_defect": ["False", "True"], "site": ["=a b"]}.items():
        categories = fetch("/a/frames/0", column=name).json()["column"]["categories"]
        assert [category["name"] for category in categories] == expected
    for name in "grain", "strain_1", "site":
        assert fetch("/a/frames/1", column=name).json()["column_value"] == [None] * 4


def test_a_large_frame_is_sampled_by_id(tmp_path, fetch):
    write_run(tmp_path / "a.h5", [make_result(0, 50_000), make_result(1, 50_000)])
    first, second = (fetch(f"/a/frames/{index}", points=1000).json() for index in (0, 1))
    assert 900 < len(first["id"]) <= 1100
    assert sorted(first["id"]) == sorted(second["id"])
    assert sum(first["counts"]) + first["unknown"] == 50_000


def test_map_components_separate_the_classes():
    rng = np.random.default_rng(0)
    labels = rng.integers(0, 3, 900).astype(np.int8)
    points = rng.normal(size=(900, 5)) * [100, 1, 1, 1, 0.01]
    points[:, 2] += 9 * (labels == 1)
    points[:, 4] += 0.09 * (labels == 2)
    all_classes, one_class = (
        embedding.Sample(points, labels),
        embedding.Sample(points[labels == 0], labels[labels == 0]),
    )
    assert (
        embedding.select_components(all_classes, one_class)
        == embedding.select_components(one_class, all_classes)
        == (2, 4)
    )


def test_sizes_in_pixels_and_nanometres_are_not_mixed(tmp_path, fetch):
    results = [
        make_image_result(0),
        replace(make_image_result(1), pixel_nm=np.nan),
        make_failed_result("bad"),
        make_image_result(2),
    ]
    write_run(tmp_path / "a.h5", results, MONOLAYER)
    pooled, single = fetch("/a/statistics").json(), fetch("/a/statistics", frame=1).json()
    assert (pooled["unit"], sum(pooled["diameter"]["counts"]), pooled["assemblies"]) == ("nm", 6, [3, 3, 0, 0])
    assert (single["unit"], single["particles"], single["size"]["counts"][:3]) == ("px", [1, 2, 0, 0], [1, 1, 0])
    assert fetch("/a/statistics", frame=2).json()["diameter"] is None
    assert [frame["index"] for frame in fetch("/a/frames", flagged=True).json()] == [1, 2]


@pytest.mark.parametrize(
    ("path", "status_code"),
    [
        ("/b", 404),
        ("/a/frames/1", 404),
        ("/a/frames/0/overlay", 404),
        ("/a/frames/0/pixels", 404),
        ("/a/frames/0/pixels?left=2", 422),
        ("/a/motion", 400),
        ("/a/frames/x", 422),
        ("/.a", 400),
    ],
)
def test_invalid_requests_return_a_detail(tmp_path, fetch, path, status_code):
    write_run(tmp_path / "a.h5", [make_result(0)])
    assert fetch(path).status_code == status_code
    assert fetch(path).json()["detail"]


def test_sections_are_cut_rounded_and_reduced(tmp_path, fetch):
    volume = np.arange(256).reshape(4, 8, 8)
    result = make_picture_result(Image(volume, (3, 2, 2)), Frame(np.zeros((0, 3))), Labels(np.zeros(0, np.int8)))
    write_run(tmp_path / "a.h5", [result], PICTURE_MODEL)

    def fetch_section(**query):
        return decode_messages(fetch("/a/frames/0/pixels", **query).content)["pixels"]

    for query, expected in [
        ({}, volume[2]),
        ({"plane": "xz", "slice": 99}, volume[:, 7]),
        ({"plane": "zy", "slice": 1, "left": 0.3, "bottom": 0.3}, volume[1:, :3, 1].T),
        ({"left": 1, "right": 0, "top": 1}, volume[2, 7:, 7:]),
    ]:
        np.testing.assert_array_equal(fetch_section(**query)["pixels"], expected)
    reduced = fetch_section(side=2, left=0.3)
    assert (reduced["pixels"].shape, reduced["is_reduced"], reduced["window"]) == ((2, 2), True, [0.25, 0, 1, 1])
    assert (reduced["image_shape"], reduced["voxel"], reduced["slice"]) == ([4, 8, 8], [3, 2, 2], 2)


def test_the_first_visit_imports_no_slow_library():
    code = "import sys, phasewatch.dashboard.app; print(*{'pandas', 'cv2', 'matplotlib', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == []


def test_serving_one_file_does_not_expose_its_directory(tmp_path):
    write_run(tmp_path / "b.h5", [])
    with serve_runs(write_run(tmp_path / "a.run", []), "127.0.0.1:0") as url, create_client(url) as http:
        assert [card["name"] for card in http.get("/api/runs").json()] == ["a"]
        assert [http.get(f"/api/runs/{name}").status_code for name in "ab"] == [200, 404]


def test_slow_client_receives_only_the_newest_frame(tmp_path, url):
    with RunWriter.create(tmp_path / "a.h5", FakeModel()) as writer, connect_live_socket(url) as socket:
        writer.append(make_result(0))
        writer.commit()
        assert wait_for_message(socket, "frame", run="a")["index"] == 0
        for seed in range(1, 20):
            writer.append(make_result(seed))
            writer.commit()
        writer.add_events([Event("novelty", "fcc", "unknown", 3, 5)])
        writer.finish()
        with pytest.raises(TimeoutError):
            socket.recv(0.3)
        np.testing.assert_array_equal(wait_for_message(socket, "frame", run="a")["label"], make_result(19).labels.label)
        summary = wait_for_message(socket, "run", run="a", follow=False)
        while summary["state"] != "complete":
            summary = wait_for_message(socket, "run", run="a", follow=False)
        assert (summary["events"][0]["onset_step"], summary["frames"]) == (30, 20)


def test_subscription_waits_for_a_missing_run(tmp_path, url):
    with connect_live_socket(url) as socket:
        assert "no run named a" in wait_for_message(socket, "problem", run="a")["problem"]
        write_run(tmp_path / "a.h5", [make_result(0)])
        assert wait_for_message(socket, "frame", run="a")["step"] == 0
