"""Runs kernels on several threads.

Each call has its own pool: a lasting pool, or OpenMP's, hangs in a forked process.
"""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from functools import cache
from threading import Event
from typing import TypeVar

import joblib

Job = TypeVar("Job")
Result = TypeVar("Result")

# Several slices for each thread even out the load.
_MAX_BLOCKS_IN_A_SLICE = 64


# Signals reach only the main thread; the others learn of them from these events.
_stops: ContextVar[tuple[Event, ...]] = ContextVar("stops", default=())


class Stopped(Exception):
    """Ends a thread's work, because another thread failed or was interrupted."""


def until_stopped(stop: Event, work: Callable[..., Result], *args: object) -> Result:
    """Call a function, whose kernels raise Stopped soon after the event is set."""
    token = _stops.set((*_stops.get(), stop))
    try:
        return work(*args)
    finally:
        _stops.reset(token)


def check_stopped() -> None:
    """Raise Stopped if this thread's work is no longer wanted."""
    if any(stop.is_set() for stop in _stops.get()):
        raise Stopped


def count_threads(n_jobs: int | None) -> int:
    """Return the threads that n_jobs asks for: -1 is all processors, -2 all but one."""
    if n_jobs is None:
        return 1
    return n_jobs if n_jobs > 0 else max(1, _count_processors() + 1 + n_jobs)


@cache
def _count_processors() -> int:
    return int(joblib.cpu_count())


def run_jobs(
    work: Callable[[Job], Result], jobs: Iterable[Job], n_threads: int
) -> list[Result]:
    """Return the result of each job. An error or Ctrl-C stops them all."""
    if n_threads <= 1:
        return [work(job) for job in jobs]
    stop, pool = Event(), ThreadPoolExecutor(n_threads)
    try:
        return list(pool.map(lambda job: until_stopped(stop, work, job), jobs))
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def run_in_slices(
    work: Callable[[int, int], object], n_rows: int, block: int, n_threads: int
) -> None:
    """Call ``work(start, stop)`` on slices of the rows that hold whole blocks."""
    step = block * min(1 + n_rows // (4 * n_threads * block), _MAX_BLOCKS_IN_A_SLICE)
    run_jobs(
        lambda start: work(start, min(start + step, n_rows)),
        range(0, n_rows, step),
        n_threads,
    )
