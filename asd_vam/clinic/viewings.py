"""Two children under one id in a plain table read as one recording. It is parted where the stimuli begin again."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from asd_vam.model.model import Model
from asd_vam.recordings.readers.catalogue import GAZE_TABLE, MAPPED_TABLE
from asd_vam.recordings.recording import Recording, Showing
from asd_vam.screening.shown import stimuli_shown


@dataclass(frozen=True, eq=False, kw_only=True)
class _Viewing(Recording):
    """One pass through the stimuli."""

    whole: Recording
    viewings_in_whole: int


def viewings_of(model: Model, recording: Recording) -> list[Recording]:
    """A tracker's own export says where each recording ends, so it is never parted."""
    shown = stimuli_shown(model.info, recording) if recording.format in (GAZE_TABLE, MAPPED_TABLE) else {}
    voting = {showing: stimulus for showing, stimulus in shown.items() if model.info.timelines[stimulus].votes}
    count = max(Counter(voting.values()).values(), default=1)
    if count == 1:
        return [recording]
    passes = _one_after_another(recording.showings, voting)
    if len(passes) > count:
        passes = _sorted_by_stimulus(recording.showings, count)
    whole = _Viewing(**vars(recording), whole=recording, viewings_in_whole=len(passes))
    return [
        replace(whole, name=f"{recording.name} #{number}".strip(), showings=tuple(showings))
        for number, showings in enumerate(passes, 1)
    ]


def rejoined(recordings: Sequence[Recording]) -> list[Recording]:
    """Viewings that all stayed with one child are screened as they were read, as validation does."""
    present = Counter(part.whole for part in recordings if isinstance(part, _Viewing))
    joined = (
        part.whole if isinstance(part, _Viewing) and present[part.whole] == part.viewings_in_whole else part
        for part in recordings
    )
    return list(dict.fromkeys(joined))


def _one_after_another(showings: Sequence[Showing], voting: Mapping[Showing, int]) -> list[Sequence[Showing]]:
    """What comes before the first stimulus, such as a calibration, comes before it in each later pass too."""
    places = [place for place, showing in enumerate(showings) if showing in voting]
    opening = {showing.stimulus for showing in showings[: places[0]]}
    starts, seen = [0], set[int]()
    for place in places:
        if (stimulus := voting[showings[place]]) in seen:
            start = place
            while place - start < places[0] and showings[start - 1].stimulus in opening:
                start -= 1
            starts.append(start)
            seen.clear()
        seen.add(stimulus)
    return [showings[start:stop] for start, stop in zip(starts, [*starts[1:], None], strict=True)]


def _sorted_by_stimulus(showings: Sequence[Showing], count: int) -> list[Sequence[Showing]]:
    """The second showing of each stimulus is the second pass's."""
    passes: list[list[Showing]] = [[] for _ in range(count)]
    seen, shown = Counter[str](), Counter(showing.stimulus for showing in showings)
    for showing in showings:
        passes[seen[showing.stimulus] * count // shown[showing.stimulus]].append(showing)
        seen[showing.stimulus] += 1
    return [*filter(None, passes)]
