"""Work spread over cores, with results in order so that `jobs` never changes them."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from joblib import Parallel, delayed

from asd_vam.core.progress import track

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")
ALL_CORES = -1


def in_threads(work: Callable[[Task], Outcome], tasks: Sequence[Task], jobs: int, step: str) -> Iterator[Outcome]:
    """Threads share the feature maps, and the trees release the interpreter's lock."""
    outcomes = Parallel(n_jobs=jobs, backend="threading", return_as="generator")(delayed(work)(task) for task in tasks)
    return track(outcomes, step, len(tasks))
