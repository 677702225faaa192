"""Short versions of the fault campaign and the soak test."""

from contextlib import closing

from tests.faults.campaign import Campaign
from tests.faults.soak import run_soak


def test_short_campaign(tmp_path):
    with closing(Campaign(tmp_path, seed=1)) as campaign:
        counts = campaign.run(kills=5, senders=3)
    assert min(counts[fault] for fault in ("daemon killed", "sender killed", "disk full", "connections cut")) >= 1
    assert counts["runs"] >= 3


def test_short_soak(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NUMBA_NUM_THREADS", "1")  # otherwise worker processes start at a time that depends on the load
    samples, _ = run_soak(tmp_path, 5000)
    assert samples[-1].files <= samples[1].files + 3  # a commit may be in progress
    assert samples[-1].megabytes < samples[1].megabytes + 30
