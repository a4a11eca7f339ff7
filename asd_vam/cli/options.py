"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Study = Annotated[Path, Argument(metavar="STUDY", help="A study.yaml, or its folder.", show_default=False)]
OutFolder = Annotated[Path, Option("--out", metavar="DIR", help="The folder to write to.")]
Seed = Annotated[int, Option(help="Fixes the folds and every random draw.")]
Jobs = Annotated[int, Option(help="Cores to use; -1 for all. Never changes a result.")]
Features = Annotated[str | None, Option(metavar="FILE", help="A feature set: a YAML file, or a built-in set's name.")]
Learner = Annotated[str, Option(help="forest, network, svm, svm_rbf or observed.")]
Protocol = Annotated[str, Option(help="default, or thesis for the published protocol (research only).")]
Where = Annotated[str | None, Option(metavar="EXPR", help='Keep people who meet a condition: "age_years >= 4".')]
Set = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="Any other setting: trees=100, selector=relieff.")
]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster, which receives the gaze.")]
