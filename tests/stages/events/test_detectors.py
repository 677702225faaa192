import msgspec
import numpy as np
import pytest

from phasewatch.stages.events import Tracker
from phasewatch_schemas.labels import Summary

CLASSES, ORDERED = ("fluid", "fcc", "hcp", "surface"), (False, True, True, False)


def make_summary(fcc=0.0, hcp=0.0, unknown=0.0, region=0, surface=0.0, count=4000):
    return Summary(
        np.float32([1 - fcc - hcp - unknown - surface, fcc, hcp, surface]), float(unknown), count, int(region)
    )


def find_events(summaries, kind=None, restart=False):
    tracker, events = Tracker(CLASSES, ORDERED), []
    for index, summary in enumerate(summaries):
        events += tracker.update(index, summary)
        if restart:
            tracker = msgspec.json.decode(msgspec.json.encode(tracker), type=Tracker)
    return [(e.before, e.after, e.onset, e.midpoint, e.confirmed) for e in events if kind in (e.kind, None)]


def test_a_sharp_change_is_announced_in_three_frames():
    assert find_events([make_summary(1)] + [make_summary(0)] * 9, "transition") == [("fcc", "fluid", 0, 1, 3)]


def test_a_flicker_is_no_transition():
    assert find_events(([make_summary(0)] * 6 + [make_summary(1)] * 2) * 20, "transition") == []


@pytest.mark.parametrize("seed", range(10))
def test_a_slow_noisy_change_is_one_transition(seed):
    shares = np.linspace(0, 1, 300) + np.random.default_rng(seed).normal(0, 0.15, 300)
    [(before, after, onset, midpoint, confirmed)] = find_events(map(make_summary, shares.clip(0, 1)), "transition")
    assert (before, after) == ("fluid", "fcc")
    assert onset < midpoint < confirmed < 240
    assert abs(midpoint - 150) < 30


def test_an_even_mixture_has_no_transitions():
    shares = np.random.default_rng(0).normal(0.5, 0.08, 5000)
    assert find_events([make_summary(share, 1 - share) for share in shares], "transition") == []


def test_no_class_comes_to_prevail_among_mostly_unknown_particles():
    mostly_unknown = [make_summary(unknown=0.7)] * 50
    assert find_events([make_summary(1), *mostly_unknown, *[make_summary(1)] * 5], "transition") == []
    assert find_events([*mostly_unknown, *[make_summary(1)] * 5], "transition") == []
    assert find_events([make_summary(1), *mostly_unknown, *[make_summary(0)] * 5], "transition") == [
        ("fcc", "fluid", 0, 51, 53)
    ]


def test_empty_frames_are_skipped():
    empty = Summary(np.full(4, np.nan, np.float32), np.nan, 0, 0)
    assert find_events([make_summary(1), make_summary(0), empty, make_summary(0), make_summary(0)], "transition") == [
        ("fcc", "fluid", 0, 1, 4)
    ]


def make_regions(sizes):
    return [make_summary(size / 12_000, size / 6000, region=size) for size in sizes]


@pytest.mark.parametrize("frames", [40, 4000])
def test_steady_growth_is_one_nucleation_at_any_rate(frames):
    sizes = np.linspace(0, 2000, frames)
    [(before, after, onset, midpoint, confirmed)] = find_events(make_regions(sizes), "nucleation")
    assert (before, after) == ("fluid", "hcp")
    assert sizes[onset] < 70 < sizes[midpoint] < 160
    assert 99 < sizes[confirmed - 2] < 160


def test_a_nucleus_must_outgrow_earlier_fluctuations():
    sizes = [10, 90, 10, 120, 120, 120, 10, 170, 170, 170, 200, 300, 400]
    assert find_events(make_regions(sizes), "nucleation") == [("fluid", "hcp", 6, 11, 12)]


def test_a_crystal_nucleates_only_after_it_has_melted():
    sizes = [4000, 3000, 3900, 4000, 4000, 1900, 900, 400, 100, 10, 150, 300, 600]
    assert find_events(make_regions(sizes), "nucleation") == [("fluid", "hcp", 9, 10, 12)]


def test_only_a_lasting_rise_is_novel_and_only_once():
    unknown = [0.02] * 9 + [0.9] * 3 + [0.02] * 8 + [0.3] * 30 + [0.9] * 30
    assert find_events([make_summary(unknown=share) for share in unknown], "novelty") == [
        ("fluid", "unknown", 19, 20, 24)
    ]


@pytest.mark.parametrize(("unknown", "count"), [(0.25, 0), (0.9, 1)])
def test_steady_unknown_share_is_novel_only_if_it_prevails(unknown, count):
    assert len(find_events([make_summary(unknown=unknown)] * 50, "novelty")) == count


@pytest.mark.parametrize("kind", ["transition", "nucleation", "novelty"])
def test_state_survives_restarts(kind):
    crystal = (np.sin(np.arange(300) / 20 - 1.5) + 1) / 2
    run = [make_summary(0.7 * share, 0, 0.3 * share, 2800 * share) for share in crystal]
    assert len(find_events(run, kind)) >= 2
    assert find_events(run, kind, restart=True) == find_events(run, kind)


