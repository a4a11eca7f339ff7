"""All that one person looked at, as flat arrays of gaze points."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from asd_vam.core.records import Flags, Floats, Integers
from asd_vam.gaze.recording import Recording
from asd_vam.maps.atlas import Atlas
from asd_vam.maps.viewing import Viewing


@dataclass(frozen=True, eq=False)
class Points:
    stimulus: Integers
    time_ms: Floats
    clock_ms: Floats
    """Viewing time since the person's first stimulus began."""
    weight_ms: Floats
    x: Floats
    y: Floats
    width_deg: Floats
    height_deg: Floats

    def __len__(self) -> int:
        return len(self.x)

    def __getitem__(self, chosen: Flags | Integers) -> Self:
        return type(self)(*(getattr(self, field.name)[chosen] for field in fields(self)))

    def corrected(self, atlas: Atlas, offset_deg: tuple[float, float], lag_ms: float) -> Self:
        """With a calibration offset and an onset lag taken out."""
        return replace(
            self,
            x=self.x - offset_deg[0] / self.width_deg,
            y=self.y - offset_deg[1] / self.height_deg,
            time_ms=self.time_ms - lag_ms * atlas.is_moving[self.stimulus],
        )

    @property
    def on_stimulus(self) -> Flags:
        return (self.x >= 0) & (self.x <= 1) & (self.y >= 0) & (self.y <= 1)

    def placed(self, atlas: Atlas) -> tuple[Self, Integers]:
        """The points that lie on a stimulus during a segment, and that segment."""
        segment = atlas.nearest_segment(self.stimulus, self.time_ms)
        inside = self.on_stimulus & atlas.covers(segment, self.time_ms)
        return self[inside], segment[inside]


@dataclass(frozen=True, eq=False)
class Watch:
    points: Points
    stimulus_shown_ms: Floats
    """(stimulus,): 0 for one that was left out."""
    tracked_ms: float
    has_samples: bool
    """False for a fixation report, which cannot tell lost gaze from saccades."""
    calibration_accuracy_deg: float | None

    @property
    def shown_ms(self) -> float:
        return float(self.stimulus_shown_ms.sum())

    @property
    def tracking_ratio(self) -> float | None:
        return self.tracked_ms / self.shown_ms if self.has_samples else None

    def until(self, clock_ms: float) -> Self:
        return replace(self, points=self.points[self.points.clock_ms < clock_ms])


def watch_of(viewings: Sequence[Viewing], recordings: Sequence[Recording], stimuli: int) -> Watch:
    counts = [len(viewing.x) for viewing in viewings]
    shown_ms = np.zeros(stimuli)
    shown_ms[[viewing.stimulus for viewing in viewings]] = [viewing.shown_ms for viewing in viewings]
    began_ms = np.cumsum([0.0, *(viewing.shown_ms for viewing in viewings[:-1])])
    time_ms = np.concatenate([viewing.time_ms for viewing in viewings])
    width_deg, height_deg = np.repeat([viewing.size_deg for viewing in viewings], counts, axis=0).T
    points = Points(
        stimulus=np.repeat([viewing.stimulus for viewing in viewings], counts),
        time_ms=time_ms,
        clock_ms=time_ms + np.repeat(began_ms, counts),
        weight_ms=np.concatenate([viewing.weight_ms for viewing in viewings]),
        x=np.concatenate([viewing.x for viewing in viewings]),
        y=np.concatenate([viewing.y for viewing in viewings]),
        width_deg=width_deg,
        height_deg=height_deg,
    )
    accuracies = [recording.calibration_accuracy_deg for recording in recordings]
    return Watch(
        points=points,
        stimulus_shown_ms=shown_ms,
        tracked_ms=sum(viewing.tracked_ms for viewing in viewings),
        has_samples=all(recording.tracking_ratio is not None for recording in recordings),
        calibration_accuracy_deg=max((value for value in accuracies if value is not None), default=None),
    )
