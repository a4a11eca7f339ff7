"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

from asd_vam.core.locales import LANGUAGES

Study = Annotated[Path, Argument(metavar="STUDY", help="A study.yaml, or its folder.", show_default=False)]
OutFolder = Annotated[Path, Option("--out", metavar="DIR", help="The folder to write to.")]
LanguageName = Annotated[str | None, Option("--language", help=f"One of {', '.join(LANGUAGES)}; en by default.")]
PaperName = Annotated[str | None, Option("--paper", help="A4 (the default) or Letter.")]
Seed = Annotated[int, Option(min=0, help="Fixes the folds and every random draw.")]
Jobs = Annotated[int, Option(help="Cores to use; -1 for all. Never changes a result.")]
Features = Annotated[str | None, Option(metavar="FILE", help="A feature set: a YAML file, or a built-in set's name.")]
Learner = Annotated[str | None, Option(help="forest (the default), network, svm, svm_rbf or observed.")]
Selector = Annotated[str | None, Option(help="none (the default), relieff, genetic or fixed.")]
Protocol = Annotated[str | None, Option(help="default, or thesis for the published protocol (research only).")]
Where = Annotated[str | None, Option(metavar="EXPR", help='Keep people who meet a condition: "age_years >= 4".')]
Set = Annotated[list[str] | None, Option("--set", metavar="NAME=VALUE", help="Any other setting, such as trees=100.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster, which receives the gaze.")]


def choices(assignments: list[str] | None, **options: Any) -> dict[str, Any]:
    """The options that were given, with each `--set NAME=VALUE` read as YAML."""
    import yaml

    from asd_vam.core.settings import Settings

    chosen = {name: value for name, value in options.items() if value is not None}
    for assignment in assignments or ():
        name, equals, value = assignment.partition("=")
        if not equals or name.strip() not in Settings.model_fields:
            names = ", ".join(Settings.model_fields)
            raise BadParameter(f"'{assignment}' is not NAME=VALUE with one of {names}.", param_hint="--set")
        try:
            chosen[name.strip()] = yaml.safe_load(value)
        except (yaml.YAMLError, RecursionError) as error:
            raise BadParameter(f"the value in '{assignment}' cannot be read as YAML.", param_hint="--set") from error
    return chosen
