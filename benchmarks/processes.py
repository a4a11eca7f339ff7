"""Time and peak memory of work done in fresh processes, on Linux."""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

ASD_VAM = [sys.executable, "-m", "asd_vam"]
# An installed package is compiled once. With this set, our source alone would be compiled at every start.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def with_peak_gb(work: Callable, *arguments) -> tuple:
    """The peak is that of the largest process."""
    result, whose = work(*arguments), (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    return result, max(resource.getrusage(one).ru_maxrss for one in whose) * 1024 / 1e9


def in_processes(work: Callable, calls: list[tuple]) -> tuple[list, float, float]:
    """The results, the seconds, and the sum of the processes' peak memory in GB."""
    start = time.perf_counter()
    with ProcessPoolExecutor(len(calls), get_context("spawn")) as pool:
        results, peaks_gb = zip(*pool.map(partial(with_peak_gb, work), *zip(*calls, strict=True)), strict=True)
    return list(results), time.perf_counter() - start, sum(peaks_gb)


def command_seconds(command, **options) -> float:
    began_s = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, **options)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stdout}{done.stderr}")
    return time.perf_counter() - began_s
