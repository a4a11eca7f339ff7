"""Stretches of a stimulus's own time, and which of them vote."""

from collections.abc import Iterable, Sequence
from math import inf

from asd_vam.stimuli.records import Target

Span = tuple[float, float]
"""A start and an end, in ms."""
Spans = tuple[Span, ...]
"""In order, and apart."""


def merged(spans: Iterable[Span]) -> Spans:
    """Spans that touch or overlap become one."""
    joined: list[Span] = []
    for start_ms, end_ms in sorted(spans):
        if joined and start_ms <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(joined[-1][1], end_ms)
        else:
            joined.append((start_ms, end_ms))
    return tuple(joined)


def overlaps(spans: Iterable[Span], others: Sequence[Span]) -> Spans:
    shared = ((max(start, first), min(end, last)) for start, end in spans for first, last in others)
    return tuple((start_ms, end_ms) for start_ms, end_ms in shared if start_ms < end_ms)


def total_ms(spans: Iterable[Span]) -> float:
    return sum(end_ms - start_ms for start_ms, end_ms in spans)


def voting_spans(targets: Sequence[Target], keep: Spans | None) -> Spans:
    """What is kept, less the targets. Without `keep` they have no outer ends, since gaze may come early or late."""
    edges_ms = [-inf, *sorted(edge_ms for target in targets for edge_ms in (target.start_ms, target.end_ms)), inf]
    between_targets = list(zip(edges_ms[::2], edges_ms[1::2], strict=True))
    return overlaps([(-inf, inf)] if keep is None else keep, between_targets)
