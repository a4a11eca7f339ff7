"""What a study can tell the readers. A model keeps these for screening."""

from asd_vam.core.geometry import Screen
from asd_vam.core.records import Record


class ColumnMapping(Record):
    """How to read a table that no reader knows."""


class OnsetRule(Record):
    """Which mark opens a stimulus, and how much later its first frame appears."""

    pattern: str | None = None
    offset_ms: float = 0


class ReadOptions(Record):
    screen: Screen | None = None
    columns: ColumnMapping | None = None
    onset: OnsetRule | None = None
