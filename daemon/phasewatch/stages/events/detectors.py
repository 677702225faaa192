"""Online event detectors. Their state is plain data, so it can be checkpointed. docs/events.md gives the rules."""

import functools
import math
from collections.abc import Iterator
from operator import mul

import msgspec
from msgspec import field

from phasewatch.stages.events.history import ONSET_FRACTION, History
from phasewatch_schemas.labels import Event, EventKind, Summary

MIN_CONFIRMING_FRAMES = 3
NEUTRAL_CLASS = "surface"  # both a crystal and a melt have one, so it takes no part in transitions
_MIN_CHALLENGER_SHARE = ONSET_FRACTION / 2

type Rise = tuple[int, int]  # the frames of the onset and the midpoint


class Challenger(msgspec.Struct, array_like=True):
    """A phase that is not the prevailing one."""

    onset: int
    midpoint: int
    total_share: float = 0.0
    last_lead: float = -1.0
    surplus: float = 0.0  # CUSUM of its lead; the midpoint is where this last left zero
    evidence: float = 0.0  # CUSUM of its lead beyond the margin, as a fraction of what confirms a transition


class TransitionDetector(msgspec.Struct):
    """Decides which of several phases prevails, with hysteresis."""

    MARGIN = 0.2
    INITIAL_EVIDENCE = 0.6  # the summed lead with which a phase becomes the first to prevail
    MAX_SURPLUS = 2.0

    initial_margin: float
    prevailing: int | None = None
    initial_leader: int = 0
    initial_evidence: float = 0.0
    frame_count: int = 0  # since `prevailing` last changed
    last_frame: int = 0
    challengers: dict[int, Challenger] = {}

    def update(self, frame: int, shares: list[float], required_evidence: float) -> Rise | None:
        """Return the rise of the new prevailing phase, if `frame` confirms a transition."""
        leader = shares.index(max(shares))
        if self.prevailing is None:
            gain = shares[leader] - sorted([0.0, *shares])[-2] - self.initial_margin
            self.initial_evidence = max(self.initial_evidence * (leader == self.initial_leader) + gain, 0.0)
            self.initial_leader = leader
            if self.initial_evidence >= self.INITIAL_EVIDENCE:
                self._set_prevailing(leader, frame)
            return None
        self.frame_count += 1
        for phase, share in enumerate(shares):
            if (share > _MIN_CHALLENGER_SHARE or phase in self.challengers) and phase != self.prevailing:
                self._update_challenger(phase, frame, share, share - shares[self.prevailing], required_evidence)
        self.last_frame = frame
        if (winner := self.challengers.get(leader)) is None or winner.evidence < 1:
            return None
        self._set_prevailing(leader, frame)
        return winner.onset, winner.midpoint

    def _update_challenger(self, phase: int, frame: int, share: float, lead: float, required_evidence: float) -> None:
        challenger = self.challengers.get(phase) or self.challengers.setdefault(
            phase, Challenger(self.last_frame, frame)
        )
        challenger.total_share += share
        if not challenger.surplus:
            was_nearer = -challenger.last_lead < min(lead, 0.5)  # to equal shares, and at least a quarter converted
            challenger.midpoint = self.last_frame if was_nearer else frame
        challenger.last_lead = lead
        challenger.surplus = min(max(challenger.surplus + lead, 0.0), self.MAX_SURPLUS)
        baseline = challenger.total_share / (self.frame_count + 1)
        if not challenger.surplus and share <= baseline + ONSET_FRACTION * (1 - baseline):
            challenger.onset = frame
        gain = min((lead - self.MARGIN) / required_evidence, 1 / (MIN_CONFIRMING_FRAMES - 0.5))
        challenger.evidence = min(max(challenger.evidence + gain, 0.0), 1.0)

    @property
    def is_contested(self) -> bool:
        """Whether a challenger has evidence for a transition that is not confirmed yet."""
        return any(challenger.evidence for challenger in self.challengers.values())

    def _set_prevailing(self, phase: int, frame: int) -> None:
        self.prevailing, self.challengers, self.frame_count, self.last_frame = phase, {}, 0, frame


