"""Time and peak memory of work done in fresh processes."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from multiprocessing import get_context

import psutil


def in_processes(work: Callable, calls: list[tuple]) -> tuple[list, float, float]:
    """The results, the seconds, and the peak memory in GB of all the processes together."""
    peak, done = [0], threading.Event()

    def watch() -> None:
        while not done.wait(0.05):
            with suppress(psutil.NoSuchProcess):
                peak[0] = max(peak[0], sum(child.memory_info().rss for child in psutil.Process().children()))

    threading.Thread(target=watch, daemon=True).start()
    start = time.perf_counter()
    with ProcessPoolExecutor(len(calls), get_context("spawn")) as pool:
        results = list(pool.map(work, *zip(*calls, strict=True)))
    done.set()
    return results, time.perf_counter() - start, peak[0] / 1e9
