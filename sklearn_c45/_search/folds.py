"""Fits and scores the candidates on each fold, as jobs for joblib."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, field
from itertools import chain, product
from time import perf_counter
from typing import Any

from joblib import effective_n_jobs
from sklearn.utils.parallel import Parallel, delayed

from .._classifier import PARAMETERS, C45Classifier
from .._data.training import DataSettings
from .._fitting.grown_tree import GrownTree, cuts_links
from .._fitting.pruning.cost_complexity import WeakestLinks
from .._utils.cancellation import Cancellation
from .._utils.parameters import check_parameters
from .._utils.progress import with_progress
from .._utils.threads import check_stopped, count_threads
from .candidates import (
    GrowthGroup,
    key_of,
    make_candidates,
    make_growth_groups,
)
from .data import Data, Fold, Split
from .scoring import Fitted, Metric, Subtrees, score_all


@dataclass
class FoldResult:
    """What one candidate did on one fold. A score that failed is left out."""

    scores: dict[str, dict[str, Any]] = field(default_factory=dict)  # "test", "train"
    n_leaves: float = math.nan
    fit_time: float = 0.0
    score_time: float = 0.0
    failure: str | None = None


def _failed(error: Exception, error_score: Any) -> FoldResult:
    """Return the result of a fit that raised an error, unless it is to be raised."""
    # A lack of memory is no fault of the candidate, and must not decide the winner.
    if error_score == "raise" or isinstance(error, MemoryError):
        raise error
    return FoldResult(failure=f"{type(error).__name__}: {error}")


@dataclass
class CrossValidation:
    """All that a job needs besides its split and its candidates."""

    data: Data
    metrics: dict[str, Metric]
    error_score: Any
    return_train_score: bool

    def run(
        self,
        estimator: C45Classifier,
        points: list[dict[str, Any]],
        splits: list[Split],
        n_jobs: int | None,
        pre_dispatch: int | str,
        verbose: int,
    ) -> list[list[FoldResult]]:
        """Return the results, by candidate and then by split."""
        fold_results: list[list[FoldResult]] = [[] for _ in points]
        valid = []
        if not any("sample_weight_type" in point for point in points):
            self.data.check_weights(DataSettings.of(estimator))
        for candidate in make_candidates(estimator, points):
            if "categorical_features" not in points[candidate.position]:
                # A fault in X is no candidate's, and so is raised.
                self.data.read(candidate.data_settings)
            try:
                check_parameters(candidate.estimator, PARAMETERS)
                self.data.read(candidate.data_settings)  # Once, for all jobs
                valid.append(candidate)
            except (TypeError, ValueError) as error:
                fold_result = _failed(error, self.error_score)
                fold_results[candidate.position] = [fold_result] * len(splits)
        has_validation = self.data.validation_data.get("X_val") is not None
        groups = make_growth_groups(valid, has_validation)

        # A job is a fold, or such a part of one that the workers get equal numbers.
        n_workers = effective_n_jobs(n_jobs)
        n_parts = min(n_workers // math.gcd(n_workers, len(splits)), len(groups))
        jobs = list(product(splits, range(n_parts)))
        # Only the bar needs results as they come, which some backends cannot give.
        return_as = "generator" if verbose else "list"
        parallel = Parallel(
            n_jobs, prefer="threads", pre_dispatch=pre_dispatch, return_as=return_as
        )
        with Cancellation() as cancellation:
            results = parallel(
                delayed(cancellation.run)(self._run_job, split, groups[part::n_parts])
                for split, part in jobs
            )
            for result in with_progress(results, len(jobs), "job", verbose):
                for position, fold_result in result.items():
                    fold_results[position].append(fold_result)
        return fold_results

    def _run_job(
        self, split: Split, groups: list[GrowthGroup]
    ) -> dict[int, FoldResult]:
        folds: dict[Hashable, Fold] = {}
        fold_results: dict[int, FoldResult] = {}
        for group in groups:
            check_stopped()
            start = perf_counter()
            key = key_of(group.first.data_settings)
            try:
                if key not in folds:
                    folds[key] = Fold(self.data, split, group.first.data_settings)
                models = _fit_group(group, folds[key])
            except Exception as error:
                fold_result = _failed(error, self.error_score)
                fold_results |= {
                    candidate.position: fold_result
                    for candidate in chain(*group.pruning_groups)
                }
                continue
            fit_time = (perf_counter() - start) / len(models)
            while models:  # Each model is freed once it is scored.
                check_stopped()
                position, fitted = models.popitem()
                fold_results[position] = self._score(fitted, folds[key], fit_time)
        return fold_results

    def _score(self, fitted: Fitted, fold: Fold, fit_time: float) -> FoldResult:
        start = perf_counter()
        scores = {"test": score_all(self.metrics, fitted, fold.test, self.error_score)}
        score_time = perf_counter() - start
        if self.return_train_score:
            scores["train"] = score_all(
                self.metrics, fitted, fold.train, self.error_score
            )
        return FoldResult(scores, fitted.n_leaves, fit_time, score_time)


def _fit_group(group: GrowthGroup, fold: Fold) -> dict[int, Fitted]:
    """Grow one tree, and prune it for each candidate."""
    training, n_threads = fold.training, count_threads(group.first.estimator.n_jobs)
    grown_tree = GrownTree(
        fold.weighted,
        training.schema,
        group.first.settings,
        group.seed,
        n_threads,
        fold.validation,
    )
    models = {}
    for pruning_group in group.pruning_groups:
        tree, links = grown_tree.simplified(pruning_group[0].settings), None
        if any(cuts_links(candidate.settings) for candidate in pruning_group):
            links = WeakestLinks(tree, pruning_group[0].settings)
        subtrees = Subtrees(tree, links)
        for position, estimator, settings, _ in pruning_group:
            fitted = models[position] = Fitted(estimator, training, subtrees)
            if links is not None:
                fitted.alpha = grown_tree.alpha(links, settings)
                fitted.n_cuts = links.count_cuts(fitted.alpha, settings.max_leaf_nodes)
    return models
