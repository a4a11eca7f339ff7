"""What each segment said about one person, as rows of a table with times."""

from collections.abc import Iterable, Iterator, Sequence
from math import nan

from asd_vam.gaze.timeline import Timeline
from asd_vam.screening.result import SegmentVote

EVIDENCE_COLUMNS = ("stimulus", "segment", "start_ms", "end_ms", "evidence")


def evidence_rows(votes: Iterable[SegmentVote], timelines: Sequence[Timeline]) -> Iterator[tuple[str | float, ...]]:
    """Evidence above 0 is further from the reference group than is usual there. It is NaN without a vote."""
    for vote in votes:
        evidence = nan if vote.margin is None else vote.margin
        yield timelines[vote.stimulus].name, vote.segment, vote.start_ms, vote.end_ms, evidence
