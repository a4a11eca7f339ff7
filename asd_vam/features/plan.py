"""A stimulus's segments under a study's settings and scenes."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from asd_vam.core.errors import InputError
from asd_vam.core.settings import Settings
from asd_vam.features.analysis import Analysis
from asd_vam.features.scenes import Shot
from asd_vam.stimuli.layout import CLEAR_SEAM, Side, Split
from asd_vam.stimuli.records import Scene
from asd_vam.stimuli.segments import split_by_motion, split_to_length


class Stretch(NamedTuple):
    """Frames of one shot with the biological scene on one side."""

    frames: range
    shot: Shot
    biological: Side | None


def plan_segments(analysis: Analysis, settings: Settings, scenes: Sequence[Scene]) -> list[Stretch]:
    stretches = list(find_stretches(analysis, scenes))
    spans, motion, edges_ms = [stretch.frames for stretch in stretches], analysis.relative_motion, analysis.edges_ms
    if settings.motion_threshold is None:
        segments = split_to_length(spans, motion, edges_ms, settings.segment_ms)
    else:
        segments = split_by_motion(spans, motion, edges_ms, settings.motion_threshold)
    owners = np.searchsorted([span.stop for span in spans], [segment.start for segment in segments], "right")
    return [stretches[owner]._replace(frames=segment) for segment, owner in zip(segments, owners, strict=True)]


def find_stretches(analysis: Analysis, scenes: Sequence[Scene]) -> Iterator[Stretch]:
    """The shots, cut where the study's `scenes` change. Given scenes replace all that were found."""
    if not scenes:
        yield from (Stretch(shot.frames, shot, shot.biological) for shot in analysis.shots)
        return
    layouts = [(scene.biological, scene.division) if scene else (None, None) for scene in _by_frame(analysis, scenes)]
    for shot in analysis.shots:
        for (side, division), run in groupby(shot.frames, layouts.__getitem__):
            frames = list(run)
            divided = _divided(shot, side, division, analysis) if side and division else shot
            yield Stretch(range(frames[0], frames[-1] + 1), divided, side)


def _divided(shot: Shot, side: Side, division: tuple[float, float], analysis: Analysis) -> Shot:
    """A given division is in shares of the frame, and a split in shares of the picture inside the black bars."""
    axis, area = int(side in ("top", "bottom")), analysis.picture_area
    first_end, second_start = np.clip(
        (np.array(division) * analysis.source.whole[2 + axis] - area[axis]) / area[2 + axis], 0.01, 0.99
    )
    split = Split(side_by_side=not axis, first_end=first_end, second_start=second_start, strength=CLEAR_SEAM)
    return shot.model_copy(update={"splits": (shot.splits[0], split) if axis else (split, shot.splits[1])})


def _by_frame(analysis: Analysis, scenes: Sequence[Scene]) -> list[Scene | None]:
    path, duration_ms = analysis.source.path, analysis.source.media.duration_ms
    if duration_ms is None:
        if len({scene.biological for scene in scenes}) > 1:
            raise InputError(f"{path}: a still picture has one biological side, and its scenes name several. Keep one.")
        return [scenes[0]]
    for before, after in pairwise(sorted(scenes, key=lambda scene: scene.start_ms)):
        if after.start_ms < before.end_ms:
            raise InputError(
                f"{path}: the scenes from {before.start_ms:g} and {after.start_ms:g} ms overlap. Mend their times."
            )
    middles_ms = (analysis.edges_ms[:-1] + analysis.edges_ms[1:]) / 2
    shown: list[Scene | None] = [None] * len(middles_ms)
    for scene in scenes:
        first, stop = np.searchsorted(middles_ms, [scene.start_ms, scene.end_ms])
        if stop <= first:
            raise InputError(
                f"{path}: the scene from {scene.start_ms:g} to {scene.end_ms:g} ms holds no frame of the video's "
                f"{duration_ms:g} ms. Give its start and end in milliseconds."
            )
        shown[first:stop] = [scene] * (stop - first)
    return shown
