"""Time and peak memory of work done in fresh processes, on Linux."""

import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context


def with_peak_gb(work: Callable, *arguments) -> tuple:
    return work(*arguments), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9


def in_processes(work: Callable, calls: list[tuple]) -> tuple[list, float, float]:
    """The results, the seconds, and the sum of the processes' peak memory in GB."""
    start = time.perf_counter()
    with ProcessPoolExecutor(len(calls), get_context("spawn")) as pool:
        results, peaks_gb = zip(*pool.map(partial(with_peak_gb, work), *zip(*calls, strict=True)), strict=True)
    return list(results), time.perf_counter() - start, sum(peaks_gb)
