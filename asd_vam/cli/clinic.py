"""The commands screen and serve."""

import typer

app = typer.Typer()
