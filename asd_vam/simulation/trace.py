"""A person's showings as one trace that an accident can change, and back again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from asd_vam.core.records import Floats
from asd_vam.gaze.showings import PlacedShowing
from asd_vam.recordings import ivt
from asd_vam.recordings.assembly import CLASSIFIABLE_HZ

Rng = np.random.Generator


@dataclass(frozen=True, eq=False)
class Trace:
    """All of a person's rows on one clock, with positions in degrees from the screen's centre."""

    showings: Sequence[PlacedShowing]
    clock_ms: Floats
    position_deg: Floats
    """(row, xy)"""
    eyes_apart_deg: Floats | None = None
    """(eye, row, xy): each eye's own point, from the position; NaN where that eye is lost."""
    stopped_ms: float = np.inf
    """Nothing was shown or recorded after this."""

    @property
    def length_ms(self) -> float:
        return sum(placed.showing.duration_ms for placed in self.showings)

    @property
    def is_valid(self) -> Floats:
        """(row, 1): 1 or NaN, so that made-up gaze is lost where the real one was."""
        return np.where(np.isnan(self.position_deg[:, :1]), np.nan, 1)

    def at(self, clock_ms: Floats) -> Floats:
        """Where the person looked at these moments."""
        rows = np.searchsorted(self.clock_ms, clock_ms + 1e-6, "right") - 1
        return np.asarray(self.position_deg[rows.clip(min=0)])

    def moment_ms(self, rng: Rng) -> float:
        return rng.uniform(0.15, 0.85) * self.length_ms

    def moved(self, position_deg: Floats) -> "Trace":
        return replace(self, position_deg=position_deg)


def trace_of(showings: Sequence[PlacedShowing]) -> Trace:
    began_ms = np.cumsum([0, *(placed.showing.duration_ms for placed in showings[:-1])])
    clock_ms = [placed.showing.time_ms + start_ms for placed, start_ms in zip(showings, began_ms, strict=True)]
    from_centre_px = (
        np.stack([placed.showing.x_px, placed.showing.y_px], 1) - _centre_px(placed) for placed in showings
    )
    position_deg = [
        position_px / placed.screen.px_per_degree for placed, position_px in zip(showings, from_centre_px, strict=True)
    ]
    return Trace(showings, np.concatenate(clock_ms), np.concatenate(position_deg))


def recorded(trace: Trace) -> list[PlacedShowing]:
    showings, first_row, left_ms = [], 0, trace.stopped_ms
    for placed in trace.showings:
        if left_ms > 0:
            rows = int(np.searchsorted(placed.showing.time_ms, left_ms))
            showings.append(_recorded(_cut(placed, rows, left_ms), trace, slice(first_row, first_row + rows)))
        first_row, left_ms = first_row + len(placed.showing.time_ms), left_ms - placed.showing.duration_ms
    return showings


def _cut(placed: PlacedShowing, rows: int, length_ms: float) -> PlacedShowing:
    showing = placed.showing
    kept = replace(showing, time_ms=showing.time_ms[:rows], weight_ms=showing.weight_ms[:rows], unmasked_px=None)
    return replace(placed, showing=replace(kept, duration_ms=min(showing.duration_ms, length_ms)))


def _centre_px(placed: PlacedShowing) -> tuple[float, float]:
    return placed.screen.width_px / 2, placed.screen.height_px / 2


def _recorded(placed: PlacedShowing, trace: Trace, rows: slice) -> PlacedShowing:
    """The showing as a reader would have made it, with its fixations found anew."""
    screen, showing, recording = placed.screen, placed.showing, placed.recording
    gaze_px = trace.position_deg[rows] * screen.px_per_degree + _centre_px(placed)
    eyes_px = None if trace.eyes_apart_deg is None else gaze_px + trace.eyes_apart_deg[:, rows] * screen.px_per_degree
    is_gaze_point = np.isfinite(gaze_px[:, 0])
    if not showing.is_fixation_list and (hz := recording.sampling_hz or 0) >= CLASSIFIABLE_HZ and len(gaze_px):
        is_gaze_point &= ivt.in_fixation(showing.time_ms, gaze_px[None], screen, 1000 / hz)
    changed = replace(showing, x_px=gaze_px[:, 0], y_px=gaze_px[:, 1], is_gaze_point=is_gaze_point, eyes_px=eyes_px)
    # The accidents are those of an export: its timing is unknown, and no checks of our own come with it.
    as_exported = (
        replace(recording, opening_check=None, closing_check=None) if showing.is_timed_by_frames else recording
    )
    return replace(placed, showing=replace(changed, is_timed_by_frames=False), recording=as_exported)
