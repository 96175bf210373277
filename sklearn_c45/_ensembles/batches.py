"""Hands batches of a forest's trees to joblib, whatever its backend."""

import threading
from collections.abc import Sequence
from typing import Any

import joblib

from .._classifier import C45Classifier
from .._kernels.dataset import Dataset
from .._kernels.sample import Sample
from .._kernels.tree import Tree
from .._training import Training
from .base import fit_tree
from .bootstrap import Bootstrap

_BATCHES_FOR_A_WORKER = 2


class TreeMaker:
    """Makes the tree of any seed.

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
        self._changed = threading.Condition()
        self._n_running = 0
        self._stopped = False

    def __reduce__(self) -> tuple[Any, ...]:
        return TreeMaker, (self.training, self.template, self.bootstrap)

    def make_tree(self, seed: int) -> Tree:
        with self._changed:
            if self._dataset is None:
                self._dataset = self.training.encode(self._n_encoding_threads)
        weights = self.bootstrap.draw(seed) if self.bootstrap else self.training.weights
        sample = Sample(self._dataset, weights)
        return fit_tree(sample, self.training.schema, self.template, seed, 1)

    def make_batch(self, seeds: Sequence[int]) -> list[Tree]:
        with self._changed:
            self._n_running += 1
        try:
            return [self.make_tree(seed) for seed in seeds if not self._stopped]
        finally:
            with self._changed:
                self._n_running -= 1
                self._changed.notify_all()

    def stop(self) -> None:
        """End the batches that run on threads, which joblib would leave running."""
        self._stopped = True
        with self._changed:
            self._changed.wait_for(lambda: not self._n_running)


def make_trees(maker: TreeMaker, seeds: list[int], n_jobs: int | None) -> list[Tree]:
    """Return the tree of each seed, in order."""
    n_workers = joblib.effective_n_jobs(n_jobs)
    size = -(-len(seeds) // (_BATCHES_FOR_A_WORKER * n_workers))
    try:
        batches = joblib.Parallel(n_jobs, prefer="threads", batch_size=1)(
            joblib.delayed(TreeMaker.make_batch)(maker, seeds[start : start + size])
            for start in range(0, len(seeds), size)
        )
    finally:
        maker.stop()
    return [tree for batch in batches for tree in batch]
