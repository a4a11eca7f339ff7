"""What each person saw, how well it was recorded, and who will be missing from training."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from asd_vam.checking.findings import PersonQuality, Problem, error, warning
from asd_vam.core.errors import InputError, listing
from asd_vam.gaze.recording import Recording
from asd_vam.maps.timeline import Timeline
from asd_vam.maps.viewing import Viewing, needed_tracked_ms, view
from asd_vam.screening.gate import MAX_OFFSET_DEG, NEEDED_PEOPLE
from asd_vam.screening.watch import watch_of
from asd_vam.study.cohort import Enrolment
from asd_vam.study.participant import Participant
from asd_vam.study.study import Study
from asd_vam.training.experiment import NEEDED_PER_GROUP

# Showings of one stimulus differ by a few frames; this much less is a stop.
_CUT_SHORT_SHARE = 0.8


@dataclass(frozen=True, eq=False)
class Viewer:
    participant: Participant
    recordings: tuple[Recording, ...]
    viewings: tuple[Viewing, ...]
    quality: PersonQuality


def check_viewers(
    study: Study, enrolment: Enrolment, timelines: Sequence[Timeline]
) -> tuple[list[Viewer], list[Problem]]:
    """Everyone who is not excluded and saw a stimulus."""
    participants = [participant for participant in enrolment.participants if not participant.exclude]
    viewers, problems, saw_none = [], [], []
    for participant in (participant for participant in participants if participant.recordings):
        try:
            if viewings := view(participant.recordings, timelines):
                viewers.append(_viewer(participant, viewings, timelines))
            else:
                saw_none.append(participant.id)
        except InputError as cause:
            problems.append(error(cause))
    unrecorded = [participant.id for participant in participants if not participant.recordings]
    remarks = {
        "Recorded but not in the participants table, so left out: {}. Add their rows, or use the same ids in both.": (
            enrolment.unlisted if enrolment.participants else ()
        ),
        "Listed without a readable recording: {}. Add their files, or give a reason under `exclude`.": unrecorded,
        "Shown none of the stimuli, so left out: {}. `asd-vam inspect` lists what a file shows.": saw_none,
        **_remarks_on_showings(viewers, timelines),
    }
    problems += [warning(text.format(listing(ids, 30))) for text, ids in remarks.items() if ids]
    # Small groups that merely follow from a broken table or unreadable files are not named again.
    if enrolment.participants and not enrolment.problems and not _hide_people(problems, participants):
        problems += _group_sizes(study, viewers)
    return viewers, problems


def _hide_people(problems: Sequence[Problem], participants: Sequence[Participant]) -> bool:
    return any(problem.level == "error" for problem in problems) or not all(one.group for one in participants)


def _viewer(person: Participant, viewings: tuple[Viewing, ...], timelines: Sequence[Timeline]) -> Viewer:
    recordings = tuple(recording for recording, _ in person.recordings)
    watch = watch_of(viewings, recordings, len(timelines))
    weight_ms, length_ms = watch.points.weight_ms, sum(timeline.duration_ms for timeline in timelines)
    quality = PersonQuality(
        participant=person.id,
        group=person.group,
        site=person.site,
        stimuli=len(viewings),
        shown_s=watch.shown_ms / 1000,
        tracked_s=watch.tracked_ms / 1000,
        tracking_ratio=watch.tracking_ratio,
        off_stimulus_share=weight_ms[~watch.points.on_stimulus].sum() / weight_ms.sum() if len(weight_ms) else None,
        sampling_hz=min(filter(None, (recording.sampling_hz for recording in recordings)), default=None),
        precision_deg=max(filter(None, (recording.precision_deg for recording in recordings)), default=None),
        calibration_accuracy_deg=watch.calibration_accuracy_deg,
        enough_gaze=watch.tracked_ms >= needed_tracked_ms(length_ms, watch.shown_ms),
    )
    return Viewer(person, recordings, viewings, quality)


def _remarks_on_showings(viewers: Sequence[Viewer], timelines: Sequence[Timeline]) -> dict[str, list[str]]:
    def is_cut_short(viewer: Viewer) -> bool:
        # A table of fixations ends with its last one, which says nothing of the stimulus.
        return viewer.quality.tracking_ratio is not None and any(
            viewing.shown_ms < _CUT_SHORT_SHARE * timelines[viewing.stimulus].duration_ms for viewing in viewer.viewings
        )

    tests: dict[str, Callable[[Viewer], bool]] = {
        "Too little gaze for a result: {}. They will count as inconclusive; record them again if you can.": (
            lambda viewer: not viewer.quality.enough_gaze
        ),
        f"Calibrated to worse than {MAX_OFFSET_DEG:g}°: {{}}. They will count as inconclusive; record them again.": (
            lambda viewer: (viewer.quality.calibration_accuracy_deg or 0) > MAX_OFFSET_DEG
        ),
        "Over half of the gaze is off the stimulus: {}. If they did watch, check `screen` and `placement`.": (
            lambda viewer: (viewer.quality.off_stimulus_share or 0) > 0.5
        ),
        "A stimulus was cut short: {}. The part shown is used; if it was shown whole, check its file and `onset`.": (
            is_cut_short
        ),
        "Shown a stimulus more than once: {}. The first adequate showing counts; remove a recording that should not.": (
            lambda viewer: any(viewing.showings > 1 for viewing in viewer.viewings)
        ),
    }
    return {text: [viewer.participant.id for viewer in viewers if test(viewer)] for text, test in tests.items()}


def _group_sizes(study: Study, viewers: Sequence[Viewer]) -> Iterator[Problem]:
    seen = Counter(viewer.participant.group for viewer in viewers)
    usable = Counter(viewer.participant.group for viewer in viewers if viewer.quality.enough_gaze)
    for group in study.groups.trained:
        if seen[group] < NEEDED_PER_GROUP:
            yield error(
                f"Only {seen[group]} {group} saw a stimulus, and training needs {NEEDED_PER_GROUP}. Add people."
            )
        elif usable[group] < NEEDED_PEOPLE and study.identities:
            yield warning(
                f"Only {usable[group]} {group} have enough gaze. With fewer than {NEEDED_PEOPLE} in a group, a model "
                f"answers only 'inconclusive'. Add people."
            )
