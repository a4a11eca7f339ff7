"""Autism screening from one short eye-tracking recording. Each command is a function here, loaded when first used."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_API = {
    **{
        name: f"workflows.{name}"
        for name in (
            "check", "cohort", "compare", "compose", "demo", "evaluate", "import_data", "importance", "init", "inspect",
            "saliency", "screen", "train",
        )
    },
    "export_features": "workflows.features",
    "register_feature": "features.catalogue",
    "load_model": "model.file",
    "InputError": "core.errors",
    "comparison_figure": "reports.research.comparison",
    "importance_figure": "reports.research.importance",
    "saliency_figure": "reports.research.saliency",
}  # fmt: skip


def __getattr__(name: str) -> Any:
    if name not in _API:
        raise AttributeError(f"asd_vam has no '{name}'; it has {', '.join(sorted(_API))}")
    return getattr(import_module(f"{__name__}.{_API[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_API)
