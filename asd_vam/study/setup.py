"""The parts of a study that its model keeps: the group labels, and how each site records."""

from typing import Literal, Self

from pydantic import model_validator

from asd_vam.core.geometry import Rect, Screen
from asd_vam.core.records import Record
from asd_vam.core.text import folded
from asd_vam.gaze.options import ColumnMapping, OnsetRule, ReadOptions

Placement = Literal["fit", "stretch", "native"] | Rect


class Groups(Record):
    reference: str = "TD"
    case: str = "ASD"
    others: tuple[str, ...] = ()
    """Scored, but never trained on."""

    @property
    def trained(self) -> tuple[str, str]:
        return self.reference, self.case

    @property
    def labels(self) -> tuple[str, ...]:
        return *self.trained, *self.others

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        if len({folded(label) for label in self.labels} - {"", "inconclusive"}) < len(self.labels):
            raise ValueError("the labels must differ from each other and from 'inconclusive', and none may be empty")
        return self


class Setup(Record):
    site: str | None = None
    screen: Screen
    placement: Placement | None = None
    """Overrides each stimulus's own."""
    columns: ColumnMapping | None = None
    onset: OnsetRule | None = None

    @property
    def read_options(self) -> ReadOptions:
        return ReadOptions(screen=self.screen, columns=self.columns, onset=self.onset)
