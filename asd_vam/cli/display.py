"""Progress on stderr: a bar on a terminal, a line per step in a log."""

import sys
from collections.abc import Iterable, Iterator
from typing import Any


def show_progress(items: Iterable[Any], step: str, total: int | None) -> Iterator[Any]:
    if not sys.stderr.isatty():
        print(f"{step} ...", file=sys.stderr, flush=True)
        yield from items
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import track

    yield from track(items, escape(step), total=total, console=Console(stderr=True))
