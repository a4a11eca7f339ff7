"""The parts of a study that its model keeps: the group labels, and how each site records."""

from collections.abc import Callable
from typing import Annotated, Literal, Self

from pydantic import WrapValidator, model_validator

from asd_vam.core.geometry import Rect, Screen
from asd_vam.core.records import Record
from asd_vam.core.text import folded
from asd_vam.recordings.options import ColumnMapping, OnsetRule, ReadOptions


def _checked(placement: object, validate: Callable[[object], object]) -> object:
    try:
        valid = validate(placement.strip().lower() if isinstance(placement, str) else placement)
    except ValueError:
        raise ValueError("give fit, stretch, native, or [left, top, width, height] in screen pixels") from None
    if isinstance(valid, Rect) and not (valid.width > 1 and valid.height > 1):
        raise ValueError("the width and the height must be in screen pixels, and above 1")
    return valid


Placement = Annotated[Literal["fit", "stretch", "native"] | Rect, WrapValidator(_checked)]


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
