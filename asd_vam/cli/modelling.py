"""The commands demo, train and evaluate."""

import typer

app = typer.Typer()
