"""The commands screen and serve."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from asd_vam.cli.options import Browser, LanguageName, OutFolder, PaperName, Port, TrackerName
from asd_vam.core.locales import Language

app = typer.Typer()

ClinicFile = Annotated[
    Path | None,
    Option("--clinic", metavar="FILE", help="YAML: the letterhead, screen, tracker and other choices."),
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
    from asd_vam.clinic.brief import for_console
    from asd_vam.clinic.details import typed_age
    from asd_vam.core.language import translate
    from asd_vam.workflows import screen as workflow

    with speaking(clinic, language) as spoken:
        age = None if age_years is None else typed_age(age_years, "--age-years")
        done = workflow.screen(
            model, recordings, out, participants=participants, age_years=age, name=name, sex=sex,
            language=language, paper=paper, site=site, clinic=clinic, overwrite=overwrite,
        )  # fmt: skip
    for result, report in zip(done.results, done.reports, strict=True):
        print(f"{report.name}: {for_console(result, spoken)}")
    if done.results:
        print(translate("clinic_written", spoken, folder=str(out), count=len(done.results)))
    for failure in done.failures:
        print(translate("clinic_error", spoken, text=failure.text(spoken)), file=sys.stderr)
    if done.failures:
        raise typer.Exit(1)


@app.command()
def serve(
    models: Annotated[Path, Argument(metavar="MODELS_DIR", help="A folder of .vam files.", show_default=False)],
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Save each report here, and keep the list over a restart.")
    ] = None,
    tracker: TrackerName = None,
    clinic: ClinicFile = None,
    language: LanguageName = None,
    port: Port = 0,
    browser: Browser = True,
) -> None:
    """Open the clinician's page, on this computer only."""
    import webbrowser

    from asd_vam.clinic.clinic_file import read_clinic
    from asd_vam.clinic.day_folder import AlreadyServed
    from asd_vam.core.errors import CodedError
    from asd_vam.core.language import message, translate
    from asd_vam.web.server import PageServer

    with speaking(clinic, language) as spoken:
        choices = read_clinic(clinic, language=language, tracker=tracker)
        if tracker and not out:
            raise CodedError("live_needs_out")
        try:
            server = PageServer(models, choices, port, out)
        except AlreadyServed as refusal:
            # Whoever starts a kit again has usually closed its page.
            if browser and refusal.url:
                webbrowser.open(refusal.url)
            raise
    for reason in (*server.refusals, *[message("live_needs_out")] * bool(choices.tracker and not out)):
        print(translate("clinic_warning", spoken, text=reason.text(spoken)), file=sys.stderr)
    if out:
        print(translate("web_saves_in", spoken, folder=str(out.absolute())))
    print(translate("clinic_serving", spoken, url=server.url), flush=True)
    server.run(open_browser=browser)


@contextmanager
def speaking(clinic: Path | None, language: str | None) -> Iterator[Language]:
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
