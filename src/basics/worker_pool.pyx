"""The threads that work on one tree.

Nothing is queued: work is handed over only when a thread is idle, so no copies of the
data wait in memory. Who does what varies from run to run; the result must not.
"""

cimport cython

from concurrent.futures import ThreadPoolExecutor, wait
from threading import Event

from sklearn_c45._utils.threads import Stopped, until_stopped

# Handing over costs about as much as handling this many values.
MIN_WORK = 1 << 16


@cython.final
cdef class WorkerPool:
    def __cinit__(self, int n_threads):
        self.n_threads, self.least_work = n_threads, MIN_WORK
        self.n_idle.store(0)

    def run(self, work):
        """Call a function, and wait for all the work that is started from it."""
        if self.n_threads <= 1:
            work()
            return
        # `n_idle` limits the threads that compute. A thread in `wait_for` does not
        # count, so the pool allows many more; 64 is only a generous factor.
        self.pool = ThreadPoolExecutor(64 * self.n_threads)
        self.stop, self.futures = Event(), []
        self.n_idle.store(self.n_threads)
        # This thread only waits, so Ctrl-C cannot unwind a frame that others rely on.
        try:
            self.start(work)
            for future in self.futures:  # Running work appends to the list.
                future.exception()
        finally:
            self.stop.set()
            self.pool.shutdown()
            futures, self.futures = self.futures, None
        for future in futures:
            # Raise the original error, not the `Stopped` that it caused elsewhere.
            if not isinstance(future.exception(), Stopped):
                future.result()

    def start(self, work):
        """Have an idle thread call a function, and return the future of the call."""
        self.n_idle.fetch_sub(1)
        future = self.pool.submit(self._work, work)
        self.futures.append(future)
        return future

    def wait_for(self, future):
        """Wait for started work, letting another thread use this one's processor."""
        self.n_idle.fetch_add(1)
        future.result()
        self.n_idle.fetch_sub(1)

    def _work(self, work):
        """Call a function on a pool thread. If it fails, stop all other work."""
        try:
            until_stopped(self.stop, work)
        except BaseException:
            self.stop.set()
            raise
        self.n_idle.fetch_add(1)

    cdef int _parallel_for(
        self, Task task, void* context, Py_ssize_t n_items
    ) except -1:
        """Cut the items into a part for each idle thread and this one, and wait."""
        cdef int n_parts = max(1, min(1 + self.n_idle.load(), self.n_threads, n_items))

        def do_part(int part):
            with nogil:
                task(
                    context, part,
                    n_items * part // n_parts, n_items * (part + 1) // n_parts,
                )

        futures = []
        try:
            for other in range(1, n_parts):
                futures.append(self.start(lambda part=other: do_part(part)))
            do_part(0)
        finally:
            wait(futures)
        for future in futures:
            future.result()
        return 0
