"""Runs kernels on several threads.

Each call has its own pool: a lasting pool, or OpenMP's, hangs in a forked process.
"""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import joblib

Job = TypeVar("Job")
Result = TypeVar("Result")

# Several slices for each thread even out the load, and let Ctrl-C in between.
_MOST_BLOCKS_IN_A_SLICE = 64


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
    """Return the result of each job. After an error, no further job starts."""
    if n_threads <= 1:
        return [work(job) for job in jobs]
    with ThreadPoolExecutor(n_threads) as pool:
        return list(pool.map(work, jobs))


def run_in_slices(
    work: Callable[[int, int], object], n_rows: int, block: int, n_threads: int
) -> None:
    """Call ``work(start, stop)`` on slices of the rows that hold whole blocks."""
    step = block * min(1 + n_rows // (4 * n_threads * block), _MOST_BLOCKS_IN_A_SLICE)
    run_jobs(
        lambda start: work(start, min(start + step, n_rows)),
        range(0, n_rows, step),
        n_threads,
    )
