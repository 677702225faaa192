"""Resuming what release 0.1.0 stored. Never regenerate the archive.

runs/melt.h5 is open. Its first sender sent steps 0 to 5 and its second 4 to 11, of a crystal that melts at step 8. The
daemon then died before announcing the transition, and the second sender spooled steps 12 to 14.
watched/ has the finished runs of the directories images/ (where 3.png was renamed) and dumps/.
"""

import tarfile
from pathlib import Path

import cv2
import pytest

import phasewatch as pw
from phasewatch.pipeline.checkpoint import read_checkpoint
from phasewatch_client import Sender, Subscriber
from phasewatch_schemas.watch import WatchConfig
from tests.faults.simulation import make_frame
from tests.server.daemons import make_endpoint, start_daemon, wait_until_finished
from tests.sources.pictures import draw_discs
from tests.support import wait_until


@pytest.fixture(autouse=True)
def extract_archive(tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).with_name("version1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)


def test_checkpoint_fields_are_decoded():
    checkpoint = read_checkpoint(pw.open_run("runs/melt.h5"))
    assert (checkpoint.frame_counts, checkpoint.bookmark) == ({"firstjob": 6, "secondjob": 8}, "step 11")
    assert (checkpoint.timeline_length, checkpoint.tracked_count, checkpoint.replay_first_new) == (12, 12, 6)
    (overlap,) = checkpoint.past_overlaps
    assert (overlap.highest_new_step, overlap.first_new_step, overlap.new_rows) == (6, 4, (6, 8))
    assert overlap.has_superseded
    assert read_checkpoint(pw.open_run("watched/images.h5")).end_reason == "left"


def test_open_run_announces_its_event_and_takes_the_spool_and_a_new_sender(tmp_path):
    endpoint, model_bytes = make_endpoint(), pw.open_run("runs/melt.h5").model_bytes
    with Subscriber(f"{endpoint}.events") as feed, start_daemon("runs", endpoint, models={}):
        alert = feed.receive(120)
        assert (alert.kind, alert.before, alert.after, alert.onset_step) == ("transition", "fcc", "fluid", 8)
        Sender.from_spool(next(tmp_path.glob("phasewatch-spool-*")), endpoint).open().close()
        with Sender(endpoint, "melt", model="spheres", resume=True) as sender:
            sender.send(make_frame(0, 100))
        run = wait_until_finished(tmp_path / "runs/melt.h5")
        assert feed.receive(0.1) is None
    assert (run.steps.tolist(), run.errors) == ([*range(15), 100], [""] * 16)
    assert [(event.kind, event.after) for event in run.events] == [("transition", "fluid")]
    assert run.model_bytes == model_bytes


def test_watched_runs_take_only_new_content(tmp_path, monkeypatch):
    from phasewatch.sources.directory import ingester

    read_paths, read_images = [], ingester.read_images
    monkeypatch.setattr(
        ingester, "read_images", lambda paths, options: read_paths.extend(paths) or read_images(paths, options)
    )
    model_bytes, dump = pw.open_run("watched/dumps.h5").model_bytes, tmp_path / "dumps/run.dump"
    cv2.imwrite("images/new.png", draw_discs(4))
    dump.write_text(dump.read_text() + dump.read_text().replace("TIMESTEP\n", "TIMESTEP\n5"))
    watches = [WatchConfig("images", "monolayer-threshold", settle=0.1), WatchConfig("dumps", "spheres", settle=0.1)]
    with start_daemon("watched", watch=watches) as daemon:
        wait_until(lambda: [run.stored for run in daemon.get_status().runs] == [4, 4], "new frames")
    images, dumps = pw.open_run("watched/images.h5"), pw.open_run("watched/dumps.h5")
    assert (images.count_rows().tolist(), [path.name for path in read_paths]) == ([1, 2, 3, 4], ["new.png"])
    assert (tmp_path / "watched/images-overlays/000003-new.png").exists()
    assert (dumps.steps.tolist(), dumps.model_bytes) == ([0, 10, 50, 510], model_bytes)
