"""Hands batches of a forest's trees to joblib, whatever its backend."""

import threading
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import joblib

from .._data.training import Training
from .._fitting.grown_tree import GrownTree
from .._fitting.settings import TreeSettings
from .._kernels.data.dataset import Dataset
from .._kernels.data.weighted_dataset import WeightedDataset
from .._utils.cancellation import Cancellation
from .._utils.progress import with_progress
from .._utils.threads import check_stopped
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
        settings: TreeSettings,
        bootstrap: Bootstrap | None,
        n_encoding_threads: int = 1,
    ) -> None:
        self.training, self.settings, self.bootstrap = training, settings, bootstrap
        self._n_encoding_threads = n_encoding_threads
        self._dataset: Dataset | None = None
        self._encoding = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return TreeMaker, (self.training, self.settings, self.bootstrap)

    def _make_tree(self, seed: int) -> Member:
        with self._encoding:
            check_stopped()
            if self._dataset is None:
                self._dataset = self.training.encode(self._n_encoding_threads)
        if self.bootstrap:
            data = WeightedDataset(self._dataset, *self.bootstrap.weigh(seed))
        else:
            data = self.training.weighted(self._dataset)
        grown_tree = GrownTree(data, self.training.schema, self.settings, seed)
        return grown_tree.finished(self.settings)

    def make_batch(self, seeds: Sequence[int]) -> list[Member]:
        """Return the tree of each seed."""
        return list(map(self._make_tree, seeds))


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

    def finished(cancellation: Cancellation) -> Iterator[Member]:
        job = joblib.delayed(cancellation.run)
        for batch in parallel(
            job(maker.make_batch, seeds[start:stop]) for start, stop in pairwise(ends)
        ):
            yield from batch

    with Cancellation(wait=True) as cancellation:
        return list(with_progress(finished(cancellation), len(seeds), "tree", verbose))
