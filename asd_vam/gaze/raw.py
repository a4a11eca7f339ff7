"""What a reader hands over: gaze in screen pixels and milliseconds, not yet cut into showings."""

from dataclasses import dataclass, replace
from datetime import date
from typing import NamedTuple

from asd_vam.core.geometry import Rect
from asd_vam.core.records import Flags, Floats, Integers


class Mark(NamedTuple):
    """An event or message."""

    time_ms: float
    text: str


@dataclass(frozen=True)
class Span:
    """When a stimulus was up. The other fields are those of `Showing`."""

    stimulus: str
    start_ms: float
    end_ms: float
    media_name: str | None = None
    placement: Rect | None = None
    media_size_px: tuple[int, int] | None = None
    end_is_marked: bool = False


@dataclass(frozen=True, eq=False)
class Stretch:
    """Rows on one clock."""

    time_ms: Floats
    eyes: Floats
    """(eye, row, xy); NaN where that eye is lost."""
    spans: tuple[Span, ...] = ()
    marks: tuple[Mark, ...] = ()
    in_fixation: Flags | None = None
    """The vendor's labels. None where there are none that can be trusted."""
    duration_ms: Floats | None = None
    """Given when the rows are fixations."""
    periods: tuple[tuple[float, float], ...] = ()
    """When the tracker was recording. Empty: from the first row to the last."""

    def take(self, rows: Integers | Flags) -> "Stretch":
        return replace(
            self,
            time_ms=self.time_ms[rows],
            eyes=self.eyes[:, rows],
            in_fixation=None if self.in_fixation is None else self.in_fixation[rows],
            duration_ms=None if self.duration_ms is None else self.duration_ms[rows],
        )


@dataclass(frozen=True, eq=False)
class Sitting:
    """Becomes a `Recording`, whose fields these are."""

    stretches: tuple[Stretch, ...]
    participant: str = ""
    name: str = ""
    vendor_fixations: int | None = None
    stated_hz: float | None = None
    """For exports that hold no samples to measure."""
    calibration_accuracy_deg: float | None = None
    screen_px: tuple[int, int] | None = None
    recorded_on: date | None = None
