"""When a video shows a target: as its study says, and as a composed video says of itself in its comment."""

import re
from collections.abc import Sequence

import numpy as np

from asd_vam.core.records import Flags, Floats
from asd_vam.stimuli.media import Source
from asd_vam.stimuli.records import Target
from asd_vam.stimuli.video import video_comment

Spans = tuple[tuple[int, int], ...]
"""Starts and ends in ms, in order."""
_LABEL = "asd-vam targets in ms"


def targets_comment(targets: Sequence[Target]) -> str:
    return " ".join([f"{_LABEL}:", *(f"{a}-{b}" for a, b in _spans(targets))]) if targets else ""


def target_spans(source: Source, given: Sequence[Target]) -> Spans:
    if source.media.duration_ms is None:
        return ()
    label, _, listed = video_comment(source.path).partition(":")
    own = re.findall(r"(\d{1,9})-(\d{1,9})", listed) if label == _LABEL else ()
    return tuple(sorted({*_spans(given), *((int(start), int(end)) for start, end in own)}))


def _spans(targets: Sequence[Target]) -> Spans:
    return tuple(sorted((round(target.start_ms), round(target.end_ms)) for target in targets))


def in_targets(edges_ms: Floats, spans: Spans) -> Flags:
    """For each frame. None is marked where targets fill the video, which would else have nothing to describe."""
    middles_ms = (edges_ms[:-1] + edges_ms[1:]) / 2
    inside = np.zeros(len(middles_ms), bool)
    for start_ms, end_ms in spans:
        inside |= (start_ms <= middles_ms) & (middles_ms < end_ms)
    return inside & ~inside.all()
