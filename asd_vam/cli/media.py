"""The commands features and compose."""

import typer

app = typer.Typer()
