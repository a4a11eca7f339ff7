"""What a clinic keeps the same on all of its reports."""

from dataclasses import dataclass, field

from asd_vam.core.geometry import Screen
from asd_vam.core.language import Language
from asd_vam.reports.pdf.page import Paper


@dataclass(frozen=True)
class Clinic:
    letterhead: tuple[str, ...] = ()
    """The name, then any further lines."""
    logo_png: bytes | None = None
    language: Language = "en"
    paper: Paper = "A4"
    prevalence: dict[str, float] = field(default_factory=dict)
    """A setting's name (empty for "this clinic") -> the share of cases in it. The first page shows the first."""
    screen: Screen | None = None
    site: str | None = None
    tracker: str | None = None
    """For live recording, as `--tracker` names it."""
