"""A reader's rows made into a `Recording`: the same steps for every format."""

from dataclasses import dataclass, replace

import numpy as np

from asd_vam.core.errors import CodedError
from asd_vam.core.geometry import Screen
from asd_vam.core.records import Flags, Floats
from asd_vam.gaze import ivt, quality
from asd_vam.gaze.clock import LONGEST_SAMPLE_MS, inside, sample_interval, spread_bursts
from asd_vam.gaze.coordinates import average
from asd_vam.gaze.names import is_stimulus
from asd_vam.gaze.options import OnsetRule, ReadOptions
from asd_vam.gaze.raw import Sitting, Span, Stretch
from asd_vam.gaze.recording import Recording, Showing
from asd_vam.gaze.spans import ruled_spans

# Under 50 Hz a saccade fits between two samples. A "50 Hz" tracker can measure a little less.
_CLASSIFIABLE_HZ = 48
# Webcams reach down to about 5 Hz and EyeLink up to 2000 Hz. Outside that, the unit of time is wrong.
_RATE_RANGE_HZ = (4, 2500)
_MEDIAN_FIXATION_RANGE_MS = (5, 60_000)


@dataclass(frozen=True)
class Source:
    file_name: str
    file_sha256: str
    stem: str
    format: str
    tracker: str | None


@dataclass(frozen=True, eq=False)
class _Gaze:
    """A stretch, weighted and classified."""

    stretch: Stretch
    points_px: Floats
    weight_ms: Floats
    is_gaze_point: Flags

    @property
    def periods(self) -> Floats:
        """(period, start and end). A period ends with its last row at the latest, if it has no end of its own."""
        time_ms = self.stretch.time_ms
        periods = np.array(self.stretch.periods or [(time_ms[0], np.inf)], float)
        return np.where(np.isinf(periods), (time_ms + self.weight_ms).max(), periods)


def assemble(sitting: Sitting, source: Source, options: ReadOptions) -> Recording:
    stretches = [_in_order(stretch) for stretch in sitting.stretches if len(stretch.time_ms)]
    has_samples = all(stretch.duration_ms is None for stretch in stretches)
    if not has_samples:
        _check_durations(stretches, source)
    interval_ms = _interval_ms(stretches, source) if has_samples else None
    can_classify = interval_ms is not None and 1000 / interval_ms >= _CLASSIFIABLE_HZ
    parts = [_weigh(stretch, interval_ms or 0, can_classify, options.screen) for stretch in stretches]
    return Recording(
        participant=sitting.participant or source.stem,
        name=sitting.name,
        file_name=source.file_name,
        file_sha256=source.file_sha256,
        format=source.format,
        tracker=source.tracker,
        showings=tuple(showing for part in parts for showing in _showings(part, options.onset or OnsetRule())),
        sampling_hz=1000 / interval_ms if interval_ms else sitting.stated_hz,
        tracking_ratio=_tracking_ratio(parts) if has_samples else None,
        vendor_fixations=sitting.vendor_fixations,
        precision_deg=_precision_deg(parts, options.screen) if can_classify and options.screen else None,
        calibration_accuracy_deg=sitting.calibration_accuracy_deg,
        screen_px=sitting.screen_px,
        recorded_on=sitting.recorded_on,
    )


def _in_order(stretch: Stretch) -> Stretch:
    if (np.diff(stretch.time_ms) < 0).any():
        stretch = stretch.take(np.argsort(stretch.time_ms, kind="stable"))
    twins = np.flatnonzero(np.diff(stretch.time_ms) == 0)
    first, second = np.nan_to_num(stretch.eyes[:, twins]), np.nan_to_num(stretch.eyes[:, twins + 1])
    if len(copies := twins[(first == second).all(axis=(0, 2))]):
        stretch = stretch.take(np.delete(np.arange(len(stretch.time_ms)), copies))
    return stretch if stretch.duration_ms is not None else replace(stretch, time_ms=spread_bursts(stretch.time_ms))


def _interval_ms(stretches: list[Stretch], source: Source) -> float | None:
    # NaN between stretches keeps the step from one clock to the next out of it.
    time_ms = np.concatenate([np.append(stretch.time_ms, np.nan) for stretch in stretches])
    is_valid = np.concatenate([np.append(~np.isnan(s.eyes[..., 0]).all(axis=0), False) for s in stretches])
    interval_ms = sample_interval(time_ms, is_valid)
    if interval_ms and not _RATE_RANGE_HZ[0] <= 1000 / interval_ms <= _RATE_RANGE_HZ[1]:
        raise CodedError("rate_impossible", file=source.file_name, hz=1000 / interval_ms)
    return interval_ms


