"""Ends the jobs that joblib would leave running on threads after an error or Ctrl-C."""

import threading
from collections.abc import Callable
from typing import Any, Self, TypeVar

from .threads import until_stopped

Result = TypeVar("Result")


class Cancellation:
    """A context whose end stops the jobs that were started through ``run``.

    With ``wait``, it returns only when they have stopped. Jobs that may be in the
    user's code, which nothing can interrupt, should not be waited for.
    """

    def __init__(self, wait: bool = False) -> None:
        self._wait = wait
        self._stop = threading.Event()
        self._job_ended = threading.Condition()
        # A set, not a count, stays right wherever Ctrl-C strikes the main thread.
        self._busy_threads: set[int] = set()

    def __reduce__(self) -> tuple[Any, ...]:
        return Cancellation, ()  # Other processes are joblib's to end.

    def run(self, work: Callable[..., Result], *arguments: object) -> Result:
        """Call a function, whose kernels raise Stopped soon after the context ends."""
        try:
            with self._job_ended:
                self._busy_threads.add(threading.get_ident())
            return until_stopped(self._stop, work, *arguments)
        finally:
            with self._job_ended:
                self._busy_threads.discard(threading.get_ident())
                self._job_ended.notify_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._stop.set()
        if self._wait:
            this_thread = {threading.get_ident()}
            with self._job_ended:
                self._job_ended.wait_for(lambda: self._busy_threads <= this_thread)
