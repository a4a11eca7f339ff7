"""A made-up child in front of a made-up tracker, so that anyone can try recording. The numbers describe nobody."""

import time
from collections.abc import Callable, Sequence
from typing import ClassVar

import numpy as np

from asd_vam.core.errors import CodedError
from asd_vam.core.records import Floats
from asd_vam.live.clock import now_s
from asd_vam.live.trackers.tracker import Sample, Tracker
from asd_vam.recordings.checks import Point

DEFAULT_HZ, _HZ_RANGE = 120, (30, 1200)
_WAIT_S, _TARGET_S = 0.02, 0.8
_REACTION_S, _FIXATION_S, _LOOK_AWAY_S, _LOOK_AWAY_CHANCE = 0.2, 0.3, 0.4, 0.05
# One degree, in shares of a 24-inch screen at 65 cm.
_DEGREE = np.array([0.0215, 0.038])
_OFFSET_SD_DEG, _AIM_SD_DEG, _NOISE_DEG = 0.5, 0.25, 0.1

Lure = Callable[[float, np.random.Generator], Point]
"""Given a time on our clock, draws a place that attracts gaze then."""


class Simulated(Tracker):
    """`simulated:HZ` sets its rate."""

    is_simulated: ClassVar[bool] = True

    def __init__(self, address: str) -> None:
        if address and not (address.isdecimal() and _HZ_RANGE[0] <= int(address) <= _HZ_RANGE[1]):
            raise CodedError("live_simulated_address", found=address, lowest=_HZ_RANGE[0], highest=_HZ_RANGE[1])
        self._hz, self._began_s, self._sent = int(address or DEFAULT_HZ), now_s(), 0
        self._rng = np.random.default_rng()
        self._lure: Lure = lambda time_s, rng: (0.5, 0.5)
        self._place: Floats | None = None
        self._moves_at_s = 0.0
        self.seat_new_child()

    def seat_new_child(self) -> None:
        self._offset = self._rng.normal(0, _OFFSET_SD_DEG, 2) * _DEGREE

    def see(self, lure: Lure) -> None:
        """The screen has changed."""
        self._lure, self._moves_at_s = lure, now_s() + _REACTION_S

    def read(self) -> list[Sample]:
        time.sleep(_WAIT_S)
        first, self._sent = self._sent, int((now_s() - self._began_s) * self._hz)
        return [self._sample(number) for number in range(first, self._sent)]

    def calibrate(self, points: Sequence[Point], show: Callable[[Point], None]) -> None:
        for point in points:
            show(point)
            time.sleep(_TARGET_S)

    def _sample(self, number: int) -> Sample:
        time_s, rng = self._began_s + number / self._hz, self._rng
        if time_s >= self._moves_at_s:
            looks_away = self._place is not None and rng.random() < _LOOK_AWAY_CHANCE
            aim = self._lure(time_s - _REACTION_S, rng) + rng.normal(0, _AIM_SD_DEG, 2) * _DEGREE
            self._place = None if looks_away else aim + self._offset
            self._moves_at_s = time_s + rng.gamma(6, (_LOOK_AWAY_S if looks_away else _FIXATION_S) / 6)
        if self._place is None:
            return Sample(time_s, number=number)
        left, right = map(tuple, (self._place + rng.normal(0, _NOISE_DEG, (2, 2)) * _DEGREE).tolist())
        sway = 0.02 * float(np.sin(time_s))
        return Sample(time_s, left, right, 65 + 50 * sway, ((0.38 + sway, 0.5), (0.62 + sway, 0.5)), number)
