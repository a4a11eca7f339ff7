"""Frames worked on by several threads, in order, with only a few in memory at once."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import numpy as np
from joblib import effective_n_jobs

from asd_vam.core.errors import InputError
from asd_vam.stimuli.opencv import cv2

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")
# Each thread holds its own detectors, and one decoder cannot feed more.
MAX_THREADS = 4


def streamed(work: Callable[[Task], Outcome], tasks: Iterable[Task], jobs: int) -> Iterator[Outcome]:
    if jobs == 0:
        raise InputError("jobs is 0. Give the number of cores to use, or -1 for all.")
    # OpenCV's own threads only spin on pictures this small.
    cv2.setNumThreads(1)
    # Once glibc has freed a block this large, it reuses smaller ones instead of asking the system for each frame's
    # arrays anew (mallopt(3), M_MMAP_THRESHOLD). That saves up to a third of a pass's time.
    np.empty(30_000_000, np.uint8)
    threads = min(effective_n_jobs(jobs), MAX_THREADS)
    if threads == 1:
        yield from map(work, tasks)
        return
    pool = ThreadPoolExecutor(threads)
    pending: deque[Future[Outcome]] = deque()
    try:
        for task in tasks:
            pending.append(pool.submit(work, task))
            if len(pending) > 3 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