def test_a_released_state_is_refused_so_that_it_is_rebuilt():
    state = {"classes": CLASSES, "ordered": ORDERED, "transition": None}
    with pytest.raises(msgspec.DecodeError):
        msgspec.msgpack.decode(msgspec.msgpack.encode(state), type=Tracker)


@pytest.mark.parametrize("frame_count", [20, 2000])
def test_ordered_classes_do_not_split_the_vote_against_the_melt(frame_count):
    solid = np.concatenate([np.zeros(10 * frame_count), np.linspace(0, 1, frame_count), np.ones(50)])
    [(before, after, onset, midpoint, confirmed)] = find_events([make_summary(0.52 * x, 0.48 * x) for x in solid])
    assert (before, after) == ("fluid", "fcc")
    assert 0.05 < solid[onset] < 0.11
    assert abs(solid[midpoint] - 0.5) < 0.6 / frame_count
    assert solid[confirmed] < (0.99 if frame_count == 20 else 0.63)


def test_the_onset_is_measured_from_a_baseline_that_is_not_zero():
    noise = np.random.default_rng(0).normal(0, 0.01, 500)
    solid = [1, *(0.7 + noise), 0.5, 0.3, 0.1, 0, 0, 0, 0]
    assert [event[:3] for event in find_events(map(make_summary, solid))] == [("fcc", "fluid", 500)]


def test_a_particle_that_is_mostly_surface_melts():
    summaries = [make_summary(0.4, surface=0.6)] * 5 + [make_summary(surface=0.6)] * 5
    assert find_events(summaries) == [("fcc", "fluid", 4, 5, 7)]


def make_faults(hcp_shares, count=4000):
    return [make_summary(1 - share, share, count=count) for share in hcp_shares]


def test_a_minority_class_that_jumps_and_stays_is_one_shift_for_each_jump():
    shares = [0] * 20 + [0.05, 0.19] + [0.23] * 40 + [0.35] * 20
    assert find_events(make_faults(shares)) == find_events(make_faults(shares), "shift", restart=True)
    assert find_events(make_faults(shares)) == [("fcc", "hcp", 19, 21, 25), ("fcc", "hcp", 61, 62, 66)]


@pytest.mark.parametrize(
    ("shares", "count"),
    [
        pytest.param([0] * 20 + [0.3] * 3 + [0] * 20, 4000, id="spike"),
        pytest.param(
            [0] * 60 + [0.01, 0.02, 0.03, 0.06, 0.09, 0.13, 0.12, 0.08, *[0.05] * 4, 0], 9000, id="slow spike"
        ),
        pytest.param([0] + [0.2] * 50, 4000, id="equilibration"),
        pytest.param(np.linspace(0, 0.3, 3000), 4000, id="drift"),
        pytest.param([0] * 20 + [0.15] * 20, 100, id="small system"),
        pytest.param([0, 0.2] * 20 + [0.2] * 20, 4000, id="within fluctuations"),
    ],
)
def test_changes_that_are_no_shift(shares, count):
    assert find_events(make_faults(shares, count)) == []


def test_a_rise_that_overshoots_and_then_stays_is_a_shift():
    assert len(find_events(make_faults([0] * 20 + [0.1, 0.3] + [0.15] * 20), "shift")) == 1


def test_freezing_that_pauses_is_a_nucleation_and_a_transition_but_no_shift():
    solid = [0] * 20 + [0.05, 0.15] + [0.3] * 20 + [0.5, 0.7] + [0.9] * 20
    summaries = [make_summary(0.6 * share, 0.4 * share, region=4000 * share) for share in solid]
    counts = [len(find_events(summaries, kind)) for kind in ("nucleation", "shift", "transition")]
    assert counts == [1, 0, 1]


def test_a_transition_that_hesitates_half_way_is_no_shift_but_a_lasting_mixture_is():
    rise = [0.02] * 60 + [0.12, 0.12, 0.16, 0.09, 0.52, 0.39, 0.32, 0.52, 0.46, 0.29, 0.54]
    assert find_events(make_faults([*rise, 0.68, 0.72, 0.76, 0.81] + [0.9] * 9), "shift") == []
    assert len(find_events(make_faults(rise + [0.5] * 30), "shift")) == 1


def test_a_rise_that_a_pending_transition_explains_is_no_shift():
    summaries = [make_summary(1)] * 20 + [make_summary(0.39)] * 40
    assert (find_events(summaries, "shift"), len(find_events(summaries, "transition"))) == ([], 1)


def test_the_state_stays_small_during_a_long_rise():
    tracker = Tracker(CLASSES, ORDERED)
    for index, share in enumerate(np.linspace(0, 0.3, 3000)):
        tracker.update(index, make_summary(share, region=index))
    assert len(msgspec.msgpack.encode(tracker)) < 5000
