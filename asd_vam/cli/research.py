"""The commands importance, saliency, cohort, compare and import."""

import typer

app = typer.Typer()
