"""A reader's rows made into a `Recording`: the same steps for every format."""

from dataclasses import dataclass, replace

import numpy as np

from asd_vam.core.errors import CodedError
from asd_vam.core.geometry import Screen
from asd_vam.core.records import Flags, Floats
from asd_vam.gaze import ivt, quality
from asd_vam.gaze.clock import LONGEST_SAMPLE_MS, inside, spread_bursts
from asd_vam.gaze.coordinates import average
from asd_vam.gaze.names import is_stimulus
from asd_vam.gaze.options import OnsetRule, ReadOptions
from asd_vam.gaze.rate import Beat, beat_of, left_out_rows
from asd_vam.gaze.raw import RawGaze, RawRecording, Span
from asd_vam.gaze.recording import Recording, Showing
from asd_vam.gaze.spans import ruled_spans

# Under 50 Hz a saccade fits between two samples. A "50 Hz" tracker can measure a little less.
_CLASSIFIABLE_HZ = 48
# Webcams reach down to about 5 Hz and EyeLink up to 2000 Hz. Outside that, the unit of time is wrong.
_RATE_RANGE_HZ = (4, 2500)
_MEDIAN_FIXATION_RANGE_MS = (5, 60_000)


@dataclass(frozen=True)
class Provenance:
    file_name: str
    file_sha256: str
    stem: str
    format: str
    tracker: str | None


@dataclass(frozen=True, eq=False)
class _Gaze:
    """Raw gaze, weighted and classified."""

    part: RawGaze
    points_px: Floats
    weight_ms: Floats
    is_gaze_point: Flags

    @property
    def periods(self) -> Floats:
        """(period, start and end). A period ends with its last row at the latest, if it has no end of its own."""
        time_ms = self.part.time_ms
        periods = np.array(self.part.periods or [(time_ms[0], np.inf)], float)
        return np.where(np.isinf(periods), (time_ms + self.weight_ms).max(), periods)


def assemble(raw: RawRecording, source: Provenance, options: ReadOptions) -> Recording:
    parts = [_in_order(part) for part in raw.parts if len(part.time_ms)]
    has_samples = all(part.duration_ms is None for part in parts)
    if not has_samples:
        _check_durations(parts, source)
    beat = _beat(parts, source) if has_samples else None
    interval_ms = beat.interval if beat else None
    parts = [_with_lost_rows(part, beat) for part in parts] if beat else parts
    can_classify = interval_ms is not None and 1000 / interval_ms >= _CLASSIFIABLE_HZ
    weighed = [_weigh(part, interval_ms or 0, can_classify, options.screen) for part in parts]
    showings = tuple(showing for gaze in weighed for showing in _showings(gaze, options.onset or OnsetRule()))
    accuracies_deg = [showing.calibration_accuracy_deg for showing in showings]
    accuracies_deg = accuracies_deg or [_accuracy_deg(part, part.time_ms[-1]) for part in parts]
    return Recording(
        participant=raw.participant or source.stem,
        name=raw.name,
        file_name=source.file_name,
        file_sha256=source.file_sha256,
        format=source.format,
        tracker=source.tracker,
        showings=showings,
        sampling_hz=1000 / interval_ms if interval_ms else raw.stated_hz,
        tracking_ratio=_tracking_ratio(weighed) if has_samples else None,
        vendor_fixations=raw.vendor_fixations,
        precision_deg=_precision_deg(weighed, options.screen) if can_classify and options.screen else None,
        calibration_accuracy_deg=max((value for value in accuracies_deg if value is not None), default=None),
        screen_px=raw.screen_px,
        recorded_on=raw.recorded_on,
    )


def _in_order(part: RawGaze) -> RawGaze:
    if (np.diff(part.time_ms) < 0).any():
        part = part.take(np.argsort(part.time_ms, kind="stable"))
    twins = np.flatnonzero(np.diff(part.time_ms) == 0)
    first, second = np.nan_to_num(part.eyes[:, twins]), np.nan_to_num(part.eyes[:, twins + 1])
    if len(copies := twins[(first == second).all(axis=(0, 2))]):
        part = part.take(np.delete(np.arange(len(part.time_ms)), copies))
    return part if part.duration_ms is not None else replace(part, time_ms=spread_bursts(part.time_ms))


def _beat(parts: list[RawGaze], source: Provenance) -> Beat | None:
    # NaN between parts keeps the step from one clock to the next out of it.
    time_ms = np.concatenate([np.append(part.time_ms, np.nan) for part in parts])
    is_valid = np.concatenate([np.append(~np.isnan(s.eyes[..., 0]).all(axis=0), False) for s in parts])
    beat = beat_of(time_ms, is_valid)
    if beat and not _RATE_RANGE_HZ[0] <= 1000 / beat.interval <= _RATE_RANGE_HZ[1]:
        raise CodedError("rate_impossible", file=source.file_name, hz=1000 / beat.interval)
    return beat


