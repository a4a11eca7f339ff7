"""The command kit."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from asd_vam.cli.clinic import ClinicFile
from asd_vam.cli.options import LanguageName, OutFolder, PaperName, TrackerName

app = typer.Typer()


@app.command()
def kit(
    model: Annotated[Path, Argument(metavar="MODEL", help="A .vam file.", show_default=False)],
    out: OutFolder = Path("kit"),
    stimuli: Annotated[
        Path | None, Option(metavar="DIR", help="Where the stimulus files are, if not under the model's folder.")
    ] = None,
    clinic: ClinicFile = None,
    language: LanguageName = None,
    paper: PaperName = None,
    tracker: TrackerName = None,
) -> None:
    """Write a folder for a clinic, with launchers to double-click."""
    from asd_vam.workflows import kit as workflow

    folder = workflow.kit(model, out, stimuli=stimuli, clinic=clinic, language=language, paper=paper, tracker=tracker)
    print(f"Kit: {folder}\nHand over the whole folder. The clinic starts with {workflow.GUIDE}.")
