"""Runs a test's body in a process of its own, under caps on memory and time."""

import math
import multiprocessing
import re
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

MARKS = [
    pytest.mark.resources,
    pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's caps and /proc"),
]
# Only to end a runaway: the slowest body needs a twentieth of this.
CPU_SECONDS = 120


def isolated(body, *arguments):
    """Return what a module-level function returns, or raise what it raises."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["pandas", "pytest", "sklearn.model_selection"])
    with ProcessPoolExecutor(1, context) as process:
        return process.submit(_timed, body, *arguments).result()


def _timed(body, *arguments):
    with spare_seconds(CPU_SECONDS):
        return body(*arguments)


def spare_seconds(seconds):
    """End the process if it works for this much longer. Waiting does not count."""
    return _cap("RLIMIT_CPU", math.ceil(time.process_time() + seconds))


def spare_memory(spare_megabytes):
    """Let the process grow by no more than this."""
    return _cap("RLIMIT_AS", int((megabytes("VmSize") + spare_megabytes) * 2**20))


def megabytes(field):
    status = Path("/proc/self/status").read_text()
    return int(re.search(rf"{field}:\s*(\d+)", status)[1]) / 1024


@contextmanager
def _cap(name, value):
    import resource  # Windows has no such module.

    limit = getattr(resource, name)
    usual = resource.getrlimit(limit)
    resource.setrlimit(limit, (value, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(limit, usual)
