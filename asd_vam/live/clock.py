"""The one clock of a recording. A tracker's times are put on it here, and the browser's in `clock.js`."""

import time
from collections.abc import Sequence

# All ours. Stamps this close to their arrival are on our own clock, and include the tracker's delay.
_SAME_CLOCK_S = (-0.05, 0.5)
# Two quartz clocks drift apart by less than this share. A delay that grows faster is a backlog.
_MOST_DRIFT = 2e-4
# Samples overtake each other by less than this; a clock that goes back further has restarted.
_RESTART_S = 0.2


def now_s() -> float:
    # On Windows, `monotonic` ticks only every 15.6 ms before Python 3.13.
    return time.perf_counter()


def is_our_clock(stamp_s: float, arrived_s: float) -> bool:
    return _SAME_CLOCK_S[0] <= arrived_s - stamp_s <= _SAME_CLOCK_S[1]


class TrackerClock:
    """No sample arrives before it was taken, so the least delay is the offset between the two clocks."""

    def __init__(self) -> None:
        self._least_delay_s = float("inf")
        self._last_stamp_s = self._last_s = float("-inf")

    def on_our_clock(self, stamps_s: Sequence[float], arrived_s: float) -> list[float]:
        """For samples that arrived together. The times never go back."""
        times_s: list[float] = []
        for row in reversed(range(1, len(stamps_s))):
            if stamps_s[row] < stamps_s[row - 1] - _RESTART_S:
                times_s, stamps_s = self.on_our_clock(stamps_s[:row], arrived_s), stamps_s[row:]
                break
        if stamps_s[0] < self._last_stamp_s - _RESTART_S:
            self._least_delay_s = float("inf")
        offset_s = self._offset_s(stamps_s[-1], arrived_s)
        for stamp_s in stamps_s:
            self._last_stamp_s, self._last_s = stamp_s, max(stamp_s + offset_s, self._last_s)
            times_s.append(self._last_s)
        return times_s

    def _offset_s(self, stamp_s: float, arrived_s: float) -> float:
        drift_s = _MOST_DRIFT * max(stamp_s - self._last_stamp_s, 0)
        self._least_delay_s = min(self._least_delay_s + drift_s, arrived_s - stamp_s)
        return 0 if is_our_clock(0, self._least_delay_s) else self._least_delay_s
