"""Real dask workers give the same run as local threads, also when they are killed."""

import gzip
import importlib.util
import os
import signal
from contextlib import nullcontext

import numpy as np
import pytest

import phasewatch as pw
from phasewatch.executors import start_executor
from phasewatch.offline import label_files
from phasewatch.pipeline.analysis import Analyzer
from phasewatch.readers import resolve_inputs
from phasewatch.samples import BETA_TO_ALPHA
from phasewatch_client import Sender
from phasewatch_schemas.reading import ReadOptions
from tests.server.daemons import assert_same_data, load_quartz_frames, start_daemon, wait_until_finished
from tests.support import require_dependency


@pytest.fixture(scope="module")
def executor():
    require_dependency(importlib.util.find_spec("distributed"), "dask.distributed")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NUMBA_NUM_THREADS", "2")
        with start_executor("local") as cluster:
            cluster.batch_bytes = 100_000
            yield cluster


def test_workers_parse_chunks_and_survive_a_kill(executor, tmp_path, offline):
    (tmp_path / "plain.dump").write_bytes(gzip.decompress(BETA_TO_ALPHA.read_bytes()))
    pids = list(executor._client.run(os.getpid).values())[:1]

    def kill_worker(stage, done, total):
        if pids and 0 < done < 150:
            os.kill(pids.pop(), signal.SIGKILL)

    inputs = resolve_inputs(tmp_path / "plain.dump", ReadOptions())
    label_files(pw.load_model("silica"), inputs, tmp_path / "run.h5", executor, progress=kill_worker)
    assert not pids
    assert_same_data(tmp_path / "run.h5", offline)


def test_corrupt_and_compressed_files_match_the_local_run(executor, tmp_path):
    frames = gzip.decompress(BETA_TO_ALPHA.read_bytes()).split(b"ITEM: BOX BOUNDS xy xz yz pp pp pp\n")
    frames[12] = b"x" + frames[12]
    (tmp_path / "broken.dump").write_bytes(b"ITEM: BOX BOUNDS xy xz yz pp pp pp\n".join(frames))
    inputs = resolve_inputs([tmp_path / "broken.dump", BETA_TO_ALPHA], ReadOptions(frames="1:60:2"))
    with start_executor() as local:
        local.parses_text = False
        for name, each in (("local.h5", local), ("cluster.h5", executor)):
            assert label_files(pw.load_model("silica"), inputs, tmp_path / name, each).failed_count == 1
    assert_same_data(tmp_path / "local.h5", tmp_path / "cluster.h5", ignored=())


def test_serve_labels_on_the_cluster(executor, tmp_path, offline, monkeypatch):
    monkeypatch.setattr(
        "phasewatch.executors.dask_cluster._start_local_cluster", lambda: nullcontext(executor._client.cluster)
    )
    with start_daemon(tmp_path, dask="local") as daemon, Sender(daemon.endpoint, "quartz") as sender:
        for frame in load_quartz_frames():
            sender.send(frame)
    assert_same_data(wait_until_finished(tmp_path / "quartz.h5").path, offline)


def test_local_cluster_uses_tls_on_loopback(executor):
    assert executor._client.scheduler.address.startswith("tls://127.0.0.1:")


class FatalChunk:
    """Kills the worker that first iterates over it."""

    def __init__(self, marker):
        self.marker = marker

    def __iter__(self):
        if not self.marker.exists():
            self.marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return iter([pw.Frame(np.eye(3))])


def test_batch_is_resubmitted_after_dask_abandons_it(executor, tmp_path):
    executor._client.cluster.scheduler.allowed_failures = 0
    future = executor.submit(Analyzer(pw.load_model("spheres")), [FatalChunk(tmp_path / "killed")])
    ((result,),) = future.result(300)
    assert (len(result.frame), (tmp_path / "killed").exists()) == (3, True)
