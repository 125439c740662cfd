"""Measuring in a process of its own, so that compilation and peak memory belong to one contender."""

import multiprocessing
import re
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path


def process():
    return ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn"))


def isolated(function, *args):
    """The function's result, and its process's peak memory in MB."""
    with process() as pool:
        return pool.submit(function, *args).result(), pool.submit(peak).result()


def peak():
    if sys.platform == "darwin":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    # On Linux, `ru_maxrss` would count the parent's memory too.
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 2**10


def seconds(function, repeats=1):
    """The shortest of several timings."""
    timings = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        timings.append(time.perf_counter() - start)
    return min(timings)
