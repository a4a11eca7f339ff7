"""A video cut down to some of its spans, with its targets, its scenes and its sound."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np

from asd_vam.core.records import Floats
from asd_vam.stimuli.compose.sound import read_sound, soften_ends
from asd_vam.stimuli.encoding import SOUND_HZ, write_video
from asd_vam.stimuli.media import Source
from asd_vam.stimuli.picture import Pixels, Size
from asd_vam.stimuli.records import SHORTEST_TARGET_MS, Scene, Target
from asd_vam.stimuli.spans import Spans, merged, overlaps, total_ms
from asd_vam.stimuli.survey import frame_edges_ms
from asd_vam.stimuli.target_frames import targets_comment
from asd_vam.stimuli.video import first_frame_s

Timed = TypeVar("Timed", Scene, Target)


def cut_video(
    source: Source, keep: Spans, scenes: Sequence[Scene], targets: Sequence[Target], out: Path
) -> tuple[tuple[Scene, ...], tuple[Target, ...]]:
    """Writes `out`, and returns the scenes and targets at their new times. Every cut falls between two frames."""
    edges_ms = frame_edges_ms(
        np.array([time_ms for time_ms, _ in source.views(source.whole)]), source.media.duration_ms
    )

    def on_frames(start_ms: float, end_ms: float) -> tuple[float, float]:
        first, stop = (np.abs(edges_ms - time_ms).argmin() for time_ms in (start_ms, end_ms))
        return float(edges_ms[first]), float(edges_ms[stop])

    targets = needed_targets(targets, keep, float(edges_ms[-1]))
    spans = merged(on_frames(*span) for span in (*keep, *((target.start_ms, target.end_ms) for target in targets)))

    def moved(timed: Timed, start_ms: float, end_ms: float) -> Timed:
        times_ms = {"start_ms": _new_ms(spans, start_ms), "end_ms": _new_ms(spans, end_ms)}
        return timed.model_copy(update=times_ms)

    new_scenes = tuple(
        moved(scene, scene.start_ms, scene.end_ms)
        for scene in scenes
        if overlaps(spans, [on_frames(scene.start_ms, scene.end_ms)])
    )
    new_targets = tuple(
        target
        for target in (moved(target, target.start_ms, target.end_ms) for target in targets)
        if target.end_ms - target.start_ms >= SHORTEST_TARGET_MS
    )
    # H.264 needs even sides.
    size = max(source.media.width_px // 2 * 2, 2), max(source.media.height_px // 2 * 2, 2)
    fps = 1000 * (len(edges_ms) - 1) / float(edges_ms[-1])
    frames = _frames(source, size, edges_ms, spans)
    write_video(out, frames, size, fps, _sound(source.path, spans), targets_comment(new_targets))
    return new_scenes, new_targets


def needed_targets(targets: Sequence[Target], keep: Spans, duration_ms: float) -> list[Target]:
    """All, but for one on a middle line that only leads the eyes into a shot of which nothing is kept."""
    needed = []
    for number, target in enumerate(targets, 1):
        shot = target.end_ms, targets[number].start_ms if number < len(targets) else duration_ms
        leads_in = 0.5 in (target.x, target.y) and shot[1] - shot[0] > SHORTEST_TARGET_MS
        if not leads_in or overlaps(keep, [shot]):
            needed.append(target)
    return needed


def _new_ms(spans: Spans, time_ms: float) -> float:
    return round(total_ms(overlaps(spans, [(0, time_ms)])), 3)


def _frames(source: Source, size: Size, edges_ms: Floats, spans: Spans) -> Iterator[tuple[float, Pixels]]:
    wanted = [index for span in spans for index in range(*np.searchsorted(edges_ms, span))]
    for index, (_, pixels) in zip(wanted, source.frames(size, wanted=set(wanted)), strict=False):
        yield _new_ms(spans, edges_ms[index]), pixels


def _sound(path: Path, spans: Spans) -> Floats | None:
    bounds = np.round(np.array(spans) * SOUND_HZ / 1000).astype(int)
    heard = read_sound(path, bounds[-1, 1], first_frame_s(path))
    if not heard.any():
        return None
    heard = np.pad(heard, (0, bounds[-1, 1] - len(heard)))
    return np.concatenate([soften_ends(heard[first:stop], 0) for first, stop in bounds])
