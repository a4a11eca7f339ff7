"""Figures from a table as text. None stands for one that cannot be had."""

from collections.abc import Mapping
from typing import Any

import pandas as pd


def estimate(value: Any, low: Any = None, high: Any = None, decimals: int = 2) -> str | None:
    if pd.isna(value):
        return None
    return f"{value:z.{decimals}f}" + ("" if pd.isna(low) else f" ({low:z.{decimals}f} to {high:z.{decimals}f})")


def p_text(p_value: Any) -> str | None:
    return None if pd.isna(p_value) else "< 0.001" if p_value < 0.001 else f"{p_value:.3f}"


def p_said(p_value: Any) -> str:
    return f"p = {p_text(p_value)}".replace("= <", "<")


def people_text(people: Mapping[str, int]) -> str:
    counts = " and ".join(f"{count} {group}" for group, count in people.items())
    return f"From {counts} people, each at their first visit. Recordings that fail the checks are left out."
