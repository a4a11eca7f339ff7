"""Where a child's details are checked and the recording is filed: in a study, or in a clinic's day."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from asd_vam.core.errors import CodedError
from asd_vam.core.language import Language
from asd_vam.live.session import Booking
from asd_vam.screening.result import Child

MAX_ID_CHARACTERS = 50


@dataclass(frozen=True)
class Intake:
    participant: str
    child: Child
    group: str = ""
    is_same_child: bool = False
    """The operator has confirmed that an earlier recording with this id is of this child."""
    typed: Mapping[str, str] = field(default_factory=dict)
    """The child's details letter for letter, for the clinic's list."""
    language: Language = "en"


class Desk(Protocol):
    @property
    def title(self) -> str: ...

    @property
    def groups(self) -> tuple[str, ...]:
        """Those to choose from. None for a child who is screened."""

    def book(self, intake: Intake) -> Booking:
        """Raises all that can be known to be wrong before the child sits down."""

    def recordings(self) -> list[Path]:
        """Those filed so far."""


def checked_id(typed: str) -> str:
    """One that stays the same in a table, where a spreadsheet would take a leading sign for a formula."""
    participant = " ".join(typed.split())
    if not (participant[:1].isalnum() and participant.isprintable() and len(participant) <= MAX_ID_CHARACTERS):
        raise CodedError("live_bad_id", limit=MAX_ID_CHARACTERS)
    return participant
