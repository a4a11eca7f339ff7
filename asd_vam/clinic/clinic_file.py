"""The clinic file: a clinic's letterhead, language, paper, prevalence, screen and tracker (docs/administration.md)."""

import io
import re
from pathlib import Path

from PIL import Image, ImageOps

from asd_vam.core.errors import CodedError
from asd_vam.core.geometry import Screen
from asd_vam.core.locales import LANGUAGES, Language, find_language
from asd_vam.core.records import Record
from asd_vam.core.text import folded
from asd_vam.core.yaml_files import as_record, read_yaml, yaml_text
from asd_vam.reports.child.clinic import Clinic
from asd_vam.reports.pdf.page import Paper

# What the first page has room for.
MAX_PREVALENCES, MAX_LETTERHEAD_LINES, MAX_LINE_CHARACTERS = 3, 6, 200
LOGO_PX = 500
MAX_FILE_BYTES = 50_000
_PAPERS: dict[str, Paper] = {"a4": "A4", "letter": "Letter", "us letter": "Letter", "carta": "Letter"}
_PREVALENCE = re.compile(r"(\d+(?:[.,]\d+)?|[.,]\d+) ?(?:(%)|(?:in|em cada|em|/|:) ?([1-9]\d*))?")


class _ClinicFile(Record):
    letterhead: str | list[str] | None = None
    logo: str | None = None
    language: str | None = None
    paper: str | None = None
    prevalence: str | dict[str, str] | None = None
    screen: Screen | None = None
    site: str | None = None
    tracker: str | None = None


def read_clinic(
    path: Path | None,
    *,
    language: str | None = None,
    paper: str | None = None,
    site: str | None = None,
    tracker: str | None = None,
) -> Clinic:
    """The file's choices, or the defaults without a file. An argument overrides both."""
    entries = as_record(_ClinicFile, read_yaml(path, MAX_FILE_BYTES) or {}, path) if path else _ClinicFile()
    return Clinic(
        letterhead=_letterhead(entries.letterhead or "", str(path)),
        logo_png=_logo(path, entries.logo) if path and entries.logo else None,
        language=language_of(language or entries.language or "en"),
        paper=_paper(paper or entries.paper or "A4"),
        prevalence=_prevalences(entries.prevalence or {}, str(path)),
        screen=entries.screen,
        site=site or entries.site,
        tracker=tracker or entries.tracker,
    )


def stated_language(path: Path) -> Language | None:
    """Found in a file that is otherwise faulty too, so that its faults can be told in the clinic's language."""
    entries = (line.partition("#")[0].partition(":") for line in yaml_text(path, MAX_FILE_BYTES).splitlines())
    return next((find_language(value) for key, _, value in entries if folded(key).strip("'\"") == "language"), None)


def language_of(text: str) -> Language:
    if language := find_language(text):
        return language
    raise CodedError("clinic_bad_language", found=text, known=", ".join(LANGUAGES))


def _paper(text: str) -> Paper:
    if paper := _PAPERS.get(folded(text)):
        return paper
    raise CodedError("clinic_bad_paper", found=text)


def _letterhead(entry: str | list[str], file: str) -> tuple[str, ...]:
    text = entry if isinstance(entry, str) else "\n".join(entry)
    lines = tuple(line.strip() for line in text.splitlines() if line.strip())
    if len(lines) > MAX_LETTERHEAD_LINES or any(len(line) > MAX_LINE_CHARACTERS for line in lines):
        raise CodedError(
            "clinic_long_letterhead", file=file, lines=MAX_LETTERHEAD_LINES, characters=MAX_LINE_CHARACTERS
        )
    return lines


def _prevalences(entry: str | dict[str, str], file: str) -> dict[str, float]:
    named = {"": entry} if isinstance(entry, str) else entry
    if len(named) > MAX_PREVALENCES:
        raise CodedError("clinic_many_prevalences", file=file, limit=MAX_PREVALENCES)
    return {name: _share(text, file) for name, text in named.items()}


def _share(text: str, file: str) -> float:
    """A bare 1 or 30 could be a percentage or not, and is refused."""
    if match := _PREVALENCE.fullmatch(folded(text)):
        number, percent, out_of = match.groups()
        share = float(number.replace(",", ".")) / (100 if percent else float(out_of or 1))
        if 0 < share < 1:
            return share
    raise CodedError("clinic_bad_prevalence", file=file, found=text)


def _logo(clinic_file: Path, logo: str) -> bytes:
    png = io.BytesIO()
    try:
        with Image.open(clinic_file.parent / logo, formats=["PNG", "JPEG"]) as picture:
            picture.thumbnail((LOGO_PX, LOGO_PX))
            ImageOps.exif_transpose(picture).convert("RGBA").save(png, "PNG")
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise CodedError("clinic_bad_logo", file=str(clinic_file), logo=logo) from error
    return png.getvalue()
