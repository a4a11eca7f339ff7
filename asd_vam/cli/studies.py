"""The commands inspect, init and check."""

import typer

app = typer.Typer()
