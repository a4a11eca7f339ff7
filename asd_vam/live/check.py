"""Our own check of the calibration: targets in turn, each measured once the operator sees the child look at it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from asd_vam.core.geometry import Screen
from asd_vam.core.language import Message, message
from asd_vam.live.trackers.tracker import Sample
from asd_vam.recordings.checks import Point, accuracy_deg, error_deg, resting_point
from asd_vam.recordings.live_file import CheckName

# The centre, and the corners a tenth of the way in, as is usual for infants.
CALIBRATION: tuple[Point, ...] = ((0.5, 0.5), (0.1, 0.1), (0.9, 0.9), (0.9, 0.1), (0.1, 0.9))
# Ours. None is a place of the calibration, and none mirrors another, so mirrored gaze cannot pass for true gaze.
PLACES: dict[CheckName, tuple[Point, ...]] = {
    "opening": ((0.78, 0.22), (0.17, 0.38), (0.36, 0.82), (0.84, 0.62), (0.42, 0.3)),
    "closing": ((0.25, 0.7), (0.6, 0.2), (0.76, 0.5)),
}
# Ours: the eyes need this long to reach a target, and are then measured for this long.
TRAVEL_S, MEASURED_S = 0.4, 0.7
# Ours: about the size of a face's eye region. Scoring corrects a steady error, but a new calibration is better.
GOOD_ACCURACY_DEG = 2.5
_ARRIVED_DEG = 2


class Look(NamedTuple):
    target: Point
    gaze: Point | None
    error_deg: float | None
    reaction_s: float | None
    """From the target's appearance until the eyes were seen to arrive. It shows whether the two clocks agree."""


@dataclass
class Check:
    name: CheckName
    attempt: int
    looks: list[Look] = field(default_factory=list)

    @property
    def place(self) -> Point | None:
        """Of the target whose turn it is."""
        places = PLACES[self.name]
        return places[len(self.looks)] if len(self.looks) < len(places) else None

    @property
    def accuracy_deg(self) -> float | None:
        return accuracy_deg([look.error_deg for look in self.looks])

    @property
    def is_good(self) -> bool:
        return self.accuracy_deg is not None and self.accuracy_deg <= GOOD_ACCURACY_DEG

    @property
    def verdict(self) -> Message:
        looked = sum(look.error_deg is not None for look in self.looks)
        if self.accuracy_deg is None:
            return message(f"live_{self.name}_unmeasured", looked=looked, shown=len(self.looks))
        code = f"live_{self.name}_{'good' if self.is_good else 'poor'}"
        return message(code, accuracy_deg=self.accuracy_deg, looked=looked, shown=len(self.looks))

    @property
    def reaction_s(self) -> float | None:
        reactions_s = [look.reaction_s for look in self.looks if look.reaction_s is not None]
        return float(np.median(reactions_s)) if 2 * len(reactions_s) > len(self.looks) else None

    def measure(self, samples: Sequence[Sample], shown_s: float, from_s: float, screen: Screen) -> None:
        """`samples` run from when the target was shown, or from as soon after as is still known."""
        assert self.place
        time_s = np.array([sample.time_s for sample in samples])
        gaze = np.array([sample.gaze or (np.nan, np.nan) for sample in samples]).reshape(-1, 2)
        resting = resting_point(gaze[(time_s >= from_s) & (time_s < from_s + MEASURED_S)])
        error, reaction_s = error_deg(self.place, resting, screen), None
        if error is not None:
            apart_deg = np.hypot(*((gaze - resting) * (screen.width_px, screen.height_px) / screen.px_per_degree).T)
            arrival = int((apart_deg < _ARRIVED_DEG).argmax())
            reaction_s = float(time_s[arrival] - shown_s) if (apart_deg[:arrival] > _ARRIVED_DEG).any() else None
        self.looks.append(Look(self.place, resting, error, reaction_s))
