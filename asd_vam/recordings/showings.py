"""Rows on one clock, weighted and classified, cut into showings."""

from dataclasses import dataclass, replace

import numpy as np

from asd_vam.core.records import Flags, Floats
from asd_vam.recordings.clock import LONGEST_SAMPLE_MS, inside
from asd_vam.recordings.names import is_stimulus
from asd_vam.recordings.raw import RawGaze, Span
from asd_vam.recordings.recording import Showing


@dataclass(frozen=True, eq=False)
class WeighedGaze:
    part: RawGaze
    points_px: Floats
    weight_ms: Floats
    is_gaze_point: Flags
    pauses_ms: Floats
    """(pause, start and end): where the export has no rows for long."""
    unmasked_px: Floats | None
    has_own_lost_rows: bool = True

    @property
    def periods_ms(self) -> Floats:
        """(period, start and end). A period ends with its last row at the latest, if it has no end of its own."""
        time_ms = self.part.time_ms
        periods = np.array(self.part.periods or [(time_ms[0], np.inf)], float)
        return np.where(np.isinf(periods), (time_ms + self.weight_ms).max(), periods)

    def accuracy_deg(self, at_ms: float) -> float | None:
        return next(
            (stated.accuracy_deg for stated in reversed(self.part.calibrations) if stated.time_ms <= at_ms), None
        )

    def recorded(self, spans: list[Span]) -> list[Span]:
        """The spans that are showings, each with its end."""
        last_ms, kept = float(self.periods_ms[:, 1].max()), []
        for span in spans:
            end_ms = last_ms if np.isinf(span.end_ms) else span.end_ms
            # A file can end on the next stimulus's start mark.
            was_recorded = span.start_ms <= self.part.time_ms[-1] or end_ms - span.start_ms > LONGEST_SAMPLE_MS
            if is_stimulus(span.stimulus) and end_ms > span.start_ms and was_recorded:
                kept.append(replace(span, end_ms=end_ms))
        return kept

    def tracked_and_recorded_ms(self, spans: list[Span]) -> tuple[float, float]:
        time_ms, (starts_ms, ends_ms) = self.part.time_ms, self.periods_ms.T
        own_end_ms = ends_ms[(np.searchsorted(starts_ms, time_ms, "right") - 1).clip(min=0)]
        counts = ~np.isnan(self.points_px[:, 0]) & inside(time_ms, starts_ms, ends_ms)
        tracked_ms = np.minimum(self.weight_ms, own_end_ms - time_ms)[counts].clip(min=0).sum()
        recorded_ms = (ends_ms - starts_ms).clip(min=0).sum()
        if spans and not self.part.periods:
            shown_ms = np.array([(span.start_ms, span.end_ms) for span in spans])
            between_trials = ~inside(self.pauses_ms.mean(axis=1), *shown_ms.T)
            recorded_ms -= np.diff(self.pauses_ms[between_trials]).sum()
        return float(tracked_ms), float(recorded_ms)

    def _opens_on_a_look(self, span: Span, rows: slice) -> bool:
        """In a table that leaves lost gaze out, a trial's first row is only the child's first look."""
        is_lost = np.isnan(self.points_px[rows, 0])
        if span.onset_from != "trial" or self.has_own_lost_rows or not is_lost.any():
            return False
        follows_gap = rows.start == 0 or np.isnan(self.points_px[rows.start - 1, 0])
        return bool(follows_gap and self.part.time_ms[rows.start] == span.start_ms)

    def showing(self, span: Span) -> Showing:
        if span.runs_to_next:
            # A pause before the next mark is time between trials.
            starts_ms, ends_ms = self.pauses_ms.T
            is_last = (starts_ms > span.start_ms) & (ends_ms > span.end_ms - LONGEST_SAMPLE_MS)
            span = replace(span, end_ms=float(starts_ms[is_last].min(initial=span.end_ms)))
        first, stop = np.searchsorted(self.part.time_ms, (span.start_ms, span.end_ms))
        # A fixation that straddles the onset counts from there.
        if self.part.duration_ms is not None and first:
            first -= self.part.time_ms[first - 1] + self.weight_ms[first - 1] > span.start_ms
        rows, duration_ms = slice(first, stop), round(span.end_ms - span.start_ms, 4)
        time_ms = (self.part.time_ms[rows] - span.start_ms).round(4)
        end_ms = np.minimum(time_ms + self.weight_ms[rows], duration_ms)
        return Showing(
            stimulus=span.stimulus,
            duration_ms=duration_ms,
            time_ms=time_ms.clip(min=0),
            weight_ms=(end_ms - time_ms.clip(min=0)).round(4),
            x_px=self.points_px[rows, 0].copy(),
            y_px=self.points_px[rows, 1].copy(),
            is_gaze_point=self.is_gaze_point[rows].copy(),
            eyes_px=self.part.eyes[:, rows].astype(np.float32) if len(self.part.eyes) == 2 else None,
            media_name=span.media_name,
            placement=span.placement,
            media_size_px=span.media_size_px,
            end_is_marked=span.end_is_marked,
            onset_from="first_look" if self._opens_on_a_look(span, rows) else span.onset_from,
            is_fixation_list=self.part.duration_ms is not None,
            calibration_accuracy_deg=self.accuracy_deg(span.start_ms),
            corner_px=span.corner_px,
            unmasked_px=None if self.unmasked_px is None else self.unmasked_px[rows].copy(),
            is_timed_by_frames=span.is_timed_by_frames,
            media_sha256=span.media_sha256,
            targets=span.targets,
        )
