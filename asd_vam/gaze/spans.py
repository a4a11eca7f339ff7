"""When each stimulus was up: from a stimulus column, from messages, or by a study's onset rule."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from asd_vam.core.records import Flags, Floats
from asd_vam.gaze.columns import Labels
from asd_vam.gaze.options import OnsetRule
from asd_vam.gaze.rate import sample_interval
from asd_vam.gaze.raw import Mark, RawGaze, Span

# A longer wait before the next stimulus's first row is a pause between trials.
_PAUSE_MS = 1000
# Players that send a message per frame send at least five a second.
_SAME_SHOWING_MS = 200


def spans_from_column(time_ms: Floats, stimulus: Labels, opens: Flags | None = None) -> tuple[Span, ...]:
    """One span per run of a name, unnamed runs too. `opens` flags rows that begin a run in any case."""
    if not len(time_ms):
        return ()
    codes = stimulus.codes.copy()
    # One odd cell must not restart the stimulus's clock.
    is_odd = np.flatnonzero((codes[:-2] == codes[2:]) & (codes[1:-1] != codes[2:])) + 1
    codes[is_odd] = codes[is_odd - 1]
    is_first = np.diff(codes, prepend=-1) != 0
    firsts = np.flatnonzero(is_first if opens is None else is_first | opens)
    last_ms = time_ms[np.append(firsts[1:], len(codes)) - 1]
    next_ms = np.append(time_ms[firsts[1:]], np.inf)
    ends_ms = np.where(next_ms - last_ms <= _PAUSE_MS, next_ms, last_ms + (sample_interval(time_ms) or 0))
    return tuple(
        Span(stimulus.names[codes[first]], float(time_ms[first]), float(end_ms))
        for first, end_ms in zip(firsts, ends_ms, strict=True)
    )


def spans_from_marks(onsets: Sequence[Mark]) -> tuple[Span, ...]:
    """Each mark names a stimulus, which lasts until the next."""
    onsets = sorted(onsets, key=lambda mark: mark.time_ms)
    ends_ms = [*(mark.time_ms for mark in onsets[1:]), np.inf]
    return tuple(Span(mark.text, mark.time_ms, end_ms) for mark, end_ms in zip(onsets, ends_ms, strict=False))


def marks_from_column(time_ms: Floats, messages: Labels) -> tuple[Mark, ...]:
    return tuple(Mark(float(time_ms[row]), messages[row]) for row in np.flatnonzero(messages.filled))


def ruled_spans(part: RawGaze, rule: OnsetRule, start_ms: float) -> list[Span]:
    """The reader's spans as the rule changes them. A pattern leaves alone an export that has no marks."""
    marks = sorted(part.marks, key=lambda mark: mark.time_ms)
    trials = sorted(part.spans, key=lambda span: span.start_ms)
    spans = _spans_at_pattern(marks, trials, rule.pattern) if rule.pattern and marks else trials
    if rule.stimulus and not spans and not (rule.pattern and marks):
        spans = [Span("", start_ms, np.inf, onset_from="trial" if part.duration_ms is None else "first_look")]
    if rule.name_pattern:
        spans = _named(spans, trials, _matches(marks, rule.name_pattern))
    if rule.stimulus:
        spans = [replace(span, stimulus=rule.stimulus) if _is_unnamed(span) else span for span in spans]
    if rule.end_pattern:
        ends_ms = [*(mark.time_ms for mark in _matches(marks, rule.end_pattern)), np.inf]
        spans = [_cut(span, ends_ms[bisect_right(ends_ms, span.start_ms)]) for span in spans]
    if rule.offset_ms:
        spans = [replace(span, onset_from="mark") if span.onset_from == "trial" else span for span in spans]
    return [replace(span, start_ms=span.start_ms + rule.offset_ms) for span in spans]


def _is_unnamed(span: Span) -> bool:
    return not span.stimulus or span.stimulus.startswith("TRIALID")


def _cut(span: Span, end_ms: float) -> Span:
    return replace(span, end_ms=end_ms, end_is_marked=False) if end_ms < span.end_ms else span


def _matches(marks: Sequence[Mark], pattern: str) -> list[Mark]:
    """The marks that match, each with the text of its first group, if any."""
    found = ((mark, re.search(pattern, mark.text, re.IGNORECASE)) for mark in marks)
    return [Mark(mark.time_ms, next(filter(None, match.groups()), "").strip()) for mark, match in found if match]


def _spans_at_pattern(marks: Sequence[Mark], trials: Sequence[Span], pattern: str) -> list[Span]:
    matches = _matches(marks, pattern)
    onsets = [
        mark
        for before, mark in zip([None, *matches], matches, strict=False)
        if before is None or before.text != mark.text or mark.time_ms - before.time_ms > _SAME_SHOWING_MS
    ]
    ends_ms, spans = [trial.end_ms for trial in trials], []
    for span in spans_from_marks(onsets):
        # A mark inside a trial, or just ahead of it, moves its onset and keeps all else that is known of it.
        index = bisect_right(ends_ms, span.start_ms)
        if index < len(trials) and trials[index].start_ms < min(span.end_ms, span.start_ms + _PAUSE_MS):
            trial = trials[index]
            moved = replace(trial, stimulus=span.stimulus or trial.stimulus, start_ms=span.start_ms, onset_from="mark")
            span = _cut(moved, span.end_ms)
        spans.append(span)
    return spans


def _named(spans: Sequence[Span], trials: Sequence[Span], names: Sequence[Mark]) -> list[Span]:
    """Each span takes the latest name before its onset. EyeLink's trial variables come after the trial instead."""
    times_ms = [name.time_ms for name in names]
    come_after = bool(trials and names) and times_ms[0] > trials[0].start_ms + _SAME_SHOWING_MS
    if spans and names and times_ms[0] <= spans[0].start_ms:
        come_after = False
    named = []
    for index, span in enumerate(spans):
        if come_after:
            at = bisect_left(times_ms, span.start_ms)
            until_ms = spans[index + 1].start_ms if index + 1 < len(spans) else np.inf
            is_own = at < len(names) and times_ms[at] < until_ms
        else:
            at = bisect_right(times_ms, span.start_ms + _SAME_SHOWING_MS) - 1
            is_own = at >= 0 and (index == 0 or times_ms[at] > spans[index - 1].start_ms + _SAME_SHOWING_MS)
        named.append(replace(span, stimulus=names[at].text) if is_own else span)
    return named
