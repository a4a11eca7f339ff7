"""Work spread over cores, with results in order so that `jobs` never changes them."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from joblib import Parallel, delayed

from asd_vam.core.errors import InputError
from asd_vam.core.progress import track

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")
ALL_CORES = -1


def in_threads(work: Callable[[Task], Outcome], tasks: Sequence[Task], jobs: int, step: str) -> Iterator[Outcome]:
    """Threads share the feature maps, and the trees release the interpreter's lock."""
    parallel = Parallel(n_jobs=checked_jobs(jobs), backend="threading", return_as="generator")
    return track(parallel(delayed(work)(task) for task in tasks), step, len(tasks))


def checked_jobs(jobs: int) -> int:
    if jobs == 0:
        raise InputError("--jobs 0: give the number of cores to use, or -1 for all.")
    return jobs