def _with_lost_rows(part: RawGaze, beat: Beat) -> RawGaze:
    """So that a loss reads the same whether its rows were left empty or left out."""
    rows, time_ms = left_out_rows(part.time_ms, beat)
    if not len(rows):
        return part
    return replace(
        part,
        time_ms=np.insert(part.time_ms, rows, time_ms),
        eyes=np.insert(part.eyes, rows, np.nan, axis=1),
        in_fixation=None if part.in_fixation is None else np.insert(part.in_fixation, rows, False),
    )


def _check_durations(parts: list[RawGaze], source: Provenance) -> None:
    durations_ms = np.concatenate([s.duration_ms for s in parts if s.duration_ms is not None])
    median_ms = float(np.median(durations_ms))
    if not _MEDIAN_FIXATION_RANGE_MS[0] <= median_ms <= _MEDIAN_FIXATION_RANGE_MS[1]:
        raise CodedError("durations_impossible", file=source.file_name, median_ms=median_ms)


def _weigh(part: RawGaze, interval_ms: float, can_classify: bool, screen: Screen | None) -> _Gaze:
    points_px = average(part.eyes)
    is_gaze_point = ~np.isnan(points_px[:, 0])
    if part.duration_ms is not None:
        return _Gaze(part, points_px, part.duration_ms.clip(min=0), is_gaze_point)
    if can_classify and part.in_fixation is not None:
        is_gaze_point &= part.in_fixation
    elif can_classify and screen:
        is_gaze_point &= ivt.in_fixation(part.time_ms, part.eyes, screen, interval_ms)
    return _Gaze(part, points_px, quality.sample_weights_ms(part.time_ms, interval_ms), is_gaze_point)


def _tracking_ratio(weighed: list[_Gaze]) -> float:
    tracked_ms = recorded_ms = 0.0
    for gaze in weighed:
        time_ms, (starts_ms, ends_ms) = gaze.part.time_ms, gaze.periods.T
        own_end_ms = ends_ms[(np.searchsorted(starts_ms, time_ms, "right") - 1).clip(min=0)]
        counts = ~np.isnan(gaze.points_px[:, 0]) & inside(time_ms, starts_ms, ends_ms)
        tracked_ms += np.minimum(gaze.weight_ms, own_end_ms - time_ms)[counts].clip(min=0).sum()
        recorded_ms += (ends_ms - starts_ms).clip(min=0).sum()
    return min(1.0, float(tracked_ms / recorded_ms)) if recorded_ms else 0.0


def _precision_deg(weighed: list[_Gaze], screen: Screen) -> float | None:
    steps_deg = [quality.fixation_steps_deg(gaze.points_px, gaze.is_gaze_point, screen) for gaze in weighed]
    return quality.precision_deg(np.concatenate(steps_deg))


def _showings(gaze: _Gaze, rule: OnsetRule) -> list[Showing]:
    time_ms, periods = gaze.part.time_ms, gaze.periods
    showings = []
    for span in ruled_spans(gaze.part, rule, float(periods[0, 0])):
        if np.isinf(span.end_ms):
            span = replace(span, end_ms=float(periods[:, 1].max()))
        # A file can end on the next stimulus's start mark.
        was_recorded = span.start_ms <= time_ms[-1] or span.end_ms - span.start_ms > LONGEST_SAMPLE_MS
        if is_stimulus(span.stimulus) and span.end_ms > span.start_ms and was_recorded:
            showings.append(_showing(gaze, span))
    return showings


def _showing(gaze: _Gaze, span: Span) -> Showing:
    first, stop = np.searchsorted(gaze.part.time_ms, (span.start_ms, span.end_ms))
    # A fixation that straddles the onset counts from there.
    if gaze.part.duration_ms is not None and first:
        first -= gaze.part.time_ms[first - 1] + gaze.weight_ms[first - 1] > span.start_ms
    rows, duration_ms = slice(first, stop), round(span.end_ms - span.start_ms, 4)
    time_ms = (gaze.part.time_ms[rows] - span.start_ms).round(4)
    end_ms = np.minimum(time_ms + gaze.weight_ms[rows], duration_ms)
    return Showing(
        stimulus=span.stimulus,
        duration_ms=duration_ms,
        time_ms=time_ms.clip(min=0),
        weight_ms=(end_ms - time_ms.clip(min=0)).round(4),
        x_px=gaze.points_px[rows, 0].copy(),
        y_px=gaze.points_px[rows, 1].copy(),
        is_gaze_point=gaze.is_gaze_point[rows].copy(),
        eyes_px=gaze.part.eyes[:, rows].astype(np.float32) if len(gaze.part.eyes) == 2 else None,
        media_name=span.media_name,
        placement=span.placement,
        media_size_px=span.media_size_px,
        end_is_marked=span.end_is_marked,
        onset_from=span.onset_from,
        is_fixation_list=gaze.part.duration_ms is not None,
        calibration_accuracy_deg=_accuracy_deg(gaze.part, span.start_ms),
    )


def _accuracy_deg(part: RawGaze, at_ms: float) -> float | None:
    return next((one.accuracy_deg for one in reversed(part.calibrations) if one.time_ms <= at_ms), None)
