"""A study's stimuli against their files and against the names in the recordings."""

from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import get_close_matches

import numpy as np

from asd_vam.checking.findings import Problem, error, warning
from asd_vam.core.errors import InputError, listing
from asd_vam.core.geometry import Rect
from asd_vam.core.progress import track
from asd_vam.gaze.showings import StimulusNames
from asd_vam.gaze.timeline import Timeline
from asd_vam.recordings.names import stimulus_key
from asd_vam.recordings.recording import Showing
from asd_vam.stimuli.media import LONGEST_MINUTES, Source, probe
from asd_vam.stimuli.records import Media, Segment, description_path
from asd_vam.stimuli.target_frames import target_spans
from asd_vam.study.idle_entries import idle_length
from asd_vam.study.study import Stimulus, Study
from asd_vam.training.drawings import study_drawings


def check_stimuli(study: Study, showings: Sequence[Showing]) -> tuple[list[Timeline], list[Problem]]:
    """Each stimulus as one segment over the whole media, which needs no features."""
    names = StimulusNames([(item.name, *item.aliases) for item in study.stimuli])
    shown_ms: dict[int | None, list[float]] = {}
    unknown: Counter[str] = Counter()
    for showing in showings:
        shown_ms.setdefault(index := names.find(showing), []).append(showing.duration_ms)
        unknown[showing.stimulus] += index is None
    unknown_names = [name for name, count in unknown.most_common() if count]
    timelines: list[Timeline] = []
    problems: list[Problem] = []
    for index, item in track(enumerate(study.stimuli), "Opening stimuli", len(study.stimuli)):
        media = _media(study, item, problems)
        length_ms = (media and media.duration_ms) or item.duration_ms
        if showings and index not in shown_ms:
            is_fatal = not length_ms or shown_ms.keys() == {None}
            problems.append((error if is_fatal else warning)(_never_shown(item, unknown_names)))
        timelines.append(_timeline(item, media, length_ms or float(np.median(shown_ms.get(index, [0])))))
    problems += _region_problems(study) if all(problem.level != "error" for problem in problems) else []
    problems += check_composed(study, timelines)
    if unknown_names:
        problems.append(
            warning(
                f"The recordings also show {listing(unknown_names)}, which the study does not list and so leaves out. "
                f"If one is a stimulus under another name, add it to that stimulus's `aliases`."
            )
        )
    if without_file := [item.name for item in study.stimuli if item.votes and not item.file]:
        problems.append(warning(f"No `file` for {listing(without_file, 5)}. Add it, or use --learner observed."))
    return timelines, problems


def _media(study: Study, item: Stimulus, problems: list[Problem]) -> Media | None:
    found = {}
    for file in filter(None, (item.file, *item.masks.values())):
        try:
            found[file] = probe(study.file(file))
        except (InputError, OSError) as cause:
            problems.append(error(f"Stimulus '{item.name}': {cause}"))
    media = found.get(item.file or "")
    problems += _length_problems(item, media.duration_ms) if media and media.duration_ms else ()
    return media


def _region_problems(study: Study) -> list[Problem]:
    try:
        study_drawings(study)
    except (InputError, OSError) as cause:
        return [error(cause)]
    return []


def _length_problems(item: Stimulus, video_ms: float) -> Iterator[Problem]:
    if video_ms > LONGEST_MINUTES * 60_000:
        yield error(f"{item.file} lasts over {LONGEST_MINUTES} minutes, the limit. Cut it into parts.")
    if idle := idle_length(item, video_ms):
        yield (error if idle.is_error else warning)(idle.text)


def _never_shown(item: Stimulus, unknown_names: list[str]) -> str:
    by_key = {stimulus_key(name): name for name in unknown_names}
    close = get_close_matches(stimulus_key(item.name), by_key, 1)
    hint = f"If it is the one they call '{by_key[close[0]]}', add that" if close else "Add the name that they use"
    return f"No recording shows '{item.name}'. {hint} to its `aliases`, or remove the stimulus."


def _timeline(item: Stimulus, media: Media | None, length_ms: float) -> Timeline:
    return Timeline(
        name=item.name,
        aliases=item.aliases,
        placement=item.placement,
        media=media,
        size_px=item.size_px,
        picture_area=Rect(0, 0, media.width_px, media.height_px) if media else None,
        duration_ms=length_ms,
        segments=(Segment(start_ms=0, end_ms=length_ms),),
        grid=(1, 1),
        targets=item.targets,
        votes=item.votes,
        keep=item.keep,
    )


def check_composed(study: Study, timelines: Sequence[Timeline]) -> Iterator[Problem]:
    """A study's targets against those that a composed video names in its own comment."""
    for item, timeline in zip(study.stimuli, timelines, strict=True):
        if not (item.file and timeline.media):
            continue
        video = Source(study.file(item.file), timeline.media)
        shown, remedy = (
            target_spans(video, ()),
            f"Copy `targets` and `scenes` from {description_path(video.path).name}.",
        )
        if shown and not item.targets:
            yield warning(
                f"{item.file} shows {len(shown)} targets, but the study lists none, so no child's calibration is "
                f"measured. {remedy}"
            )
        elif shown and target_spans(video, item.targets) != shown:
            yield warning(
                f"The study gives '{item.name}' targets at other times than {item.file} shows them. Check that this is "
                f"the video that the children saw, and not one composed later. If it is: {remedy}"
            )
