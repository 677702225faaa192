import multiprocessing

import numpy as np

import phasewatch as pw
from phasewatch.executors.processes import SmallFrameExecutor
from phasewatch.pipeline.analysis import Analyzer
from tests.server.daemons import load_quartz_frames
from tests.support import wait_until


def flatten_results(outcomes):
    results = [result for group in outcomes for result in group]
    return [(each.frame.source, each.error, vars(each.labels), each.summary and vars(each.summary)) for each in results]


def test_worker_process_gives_the_same_results_and_may_be_killed(monkeypatch):
    analyzer, other_processes = Analyzer(pw.load_model("silica")), set(multiprocessing.active_children())
    batch = [list(load_quartz_frames()[85:95]), [pw.Frame([[np.nan] * 3], source="bad.dump")]]
    expected, executor = flatten_results(analyzer.analyze_batch(batch)), SmallFrameExecutor(1, load_seconds=0)
    try:
        executor.analyze_batch(analyzer, batch)
        wait_until(lambda: executor.has_processes, "worker process")
        with monkeypatch.context() as patch:
            patch.setattr(analyzer, "analyze_batch", None)
            np.testing.assert_equal(flatten_results(executor.analyze_batch(analyzer, batch)), expected)
        (child,) = set(multiprocessing.active_children()) - other_processes
        child.kill()
        np.testing.assert_equal(flatten_results(executor.analyze_batch(analyzer, batch)), expected)
    finally:
        executor.close()
    wait_until(lambda: set(multiprocessing.active_children()) <= other_processes, "exit of the worker processes")
