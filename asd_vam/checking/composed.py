"""A study's targets against those that a composed video names in its own comment."""

from collections.abc import Iterator, Sequence

from asd_vam.checking.findings import Problem, warning
from asd_vam.gaze.timeline import Timeline
from asd_vam.stimuli.media import Source
from asd_vam.stimuli.records import description_path
from asd_vam.stimuli.target_frames import target_spans
from asd_vam.study.study import Study


def check_composed(study: Study, timelines: Sequence[Timeline]) -> Iterator[Problem]:
    for item, timeline in zip(study.stimuli, timelines, strict=True):
        if not (item.file and timeline.media):
            continue
        video = Source(study.file(item.file), timeline.media)
        own, remedy = target_spans(video, ()), f"Copy `targets` and `scenes` from {description_path(video.path).name}."
        if own and not item.targets:
            yield warning(
                f"{item.file} shows {len(own)} targets, but the study lists none, so no child's calibration is "
                f"measured. {remedy}"
            )
        elif own and target_spans(video, item.targets) != own:
            yield warning(
                f"The study gives '{item.name}' targets at other times than {item.file} shows them. Check that this is "
                f"the video that the children saw, and not one composed later. If it is: {remedy}"
            )
