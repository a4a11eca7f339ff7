"""One child in the page's list, as things stand."""

from dataclasses import dataclass
from typing import Literal

from asd_vam.clinic.day_records import SavedReport
from asd_vam.clinic.details import Details
from asd_vam.clinic.file_names import file_stem, numbered
from asd_vam.core.errors import InputError
from asd_vam.core.language import Language
from asd_vam.recordings.recording import Recording
from asd_vam.screening.result import Child, Result
from asd_vam.study.duplicates import MixUp

Stage = Literal["working", "refused", "whose", "mix_up", "details", "saving", "result", "saved", "other_model"]


@dataclass(frozen=True)
class Entry:
    key: str
    participant: str
    part: int
    """Above 1 for a child whom the clinician has parted from another with the same id."""
    recordings: dict[str, Recording]
    details: Details
    mix_ups: tuple[MixUp, ...]
    is_mix_up_open: bool
    are_details_in_doubt: bool
    """They were typed beside a recording that has gone."""
    asked_in: Language | None
    """The page's language when the result was asked for."""
    child: Child | None
    """Once the result has been asked for, with details that can be used and no open question."""
    basis: str
    """Changes whenever the result may."""
    stage: Stage
    problem: InputError | None
    result: Result | None
    saved: SavedReport | None
    """The report of this very result; at the stage `other_model`, that model's."""
    outdated: SavedReport | None
    """A report in the folder that the next one will replace."""

    @property
    def shown_id(self) -> str:
        return numbered(self.participant, self.part)

    @property
    def report_name(self) -> str:
        in_folder = self.saved.file_name if self.result and self.saved and self.saved.digest else None
        return in_folder or f"{numbered(file_stem(self.participant), self.part)}.pdf"

    @property
    def is_busy(self) -> bool:
        return self.stage in ("working", "saving")

    @property
    def is_done(self) -> bool:
        return self.stage in ("saved", "other_model")
