"""Whose recordings are whose. All recordings under one id are one child's, and get one result."""

from collections import Counter
from collections.abc import Iterable, Sequence

from asd_vam.clinic.viewings import rejoined
from asd_vam.core.errors import CodedError
from asd_vam.core.language import Language, message
from asd_vam.model.model import Model
from asd_vam.recordings.recording import Recording
from asd_vam.screening.result import Child, Result
from asd_vam.screening.screen import screen_person
from asd_vam.screening.shown import stimuli_shown
from asd_vam.study.duplicates import MixUp, find_mix_ups
from asd_vam.study.participant_identity import participant_key
from asd_vam.study.setup import Setup


def by_child(recordings: Iterable[Recording]) -> dict[str, list[Recording]]:
    children: dict[str, list[Recording]] = {}
    for recording in recordings:
        children.setdefault(participant_key(recording.participant), []).append(recording)
    return children


def strays(model: Model, recordings: Sequence[Recording]) -> list[Recording]:
    """A child's recordings of other stimuli, where the rest can be screened without them."""
    others = [recording for recording in recordings if not stimuli_shown(model.info, recording)]
    return others if len(others) < len(recordings) else []


def stray_error(recording: Recording) -> CodedError:
    return CodedError("clinic_stray", recording=recording.place, participant=recording.participant)


def doubts(model: Model, recordings: Sequence[Recording]) -> list[MixUp]:
    """The mix-ups among these recordings. A file for each stimulus is none, though each begin with a calibration."""

    def is_doubtful(found: MixUp) -> bool:
        each = (set(stimuli_shown(model.info, recordings[at]).values()) for at in found.positions)
        shown = Counter(stimulus for stimuli in each for stimulus in stimuli)
        repeats = any(times > 1 and model.info.timelines[stimulus].votes for stimulus, times in shown.items())
        return repeats or found.message.code != "id_on_two_recordings"

    return list(filter(is_doubtful, find_mix_ups(recordings)))


def screen_child(
    model: Model,
    recordings: Sequence[Recording],
    child: Child,
    setup: Setup,
    language: Language,
    mix_ups: Iterable[MixUp],
) -> Result:
    """The one way from `screen` and the page to a result. The child's `mix_ups` stay with it, as notes."""
    unused = strays(model, recordings)
    used = rejoined([recording for recording in recordings if recording not in unused])
    result = screen_person(model, used, child=child, setup=setup, language=language)
    # A report names no other child.
    notes = [message(code) for code in dict.fromkeys(f"clinic_note_{found.message.code}" for found in mix_ups)]
    return result.model_copy(update={"notes": (*notes, *result.notes)})