class ShiftDetector(msgspec.Struct, array_like=True):
    """Detects that one class's share has left the range of its history, and has levelled off there."""

    MIN_RISE = 0.05
    DEVIATIONS = 5.0
    HYSTERESIS = 0.8
    MIN_BASELINE_FRAMES = 5  # an earlier change is equilibration
    MIN_PLATEAU_FRAMES = 4
    GROWTH_FACTOR = 1.25  # a share whose rise grows by this much has not levelled off
    RECESSION_FACTOR = 0.7  # one that keeps less of its rise may be a spike, so it must last longer
    LARGE_SHARE = 1 / 3  # likewise a larger share, which may be about to prevail

    history: History
    baseline: float = 0.0
    threshold: float = 0.0  # a rise lasts while the share exceeds this; 0 outside a rise
    peak: float = 0.0
    plateau_frames: int = 0

    def update(self, frame: int, share: float, analysed: int) -> Rise | None:
        """Return the rise, if it is confirmed at `frame`. Later frames return it again until `reset` is called."""
        history = self.history
        if share <= self.threshold:
            self.threshold = 0.0
        if not self.threshold and share > history.mean + self.MIN_RISE and history.count >= self.MIN_BASELINE_FRAMES:
            min_rise = max(self.MIN_RISE, 2 / math.sqrt(analysed), self.DEVIATIONS * history.deviation)
            if share > history.mean + min_rise:
                self.baseline = self.peak = history.mean
                self.threshold = history.mean + self.HYSTERESIS * min_rise
        history.add_value(frame, share)
        if not self.threshold:
            return None
        self.plateau_frames += 1
        if share - self.baseline > self.GROWTH_FACTOR * (self.peak - self.baseline):
            self.peak, self.plateau_frames = share, 0
        if self.plateau_frames < self.MIN_PLATEAU_FRAMES:
            return None
        onset, midpoint = history.locate_rise(self.baseline, share)
        # A steady increase never has a plateau as long as the rise before it.
        is_receding = share - self.baseline < self.RECESSION_FACTOR * (self.peak - self.baseline)
        min_fraction = 0.8 if is_receding or share > self.LARGE_SHARE else 0.5  # of the time since the onset
        return None if self.plateau_frames < min_fraction * (frame - onset) else (onset, midpoint)

    def reset(self) -> None:
        self.history, self.threshold = History(), 0.0


class Excursion(msgspec.Struct, array_like=True):
    """Consecutive frames above a limit, which are reported once."""

    first_frame: int = 0
    frame_count: int = 0
    is_reported: bool = False

    def update(self, frame: int, is_above: bool, required_frames: int) -> bool:
        """Return whether `frame` confirms an excursion that was not reported yet."""
        self.first_frame = self.first_frame if self.frame_count else frame
        self.frame_count = self.frame_count + 1 if is_above else 0
        is_confirmed = self.frame_count >= required_frames and not self.is_reported
        self.is_reported |= is_confirmed
        return is_confirmed


class NucleationDetector(msgspec.Struct):
    """Detects that the largest ordered region exceeds the regions that formed and dissolved before."""

    SIZE_PER_LOG_COUNT = 12.0  # times ln N: the largest fluctuation grows with the system
    FLUCTUATION_FACTOR = 1.5
    TROUGH_FACTOR = 3.0  # excludes a crystal that was present from the start
    BULK_FRACTION = 0.25  # a larger region that dissolves has melted, and is no fluctuation

    trough: int | None = None
    peak: int = 0
    largest_fluctuation: int = 0
    limit: float = 0.0
    excursion: Excursion = field(default_factory=Excursion)
    history: History = field(default_factory=History)

    def update(self, frame: int, size: int, analysed: int) -> Rise | None:
        """Return the growth of the nucleus so far, if `frame` confirms one."""
        min_size = min(self.SIZE_PER_LOG_COUNT * math.log(analysed), analysed / 2)
        if self.trough is None or 2 * size < self.peak:
            if self.trough is not None and 2 * self.trough <= self.peak < self.BULK_FRACTION * analysed:
                self.largest_fluctuation = max(self.largest_fluctuation, self.peak)
            if self.peak > min_size:
                self.history = History()
            self.trough = self.peak = size
        self.trough, self.peak = min(self.trough, size), max(self.peak, size)
        self.history.add_value(frame, size)
        if not self.excursion.is_reported or 2 * size < self.limit:
            self.excursion.is_reported = False
            fluctuation_limit = self.FLUCTUATION_FACTOR * self.largest_fluctuation
            self.limit = max(min_size, fluctuation_limit, self.TROUGH_FACTOR * self.trough)
        if self.excursion.update(frame, size > self.limit, MIN_CONFIRMING_FRAMES):
            return self.history.locate_rise(min(self.history.mean, self.limit / 2), min(size, 2 * self.limit))
        return None


