import cv2
import numpy as np
import pandas as pd
import pytest
from scipy.spatial import KDTree

import phasewatch as pw
from phasewatch.imaging.assemblies import find_assemblies
from phasewatch.stages.tracking import MAX_GAP, TrackingStage
from phasewatch.store.export import export_run
from phasewatch_schemas.frame import Image
from phasewatch_schemas.labels import Labels, Result
from tests.imaging.micrographs import render_spheres
from tests.imaging.stacks.synthetic import DIAMETER, VOXEL, draw_cores, make_lattice
from tests.imaging.trajectories import compute_link_accuracy, simulate_trajectories
from tests.stages.recording import label_frames
from tests.support import run_command


def track_frames(frames, radius=7.0):
    """Return the stage's values for each array of positions."""
    stage = TrackingStage(None)
    state, values = stage.create_state(), []
    for positions in frames:
        frame = pw.Frame(positions, radii=np.full(len(positions), radius), step=0)
        assembly = find_assemblies(np.c_[positions[:, :2], frame.radii], (1, 1))[0] if frame.dimensions == 2 else None
        labels = Labels(np.zeros(len(frame), np.int8), assembly=assembly)
        values.append(stage.update(state, Result(frame, labels, None, columns={"_contact": 1.1}), None))
    return values


def track_shuffled(trajectories, dropout=0.0):
    """Return (frames, particles) ids, after shuffling each frame and removing the fraction `dropout`."""
    rng, count = np.random.default_rng(1), trajectories.shape[1]
    rows = [rng.permutation(count)[: round(count * (1 - dropout))] for _ in trajectories]
    ids = np.full(trajectories.shape[:2], -1)
    for index, values in enumerate(track_frames(map(np.ndarray.__getitem__, trajectories, rows, strict=True))):
        ids[index, rows[index]] = values["particles/id"]
    return ids


def record_images(path, model_name, images, resume_at=None):
    return label_frames(pw.load_model(model_name), images, path, resume_at)


@pytest.mark.parametrize(
    ("options", "dropout", "min_accuracy"),
    [
        ({}, 0, 1),
        ({"drift": (25, -40)}, 0, 1),
        ({"drift": (0.6, -0.4)}, 0.1, 0.997),
        ({"spacing": 16, "step": 2}, 0, 0.995),
        ({"spacing": 300, "step": 15}, 0, 0.995),
        ({"dimensions": 3, "drift": (1, 2, 3)}, 0.05, 0.998),
    ],
    ids=["dilute", "drift beyond the spacing", "gaps", "dense", "steps beyond the diameter", "3D"],
)
def test_particles_keep_their_ids(options, dropout, min_accuracy):
    trajectories = simulate_trajectories(6 if "dimensions" in options else 14, 15, **options)
    assert compute_link_accuracy(track_shuffled(trajectories, dropout)) >= min_accuracy


@pytest.mark.parametrize(("gap", "expected_id"), [(MAX_GAP, 0), (MAX_GAP + 1, 1)])
def test_id_survives_a_limited_gap(gap, expected_id):
    particle = np.array([[50.0, 50.0]])
    assert track_frames([particle, *[particle[:0]] * gap, particle + 1])[-1]["particles/id"] == [expected_id]


def test_distant_new_particle_is_not_linked_to_a_lost_one():
    frames = [np.array([[x, 50.0]]) for x in (50, 51, 52, 400)]
    assert [values["particles/id"][0] for values in track_frames(frames)] == [0, 0, 0, 1]


def test_noise_around_the_contact_distance_causes_no_merges_or_splits():
    distances = [1.3, 1.09, 1.12, 1.0, 1.12, 1.08, 1.13, 1.3]
    values = track_frames([np.array([[0, 0], [14 * distance, 0]]) for distance in distances])
    assert [frame["frames/merges"] for frame in values] == [0, 0, 0, 1, 0, 0, 0, 0]
    assert [frame["frames/splits"] for frame in values] == [0, 0, 0, 0, 0, 0, 0, 1]
    assert [frame["particles/assembly_id"][0] for frame in values] == [0, 0, 0, 2, 2, 2, 2, 3]


