"""A composed video's sound. It has one channel, so that it draws the eyes to neither side."""

from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np

from asd_vam.core.errors import InputError
from asd_vam.core.records import Floats
from asd_vam.stimuli.compose.footage import Clip
from asd_vam.stimuli.compose.recipe import CHIMES, CLIPS, SILENCE, Recipe
from asd_vam.stimuli.compose.schedule import Schedule
from asd_vam.stimuli.compose.storyboard import Storyboard
from asd_vam.stimuli.compose.targets import chime
from asd_vam.stimuli.encoding import SOUND_HZ
from asd_vam.stimuli.video import first_frame_s, open_file

# Ours: a track goes on under a target at this share of its level. Every change of level takes this long, or it clicks.
_UNDER_TARGETS, _RAMP_S = 0.2, 0.02
# Timestamps are rounded. Only a longer jump is a gap in the sound.
_GAP_S = 0.03


def sound_track(recipe: Recipe, board: Storyboard, schedule: Schedule) -> Floats | None:
    """Samples in -1..1 at SOUND_HZ, as long as the video. None where there is nothing to hear."""
    if recipe.sound == SILENCE or (recipe.sound == CHIMES and not schedule.targets):
        return None
    track = np.zeros(round(schedule.frames / schedule.fps * SOUND_HZ), np.float32)

    def during(frames: range) -> Floats:
        return track[round(frames.start / schedule.fps * SOUND_HZ) : round(frames.stop / schedule.fps * SOUND_HZ)]

    if recipe.sound == CLIPS:
        for take, span in zip(board.takes, schedule.takes, strict=True):
            if isinstance(take.social, Clip):
                path, part = take.social.source.path, during(span)
                heard = read_sound(path, len(part), first_frame_s(path) + float(take.social_times_s[0]))
                part[: len(heard)] = heard
                soften_ends(part, 0)
        if not track.any():
            raise InputError("The recipe says `sound: clips`, and no social clip has sound. Remove that line.")
    elif board.sound_file:
        part = during(range(schedule.takes[0].start, schedule.takes[-1].stop))
        heard = read_sound(board.sound_file, len(part))
        if not heard.any():
            raise InputError(f"{board.sound_file}: holds no sound. Give a sound file, such as WAV or MP3.")
        part[:] = np.resize(soften_ends(heard, 0), len(part))
        soften_ends(part, 0)
        for span, _ in schedule.targets:
            under = during(span)
            under *= soften_ends(np.ones_like(under), 1 / _UNDER_TARGETS) * _UNDER_TARGETS
    longest = max((len(during(span)) for span, _ in schedule.targets), default=0)
    getter = _getter_sound(board, longest)
    for number, (span, _) in enumerate(schedule.targets):
        notes = soften_ends(getter[: len(during(span))].copy(), 0) if getter.any() else chime(number, SOUND_HZ)
        during(span)[: len(notes)] += notes
    return track.clip(-1, 1, out=track)


def _getter_sound(board: Storyboard, most_samples: int) -> Floats:
    """Empty or silent where the targets have no sound of the lab's."""
    if board.getter_sound_file:
        if not (heard := read_sound(board.getter_sound_file, most_samples)).any():
            raise InputError(f"{board.getter_sound_file}: holds no sound at its start. Give a file such as WAV or MP3.")
        return heard
    if board.getter and board.getter.media.duration_ms:
        return read_sound(board.getter.path, most_samples, first_frame_s(board.getter.path))
    return np.zeros(0, np.float32)


def soften_ends(samples: Floats, outer_gain: float) -> Floats:
    """In place: the gain goes from `outer_gain` at each end to 1 just inside."""
    ramp = np.linspace(outer_gain, 1, min(round(_RAMP_S * SOUND_HZ), len(samples) // 2), dtype=np.float32)
    samples[: len(ramp)] *= ramp
    samples[::-1][: len(ramp)] *= ramp
    return samples


def read_sound(path: Path, most_samples: int, start_s: float | None = None) -> Floats:
    """From `start_s` on the file's own clock, or else from the sound's beginning. Empty for a file without sound."""
    samples, position, end = np.zeros(most_samples, np.float32), None, 0
    for time_s, block in _blocks(path):
        start_s = time_s if start_s is None else start_s
        stamped = round((time_s - start_s) * SOUND_HZ)
        if position is None or stamped - position > _GAP_S * SOUND_HZ:
            position = stamped
        first, end = np.clip([position, position + len(block)], 0, most_samples).tolist()
        samples[first:end] = block[first - position :][: end - first]
        position += len(block)
        if end == most_samples:
            break
    return samples[:end]


def _blocks(path: Path) -> Iterator[tuple[float, Floats]]:
    # Only for whole numbers does FFmpeg keep a mix of channels within range.
    resampler = av.AudioResampler("s16", "mono", SOUND_HZ)
    try:
        with open_file(path, also=("wav", "mp3", "flac", "aac", "aiff")) as container:
            for frame in container.decode(audio=0) if container.streams.audio else ():
                for block in resampler.resample(frame):
                    yield block.time or 0, block.to_ndarray()[0] / np.float32(2**15)
    except (av.FFmpegError, ValueError) as error:
        raise InputError(f"{path}: its sound cannot be read ({error}). Convert it to WAV or MP4.") from error