class NoveltyDetector(msgspec.Struct):
    """Detects that the unknown share stays well above its lowest smoothed level."""

    MIN_RISE = 0.1
    FRAMES = 5
    MAX_BASELINE = 0.4  # a run that is mostly unknown from its start is reported too

    smoothed: float | None = None
    baseline: float = MAX_BASELINE
    excursion: Excursion = field(default_factory=Excursion)
    history: History = field(default_factory=History)

    def update(self, frame: int, unknown: float, analysed: int) -> Rise | None:
        """Return the rise, if `frame` confirms it."""
        self.smoothed = unknown if self.smoothed is None else self.smoothed + (unknown - self.smoothed) / self.FRAMES
        self.baseline = min(self.baseline, self.smoothed)
        min_rise = self.MIN_RISE + 3 * math.sqrt(self.baseline * (1 - self.baseline) / analysed)
        if self.excursion.is_reported and max(self.smoothed, unknown) < self.baseline + min_rise / 2:
            self.excursion.is_reported, self.history = False, History()
        self.history.add_value(frame, unknown)
        if not self.excursion.update(frame, unknown > self.baseline + min_rise, self.FRAMES):
            return None
        if self.history.count == self.FRAMES:
            return self.excursion.first_frame, self.excursion.first_frame
        return self.history.locate_rise(min(self.history.mean, self.baseline + min_rise / 2), unknown)