def test_movie_gives_drift_and_diffusion_constant_across_a_restart(tmp_path):
    trajectories = simulate_trajectories(6, 16, spacing=40, step=1, drift=(0.6, -0.4))
    images = [
        Image(
            render_spheres(np.c_[centers, np.full(36, 7)], (280, 280), seed=step), (np.nan, 10, 10), "", step, step / 2
        )
        for step, centers in enumerate(trajectories)
    ]
    run = record_images(tmp_path / "run.h5", "monolayer", images, resume_at=7)
    frames = map(run.read_frame, range(len(run)))
    ids = [
        frame.ids[KDTree(frame.positions[:, :2]).query(10 * centers)[1]]
        for frame, centers in zip(frames, trajectories, strict=True)
    ]
    assert compute_link_accuracy(np.array(ids)) == 1
    true_drift = 10 * (trajectories[-1] - trajectories[0]).mean(axis=0)
    assert run.per_frame("drift")[-1, :2] == pytest.approx(true_drift, abs=1)
    motion = run.to_dataframe("motion").iloc[0]
    assert (motion.length_unit, motion.time_unit) == ("nm", "s")
    assert motion.diffusion_constant == pytest.approx(10**2 / (2 * 0.5), rel=0.15)


def test_lifetimes_count_a_dimer_from_merge_to_split(tmp_path):
    images = [
        Image(render_spheres(np.array([[40, 40, 12], [40 + distance, 40, 12]]), (80, 120)), step=step)
        for step, distance in enumerate([32, 32, 23, 23, 23, 32])
    ]
    run = record_images(tmp_path / "run.h5", "monolayer", images)
    assert run.to_dataframe("motion")[["merges", "splits"]].values.tolist() == [[1, 1]]
    assert run.to_dataframe("motion", slice(4))[["merges", "splits"]].values.tolist() == [[1, 0]]
    export_run(run.path, tmp_path / "run.xlsx")
    sheets = pd.read_excel(tmp_path / "run.xlsx", None)
    assert sheets["msd"].length_unit[0] == sheets["sizes"].unit[0] == "px"
    complete = sheets["lifetimes"].query("complete")
    assert complete[["class", "size", "first_frame", "lifetime"]].values.tolist() == [["dimer", 2, 2, 3]]


def test_stacks_are_tracked(tmp_path):
    stack, centers = draw_cores(make_lattice(2))
    images = [Image(np.roll(stack, 2 * step, axis=2), tuple(VOXEL), step=step) for step in range(2)]
    run = record_images(tmp_path / "run.h5", "spheres", images)
    assert sorted(run.particles(1, "id")) == list(range(len(centers)))
    assert run.particles(1, "cut").tolist() == [False] * len(centers)
    assert run.per_frame("drift")[1] == pytest.approx([2 * VOXEL[2], 0, 0], abs=DIAMETER / 100)


def test_separate_images_are_not_tracked(tmp_path):
    run = record_images(tmp_path / "run.h5", "monolayer", [Image(render_spheres([(40, 40, 12)], (80, 80)))] * 2)
    with pytest.raises(pw.InputError, match="no tracks"):
        run.to_dataframe("msd")


def test_separate_files_are_tracked_as_a_series(tmp_path):
    paths = [tmp_path / f"{step}.png" for step in range(2)]
    for step, path in enumerate(paths):
        cv2.imwrite(path, render_spheres([(30, 40 + 3 * step, 12), (80, 44 - 6 * step, 12)], (80, 120)))
    run_command("label", "monolayer-threshold", *paths, "--series", "-o", tmp_path / "run.h5", check=True)
    run = pw.open_run(tmp_path / "run.h5")
    assert [run.particles(index, "id").tolist() for index in range(2)] == [[0, 1], [1, 0]]
