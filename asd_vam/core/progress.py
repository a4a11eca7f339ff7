"""Long steps report here. Nothing is shown unless a display is installed, as the command line does."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

Item = TypeVar("Item")
Display = Callable[[Iterable[Any], str, int | None], Iterable[Any]]

_display: ContextVar[Display | None] = ContextVar("display", default=None)


def track(items: Iterable[Item], step: str, total: int | None = None) -> Iterator[Item]:
    """Yield `items`, showing how far `step` has come. Steps inside it stay silent."""
    display = _display.get()
    if display is None:
        yield from items
        return
    _display.set(None)
    try:
        yield from display(items, step, total)
    finally:
        _display.set(display)


@contextmanager
def showing_progress(display: Display) -> Iterator[None]:
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)