# Unknown fields are refused so that the state of another version is rebuilt from the run's summaries.
class Tracker(msgspec.Struct, forbid_unknown_fields=True):
    """Finds the events of one time series.

    Parameters
    ----------
    classes
        The model's class names.
    ordered
        For each class, whether it is crystalline.
    """

    MIN_EVIDENCE, MAX_EVIDENCE = 0.5, 2.0
    SMALL_SYSTEM_COUNT = 250  # up to this many particles, the whole system can flicker between phases
    EVIDENCE_PER_NOISE = 30.0
    NOISE_FRAMES = 10
    MIN_FOLLOWED_SHARE = 0.01

    classes: tuple[str, ...]
    ordered: tuple[bool, ...]
    # The sum of the disordered classes against that of the ordered ones, then the classes of the prevailing group.
    groups: TransitionDetector = field(default_factory=lambda: TransitionDetector(0.0))
    members: TransitionDetector = field(default_factory=lambda: TransitionDetector(TransitionDetector.MARGIN))
    shifts: dict[int, ShiftDetector] = {}
    nucleation: NucleationDetector = field(default_factory=NucleationDetector)
    novelty: NoveltyDetector = field(default_factory=NoveltyDetector)
    last_frame: int = 0
    last_shares: list[float] = []
    phase_frame_count: int = 0  # since the last transition
    noise: float = 0.0  # moving average of the distance between consecutive frames' shares

    def update(self, frame: int, summary: Summary) -> list[Event]:
        """Return the events that `summary` confirms. Call it for each labelled frame in order, with its index."""
        if not summary.analysed:
            return []
        shares: list[float] = summary.share.tolist()
        changes: list[tuple[EventKind, str, Rise]] = []
        before = self._get_prevailing_class()
        if rise := self.nucleation.update(frame, summary.largest_region, summary.analysed):
            changes.append(("nucleation", self.classes[self._find_largest_member(shares, True)], rise))
        group_shares = [
            list(map(mul, shares, mask, strict=True)) for mask in _make_group_masks(self.classes, self.ordered)
        ]
        totals: list[float] = list(map(sum, group_shares))
        if summary.unknown <= max(totals):  # else the few known particles may be outliers
            self.noise += (math.dist(shares, self.last_shares or shares) - self.noise) / self.NOISE_FRAMES
            if rise := self._update_transitions(frame, group_shares, totals, summary):
                changes.append(("transition", self.classes[self._find_largest_member(shares)], rise))
                self.shifts, self.phase_frame_count = {}, 0
            changes += [("shift", name, rise) for name, rise in self._update_shifts(frame, shares, summary.analysed)]
            self.last_frame, self.last_shares = frame, shares
        if rise := self.novelty.update(frame, summary.unknown, summary.analysed):
            changes.append(("novelty", "unknown", rise))
        return [Event(kind, before, after, onset, frame, midpoint) for kind, after, (onset, midpoint) in changes]

    def _update_transitions(
        self, frame: int, group_shares: list[list[float]], totals: list[float], summary: Summary
    ) -> Rise | None:
        scale = 1 / (sum(totals) + summary.unknown or 1)
        size_evidence = self.MAX_EVIDENCE * math.sqrt(self.SMALL_SYSTEM_COUNT / summary.analysed)
        evidence = min(max(self.MIN_EVIDENCE, size_evidence, self.EVIDENCE_PER_NOISE * self.noise), self.MAX_EVIDENCE)
        if rise := self.groups.update(frame, [total * scale for total in totals], evidence):
            self.members = TransitionDetector(TransitionDetector.MARGIN)
        if self.groups.prevailing is None:
            return None
        members = [share * scale for share in group_shares[self.groups.prevailing]]
        return self.members.update(frame, members, evidence) or rise

    def _update_shifts(self, frame: int, shares: list[float], analysed: int) -> Iterator[tuple[str, Rise]]:
        shifts, min_share = self.shifts, self.MIN_FOLLOWED_SHARE
        for index, share in enumerate(shares):
            if index not in shifts:
                if share < min_share:
                    continue
                minima = [(0.0, self.last_frame, frame)] * bool(self.phase_frame_count)
                shifts[index] = ShiftDetector(History(self.phase_frame_count, minima=minima))
            # A rise that a transition may yet explain is held back; confirming the transition discards it.
            rise = shifts[index].update(frame, share, analysed)
            if rise and not (self.groups.is_contested or self.members.is_contested):
                shifts[index].reset()
                if self.classes[index] != self._get_prevailing_class() and not self._is_in_nucleus(index):
                    yield self.classes[index], rise
        self.phase_frame_count += 1

    def _is_in_nucleus(self, class_index: int) -> bool:
        """Return whether the class rises as part of a crystallization that `nucleation` has announced."""
        return self.groups.prevailing == 0 and self.ordered[class_index] and self.nucleation.excursion.is_reported

    def _get_prevailing_class(self) -> str:
        if self.members.prevailing is not None:
            return self.classes[self.members.prevailing]
        if self.groups.prevailing is None:
            return "unknown"
        means = [self.shifts[index].history.mean if index in self.shifts else 0 for index in range(len(self.classes))]
        return self.classes[self._find_largest_member(means)]

    def _find_largest_member(self, shares: list[float], is_ordered: bool | None = None) -> int:
        """Return the largest class of a group, by default of the prevailing one."""
        group = bool(self.groups.prevailing) if is_ordered is None else is_ordered
        members = list(map(mul, shares, _make_group_masks(self.classes, self.ordered)[group], strict=True))
        return members.index(max(members))


@functools.lru_cache(maxsize=64)
def _make_group_masks(classes: tuple[str, ...], ordered: tuple[bool, ...]) -> tuple[list[float], ...]:
    """Return 1 for each class in the disordered group and 0 for the others; then the same for the ordered group."""
    return tuple(
        [float(flag == is_ordered and name != NEUTRAL_CLASS) for name, flag in zip(classes, ordered, strict=True)]
        for is_ordered in (False, True)
    )
