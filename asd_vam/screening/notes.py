"""What a reader must know beside a result: how this recording differs from the cohort's."""

from collections.abc import Iterator, Sequence

from asd_vam.core.errors import listing
from asd_vam.core.language import Message, message
from asd_vam.gaze.recording import Recording
from asd_vam.maps.viewing import Viewing
from asd_vam.model.model import ModelInfo
from asd_vam.screening.evidence import Reading
from asd_vam.screening.gate import MAX_LAG_MS, meets_thesis_rule
from asd_vam.screening.result import Child
from asd_vam.screening.watch import Watch
from asd_vam.study.duplicates import gaze_digest

# Ours: differences smaller than these are the ordinary ones between two sittings.
RATE_TOLERANCE = 0.1
SIZE_TOLERANCE = 0.1
WHOLE_SHARE = 0.9
NOTABLE_LAG_MS = 250
NAMES_IN_A_NOTE = 3


def notes_on(
    info: ModelInfo, child: Child, recording: Recording, viewings: Sequence[Viewing], watch: Watch, reading: Reading
) -> tuple[Message, ...]:
    notes = []
    if gaze_digest(recording) in info.training_digests:
        notes.append(message("in_training"))
    if child.age_years is None:
        notes.append(message("age_missing"))
    if info.cohort.age_range_years is None:
        notes.append(message("cohort_ages_unknown"))
    if not meets_thesis_rule(watch):
        notes.append(message("tracking_under_80", percent=100 * watch.tracked_ms / watch.shown_ms))
    if (lag_ms := abs(reading.lag_ms - info.usual_lag_ms)) >= NOTABLE_LAG_MS and abs(reading.lag_ms) <= MAX_LAG_MS:
        notes.append(message("lag_removed", lag_s=lag_ms / 1000))
    return *notes, *_equipment(info, recording, viewings), *_showings(info, viewings)


def _equipment(info: ModelInfo, recording: Recording, viewings: Sequence[Viewing]) -> Iterator[Message]:
    cohort = info.cohort
    if recording.tracker and cohort.trackers and recording.tracker not in cohort.trackers:
        yield message("other_tracker", found=recording.tracker, cohort=listing(cohort.trackers))
    elif bool(recording.tracker) != bool(cohort.trackers):
        yield message("tracker_unknown")
    if recording.sampling_hz and cohort.sampling_range_hz:
        low, high = cohort.sampling_range_hz
        if not low * (1 - RATE_TOLERANCE) <= recording.sampling_hz <= high * (1 + RATE_TOLERANCE):
            rates = "–".join(dict.fromkeys(f"{rate:.0f}" for rate in (low, high)))
            yield message("other_rate", found_hz=recording.sampling_hz, cohort_hz=rates)
    for viewing in viewings:
        cohort_deg = info.stimulus_width_deg[info.timelines[viewing.stimulus].name]
        if abs(viewing.size_deg[0] / cohort_deg - 1) > SIZE_TOLERANCE:
            yield message("other_size", found_deg=viewing.size_deg[0], cohort_deg=cohort_deg)
            break


def _showings(info: ModelInfo, viewings: Sequence[Viewing]) -> Iterator[Message]:
    shown = {info.timelines[viewing.stimulus].name: viewing for viewing in viewings}
    left_out = [timeline.name for timeline in info.timelines if timeline.name not in shown]
    repeated = [f"{name} ({one.showing_number}/{one.showings})" for name, one in shown.items() if one.showings > 1]
    cut_short = [
        f"{name} ({share:.0%})"
        for name, one in shown.items()
        if (share := one.shown_ms / info.timelines[one.stimulus].duration_ms) < WHOLE_SHARE
    ]
    for code, names in {"repeated_showing": repeated, "cut_short": cut_short, "left_out": left_out}.items():
        if names:
            yield message(code, stimuli=listing(names, NAMES_IN_A_NOTE))
