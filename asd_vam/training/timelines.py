"""A study's stimuli as timelines, with their features where they have a file."""

import logging
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from asd_vam.core.errors import InputError
from asd_vam.core.geometry import Rect, Screen
from asd_vam.core.settings import Settings
from asd_vam.features.extract import Request, extract_many
from asd_vam.features.records import StimulusFeatures
from asd_vam.gaze.showings import StimulusNames
from asd_vam.gaze.timeline import Timeline
from asd_vam.stimuli.media import probe
from asd_vam.stimuli.records import Segment
from asd_vam.study.idle_entries import idle_length
from asd_vam.study.participant import Participant
from asd_vam.study.placement import media_on_screen
from asd_vam.study.study import Stimulus, Study
from asd_vam.training.drawings import study_drawings

# As fine as the features' grid.
GRID_CELLS = 88
MAX_SEGMENTS = 20_000
_log = logging.getLogger(__name__)


def study_features(study: Study, settings: Settings, jobs: int) -> list[StimulusFeatures | None]:
    requests = [
        Request(
            study.file(item.file),
            item.scenes,
            {name: study.file(file) for name, file in item.masks.items()},
            item.targets,
            drawings,
        )
        for item, drawings in zip(study.stimuli, study_drawings(study), strict=True)
        if item.file and item.votes
    ]
    extracted = iter(extract_many(requests, settings, jobs))
    return [next(extracted) if item.file and item.votes else None for item in study.stimuli]


def study_timelines(
    study: Study, participants: Sequence[Participant], features: Sequence[StimulusFeatures | None], reaction_ms: float
) -> tuple[Timeline, ...]:
    names = StimulusNames([(item.name, *item.aliases) for item in study.stimuli])
    shown_ms: dict[int | None, list[float]] = {}
    recordings = [pair for participant in participants for pair in participant.recordings]
    for recording, _ in recordings:
        for showing in recording.showings:
            shown_ms.setdefault(names.find(showing), []).append(showing.duration_ms)
    timelines = tuple(
        _timeline(study, item, extracted, shown_ms.get(index, []), recordings[0][1].screen, reaction_ms)
        for index, (item, extracted) in enumerate(zip(study.stimuli, features, strict=True))
    )
    if any(item.keep is not None for item in study.stimuli) and not any(timeline.voting_ms() for timeline in timelines):
        raise InputError(f"{study.path}: `keep` leaves no time that can vote. Keep a span outside the targets.")
    if (segments := sum(len(timeline.segments) for timeline in timelines)) > MAX_SEGMENTS:
        raise InputError(f"{study.path}: {segments} segments; the limit is {MAX_SEGMENTS}. Raise segment_ms.")
    return timelines


def _timeline(
    study: Study,
    item: Stimulus,
    features: StimulusFeatures | None,
    shown_ms: Sequence[float],
    screen: Screen,
    reaction_ms: float,
) -> Timeline:
    # A stimulus that never votes needs no features, but its targets are placed with its file.
    media = features.media if features else probe(study.file(item.file)) if item.file and not item.votes else None
    video_ms = media.duration_ms if media else None
    if idle := idle_length(item, video_ms):
        if idle.is_error:
            raise InputError(f"{study.path}: {idle.text}")
        _log.warning("%s: %s", study.path, idle.text)
    duration_ms = video_ms or item.duration_ms or (float(np.median(shown_ms)) if shown_ms else 0)
    if not duration_ms:
        raise InputError(
            f"{study.path}: no recording shows '{item.name}', so its length is unknown. "
            f"Check its name, give its duration_ms, or remove it."
        )
    if late := [target for target in item.targets if target.start_ms >= duration_ms]:
        raise InputError(
            f"{study.path}: a target of '{item.name}' starts at {late[0].start_ms:.0f} ms, after its end "
            f"({duration_ms:.0f} ms). Give times from the stimulus's own start."
        )
    if item.keep and item.keep[-1][0] >= duration_ms:
        raise InputError(
            f"{study.path}: a span under `keep` of '{item.name}' starts at {item.keep[-1][0]:.0f} ms, after its end "
            f"({duration_ms:.0f} ms). Give times from the stimulus's own start."
        )
    if features is None:
        area = media_on_screen(item.placement, screen, *(item.size_px or (screen.width_px, screen.height_px)))
        scale = GRID_CELLS / max(area.width, area.height)
        grid = max(round(area.height * scale), 1), max(round(area.width * scale), 1)
        starts = np.arange(0, duration_ms, item.segment_ms or duration_ms)
        spans = list(pairwise([*starts, duration_ms]))
        segments = tuple(Segment(start_ms=start, end_ms=end) for start, end in spans)
    else:
        grid = features.maps.shape[1], features.maps.shape[2]
        segments = features.segments if video_ms else (Segment(start_ms=0, end_ms=duration_ms),)
    return Timeline(
        name=item.name,
        aliases=item.aliases,
        placement=item.placement,
        media=media,
        size_px=item.size_px,
        picture_area=features.picture_area if features else media and Rect(0, 0, media.width_px, media.height_px),
        duration_ms=duration_ms,
        reaction_ms=reaction_ms if video_ms else 0,
        segments=segments,
        grid=grid,
        targets=item.targets,
        votes=item.votes,
        keep=item.keep,
    )
