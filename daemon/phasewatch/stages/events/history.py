"""A bounded summary of a time series, from which the start of a rise is located."""

import math

import msgspec

ONSET_FRACTION = 0.1  # of a rise, as in the usual 10% to 90% rise time
MAX_MINIMA = 48


class History(msgspec.Struct, array_like=True):
    """The mean and spread of all values so far, and the last frame at or below any level."""

    count: int = 0
    total: float = 0.0
    total_squares: float = 0.0
    # Values lower than every later one, in increasing order, each with its frame and the frame that followed.
    minima: list[tuple[float, int, int]] = []

    @property
    def mean(self) -> float:
        return self.total / (self.count or 1)

    @property
    def deviation(self) -> float:
        return math.sqrt(max(self.total_squares / (self.count or 1) - self.mean**2, 0.0))

    def add_value(self, frame: int, value: float) -> None:
        self.count += 1
        self.total += value
        self.total_squares += value * value
        minima = self.minima
        if minima and minima[-1][0] < value:
            minima[-1] = minima[-1][0], minima[-1][1], frame
        while minima and minima[-1][0] >= value:
            minima.pop()
        minima.append((value, frame, frame))
        if len(minima) > MAX_MINIMA:  # drop the entry whose loss blurs the levels least
            del minima[min(range(1, MAX_MINIMA), key=lambda index: minima[index + 1][0] - minima[index - 1][0])]

    def locate_rise(self, baseline: float, level: float) -> tuple[int, int]:
        """Return the onset and midpoint of a rise from `baseline` to `level`.

        The onset is the last frame within ONSET_FRACTION of the rise; the midpoint follows the last one below half.
        """
        onset, midpoint = (
            next((entry for entry in reversed(self.minima) if entry[0] <= threshold), self.minima[0])
            for threshold in (baseline + ONSET_FRACTION * (level - baseline), (baseline + level) / 2)
        )
        return onset[1], max(midpoint[2], onset[1])
