"""The groups' held-out scores on one scale, with the cut-off and one person's score."""

import math
from collections import Counter
from collections.abc import Callable, Sequence

from asd_vam.model.validation import Validation
from asd_vam.reports.pdf.sketch import Sketch
from asd_vam.reports.pdf.style import CASE_COLOUR, INK, OTHER_COLOUR, REFERENCE_COLOUR, RULE
from asd_vam.reports.pdf.wording import Wording
from asd_vam.screening.result import Result

_LABELS_WIDTH, _AXIS_HEIGHT, _ROW_HEIGHT, _PERSON_HEIGHT, _TITLE_HEIGHT = 112, 13, 31, 22, 11
_BAR_SCORES = 0.04


def group_colour(words: Wording, label: str) -> str:
    return {words.groups.reference: REFERENCE_COLOUR, words.groups.case: CASE_COLOUR}.get(label, OTHER_COLOUR)


def score_digits(result: Result) -> int:
    """Enough that a score beside the cut-off does not print as the cut-off."""
    return 3 if result.score is not None and f"{result.score:.2f}" == f"{result.cutoff:.2f}" else 2


def score_chart(
    words: Wording, validation: Validation, cutoff: float | None, result: Result | None, width: float
) -> Sketch:
    labels = [label for label in words.groups.labels if label in validation.scores]
    top = _AXIS_HEIGHT + len(labels) * _ROW_HEIGHT + (_PERSON_HEIGHT if result else 0)
    sketch = Sketch(width, top + _TITLE_HEIGHT)

    def x_of(score: float) -> float:
        return _LABELS_WIDTH + min(max(score, 0), 1) * (width - _LABELS_WIDTH - 10)

    counted = "report_scored_count" if validation.split == "segments" else "report_held_out_count"
    for tick in range(0, 11, 2):
        sketch.line(x_of(tick / 10), _AXIS_HEIGHT - 3, x_of(tick / 10), _AXIS_HEIGHT)
        sketch.text(x_of(tick / 10), 2, words.brief(tick / 10), "middle")
    for row, label in enumerate(reversed(labels)):
        floor, scores = _AXIS_HEIGHT + row * _ROW_HEIGHT, validation.scores.get(label, ())
        sketch.text(0, floor + 13, words.group(label), bold=True, room=_LABELS_WIDTH - 4)
        sketch.text(0, floor + 3, words(counted, count=len(scores)))
        sketch.line(x_of(0), floor, x_of(1), floor, RULE)
        _histogram(sketch, scores, cutoff or 0, x_of, floor, group_colour(words, label))
    if cutoff is not None:
        text = words("report_cutoff_is", cutoff=words.number(cutoff, score_digits(result) if result else 2))
        sketch.line(x_of(cutoff), _AXIS_HEIGHT, x_of(cutoff), top + 1, INK, 0.8, dashed=True)
        sketch.text(min(x_of(cutoff), width - 45), top + 4, text, "middle")
    if result:
        _person(sketch, words, result, x_of, top - _PERSON_HEIGHT / 2)
    return sketch


def _histogram(
    sketch: Sketch, scores: Sequence[float], edge: float, x_of: Callable[[float], float], floor: float, colour: str
) -> None:
    """One bar ends at `edge`, the cut-off, so that no bar holds people from both of its sides."""
    lowest = math.floor(-edge / _BAR_SCORES + 1e-9) + 1
    bars = Counter(max(math.ceil((score - edge) / _BAR_SCORES - 1e-9), lowest) for score in scores)
    for bar, people in bars.items():
        left, right = x_of(edge + (bar - 1) * _BAR_SCORES), x_of(edge + bar * _BAR_SCORES)
        height = (_ROW_HEIGHT - 4) * people / max(bars.values())
        sketch.box(left + 0.4, floor, max(right - left - 0.8, 1.5), height, colour)


def _person(sketch: Sketch, words: Wording, result: Result, x_of: Callable[[float], float], y: float) -> None:
    if result.score is None:
        return
    score = words.number(result.score, score_digits(result))
    sketch.text(0, y - 2.5, f"{words('report_this_person')}: {score}", bold=True)
    low, high = (x_of(end) for end in result.score_interval or (result.score, result.score))
    sketch.whiskers(low, high, y)
    sketch.diamond(x_of(result.score), y, 6)
