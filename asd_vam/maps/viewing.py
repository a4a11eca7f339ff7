"""Showings matched to stimuli, and their gaze points put into the stimulus's own time and space."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from asd_vam.core.errors import CodedError
from asd_vam.core.records import Floats
from asd_vam.gaze.names import stimulus_key
from asd_vam.gaze.onsets import check_onset
from asd_vam.gaze.recording import Recording, Showing
from asd_vam.maps.timeline import Timeline, picture_on_screen
from asd_vam.study.placement import placement_of
from asd_vam.study.setup import Setup

# Enough gaze (ours; see docs/method.md).
NEEDED_TRACKED_MS = 10_000
NEEDED_TRACKED_SHARE = 0.25
# A player may start late or linger, so a video's showing may outlast it by this much.
OVERRUN_MS, OVERRUN_SHARE = 1500, 0.05
SHAPE_TOLERANCE = 0.02
# Faster samples are averaged to this step, and longer rows are cut to it, so that no tracker's rate matters.
POINT_MS = 20
LONGEST_POINT_MS = 50


@dataclass(frozen=True, eq=False)
class Viewing:
    """The one showing of a stimulus that counts."""

    stimulus: int
    showing_number: int
    showings: int
    shown_ms: float
    tracked_ms: float
    size_deg: tuple[float, float]
    time_ms: Floats
    """The middle of each gaze point, less the reaction time."""
    weight_ms: Floats
    x: Floats
    """0..1 across the maps; outside that, gaze is off the stimulus."""
    y: Floats


def needed_tracked_ms(length_ms: float, shown_ms: float) -> float:
    return max(min(NEEDED_TRACKED_MS, length_ms / 2), NEEDED_TRACKED_SHARE * shown_ms)


class StimulusNames:
    """Finds which stimulus a showing is, by its label first and its media file second."""

    def __init__(self, names: Sequence[Sequence[str]]) -> None:
        self._index = {stimulus_key(name): index for index, own in enumerate(names) for name in own}

    def find(self, showing: Showing) -> int | None:
        keys = (stimulus_key(name) for name in (showing.stimulus, showing.media_name) if name)
        return next((self._index[key] for key in keys if key in self._index), None)


def view(recordings: Sequence[tuple[Recording, Setup]], timelines: Sequence[Timeline]) -> tuple[Viewing, ...]:
    """One viewing per stimulus that was shown, in the order shown. Of repeats, the first adequate one counts."""
    names = StimulusNames([(timeline.name, *timeline.aliases) for timeline in timelines])
    candidates: dict[int, list[tuple[Showing, Setup]]] = {}
    for recording, setup in recordings:
        for showing in recording.showings:
            if (index := names.find(showing)) is not None and showing.duration_ms > 0:
                _check_same_media(showing, timelines[index], recording)
                candidates.setdefault(index, []).append((showing, setup))
    return tuple(_first_adequate(index, timelines[index], repeats) for index, repeats in candidates.items())


def _check_same_media(showing: Showing, timeline: Timeline, recording: Recording) -> None:
    media = timeline.media
    if media is None:
        return
    where = {"file": recording.file_name, "participant": recording.participant, "stimulus": showing.stimulus}
    if showing.media_size_px and showing.media_size_px != media.stored_size_px:
        width, height = showing.media_size_px
        if abs(width * media.height_px - height * media.width_px) > SHAPE_TOLERANCE * height * media.width_px:
            expected = f"{media.width_px} x {media.height_px}"
            raise CodedError("wrong_shape", found=f"{width} x {height}", expected=expected, **where)
    length_ms = media.duration_ms
    if length_ms is None:
        return
    slack_ms = max(OVERRUN_MS, OVERRUN_SHARE * length_ms)
    check_onset(recording, showing, length_ms, slack_ms)
    if showing.end_is_marked and showing.duration_ms > length_ms + slack_ms:
        raise CodedError("wrong_length", found_s=showing.duration_ms / 1000, expected_s=length_ms / 1000, **where)


def _first_adequate(index: int, timeline: Timeline, repeats: Sequence[tuple[Showing, Setup]]) -> Viewing:
    shown = [min(showing.duration_ms, timeline.duration_ms) for showing, _ in repeats]
    tracked = [_tracked_ms(showing, shown_ms) for (showing, _), shown_ms in zip(repeats, shown, strict=True)]
    adequate = (n for n, ms in enumerate(tracked) if ms >= needed_tracked_ms(timeline.duration_ms, shown[n]))
    chosen = next(adequate, int(np.argmax(tracked)))
    showing, setup = repeats[chosen]
    placement = placement_of(showing, setup.placement or timeline.placement, setup.screen, timeline.media)
    area = picture_on_screen(timeline, placement, setup.screen)
    px_per_degree_x, px_per_degree_y = setup.screen.px_per_degree
    # A video that started late runs on past its length; removing that lag brings these points back.
    time_ms, weight_ms, x_px, y_px = _points(showing, timeline.duration_ms + OVERRUN_MS * timeline.is_moving)
    return Viewing(
        stimulus=index,
        showing_number=chosen + 1,
        showings=len(repeats),
        shown_ms=shown[chosen],
        tracked_ms=tracked[chosen],
        size_deg=(area.width / px_per_degree_x, area.height / px_per_degree_y),
        time_ms=time_ms - timeline.reaction_ms,
        weight_ms=weight_ms,
        x=(x_px - area.left) / area.width,
        y=(y_px - area.top) / area.height,
    )


def _row_bounds_ms(showing: Showing, end_ms: float) -> tuple[Floats, Floats]:
    return np.clip(showing.time_ms, 0, end_ms), np.clip(showing.time_ms + showing.weight_ms, 0, end_ms)


def _tracked_ms(showing: Showing, shown_ms: float) -> float:
    starts, ends = _row_bounds_ms(showing, shown_ms)
    return min(float((ends - starts)[np.isfinite(showing.x_px)].sum()), shown_ms)


def _points(showing: Showing, end_ms: float) -> tuple[Floats, Floats, Floats, Floats]:
    starts, ends = _row_bounds_ms(showing, end_ms)
    rows = np.flatnonzero(showing.is_gaze_point & (ends > starts))
    pieces = np.ceil((ends - starts)[rows] / LONGEST_POINT_MS).astype(int)
    piece_number = np.arange(pieces.sum()) - np.repeat(pieces.cumsum() - pieces, pieces)
    weight_ms = np.repeat((ends - starts)[rows] / pieces, pieces)
    rows = np.repeat(rows, pieces)
    time_ms = starts[rows] + (piece_number + 0.5) * weight_ms
    _, point = np.unique(time_ms // POINT_MS, return_inverse=True)
    point_ms = np.bincount(point, weight_ms).astype(float)

    def mean(values: Floats) -> Floats:
        return np.asarray(np.bincount(point, values * weight_ms) / point_ms)

    return mean(time_ms), point_ms, mean(showing.x_px[rows]), mean(showing.y_px[rows])
