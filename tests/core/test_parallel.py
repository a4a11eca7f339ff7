import os
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from asd_vam.core.parallel import in_processes


def process_id(_):
    return os.getpid()


def is_spread():
    return os.getpid() not in set(in_processes(process_id, range(4), 2, "Testing"))


def test_a_callers_own_worker_starts_no_processes_that_it_would_wait_for():
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert not pool.submit(is_spread).result()
