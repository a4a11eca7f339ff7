"""The commands screen and serve."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from asd_vam.cli.options import LanguageName, OutFolder, PaperName
from asd_vam.core.locales import Language

if TYPE_CHECKING:
    from asd_vam.screening.result import Result

app = typer.Typer()

ClinicFile = Annotated[
    Path | None, Option("--clinic", metavar="FILE", help="YAML: letterhead, language, paper, prevalence and screen.")
]


@app.command()
def screen(
    model: Annotated[Path, Argument(metavar="MODEL", help="A .vam file.", show_default=False)],
    recordings: Annotated[
        list[Path], Argument(metavar="RECORDING...", help="Eye-tracker exports.", show_default=False)
    ],
    out: OutFolder,
    participants: Annotated[
        Path | None, Option(metavar="FILE", help="A table: participant, then any of age_years, sex and name.")
    ] = None,
    age_years: Annotated[str | None, Option(metavar="YEARS", help="The child's age: 2.5 for 30 months.")] = None,
    name: Annotated[str | None, Option(help="The child's name, for the report.")] = None,
    sex: Annotated[str | None, Option(help="F or M.")] = None,
    language: LanguageName = None,
    paper: PaperName = None,
    site: Annotated[str | None, Option(help="The model's site whose screen and export match yours.")] = None,
    clinic: ClinicFile = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace earlier reports of the same ids.")] = False,
) -> None:
    """Screen everyone in some exports: a PDF and a JSON each, and results.csv."""
    from asd_vam.clinic.details import typed_age
    from asd_vam.core.language import translate
    from asd_vam.workflows import screen as workflow

    with _speaking(clinic, language) as spoken:
        age = None if age_years is None else typed_age(age_years, "--age-years")
        done = workflow.screen(
            model, recordings, out, participants=participants, age_years=age, name=name, sex=sex,
            language=language, paper=paper, site=site, clinic=clinic, overwrite=overwrite,
        )  # fmt: skip
    for result, report in zip(done.results, done.reports, strict=True):
        print(f"{report.name}: {_in_brief(result, spoken)}")
        for note in result.notes:
            print(f"  {translate('clinic_note', spoken, text=note.text(spoken))}")
    if done.results:
        print(translate("clinic_written", spoken, folder=str(out), count=len(done.results)))
    for failure in done.failures:
        print(translate("clinic_error", spoken, text=failure.text(spoken)), file=sys.stderr)
    if done.failures:
        raise typer.Exit(1)


@app.command()
def serve(
    models: Annotated[Path, Argument(metavar="MODELS_DIR", help="A folder of .vam files.", show_default=False)],
    clinic: ClinicFile = None,
    language: LanguageName = None,
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 0,
    browser: Annotated[bool, Option(help="Open the page in the browser.")] = True,
) -> None:
    """Open the clinician's page, on this computer only."""
    from asd_vam.clinic.clinic_file import read_clinic
    from asd_vam.core.language import translate
    from asd_vam.web.server import PageServer

    with _speaking(clinic, language) as spoken:
        server = PageServer(models, read_clinic(clinic, language=language), port)
    for refusal in server.refusals:
        print(translate("clinic_warning", spoken, text=refusal.text(spoken)), file=sys.stderr)
    print(translate("clinic_serving", spoken, url=server.url), flush=True)
    server.run(open_browser=browser)


@contextmanager
def _speaking(clinic: Path | None, language: str | None) -> Iterator[Language]:
    """Yield the clinician's language, and end the command with any input error put into it."""
    from asd_vam.clinic.clinic_file import language_of, stated_language
    from asd_vam.core.errors import InputError
    from asd_vam.core.language import translate

    spoken = language_of(language or "en")
    try:
        if clinic and not language:
            spoken = stated_language(clinic) or spoken
        yield spoken
    except InputError as error:
        sys.exit(translate("clinic_error", spoken, text=error.text(spoken)))


def _in_brief(result: "Result", language: Language) -> str:
    """A label never stands here without the doubts that its report's first lines give."""
    from asd_vam.core.language import translate
    from asd_vam.reports.child.verdict import reading_of

    marks = "".join(f"[{mark}] " for mark in result.marks)
    if result.score is None:
        return f"{marks}{translate('clinic_inconclusive', language)}. {result.reason}"
    kind = reading_of(result)
    codes = ["score", *["borderline"] * result.crosses_cutoff, *[kind] * (kind != result.outcome)]
    remarks = (translate(f"clinic_{code}", language, score=result.score) for code in codes)
    return f"{marks}{result.label} ({', '.join(remarks)})"