def _check_durations(stretches: list[Stretch], source: Source) -> None:
    durations_ms = np.concatenate([s.duration_ms for s in stretches if s.duration_ms is not None])
    median_ms = float(np.median(durations_ms))
    if not _MEDIAN_FIXATION_RANGE_MS[0] <= median_ms <= _MEDIAN_FIXATION_RANGE_MS[1]:
        raise CodedError("durations_impossible", file=source.file_name, median_ms=median_ms)


def _weigh(stretch: Stretch, interval_ms: float, can_classify: bool, screen: Screen | None) -> _Gaze:
    points_px = average(stretch.eyes)
    is_gaze_point = ~np.isnan(points_px[:, 0])
    if stretch.duration_ms is not None:
        return _Gaze(stretch, points_px, stretch.duration_ms.clip(min=0), is_gaze_point)
    if can_classify and stretch.in_fixation is not None:
        is_gaze_point &= stretch.in_fixation
    elif can_classify and screen:
        is_gaze_point &= ivt.in_fixation(stretch.time_ms, stretch.eyes, screen, interval_ms)
    return _Gaze(stretch, points_px, quality.sample_weights_ms(stretch.time_ms, interval_ms), is_gaze_point)


def _tracking_ratio(parts: list[_Gaze]) -> float:
    tracked_ms = recorded_ms = 0.0
    for part in parts:
        time_ms, (starts_ms, ends_ms) = part.stretch.time_ms, part.periods.T
        own_end_ms = ends_ms[(np.searchsorted(starts_ms, time_ms, "right") - 1).clip(min=0)]
        counts = ~np.isnan(part.points_px[:, 0]) & inside(time_ms, starts_ms, ends_ms)
        tracked_ms += np.minimum(part.weight_ms, own_end_ms - time_ms)[counts].clip(min=0).sum()
        recorded_ms += (ends_ms - starts_ms).clip(min=0).sum()
    return min(1.0, float(tracked_ms / recorded_ms)) if recorded_ms else 0.0


def _precision_deg(parts: list[_Gaze], screen: Screen) -> float | None:
    steps_deg = [quality.fixation_steps_deg(part.points_px, part.is_gaze_point, screen) for part in parts]
    return quality.precision_deg(np.concatenate(steps_deg))


def _showings(gaze: _Gaze, rule: OnsetRule) -> list[Showing]:
    time_ms, periods = gaze.stretch.time_ms, gaze.periods
    showings = []
    for span in ruled_spans(gaze.stretch, rule, float(periods[0, 0])):
        if np.isinf(span.end_ms):
            span = replace(span, end_ms=float(periods[:, 1].max()))
        # A file can end on the next stimulus's start mark.
        was_recorded = span.start_ms <= time_ms[-1] or span.end_ms - span.start_ms > LONGEST_SAMPLE_MS
        if is_stimulus(span.stimulus) and span.end_ms > span.start_ms and was_recorded:
            showings.append(_showing(gaze, span))
    return showings


def _showing(gaze: _Gaze, span: Span) -> Showing:
    first, stop = np.searchsorted(gaze.stretch.time_ms, (span.start_ms, span.end_ms))
    # A fixation that straddles the onset counts from there.
    if gaze.stretch.duration_ms is not None and first:
        first -= gaze.stretch.time_ms[first - 1] + gaze.weight_ms[first - 1] > span.start_ms
    rows, duration_ms = slice(first, stop), round(span.end_ms - span.start_ms, 4)
    time_ms = (gaze.stretch.time_ms[rows] - span.start_ms).round(4)
    end_ms = np.minimum(time_ms + gaze.weight_ms[rows], duration_ms)
    return Showing(
        stimulus=span.stimulus,
        duration_ms=duration_ms,
        time_ms=time_ms.clip(min=0),
        weight_ms=(end_ms - time_ms.clip(min=0)).round(4),
        x_px=gaze.points_px[rows, 0].copy(),
        y_px=gaze.points_px[rows, 1].copy(),
        is_gaze_point=gaze.is_gaze_point[rows].copy(),
        eyes_px=gaze.stretch.eyes[:, rows].astype(np.float32) if len(gaze.stretch.eyes) == 2 else None,
        media_name=span.media_name,
        placement=span.placement,
        media_size_px=span.media_size_px,
        end_is_marked=span.end_is_marked,
    )
