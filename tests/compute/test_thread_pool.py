import time

import pytest

from phasewatch.compute.thread_pool import parallel_for


@pytest.fixture(autouse=True)
def use_four_threads(monkeypatch):
    monkeypatch.setenv("NUMBA_NUM_THREADS", "4")


def test_results_keep_the_job_order():
    assert parallel_for(str, range(100)) == [str(job) for job in range(100)]
    assert parallel_for(str, []) == []


def test_job_starts_after_its_prerequisites():
    finished = []

    def run_job(job):
        time.sleep(0.02 * (job == 0))
        finished.append(job)

    parallel_for(run_job, range(3), [[], [0], [1]])
    assert finished == [0, 1, 2]


def test_error_cancels_the_waiting_jobs():
    started = []

    def run_job(job):
        started.append(job)
        time.sleep(0.02)
        raise ValueError(job)

    with pytest.raises(ValueError, match="0"):
        parallel_for(run_job, range(3), [[], [0], [1]])
    assert started == [0]
