"""Hands batches of a forest's trees to joblib, whatever its backend."""

import threading
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import joblib

from .._classifier import C45Classifier
from .._data.training import Training
from .._fitting.grown_tree import GrownTree
from .._kernels.data.dataset import Dataset
from .._kernels.data.weighted_dataset import WeightedDataset
from .._utils.progress import with_progress
from .._utils.threads import check_stopped, until_stopped
from .base import Member
from .bootstrap import Bootstrap

# More batches even out the load, but another process encodes the data for each.
_BATCHES_FOR_A_WORKER = 2
_BATCHES_FOR_A_BAR = 20


class TreeMaker:
    """Makes the tree of any seed, the same wherever it runs.

    Threads share one maker and its encoding. A copy sent to another process leaves
    the encoding behind, and makes its own.
    """

    def __init__(
        self,
        training: Training,
        template: C45Classifier,
        bootstrap: Bootstrap | None,
        n_encoding_threads: int = 1,
    ) -> None:
        self.training, self.template, self.bootstrap = training, template, bootstrap
        self._n_encoding_threads = n_encoding_threads
        self._dataset: Dataset | None = None
        self._encoding = threading.Lock()
        self._stop = threading.Event()
        self._batch_ended = threading.Condition()
        self._busy_threads: set[int] = set()

    def __reduce__(self) -> tuple[Any, ...]:
        return TreeMaker, (self.training, self.template, self.bootstrap)

    def _make_tree(self, seed: int) -> Member:
        with self._encoding:
            check_stopped()
            if self._dataset is None:
                self._dataset = self.training.encode(self._n_encoding_threads)
        if self.bootstrap:
            data = WeightedDataset(self._dataset, *self.bootstrap.weigh(seed))
        else:
            data = self.training.weighted(self._dataset)
        grown_tree = GrownTree(data, self.training.schema, self.template, seed)
        return grown_tree.finished(self.template)

    def make_batch(self, seeds: Sequence[int]) -> list[Member]:
        """Return the tree of each seed."""
        # A set, not a count, stays right wherever Ctrl-C strikes the main thread.
        try:
            with self._batch_ended:
                self._busy_threads.add(threading.get_ident())
            return [until_stopped(self._stop, self._make_tree, seed) for seed in seeds]
        finally:
            with self._batch_ended:
                self._busy_threads.discard(threading.get_ident())
                self._batch_ended.notify_all()

    def stop(self) -> None:
        """End the batches on other threads, which joblib would leave running."""
        self._stop.set()
        this_thread = {threading.get_ident()}
        with self._batch_ended:
            self._batch_ended.wait_for(lambda: self._busy_threads <= this_thread)


def make_trees(
    maker: TreeMaker, seeds: list[int], n_jobs: int | None, verbose: int
) -> list[Member]:
    """Return the tree of each seed, in order."""
    n_batches = _BATCHES_FOR_A_WORKER * joblib.effective_n_jobs(n_jobs)
    n_batches = min(max(n_batches, _BATCHES_FOR_A_BAR if verbose else 1), len(seeds))
    ends = [len(seeds) * index // n_batches for index in range(n_batches + 1)]
    # Only the bar needs results as they come, which some backends cannot give.
    parallel = joblib.Parallel(
        n_jobs,
        prefer="threads",
        batch_size=1,
        return_as="generator" if verbose else "list",
    )

    def finished() -> Iterator[Member]:
        job = joblib.delayed(TreeMaker.make_batch)
        for batch in parallel(job(maker, seeds[a:b]) for a, b in pairwise(ends)):
            yield from batch

    try:
        return list(with_progress(finished(), len(seeds), "tree", verbose))
    finally:
        maker.stop()
