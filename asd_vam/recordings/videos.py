"""Videos that an EyeLink export places inside its trials, by their frames or by an interest period.

`!V VFRAME number left top file` is sent as each frame is drawn (SR Research's video example for PsychoPy); some
scripts add `resize width height`.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from asd_vam.core.geometry import Rect
from asd_vam.core.records import Floats
from asd_vam.recordings.names import is_media_file, stimulus_key
from asd_vam.recordings.options import OnsetRule
from asd_vam.recordings.raw import Mark, Span

_NUMBER = r"\s+(-?\d{1,9}(?:\.\d+)?)"
_VFRAME = re.compile(rf"(?:-?\d+ )?!V VFRAME{_NUMBER * 3}\s+(.+?)(?:\s+resize{_NUMBER * 2})?", re.IGNORECASE)
# With fewer, the script marks the start alone, and the last message is not the video's end.
_EVERY_FRAME = 10


def videos_from_messages(marks: Sequence[Mark]) -> tuple[Span, ...]:
    frames = sorted(
        ((mark.time_ms, match) for mark in marks if (match := _VFRAME.fullmatch(mark.text))), key=lambda frame: frame[0]
    )
    # Two videos side by side take turns, so each file and place is followed on its own.
    plays: list[list[tuple[float, re.Match[str]]]] = []
    playing: dict[tuple[str, ...], int] = {}
    for frame in frames:
        key = frame[1].group(2, 3, 4)
        earlier = plays[playing[key]][-1] if key in playing else None
        # A frame can be drawn twice running, but not a second apart.
        if earlier is None or float(frame[1][1]) < float(earlier[1][1]) + (frame[0] - earlier[0] > 1000):
            playing[key] = len(plays)
            plays.append([])
        plays[playing[key]].append(frame)
    return tuple(_played(np.array([(at_ms, float(match[1])) for at_ms, match in play]), play[0][1]) for play in plays)


def _played(frames: Floats, message: re.Match[str]) -> Span:
    time_ms, numbers = frames.T
    left, top = float(message[2]), float(message[3])
    span = video_at_frames(re.split(r"[/\\]", message[4])[-1], time_ms, numbers)
    if numbers[-1] - numbers[0] >= _EVERY_FRAME and len(numbers) > (numbers[-1] - numbers[0]) / 2:
        span = replace(span, end_ms=float(time_ms[-1]) + _frame_ms(time_ms, numbers), end_is_marked=True)
    if message[5] and min(float(message[5]), float(message[6])) > 0:
        return replace(span, placement=Rect(left, top, float(message[5]), float(message[6])))
    # Scripts that fill the screen, or do not care, write 0 0.
    return replace(span, corner_px=(left, top)) if left or top else span


def video_at_frames(name: str, time_ms: Floats, numbers: Floats) -> Span:
    """From the times at which some frames were up. The first frame is 1, or 0."""
    start_ms = float(time_ms[0] - max(0, numbers[0] - 1) * _frame_ms(time_ms, numbers))
    is_placed = numbers[0] <= 1 or numbers[-1] > numbers[0]
    return Span(name, start_ms, np.inf, media_name=name or None, onset_from="mark" if is_placed else "first_look")


def _frame_ms(time_ms: Floats, numbers: Floats) -> float:
    return float((time_ms[-1] - time_ms[0]) / (numbers[-1] - numbers[0])) if numbers[-1] > numbers[0] else 0.0


def with_videos(trials: list[Span], videos: Sequence[Span], rule: OnsetRule) -> list[Span]:
    """A trial with one video keeps the name that it was given. With several, each is a showing of its own name."""
    spans = []
    for opens_ms, trial in zip([-np.inf, *(trial.end_ms for trial in trials)], trials, strict=False):
        within = [
            video for video in videos if opens_ms <= video.start_ms < trial.end_ms and video.end_ms > trial.start_ms
        ]
        if not within:
            spans.append(trial)
        elif rule.pattern:
            video = min(within, key=lambda video: abs(video.start_ms - trial.start_ms))
            is_same = _may_be(trial, video) and abs(video.start_ms - trial.start_ms) < 1000
            placed = replace(_as_trial(video, trial), start_ms=trial.start_ms, onset_from="mark")
            spans.append(placed if is_same else trial)
        elif len(within) == 1 and _may_be(trial, within[0]):
            video = _as_trial(within[0], trial)
            # An offset that covers most of the video's delay was measured from the trial's start.
            is_counted = 0 < video.start_ms - trial.start_ms < 2 * rule.offset_ms
            spans.append(replace(video, start_ms=trial.start_ms) if is_counted else video)
        else:
            for video, next_ms in zip(within, [*(later.start_ms for later in within[1:]), np.inf], strict=True):
                end_ms = min(trial.end_ms, video.end_ms if video.end_is_marked else next_ms)
                spans.append(replace(video, end_ms=end_ms))
            played = {stimulus_key(video.stimulus) for video in within}
            if not trial.is_unnamed and stimulus_key(trial.stimulus) not in played:
                spans.append(trial)
    return spans


def _may_be(trial: Span, video: Span) -> bool:
    """A trial named after another media file only opens with this video, to draw the child's gaze."""
    differ = stimulus_key(trial.stimulus) != stimulus_key(video.stimulus)
    return not (differ and video.stimulus and is_media_file(trial.stimulus))


def _as_trial(video: Span, trial: Span) -> Span:
    name = video.stimulus if trial.is_unnamed and video.stimulus else trial.stimulus
    return replace(video, stimulus=name, end_ms=min(video.end_ms, trial.end_ms))
