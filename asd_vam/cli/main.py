"""The command `asd-vam`. Commands import their workflow when they run, so that `--help` loads nothing numerical."""

import logging
import sys
import warnings

import typer

from asd_vam.cli import clinic, kit, media, modelling, planning, research, studies
from asd_vam.cli.display import show_progress

app = typer.Typer(
    help="Autism screening from one short eye-tracking recording. A research aid, not a diagnosis.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in (modelling, clinic, kit, planning, studies, media, research):
    app.add_typer(module.app)


def _show_version(wanted: bool) -> None:
    if wanted:
        from asd_vam import __version__

        print(f"asd-vam {__version__}")
        raise typer.Exit


@app.callback()
def _before_command(
    context: typer.Context,
    version: bool = typer.Option(False, "--version", callback=_show_version, is_eager=True, help="Show the version."),
) -> None:
    from asd_vam.core.progress import showing_progress

    context.with_resource(showing_progress(show_progress))


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        # A name that the console's code page lacks must not end a run.
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    # After Ctrl-C or an error, joblib remarks on the tasks that it dropped.
    warnings.filterwarnings("ignore", module="joblib")
    # Our own error says that a file is no text.
    logging.getLogger("bs4").setLevel(logging.ERROR)
    log = logging.getLogger("asd_vam")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        app(prog_name="asd-vam")
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        sys.exit(f"Error: {where}{error.strerror or error}. Check the path, its permissions and the free disk space.")
    except Exception as error:
        from asd_vam.core.errors import InputError

        if not isinstance(error, InputError):
            raise
        sys.exit(f"Error: {error}")
