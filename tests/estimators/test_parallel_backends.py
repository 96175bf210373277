"""Threads, processes and a Dask cluster give the same models, and Ctrl-C stops them."""

import gc
import itertools
import signal
import threading
import time

import joblib
import numpy as np
import pytest
from ensemble_data import assert_same_trees, mixed
from numpy.testing import assert_array_equal

from sklearn_c45 import C45BoostingClassifier, C45ForestClassifier, C45GridSearchCV
from sklearn_c45._data.training import Training
from sklearn_c45._ensembles import batches

X, y = mixed()
WEIGHTS = np.arange(len(y)) % 4 / 2


def fit_forest(n_jobs, **options):
    forest = C45ForestClassifier(70, oob_score=True, random_state=0, n_jobs=n_jobs)
    return forest.set_params(**options).fit(X, y, WEIGHTS)


def fit_search(n_jobs):
    grid = {"min_cases": [2, 8], "confidence_factor": [0.05, 0.25]}
    return C45GridSearchCV(param_grid=grid, cv=3, n_jobs=n_jobs).fit(X, y)


@pytest.fixture(scope="module")
def client():
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


@pytest.fixture(params=["threading", "loky", "dask"])
def backend(request):
    if request.param == "dask":
        request.getfixturevalue("client")
    return request.param


def test_a_forest_is_the_same_on_any_backend(backend):
    expected = fit_forest(1)
    with joblib.parallel_config(backend=backend):
        forests = fit_forest(2), fit_forest(2, verbose=1)
    for forest in forests:
        assert_same_trees(forest, expected)
        assert_array_equal(forest.predict_proba(X), expected.predict_proba(X))
        assert_array_equal(
            forest.oob_decision_function_, expected.oob_decision_function_
        )


def test_a_search_is_the_same_on_any_backend(backend):
    expected = fit_search(1)
    with joblib.parallel_config(backend=backend):
        search = fit_search(2)
    for fold in range(3):
        name = f"split{fold}_test_score"
        assert_array_equal(search.cv_results_[name], expected.cv_results_[name])
    assert search.best_params_ == expected.best_params_
    assert_array_equal(search.predict_proba(X), expected.predict_proba(X))


@pytest.mark.parametrize("fit", [fit_forest, fit_search])
def test_the_cluster_does_the_work_in_a_few_jobs(client, fit):
    def count_jobs():
        counts = client.run(lambda dask_worker: dask_worker.state.executed_count)
        return sum(counts.values())

    before = count_jobs()
    with joblib.parallel_config(backend="dask"):
        fit(None)
    assert 1 <= count_jobs() - before <= 6


def test_boosting_is_the_same_on_two_threads():
    data = mixed(20_000)
    assert_same_trees(*(C45BoostingClassifier(3, n_jobs=n).fit(*data) for n in (1, 2)))


def test_threads_share_one_encoding(monkeypatch):
    calls, encode = [], Training.encode
    monkeypatch.setattr(
        Training, "encode", lambda *args: calls.append(args) or encode(*args)
    )
    fit_forest(2)
    assert len(calls) == 1


@pytest.mark.parametrize("n_jobs", [1, 2])
@pytest.mark.parametrize("verbose", [0, 1])
def test_ctrl_c_leaves_nothing_running_and_the_earlier_fit(
    monkeypatch, n_jobs, verbose
):
    forest = fit_forest(n_jobs, verbose=verbose)
    expected = forest.predict_proba(X)
    started, ended, grow = [], [], batches.GrownTree
    once = threading.Lock()

    def interrupting(*args):
        started.append(None)
        try:
            if len(started) > 20:
                time.sleep(0.1)  # the main thread has handed out the batches by now
                if once.acquire(blocking=False):
                    signal.raise_signal(signal.SIGINT)
                    time.sleep(0.2)  # still at work when it is interrupted
            return grow(*args)
        finally:
            ended.append(None)

    monkeypatch.setattr(batches, "GrownTree", interrupting)
    gc.collect()  # Python discards a KeyboardInterrupt that strikes in a finalizer
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            forest.set_params(n_estimators=400).fit(X[::-1], y)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert len(started) == len(ended)
    assert len(started) < 100
    assert_array_equal(forest.predict_proba(X), expected)


def test_an_error_on_one_thread_is_the_one_that_the_caller_sees(monkeypatch):
    calls, grow = itertools.count(), batches.GrownTree

    def failing(*args):
        if next(calls) == 10:
            raise MemoryError
        return grow(*args)

    monkeypatch.setattr(batches, "GrownTree", failing)
    forest = C45ForestClassifier(n_jobs=2)
    with pytest.raises(MemoryError):
        forest.fit(X, y)
    assert not hasattr(forest, "classes_")
