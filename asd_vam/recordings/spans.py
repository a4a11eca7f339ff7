"""When each stimulus was up: from a stimulus column, or from messages."""

from collections.abc import Sequence

import numpy as np

from asd_vam.core.records import Flags, Floats
from asd_vam.recordings.rate import sample_interval
from asd_vam.recordings.raw import Mark, Span
from asd_vam.recordings.recording import OnsetSource
from asd_vam.recordings.tables.columns import Labels

# A longer wait without rows, before the next stimulus, is a pause between trials.
PAUSE_MS = 250


def spans_from_column(
    time_ms: Floats, stimulus: Labels, opens: Flags | None = None, onset_from: OnsetSource = "mark"
) -> tuple[Span, ...]:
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
    ends_ms = np.where(next_ms - last_ms <= PAUSE_MS, next_ms, last_ms + (sample_interval(time_ms) or 0))
    return tuple(
        Span(stimulus.names[codes[first]], float(time_ms[first]), float(end_ms), onset_from=onset_from)
        for first, end_ms in zip(firsts, ends_ms, strict=True)
    )


def spans_from_marks(onsets: Sequence[Mark]) -> tuple[Span, ...]:
    """Each mark names a stimulus, which lasts until the next."""
    onsets = sorted(onsets, key=lambda mark: mark.time_ms)
    ends_ms = [*(mark.time_ms for mark in onsets[1:]), np.inf]
    return tuple(
        Span(mark.text, mark.time_ms, end_ms, runs_to_next=True) for mark, end_ms in zip(onsets, ends_ms, strict=False)
    )


def marks_from_column(time_ms: Floats, messages: Labels) -> tuple[Mark, ...]:
    return tuple(Mark(float(time_ms[row]), messages[row]) for row in np.flatnonzero(messages.filled))
