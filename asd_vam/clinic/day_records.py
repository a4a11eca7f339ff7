"""What was said and saved in a day. With the exports and the model, the whole list follows from it."""

from datetime import date
from typing import Annotated

from pydantic import Field

from asd_vam.clinic.details import Details
from asd_vam.core.language import Language
from asd_vam.core.records import Record


class Memory(Record):
    """What the clinician said about one child. It outlasts a change of model or files."""

    details: Details = Field(default_factory=Details)
    typed_for: frozenset[str] = frozenset()
    """The recordings that the child had while the details were typed. If one goes, the details may be its child's."""
    asked: dict[str, Language] = Field(default_factory=dict)
    """Each model and set of recordings whose result was asked for since the details changed, with its language."""
    accepted: frozenset[str] = frozenset()
    """The mix-ups that the clinician has looked into."""

    @property
    def has_details(self) -> bool:
        return self.details != Details()


class SavedReport(Record):
    """A report that is in the folder, or that the clinician has found among the downloads."""

    file_name: str
    child: str
    model_sha256: str
    recordings: frozenset[str]
    details: Details
    basis: str
    language: Language
    digest: str | None = None
    """Of its JSON in the folder; None for a download."""


class StoredFile(Record):
    file_name: str
    removed: frozenset[str]
    is_dismissed: bool


class StoredDay(Record):
    day: date
    model_sha256: str | None
    site: str | None
    files: dict[Annotated[str, Field(pattern="^[0-9a-f]+$")], StoredFile]
    parts: dict[str, int]
    memories: dict[str, Memory]
    reports: tuple[SavedReport, ...]
