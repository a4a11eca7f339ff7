"""A study's `onset:` and `file_name:` rules, applied to what any reader found. A rule that fits nothing is an error."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from asd_vam.core.errors import CodedError, listing
from asd_vam.recordings.names import is_stimulus, stimulus_key
from asd_vam.recordings.options import OnsetRule
from asd_vam.recordings.raw import Mark, RawGaze, RawRecording, Span
from asd_vam.recordings.spans import spans_from_marks
from asd_vam.recordings.videos import with_videos

# Players that send a message per frame send at least five a second.
_SAME_SHOWING_MS = 200
# A mark this long ahead of a trial still belongs to it.
_LEAD_MS = 1000


def check_patterns(file_name: str, raws: Sequence[RawRecording], rule: OnsetRule) -> None:
    texts = dict.fromkeys(mark.text for raw in raws for part in raw.parts for mark in part.marks)
    for pattern in filter(None, (rule.pattern, rule.name_pattern, rule.end_pattern)):
        if not texts:
            raise CodedError("onset_without_marks", file=file_name, pattern=pattern)
        if not any(re.search(pattern, text, re.IGNORECASE) for text in texts):
            kinds = dict.fromkeys(re.sub(r"-?\d[\d.]*", "#", text)[:40] for text in texts)
            raise CodedError("onset_not_found", file=file_name, pattern=pattern, found=listing(kinds, 20))


def names_in(file_name: str, pattern: str) -> dict[str, str]:
    """The groups of `columns.file_name`."""
    if not (match := re.search(pattern, file_name, re.IGNORECASE)):
        raise CodedError("file_name_differs", file=file_name, pattern=pattern)
    return {key: name for key, name in match.groupdict().items() if name}


def named_by_file(file_name: str, raws: list[RawRecording], names: dict[str, str]) -> list[RawRecording]:
    """The file's name replaces the one participant, or the one stimulus, that the export names."""
    if participant := names.get("participant"):
        if len(people := dict.fromkeys(raw.participant for raw in raws)) > 1:
            raise CodedError("file_name_for_several", file=file_name, name=participant, found=listing(people))
        raws = [replace(raw, participant=participant) for raw in raws]
    if not (stimulus := names.get("stimulus")):
        return raws
    spans = (span for raw in raws for part in raw.parts for span in part.spans if is_stimulus(span.stimulus))
    shown = {stimulus_key(span.stimulus): span.stimulus for span in spans if not span.is_unnamed}
    if not shown or stimulus_key(stimulus) in shown:
        return raws
    if len(shown) > 1:
        raise CodedError("file_name_for_several", file=file_name, name=stimulus, found=listing(shown.values()))

    def renamed(part: RawGaze) -> RawGaze:
        spans = (replace(span, stimulus=stimulus) if is_stimulus(span.stimulus) else span for span in part.spans)
        return replace(part, spans=tuple(spans))

    return [replace(raw, parts=tuple(map(renamed, raw.parts))) for raw in raws]


def ruled_spans(part: RawGaze, rule: OnsetRule, start_ms: float, file_name: str) -> list[Span]:
    """The reader's spans as the rule, and the export's own marks of a video's frames, change them."""
    marks = sorted(part.marks, key=lambda mark: mark.time_ms)
    spans = sorted(part.spans, key=lambda span: span.start_ms)
    if rule.pattern:
        spans = _spans_at_pattern(marks, spans, rule.pattern)
    elif rule.stimulus and not spans:
        spans = [Span("", start_ms, np.inf, onset_from="trial" if part.duration_ms is None else "first_look")]
    if rule.end_pattern:
        ends_ms = [*(mark.time_ms for mark in _matches(marks, rule.end_pattern)), np.inf]
        spans = [_cut(span, ends_ms[bisect_right(ends_ms, span.start_ms)]) for span in spans]
    if rule.name_pattern:
        spans = _named_by_trial(spans, marks, rule.name_pattern, file_name)
    if rule.stimulus:
        spans = [replace(span, stimulus=rule.stimulus) if span.is_unnamed else span for span in spans]
    spans = with_videos(spans, part.videos, rule)
    if not rule.offset_ms:
        return spans
    spans = [replace(span, onset_from="mark") if span.onset_from == "trial" else span for span in spans]
    return [replace(span, start_ms=span.start_ms + rule.offset_ms) for span in spans]


def _cut(span: Span, end_ms: float, runs_to_next: bool = False) -> Span:
    if end_ms > span.end_ms or np.isinf(end_ms):
        return span
    return replace(
        span, end_ms=end_ms, end_is_marked=span.end_is_marked and end_ms == span.end_ms, runs_to_next=runs_to_next
    )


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
        if index < len(trials) and trials[index].start_ms < min(span.end_ms, span.start_ms + _LEAD_MS):
            trial = trials[index]
            moved = replace(trial, stimulus=span.stimulus or trial.stimulus, start_ms=span.start_ms, onset_from="mark")
            span = _cut(moved, span.end_ms, runs_to_next=True)
        spans.append(span)
    return spans


def _named_by_trial(spans: Sequence[Span], marks: Sequence[Mark], pattern: str, file_name: str) -> list[Span]:
    """EyeLink's TRIALID says which messages belong together, unless the script sends a name ahead of it."""
    names = _matches(marks, pattern)
    bounds_ms = [mark.time_ms for mark in marks if mark.text.startswith("TRIALID")]
    if not names or not bounds_ms or names[0].time_ms < bounds_ms[0]:
        bounds_ms = []
    named = []
    for start_ms, end_ms in pairwise([-np.inf, *bounds_ms, np.inf]):
        in_trial = [span for span in spans if start_ms <= span.start_ms < end_ms]
        named += _named(in_trial, [name for name in names if start_ms <= name.time_ms < end_ms], file_name)
    return named


def _named(spans: list[Span], names: Sequence[Mark], file_name: str) -> list[Span]:
    """A script logs each name before its onset, or each after it, as OpenSesame and Experiment Builder do."""
    if not spans or not names:
        return spans
    times_ms, starts_ms = [name.time_ms for name in names], [span.start_ms + _SAME_SHOWING_MS for span in spans]
    come_after = times_ms[0] > starts_ms[0]
    # The first trial has no name before it and the last none after it: only the trials' ends tell whose they are.
    if come_after and times_ms[-1] <= starts_ms[-1]:
        if any(span.runs_to_next for span in spans[:-1]):
            raise CodedError("onset_names_unclear", file=file_name, name=names[0].text)
        before = spans[bisect_left(starts_ms, times_ms[0]) - 1 :]
        come_after = times_ms[0] - before[0].end_ms < before[1].start_ms - times_ms[0]
    named = []
    for span, earlier_ms, start_ms, later_ms in zip(
        spans, [-np.inf, *starts_ms], starts_ms, [*starts_ms[1:], np.inf], strict=False
    ):
        at = bisect_right(times_ms, start_ms) - (not come_after)
        is_own = 0 <= at < len(names) and (times_ms[at] <= later_ms if come_after else times_ms[at] > earlier_ms)
        named.append(replace(span, stimulus=names[at].text) if is_own else span)
    return named
